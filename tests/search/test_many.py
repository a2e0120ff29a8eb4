import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method
from knn_cli.metrics.catalogue import METRICS
from knn_cli.search.arrays import batches, integers
from knn_cli.search.many import Predictions, predict
from knn_cli.weightings import WEIGHTINGS
from tests.search.tables import columns_of, dataset_of, points_of, targets_of


def line(*values):
    return [(Fraction(value),) for value in values]


def whole_columns(table):
    return tuple(NumberColumn("x", column, [0] * len(column)) for column in table.T.tolist())


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine"])
@pytest.mark.parametrize(("features", "k"), [(2, 1), (7, 9), (3, 300)])
def test_a_table_of_many_boxes_agrees_with_scikit_learn(metric, features, k):
    table = np.random.default_rng(0).integers(-(10**9), 10**9, (5100, features + 1))
    *columns, target = whole_columns(table[100:])
    found = predict(
        Dataset(tuple(columns), target, range(5000)),
        whole_columns(table[:100, :-1]),
        Method(k, METRICS[metric]),
    )
    model = KNeighborsRegressor(k, metric=metric, p=3).fit(table[100:, :-1] / 1, table[100:, -1])
    assert found.values == pytest.approx(model.predict(table[:100, :-1] / 1))


def test_weights_that_are_equal_on_paper_are_a_tie(each_path):
    dataset = dataset_of(line(2, 3, 6), ["b", "a", "a"])
    for _ in each_path():
        found = predict(dataset, columns_of(line(0)), Method(weights=WEIGHTINGS["distance"]))
        assert found == Predictions(["b"], [True])


def test_a_weighted_mean_that_cancels_is_exactly_zero(each_path):
    dataset = dataset_of(line(3, 7, 10), [Fraction(3), Fraction(7), Fraction(-20)])
    for _ in each_path():
        assert predict(
            dataset, columns_of(line(0)), Method(weights=WEIGHTINGS["distance"])
        ).values == [0]


def test_queries_may_have_more_decimals_than_the_rows(each_path):
    dataset = dataset_of(line(1, 2), ["a", "b"])
    queries = columns_of(line("1.5", "1.5000000000000000000000001"))
    for _ in each_path():
        assert predict(dataset, queries, Method(k=1)) == Predictions(["a", "b"], [True, False])


def test_no_queries_have_no_predictions(each_path):
    for _ in each_path():
        found = predict(
            dataset_of(line(1, 2), ["a", "b"]), [NumberColumn("x", [], [])], Method(k=1)
        )
        assert found == Predictions([], [])


def test_a_query_with_no_direction_is_named_by_its_place(each_path):
    points = points_of("survey", 20, 0)
    dataset = dataset_of(points, targets_of("classes", 20, 0))
    queries = columns_of([points[0], points[0], (Fraction(0),) * 3, (Fraction(0),) * 3])
    for _ in each_path():
        with pytest.raises(UnmeasurableError) as caught:
            predict(dataset, queries, Method(metric=METRICS["cosine"]))
        assert caught.value.who == "Query 3"


def test_crowded_batches_and_clashing_fingerprints_change_nothing(each_path, monkeypatch):
    monkeypatch.setattr(batches, "PAIRS", 300)
    monkeypatch.setattr(integers, "_fingerprints", lambda columns: columns[0] % 2)
    dataset = dataset_of(points_of("survey", 300, 0), targets_of("classes", 300, 0))
    queries = columns_of(points_of("decimals", 40, 0))
    small, large = [predict(dataset, queries, Method(2, METRICS["hamming"])) for _ in each_path()]
    assert small == large


def test_tuning_a_classroom_table_does_not_load_numpy():
    script = """
import sys
from knn_cli.core.method import Method
from knn_cli.search.many import predict_each_k
from tests.search.tables import dataset_of, points_of, targets_of
dataset = dataset_of(points_of("decimals", 150, 0), targets_of("classes", 150, 0))
predict_each_k(dataset, dataset.features, Method(), range(1, 26), None, range(150))
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
