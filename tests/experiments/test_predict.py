import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

TWO = "Height,Weight\n160,60\n170,74\n"


def test_it_keeps_a_row_that_it_cannot_answer(knn):
    shown = knn("predict fitness -", "Name,Weight,Height\nA,60,160\nB,,170\nC,74,170\n")
    assert shown.out.splitlines() == [
        "Name,Weight,Height,prediction,tie",
        "A,60,160,Fit,false",
        "B,,170,,",
        "C,74,170,Unfit,false",
    ]
    assert "line 3" in shown.words


def test_a_query_with_a_gap_is_answered_when_gaps_are_skipped(knn):
    # By height alone, the nearest to 170 are 168, 172 and 165.
    rows = knn(
        "predict fitness - --missing skip --format json", "Height,Weight\n170,\n150,50\n"
    ).json
    assert rows[0]["prediction"] == "Unfit"


@pytest.mark.parametrize(
    ("cell", "written"),
    [("=1+1", "'=1+1"), ("@x", "'@x"), ("-2+3", "'-2+3"), ("-5.5", "-5.5"), ("+", "+")],
)
def test_it_defuses_formulas_and_leaves_numbers(knn, cell, written):
    shown = knn("predict fitness -", f"Note,Height,Weight\n{cell},160,60\n")
    assert shown.out.splitlines()[1] == f"{written},160,60,Fit,false"


@pytest.mark.parametrize("cell", ['"a, b"', '"two\nlines"', '"say ""hi"""'])
def test_it_quotes_the_cells_that_need_it(knn, cell):
    shown = knn("predict fitness -", f"Note,Height,Weight\n{cell},160,60\n").out
    assert shown.endswith(f"\n{cell},160,60,Fit,false\n")


def test_it_hides_no_input_column(knn):
    queries = "Height,Weight,tie,probabilities\n160,60,silk,low\n"
    row = knn("predict fitness - --probabilities --format json", queries).json[0]
    assert (row["tie.1"], row["tie"], row["probabilities.1"]) == ("silk", False, "low")


def test_probabilities_are_a_column_for_each_class(knn):
    assert knn("predict fitness - --k 5 --probabilities", TWO + "1,\n").out.splitlines() == [
        "Height,Weight,prediction,tie,probability_Fit,probability_Unfit",
        "160,60,Fit,false,0.6,0.4",
        "170,74,Unfit,false,0.4,0.6",
        "1,,,,,",
    ]


@pytest.mark.parametrize(
    ("rows", "weights"), [(40, "uniform"), (40, "distance"), (1000, "distance")]
)
def test_probabilities_equal_scikit_learns(knn, tmp_path, rows, weights):
    random = np.random.default_rng(0)
    x, queries = random.random((2, rows, 2)).round(8)
    y = random.choice(["a", "b", "c"], rows)
    lines = (f"{a},{b},{label}\n" for (a, b), label in zip(x, y, strict=True))
    (tmp_path / "known.csv").write_text("u,v,label\n" + "".join(lines))
    asked = "u,v\n" + "".join(f"{a},{b}\n" for a, b in queries)
    found = knn(
        f"predict known.csv - --weights {weights} --probabilities --format json", asked
    ).json
    expected = KNeighborsClassifier(3, weights=weights).fit(x, y).predict_proba(queries)
    assert np.allclose([[*row["probabilities"].values()] for row in found], expected)


def test_a_mean_has_no_probabilities(knn):
    shown = knn("predict sprint - --probabilities", TWO)
    assert (shown.status, "no classes" in shown.words) == (2, True)


def test_one_typed_query_is_sent_to_explain(knn):
    refused = knn("predict fitness 160,60")
    assert (refused.status, refused.out) == (2, "")
    assert "knn explain" in refused.err
