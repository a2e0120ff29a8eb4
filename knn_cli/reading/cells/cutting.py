"""Cutting a text into named columns, by whichever way of writing a table it uses.

The rarer ways are imported only once the text shows a sign of them.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.summary_rows import without_summaries
from knn_cli.reading.cells.texts import Cells
from knn_cli.reading.grid.extent import Extent, find_extent
from knn_cli.reading.grid.separators import dialect_of
from knn_cli.reading.grid.splitting import read_records, row_of
from knn_cli.reading.grid.triangle import squared
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.source.loading import LoadedText

# From this size on, NumPy repays the time it takes to import.
LARGE_BYTES = 150_000
# polars and others draw their tables with these.
_BAR, _DOTTED_BAR = "│".encode(), "┆".encode()


class Cut(NamedTuple):
    fields: list[Field]
    notes: list[str]
    separator: str = ","


def cut_up(text: LoadedText, options: ReadingOptions) -> Cut:
    if options.transpose:
        from knn_cli.reading.grid.turning import turned

        return _plain(turned(text), options)
    return _arff(text, options) or _brackets(text) or _plain(text, options)


def _plain(text: LoadedText, options: ReadingOptions) -> Cut:
    text, extent = _find_table(text, options)
    fields, notes = _read_fields(text, extent, options), [*text.notes, *extent.notes]
    if not options.every_row:
        fields, summaries = without_summaries(fields, options.target)
        notes += summaries
    return Cut(fields, notes, extent.dialect.separator)


def _arff(text: LoadedText, options: ReadingOptions) -> Cut | None:
    if not re.match(rb"\s*[%@]", text.data):
        return None
    from knn_cli.reading.grid.arff import declared, read_arff

    if (arff := read_arff(text.data)) is None:
        return None
    data, extent, attributes = arff
    fields = _read_fields(replace(text, data=data), extent, options)
    return Cut(declared(fields, attributes), text.notes)


def _brackets(text: LoadedText) -> Cut | None:
    if not re.search(rb"[(\[]", text.data[:2000]):
        return None
    from knn_cli.reading.grid.brackets import read_brackets

    if (points := read_brackets(text.data)) is None:
        return None
    columns = [Cells(column) for column in zip(*points.rows, strict=True)]
    fields = _name_columns(columns, points.header, points.lines)
    fields = [replace(f, purpose=p) for f, p in zip(fields, points.purposes, strict=False)]
    return Cut(fields, [*text.notes, *points.notes])


def _find_table(text: LoadedText, options: ReadingOptions) -> tuple[LoadedText, Extent]:
    if _BAR in text.data[:2000]:
        text = replace(text, data=text.data.replace(_BAR, b"|").replace(_DOTTED_BAR, b"|"))
    dialect, top = dialect_of(text)
    if square := squared(text, dialect, top):
        text, (dialect, top) = square, dialect_of(square)
    extent = find_extent(text.data, dialect, top, options.header)
    if extent is None:
        raise InputError(f"There is no table: {text.name} is empty.")
    return text, extent


def _read_fields(text: LoadedText, extent: Extent, options: ReadingOptions) -> list[Field]:
    if options.every_row:
        extent = _with_empty_rows(extent, text.data)
    columns, lines = _read_columns(text.data, extent)
    if not len(lines):
        raise InputError(
            f"There are no rows in {text.name}, only a header. Put one row on each line below it."
        )
    return _name_columns(columns, extent.header, lines, text.mark)


def _with_empty_rows(extent: Extent, data: bytes) -> Extent:
    """Those between the others, but not the ones that a spreadsheet leaves below them."""
    filled_to = len(data[: extent.end].rstrip(b",;|\t \n"))
    end = data.find(b"\n", filled_to) + 1 or len(data)
    return extent._replace(dialect=extent.dialect._replace(keeps_empty_rows=True), end=end)


def _read_columns(data: bytes, extent: Extent) -> tuple[list[Cells], Sequence[int]]:
    """Each column's cells, and each row's line number."""
    if len(data) >= LARGE_BYTES:
        from knn_cli.reading.large.scanning import scan_columns

        return scan_columns(data, extent)
    records = read_records(data, extent.dialect, extent.start, extent.end)
    rows = {record.start.line: row_of(record, extent.width, extent.dialect) for record in records}
    return [Cells(column) for column in zip(*rows.values(), strict=True)], list(rows)


def _name_columns(
    columns: list[Cells],
    header: list[str] | None,
    lines: Sequence[int],
    mark: DecimalMark | None = None,
) -> list[Field]:
    """Columns with neither a header nor a value, such as a Markdown table's edges, are dropped."""
    fields: dict[str, Field] = {}
    for place, cells in enumerate(columns):
        written = None if header is None else header[place]
        name = " ".join((written or "").split()) or f"col{len(fields) + 1}"
        while name in fields:
            name += f"_{len(fields) + 1}"
        column = Field(len(fields), name, written, cells, lines, mark=mark)
        if written or not column.is_empty:
            fields[name] = column
    return list(fields.values())
