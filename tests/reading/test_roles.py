from fractions import Fraction

import pytest

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.problem import read_problem
from knn_cli.reading.query.own_rows import MissingQueryError
from knn_cli.reading.query.typed import read_points, read_query
from knn_cli.reading.roles.names import find_column, find_columns
from knn_cli.reading.settings import ReadingOptions
from knn_cli.reading.source import bundled_tables

PUPILS = "Pupil,Height(cm),Weight,Team\nAda,150,40,Red\nBen,162,55,Blue\nCy,171,61,Red\n"
COUNTED = "".join(f"{n},{n % 7}.5,{n % 5},{n % 2}\n" for n in range(1, 25))
CLASS_FIRST = "".join(f"{n // 8 + 1},{10 + n % 3}.5,{n % 4}.25,{500 + 7 * n}\n" for n in range(24))


@pytest.mark.parametrize(
    ("content", "query", "features", "target"),
    [
        ("1,2,a\n3,4,b\n", "1,2", ["col1", "col2"], "col3"),
        ("0,1,2\n1.5,2,0\n2.5,3,1\n", "1,2", ["0", "1"], "2"),
        ("Name,2023,2024,Class\nA,1,2,x\nB,3,4,y\n", "1,2", ["2023", "2024"], "Class"),
        ("sky,wind,play\nsun,low,yes\nsun,low,no\n", "sun,low", ["sky", "wind"], "play"),
        ("S.No,x,c\n7,1,a\n9,2,b\n", "1", ["x"], "c"),
        ("x,User ID,c\n1,700,a\n2,900,b\n", None, ["x"], "c"),
        (COUNTED, None, ["col2", "col3"], "col4"),
        ("item,x,y\nA,1,20\nB,3,40\n", "1,2", ["x", "y"], None),
        ("diagnosis,x,y\nM,1,20\nB,3,40\n", "1,2", ["x", "y"], "diagnosis"),
        ("Class,x,Name\nA,1,Ada\nA,3,Ben\n", "1", ["x"], "Class"),
        ("x,species,Notes\n1,a,ok\n2,b,ok\n3,b,late\n", "1", ["x"], "species"),
        ("price,x,y\n9.5,1,20\n7.5,3,40\n", "y=1,x=2", ["x", "y"], "price"),
        ("x,y,c\n1,2,a\n3,4,b\n", "x=1", ["x"], "c"),
        ("sex,age,buys\nM,20,0\nM,30,1\nF,40,1\n", "25", ["age"], "buys"),
        ("age,sex,c\n20,M,a\n30,F,b\n", "25,M", ["age", "sex"], "c"),
        ("x,y,class,year\n1,2,a,2001\n3,4,b,2002\n", "1,2", ["x", "y"], "class"),
    ],
)
def test_roles_without_options(small, content, query, features, target):
    dataset = small(content, query).dataset
    assert dataset.feature_names == features
    assert (dataset.target.name if dataset.task else None) == target


@pytest.mark.parametrize(
    ("content", "query", "fix"),
    [
        ("kind,x,y\na,1,20\na,3,40\nb,5,70\n", None, {"target": "kind"}),
        (CLASS_FIRST, None, {"target": "col1"}),
        ("a,b,c,d\n" + CLASS_FIRST, "11,2,600", {"target": "a"}),
        ("x,y,n\n" + "".join(f"{n}.5,2,car {n}\n" for n in range(30)), None, {"target": "x"}),
        ("x,c,\n1,a,\n2,a,\n3,b,late\n", None, {"target": "c"}),
        ("x,y\n1.5,3\n2.5,5\n3.5,8\n", "2", {"task": "regression"}),
        ("x;c\n1,5;a\n2,5;b\n", "1,7", {"query": "1.7"}),
    ],
)
def test_an_unclear_table_stops_with_the_option_that_settles_it(small, content, query, fix):
    assert fix in small.refusal(content, query).fixes


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ("2 4", Task.CLASSIFICATION),
        ("1 2 3 1 2 3", Task.CLASSIFICATION),
        ("1.5 2 1.5 2", Task.REGRESSION),
        ("100 250 400", Task.REGRESSION),
    ],
)
def test_a_number_target_is_classes_only_if_small_and_whole(read, values, task):
    assert read("x,y\n" + "".join(f"0.5,{v}\n" for v in values.split())).dataset.task is task


def test_options_overrule_the_rules(small):
    problem = small(PUPILS, "45", target="2", features="weight", id="team")
    assert small.rows(problem) == [(40, 150), (55, 162), (61, 171)]
    assert problem.dataset.name(1) == "Blue"
    assert problem.notes == ("Pupil is ignored.",)


@pytest.mark.parametrize(
    "query",
    [
        "160.5,50",
        "160.5 50",
        "(160.5, 50)",
        "Q = (160.5, 50)",
        "160,5; 50",
        "160,5 50",
        "160.5 cm,50",
        "160.5 ,50",
        "weight=50, HEIGHT = 160.5",
        "height=160,5,weight=50",
        "height=160.5 weight=50",
    ],
)
def test_query_forms(small, query):
    assert small(PUPILS, query).query == (Fraction("160.5"), 50)
    assert read_query(small(PUPILS), query) == (Fraction("160.5"), 50)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("160", "Height(cm) and Weight"),
        ("160,50,7,8", "4 values"),
        ("160,5o", '"5o"'),
        ("160,nan", '"nan"'),
        ("1.6m,50", '"1.6m"'),
        ("hieght=160", "Did you mean Height(cm)?"),
        ("height=1,height=2", "twice"),
        ("height=1,2.5", "all or none"),
        ("1,500; 50", "decimal="),
        ("", "empty"),
    ],
)
def test_a_bad_query_is_refused(small, query, words):
    assert words in str(small.refusal(PUPILS, query))


def test_a_query_far_from_its_column_is_remarked_on(small):
    assert (
        "1.6, is far outside the table's range of 150 to 171" in small(PUPILS, "1.6,50").notes[-1]
    )


def test_the_row_marked_with_a_question_is_the_query(read):
    problem = read_problem(read.table(PUPILS + "Zed,155,50,?\n"), None)
    assert (problem.query, len(problem.dataset), problem.rows_skipped) == ((155, 50), 3, 0)


def test_several_question_rows_stop_only_if_one_query_is_needed(small):
    content = PUPILS + "Y,1,2,?\nZ,3,4,\n"
    assert (small(content).query, small(content).rows_skipped) == (None, 2)
    with pytest.raises(InputError, match="lines 5 and 6"):
        read_problem(small.table(content), None)


def test_with_no_query_the_error_has_an_example_from_the_table(small):
    with pytest.raises(MissingQueryError) as caught:
        read_problem(small.table(PUPILS), None)
    assert (caught.value.features, caught.value.example) == (["Height(cm)", "Weight"], "150,40")


@pytest.mark.parametrize("name", bundled_tables())
def test_each_bundled_table_has_its_example_query(name):
    problem = read_problem(read_table(name, ReadingOptions()), None)
    typed = read_problem(problem.table, bundled_tables()[name].query)
    assert problem.query == typed.query
    assert problem.dataset.feature_names == typed.dataset.feature_names


def test_a_bundled_example_follows_the_chosen_features():
    assert read_problem(read_table("fitness", ReadingOptions(features="weight")), None).query == (
        60,
    )


def test_a_file_wins_over_a_bundled_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris").write_text(PUPILS)
    assert read_table("iris", ReadingOptions()).bundled is None


def test_columns_are_found_without_case_spacing_or_unit():
    names = ["SepalLengthCm", "body_mass_g", "Time (s)", "X1 = Acid (pH)"]
    assert find_columns(names, "time,sepal length,x1,2") == [2, 0, 3, 1]
    with pytest.raises(InputError, match="could mean"):
        find_column(["Size (cm)", "Size (in)"], "size")


def test_two_points_need_no_table():
    assert read_points("150,red", "158,RED", None) == (None, (150, "red"), (158, "red"))
    assert read_points("x=1,y=2", "y=4,x=3", None) == (["x", "y"], (1, 2), (3, 4))
    for second in ("1", "1,5o", "1,nan"):
        with pytest.raises(InputError):
            read_points("1,2", second, None)
