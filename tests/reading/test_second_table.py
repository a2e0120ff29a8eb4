import pytest

from knn_cli.errors import InputError
from knn_cli.reading.query.second_table import read_queries, read_test

KNOWN = "Pupil,Height(cm),Weight,Hand,Team\nAda,150,40,left,Red\nBen,162,55,left,Blue\n"


@pytest.fixture
def file(tmp_path):
    def write(content):
        (tmp_path / "new.csv").write_text(content)
        return str(tmp_path / "new.csv")

    return write


def points(queries):
    return [tuple(f[row] for f in queries.dataset.features) for row in range(len(queries.complete))]


@pytest.mark.parametrize(
    "content",
    [
        "weight,note,height\n50,hi,160\n",
        "160,50\n",
        "a,b\n160,50\n",
        "Zed,160,50\n",
        "Zed,160,50,left,?\n",
        "Pupil,Height(cm),Weight,Hand,Team\nZed,160,50,left,Red\n",
    ],
)
def test_query_columns_match_by_header_or_else_by_position(small, file, content):
    _, queries = read_queries(small.table(KNOWN), file(content))
    assert points(queries) == [(160, 50)]


def test_query_columns_pick_the_features_and_take_the_tables_spelling(small, file):
    problem, queries = read_queries(small.table(KNOWN), file("hand,weight\nLEFT,50\n"))
    assert problem.dataset.feature_names == ["Weight", "Hand"]
    assert points(queries) == [(50, "left")]


def test_a_first_line_of_known_words_is_a_query(small, file):
    table = small.table("sky,wind,play\nsun,low,yes\nsun,low,no\nrain,high,no\n")
    assert points(read_queries(table, file("sun,high\n"))[1]) == [("sun", "high")]
    assert len(read_queries(table, file("sun,high\nrain,low\n"))[1].table) == 2


def test_an_incomplete_query_keeps_its_place(small, file):
    _, queries = read_queries(small.table(KNOWN), file("N,Height,Weight\nX,,5\nY,1.0,2\nZ,,\n"))
    assert (len(queries.table), list(queries.complete), points(queries)) == (3, [1], [(1, 2)])
    assert queries.header == ["N", "Height", "Weight"]
    assert list(queries.table.fields[1].cells) == ["", "1.0", ""]
    assert "lines 2 and 4" in queries.notes[0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Height,Wieght\n1,2\n", "Did you mean Wieght"),
        ("Height,Weight\n1,2\n3,lots\n", 'new.csv: Line 3, Weight: "lots"'),
        ("Height,Weight\n5 ft,2\n", "in ft"),
        ("1,2,3,4,5,6\n", "6 columns"),
        ("Height,Weight\n", "no rows"),
    ],
)
def test_queries_that_do_not_match_are_refused(small, file, content, words):
    with pytest.raises(InputError, match=words):
        read_queries(small.table(KNOWN), file(content))


def test_test_rows_take_the_known_rows_features_and_spellings(small, file):
    _, tests = read_test(small.table(KNOWN), file("team,weight,height\nRED,1,2\nGold,3,4\n?,5,6\n"))
    assert small.rows(tests) == [(2, 1, "Red"), (4, 3, "Gold")]
    assert (len(tests.table), list(tests.complete)) == (3, [0, 1])
