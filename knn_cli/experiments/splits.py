"""Ways to hide rows whose answer is known, so that they can be predicted as a test."""

import math
import random
from dataclasses import dataclass

from knn_cli.columns import TextColumn, whole_numbers
from knn_cli.core.dataset import Dataset, target_of


@dataclass(frozen=True)
class LeaveOneOut:
    """Each row in turn is predicted from all the others."""


@dataclass(frozen=True)
class Folds:
    """The rows are dealt into `count` piles, and each pile is predicted from the others."""

    count: int
    seed: int = 0

    def deal(self, dataset: Dataset) -> list[list[int]]:
        """The rows of each pile. Dealing class by class gives every pile its fair share."""
        target = target_of(dataset)
        cells = list(zip(*map(whole_numbers, (target, *dataset.features)), strict=True))
        # Shuffling from a sorted start means that the order of the file decides nothing.
        deck = sorted(range(len(dataset)), key=cells.__getitem__)
        random.Random(self.seed).shuffle(deck)
        if isinstance(target, TextColumn):
            deck.sort(key=lambda index: cells[index][0])
        return [sorted(deck[pile :: self.count]) for pile in range(min(self.count, len(deck)))]


@dataclass(frozen=True)
class TestRows:
    """The rows of a second table, with the same features, are predicted from the first."""

    __test__ = False  # Despite its name, this is not for pytest to collect.

    dataset: Dataset


Split = LeaveOneOut | Folds | TestRows


def largest_k(dataset: Dataset, split: Split) -> int:
    """The fewest rows that are ever left to predict from."""
    if isinstance(split, TestRows):
        return len(dataset)
    return len(dataset) - (math.ceil(len(dataset) / split.count) if isinstance(split, Folds) else 1)


def tested_rows(dataset: Dataset, split: Split) -> Dataset:
    return split.dataset if isinstance(split, TestRows) else dataset
