"""Rough distances from many queries to a leaf of a thousand rows or so. The time goes here."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_cli.search.arrays.integers import Array

# The distances in one tile, which has to fit in the processor's cache while it is worked on.
TILE = 100_000
PRODUCT_TILE = 400_000
# OpenBLAS gives a product of more multiplications than this to threads of its own.
UNTHREADED = 2**18


class Leaf(ABC):
    """A tile has a line for each query and a column for each of the leaf's `rows`.

    It holds distances to the power of the space's exponent. NaN is a pair with no distance, and
    minus infinity one that is too hard to judge roughly.
    """

    precision: Any = np.float32
    tile_size = TILE
    has_doubts = False

    def __init__(self, rows: Array) -> None:
        self.rows = rows

    def approach(self, queries: Array) -> tuple[Array, Array]:
        """The queries as `tile` wants them, and how far away from the leaf they are."""
        return queries, np.zeros(len(queries))

    @abstractmethod
    def tile(self, points: Array, queries: Array) -> Array: ...

    @abstractmethod
    def widen(self, distances: Array, away: Array) -> Array:
        """Turns a rough distance into the most the true one can be, and the other way round."""

    def tiles(self, points: Array, queries: Array) -> Iterator[tuple[slice, Array]]:
        height = self.tile_size // len(self.rows) + 1
        for start in range(0, len(queries), height):
            part = slice(start, start + height)
            yield part, self.tile(points[part], queries[part])


def product(lines: Array, columns: Array) -> Array:
    """`lines @ columns`, in pieces too small for OpenBLAS's threads, which would fight ours."""
    (height, depth), width = lines.shape, columns.shape[1]
    if height * depth * width <= UNTHREADED or os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return lines @ columns
    across = min(max(UNTHREADED // (height * depth) // 8 * 8, 32), width)
    down, most = max(UNTHREADED // (across * depth), 1), width // across * across
    tile = np.empty((height, width), lines.dtype)
    pieces = [one[:, :most].reshape(len(one), -1, across).swapaxes(0, 1) for one in (columns, tile)]
    for part in (slice(start, start + down) for start in range(0, height, down)):
        np.matmul(lines[part], pieces[0], out=pieces[1][:, part])
        np.matmul(lines[part], columns[:, most:], out=tile[part, most:])
    return tile
