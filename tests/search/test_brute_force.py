"""Both ways of searching give what a plain brute force gives."""

import math
import os
import random
from dataclasses import replace
from fractions import Fraction

import pytest

from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method, Ties
from knn_cli.metrics.catalogue import METRICS
from knn_cli.search.many import predict, predict_each_k
from knn_cli.search.single import answer
from tests.search import brute_force
from tests.search.tables import (
    EVERY_WEIGHTING,
    KINDS,
    Canberra,
    columns_of,
    dataset_of,
    points_of,
    targets_of,
    ways_to_measure,
)

# Set KNN_SEED to try other tables.
SEED = int(os.environ.get("KNN_SEED", "0"))
TASKS = ["classes", "classes", "many classes", "numbers", "numbers"]


def with_a_vote(method, draw):
    weightings = [one for one in EVERY_WEIGHTING if not one.refusal(method.metric)]
    weights = draw.choice([weightings[0], *weightings])
    return replace(method, k=draw.randint(1, 8), weights=weights, ties=draw.choice([*Ties]))


def cases(kind, test):
    """A method, a task, the part of the cells that are gaps, and a seed."""
    draw = random.Random(f"{kind} {test} {SEED}")
    for method in ways_to_measure(kind, draw):
        gaps = draw.choice([0, 0, 0.1, 0.4])
        yield with_a_vote(method, draw), draw.choice(TASKS), gaps, draw.random()


def about(value):
    return (
        pytest.approx(float(value), rel=1e-11, abs=1e-40) if isinstance(value, Fraction) else value
    )


def assert_predictions(points, targets, queries, method, each_path):
    dataset = dataset_of(points, targets)
    try:
        rankings = brute_force.rank(points, queries, method)
    except brute_force.NoDirection:
        for _ in each_path():
            with pytest.raises(UnmeasurableError):
                predict(dataset, columns_of(queries), method)
        return
    values, ties, shares = zip(
        *(brute_force.decide(r, targets, method) for r in rankings), strict=True
    )
    for path in each_path():
        found = predict(dataset, columns_of(queries), method, shares=True)
        assert (found.values, found.ties) == ([*map(about, values)], [*ties]), (path, method)
        for ours, theirs in zip(found.shares or (), shares, strict=bool(dataset.classes)):
            assert ours == pytest.approx([theirs.get(label, 0) for label in dataset.classes])


def assert_held_out(points, targets, piles, method, each_path, checked=None):
    dataset, ks, expected = dataset_of(points, targets), sorted({1, 2, 4, method.k}), {}
    try:
        for row in checked or range(len(points)):
            known = [at for at, pile in enumerate(piles) if pile != piles[row]]
            (ranking,) = brute_force.rank([points[at] for at in known], [points[row]], method)
            voters = [targets[at] for at in known]
            expected[row] = [
                brute_force.decide(ranking, voters, replace(method, k=k))[0] for k in ks
            ]
    except brute_force.NoDirection:
        expected = None
    labels = (*dataset.classes, None)
    for path in each_path():
        try:
            found = predict_each_k(dataset, dataset.features, method, ks, None, piles)
        except UnmeasurableError:
            if expected is not None:
                assert checked, (path, method)
                return assert_held_out(points, targets, piles, method, each_path)
            continue
        assert expected is not None, (path, method)
        for row, wanted in expected.items():
            values = [found[k][row] for k in ks]
            values = [
                labels[one] if dataset.classes else None if math.isnan(one) else one
                for one in values
            ]
            assert values == [*map(about, wanted)], (path, method, row)
    return None


@pytest.mark.parametrize("kind", KINDS)
def test_many_queries(kind, each_path):
    for method, task, gaps, seed in cases(kind, "many"):
        points = points_of(kind, 50, seed, gaps)
        queries = [*points_of(kind, 3, -seed, gaps), points[0], points[0]]
        assert_predictions(points, targets_of(task, 50, seed), queries, method, each_path)


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_is_predicted_without_its_pile(kind, each_path):
    for method, task, gaps, seed in [*cases(kind, "piles")][len(kind) % 2 :: 2]:
        points, count = points_of(kind, 22, seed, gaps), random.Random(seed).choice([3, 7, 22, 22])
        firsts = [(point[0], row) for row, point in enumerate(points) if point[0] is not None]
        checked = {min(firsts)[1], max(firsts)[1], 0, 21}
        piles = [row % count for row in range(22)]
        assert_held_out(points, targets_of(task, 22, seed), piles, method, each_path, checked)


@pytest.mark.parametrize("kind", KINDS)
def test_one_query_has_true_ranks_and_every_voter(kind, each_path):
    for method, task, gaps, seed in cases(kind, "one"):
        points, (query,) = points_of(kind, 45, seed, gaps), points_of(kind, 1, -seed, gaps)
        dataset = dataset_of(points, targets_of(task, 45, seed))
        try:
            (ranking,) = brute_force.rank(points, [query], method)
        except brute_force.NoDirection:
            ranking = []
        keys = [key for key, _, _ in ranking]
        ranks = [(keys.index(key) + 1, index) for key, index, _ in ranking]
        ranks = ranks[: max(10, sum(rank <= method.k for rank, _ in ranks))]
        for path in each_path():
            try:
                found = answer(dataset, query, method, rows=10).ranking
            except UnmeasurableError:
                found = []
            assert [(one.rank, one.row.index) for one in found] == ranks, (path, method)


@pytest.mark.parametrize("gaps", [0.2, 0.7])
@pytest.mark.parametrize("metric", ["jaccard", "cosine", "correlation", "hamming"])
def test_gaps_among_yes_and_no(metric, gaps, each_path):
    draw = random.Random(f"{metric} {gaps} {SEED}")
    points = [(None, *point) for point in points_of("yes or no", 30, SEED, gaps)]
    method = with_a_vote(Method(metric=METRICS[metric]), draw)
    targets = targets_of(draw.choice(TASKS), 30, SEED)
    assert_predictions(points[8:], targets[8:], points[:8], method, each_path)
    assert_held_out(points, targets, [row % 6 for row in range(30)], method, each_path, {0, 7})


@pytest.mark.parametrize("size", [2, 3, 12])
def test_every_other_row_may_be_a_neighbour(size, each_path):
    points = points_of("text", size, SEED)
    for method, task, _, seed in cases("text", size):
        targets, method = targets_of(task, size, seed), replace(method, k=size - 1)
        assert_held_out(points, targets, range(size), method, each_path, {0})


@pytest.mark.parametrize("task", ["classes", "numbers"])
def test_a_matrix_of_distances(task, each_path):
    draw = random.Random(SEED)
    spots, targets = [draw.randint(0, 30) for _ in range(20)], targets_of(task, 20, SEED)
    matrix = [
        tuple(None if row == at else Fraction(abs(a - b), 10) for at, b in enumerate(spots))
        for row, a in enumerate(spots)
    ]
    for count in 4, 20:
        method = with_a_vote(Method(metric=METRICS["given"]), draw)
        assert_held_out(matrix, targets, [row % count for row in range(20)], method, each_path)
        queries = [tuple(Fraction(abs(a - b), 100) for b in spots) for a in (3, 17)]
        assert_predictions(matrix, targets, queries, method, each_path)


def test_the_brute_force_refuses_what_it_does_not_know():
    class Unheard(Canberra):
        name = "unheard"

    with pytest.raises(KeyError):
        brute_force.rank([(1,)], [(2,)], Method(metric=Unheard()))
