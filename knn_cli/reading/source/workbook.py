"""One sheet of a workbook, as tab-separated text with a line for each of its rows."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Sequence

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.limits import MOST_SHEET_CELLS
from knn_cli.reading.source.loading import SheetError, check_size, not_a_table
from knn_cli.words import listed


def read_sheet(data: bytes, wanted: str | None, name: str) -> tuple[bytes, list[str]]:
    """The sheet's text, and a note on which sheet it was if there was a choice."""
    try:
        if data.startswith(b"PK"):
            _check_unpacked(zipfile.ZipFile(io.BytesIO(data)), name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _named_sheet(book, wanted) if wanted else _only_table(book, name)
    except InputError:
        raise
    except Exception:  # Damaged archives fail in zipfile, zlib and calamine, each its own way.
        raise not_a_table(name, "it is not a workbook, or it is damaged or locked") from None
    chosen = not wanted and len(book.sheet_names) > 1
    return _as_text(sheet), [f"The table is on sheet {quote(sheet.name)}."] if chosen else []


def _check_unpacked(archive: zipfile.ZipFile, name: str) -> None:
    check_size(sum(part.file_size for part in archive.infolist()), f"{name}, once unpacked,")
    for part in archive.namelist():
        is_sheet = "worksheets/" in part or part == "content.xml"
        measure = _ods_area if part == "content.xml" else _xlsx_area
        # A sheet is loaded as a full rectangle, so one far-away cell can ask for gigabytes.
        if is_sheet and measure(archive.read(part)) > MOST_SHEET_CELLS:
            raise InputError(
                f"{name} has a sheet that spans more than the limit of {MOST_SHEET_CELLS:,} cells. "
                "Delete any stray cell far from the table, or save the table as CSV."
            )


def _xlsx_area(xml: bytes) -> int:
    """The cells from A1 to the furthest row and column that hold a value."""
    rows, letters = 0, b""
    for cell in re.finditer(rb"""\sr=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""", xml):
        rows = max(rows, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(letters), letters):
            letters = cell[1]
    return rows * sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_area(xml: bytes) -> int:
    """The same, added up over the sheets. Here a row or a cell may stand for many repeats."""
    area = 0
    for sheet in xml.split(b"</table:table>"):
        row = column = height = width = 0
        for tag in re.finditer(rb"<table:(?:covered-)?table-(row|cell)(\s[^<>]*)?/?>", sheet):
            repeats = re.search(rb"""-repeated=["'](\d+)""", tag[0])
            count = int(repeats[1]) if repeats else 1
            row, column = (row + count, 0) if tag[1] == b"row" else (row, column + count)
            if b"value-type" in tag[0]:
                height, width = row, max(width, column)
        area += height * width
    return area


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with warnings.catch_warnings(action="ignore"):
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _named_sheet(book: CalamineWorkbook, wanted: str) -> CalamineSheet:
    names = book.sheet_names
    found = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    found += [name for place, name in enumerate(names, 1) if str(place) == wanted]
    if not found:
        raise _choose_sheet(f"There is no sheet {quote(wanted)}. The sheets are", names)
    return _load(book, found[0])


def _only_table(book: CalamineWorkbook, name: str) -> CalamineSheet:
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in (_load(book, title) for title in shown) if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise InputError(f"{name} is empty.")
    if len(tables) > 1:
        raise _choose_sheet(f"{name} has tables on the sheets", [sheet.name for sheet in tables])
    return tables[0]


def _choose_sheet(opening: str, names: Sequence[str]) -> InputError:
    message = f"{opening} {listed(list(map(quote, names)))}. Choose one with {setting('sheet')}."
    return SheetError(message, *({"sheet": name} for name in names[:4]))


def _as_text(sheet: CalamineSheet) -> bytes:
    text = io.StringIO()
    text.write("\n" * (sheet.start or (0, 0))[0])
    rows = sheet.to_python(preserve_errors=True)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_typed, r) for r in rows)
    return text.getvalue().encode()


def _typed(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}"
    if isinstance(cell, CellError):
        return cell.value
    return re.sub(r"[\r\n\0]+", " ", str(cell))
