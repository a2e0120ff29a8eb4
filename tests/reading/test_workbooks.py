"""A sheet is read as a person sees it: less what is hidden, and with 85% as 85%."""

import io
import zipfile
from fractions import Fraction
from pathlib import Path

import pytest

import knn_cli as knn
from knn_cli.reading.settings import ReadingOptions
from knn_cli.reading.source import read_grid

PEOPLE = [
    ["Name", "x", "Salary", "Class"],
    ["Ann", 1, 51234, "red"],
    ["Bo", 5, 62345, "red"],
    ["Cy", 7, 48456, "blue"],
    ["Di", 11, 39567, "blue"],
    ["Ed", 2, 75678, "red"],
    ["Flo", 14, 41789, "blue"],
]
# A cell with a format is a pair of its value and one of these.
FORMATS = {"percent": 9, "own percent": 164, "sign only": 165, "date": 14, "time": 22}


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def xlsx(rows, hidden_rows=(), hidden_columns=(), placed=True):
    """The table is the second sheet, and starts at A1. Rows and columns are counted from 1."""

    def cell(place, value):
        where = f'r="{place}"' if placed else ""
        if isinstance(value, str):
            return f'<c {where} t="inlineStr"><is><t>{value}</t></is></c>'
        value, style = value if isinstance(value, tuple) else (value, None)
        return f'<c {where} s="{[None, *FORMATS].index(style)}"><v>{value}</v></c>'

    def row(number, values):
        cells = "".join(cell(f"{'ABCD'[n]}{number}", value) for n, value in enumerate(values))
        where = f'r="{number}"' if placed else ""
        return f'<row {where} hidden="{int(number in hidden_rows)}">{cells}</row>'

    columns = "".join(f'<col min="{n}" max="{n}" hidden="true"/>' for n in hidden_columns)
    body = "".join(row(*pair) for pair in enumerate(rows, 1))
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, *FORMATS.values()))
    link = '<Relationship Id="r{0}" Type="x/worksheet" Target="worksheets/{1}.xml"/>'.format
    return zipped(
        {
            "xl/worksheets/a.xml": f"<worksheet><cols>{columns}</cols>"
            f"<sheetData>{body}</sheetData></worksheet>",
            "xl/worksheets/b.xml": '<worksheet><cols><col min="2" max="2" hidden="1"/></cols>'
            "<sheetData/></worksheet>",
            "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="Empty" r:id="r1"/>'
            '<sheet name="P &amp; Q" r:id="r2"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{link(1, 'b')}{link(2, 'a')}"
            "</Relationships>",
            "xl/styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0.0%"/>'
            '<numFmt numFmtId="165" formatCode="0&quot;%&quot;"/></numFmts>'
            '<cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>'
            f"<cellXfs>{styles}</cellXfs></styleSheet>",
            "_rels/.rels": '<Relationships><Relationship Id="w" Target="xl/workbook.xml" '
            'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/'
            'officeDocument"/></Relationships>',
        }
    )


def ods(rows, hidden_rows=(), hidden_columns=()):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        value, style = value if isinstance(value, tuple) else (value, None)
        kind = "percentage" if style in ("percent", "own percent") else "float"
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    def tag(name, how, inside=""):
        return f'<table:table-{name} table:visibility="{how}">{inside}</table:table-{name}>'

    body = [tag("column", "collapse" if n in hidden_columns else "visible") for n in range(1, 5)]
    for number, values in enumerate(rows, 1):
        how = "filter" if number in hidden_rows else "visible"
        body.append(tag("row", how, "".join(map(cell, values))))
    table = f'<table:table table:name="One">{"".join(body)}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        }
    )


def xlsx_without_places(*arguments, **keywords):
    return xlsx(*arguments, **keywords, placed=False)


@pytest.fixture(params=[xlsx, xlsx_without_places, ods])
def book(request):
    return request.param


def test_hidden_rows_and_columns_are_left_out_and_reported(small, book):
    problem = small(book(PEOPLE, hidden_rows=[3, 7], hidden_columns=[3]))
    assert small.rows(problem) == [(1, "red"), (7, "blue"), (11, "blue"), (2, "red")]
    assert list(problem.table.fields[0].lines) == [2, 4, 5, 6]
    notes = " ".join(problem.notes)
    assert "Rows 3 and 7 of the sheet are hidden" in notes
    assert "Column C of the sheet is hidden" in notes


@pytest.mark.parametrize("kind", ["xls", "xlsx", "ods"])
def test_a_sheet_saved_by_libreoffice_is_read_as_it_looks(small, kind):
    # Bo's row and the column of salaries are hidden. The table is invented.
    problem = small((Path(__file__).parent / "saved" / f"staff.{kind}").read_bytes())
    assert small.rows(problem) == [(7, "red"), (Fraction("85.5"), "blue"), (100, "blue")]
    assert "Row 3 of the sheet is hidden" in " ".join(problem.notes)
    assert "Column C of the sheet is hidden" in " ".join(problem.notes)


def test_a_workbook_whose_hidden_cells_cannot_be_found_is_refused(small):
    assert "Save it as xlsx" in str(small.refusal(zipped({"xl/workbook.bin": ""})))


def edited(workbook, old, new):
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    return zipped({part: archive.read(part).replace(old, new) for part in archive.namelist()})


def test_one_tag_may_hide_several_columns(small):
    workbook = edited(xlsx(PEOPLE, hidden_columns=[3]), b'min="3"', b'min="2"')
    assert small.table(workbook).names == ["Name", "Class"]


def test_a_column_dragged_to_no_width_is_hidden(small):
    workbook = edited(xlsx(PEOPLE, hidden_columns=[3]), b'hidden="true"', b'width="0"')
    assert small.table(workbook).names == ["Name", "x", "Class"]


def test_empty_hidden_cells_are_not_worth_a_note(small, book):
    problem = small(book([["x", "c"], [1, "a"], [], [2, "b"]], [3], [3, 4]))
    assert len(problem.dataset) == 2
    assert "hidden" not in " ".join(problem.notes)


def test_a_sheet_with_every_row_hidden_says_so(small, book):
    assert "Unhide" in str(small.refusal(book(PEOPLE, range(2, 8))))


def test_a_hidden_column_never_reaches_a_students_sheet(book, tmp_path):
    (tmp_path / "staff").write_bytes(book(PEOPLE, hidden_columns=[3]))
    sheet = str(knn.practice(tmp_path / "staff", count=1, seed=1))
    assert "blue" in sheet
    assert not any(str(row[2]) in sheet for row in PEOPLE)


def test_a_filter_left_on_loses_no_student(book, tmp_path):
    (tmp_path / "class").write_bytes(book(PEOPLE, hidden_rows=[3]))
    lines = read_grid(str(tmp_path / "class"), ReadingOptions())[1]
    assert [cells[0] for _, cells in lines] == [row[0] for row in PEOPLE]


def test_a_student_goes_by_a_column_that_is_shown(book, tmp_path):
    (tmp_path / "class").write_bytes(book([["needs help", "Ann"]], hidden_columns=[1]))
    assert read_grid(str(tmp_path / "class"), ReadingOptions())[1] == [(1, ["Ann", "needs help"])]


@pytest.mark.parametrize(("total", "rows"), [(15, 3), (13, 3), (9, 4)])
def test_a_total_may_count_the_hidden_rows_or_not(small, total, rows):
    table = [["Firm", "x"], ["A", 1], ["B", 2], ["C", 4], ["D", 8], ["Total", total]]
    assert len(small.table(xlsx(table, hidden_rows=[3]))) == rows


@pytest.mark.parametrize("style", ["percent", "own percent"])
def test_a_cell_shown_as_a_percentage_reads_as_it_does_in_csv(small, book, style):
    rows = [["x", "y", "c"], [(0.07, style), 0.5, "a"], [(0.855, style), 1, "b"]]
    problem = small(book([*rows, [(1, style), 2, "b"]]), "88%,1")
    assert small.rows(problem) == [(7, 0.5, "a"), (Fraction("85.5"), 1, "b"), (100, 2, "b")]
    assert problem.query == (88, 1)


def test_a_percent_sign_that_is_only_decoration_multiplies_nothing(small):
    assert small.rows(small(xlsx([["x", "c"], [(85, "sign only"), "a"]]))) == [(85, "a")]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Length", [(46027, "date"), (46269, "date"), 5, (46087, "date")]),
        ("Length", [4.5, 6, 5, (46087, "date")]),
        ("Length (cm)", [(46027, "date"), (46269, "date"), (46087, "date")]),
        ("Length", [(5.1, "date"), (4.9, "date"), (6, "date")]),
        ("Length", ["05.Jan", "4-Sep", 5, "Mar-06"]),
    ],
)
def test_numbers_that_were_turned_into_dates_stop(small, header, cells):
    table = xlsx([[header, "Width", "Class"], *([cell, 3.5, "a"] for cell in cells)])
    error = small.refusal(table)
    assert header in str(error) and "is a date" in str(error)
    assert len(small(table, features="Width").dataset) == len(cells)


@pytest.mark.parametrize(
    "cells",
    [
        [(46027.375, "time"), (46027.38, "time"), (46028, "time")],
        [(46027, "date"), (46269, "date"), (46087, "date")],
        [(40027, "date"), (40269, "date"), 2010],
    ],
)
def test_real_dates_do_not_stop(small, cells):
    rows = ([cell, place + 0.5, "a"] for place, cell in enumerate(cells))
    assert small(xlsx([["When", "x", "Class"], *rows])).dataset.feature_names == ["x"]
