"""Rows and queries as tables of floats, counted in whole steps so that subtracting is exact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from knn_cli.columns import pick
from knn_cli.search.arrays.columns import ROOMY, Array, whole
from knn_cli.search.job import Job

# Work on this many cells at a time, so that they stay in the processor's cache.
CELLS = 32_768


class Coordinates(NamedTuple):
    """A line for each point: its number features in steps, and its nominal ones as codes."""

    steps: Array
    codes: Array


def coordinates(
    job: Job, rows: Array, queries: Array, origin_of: Callable[[int, Array], int]
) -> tuple[Coordinates, Coordinates]:
    """These rows and queries, with each number counted from its own origin."""
    numbers, origins, codes = [], [], []
    for feature, axis in enumerate(job.axes):
        known = whole(_chosen(axis.rows, rows), axis.row_factor)
        asked = whole(_chosen(axis.queries, queries), axis.query_factor)
        if axis.nominal:
            codes.append(_codes(known, asked))
            continue
        origins.append(origin_of(feature, known))
        if abs(origins[-1]) >= ROOMY:
            known, asked = known.astype(object), asked.astype(object)
        numbers.append((known, asked))

    def side(which: int, count: int) -> Coordinates:
        steps = _table([pair[which] for pair in numbers], origins, count)
        return Coordinates(
            steps, np.array([pair[which] for pair in codes]).reshape(-1, count).T.copy()
        )

    return side(0, len(rows)), side(1, len(queries))


def _chosen(values: Sequence[int], places: Array) -> Sequence[int]:
    """Places are in rising order, so as many places as values means all of them, uncopied."""
    return values if len(places) == len(values) else pick(values, places)


def _table(columns: Sequence[Array], origins: Sequence[int], count: int) -> Array:
    table = np.empty((count, len(columns)))
    size = max(4 * CELLS // (len(columns) + 1), 1024)
    for start in range(0, count, size):
        for place, (column, origin) in enumerate(zip(columns, origins, strict=True)):
            table[start : start + size, place] = column[start : start + size] - origin
    return table


def _codes(rows: Array, queries: Array) -> tuple[Array, Array]:
    """Small numbers that are equal just when a row's value equals a query's."""
    asked, query_codes = np.unique(queries, return_inverse=True)
    places = np.searchsorted(asked, rows).clip(max=len(asked) - 1)
    row_codes = np.where(asked[places] == rows, places, len(asked))
    smallest = np.min_scalar_type(len(asked))
    return row_codes.astype(smallest), query_codes.astype(smallest)
