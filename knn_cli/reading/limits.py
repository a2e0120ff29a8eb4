"""Sizes beyond which input is refused at once, before it can use up time or memory."""

from knn_cli.errors import InputError

MOST_BYTES = 500_000_000
MOST_COLUMNS = 2_000
MOST_CHARACTERS = 10_000
MOST_DIGITS = 50
MOST_EXPONENT = 100
MOST_SHEET_CELLS = 20_000_000
MOST_QUERIES = 50


class SheetError(InputError):
    """The workbook's sheet has to be chosen."""


def check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows or columns."
        )


def not_a_table(name: str, reason: str) -> InputError:
    return InputError(f"{name} is not a table: {reason}. Save the table as CSV, xlsx or ods.")
