import math
import operator
import random
import statistics
from fractions import Fraction

import pytest

from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method, Ties
from knn_cli.core.working import work_out
from knn_cli.metrics.catalogue import METRICS
from knn_cli.search.single import answer
from tests.search.tables import dataset_of, points_of, targets_of


def incomes(count):
    draw = random.Random(0)
    return [(Fraction(draw.randint(1, 9)), Fraction(draw.randint(1, 9999))) for _ in range(count)]


def labelled(points):
    return dataset_of(points, ["many" if point[0] > 4 else "few" for point in points])


def test_a_shortlist_can_be_voted_on_again_with_a_smaller_k(each_path):
    dataset = dataset_of(points_of("survey", 90, 0), targets_of("classes", 90, 0))
    query = dataset.point(0)
    for _ in each_path():
        working = answer(dataset, query, Method(k=12))
        assert len(working.ranking) < len(dataset)
        for method in map(Method, range(1, 13)):
            assert working.revote(method).decision == work_out(dataset, query, method).decision


def test_every_row_is_ranked_when_all_are_asked_for():
    dataset = labelled(incomes(90))
    assert len(answer(dataset, dataset.point(0), Method(), rows=90).ranking) == 90


@pytest.mark.parametrize("zero_is_query", [True, False])
def test_a_point_with_no_direction_stops_cosine(zero_is_query, each_path):
    zero, points = (Fraction(0), Fraction(0)), incomes(90)
    query = zero if zero_is_query else points[0]
    points[70] = points[70] if zero_is_query else zero
    for _ in each_path():
        with pytest.raises(UnmeasurableError) as caught:
            answer(labelled(points), query, Method(metric=METRICS["cosine"]))
        assert caught.value.who == ("The query" if zero_is_query else "Row P71")


@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_full_precision_floats_of_every_size_are_ranked_exactly(knn, monkeypatch, scale):
    draw = random.Random(5)
    rows = [[draw.gauss(0, 1) * 10 ** -draw.randrange(7) for _ in "xy"] for _ in range(700)]
    text = "x,y,label\n" + "".join(f"{x},{y},{draw.choice('ab')}\n" for x, y in rows)
    spreads = [
        statistics.pstdev(column) if scale == "zscore" else 1 for column in zip(*rows, strict=True)
    ]
    by_hand = sorted(
        range(700), key=lambda at: math.hypot(*map(operator.truediv, rows[at], spreads))
    )
    monkeypatch.setattr("knn_cli.reading.cells.table.LARGE_BYTES", 0)
    monkeypatch.setattr("knn_cli.search.job.Job.is_large", True)
    found = knn(f"explain --query 0,0 --k 9 --scale {scale} --format json", text).json
    assert found["neighbours"] == [at + 1 for at in by_hand[:9]]


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.parametrize("ties", Ties)
def test_a_tie_of_the_whole_table_is_ranked_in_full(task, ties, each_path):
    dataset = dataset_of(incomes(90), targets_of(task, 90, 0))
    query, method = (Fraction(0), Fraction(0)), Method(metric=METRICS["hamming"], ties=ties)
    in_full = work_out(dataset, query, method)
    for _ in each_path():
        working = answer(dataset, query, method)
        assert (working.decision, working.ranking) == (in_full.decision, in_full.ranking)
