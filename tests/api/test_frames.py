"""Tables that come from Python keep their types."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import knn_cli as knn
from knn_cli.reading.frames.series import decimals

COLUMNS = {"x": [5.1, 5.3, 9.0], "y": [1, 1, 4], "label": ["a", "b", "b"]}
ROWS = [list(row) for row in zip(*COLUMNS.values(), strict=True)]
X = [row[:2] for row in ROWS]
TABLES = {
    "pandas": pd.DataFrame(COLUMNS),
    "nullable": pd.DataFrame(COLUMNS).convert_dtypes(),
    "float32": pd.DataFrame(COLUMNS).astype({"x": "float32", "label": "category"}),
    "polars": pl.DataFrame(COLUMNS),
    "columns": COLUMNS,
    "dicts": [dict(zip(COLUMNS, row, strict=True)) for row in ROWS],
    "rows": ROWS,
    "records": pd.DataFrame(COLUMNS).to_records(index=False),
    "named tuples": list(pd.DataFrame(COLUMNS).itertuples(index=False)),
    "headed rows": [list(COLUMNS), *ROWS],
    "decimals": [[Decimal(str(x)), *rest] for x, *rest in ROWS],
    "lists": (X, COLUMNS["label"]),
    "arrays": (np.array(X), np.array(COLUMNS["label"])),
    "frames": (pd.DataFrame(X), pd.DataFrame(COLUMNS)[["label"]]),
    "polars pair": (pl.DataFrame(COLUMNS).drop("label"), pl.Series("label", COLUMNS["label"])),
}


def distances(lesson):
    return {row["name"]: row["distance"] for row in lesson.ranking}


@pytest.mark.parametrize("kind", TABLES)
def test_a_float_is_the_decimal_that_it_prints_as(kind):
    lesson = knn.explain(TABLES[kind], [5.2, 1], k=1)
    assert [row["distance"] for row in lesson.ranking[:2]] == [0.1, 0.1]
    assert lesson.votes == {"a": 0.5, "b": 0.5}
    assert "5.3" in str(lesson)


@pytest.mark.parametrize("kind", ["float64", "float32", "float16"])
def test_every_float_gets_the_digits_of_its_shortest_text(kind):
    random = np.random.default_rng(0)
    tens = 10.0 ** np.arange(-9, 20)
    with np.errstate(over="ignore"):
        floats = np.concatenate(
            [
                random.normal(size=3000) * 10.0 ** random.integers(-8, 18, 3000),
                random.normal(size=500).round(1) + random.normal(size=500).round(2),
                random.integers(1, 2**40, 500) / 2.0 ** random.integers(0, 50, 500),
                *(2.0 ** np.arange(-70, 70), tens, np.nextafter(tens, 0), [0, -0.0]),
            ]
        ).astype(kind)
    floats = floats[np.isfinite(floats)]
    found = [
        Decimal(f"{digits}e-{places}") for digits, places in zip(*decimals(floats), strict=True)
    ]
    assert found == [Decimal(str(number)) for number in floats]


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame])
def test_nan_and_none_are_gaps_and_text_is_never_guessed_at(make):
    table = make(
        {"x": [1.0, None, 2.0, 3.0, float("nan"), 4.0], "label": ["NA", "a", "na", "01", "a", None]}
    )
    lesson = knn.explain(table, 0)
    assert (lesson.votes, lesson.rows_skipped) == ({"01": 1, "NA": 1, "na": 1}, 3)


def test_a_named_index_names_the_rows():
    frame = pd.DataFrame(COLUMNS, index=pd.Index([30, 10, 20], name="Seat"))
    assert list(distances(knn.explain(frame, [9, 4]))) == ["20", "10", "30"]
    assert knn.explain(frame, "20", k=1).truth == "b"


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"size": pd.Categorical([*"LS"], [*"SML"], True), "label": ["a", "b"]}),
        pl.DataFrame({"size": pl.Series([*"LS"], dtype=pl.Enum([*"SML"])), "label": ["a", "b"]}),
    ],
)
def test_ordered_categories_count_in_order(frame):
    assert distances(knn.explain(frame, ["S"])) == {"P1": 2, "P2": 0}


def test_numbered_categories_are_text():
    frame = pd.DataFrame({"zone": pd.Categorical([1, 9]), "label": ["a", "b"]})
    assert distances(knn.explain(frame, [1])) == {"P1": 0, "P2": 1}


def test_true_and_false_are_measured_as_numbers_and_predicted_as_themselves():
    frame = pd.DataFrame({"x": [1, 5, 9], "member": [True, False, True], "buys": [True] * 3})
    lesson = knn.explain(frame, [1, False], metric="manhattan")
    assert distances(lesson) == {"P1": 1, "P2": 4, "P3": 9}
    assert lesson.prediction is True
    assert lesson.to_dict()["prediction"] == "True"


def test_every_column_of_x_is_a_feature_whatever_it_looks_like():
    table = pd.DataFrame({"id": range(30), "class": [1, 2] * 15}), [0, 1] * 15
    lesson = knn.explain(table, [3, 2], k=1)
    assert (lesson.features, lesson.prediction) == (["id", "class"], 1)


def test_a_row_of_the_frame_is_a_query_without_its_answer():
    frame = pd.DataFrame({"name": [*"uvw"], **COLUMNS})
    assert knn.explain(frame, frame.iloc[2], k=1).query == [9, 4]
    assert knn.explain(frame, frame.iloc[2].to_dict(), k=1).prediction == "b"
    assert knn.explain(frame, frame[["y", "x"]], k=1).query == [[5.1, 1], [5.3, 1], [9, 4]]


@pytest.mark.parametrize(
    ("table", "says"),
    [
        (42, "of the type int"),
        (pd.DataFrame(), "empty"),
        ([[1, "a"], [2]], "Row 2 has 1 value"),
        (([[1], [2]], ["a"]), "X has 2 rows, but y has 1"),
        ({"x": [1, "2"], "label": ["a", "b"]}, 'mixes numbers with text, such as "2"'),
        ({"x": [1.0, np.inf], "label": ["a", "b"]}, "Line 2, x: inf"),
        ({"x": [1.0, 1e300], "label": ["a", "b"]}, "beyond the limits"),
        ({"x": [[1], [2]], "label": ["a", "b"]}, "several values"),
        ([["colour", "label"], ["red", "a"]], "header=True"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(table, says):
    with pytest.raises(knn.InputError, match=says):
        knn.explain(table, [1])


@pytest.mark.parametrize("rows", [60, 6000])
def test_predictions_from_arrays_are_scikit_learns(rows):
    random = np.random.default_rng(rows)
    known, new = random.normal(size=(rows, 3)), random.normal(size=(50, 3))
    classes, amounts = (known[:, 0] > 0).astype(int), known.sum(axis=1)
    theirs = KNeighborsClassifier(5).fit(known, classes).predict(new)
    assert knn.predict((known, classes), new, k=5).predictions == theirs.tolist()
    theirs = KNeighborsRegressor(5).fit(known, amounts).predict(new)
    assert knn.predict((known, amounts), new, k=5).predictions == pytest.approx(theirs)


def test_queries_are_matched_by_name_and_a_gap_keeps_its_place():
    new = pd.DataFrame({"y": [4, None, 1], "x": [9, 1, 5]}, index=pd.Index([*"uvw"], name="who"))
    assert knn.predict(TABLES["pandas"], new, k=1).predictions == ["b", None, "a"]
    assert knn.predict(TABLES["arrays"], new[["x", "y"]], k=1).predictions == ["b", None, "a"]
    assert knn.predict(TABLES["pandas"], [9, 4], k=1).predictions == ["b"]


def test_a_last_column_of_numbers_is_not_dropped_from_a_query_on_a_guess():
    frame = pd.DataFrame({"x": [1.5, 4], "z": [2.5, 6.5]})
    assert distances(knn.explain(frame, {"x": 1, "z": 2.5}))["P2"] == 5


def test_series_are_paired_by_name():
    assert (
        knn.distance(pd.Series({"h": 163, "w": 64}), pd.Series({"w": 52, "h": 154})).distance == 15
    )


def test_queries_must_be_as_wide_as_x():
    with pytest.raises(knn.InputError, match="has 3 values, but X has 2 columns"):
        knn.predict(TABLES["arrays"], [[1, 2, 3]])
    for job, query in ((knn.predict, pd.DataFrame({"x": [1]})), (knn.explain, {"x": 1})):
        with pytest.raises(knn.InputError, match="has no y, but X has 2 columns"):
            job(TABLES["polars pair"], query)


def test_categories_come_back_as_they_were_given():
    assert knn.predict((X, pd.Categorical([7, 9, 8])), [[9, 4]], k=1).predictions == [8]


def test_test_rows_can_be_a_pair_too():
    scored = knn.tune(TABLES["arrays"], test=([[5, 1], [9, 9]], ["a", "a"]), k_max=1)
    assert scored.scores[0]["accuracy"] == 0.5


def test_polars_longest_whole_numbers_are_read():
    table = pl.DataFrame({"x": pl.Series([1, 5, 9], dtype=pl.Int128), "label": ["a", "b", "c"]})
    assert knn.explain(table, [6], k=1).prediction == "b"
