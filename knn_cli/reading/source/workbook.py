"""One sheet of a workbook, as rows of cells."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetVisibleEnum,
)

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import DecimalMark, are_mostly_numbers, is_number, marks_for
from knn_cli.reading.limits import MOST_SHEET_CELLS, SheetError, check_size, not_a_table
from knn_cli.words import listed

# A sheet's cells as text. A number cell is that number, whatever the text cells around it hold.

_SWAPPED = str.maketrans(",.", ".,")


def as_shown(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}"
    if isinstance(cell, CellError):
        return cell.value
    return re.sub(r"[\r\n\0]+", " ", str(cell))


def unify_marks(rows: list[list[object]], stated: str | None) -> DecimalMark | None:
    """Gives numbers that were typed as text, such as 4,5, the point that number cells have.

    With no fractions in number cells, nothing can be confused, and the text is left to the rules.
    """
    cells = [row for row in rows if row]
    if not any(isinstance(cell, float) and cell % 1 for row in cells for cell in row):
        return None
    typed = []
    for place, column in enumerate(zip(*cells, strict=True)):
        texts = {row: cell.strip() for row, cell in enumerate(column) if isinstance(cell, str)}
        numbers = {row: text for row, text in texts.items() if is_number(text)}
        filled = len(column) - list(texts.values()).count("")
        if are_mostly_numbers(len(column) - len(texts) + len(numbers), filled):
            typed += [(row, place, text, marks_for(text)) for row, text in numbers.items()]
    shown = {marks[0] for *_, marks in typed if len(marks) == 1}
    uses_commas = stated == DecimalMark.COMMA if stated else shown == {DecimalMark.COMMA}
    for row, place, text, marks in typed:
        if DecimalMark.COMMA in marks and (uses_commas or len(marks) == 1):
            cells[row][place] = text.translate(_SWAPPED)
    return DecimalMark.POINT


# The first and the last cell of a merged range, each as a row and a column.
Merge = tuple[tuple[int, int], tuple[int, int]]


def read_sheet(data: bytes, wanted: str | None, name: str) -> tuple[list[list[object]], list[str]]:
    """The sheet's rows, and a note on which sheet it was if there was a choice."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        if archive:
            _check_unpacked(archive, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet = _named_sheet(book, wanted) if wanted else _only_table(book, name)
        if archive and "content.xml" in archive.namelist():
            merges = _ods_merges(archive.read("content.xml"), book.sheet_names.index(sheet.name))
        else:
            merges = sheet.merged_cell_ranges
    except InputError:
        raise
    except Exception:  # Damaged archives fail in zipfile, zlib and calamine, each its own way.
        raise not_a_table(name, "it is not a workbook, or it is damaged or locked") from None
    chosen = not wanted and len(book.sheet_names) > 1
    return _rows(sheet, merges), [f"The table is on sheet {quote(sheet.name)}."] if chosen else []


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
    """The same, added up over the sheets."""
    area = 0
    for sheet in xml.split(b"</table:table>"):
        ends = [(row, column) for row, column, tag in _ods_cells(sheet) if b"value-type" in tag]
        area += ends[-1][0] * max(column for _, column in ends) if ends else 0
    return area


def _ods_merges(xml: bytes, place: int) -> list[Merge]:
    """Calamine reads merged ranges from every format but this one."""
    sheet, merges = xml.split(b"</table:table>")[place], []
    for row, column, tag in _ods_cells(sheet) if b"-spanned=" in sheet else ():
        rows, columns = _ods_count(tag, b"rows-spanned"), _ods_count(tag, b"columns-spanned")
        if rows * columns > 1:
            merges.append(((row - 1, column - 1), (row + rows - 2, column + columns - 2)))
    return merges


def _ods_cells(sheet: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each cell's tag, with the last row and column that it stands for: it may have repeats."""
    row = column = 0
    for tag in re.finditer(rb"<table:(?:covered-)?table-(row|cell)(\s[^<>]*)?/?>", sheet):
        count = _ods_count(tag[0], b"-repeated")
        if tag[1] == b"row":
            row, column = row + count, 0
        else:
            column += count
            yield row, column, tag[0]


def _ods_count(tag: bytes, attribute: bytes) -> int:
    count = re.search(attribute + rb"""=["'](\d+)""", tag) if attribute in tag else None
    return int(count[1]) if count else 1


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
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


def _rows(sheet: CalamineSheet, merges: list[Merge]) -> list[list[object]]:
    """From the sheet's first row, so that a row's line is its number."""
    top, left = sheet.start or (0, 0)
    rows: list[list[object]] = [[] for _ in range(top)]
    rows += map(list, sheet.to_python(preserve_errors=True))
    for (first_row, first_column), (last_row, last_column) in merges:
        first, last = first_column - left, last_column - left
        if not (top <= first_row < len(rows) and 0 <= first < sheet.width):
            continue
        value = rows[first_row][first]
        # A title is merged to centre it, and is not a value for each column.
        is_title = last > first and sum(cell != "" for cell in rows[first_row]) == 1
        for row in [] if is_title else rows[first_row : last_row + 1]:
            row[first : last + 1] = [value] * len(row[first : last + 1])
    return rows
