from fractions import Fraction

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import MINMAX, SCALES
from knn_cli.search import boxes, distance, vote
from knn_cli.search.job import Job
from knn_cli.search.many import Predictions, predict, predict_each_k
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


def test_full_batches_and_clashing_fingerprints_change_nothing(each_path, monkeypatch):
    monkeypatch.setattr(vote, "PAIRS", 300)
    monkeypatch.setattr(vote, "TOTALS", 10)
    monkeypatch.setattr("knn_cli.search.points._fingerprints", lambda columns: columns[0] % 2)
    dataset = dataset_of(points_of("survey", 300, 0), targets_of("classes", 300, 0))
    queries = columns_of(points_of("decimals", 40, 0))
    small, large = [predict(dataset, queries, Method(2, METRICS["hamming"])) for _ in each_path()]
    assert small == large


def test_a_large_job_leaves_numpy_as_it_found_it():
    before = np.getbufsize(), np.geterr()
    dataset = dataset_of(points_of("decimals", 600, 0), targets_of("classes", 600, 0))
    predict(dataset, dataset.features, Method())
    assert (np.getbufsize(), np.geterr()) == before


@pytest.mark.parametrize("shape", [(70, 10, 3001), (300, 400, 6), (90, 700, 100), (1, 300_000, 2)])
def test_a_product_in_pieces_is_the_whole_product(shape, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    lines, columns = (
        np.random.default_rng(0).integers(9, size=shape[at : at + 2]) for at in (0, 1)
    )
    assert (boxes.product(lines / 1, columns / 1) == lines @ columns).all()


def test_a_query_with_nothing_in_common_has_no_prediction_and_others_may_have_few_voters(each_path):
    dataset = dataset_of([(1, None, None), (2, None, None), (9, 5, None)], ["a", "a", "b"])
    queries = columns_of([(None, None, 3), (None, 4, None), (9, 4, None)])
    for _ in each_path():
        found = predict(dataset, queries, Method(k=3), shares=True)
        assert found.values == [None, "b", "a"]
        assert found.shares == [[0, 0], [0, 1], [2 / 3, 1 / 3]]


def test_a_query_that_is_not_yes_or_no_stops_jaccard(each_path):
    dataset = dataset_of([(0, 1), (1, 1)], ["a", "b"])
    for _ in each_path():
        with pytest.raises(InputError, match="the query has others"):
            predict(dataset, columns_of([(0, 1), (2, 1)]), Method(1, METRICS["jaccard"]))


def test_weights_too_small_to_add_to_a_vote_still_decide_it(each_path):
    # After a tie at distance 0, exp(-36.5) = 1.4e-16 loses to twice exp(-37) = 1.7e-16.
    points = [(0, 0), (0, 0), (8, 3), (7, 5), (5, 7)]
    dataset, method = dataset_of(points, [*"abab", "b"]), Method(5, weights=WEIGHTINGS["gaussian"])
    for _ in each_path():
        assert predict(dataset, columns_of([(0, 0)]), method) == Predictions(["b"], [False])


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_parallel_rows_are_searched_as_one(metric):
    points = [(times, 2 * times, 7 * times) for times in range(1, 500)]
    dataset = dataset_of(points, ["a"] * len(points))
    job = Job(dataset, dataset.features, Method(metric=METRICS[metric]), [3])
    assert distance.space_of(job).point_numbers.tolist() == [0] * 499


@pytest.mark.parametrize("folds", [2, 50])
def test_progress_only_rises_and_ends_at_the_total(folds, each_path):
    dataset = dataset_of(points_of("survey", 50, 1), targets_of("classes", 50, 1))
    method, of_row = Method(scale=MINMAX), [row % folds for row in range(50)]
    for _ in each_path():
        reports = []
        predict_each_k(
            dataset, dataset.features, method, [1], lambda *now, to=reports: to.append(now), of_row
        )
        assert reports == sorted(reports)
        assert reports[-1] == (50, 50)


def test_a_held_out_row_with_no_direction_is_named(each_path):
    dataset = dataset_of([(0, 0), *[(1, 2), (2, 1)] * 3], ["a"] * 7)
    method = Method(metric=METRICS["cosine"])
    for _ in each_path():
        with pytest.raises(UnmeasurableError, match="Row P1 is all zero"):
            predict_each_k(dataset, dataset.features, method, [1], None, range(7))


@pytest.mark.parametrize("metric", ["cosine", "correlation"])
def test_rows_on_one_line_tie_under_z_scores_without_the_core(metric, each_path, monkeypatch):
    # Each row's neighbours are all those on its own side of the mean, which have its class.
    points = [(times, 100 - 2 * times, 7 * times) for times in (*range(1, 11), *range(31, 41))]
    dataset = dataset_of(points, ["low"] * 10 + ["high"] * 10)
    method = Method(metric=METRICS[metric], scale=SCALES["zscore"])
    for path in each_path():
        if path == "NumPy":
            monkeypatch.delattr(Job, "measure")
        found = predict_each_k(dataset, dataset.features, method, [1, 9], None, range(20))
        assert [*found[1]] == [*found[9]] == [1] * 10 + [0] * 10
