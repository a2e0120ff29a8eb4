"""What calamine doesn't tell about a sheet, read from the workbook's own XML, or by xlrd.

That is which rows and columns are hidden, which numbers are shown as percentages, how far the
sheet reaches and, in ods, which cells are merged. Rows and columns are counted from 0.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from xml.parsers import expat
from zipfile import ZipFile

# A rectangle of cells: its rows, and its columns.
Block = tuple[range, range]
_BUILT_IN_PERCENTAGES = {"9": "0%", "10": "0.00%"}
# A format's quoted, escaped and bracketed parts: a % in them does not multiply by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_HIDING = re.compile(rb"""hidden=["'](?:1|true)|(?:ht|width)=["']0(?:\.0*)?["']""")


@dataclass
class Markup:
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    percentages: list[Block] = field(default_factory=list)
    merges: list[Block] = field(default_factory=list)
    height: int = 0
    width: int = 0


def _tags(xml: bytes) -> Iterator[tuple[str, dict[str, str]]]:
    """Each opening tag's name, less its prefix, and its attributes. No tree is kept."""
    parser, tags = expat.ParserCreate(), []
    parser.StartElementHandler = lambda name, values: tags.append((name.split(":")[-1], values))
    for start in range(0, len(xml), 1 << 16):
        parser.Parse(xml[start : start + (1 << 16)])
        yield from tags
        tags.clear()


def ods_markup(archive: ZipFile) -> dict[str, Markup]:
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


def xlsx_area(xml: bytes) -> int:
    """The cells from A1 to the furthest row and column that hold a value."""
    rows, columns = 0, set()
    for cell in re.finditer(rb"""\sr=["']([A-Z]+)(\d+)["'][^<>]*(?<!/)>""", xml):
        rows = max(rows, int(cell[2]))
        columns.add(cell[1])
    return rows * max((_column_number(letters.decode()) for letters in columns), default=0)


def xlsx_markup(archive: ZipFile, name: str) -> Markup:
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


def xls_markup(data: bytes, name: str) -> Markup:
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
