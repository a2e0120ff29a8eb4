"""Both ways of searching give what a plain brute force gives."""

import itertools
import os
import random
from dataclasses import replace

import pytest

from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Ties
from knn_cli.search.job import Job
from knn_cli.search.many import answer_all
from knn_cli.search.single import answer
from knn_cli.weightings import WEIGHTINGS
from tests.search import brute_force
from tests.search.tables import (
    KINDS,
    columns_of,
    dataset_of,
    points_of,
    targets_of,
    ways_to_measure,
)

# Set KNN_SEED to try other tables.
SEED = int(os.environ.get("KNN_SEED", "0"))
WAYS_TO_VOTE = list(itertools.product(["classes", "numbers"], [*WEIGHTINGS.values()][:3], Ties))


def cases(kind):
    """Each way to measure, taking turns with the ways to vote so that all of them meet."""
    draw = random.Random(f"{kind} {SEED}")
    votes = itertools.cycle(draw.sample(WAYS_TO_VOTE, len(WAYS_TO_VOTE)))
    for method, (task, weights, ties) in zip(ways_to_measure(kind), votes, strict=False):
        ks = sorted(draw.sample(range(1, 9), draw.randint(1, 3)))
        yield task, replace(method, weights=weights, ties=ties), ks, draw.random()


def assert_answers(job, rankings, each_path):
    """`rankings` pairs each query to be checked with its ranking and the targets that vote."""
    expected = {
        query: [brute_force.decide(ranking, targets, replace(job.method, k=k)) for k in job.ks]
        for query, (ranking, targets) in rankings.items()
    }
    for path in each_path():
        values, ties = answer_all(job)
        for query, outcomes in expected.items():
            found = values[query * len(job.ks) : (query + 1) * len(job.ks)].tolist()
            wanted = [value for value, _ in outcomes]
            if classes := job.dataset.classes:
                found = [classes[code] for code in found]
            else:
                wanted = pytest.approx(list(map(float, wanted)), rel=1e-12, abs=1e-13)
            assert (found, ties[query]) == (wanted, outcomes[-1][1]), (path, job.method, query)


def assert_no_direction(job, each_path):
    for _ in each_path():
        with pytest.raises(UnmeasurableError):
            answer_all(job)


@pytest.mark.parametrize("kind", KINDS)
def test_many_queries(kind, each_path):
    for task, method, ks, seed in cases(kind):
        points, targets = points_of(kind, 70, seed), targets_of(task, 70, seed)
        queries = [*points_of(kind, 4, -seed), points[0], points[0]]
        job = Job(dataset_of(points, targets), columns_of(queries), method, ks)
        try:
            rankings = brute_force.rank(points, queries, method)
        except brute_force.NoDirection:
            assert_no_direction(job, each_path)
        else:
            assert_answers(job, dict(enumerate((r, targets) for r in rankings)), each_path)


@pytest.mark.parametrize("kind", KINDS)
def test_leaving_one_out_refits_the_scaling(kind, each_path):
    for task, method, ks, seed in cases(kind):
        points, targets = points_of(kind, 36, seed), targets_of(task, 36, seed)
        dataset = dataset_of(points, targets)
        job = Job(dataset, dataset.features, method, ks, leave_one_out=True)
        extremes = {points.index(min(points)), points.index(max(points)), 0, 35}
        rankings = {}
        try:
            for row in range(36) if method.metric == "cosine" else extremes:
                (ranking,) = brute_force.rank(
                    points[:row] + points[row + 1 :], [points[row]], method
                )
                rankings[row] = ranking, targets[:row] + targets[row + 1 :]
        except brute_force.NoDirection:
            assert_no_direction(job, each_path)
        else:
            assert_answers(job, rankings, each_path)


@pytest.mark.parametrize("kind", KINDS)
def test_one_query_has_true_ranks_and_every_voter(kind, each_path):
    for task, method, ks, seed in cases(kind):
        points, targets = points_of(kind, 60, seed), targets_of(task, 60, seed)
        (query,), method = points_of(kind, 1, -seed), replace(method, k=ks[0])
        try:
            (ranking,) = brute_force.rank(points, [query], method)
        except brute_force.NoDirection:
            continue
        keys = [key for key, _, _ in ranking]
        ranks = [(keys.index(key) + 1, index) for key, index, _ in ranking]
        for path in each_path():
            working = answer(dataset_of(points, targets), query, method, rows=10)
            found = [(ranked.rank, ranked.row.index) for ranked in working.ranking]
            assert found == ranks[: max(10, sum(rank <= method.k for rank, _ in ranks))], (
                path,
                method,
            )


@pytest.mark.parametrize("size", [2, 3, 20])
def test_every_other_row_may_be_a_neighbour(size, each_path):
    points = points_of("text", size, SEED)
    for task, method, _, seed in cases("text"):
        targets = targets_of(task, size, seed)
        dataset = dataset_of(points, targets)
        job = Job(dataset, dataset.features, method, [size - 1], leave_one_out=True)
        (ranking,) = brute_force.rank(points[1:], points[:1], method)
        assert_answers(job, {0: (ranking, targets[1:])}, each_path)
