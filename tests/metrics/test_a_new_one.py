"""A metric, a scaling or a weighting is right in every command as soon as it is listed."""

import random
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest

from knn_cli.api.plot import plot
from knn_cli.lesson.figure import Figure
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Measurement, Metric
from knn_cli.scales import SCALES, FeatureScale, Scale
from knn_cli.weightings import WEIGHTINGS, Weighting


class Canberra(Metric):
    name = "canberra"

    def between(self, pairs, scaling):
        scaled = (pair.scaled for pair in pairs)
        return Measurement(sum(abs(a - b) / (abs(a) + abs(b) or 1) for a, b in scaled))


class LargestSize(Scale):
    name, title = "maxabs", "the largest size"

    def fit(self, summary):
        return FeatureScale(Fraction(0), max(map(abs, summary.ends)) ** 2)


class Damped(Weighting):
    name = "damped"

    def weight(self, measurement):
        return 1 / (1 + measurement.distance)

    def written(self, distance):
        return None


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(METRICS, "canberra", Canberra())
    monkeypatch.setitem(SCALES, "maxabs", LargestSize())
    monkeypatch.setitem(WEIGHTINGS, "damped", Damped())


def distances(rows, query, option):
    if option == "--metric canberra":
        return [sum(abs(r[at] - query[at]) / (r[at] + query[at]) for at in (0, 1)) for r in rows]
    sizes = [max(row[at] for row in rows) if "maxabs" in option else 1 for at in (0, 1)]
    return [sum(((row[at] - query[at]) / sizes[at]) ** 2 for at in (0, 1)) ** 0.5 for row in rows]


def brute_force(rows, query, option, k=3):
    votes = Counter()
    for distance, row in sorted(zip(distances(rows, query, option), rows, strict=True))[:k]:
        votes[row[2]] += 1 / (1 + distance) if "damped" in option else 1
    return votes.most_common(1)[0][0]


def saved(name, count, seed):
    """Sizes vary so much that the new ways disagree with the usual ones."""
    draw = random.Random(seed)
    rows = [
        (round(2 ** draw.uniform(0, 6), 4), round(2 ** draw.uniform(0, 9), 4), draw.choice("ab"))
        for _ in range(count)
    ]
    Path(name).write_text("x,y,class\n" + "".join(f"{x},{y},{label}\n" for x, y, label in rows))
    return rows


each_option = pytest.mark.parametrize(
    "option", ["--metric canberra", "--scale maxabs", "--weights damped"]
)


@each_option
@pytest.mark.parametrize("count", [8, 150])
def test_explain_and_predict(knn, option, count):
    rows, queries = saved("rows.csv", count, 1), saved("queries.csv", 12, 2)
    expected = [brute_force(rows, query, option) for query in queries]
    answers = knn(f"predict rows.csv queries.csv {option} --format json").json
    assert [answer["prediction"] for answer in answers] == expected
    for (x, y, _), label in zip(queries[:4], expected, strict=False):
        shown = knn(f"explain rows.csv --query {x},{y} {option}").out
        assert re.search(rf"Prediction: . {label},", shown)


@each_option
def test_tune(knn, option):
    rows = saved("rows.csv", 45, 3)
    expected = [
        sum(
            brute_force(rows[:at] + rows[at + 1 :], row, option, k) == row[2]
            for at, row in enumerate(rows)
        )
        for k in (1, 3, 5)
    ]
    scores = knn(f"tune rows.csv --k 1,3,5 {option} --format json").json["scores"]
    assert [score["right"] for score in scores] == expected


@each_option
def test_compare(knn, option):
    rows = saved("rows.csv", 60, 4)
    setting, name = option.removeprefix("--").split()
    for x, y, _ in saved("queries.csv", 4, 5):
        tried = knn(f"compare rows.csv --query {x},{y} --format json").json[f"by_{setting}"]
        found = [one["prediction"] for one in tried if one[setting] == name]
        assert found == [brute_force(rows, (x, y), option)]


@each_option
def test_check(knn, option):
    rows = saved("rows.csv", 6, 6)
    true = [f"{distance:.4f}" for distance in distances(rows, (9, 40), option)]
    line = f"check rows.csv --query 9,40 {option} --format json --distances"
    answer = brute_force(rows, (9, 40), option)
    assert knn(f"{line} {','.join(true)} --answer {answer}").json["correct"]
    slips = knn(f"{line} {','.join(['77.7', *true[1:]])}").json["slips"]
    assert [slip["row"] for slip in slips] == [1]


@each_option
def test_plot(knn, option):
    rows = saved("rows.csv", 8, 7)
    for x, y, _ in saved("queries.csv", 3, 8):
        shown = knn(f"plot rows.csv --query {x},{y} {option}").out
        assert f"k = 3: {brute_force(rows, (x, y), option)}" in shown


@pytest.mark.parametrize("option", ["--metric canberra", "--weights damped"])
def test_the_regions_of_a_plot(knn, option):
    rows = saved("rows.csv", 8, 7)
    setting, name = option.removeprefix("--").split()
    blocks = plot("rows.csv", **{setting: name}).lesson.steps[0].blocks
    (panel,) = next(block for block in blocks if isinstance(block, Figure)).panels
    xs, ys = [1.5, 4.5, 12.5, 50.5], [2.5, 20.5, 90.5, 400.5]
    expected = [["ab".index(brute_force(rows, (x, y), option)) for x in xs] for y in ys]
    assert [list(panel.regions([(x, y) for x in xs])) for y in ys] == expected
