"""Tables on which floats alone would be wrong, each aimed at one of the search's safeguards."""

import random
from fractions import Fraction

import pytest

from knn_cli.core.method import Method
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import MINMAX, OwnRange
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


def test_each_fold_shortlists_under_its_own_scaling(each_path):
    draw, method = random.Random(SEED), Method(1, scale=MINMAX)
    # Without the last row the second feature counts, and with it only the first does.
    points = [*whole_points(draw, 59, (0, 999), (0, 999)), (Fraction(0), Fraction(10**6))]
    folds = [0, 1] * 30
    assert_held_out(points, targets_of("numbers", 60, SEED), folds, method, each_path)


def test_rows_that_are_parallel_under_one_folds_scaling_are_not_under_another(each_path):
    draw, method = random.Random(SEED), Method(2, METRICS["cosine"], MINMAX)
    # One fold holds both minimums, so it measures directions from (1, 1), and the other from 0.
    points = whole_points(draw, 29, (1, 4), (2, 4)) + whole_points(draw, 29, (2, 4), (1, 4))
    points += [(Fraction(0), Fraction(4)), (Fraction(4), Fraction(0))]
    folds = [0, 1] * 29 + [1, 1]
    assert_held_out(points, targets_of("numbers", 60, SEED), folds, method, each_path)


def test_rows_are_not_parallel_once_half_a_step_is_taken_off(each_path):
    draw, from_a_half = random.Random(SEED), OwnRange(Fraction(1, 2), Fraction(6))
    points, queries = (whole_points(draw, count, (1, 4), (1, 4)) for count in (40, 15))
    method = Method(2, METRICS["cosine"], own_scales=(("x1", from_a_half),))
    assert_predictions(points, targets_of("numbers", 40, SEED), queries, method, each_path)


def test_a_mismatch_too_light_for_float32_still_breaks_a_tie(each_path):
    draw, light = random.Random(SEED), (("x1", Fraction(1, 10**9)),)
    points = whole_points(draw, 60, (1, 99), (1, 3))
    queries = whole_points(draw, 10, (0, 0), (1, 3))
    method = Method(2, METRICS["hamming"], feature_weights=light)
    assert_predictions(points, targets_of("numbers", 60, SEED), queries, method, each_path)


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
