"""A source as named columns, with no thought yet of what they are for.

The rarer ways of writing a table are imported only once the text shows a sign of them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property

from knn_cli.columns import NumberColumn, pick
from knn_cli.errors import InputError, quote
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Cells, Content, Field, named_fields
from knn_cli.reading.cells.labels import YES_OR_NO, is_gap, ordered_words, yes_or_no_words
from knn_cli.reading.cells.numbers import DecimalMark, is_bare_number
from knn_cli.reading.cells.summary_rows import (
    is_called,
    is_target,
    summary_lines,
    without_summaries,
)
from knn_cli.reading.grid.extent import Extent, find_extent
from knn_cli.reading.grid.separators import dialect_of
from knn_cli.reading.grid.shapes import squared, turned
from knn_cli.reading.grid.splitting import read_records, row_of
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.roles.names import check_once_each, columns_called, find_column
from knn_cli.reading.source.loading import Bundled, LoadedText, read_text
from knn_cli.words import listed

# From this size on, NumPy repays the time it takes to import.
LARGE_BYTES = 150_000
FEW_LABELS = 12
# polars and others draw their tables with these.
_BAR, _DOTTED_BAR = "│".encode(), "┆".encode()


@frozen_by_identity
class InputTable:
    name: str
    bundled: Bundled | None
    options: ReadingOptions
    separator: str
    fields: list[Field]
    notes: list[str]
    # Kept so that a fix can be tried on it. A table that came from Python's values has none.
    text: LoadedText | None = None
    _numbers: dict[Field, NumberColumn] = field(default_factory=dict, init=False, repr=False)
    _gaps: dict[Field, list[int]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    @cached_property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def has_header(self) -> bool:
        return self.fields[0].header is not None

    def find(self, wanted: str) -> Field:
        return self.fields[find_column(self.names, wanted)]

    def lines_of(self, rows: Sequence[int]) -> str:
        """`line 4`, or `lines 4, 9 and 12`."""
        return f"{'line' if len(rows) == 1 else 'lines'} {listed(pick(self.fields[0].lines, rows))}"

    def outline(self, most: int = 16) -> str:
        """The columns and their first values, for an error that asks the user to choose."""
        lines = []
        for column in self.fields:
            values = ", ".join(" ".join(cell[:14].split()) for cell in column.cells[:3])
            lines.append(f"{column.index + 1:>4}  {column.name[:30]}: {values}")
        if len(lines) > most:
            lines[most - 4 : -3] = ["      ..."]
        return "\n".join(["The columns, with their first values:", *lines])

    def option_for(self, *fields: Field) -> str:
        """These columns as the value of an option."""
        by_name = len(fields) <= 6 and not any("," in f.name or f.name[0] == "-" for f in fields)
        positions_taken = any(columns_called(self.names, str(f.index + 1)) for f in fields[:6])
        return ",".join(f.name if by_name or positions_taken else str(f.index + 1) for f in fields)

    @cached_property
    def marks_shown(self) -> set[DecimalMark]:
        if self.options.decimal:
            return {DecimalMark(self.options.decimal)}
        return {mark for field in self.fields for mark, _ in field.marks_shown.most_common(1)}

    @property
    def groups_with_points(self) -> bool:
        """Whether 4.000 is known to be four thousand here."""
        if self.marks_shown != {DecimalMark.COMMA}:
            return False
        numbers = (field for field in self.fields if field.holds_numbers)
        return bool(self.options.decimal) or any(
            "." in "".join(f.cells.shape_counts) for f in numbers
        )

    def mark(self, field: Field) -> DecimalMark:
        stated = field.mark or self.options.decimal
        return DecimalMark(stated) if stated else field.find_mark(self.marks_shown)

    @cached_property
    def order(self) -> dict[Field, Mapping[str, int]]:
        """The columns of ordered words, each with the number that each word counts as."""
        fields = [self.find(name) for name, _ in self.options.order]
        check_once_each(self.names, [field.index for field in fields])
        pairs = zip(fields, self.options.order, strict=True)
        return {field: ordered_words(field.name, words) for field, (_, words) in pairs}

    def words(self, field: Field) -> Mapping[str, int]:
        """The number for each of the column's words, if it is to be measured by them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO or field.holds_numbers:
            return self.order.get(field, {})
        if not yes_or_no_words(set(field.sample)):
            return {}
        missing = field.missing_texts(self.options.exact_labels)
        return yes_or_no_words(field.cells.text_counts.keys() - missing)

    def vocabulary(self, field: Field) -> Mapping[str, int]:
        """The words that a query may use for the column, whether or not any row has them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO:
            return self.order.get(field, {})
        return YES_OR_NO if field.holds_numbers or self.words(field) else {}

    def gaps(self, field: Field) -> list[int]:
        if field not in self._gaps:
            self._gaps[field] = field.gaps(self.options.exact_labels)
        return self._gaps[field]

    def fills(self, field: Field, row: int) -> bool:
        gaps = self.gaps(field)
        return bisect_left(gaps, row) == bisect_right(gaps, row)

    def numbers(self, field: Field) -> NumberColumn:
        if field not in self._numbers:
            self._numbers[field] = field.read_numbers(self.mark(field))
        return self._numbers[field]

    def numbers_in(self, field: Field, rows: Sequence[int]) -> NumberColumn:
        numbers = self.numbers(field)
        # Keeping the whole column as well as the part would double a large table's memory.
        return numbers if len(rows) == len(numbers) else self._numbers.pop(field).take(rows)


def read_table(source: str, options: ReadingOptions) -> InputTable:
    """`source` is a path, the name of a bundled table, or - for standard input."""
    return split_table(read_text(source, options), options)


def split_table(text: LoadedText, options: ReadingOptions) -> InputTable:
    if not options.transpose and (other := _read_other(text, options)):
        fields, notes = other
        return InputTable(text.name, text.bundled, options, ",", fields, text.notes + notes, text)
    grid, extent = _find_table(turned(text) if options.transpose else text, options)
    fields, notes = _read_fields(grid, extent, options), [*grid.notes, *extent.notes]
    if not options.every_row:
        summaries = summary_lines(fields, options.target)
        if text.with_hidden_rows and not options.transpose:
            # Most of a sheet's formulas count its hidden rows too.
            with suppress(InputError):
                whole = _find_table(replace(text, data=text.with_hidden_rows), options)
                summaries |= summary_lines(_read_fields(*whole, options), options.target)
        fields, remarks = without_summaries(fields, summaries, options.target)
        notes += remarks
    for column, word in _labels_in_digits(fields, options).items():
        fields[column.index] = replace(column, content=Content.TEXT)
        notes.append(f"{column} has {quote(word)} among its numbers, so it is read as text.")
    separator = extent.dialect.separator
    return InputTable(text.name, text.bundled, options, separator, fields, notes, text)


def _labels_in_digits(fields: list[Field], options: ReadingOptions) -> dict[Field, str]:
    """Columns like 2, 3, 4, 5more, each with such a word, if the metric only compares values.

    Beside true number columns, text would go unmeasured, so there the column must be asked for.
    """
    words = {}
    for column in fields if options.only_compares else ():
        if column.holds_numbers and not is_target(fields, column, options.target):
            texts = column.cells.text_counts
            strays = (t for t in texts if not (is_bare_number(t) or is_gap(t) or t[0] == "#"))
            words[column] = next(strays, "") if len(texts) <= FEW_LABELS and not column.unit else ""
    if options.features:
        asked = options.features.split(",")
        return {c: w for c, w in words.items() if w and any(is_called(fields, c, a) for a in asked)}
    return words if all(words.values()) else {}


def _read_other(text: LoadedText, options: ReadingOptions) -> tuple[list[Field], list[str]] | None:
    """The columns and the notes, if the text is ARFF or points in brackets."""
    if re.match(rb"\s*[%@]", text.data):
        from knn_cli.reading.grid.arff import declared, read_arff

        if arff := read_arff(text.data):
            data, extent, attributes = arff
            return declared(_read_fields(replace(text, data=data), extent, options), attributes), []
    if re.search(rb"[(\[]", text.data[:2000]):
        from knn_cli.reading.grid.brackets import read_brackets

        return read_brackets(text.data)
    return None


def _find_table(text: LoadedText, options: ReadingOptions) -> tuple[LoadedText, Extent]:
    if _BAR in text.data[:2000]:
        text = replace(text, data=text.data.replace(_BAR, b"|").replace(_DOTTED_BAR, b"|"))
    dialect, top = dialect_of(text)
    if square := squared(text, dialect, top):
        text, (dialect, top) = square, dialect_of(square)
    extent = find_extent(text.data, dialect, top, options.header)
    if extent is None:
        raise InputError(" ".join([f"There is no table: {text.name} is empty.", *text.notes]))
    return text, extent


def _read_fields(text: LoadedText, extent: Extent, options: ReadingOptions) -> list[Field]:
    if options.every_row:
        text, extent = _with_empty_rows(text, extent)
    if len(text.data) >= LARGE_BYTES:
        from knn_cli.reading.large.scanning import scan_columns

        columns, lines = scan_columns(text.data, extent)
    else:
        records = read_records(text.data, extent.dialect, extent.start, extent.end)
        rows = {row.start.line: row_of(row, extent.width, extent.dialect) for row in records}
        columns, lines = [Cells(column) for column in zip(*rows.values(), strict=True)], list(rows)
    if not len(lines):
        fix = "Unhide its rows." if text.with_hidden_rows else "Put one row on each line below it."
        raise InputError(f"There are no rows in {text.name}, only a header. {fix}")
    return named_fields(columns, extent.header, lines, text.mark)


def _with_empty_rows(text: LoadedText, extent: Extent) -> tuple[LoadedText, Extent]:
    """Those between the others, but not the ones that a spreadsheet leaves below them."""
    filled_to = len(text.data[: extent.end].rstrip(b",;|\t \n"))
    data = text.data[: text.data.find(b"\n", filled_to) + 1 or None]
    above, rows = data[: extent.start.offset], data[extent.start.offset :]
    # In one column, an empty cell is saved as a blank line. Double spacing is no such thing.
    if extent.width == 1 and not text.dialect and re.search(rb"\S *\n *\S", data):
        data = above + re.sub(rb"(?m)^ *\n", b'""\n', rows)
    dialect = extent.dialect._replace(keeps_empty_rows=True)
    return replace(text, data=data), extent._replace(dialect=dialect, end=len(data))
