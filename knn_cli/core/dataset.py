"""The table of known rows: features to measure with, and a target to predict."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, Self, TypeVar, cast

T = TypeVar("T")
Value = Fraction | str
Point = tuple[Value, ...]


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


def pick(values: Sequence[T], indexes: Sequence[int]) -> Sequence[T]:
    """The values at these indexes. A large table's columns are arrays, which pick their own."""
    if hasattr(values, "take"):
        return cast(Sequence[T], values.take(indexes))
    return [values[index] for index in indexes]


def as_list(values: Sequence[T]) -> list[T]:
    """Plain Python values, which never overflow as an array's can."""
    return cast(list[T], values.tolist()) if hasattr(values, "tolist") else list(values)


class Summary(NamedTuple):
    """All that scaling needs to know of a column, counted in steps of 1 / `unit`."""

    rows: int
    total: int
    squares: int
    lowest: Sequence[int]
    highest: Sequence[int]
    unit: int

    @property
    def scatter(self) -> Fraction:
        """Σ(x - mean)², found as Σx² - (Σx)²/n, which needs no second pass over the rows."""
        return Fraction(self.rows * self.squares - self.total**2, self.rows * self.unit**2)

    def without(self, steps: int) -> "Summary":
        """With one value taken out. This is why two extremes are kept at each end."""
        return Summary(
            self.rows - 1,
            self.total - steps,
            self.squares - steps * steps,
            self.lowest[1:] if steps == self.lowest[0] else self.lowest,
            self.highest[1:] if steps == self.highest[0] else self.highest,
            self.unit,
        )


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Decimals kept as they are written: 5.1 is the digits 51 with 1 place."""

    name: str
    digits: Sequence[int]
    places: Sequence[int]

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, index: int) -> Fraction:
        return Fraction(int(self.digits[index]), 10 ** int(self.places[index]))

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, digits=pick(self.digits, indexes), places=pick(self.places, indexes))

    @cached_property
    def most_places(self) -> int:
        return max(self.places, default=0)

    @cached_property
    def steps(self) -> Sequence[int]:
        """The values as whole numbers of the column's finest step: 5.1 and 2 are 51 and 20."""
        pairs = zip(self.digits, self.places, strict=True)
        return [digits * 10 ** (self.most_places - places) for digits, places in pairs]

    @cached_property
    def summary(self) -> Summary:
        steps = self.steps
        squares = sum(step * step for step in steps)
        lowest, highest = heapq.nsmallest(2, steps), heapq.nlargest(2, steps)
        return Summary(len(steps), sum(steps), squares, lowest, highest, 10**self.most_places)

    @cached_property
    def range(self) -> tuple[Fraction, Fraction]:
        *_, lowest, highest, unit = self.summary
        return Fraction(lowest[0], unit), Fraction(highest[0], unit)


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Each row's code is the place of its text in `labels`, which are in order of name."""

    name: str
    codes: Sequence[int]
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> str:
        return self.labels[self.codes[index]]

    def take(self, indexes: Sequence[int]) -> Self:
        return replace(self, codes=pick(self.codes, indexes))


Column = NumberColumn | TextColumn


def column_of(name: str, values: Sequence[Value]) -> Column:
    """A column that holds these texts, or these decimals."""
    numbers = [value for value in values if isinstance(value, Fraction)]
    if not numbers:
        labels = tuple(sorted(set(map(str, values))))
        return TextColumn(name, [labels.index(str(value)) for value in values], labels)
    places = 0
    while any(10**places % number.denominator for number in numbers):
        places += 1
    return NumberColumn(name, [int(n * 10**places) for n in numbers], [places] * len(numbers))


@dataclass(frozen=True)
class Row:
    index: int
    number: int
    name: str
    point: Point
    target: Value | None


@dataclass(frozen=True, eq=False)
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
        return tuple(feature[index] for feature in self.features)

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


def whole_numbers(column: Column) -> list[int]:
    return as_list(column.codes if isinstance(column, TextColumn) else column.steps)
