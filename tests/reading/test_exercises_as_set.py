"""Gaps, ordered words, rows as queries and given distances."""

from fractions import Fraction

import pytest

from knn_cli.errors import InputError
from knn_cli.metrics.diet import Diet
from knn_cli.reading.problem import read_problem, read_problems
from knn_cli.reading.query.second_table import read_queries
from knn_cli.reading.query.typed import Typed, read_points

PUPILS = "Pupil,Height,Weight,Class\nAda,150,40,a\nBen Li,162,55,b\nCy,171,61,b\n"
GAPPY = "Name,Hand,Age,Pay,Class\nA,left,20.5,NA,x\nB,?,30,7,y\nC,right,,9,x\nD,left,1,1,\n"
SIZES = "Size,Cost,Class\nS,3,a\nl,5,b\nM,4,a\n"
ORDER = (("size", ("S", "M", "L")),)
MATRIX = ",A,B,C,Class\nA,0,1.5,4,x\nB,1.5,0,2,x\nC,4,2,0,y\n"
HALF = Fraction(3, 2)


def test_gaps_are_kept_on_request_and_count_in_no_figure(read):
    problem = read(GAPPY, "?,8", keep_gaps=True)
    assert read.rows(problem) == [(Fraction("20.5"), None, "x"), (30, 7, "y"), (None, 9, "x")]
    age, pay = problem.dataset.features
    assert (age.range, pay.range) == ((Fraction("20.5"), 30), (7, 9))
    assert (age.summary.mean, pay.summary.rows) == (Fraction("25.25"), 2)
    assert problem.query == (None, 8)


@pytest.mark.parametrize("query", ["25,", "25,NA", "25 ?", "age=25,pay=?"])
def test_a_typed_gap(small, query):
    assert small(GAPPY, query, keep_gaps=True).query == (25, None)


def test_a_typed_gap_stops_unless_gaps_are_kept(small):
    assert small.refusal(GAPPY, "25,?").fixes == ({"missing": "skip"},)
    assert "has no values" in str(small.refusal(GAPPY, "?,?", keep_gaps=True))


def test_a_mixed_diet_uses_text_and_gaps_unasked(read):
    problem = read_problem(read.table(GAPPY, diet=Diet.MIXED), None)
    assert [row[0] for row in read.rows(problem)] == ["left", None, "right"]
    assert (problem.dataset.features[0].labels, problem.query) == (
        ("left", "right"),
        ("left", 1, 1),
    )


def test_a_second_table_keeps_its_gaps(read):
    table, asked = read.table(GAPPY, keep_gaps=True), read.table("Age,Pay\n22,\n,8\nNA,NA\n3,4\n")
    _, queries = read_queries(table, asked)
    assert list(queries.complete) == [0, 1, 3]
    assert [list(f.filled) for f in queries.dataset.features] == [
        [True, False, True],
        [False, True, True],
    ]


def test_ordered_words_count_from_one(read):
    problem = read(SIZES, "m,4", order=ORDER)
    assert read.rows(problem) == [(1, 3, "a"), (3, 5, "b"), (2, 4, "a")]
    assert (problem.query, problem.dataset.features[0].words) == ((2, 4), {"S": 1, "M": 2, "L": 3})
    _, queries = read_queries(problem.table, read.table("Size,Cost\nL,1\nS,2\n"))
    assert list(queries.dataset.features[0].steps) == [3, 1]


@pytest.mark.parametrize(
    ("query", "order", "words"),
    [
        ("XL,4", ORDER, '"XL" is not in the order S, M and L'),
        ("S,4", (("size", ("S", "L")),), 'Line 4, Size: "M"'),
        ("S,4", (("sise", ("S", "L")),), "Did you mean Size"),
        ("S,4", (("size", ("S", "S")),), "each given once"),
    ],
)
def test_a_bad_order_is_refused(small, query, order, words):
    assert words in str(small.refusal(SIZES, query, order=order))


def test_yes_and_no_count_as_one_and_zero_in_features_only(read):
    problem = read("a,b,c,Buys\nYes,1,TRUE,Yes\nno,0,TRUE,No\n", "0,yes,false", diet=Diet.YES_OR_NO)
    assert read.rows(problem) == [(1, 1, 1, "Yes"), (0, 0, 1, "No")]
    assert problem.query == (0, 1, 0)


@pytest.mark.parametrize("name", ["Ben Li", "ben li"])
def test_a_named_row_is_hidden_and_keeps_its_truth(read, name):
    problem = read(PUPILS, name)
    assert read.rows(problem) == [(150, 40, "a"), (171, 61, "b")]
    assert (problem.query, problem.query_name, problem.truth) == ((162, 55), "Ben Li", "b")
    assert problem.rows_skipped == 0


def test_values_come_before_names(small):
    assert small("id,x,c\n1,5,a\n2,6,b\n", "2").query == (2,)
    assert small("id,x,y,c\n1,5,7,a\n2,6,8,b\n", "2").query == (6, 8)
    assert small("x,y,c\n5,7,a\n6,8,a\n", "p2").query == (6, 8)


def test_an_unknown_or_shared_name_is_refused(small):
    assert "Did you mean Ada" in str(small.refusal(PUPILS, "Adda"))
    assert "lines 2 and 5" in str(small.refusal(PUPILS + "Ada,1,1,a\n", "Ada", id="Pupil"))


def test_several_queries_are_named_in_order(small):
    queries = ["160,60", "Cy", Typed(["50"], ["weight"])]
    problems = read_problems(small.table(PUPILS), queries)
    assert [(p.query_name, p.query, len(p.dataset)) for p in problems] == [
        ("Q1", (160, 60), 3),
        ("Cy", (171, 61), 2),
        ("Q3", (50,), 3),
    ]


def test_each_question_row_uses_the_columns_it_fills(read):
    table = read.table("N,Hand,Age,Class\nA,l,20,x\nB,r,30,y\nY,r,25,?\nZ,,26,?\n")
    problems = read_problems(table)
    assert [(p.query_name, p.query) for p in problems] == [("Y", ("r", 25)), ("Z", (26,))]
    assert [(len(p.dataset), p.rows_skipped) for p in problems] == [(2, 0), (2, 0)]


@pytest.mark.parametrize(
    "content",
    [
        MATRIX,
        ",A,B,C,Class\nA,0,,,x\nB,1.5,0,,x\nC,4,2,0,y\n",
        ",A,B,C,Class\nA,-,1.5,4,x\nB,,-,2,x\nC,,,-,y\n",
        ",A,B,C,Class\nA,0,0,0,x\nB,1.5,0,0,x\nC,4,2,0,y\n",
        "Point,Class,C,B,A\nA,x,4,1.5,0\nB,x,2,0,1.5\nC,y,0,2,4\n",
    ],
)
def test_a_matrix_is_known_by_its_headers(read, content):
    problem = read(content, "B")
    assert read.rows(problem) == [(None, HALF, 4, "x"), (4, 2, None, "y")]
    assert (problem.query, problem.diet) == ((HALF, None, 2), Diet.DISTANCES)


def test_a_question_row_may_have_a_letter_among_counted_rows(small):
    content = "Tid,Pay,Cheat\nX,65,?\n1,125,No\n2,100,No\n3,70,No\n4,95,Yes\n"
    assert small(content).query == (65,)


def test_a_matrix_with_no_names_must_be_asked_for(small):
    content = "0,1.5,4,x\n1.5,0,2,x\n4,2,0,y\n"
    assert small(content).diet is Diet.NUMBERS
    assert small(content, "P2", diet=Diet.DISTANCES).query == (HALF, None, 2)


def test_a_query_can_list_its_distances(small):
    assert small(MATRIX, "3,2,1").query == (3, 2, 1)
    assert read_problem(small.table(MATRIX + "Q,3,2,1,?\n"), None).query == (3, 2, 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (MATRIX.replace("C,4", "C,5"), "not symmetric"),
        (MATRIX.replace(",0,", ",1,"), "similarities"),
        (MATRIX.replace("4", "-4"), "negative"),
        (MATRIX.replace("4", ""), "missing"),
        (MATRIX.replace("2,0", "2,7"), "must be 0"),
        (MATRIX.replace("C,4", "D,4"), '"D", on line 4, has no column'),
    ],
)
def test_a_faulty_matrix_is_refused(small, content, words):
    assert words in str(small.refusal(content, "A"))


def test_one_column_of_distances_is_offered_and_never_assumed(small):
    content = "Point,Price,Distance\nX,10.5,0.2\nY,20,0.3\n"
    with pytest.raises(InputError) as caught:
        read_problem(small.table(content), None)
    assert {"metric": "given"} in caught.value.fixes
    problem = read_problem(small.table(content, diet=Diet.DISTANCES), None)
    assert small.rows(problem) == [(Fraction("0.2"), Fraction("10.5")), (Fraction("0.3"), 20)]
    assert problem.query == (None,)


@pytest.mark.parametrize(
    "content",
    [
        "x 1.5 3 4 7\ny - - + +\n",
        "x: 1.5, 3, 4, 7\ny: -, -, +, +\n",
        "Heights\n\nName,A,B,C,D\nx,1.5,3,4,7\nClass,-,-,+,+\n",
        "  A B C D\nx 1.5 3 4 7\nClass - - + +\n",
    ],
)
def test_a_table_across_the_page_is_turned_on_request(small, content):
    assert small.refusal(content, "2").fixes[0] == {"transpose": True}
    rows = small.rows(small(content, "2", transpose=True))
    assert rows == [(HALF, "-"), (3, "-"), (4, "+"), (7, "+")]


def test_numbers_across_the_page_stop_with_no_query_too(small):
    for content in ["x 1 2 3 4\ny 2.5 4 6 8\n", "Age 20 30 25 41\nKg 60 70 65 80\nPay 1.5 2 3 4\n"]:
        assert small.refusal(content).fixes[0] == {"transpose": True}
    assert len(small("Ann 5 3 4 1.5\nBo 3 1 2 3\nCy 4 3 4 5\n").dataset) == 3


def test_strings_are_compared_a_character_at_a_time():
    assert read_points("110", "101", by_character=True)[1:] == ((1, 1, 0), (1, 0, 1))
    assert read_points("Cat", "cot", by_character=True)[1:] == (tuple("Cat"), tuple("Cot"))
    assert read_points("110", "101")[1:] == ((110,), (101,))
    assert read_points("0110", "1010")[1:] == ((0, 1, 1, 0), (1, 0, 1, 0))
    assert read_points("yes,no", "1,true", diet=Diet.YES_OR_NO)[1:] == ((1, 0), (1, 1))
    with pytest.raises(InputError, match="3 characters"):
        read_points("cat", "goat", by_character=True)
