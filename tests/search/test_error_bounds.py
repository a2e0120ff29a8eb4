"""Tables on which floats alone would be wrong, each aimed at one of the search's safeguards."""

import random
from fractions import Fraction

import pytest

from knn_cli.core.method import Method
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import MINMAX
from knn_cli.search import boxes, vote
from knn_cli.search.many import Predictions, predict
from knn_cli.weightings import WEIGHTINGS
from tests.search.tables import columns_of, dataset_of, points_of, targets_of
from tests.search.test_brute_force import SEED, assert_held_out, assert_predictions


def whole_points(draw, count, *ranges):
    return [tuple(Fraction(draw.randint(*ends)) for ends in ranges) for _ in range(count)]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_cluster_far_from_the_middle_of_its_box(metric, each_path, monkeypatch):
    def in_one_box():
        for path in each_path():
            monkeypatch.setattr(boxes, "SMALLEST_BOX", 1000)
            yield path

    draw, far = random.Random(SEED), (10**9, 10**9 + 300)
    points = whole_points(draw, 40, (0, 9), (0, 9)) + whole_points(draw, 30, far, far)
    queries, method = whole_points(draw, 20, far, far), Method(2, METRICS[metric])
    assert_predictions(points, targets_of("numbers", 70, SEED), queries, method, in_one_box)


def test_directions_that_differ_only_in_their_last_digits(each_path):
    draw, ranges = random.Random(SEED), [(n * 10**15, n * 10**15 + 9) for n in (1, 2, 3)]
    points, queries = whole_points(draw, 40, *ranges), whole_points(draw, 15, *ranges)
    method = Method(2, METRICS["cosine"])
    assert_predictions(points, targets_of("numbers", 40, SEED), queries, method, each_path)


def test_a_weight_too_small_for_a_float_still_breaks_a_tie(each_path):
    dataset = dataset_of([(0,), (0,), (100,)], ["a", "b", "b"])
    for _ in each_path():
        found = predict(dataset, columns_of([(0,)]), Method(3, weights=WEIGHTINGS["gaussian"]))
        assert found == Predictions(["b"], [False])


def test_a_measurement_under_one_folds_scaling_is_not_used_for_another(each_path):
    draw, method = random.Random(SEED), Method(3, METRICS["manhattan"], MINMAX)
    # The last feature's range is twice as wide in one fold, so other rows tie there.
    points = whole_points(draw, 30, (0, 2), (0, 4), (0, 8))
    points += whole_points(draw, 30, (0, 2), (0, 4), (0, 16))
    folds = [0] * 30 + [1] * 30
    assert_held_out(points, targets_of("numbers", 60, SEED), folds, method, each_path)


@pytest.mark.parametrize("cores", [1, 3])
def test_threads_change_nothing_and_one_core_starts_none(cores, each_path, monkeypatch):
    def with_threads():
        for path in each_path():
            monkeypatch.setattr(vote, "MOST_THREADS", 4)
            yield path

    monkeypatch.setattr(vote, "FEW_PAIRS", 0)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(cores), raising=False)
    if cores == 1:
        monkeypatch.delattr("threading.Thread.start")
    points, queries = points_of("survey", 40, SEED), points_of("decimals", 12, SEED)
    assert_predictions(points, targets_of("classes", 40, SEED), queries, Method(), with_threads)
