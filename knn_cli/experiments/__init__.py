"""Questions that take many workings: comparing, splitting, scoring and the units check."""
