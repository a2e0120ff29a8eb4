"""Questions that take many workings: comparing, splitting, scoring and the units check."""

# Plain Python gets through this many values in less time than NumPy takes to load.
# Loading it would also send a small search to floats, and change the last digits of a mean.
FEW_CELLS = 30_000
