"""How a table's values are stored: a column at a time, exactly, and in little memory."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from decimal import Context, Decimal, Inexact, InvalidOperation
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self, TypeVar, cast

from knn_cli.frozen import frozen_by_identity

T = TypeVar("T")
Value = Fraction | str

LONGEST_DECIMAL = 250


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
    def mean(self) -> Fraction:
        return Fraction(self.total, self.rows * self.unit)

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        return Fraction(self.lowest[0], self.unit), Fraction(self.highest[0], self.unit)

    @property
    def scatter(self) -> Fraction:
        """Σ(x - mean)², found as Σx² - (Σx)²/n, which needs no second pass over the rows."""
        return Fraction(self.rows * self.squares - self.total**2, self.rows * self.unit**2)


@frozen_by_identity
class NumberColumn:
    """Decimals kept as they are written: 5.1 is the digits 51 with 1 place.

    Where `filled` is false the row has a gap, and its digits are 0. A column of ordered words,
    or of yes and no, keeps the number that each of its `words` stands for.
    """

    name: str
    digits: Sequence[int]
    places: Sequence[int]
    filled: Sequence[bool] | None = None
    words: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, index: int) -> Fraction:
        return Fraction(int(self.digits[index]), 10 ** int(self.places[index]))

    def take(self, indexes: Sequence[int]) -> Self:
        digits, places = pick(self.digits, indexes), pick(self.places, indexes)
        filled = None if self.filled is None else pick(self.filled, indexes)
        return replace(self, digits=digits, places=places, filled=filled)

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
        """Of the values that are there: gaps don't count."""
        steps = self.steps if self.filled is None else list(compress(self.steps, self.filled))
        squares = sum(step * step for step in steps)
        lowest, highest = heapq.nsmallest(2, steps), heapq.nlargest(2, steps)
        return Summary(len(steps), sum(steps), squares, lowest, highest, 10**self.most_places)

    @cached_property
    def range(self) -> tuple[Fraction, Fraction]:
        return self.summary.ends if self.summary.rows else (Fraction(0), Fraction(0))


@frozen_by_identity
class TextColumn:
    """Each row's code is the place of its text in `labels`, which are in `name_order`.

    Where `filled` is false the row has a gap, and its code is 0.
    """

    name: str
    codes: Sequence[int]
    labels: tuple[str, ...]
    filled: Sequence[bool] | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> str:
        return self.labels[self.codes[index]]

    def take(self, indexes: Sequence[int]) -> Self:
        filled = None if self.filled is None else pick(self.filled, indexes)
        return replace(self, codes=pick(self.codes, indexes), filled=filled)


Column = NumberColumn | TextColumn


def value_at(column: Column, index: int) -> Value | None:
    """None for a gap."""
    return column[index] if column.filled is None or column.filled[index] else None


def whole_numbers(column: Column) -> list[int]:
    return as_list(column.codes if isinstance(column, TextColumn) else column.steps)


def name_order(label: str) -> tuple[bool, Decimal | str, str]:
    """Numbers by value, then text without regard to case."""
    try:
        if (number := Decimal(label)).is_finite():
            return False, number, label
    except InvalidOperation:
        pass
    return True, label.casefold(), label


def column_of(name: str, values: Sequence[Value | float | None]) -> Column:
    """A column of texts or of decimals. A float is the decimal it prints as, and None is a gap."""
    filled = [value is not None for value in values] if None in values else None
    texts = {value for value in values if isinstance(value, str)}
    if texts:
        if not all(value is None or value in texts for value in values):
            raise ValueError(f"{name} mixes text with numbers.")
        labels = tuple(sorted(texts, key=name_order))
        code_of: dict[object, int] = {label: code for code, label in enumerate(labels)}
        return TextColumn(name, [code_of.get(value, 0) for value in values], labels, filled)
    numbers = [Fraction(str(value or 0)) for value in values]
    places = max(map(_places_in, numbers), default=0)
    digits = [int(number * 10**places) for number in numbers]
    return NumberColumn(name, digits, [places] * len(values), filled)


def _places_in(number: Fraction) -> int:
    context = Context(prec=LONGEST_DECIMAL)
    decimal = context.divide(number.numerator, number.denominator)
    if context.flags[Inexact]:
        raise ValueError(f"A column holds decimals, and {number} has no decimal form.")
    return max(-int(decimal.as_tuple().exponent), 0)
