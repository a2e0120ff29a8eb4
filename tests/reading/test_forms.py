"""The same table, saved or pasted in different ways."""

from fractions import Fraction

import pytest

CLEAN = (
    "Pupil,Height,Weight,Class\nAda,150,40,Red\nBen,162,55,Blue\nCy,171,61,Red\nDee,157,48,Red\n"
)
ROWS = [(150, 40, "Red"), (162, 55, "Blue"), (171, 61, "Red"), (157, 48, "Red")]
HEADER, BODY = CLEAN.split("\n", 1)


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


SILENT_FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "blank lines": "\n \n" + CLEAN.replace("Ben", "\n,,,\nBen") + "\n\n",
    "tabs": CLEAN.replace(",", "\t"),
    "doubled tab": CLEAN.replace(",", "\t").replace("162", "\t162"),
    "declared": "\ufeffsep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separator on the header": f"{HEADER},\n{BODY}",
    "trailing separator on the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "single spaces": CLEAN.replace(",", " "),
    "aligned": each_line(lambda line: "".join(cell.rjust(9) for cell in line.split(","))),
    "markdown": "```md\n"
    + each_line(lambda line: f"| {line.replace(',', ' | ')} |").replace("\n", "\n|-|-:|:-|-|\n", 1)
    + "```\n",
    "short header": "Height Weight Class\n" + BODY.replace(",", " "),
    "arff": "% pupils\n@relation p\n@attribute Pupil string\n@attribute 'Height' real\n"
    "@attribute Weight numeric\n@attribute Class {Red,Blue}\n@data\n% first\n"
    + BODY.replace("Ada", "'Ada, A'")
    + "%\n",
    "utf-16": CLEAN.encode("utf-16"),
}

NOTED_FORMS = {
    "title": ("Sports day,,,\n,,,\n" + CLEAN, "Sports day"),
    "title as wide as the table": ("Our big sports day\n" + CLEAN.replace(",", " "), "Our big"),
    "export details": ("Made by,Kim\nRows,4\n\n" + CLEAN, "2 lines above"),
    "group names": (",Body,Body,\n" + CLEAN, "Body"),
    "units row": (f"{HEADER}\n,cm,(kg),\n{BODY}", "Line 2 gives units"),
    "note below": (CLEAN.replace(",", "   ") + "\nNewcomer Z:  155 cm,  Class = ?\n", "Newcomer"),
    "total": (CLEAN + "Total,640,204,\n", "Line 6 is a summary"),
    "unlabelled total": (CLEAN + ",640,204,\n", "Line 6 is a summary"),
    "summary": (CLEAN + "Max,171,61,\nAverage,160.0,51,\n", "Lines 6 and 7 are summaries"),
    "spelling": (CLEAN.replace("61,Red", "61,RED"), '"RED" is read as "Red"'),
    "missing cell": (CLEAN + "Eve,NA,50,Blue\n", "no value for Height is left out: line 6"),
}


@pytest.mark.parametrize("form", SILENT_FORMS)
def test_tidy_forms_read_alike_with_nothing_to_say(read, form):
    problem = read(SILENT_FORMS[form])
    assert read.rows(problem) == ROWS
    assert problem.dataset.feature_names == ["Height", "Weight"]
    assert problem.dataset.name(1) == "Ben"
    assert problem.notes == ()


@pytest.mark.parametrize("form", NOTED_FORMS)
def test_whatever_is_left_out_or_merged_is_said(read, form):
    content, words = NOTED_FORMS[form]
    problem = read(content)
    assert read.rows(problem) == ROWS
    assert problem.dataset.feature_names == ["Height", "Weight"]
    assert words in " ".join(problem.notes)


def test_a_row_called_total_stays_if_it_is_not_one(read):
    assert read.rows(read(CLEAN + "Total,180,70,Blue\n"))[-1] == (180, 70, "Blue")


def test_row_numbers_pass_over_rows_that_are_left_out(read):
    problem = read("x,c\n1,a\n?,b\n\n3,b\n")
    assert [problem.dataset.name(i) for i in (0, 1)] == ["P1", "P3"]
    assert problem.rows_skipped == 1


def test_a_guessed_encoding_is_named(read):
    problem = read(CLEAN.replace("Blue", "Grün").replace("Height", "Größe").encode("cp1252"))
    assert problem.dataset.classes == ("Grün", "Red")
    assert "Windows-1252" in problem.notes[0]


def test_a_stated_encoding_is_obeyed(read):
    assert read("x,c\n1,Да\n".encode("koi8-r"), encoding="koi8-r").dataset.classes == ("Да",)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["5,1", ",2", "3"], ["5.1", "0.2", "3"]),
        (["6,00,000", "45,000"], ["600000", "45000"]),
        (["1.234,5", "2.000"], ["1234.5", "2000"]),
        (["1\xa0234,5", "1'000"], ["1234.5", "1000"]),
        (["64.000", "1.250"], ["64", "1.25"]),
        (["0,125", "1,250"], ["0.125", "1.25"]),
        (["1.5e3", "-2E-2", "+7.", "−4"], ["1500", "-0.02", "7", "-4"]),
        (["64kg", "70 Kg", "5 kgs"], ["64", "70", "5"]),
        (["$1,200.50", "-$3"], ["1200.5", "-3"]),
        (["1e100", "0." + "3" * 49], ["1e100", "0." + "3" * 49]),
    ],
)
def test_number_styles(read, cells, values):
    problem = read("x;c\n" + "".join(f"{cell};a\n" for cell in cells))
    assert read.rows(problem) == [(Fraction(value), "a") for value in values]


def test_a_point_that_could_group_thousands_is_remarked_on_between_semicolons(read):
    assert '"45.000" is read as a decimal' in read("x;class\n45.000;a\n").notes[0]
    assert read("x,class\n45.000,a\n").notes == ()


@pytest.mark.parametrize(("mark", "value"), [("point", 45000), ("comma", 45)])
def test_a_comma_with_two_readings_needs_the_decimal_option(read, mark, value):
    content = "x;c\n45,000;a\n"
    assert {"decimal": mark} in read.refusal(content).fixes
    assert read.rows(read(content, decimal=mark)) == [(value, "a")]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["None", "Mild"], ("Mild", "None")),
        (["EU", "NA", "AS"], ("AS", "EU", "NA")),
        (["yes", "NA", "no", "No", "no"], ("no", "yes")),
        (["Cafe\u0301", "Café", "Café"], ("Café",)),
        (["10", "9", "9.0", "9"], ("9", "10")),
        (["-", "+", "-"], ("+", "-")),
        (["b", "A", "C"], ("A", "b", "C")),
    ],
)
def test_classes(read, labels, classes):
    problem = read("x,c\n" + "".join(f"1,{label}\n" for label in labels))
    assert problem.dataset.classes == classes


def test_short_codes_are_kept_apart_only_on_request(read):
    content = "x,class\n1,AA\n2,Aa\n3,NA\n"
    assert read.refusal(content).fixes == ({"exact_labels": True},)
    assert read(content, exact_labels=True).dataset.classes == ("AA", "Aa", "NA")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("55", "5five"), 'Line 3, Weight: "5five"'),
        (CLEAN.replace("55", "#DIV/0!"), "#DIV/0!"),
        (CLEAN.replace("55", "inf"), '"inf"'),
        (CLEAN.replace("150,40", "tall,thin"), 'Line 2, Height: "tall"'),
        (CLEAN.replace("55", "55,1"), "Line 3 has 5 cells"),
        (CLEAN + "Eve,15", "Line 6 has 2 cells"),
        (CLEAN.replace("Blue", '"Blue'), "Line 3 opens a quote"),
        (CLEAN.replace("55,Blue", '55,"').replace("61,Red", '61,"'), "Line 3 opens a quote"),
        ("x,y,c\n1,5,2,a\n2,5,3,b\n", "Line 2 has 4 cells"),
        ("w,c\n5kg,a\n6kg,a\n7lb,b\n", '"7lb"'),
        ("x;c\n1.234;a\n2.345;a\n2,5;b\n", "decimal="),
        (CLEAN.replace("55", "1e101"), "limits"),
        (CLEAN.replace("55", "5" * 51), "Line 3, Weight"),
        (CLEAN.replace("Ben", "B" * 10_001), "10,000 characters"),
        ("1," * 2_000 + "1\n", "2,001 columns"),
        (HEADER, "no rows"),
        (" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"%PDF-1.4\n1 0 obj\n", "not a table"),
        (b"PK\x03\x04 broken", "not a table"),
        ("@relation r\n@attribute x real\n@data\n{0 1}\n", "sparse"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_faults_stop_and_say_where(read, content, words):
    assert words in str(read.refusal(content))


def test_a_stray_cell_matters_only_in_a_used_column(read):
    assert len(read(CLEAN.replace("55", "heavy"), features="height").dataset) == 4
