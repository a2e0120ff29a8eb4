"""Questions that take many workings: comparing, splitting, scoring and the units check."""

# Plain Python gets through this many values in less time than NumPy takes to load (see bulk.py).
FEW_CELLS = 30_000
