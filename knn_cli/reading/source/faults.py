"""What can be wrong with a source, whether it is text or a workbook."""

from knn_cli.errors import InputError
from knn_cli.reading.limits import MOST_BYTES


class SheetError(InputError):
    """The workbook's sheet has to be chosen."""


def check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows or columns."
        )


def not_a_table(name: str, reason: str) -> InputError:
    return InputError(f"{name} is not a table: {reason}. Save the table as CSV, xlsx or ods.")
