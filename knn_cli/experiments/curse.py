"""The curse of dimensionality: what features of pure noise do to distances and to accuracy."""

import math
import random
from statistics import fmean
from typing import NamedTuple

from knn_cli.columns import NumberColumn, column_of, whole_numbers
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.experiments.splits import LeaveOneOut
from knn_cli.experiments.tuning import evaluate

ROWS, K, SEED = 100, 5, 0
NOISE_FEATURES = (0, 2, 5, 20, 100, 500)


class NoiseEffect(NamedTuple):
    """`nearest` and `farthest` are a row's distances to the other rows, on average."""

    noise_features: int
    nearest: float
    farthest: float
    accuracy: float


def haystack(noise_features: int) -> Dataset:
    """Features run from 0 to 99, and a row is High if x + y is 100 or more."""
    draw = random.Random(SEED).random
    names = ["x", "y", *(f"noise{number}" for number in range(1, noise_features + 1))]
    values = [[int(100 * draw()) for _ in range(ROWS)] for _ in names]
    classes = ["High" if x + y >= 100 else "Low" for x, y in zip(*values[:2], strict=True)]
    features = tuple(map(NumberColumn, names, values, [[0] * ROWS] * len(names)))
    return Dataset(features, column_of("Class", classes), range(1, ROWS + 1))


def add_noise() -> list[NoiseEffect]:
    return [_effect_of(count) for count in NOISE_FEATURES]


def _effect_of(noise_features: int) -> NoiseEffect:
    dataset = haystack(noise_features)
    points = list(zip(*map(whole_numbers, dataset.features), strict=True))
    # Each list starts with the row's distance to itself.
    distances = [sorted(math.dist(point, other) for other in points) for point in points]
    nearest, farthest = (fmean(ranked[end] for ranked in distances) for end in (1, -1))
    evaluation = evaluate(LeaveOneOut().of(dataset), Method(), [K])
    return NoiseEffect(noise_features, nearest, farthest, evaluation.best.accuracy)
