"""Choosing k: predict rows whose answer is known, and score how well each k does."""

import heapq
import math
import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from knn_cli.columns import NumberColumn, TextColumn, Value, as_list
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.core.method import Method
from knn_cli.experiments.splits import Split, tested_rows

# Errors are added up as floats. Two that differ by less than this part of the targets are equal.
ROUNDING = 1e-14
MOST_CLASSES = 100


@dataclass(frozen=True)
class Score:
    """Classes are scored by how many are right, and numbers by the size of the errors."""

    k: int
    right: int | None = None
    accuracy: float | None = None
    rmse: float | None = None
    mae: float | None = None


@dataclass(frozen=True)
class Confusion:
    """`counts[actual][predicted]`. A ratio is None where it would divide by zero."""

    labels: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    precision: tuple[Fraction | None, ...]
    recall: tuple[Fraction | None, ...]


@dataclass(frozen=True)
class Evaluation:
    """`predictions` are those of the best k. The baseline, whose k is 0, always guesses alike."""

    dataset: Dataset
    method: Method
    split: Split
    tested: Dataset
    scores: tuple[Score, ...]
    best: Score
    baseline: Score
    baseline_guess: Value
    predictions: Sequence[str | float]

    def is_clearly_worse(self, score: Score) -> bool:
        """Than the best, by more than two standard errors. Less than that may be luck."""
        rows, best = len(self.tested), self.best
        if score.accuracy is None or best.accuracy is None:
            return (score.rmse or 0) > (best.rmse or 0) * (1 + 2 / math.sqrt(2 * rows))
        between = (score.accuracy + best.accuracy) / 2
        return best.accuracy - score.accuracy > 2 * math.sqrt(between * (1 - between) / rows)

    def confusion(self) -> Confusion | None:
        """None for regression, and for more classes than a matrix can usefully show."""
        labels = tuple(dict.fromkeys(self.dataset.classes + self.tested.classes))
        if not 0 < len(labels) <= MOST_CLASSES:
            return None
        pairs = Counter(zip(true_answers(self.tested), self.predictions, strict=True))
        counts = tuple(tuple(pairs[actual, guess] for guess in labels) for actual in labels)
        columns = tuple(zip(*counts, strict=True))
        return Confusion(labels, counts, _share_right(columns), _share_right(counts))

    def mistakes(self, most: int) -> list[int]:
        """Indexes in `tested`: the wrong rows, or for numbers the largest errors first."""
        pairs: Iterable[tuple[Any, Any]] = zip(
            self.predictions, true_answers(self.tested), strict=True
        )
        if self.tested.classes:
            errors = [guess != truth for guess, truth in pairs]
        else:
            errors = [abs(guess - truth) for guess, truth in pairs]
        wrong = (index for index, error in enumerate(errors) if error)
        return heapq.nlargest(most, wrong, key=errors.__getitem__)


def evaluate(
    dataset: Dataset, method: Method, split: Split, guesses: dict[int, Sequence[Any]]
) -> Evaluation:
    """`guesses[k]` holds a number, or a place in `dataset.classes`, for each tested row."""
    tested = tested_rows(dataset, split)
    actual, guess = true_answers(tested), baseline_guess(dataset)
    predictions: Sequence[str | float]
    if isinstance(guess, str):
        places = {label: place for place, label in enumerate(dataset.classes)}
        codes = list(map(places.get, actual))
        scores = tuple(score_classes(k, guesses[k], codes) for k in sorted(guesses))
        baseline = score_classes(0, [guess] * len(actual), actual)
        best = max(scores, key=lambda score: score.right or 0)
        predictions = [dataset.classes[code] for code in guesses[best.k]]
    else:
        scores = tuple(score_numbers(k, guesses[k], actual) for k in sorted(guesses))
        baseline = score_numbers(0, [float(guess)] * len(actual), actual)
        least = min(score.rmse or 0 for score in scores) + ROUNDING * max(map(abs, actual))
        best = next(score for score in scores if (score.rmse or 0) <= least)
        predictions = list(guesses[best.k])
    return Evaluation(dataset, method, split, tested, scores, best, baseline, guess, predictions)


def score_classes(k: int, guesses: Sequence[object], actual: Sequence[object]) -> Score:
    right = sum(map(operator.eq, guesses, actual))
    return Score(k, right=right, accuracy=right / len(actual))


def score_numbers(k: int, guesses: Sequence[float], actual: Sequence[float]) -> Score:
    errors = list(map(operator.sub, guesses, actual))
    rmse = math.hypot(*errors) / math.sqrt(len(errors))
    return Score(k, rmse=rmse, mae=math.fsum(map(abs, errors)) / len(errors))


def baseline_guess(dataset: Dataset) -> Value:
    """What to say without looking at the features: the commonest class, or the mean."""
    target = target_of(dataset)
    if isinstance(target, NumberColumn):
        return Fraction(target.summary.total, len(target) * target.summary.unit)
    counts = Counter(as_list(target.codes))
    return target.labels[max(sorted(counts), key=counts.__getitem__)]


def true_answers(dataset: Dataset) -> list[Any]:
    target = target_of(dataset)
    if isinstance(target, TextColumn):
        return [target.labels[code] for code in as_list(target.codes)]
    unit = 10**target.most_places
    return [steps / unit for steps in as_list(target.steps)]


def _share_right(lines: Sequence[Sequence[int]]) -> tuple[Fraction | None, ...]:
    """The share of each line of the matrix that lies on the diagonal."""
    return tuple(
        Fraction(line[place], sum(line)) if any(line) else None for place, line in enumerate(lines)
    )
