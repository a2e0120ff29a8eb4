"""One sheet of a workbook as rows of text, with the cells that a person sees in it.

calamine gives the values. The rest comes from the workbook's own XML, or from xlrd.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from xml.parsers import expat
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import DecimalMark, are_mostly_numbers, is_number, marks_for
from knn_cli.reading.grid.splitting import TABS, tabbed
from knn_cli.reading.settings import MOST_SHEET_CELLS, ReadingOptions
from knn_cli.reading.source import LoadedText, SheetError, check_size, not_a_table
from knn_cli.words import listed

# From the sheet's first row and column, so that a row's line is its number.
Rows = list[list[object]]
# A rectangle of cells: its rows, and its columns.
Block = tuple[range, range]
_SWAPPED = str.maketrans(",.", ".,")
_LINE_BREAKS = re.compile(r"[\r\n\0]+")
_BUILT_IN_PERCENTAGES = {"9": "0%", "10": "0.00%"}
# A format's quoted, escaped and bracketed parts: a % in them does not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_HIDING = re.compile(rb"""hidden=["'](?:1|true)|(?:ht|width)=["']0(?:\.0*)?["']""")


class Percentage(float):
    """The 85 of a cell that holds 0.85 and shows 85%."""


@dataclass
class Markup:
    """What calamine doesn't tell about a sheet. Rows and columns are counted from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    percentages: list[Block] = field(default_factory=list)
    merges: list[Block] = field(default_factory=list)
    height: int = 0
    width: int = 0


def read_sheet(data: bytes, options: ReadingOptions, name: str, *, as_typed: bool) -> LoadedText:
    try:
        sheet, markup, notes = _open(data, options.sheet, name)
    except InputError:
        raise
    except Exception:  # Damaged archives fail in zipfile, zlib and calamine, each its own way.
        raise not_a_table(name, "it is not a workbook, or it is damaged or locked") from None
    rows: Rows = list(map(list, sheet.to_python(skip_empty_area=False, preserve_errors=True)))
    _mark_percentages(rows, markup)
    _fill_merges(rows, markup)
    left = sheet.start[1] if sheet.start else 0
    hidden_columns = [c for c in _within(markup.hidden_columns, left + sheet.width) if c >= left]
    shown = sorted(set(range(left, left + sheet.width)).difference(hidden_columns))
    if as_typed:
        return LoadedText(name, _text(rows, shown + hidden_columns), notes, dialect=TABS)
    hidden_rows = [row for row in _within(markup.hidden_rows, len(rows)) if _is_filled(rows[row])]
    notes += _hidden_note("Row", [str(row + 1) for row in hidden_rows])
    # A hidden column goes by its letter, since its header may be as private as its cells.
    filled = [column for column in hidden_columns if _is_filled([row[column] for row in rows])]
    notes += _hidden_note("Column", [_column_letters(column + 1) for column in filled])
    whole = _text(rows, shown) if hidden_rows else b""
    for row in hidden_rows:
        rows[row] = []
    mark = _unify_marks(rows, shown, options.decimal)
    return LoadedText(name, _text(rows, shown), notes, None, TABS, mark, whole)


def _open(data: bytes, wanted: str | None, name: str) -> tuple[CalamineSheet, Markup, list[str]]:
    archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
    check_size(sum(parts.values()), f"{name}, once unpacked,")
    if any(part.endswith("workbook.bin") for part in parts):
        raise InputError(
            f"{name} is xlsb, and knn can't see which cells are hidden. Save it as xlsx."
        )
    ods = _ods_markup(archive) if archive and "content.xml" in parts else {}
    areas = [_xlsx_area(archive.read(part)) for part in parts if archive and "worksheets/" in part]
    # A sheet is loaded as a full rectangle, so one far-away cell can ask for gigabytes.
    if max([*areas, sum(sheet.height * sheet.width for sheet in ods.values())]) > MOST_SHEET_CELLS:
        raise InputError(
            f"{name} has a sheet that spans more than the limit of {MOST_SHEET_CELLS:,} cells. "
            "Delete any stray cell far from the table, or save the table as CSV."
        )
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    titles = [_find_sheet(book.sheet_names, wanted)] if wanted else visible
    sheets = [book.get_sheet_by_name(title, load_merged_cells=not ods) for title in titles]
    sheet = sheets[0] if wanted else _only_table(sheets, name)
    was_chosen = not wanted and len(book.sheet_names) > 1
    notes = [f"The table is on sheet {quote(sheet.name)}."] if was_chosen else []
    if ods:
        return sheet, ods[sheet.name], notes
    markup = _xlsx_markup(archive, sheet.name) if archive else _xls_markup(data, sheet.name)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        markup.merges.append((range(top, bottom + 1), range(left, right + 1)))
    return sheet, markup, notes


def _find_sheet(titles: list[str], wanted: str) -> str:
    found = [title for title in titles if title.strip().casefold() == wanted.strip().casefold()]
    found += [title for place, title in enumerate(titles, 1) if str(place) == wanted]
    if not found:
        raise _choose_sheet(f"There is no sheet {quote(wanted)}. The sheets are", titles)
    return found[0]


def _only_table(sheets: list[CalamineSheet], name: str) -> CalamineSheet:
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if sheet.height > 1 and sheet.width > 1] or filled
    if not tables:
        raise InputError(f"{name} is empty.")
    if len(tables) > 1:
        raise _choose_sheet(f"{name} has tables on the sheets", [sheet.name for sheet in tables])
    return tables[0]


def _choose_sheet(opening: str, titles: Sequence[str]) -> InputError:
    message = f"{opening} {listed(list(map(quote, titles)))}. Choose one with {setting('sheet')}."
    return SheetError(message, *({"sheet": title} for title in titles[:4]))


def _mark_percentages(rows: Rows, markup: Markup) -> None:
    for block in markup.percentages:
        for row, column in product(*block):
            # An empty cell can have a format too, even beyond the last value.
            value = rows[row][column] if row < len(rows) and column < len(rows[row]) else None
            if isinstance(value, int | float) and not isinstance(value, bool):
                rows[row][column] = Percentage(100 * value)


def _fill_merges(rows: Rows, markup: Markup) -> None:
    for down, across in markup.merges:
        first = rows[down.start] if down.start < len(rows) else []
        columns = slice(across.start, across.stop)
        # A title is merged to centre it, and is not a value for each column.
        is_title = len(across) > 1 and sum(cell != "" for cell in first) == 1
        if first[columns] and not is_title:
            for row in rows[down.start : down.stop]:
                row[columns] = [first[across.start]] * len(row[columns])


def _within(runs: list[range], size: int) -> list[int]:
    return sorted({place for run in runs for place in range(run.start, min(run.stop, size))})


def _is_filled(cells: list[object]) -> bool:
    return any(cell != "" for cell in cells)


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _hidden_note(kind: str, places: list[str]) -> list[str]:
    if len(places) > 1:
        return [f"{kind}s {listed(places)} of the sheet are hidden, so they are left out."]
    return [f"{kind} {place} of the sheet is hidden, so it is left out." for place in places]


def _unify_marks(rows: Rows, shown: list[int], stated: str | None) -> DecimalMark | None:
    """Gives numbers that were typed as text, such as 4,5, the point that number cells have.

    With no fractions in number cells, nothing can be confused, and the text is left to the rules.
    """
    cells = [row for row in rows if row]
    columns = {place: [row[place] for row in cells] for place in shown}
    if not any(isinstance(cell, float) and cell % 1 for cell in chain(*columns.values())):
        return None
    typed = []
    for place, column in columns.items():
        texts = {row: cell.strip() for row, cell in enumerate(column) if isinstance(cell, str)}
        numbers = {row: text for row, text in texts.items() if is_number(text)}
        filled = len(column) - list(texts.values()).count("")
        if are_mostly_numbers(len(column) - len(texts) + len(numbers), filled):
            typed += [(row, place, text, marks_for(text)) for row, text in numbers.items()]
    proved = {marks[0] for *_, marks in typed if len(marks) == 1}
    uses_commas = stated == DecimalMark.COMMA if stated else proved == {DecimalMark.COMMA}
    for row, place, text, marks in typed:
        if DecimalMark.COMMA in marks and (uses_commas or len(marks) == 1):
            cells[row][place] = text.translate(_SWAPPED)
    return DecimalMark.POINT


def _text(rows: Rows, columns: list[int]) -> bytes:
    return tabbed([_as_shown(row[column]) for column in columns if row] for row in rows)


def _as_shown(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}%" if isinstance(cell, Percentage) else f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else _LINE_BREAKS.sub(" ", str(cell))


# The markup of each kind of workbook


def _tags(xml: bytes) -> Iterator[tuple[str, dict[str, str]]]:
    """Each opening tag's name, less its prefix, and its attributes. No tree is kept."""
    parser, tags = expat.ParserCreate(), []
    parser.StartElementHandler = lambda name, values: tags.append((name.split(":")[-1], values))
    for start in range(0, len(xml), 1 << 16):
        parser.Parse(xml[start : start + (1 << 16)])
        yield from tags
        tags.clear()


def _ods_markup(archive: ZipFile) -> dict[str, Markup]:
    """Of every sheet, by name. One tag may stand for many rows or columns that are alike."""
    sheets: dict[str, Markup] = {}
    sheet, rows, columns = Markup(), range(0), range(0)
    for tag, values in _tags(archive.read("content.xml")):
        is_hidden = values.get("table:visibility", "visible") != "visible"
        if tag == "table":
            sheet = sheets[values.get("table:name", "")] = Markup()
            rows = columns = range(0)
        elif tag == "table-row":
            rows, columns = _run(rows.stop, values, "rows-repeated"), range(0)
            sheet.hidden_rows += [rows] if is_hidden else []
        elif tag in ("table-column", "table-cell", "covered-table-cell"):
            columns = _run(columns.stop, values, "columns-repeated")
            sheet.hidden_columns += [columns] if is_hidden else []
            if kind := values.get("office:value-type"):
                sheet.height, sheet.width = rows.stop, max(sheet.width, columns.stop)
                sheet.percentages += [(rows, columns)] if kind == "percentage" else []
            if "table:number-rows-spanned" in values or "table:number-columns-spanned" in values:
                down = _run(rows.start, values, "rows-spanned")
                sheet.merges.append((down, _run(columns.start, values, "columns-spanned")))
    return sheets


def _run(start: int, values: dict[str, str], count: str) -> range:
    return range(start, start + int(values.get(f"table:number-{count}", 1)))


def _xlsx_area(xml: bytes) -> int:
    """The cells from A1 to the furthest row and column that hold a value."""
    rows, columns = 0, set()
    for cell in re.finditer(rb"""\sr=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""", xml):
        rows = max(rows, int(cell[2]))
        columns.add(cell[1])
    return rows * max((_column_number(letters.decode()) for letters in columns), default=0)


def _xlsx_markup(archive: ZipFile, name: str) -> Markup:
    xml, sheet = archive.read(_sheet_part(archive, name)), Markup()
    percent_styles = _percent_styles(archive)
    if not (percent_styles or _HIDING.search(xml)):
        return sheet  # Going through the tags takes longer than reading the values.
    row = column = 0
    for tag, values in _tags(xml):
        # A row or a cell that doesn't give its place follows the one before it.
        if tag == "c":
            column = _column_number(values.get("r", "").rstrip("0123456789")) or column + 1
            if values.get("s", "0") in percent_styles:
                sheet.percentages.append((range(row - 1, row), range(column - 1, column)))
        elif tag == "row":
            row, column = int(values.get("r", row + 1)), 0
            sheet.hidden_rows += [range(row - 1, row)] if _is_hidden(values, "ht") else []
        elif tag == "col" and _is_hidden(values, "width"):
            sheet.hidden_columns.append(range(int(values["min"]) - 1, int(values["max"])))
    return sheet


def _is_hidden(values: dict[str, str], size: str) -> bool:
    return values.get("hidden") in ("1", "true") or float(values.get(size, 1)) == 0


def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return _column_number(letters[:-1]) * 26 + ord(letters[-1]) - 64 if letters else 0


def _part(archive: ZipFile, ending: str) -> str:
    return next((part for part in archive.namelist() if part.lower().endswith(ending.lower())), "")


def _sheet_part(archive: ZipFile, name: str) -> str:
    """The workbook gives each sheet an id, and its list of links gives each id a file."""
    tags = _tags(archive.read(_part(archive, "workbook.xml")))
    sheet = next(values for tag, values in tags if tag == "sheet" and values["name"] == name)
    wanted = next(value for key, value in sheet.items() if key.endswith(":id"))
    links = _tags(archive.read(_part(archive, "workbook.xml.rels")))
    target = next(values["Target"] for _, values in links if values.get("Id") == wanted)
    return _part(archive, target.lstrip("./"))


def _percent_styles(archive: ZipFile) -> set[str]:
    """Cells name a style by its place in the list `cellXfs`, and a style names a number format."""
    codes, formats = dict(_BUILT_IN_PERCENTAGES), list[str]()
    part = _part(archive, "styles.xml")
    for tag, values in _tags(archive.read(part) if part else b""):
        if tag == "numFmt":
            codes[values["numFmtId"]] = values["formatCode"]
        elif tag == "cellXfs":
            formats.clear()
        elif tag == "xf":
            formats.append(codes.get(values.get("numFmtId", ""), ""))
    return {str(place) for place, code in enumerate(formats) if _is_percent_format(code)}


def _is_percent_format(code: str) -> bool:
    return "%" in _LITERAL.sub("", code)


def _xls_markup(data: bytes, name: str) -> Markup:
    import xlrd  # type: ignore[import-untyped]

    # It would print its warnings among the results.
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    sheet, markup = book.sheet_by_name(name), Markup()
    for row, look in sheet.rowinfo_map.items():
        if look.hidden:
            markup.hidden_rows.append(range(row, row + 1))
    for column, look in sheet.colinfo_map.items():
        if look.hidden or not look.width:
            markup.hidden_columns.append(range(column, column + 1))
    codes = {key: format.format_str or "" for key, format in book.format_map.items()}
    is_percent = [_is_percent_format(codes.get(style.format_key, "")) for style in book.xf_list]
    for row, column in product(range(sheet.nrows), range(sheet.ncols)):
        if is_percent[sheet.cell_xf_index(row, column)]:
            markup.percentages.append((range(row, row + 1), range(column, column + 1)))
    return markup
