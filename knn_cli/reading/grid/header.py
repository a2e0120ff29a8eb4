"""Which line, if any, names the columns."""

from itertools import takewhile

from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.grid.pattern import Pattern
from knn_cli.reading.grid.splitting import Record, fitted
from knn_cli.reading.roles.names import is_named_like_target

MOST_TITLE_LINES = 50


def find_header(records: list[Record], pattern: Pattern, stated: bool) -> int | None:
    """Of the lines above the first complete row, the one that names the most number columns."""
    leading = takewhile(lambda r: not pattern.is_complete_row(r), records[:MOST_TITLE_LINES])
    scores = {index: _score(records, index, pattern) for index, _ in enumerate(leading)}
    top = max(scores.values(), default=(0, 0))
    if top[0]:
        return _break_tie([index for index in scores if scores[index] == top], records, pattern)
    first = first_row(records, pattern)
    cells = pattern.cells(records[first])
    is_header = cells and (stated or _is_numbered(cells) or _names_a_role(records[first:]))
    return first if is_header else None


def first_row(records: list[Record], pattern: Pattern) -> int:
    """Where a table with no header starts."""
    rows = (i for i, r in enumerate(records) if pattern.could_be_row(r, _precedes_gap(records, i)))
    return next(rows, 0)


def header_names(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    """In a header of two rows, the upper one fills the blanks of the lower."""
    names = _as_header(records, index, pattern)
    upper = (
        pattern.cells(records[index - 1]) if index and not _precedes_gap(records, index - 1) else []
    )
    if sum(map(bool, upper)) > 1 and pattern.words(upper):
        return [name or above for name, above in zip(names, upper, strict=True)]
    return names


def _score(records: list[Record], index: int, pattern: Pattern) -> tuple[int, int]:
    """How many number columns the line names, and how many columns in all."""
    cells = _as_header(records, index, pattern)
    names, above = set(cells) - {""}, [pattern.cells(record) for record in records[:index]]
    is_title = pattern.width > 1 and sum(map(bool, cells)) == 1 and cells[0] != ""
    follows_row = any(sum(map(bool, line)) > pattern.width / 2 for line in above)
    is_faulty_row = follows_row and _has_values(cells, records[index + 1 :], pattern)
    gives_units = above and pattern.words(above[-1]) and pattern.is_units_row(records[index])
    if is_title or is_faulty_row or gives_units:
        return 0, 0
    if not pattern.number_columns:
        return int(2 * len(names) >= pattern.width), 0
    return len(set(pattern.words(cells))), len(names)


def _has_values(cells: list[str], below: list[Record], pattern: Pattern) -> bool:
    """A number where numbers belong, or a last cell that a row below has too."""
    labels = {record.cells[-1] for record in below if pattern.is_complete_row(record)}
    return bool(pattern.numbers(cells) or labels.intersection(cells[-1:]))


def _break_tie(indexes: list[int], records: list[Record], pattern: Pattern) -> int:
    """The last, as titles come first; but with one number column, that may be a faulty row."""
    if len(pattern.number_columns) > 1:
        return indexes[-1]
    after_gaps = [index for index in indexes if index and _precedes_gap(records, index - 1)]
    return after_gaps[-1] if after_gaps and pattern.number_columns else indexes[0]


def _as_header(records: list[Record], index: int, pattern: Pattern) -> list[str]:
    if cells := pattern.cells(records[index]):
        return cells
    record, dialect = records[index], pattern.dialect
    names = fitted(record, pattern.width - 1, dialect) if dialect.is_spaced else record.cells
    is_short = names and len(names) == pattern.width - 1 and not _precedes_gap(records, index)
    if names and is_short and _has_row_names(record, records[index + 1 :], pattern):
        return ["", *names]
    return []


def _has_row_names(header: Record, rows: list[Record], pattern: Pattern) -> bool:
    """R and pandas write a first column of row names, and give it no header at all."""
    if not rows or not pattern.is_complete_row(rows[0]):
        return False
    names = [row.cells[0] for row in rows if pattern.is_complete_row(row)]
    hangs_over_them = pattern.dialect.is_spaced and header.is_indented and not rows[0].is_indented
    if header.text[0] == rows[0].text[0] == '"' or (
        hangs_over_them and all(map(str.isdigit, names))
    ):
        return len(set(names)) == len(names)
    counts = any(names[:9] == [str(n + first) for n in range(len(names[:9]))] for first in (0, 1))
    are_words = len(set(names)) == len(names) and not any(map(is_number, names))
    # Between commas, one cell too many is as likely to be a decimal comma.
    return pattern.width > 2 and (are_words or (counts and pattern.dialect.separator != ","))


def _precedes_gap(records: list[Record], index: int) -> bool:
    return index + 1 < len(records) and records[index].end != records[index + 1].start


def _is_numbered(cells: list[str]) -> bool:
    """The 0, 1, 2... that pandas writes for columns without names."""
    names = cells[1:] if cells[0] == "" else cells
    return len(cells) > 2 and names == [str(number) for number in range(len(names))]


def _names_a_role(records: list[Record]) -> bool:
    """`Name,2023,2024,Class` is a header, though it has numbers above the numbers."""
    later = {cell.casefold() for record in records[1:] for cell in record.cells}
    return any(
        is_named_like_target(c) or c.casefold() in ("name", "id")
        for c in records[0].cells
        if c.casefold() not in later
    )
