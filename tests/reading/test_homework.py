"""Tables as they come from homework sheets, R sessions and other countries' spreadsheets."""

from fractions import Fraction

import pytest

from knn_cli.errors import InputError, setting
from knn_cli.reading.query.second_table import read_queries

ROWS = [(150, 50, "a"), (170, 70, "b"), (172, 72, "b"), (175, 80, "b"), (154, 53, "a")]
GERMAN = "Alter;Lohn;K\n25;1.500,50;a\n30;4.200,00;b\n40;3.900,25;b\n"


def lines(pattern, numbers=range(1, 6)):
    return "".join(pattern.format(n, *row) + "\n" for n, row in zip(numbers, ROWS, strict=True))


def queries_for(small, tmp_path, known, asked):
    (tmp_path / "new.csv").write_text(asked)
    return read_queries(small.table(known), str(tmp_path / "new.csv"))[1]


@pytest.mark.parametrize(
    "content",
    [
        "  height weight class\n" + lines("{}    {}     {}     {}"),
        "    height  weight label\n" + lines("{:<2}     {}      {}     {}", range(0, 15, 3)),
        "Student,Height,Weight,Class\n" + lines("{},{},{},{}"),
        lines("{}. {} {} {}"),
        "Entry,Height,Weight,Class\n" + lines("{:02},{},{},{}"),
        lines("{} {} {} {}"),
        "| **x** | **y** | **Class** |\n|---|---|---|\n" + lines("| **{1}** | {2} | `{3}` |"),
    ],
)
def test_row_numbers_and_emphasis_are_not_data(read, content):
    assert read.rows(read(content)) == ROWS


def test_a_short_count_under_another_name_stays_a_feature_and_says_so(read):
    problem = read("Hours,Height,Weight,Class\n" + lines("{},{},{},{}"))
    assert problem.dataset.feature_names == ["Hours", "Height", "Weight"]
    assert setting("id") in problem.notes[0]


def test_a_query_that_includes_the_count_keeps_it(read):
    assert read("Day,Height,Weight,Class\n" + lines("{},{},{},{}"), "2,160,60").query == (
        2,
        160,
        60,
    )


@pytest.mark.parametrize("unknown", ["??", "？"])
def test_any_question_marks_make_the_query_row(read, unknown):
    problem = read("x,y,label\n" + lines("{1},{2},{3}") + f"160,60,{unknown}\n", encoding="utf-8")
    assert (problem.query, problem.dataset.classes) == ((160, 60), ("a", "b"))


@pytest.mark.parametrize("last", ["Итого;10;26;100", "Promedio;2,5;6,5;25", "E;10;26;100"])
def test_totals_in_other_words_are_left_out(read, last):
    content = f"n;x;y;price\nA;1;5;11\nB;2;6;19\nC;3;7;33\nD;4;8;37\n{last}\n"
    assert len(read(content, encoding="utf-8").dataset) == 4


def test_a_measurement_that_names_the_rows_is_mentioned(read):
    problem = read("Height,Weight,Class\n5'6,60,a\n5'9,70,b\n6'1,80,b\n")
    assert "Height names the rows and is not a feature." in problem.notes


def test_a_query_follows_a_table_that_groups_with_points(small, tmp_path):
    assert small(GERMAN, "28;4.000").query == (28, 4000)
    assert small("x;y;K\n1,5;2;a\n3;4;b\n", "1.125;2").query == (Fraction("1.125"), 2)
    assert small(GERMAN + "28;5,125;?\n").query == (28, Fraction("5.125"))
    queries = queries_for(small, tmp_path, GERMAN, "Alter;Lohn\n28;4.000\n")
    assert queries.dataset.features[1][0] == 4000


@pytest.mark.parametrize("asked", ["171,82,1\n", "171,82,?\n", "901,171,82\n", "Zed,171,82\n"])
def test_headerless_queries_are_matched_by_how_their_values_fit(small, tmp_path, asked):
    known = "Name,Height,Weight,Class\nA,150,50,0\nB,155,55,0\nC,170,80,1\nD,175,90,1\n"
    queries = queries_for(small, tmp_path, known, asked)
    assert [column[0] for column in queries.dataset.features] == [171, 82]


def test_headerless_queries_that_fit_two_ways_stop(small, tmp_path):
    with pytest.raises(InputError, match="Add a header"):
        queries_for(small, tmp_path, "id,x,y,z\n1,2,3,4.5\n2,3,4,2.5\n4,1,2,1.5\n", "2,3,3\n")


def test_an_empty_query_row_keeps_its_place(read, tmp_path):
    asked = "x,y\n160,60\n,\n170,80\n,\n"
    queries = queries_for(read, tmp_path, "x,y,label\n" + lines("{1},{2},{3}"), asked)
    assert (len(queries.table), list(queries.complete)) == (3, [0, 2])


def test_queries_in_the_wrong_unit_are_remarked_on(small, tmp_path):
    queries = queries_for(small, tmp_path, "x,y,label\n" + lines("{1},{2},{3}"), "x,y\n1.6,60\n")
    assert "far outside" in queries.notes[0]
