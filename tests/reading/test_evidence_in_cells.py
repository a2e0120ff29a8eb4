"""Guesses about lines and cells, each beside the ordinary input that looks most like it."""

import pytest


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ('x\n1\n""\n9\n', ["1", "", "9"]),
        ("x\n1\n\n9\n\n\n", ["1", "", "9"]),
        ("x\n\n1\n9", ["", "1", "9"]),
        ("x,y\n1,2\n,\n9,8\n,\n", ["1", "", "9"]),
        ("x,y\n1,2\n\n9,8\n", ["1", "9"]),
        ("x\r\r\n1\r\r\n9\r\r\n", ["1", "9"]),
    ],
)
def test_an_empty_query_keeps_its_place_but_spacing_is_no_query(read, content, cells):
    assert list(read.table(content, every_row=True).fields[0].cells) == cells


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Height (cm)", ["152", "148 cm", "160"], [152, 148, 160]),
        ("height_cm", ["152cm", "148 centimetres", "160"], [152, 148, 160]),
        ("Score (%)", ["52", "48%", "60"], [52, 48, 60]),
    ],
)
def test_a_cell_may_repeat_the_unit_of_its_header(read, header, cells, values):
    problem = read("\n".join([f"{header},c", *(f"{cell},a" for cell in cells)]))
    assert [x for x, _ in read.rows(problem)] == values


@pytest.mark.parametrize(
    "content",
    [
        "Height (cm),c\n152,a\n1.5 m,a\n160,b\n",
        "Height (cm),c\n5 ft,a\n152,a\n6 ft,b\n",
        "Height,c\n152,a\n148 cm,a\n160,b\n",
        "Score (%),c\n0.52,a\n48%,a\n0.6,b\n",
    ],
)
def test_any_other_unit_in_one_cell_stops(small, content):
    assert "Line 3" in str(small.refusal(content))


FIRMS = "Company,Staff,Profit\nAcme,2,4.5\nBolt,4,7.5\nCore,5,6.0\nDyn,3,5.1\n"


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        ("Media Corp,3,6", 5),
        ("Media,4,6", 5),
        ("Mean Machine,4,6", 5),
        ("Average,4,6", 4),
        ("Average size,4,6", 4),
        ("Media,3.5,5.8", 4),
        ("Average Size,3.5,5.78", 4),
        ("Average,3.6,5.8", 5),
    ],
)
def test_a_row_named_like_a_firm_is_an_average_only_beyond_luck(small, last, rows):
    assert len(small.table(FIRMS + last)) == rows


ROWS = "1.5 2.5 1\n1.7 2.1 1\n6.5 7.5 2\n6.1 7.9 2\n"


@pytest.mark.parametrize(
    "content",
    [
        "4 2\n" + ROWS,
        "4 3\n\n" + ROWS,
        "2 4\n" + ROWS,
        "4,2,setosa,virginica\n" + ROWS.replace(" ", ","),
        "4,2,setosa\n" + ROWS.replace(" ", ","),
        "4 1\n1.5 a\n1.7 a\n6.5 b\n6.1 b\n",
    ],
)
def test_a_line_that_counts_the_rows_and_columns_is_left_out(read, content):
    table = read.table(content)
    assert (len(table), table.has_header) == (4, False)
    assert "Line 1 counts" in table.notes[0]


def test_a_first_row_is_not_taken_for_counts(small):
    assert len(small.table("4 2 1\n" + ROWS)) == 5
    assert "Line 1 has 2 cells" in str(small.refusal("5 2\n" + ROWS))


@pytest.mark.parametrize("first", ["5,2,", "5,3,", "2,5,", "5,2,,"])
@pytest.mark.parametrize("classes", ["aabbb", "00111"])
def test_a_first_row_with_no_target_is_not_taken_for_counts(read, first, classes):
    rows = "".join(f"{x},{x + 3},{label}\n" for x, label in enumerate(classes, 6))
    table = read.table(f"{first}\n{rows}")
    assert (len(table), table.notes) == (6, [])
    assert table.fields[0].cells[0] == first[0]


def test_a_first_row_named_by_a_number_is_not_taken_for_counts(read):
    assert len(read.table("4,2,u\nA,1,u\nB,3,u\nC,6,v\nD,7,v\n")) == 5


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("1.5:2.5:a\n1.7:2.1:b\n", ["1.5", "2.5", "a"]),
        ("Name:Age:Class\nAnn Lee:12:a\nBo Li:14:b\n", ["Ann Lee", "12", "a"]),
        ("170:60:1\n12:30:0\n165:55:1\n", ["170", "60", "1"]),
        ("Time\n4:10\n5:30\n12:05:59\n", ["4:10"]),
        ("t,c\n4:10,a\n5:30,b\n", ["4:10", "a"]),
        ("Who Score Result\nAnn 3:1 win\nBo 0:2 loss\n", ["Ann", "3:1", "win"]),
    ],
)
def test_colons_separate_cells_but_not_the_parts_of_a_time(read, content, first):
    assert [field.cells[0] for field in read.table(content).fields] == first


CARS = "doors,boot,class\n2,small,bad\n3,big,good\n4,big,good\n5more,small,bad\n2,big,bad\n"


@pytest.mark.parametrize("features", [None, "doors,boot"])
def test_labels_may_be_mostly_digits_where_values_are_only_compared(small, features):
    problem = small(CARS, only_compares=True, features=features)
    assert [row[0] for row in small.rows(problem)] == ["2", "3", "4", "5more", "2"]
    assert "is not a number" in str(small.refusal(CARS, features=features))


@pytest.mark.parametrize(
    "content", [CARS.replace("5more", "#REF!"), "x,y,c\n1,0,a\n0,1,a\n1o,1,b\n0,0,b\n"]
)
def test_a_faulty_cell_is_still_no_label(small, content):
    assert "is not a number" in str(small.refusal(content, only_compares=True))


def test_half_the_cells_are_enough_to_make_a_column_of_numbers(read):
    half = "x,y,c\n1,1,a\n2,2,a\nthree,3,b\nfour,4,b\n"
    assert '"three" is not a number' in str(read.refusal(half))
    assert read(half + "five,5,b\n").dataset.feature_names == ["y"]


@pytest.mark.parametrize(("last", "are_numbers"), [("4 bars", True), ("none", False)])
def test_an_unknown_unit_needs_three_quarters_of_the_cells(small, last, are_numbers):
    table = small.table(f"y,x\n1,1 bars\n2,2 bars\n3,lots\n4,{last}\n")
    assert table.fields[1].holds_numbers == are_numbers


@pytest.mark.parametrize(("year", "is_header"), [(2010, True), (2011, False)])
def test_years_up_to_a_decade_apart_are_a_header(small, year, is_header):
    assert small.table(f"Zone,2000,{year}\nNorth,5,7\nSouth,6,9\n").has_header == is_header
