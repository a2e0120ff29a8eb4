"""Rows and queries as tables of floats, counted in whole steps so that subtracting is exact."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from knn_cli.columns import Column
from knn_cli.search.arrays.integers import Array, Decimals, at_rows
from knn_cli.search.dimensions import Dimension

# A feature is counted from 0, unless that is farther from its values than this many of its widths.
FAR_FROM_ZERO = 64
TURNED_CELLS = 100_000


class Coordinates(NamedTuple):
    """A line for each point: its number features in steps, and its nominal ones as codes.

    `filled` is false at a gap, with the numbers first. It is None in a job with no gaps.
    """

    steps: Array
    codes: Array
    filled: Array


def origin_of(dimension: Dimension, rows: Array) -> int:
    """Counting from a middling value keeps the coordinates small, even beside an outlier."""
    some = rows[:: len(rows) // 32 + 1].tolist()
    sample = sorted(compress(dimension.of_rows(some), dimension.filled(some))) or [0]
    low, middle, high = (sample[len(sample) * part // 4] for part in (1, 2, 3))
    return middle if abs(middle) > FAR_FROM_ZERO * (high - low + 1) else 0


def coordinates(
    numbers: Sequence[Dimension],
    origins: Sequence[int],
    nominal: Sequence[Dimension],
    rows: Array,
    queries: Array,
) -> tuple[Coordinates, Coordinates]:
    every = [*numbers, *nominal]
    sides = [([one.rows for one in every], rows), ([one.queries for one in every], queries)]
    has_gaps = any(column.filled is not None for columns, _ in sides for column in columns)
    codes = [_codes(one, rows, queries) for one in nominal]
    found = []
    for side, (columns, points) in enumerate(sides):
        counted = [
            Decimals.of(column, points, one.decimals).counted_from(origin)
            for column, one, origin in zip(columns, numbers, origins, strict=False)
        ]
        # The rows are many, and short numbers take half the memory of floats.
        is_short = side == 0 and all(column.dtype == np.int32 for column in counted)
        steps, filled = _turned(counted, len(points), np.int32 if is_short else float), None
        if has_gaps:
            filled = _turned([_filled(column, points) for column in columns], len(points))
            steps *= filled[:, : len(numbers)]
        found.append(Coordinates(steps, _turned([one[side] for one in codes], len(points)), filled))
    return found[0], found[1]


def _filled(column: Column, points: Array) -> Array:
    if column.filled is None:
        return np.ones(len(points), bool)
    return at_rows(column.filled, points).astype(bool, copy=False)


def _turned(columns: Sequence[Array], count: int, dtype: type | None = None) -> Array:
    """A block at a time, which spares a second copy of a large table."""
    table = np.empty((count, len(columns)), dtype or np.result_type(bool, *columns))
    size = TURNED_CELLS // (len(columns) + 1) + 256
    for start in range(0, count if columns else 0, size):
        table[start : start + size] = np.array([one[start : start + size] for one in columns]).T
    return table


def _codes(dimension: Dimension, rows: Array, queries: Array) -> tuple[Array, Array]:
    """Small numbers that are equal just when a row's value equals a query's."""
    known = Decimals.of(dimension.rows, rows, dimension.decimals).exactly()
    asked = Decimals.of(dimension.queries, queries, dimension.decimals).exactly()
    values, query_codes = np.unique(asked, return_inverse=True)
    places = np.searchsorted(values, known).clip(max=len(values) - 1)
    row_codes = np.where(values[places] == known, places, len(values))
    smallest = np.min_scalar_type(len(values))
    return row_codes.astype(smallest), query_codes.astype(smallest)
