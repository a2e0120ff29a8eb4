"""Seeded tables that are hard on a search: full of ties, or of numbers that floats get wrong."""

import random
from dataclasses import replace
from fractions import Fraction

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.minkowski import Minkowski
from knn_cli.scales import SCALES

METHODS = [Method(metric=metric) for metric in [*METRICS.values()][:6]] + [
    Method(metric=Minkowski(Fraction(p))) for p in ("1.5", "10")
]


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
}


def points_of(kind, count, seed):
    draw = random.Random(f"{kind} {seed}")
    return [tuple(KINDS[kind](draw)) for _ in range(count)]


def targets_of(task, count, seed):
    draw = random.Random(seed)
    return [draw.choice("abc") if task == "classes" else tenths(draw, -9, 9) for _ in range(count)]


def columns_of(points):
    return tuple(column_of(f"x{at}", column) for at, column in enumerate(zip(*points, strict=True)))


def dataset_of(points, targets):
    return Dataset(columns_of(points), column_of("y", targets), range(1, len(points) + 1))


def ways_to_measure(kind):
    """Every metric under every scaling that suits this kind of table."""
    return [
        replace(method, scale=scale)
        for method in METHODS
        for scale in SCALES.values()
        if not ("text" in kind and method.metric == METRICS["cosine"])
    ]
