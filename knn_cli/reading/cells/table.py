"""A source as named columns, with no thought yet of what they are for.

The rarer ways of writing a table are imported only once the text shows a sign of them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from functools import cached_property
from typing import Any, cast

from knn_cli.columns import NumberColumn, pick
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells import summary_rows
from knn_cli.reading.cells.fields import Cells, Content, Field, named_fields
from knn_cli.reading.cells.labels import YES_OR_NO, is_gap, yes_or_no_words
from knn_cli.reading.cells.numbers import DecimalMark, is_bare_number
from knn_cli.reading.frames import PythonTable
from knn_cli.reading.grid.extent import Extent, find_extent, transposed
from knn_cli.reading.grid.splitting import read_records, row_of
from knn_cli.reading.roles.names import check_once_each, columns_called, find_column
from knn_cli.reading.settings import ReadingOptions
from knn_cli.reading.source import Bundled, LoadedText, read_text
from knn_cli.words import listed

# From this size on, NumPy repays the time it takes to import.
LARGE_BYTES = 150_000
FEW_LABELS = 12


@frozen_by_identity
class InputTable:
    name: str
    bundled: Bundled | None
    options: ReadingOptions
    separator: str
    fields: list[Field]
    notes: list[str]
    # It came from one of these. Fixes are tried on the text, and results lead back to the frame.
    text: LoadedText | None = None
    frame: PythonTable | None = None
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

    @property
    def row_index(self) -> Any:
        """pandas' index, if the table came with one."""
        return self.frame.row_index if self.frame else None

    @property
    def row_names(self) -> Sequence[str] | None:
        """What that index calls the rows, unless it only numbers them from 0."""
        return cast(Sequence[str], self.fields[0].lines) if self.fields[0].is_indexed else None

    def find(self, wanted: str) -> Field:
        return self.fields[find_column(self.names, wanted)]

    def find_each(self, wanted: Sequence[str]) -> list[Field]:
        fields = [self.find(name) for name in wanted]
        check_once_each(self.names, [field.index for field in fields])
        return fields

    @property
    def could_be_on_its_side(self) -> bool:
        """At least as wide as it is long, with words down its first column to be the headers."""
        if self.text is None or self.options.transpose or self.fields[0].holds_numbers:
            return False
        return len(self.fields) >= max(4, len(self)) and self.fields[0].is_nearly_unique

    def lines_of(self, rows: Sequence[int]) -> str:
        """`line 4`, `lines 4, 9 and 12`, or for a frame `index 170`."""
        word = "line" if len(rows) == 1 else "lines"
        return f"{'index' if self.row_names else word} {listed(pick(self.fields[0].lines, rows))}"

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
        shapes = ("".join(field.cells.shape_counts) for field in self.fields if field.holds_numbers)
        is_comma = self.marks_shown == {DecimalMark.COMMA}
        return is_comma and (bool(self.options.decimal) or any("." in shape for shape in shapes))

    def mark(self, field: Field) -> DecimalMark:
        stated = field.mark or self.options.decimal
        return DecimalMark(stated) if stated else field.find_mark(self.marks_shown)

    @cached_property
    def order(self) -> dict[Field, dict[str, int]]:
        """The columns of ordered words, each with the number that each word counts as."""
        fields, order = self.find_each([name for name, _ in self.options.order]), {}
        for column, (_, words) in zip(fields, self.options.order, strict=True):
            order[column] = {word.strip(): number for number, word in enumerate(words, 1)}
            if len(order[column]) < max(2, len(words)) or "" in order[column]:
                raise InputError(
                    f"{setting('order')} needs the words of {column.name} from lowest to highest: "
                    "at least two, each given once."
                )
        return order

    def words(self, field: Field) -> Mapping[str, int]:
        """The number for each of the column's words, if it is to be measured by them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO or field.holds_numbers:
            return self.order.get(field, {})
        if not yes_or_no_words(set(field.sample)):
            return {}
        return yes_or_no_words(field.cells.text_counts.keys() - self.missing_texts(field))

    def vocabulary(self, field: Field) -> Mapping[str, int]:
        """The words that a query may use for the column, whether or not any row has them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO:
            return self.order.get(field, {})
        return YES_OR_NO if field.holds_numbers or self.words(field) else {}

    def missing_texts(self, field: Field) -> set[str]:
        is_exact = field.is_exact or self.options.exact_labels
        return field.missing_among(field.cells.text_counts, is_exact)

    def gaps(self, field: Field) -> list[int]:
        """The rows with no value."""
        if field.holds_numbers:
            return field.gaps_among_numbers
        if field not in self._gaps:
            texts = self.missing_texts(field)
            self._gaps[field] = field.cells.rows_holding(texts) if texts else []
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
    grid = transposed(text) if options.transpose else text
    extent = find_extent(grid, options.header)
    fields, notes = _read_fields(grid, extent, options), [*grid.notes, *extent.notes]
    if not options.every_row:
        summaries = summary_rows.summary_lines(fields, options.target)
        if text.with_hidden_rows and not options.transpose:
            # Most of a sheet's formulas count its hidden rows too.
            with suppress(InputError):
                grid = replace(text, data=text.with_hidden_rows)
                whole = _read_fields(grid, find_extent(grid, options.header), options)
                summaries |= summary_rows.summary_lines(whole, options.target)
        fields, remarks = summary_rows.without_summaries(fields, summaries, options.target)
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
        if column.holds_numbers and not summary_rows.is_target(fields, column, options.target):
            texts = column.cells.text_counts
            strays = (t for t in texts if not (is_bare_number(t) or is_gap(t) or t[0] == "#"))
            words[column] = next(strays, "") if len(texts) <= FEW_LABELS and not column.unit else ""
    if options.features:
        names = options.features.split(",")
        asked = [c for c in words if any(summary_rows.is_called(fields, c, name) for name in names)]
        return {column: words[column] for column in asked if words[column]}
    return words if all(words.values()) else {}


def _read_other(text: LoadedText, options: ReadingOptions) -> tuple[list[Field], list[str]] | None:
    """The columns and the notes, if the text is ARFF or points in brackets."""
    if re.match(rb"\s*[%@]", text.data):
        from knn_cli.reading.grid.arff import read_arff, with_declared_types

        if arff := read_arff(text.data):
            extent, attributes = arff
            return with_declared_types(_read_fields(text, extent, options), attributes), []
    if re.search(rb"[(\[]", text.data[:2000]):
        from knn_cli.reading.grid.brackets import read_brackets

        return read_brackets(text.data)
    return None


def _read_fields(text: LoadedText, extent: Extent, options: ReadingOptions) -> list[Field]:
    if options.every_row:
        extent = _with_empty_rows(extent, is_sheet=text.dialect is not None)
    if len(extent.data) >= LARGE_BYTES:
        from knn_cli.reading.large.scanning import scan_columns

        columns, lines = scan_columns(extent.data, extent)
    else:
        records = read_records(extent.data, extent.dialect, extent.start, extent.end)
        rows = {row.start.line: row_of(row, extent.width, extent.dialect) for row in records}
        columns, lines = [Cells(column) for column in zip(*rows.values(), strict=True)], list(rows)
    if not len(lines):
        fix = "Unhide its rows." if text.with_hidden_rows else "Put one row on each line below it."
        raise InputError(f"There are no rows in {text.name}, only a header. {fix}")
    return named_fields(columns, extent.header, lines, text.mark)


def _with_empty_rows(extent: Extent, is_sheet: bool) -> Extent:
    """Those between the others, but not the ones that a spreadsheet leaves below them."""
    filled_to = len(extent.data[: extent.end].rstrip(b",;|\t \n"))
    data = extent.data[: extent.data.find(b"\n", filled_to) + 1 or None]
    above, rows = data[: extent.start.offset], data[extent.start.offset :]
    # In one column, an empty cell is saved as a blank line. Double spacing is no such thing.
    if extent.width == 1 and not is_sheet and re.search(rb"\S *\n *\S", data):
        data = above + re.sub(rb"(?m)^ *\n", b'""\n', rows)
    dialect = extent.dialect._replace(keeps_empty_rows=True)
    return extent._replace(data=data, dialect=dialect, end=len(data))
