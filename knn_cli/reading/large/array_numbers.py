"""A NumberColumn whose digits are a NumPy array, with the same exact summary as a small one."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from knn_cli.columns import NumberColumn, Summary

Array = NDArray[Any]

SAFE_DIGITS = 18
INT64_LIMIT = 9e18
POWERS = 10 ** np.arange(SAFE_DIGITS + 1, dtype=np.int64)


class LongSteps(Sequence[int]):
    """Steps beyond 64 bits. Python's integers are bulky, so they are made only when asked for."""

    def __init__(self, digits: Array, zeros: Array) -> None:
        self.digits, self.zeros = digits, zeros
        self.powers = np.array([10**count for count in range(zeros.max() + 1)], object)

    def __len__(self) -> int:
        return len(self.digits)

    def __getitem__(self, index: Any) -> Any:
        digits = self.digits[index]
        exact = digits.astype(object) if isinstance(digits, np.ndarray) else int(digits)
        return exact * self.powers[self.zeros[index]]

    def take(self, rows: Sequence[int]) -> Any:
        return self[np.asarray(rows, np.intp)]

    def tolist(self) -> Any:
        return self[:].tolist()


class ArrayNumbers(NumberColumn):
    """`digits` and `steps` are NumPy's integers, or Python's where those would overflow."""

    @cached_property
    def most_places(self) -> int:
        return int(np.max(self.places, initial=0))

    @cached_property
    def steps(self) -> Sequence[int]:
        digits, parts = np.asarray(self.digits), self._parts(with_gaps=True)
        if len(parts) < 2:
            return self.digits
        largest = max(max(-int(part.min()), int(part.max()), 1) * scale for part, scale in parts)
        zeros = self.most_places - np.asarray(self.places)
        if largest < INT64_LIMIT:
            return cast(Sequence[int], digits.astype(np.int64, copy=False) * POWERS.take(zeros))
        return LongSteps(digits, zeros)

    @cached_property
    def summary(self) -> Summary:
        total, squares, extremes = 0, 0, []
        for part, scale in self._parts():
            part_total, part_squares = _exact_sums(part)
            total += part_total * scale
            squares += part_squares * scale**2
            extremes += [value * scale for value in _extremes(part)]
        extremes.sort()
        rows = len(self) if self.filled is None else int(np.count_nonzero(self.filled))
        return Summary(rows, total, squares, extremes[:2], extremes[::-1][:2], 10**self.most_places)

    @cached_property
    def range(self) -> tuple[Fraction, Fraction]:
        ends = [
            int(end) * scale for part, scale in self._parts() for end in (part.min(), part.max())
        ] or [0]
        return Fraction(min(ends), 10**self.most_places), Fraction(max(ends), 10**self.most_places)

    def _parts(self, *, with_gaps: bool = False) -> list[tuple[Array, int]]:
        """The digits, split by their number of places, each with the factor that makes steps."""
        digits, places = np.asarray(self.digits), np.asarray(self.places)
        is_even = places.min(initial=self.most_places) == self.most_places
        if self.filled is not None and not with_gaps:
            filled = np.asarray(self.filled, bool)
            digits, places = digits[filled], places[filled]
        if is_even:
            return [(digits, 1)] if len(digits) else []
        counts = np.flatnonzero(np.bincount(places)).tolist()
        return [(digits[places == count], 10 ** (self.most_places - count)) for count in counts]


def _extremes(values: Array) -> list[int]:
    """The two lowest and the two highest, with no row counted twice."""
    if len(values) <= 4:
        return cast(list[int], values.tolist())
    lowest, highest = values.argmin(), values.argmax()
    rest = np.delete(values, [lowest, highest])
    return [int(value) for value in (values[lowest], rest.min(), rest.max(), values[highest])]


def _exact_sums(values: Array) -> tuple[int, int]:
    """The sum and the sum of squares, worked out in pieces small enough not to overflow."""
    if values.dtype == object:
        return int(values.sum()), int(np.dot(values, values))
    values = values.astype(np.int64, copy=False)
    bits = (62 - len(values).bit_length()) // 2
    size = max(-int(values.min()), int(values.max())).bit_length()
    *lower, top = range(0, max(size, 1), bits)
    pieces = {shift: (values >> shift) & (2**bits - 1) for shift in lower} | {top: values >> top}
    total = sum(int(piece.sum()) << shift for shift, piece in pieces.items())
    squares = sum(int(pieces[a] @ pieces[b]) << (a + b) for a in pieces for b in pieces)
    return total, squares
