"""Columns that only tell the rows apart, and measure nothing."""

import re

from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import counts_up, is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.names import is_named_like_id, words_of

# Up to this many rows, a table is small enough for coincidences: a count, or all-different labels.
FEW_ROWS = 20


def is_id(field: Field, *, by_name_only: bool = False) -> bool:
    return is_named_like_id(field.name) or (
        not by_name_only and (_is_zero_padded(field) or _is_numbered_apart(field))
    )


def _is_zero_padded(field: Field) -> bool:
    """Like 0042 and 1207. Two digits prove nothing, as people line marks up by typing 08."""
    if "." in field.cells[0].strip("."):
        return False
    cells = field.sample
    is_padded = bool(cells) and min(cells).startswith("0")
    return is_padded and all(cell.isdigit() and len(cell) > 2 for cell in cells)


def _is_numbered_apart(field: Field) -> bool:
    """`Locker No.`, where a count like `Children No.` would repeat, or be small and not first."""
    if words_of(field.name)[-1:] not in (["no"], ["nr"], ["#"]):
        return False
    digits = 1 if field.index == 0 and len(field.sample) > 3 else 3
    are_whole = all(cell.isdigit() and len(cell) >= digits for cell in field.sample)
    return are_whole and field.is_nearly_unique


def could_name_rows(field: Field) -> bool:
    if is_named_like_id(field.name):
        return True
    return (not field.holds_numbers or is_id(field)) and field.is_nearly_unique


def holds_long_codes(field: Field) -> bool:
    """Nearly all different, of six digits or more, and not round as amounts of money are."""
    codes = [c for c in field.sample if re.fullmatch(r"\d{6,}", c) and not c.endswith("00")]
    is_whole = all(map(str.isdigit, field.sample))
    return is_whole and 2 * len(codes) > len(field.sample) > 3 and field.is_nearly_unique


def counts_rows(table: InputTable, field: Field) -> bool:
    """From 0 or 1. A row marked ? may have a name of its own, such as X among 1, 2, 3."""
    cells = field.cells
    if len(cells) > 2 * FEW_ROWS:
        return counts_up(cells[:FEW_ROWS], last=(len(cells) - 1, cells[-1]))
    count = [
        cell
        for row, cell in enumerate(cells)
        if is_number(cell) or all(other.cells[row] != "?" for other in table.fields)
    ]
    return len(count) > 3 and counts_up(count)
