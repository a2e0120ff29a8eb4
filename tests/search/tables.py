"""Seeded tables that are hard on a search: full of ties, or of numbers that floats get wrong."""

import random
from dataclasses import replace
from fractions import Fraction

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Measurement, Metric
from knn_cli.metrics.minkowski import Minkowski
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import SCALES, FeatureScale, OwnDivisor, OwnRange, Scale
from knn_cli.weightings import WEIGHTINGS, Gaussian, Weighting


class Canberra(Metric):
    """Like the next two, it is new to the search, and offers it no shortcut."""

    name = "canberra"

    def between(self, pairs, scaling):
        return Measurement(sum(abs(x - y) / (abs(x) + abs(y) or 1) for _, x, y, _ in pairs))


class ByLargest(Scale):
    name = "largest"

    def fit(self, summary):
        return FeatureScale(Fraction(0), max(map(abs, summary.ends)) ** 2)


class Softened(Weighting):
    name = "softened"

    def weight(self, measurement):
        return 1 / (1 + measurement.distance)

    def written(self, distance):
        return None


EVERY_METRIC = [*METRICS.values(), Minkowski(Fraction(3, 2)), Minkowski(Fraction(10)), Canberra()]
EVERY_SCALE = [*SCALES.values(), ByLargest()]
EVERY_WEIGHTING = [*WEIGHTINGS.values(), Gaussian(Fraction(1, 50)), Softened()]


def tenths(draw, low, high):
    return Fraction(draw.randint(low, high), 10)


KINDS = {
    "survey": lambda draw: [Fraction(draw.randint(1, 4)) for _ in range(3)],
    "binary": lambda draw: [Fraction(draw.randint(1, 2)) for _ in range(2)],
    "all equal": lambda draw: [Fraction(7), Fraction(3)],
    "decimals": lambda draw: [tenths(draw, 51, 57), tenths(draw, -9, 9), tenths(draw, 1, 3) / 10],
    "constant column": lambda draw: [tenths(draw, 1, 30), Fraction(5), tenths(draw, 1, 4)],
    "text": lambda draw: [draw.choice("ab"), tenths(draw, 5, 25), tenths(draw, 1, 9)],
    "only text": lambda draw: [draw.choice("abc"), draw.choice("stuvwxyz" * 9 + "ABCDEFG")],
    "outliers": lambda draw: [
        tenths(draw, 1, 12) if draw.random() > 0.02 else Fraction(10 ** draw.randint(5, 30))
        for _ in range(2)
    ],
    "far from zero": lambda draw: [10**15 + tenths(draw, 0, 9), 10**25 + tenths(draw, 0, 9)],
    "two clusters": lambda draw: [
        draw.randint(0, 1) * 10**17 + tenths(draw, 1, 9),
        tenths(draw, 1, 9),
    ],
    "almost tied": lambda draw: [Fraction(draw.choice([-1, 1]) * 10**9), tenths(draw, 1, 40)],
    "huge and tiny": lambda draw: [
        draw.randint(1, 5) * Fraction(10) ** draw.choice([-100, -100, 100]),
        draw.randint(1, 5) * Fraction(10) ** -100,
    ],
    "full precision": lambda draw: [Fraction(repr(draw.gauss(0, 1))) for _ in range(2)],
    "yes or no": lambda draw: [Fraction(draw.random() < 0.4) for _ in range(5)],
    "one-hot": lambda draw: [
        Fraction(at == hot) for hot in (draw.randrange(4), draw.randrange(4)) for at in range(4)
    ],
    "parallel": lambda draw: [
        times * Fraction(part, 10)
        for times in [draw.choice([-2, 1, 2, 3, 5])]
        for part in draw.choice([(1, 2, 5), (1, 2, 5), (3, 1, 20)])
    ],
    "rising": lambda draw: [tenths(draw, 1, 3), tenths(draw, 2, 30), Fraction(draw.randint(4, 6))],
}


def points_of(kind, count, seed, gaps=0):
    draw = random.Random(f"{kind} {seed}")
    points = [KINDS[kind](draw) for _ in range(count)]
    return [tuple(None if draw.random() < gaps else cell for cell in point) for point in points]


def targets_of(task, count, seed):
    draw = random.Random(seed)
    labels = {"classes": "abc", "many classes": "abcdefghijklmnop", "numbers": ""}[task]
    return [draw.choice(labels) if labels else tenths(draw, -9, 9) for _ in range(count)]


def columns_of(points):
    return tuple(column_of(f"x{at}", column) for at, column in enumerate(zip(*points, strict=True)))


def dataset_of(points, targets):
    return Dataset(columns_of(points), column_of("y", targets), range(1, len(points) + 1))


def ways_to_measure(kind, draw):
    """Every metric that suits this kind of table, each with a scaling and perhaps weights."""
    is_text = "text" in kind
    for metric in EVERY_METRIC:
        suits = {
            "given": False,
            "jaccard": kind in ("yes or no", "one-hot"),
            "cosine": not is_text,
            "correlation": not is_text,
            "canberra": not is_text,
        }.get(metric.name, True)
        method = Method(metric=metric, scale=draw.choice([SCALES["none"], *EVERY_SCALE]))
        if kind != "only text" and draw.random() < 0.2:
            own = draw.choice([OwnDivisor(Fraction(3)), OwnRange(Fraction(-1), Fraction(6))])
            method = replace(method, own_scales=(("x1", own),))
        if isinstance(metric, TermMetric) and draw.random() < 0.4:
            weights = [("x0", draw.choice(["0", "2", "1/3"])), ("x1", draw.choice(["1", "0.5"]))]
            method = replace(method, feature_weights=tuple((x, Fraction(w)) for x, w in weights))
        if suits:
            yield method
