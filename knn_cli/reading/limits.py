"""Sizes beyond which input is refused at once, before it can use up time or memory."""

MOST_BYTES = 500_000_000
MOST_COLUMNS = 2_000
MOST_CHARACTERS = 10_000
MOST_DIGITS = 50
MOST_EXPONENT = 100
MOST_SHEET_CELLS = 20_000_000
MOST_QUERIES = 50
