import csv
import io
import subprocess
import sys
import zipfile
from fractions import Fraction

import pytest

from knn_cli.errors import InputError
from knn_cli.reading import source as sources
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.large import array_cells
from knn_cli.reading.settings import ReadingOptions
from knn_cli.reading.source import read_grid

TABLE = [["x", "c"], [0.1 + 0.2, "a"], [4, "b"]]


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def xlsx(sheets, extra="", merged=""):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    def row(number, values):
        cells = (cell(f"{'BC'[place]}{number}", value) for place, value in enumerate(values))
        return f'<row r="{number}">{"".join(cells)}</row>'

    parts, listing, links = {}, "", ""
    for n, (name, rows) in enumerate(sheets.items(), 1):
        xml = "".join(row(number, values) for number, values in enumerate(rows, 3))
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>' if merged else ""
        parts[f"xl/worksheets/s{n}.xml"] = (
            f"<worksheet><sheetData>{xml}{extra}</sheetData>{merges}</worksheet>"
        )
        listing += f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>'
        links += f'<Relationship Id="r{n}" Type="x/worksheet" Target="worksheets/s{n}.xml"/>'
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="r"><sheets>{listing}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    parts["_rels/.rels"] = (
        '<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://schemas.'
        'openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>'
    )
    return zipped(parts)


def ods_row(values, gap=""):
    def cell(value):
        kind = '"string" office:string-value' if isinstance(value, str) else '"float" office:value'
        return f'<table:table-cell office:value-type={kind}="{value}"/>'

    return f"<table:table-row>{gap}{''.join(map(cell, values))}</table:table-row>"


def ods(extra=""):
    table = f'<table:table table:name="One">{"".join(map(ods_row, TABLE))}{extra}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:spreadsheet>{table}</office:spreadsheet>",
        }
    )


def empty_ods_rows(count):
    cells = '<table:table-cell table:number-columns-repeated="16384"/>'
    return f'<table:table-row table:number-rows-repeated="{count}">{cells}</table:table-row>'


@pytest.mark.parametrize(
    "book",
    [xlsx({"About": [["Read me"]], "Data": TABLE}), ods(empty_ods_rows(1_000_000))],
    ids=["xlsx", "ods"],
)
def test_a_workbook_reads_as_the_spreadsheet_shows_it(small, book):
    assert [(str(x), c) for x, c in small.rows(small(book))] == [("3/10", "a"), ("4", "b")]


@pytest.mark.parametrize(
    "book",
    [
        xlsx({"One": [*TABLE, [5, "z"], [6]]}, merged="C6:C7"),
        ods(ods_row([5, "z"]).replace('="z"', '="z" table:number-rows-spanned="2"') + ods_row([6])),
    ],
    ids=["xlsx", "ods"],
)
def test_a_merged_cell_fills_its_range(small, book):
    assert small.rows(small(book))[2:] == [(5, "z"), (6, "z")]


def test_a_merged_title_stays_a_title(small):
    problem = small(xlsx({"One": [["Sizes"], *TABLE]}, merged="B3:C3"))
    assert (problem.dataset.feature_names, len(problem.dataset)) == (["x"], 2)


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_number_cell_is_that_number_whatever_text_cells_hold(small, decimal):
    book = xlsx({"One": [["x", "c"], [8.125, "a"], ["4,5", "b"], ["1.250", "b"], [2.375, "a"]]})
    values = [float(x) for x, _ in small.rows(small(book, decimal=decimal))]
    assert values == [8.125, 4.5, 1250, 2.375]


def test_a_percentage_fits_only_a_column_of_fractions(small):
    assert small("x,c\n0.9,a\n0.5,b\n", "88%").query == (Fraction("0.88"),)
    assert small("x (%),c\n0.9,a\n0.5,b\n", "88%").query == (88,)
    assert "plain number" in str(small.refusal("x,c\n90,a\n50,b\n", "88%"))


def test_reading_leaves_the_csv_module_as_it_was(small):
    before = csv.field_size_limit()
    small("x,c\n1,a\n")
    assert csv.field_size_limit() == before != 10_000


def test_a_list_is_read_as_typed(tmp_path):
    (tmp_path / "a.txt").write_text("Ann Lee\n\nTotal\nBo 007\n")
    rows = read_grid(str(tmp_path / "a.txt"), ReadingOptions())[1]
    assert rows == [(1, ["Ann Lee"]), (3, ["Total"]), (4, ["Bo 007"])]


def test_several_tables_need_the_sheet_option(small):
    book = xlsx({"One": TABLE, "Two": [["x", "c"], [7, "z"]]})
    assert {"sheet": "Two"} in small.refusal(book).fixes
    assert small.rows(small(book, sheet="two")) == [(7, "z")]


def test_a_spreadsheet_error_is_reported_by_its_row(small):
    row = '<row r="6"><c r="B6" t="e"><v>#DIV/0!</v></c><c r="C6" t="str"><v>a</v></c></row>'
    assert 'Line 6, x: "#DIV/0!"' in str(small.refusal(xlsx({"One": TABLE}, row)))


@pytest.mark.parametrize(
    "book",
    [
        xlsx({"One": TABLE}, '<row r="900000"><c r="XFD900000"><v>1</v></c></row>'),
        ods(
            empty_ods_rows(90_000)
            + ods_row([1], '<table:table-cell table:number-columns-repeated="999"/>')
        ),
    ],
    ids=["xlsx", "ods"],
)
def test_one_far_away_cell_is_refused_before_the_sheet_is_loaded(small, book):
    assert "stray cell" in str(small.refusal(book))


def test_the_size_limit_holds_for_files_pipes_and_unpacked_workbooks(small, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MOST_BYTES", 5_000)
    (tmp_path / "big.csv").write_text("1,a\n" * 2_000)
    with pytest.raises(InputError, match="over the limit"):
        read_table(str(tmp_path / "big.csv"), ReadingOptions())
    assert "over the limit" in str(small.refusal("1,a\n" * 2_000))
    assert "unpacked" in str(small.refusal(xlsx({"One": TABLE}, " " * 9_000)))


@pytest.mark.parametrize(("source", "words"), [("irs", "Did you mean iris"), (".", "folder")])
def test_a_wrong_path_is_explained(source, words):
    with pytest.raises(InputError, match=words):
        read_table(source, ReadingOptions())


@pytest.mark.parametrize("encoding", ["ascii", "nonsense", "base64"])
def test_a_wrong_encoding_names_the_option(small, encoding):
    assert "encoding=" in str(small.refusal("x,c\n1,é\n", encoding=encoding))


def test_a_small_table_is_read_without_numpy():
    script = (
        "import sys; from knn_cli.reading import settings as options, problem;"
        "from knn_cli.reading.query import second_table as queries;"
        "from knn_cli.reading.cells import table;"
        "problem.read_problem(table.read_table('-', options.ReadingOptions()), '1');"
        "sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], input=b"x,c\n1,a\n", check=True)


def test_with_one_core_a_large_table_is_read_without_threads(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    monkeypatch.setattr(array_cells, "ThreadPoolExecutor", None)
    assert array_cells.in_parallel(abs, [-1, -2]) == [1, 2]
