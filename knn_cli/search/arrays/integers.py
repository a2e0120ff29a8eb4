"""Columns of whole numbers as arrays that never overflow."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from knn_cli.columns import Column, TextColumn, pick
from knn_cli.search.dimensions import is_most_of

# A NumPy array. Its own type hints give up on most arithmetic, so they would only add noise.
Array: TypeAlias = Any
# Two numbers below this can be added or subtracted in 64 bits.
ROOMY = 2**62
CACHED_ROWS = 32_768


def whole(values: Sequence[int] | Array, room: int = 1) -> Array:
    """The values as an array, of Python's integers if `room` times them would overflow."""
    try:
        array = values if isinstance(values, np.ndarray) else np.array(values, np.int64)
    except OverflowError:
        array = np.array(values, object)
    if array.dtype == object:
        return array
    largest = max(-int(array.min(initial=0)), int(array.max(initial=1)))
    return array.astype(np.int64 if largest * room < ROOMY else object, copy=False)


def at_rows(values: Sequence[int], rows: Array | None) -> Array:
    """`rows` are in rising order, so as many rows as values means all of them, uncopied."""
    if not isinstance(values, np.ndarray) and rows is not None and not is_most_of(values, rows):
        return whole(pick(values, rows.tolist()))
    array = values if isinstance(values, np.ndarray) else whole(values)
    return array if rows is None or len(rows) == len(array) else array.take(rows)


class Decimals(NamedTuple):
    """Numbers in steps: their digits, then so many zeros. One count of zeros may serve them all."""

    digits: Array
    zeros: Array

    @classmethod
    def of(cls, column: Column, rows: Array | None, decimals: int) -> "Decimals":
        if isinstance(column, TextColumn):
            return cls(at_rows(column.codes, rows), np.zeros(1, int))
        places = at_rows(column.places, rows)
        if places.min() == places.max():
            places = places[:1]
        return cls(at_rows(column.digits, rows), decimals - places.astype(int))

    def exactly(self) -> Array:
        most = int(self.zeros.max())
        digits = whole(self.digits, 10**most)
        powers = np.array([10**zeros for zeros in range(most + 1)], digits.dtype)
        return digits * powers[self.zeros] if most else digits

    def counted_from(self, origin: int) -> Array:
        """For work in floats, where they are exact if they are below 2⁵²."""
        if not (origin or self.zeros.any() or self.digits.dtype == object):
            return self.digits
        if origin:
            steps = self.exactly()
            return ((steps if abs(origin) < ROOMY else steps.astype(object)) - origin).astype(float)
        powers = np.array([float(10**zeros) for zeros in range(self.zeros.max() + 1)])
        return self.digits.astype(float) * powers[self.zeros]

    def sample(self, size: int) -> "Decimals":
        stride = len(self.digits) // size + 1
        return Decimals(self.digits[::stride], self.zeros[::stride])


def cells_of(column: Column) -> list[Array]:
    """Arrays that are all equal in two rows only if the rows have the same value here."""
    digits, zeros = Decimals.of(column, None, 0)
    gaps = [] if column.filled is None else [np.asarray(column.filled)]
    return [digits, *gaps] if len(zeros) == 1 else [digits, zeros, *gaps]


def distinct(columns: Sequence[Array]) -> tuple[Array, Array]:
    """The first row of each kind, in file order, and the kind of every row."""
    prints = _fingerprints(columns)
    rows = np.arange(len(prints))
    if run_starts(np.sort(prints)).all():
        return rows, rows
    order = np.argsort(prints)
    # The cells have the last word, so rows that only share a fingerprint stay apart.
    starts = np.logical_or.reduce([run_starts(column[order]) for column in columns])
    first_of = np.empty_like(rows)
    first_of[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[starts.cumsum() - 1]
    is_first = first_of == rows
    return rows[is_first], (is_first.cumsum() - 1)[first_of]


def _fingerprints(columns: Sequence[Array]) -> Array:
    """A number for each row. Equal rows get the same one, and others almost never do."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for start in range(0, len(mixed), CACHED_ROWS):
        part = mixed[start : start + CACHED_ROWS]
        for column in (column[start : start + CACHED_ROWS] for column in columns):
            if column.dtype == object:
                column = np.fromiter(map(hash, column), np.int64, len(column))
            part += column.astype(np.int64, copy=False).view(np.uint64)
            part *= np.uint64(0x9E3779B97F4A7C15)
            part ^= part >> np.uint64(32)
    return mixed


def run_starts(values: Array) -> Array:
    """True wherever a run of equal values begins."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def places_in_runs(starts: Array) -> Array:
    """0, 1, 2, ... counting afresh wherever `starts` is true."""
    places = np.arange(len(starts))
    return places - np.maximum.accumulate(places * starts)


def at_run_start(values: Array, starts: Array) -> Array:
    """For each place, the value where its run begins."""
    return values[starts][starts.cumsum() - 1]
