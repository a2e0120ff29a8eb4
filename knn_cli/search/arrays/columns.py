"""Columns of whole numbers as arrays that never overflow."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from knn_cli.columns import Column, TextColumn

# A NumPy array. Its own type hints give up on most arithmetic, so they would only add noise.
Array: TypeAlias = Any
# Two numbers below this can be added or subtracted in 64 bits.
ROOMY = 2**62
CACHED_ROWS = 32_768


def whole(values: Sequence[int] | Array, factor: int = 1, room: int = 1) -> Array:
    """The values times `factor`, as Python integers if `room` times that would overflow."""
    values = values[:]  # A column that makes its values on request makes them all now.
    try:
        array = values if isinstance(values, np.ndarray) else np.array(values, np.int64)
    except OverflowError:
        array = np.array(values, object)
    if array.dtype != object:
        largest = max(-int(array.min(initial=0)), int(array.max(initial=1)))
        array = array.astype(np.int64 if largest * factor * room < ROOMY else object, copy=False)
    return array * factor if factor > 1 else array


def cells(column: Column) -> Array:
    return whole(column.codes if isinstance(column, TextColumn) else column.steps)


def fingerprints(columns: Sequence[Array]) -> Array:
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
