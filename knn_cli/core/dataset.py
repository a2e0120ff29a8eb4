"""The table of known rows: features to measure with, and a target to predict."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from knn_cli.columns import Column, TextColumn, Value, pick, value_at
from knn_cli.frozen import frozen, frozen_by_identity

# A value for each feature, or None where there is a gap.
Point = tuple[Value | None, ...]


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


@frozen
class Row:
    index: int
    number: int
    name: str
    point: Point
    target: Value | None


@frozen_by_identity
class Dataset:
    """`numbers` count the file's data rows from 1, so they pass over rows that were left out."""

    features: tuple[Column, ...]
    target: Column | None
    numbers: Sequence[int]
    names: Sequence[str] | None = None
    name_header: str = "Row"

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def task(self) -> Task | None:
        if self.target is None:
            return None
        return Task.CLASSIFICATION if isinstance(self.target, TextColumn) else Task.REGRESSION

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.labels if isinstance(self.target, TextColumn) else ()

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def name(self, index: int) -> str:
        return (self.names is not None and self.names[index]) or f"P{self.numbers[index]}"

    def point(self, index: int) -> Point:
        return tuple(value_at(feature, index) for feature in self.features)

    def row(self, index: int) -> Row:
        target = None if self.target is None else self.target[index]
        return Row(index, int(self.numbers[index]), self.name(index), self.point(index), target)

    def with_features(self, positions: Sequence[int]) -> "Dataset":
        return replace(self, features=tuple(self.features[position] for position in positions))

    def take(self, indexes: Sequence[int]) -> "Dataset":
        return replace(
            self,
            features=tuple(feature.take(indexes) for feature in self.features),
            target=None if self.target is None else self.target.take(indexes),
            numbers=pick(self.numbers, indexes),
            names=None if self.names is None else pick(self.names, indexes),
        )


def target_of(dataset: Dataset) -> Column:
    if dataset.target is None:
        raise ValueError("A table with no target has nothing to predict.")
    return dataset.target
