"""Rough distances from many queries to a box of a few hundred rows. Most of the time goes here.

Coordinates are taken from the middle of the box, so the rounding error depends only on how far
the query is from there. An outlier elsewhere in the table costs nothing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.floats import norms, raised
from knn_cli.search.arrays.space import Space

# Distances in one tile. It has to fit in the processor's cache if each feature passes over it.
TILE = 100_000
PRODUCT_TILE = 600_000


class Box:
    """Any metric, worked out feature by feature. A tile holds distances to the power p."""

    def __init__(self, space: Space, rows: Array, points: Array, precision: Any) -> None:
        self.space, self.rows, self.precision = space, rows, precision
        self.rounding = float(np.finfo(precision).eps) * (len(space.job.axes) + 100)
        self.underflow = underflow(space, precision)
        sample = np.sort(points[:: len(points) // 8 + 1], axis=0)
        self.middle = sample[len(sample) // 2]
        self.codes = space.rows.codes[rows].T.copy()
        self.columns = self.arrange((points - self.middle).T.astype(precision, order="C"))

    def arrange(self, columns: Array) -> Array:
        return columns

    def widen(self, distances: Array, away: Array) -> Array:
        """Turns a rough distance into the most the true one can be, and the other way round."""
        return distances + self.rounding * (distances + away) + self.underflow

    def approach(self, points: Array) -> tuple[Array, Array]:
        """The queries' points as `tiles` wants them, and how far away from the box they are."""
        offsets = points - self.middle
        return offsets.astype(self.precision), norms(offsets, 1)

    def tiles(self, offsets: Array, queries: Array) -> Iterator[tuple[slice, Array]]:
        """A line for each query and a column for each row, a few queries at a time."""
        height = (PRODUCT_TILE if isinstance(self, EuclideanBox) else TILE) // len(self.rows) + 1
        for start in range(0, len(queries), height):
            part = slice(start, start + height)
            tile = self.number_terms(offsets[part])
            if len(self.codes):
                self.add_nominal_terms(tile, self.space.queries.codes[queries[part]])
            yield part, tile

    def number_terms(self, offsets: Array) -> Array:
        tile = np.zeros((len(offsets), len(self.rows)), self.precision)
        gaps = np.empty_like(tile)
        for rows, queries in zip(self.columns, offsets.T, strict=True):
            np.abs(np.subtract(rows, queries[:, None], out=gaps), out=gaps)
            self.combine(tile, raised(gaps, self.space.exponent))
        return tile

    def add_nominal_terms(self, tile: Array, codes: Array) -> None:
        differences = np.zeros(tile.shape, np.min_scalar_type(len(self.codes)))
        for rows, queries in zip(self.codes, codes.T, strict=True):
            self.combine(differences, (rows != queries[:, None]).view(np.uint8))
        self.combine(tile, differences * self.precision(self.space.zoom**self.space.exponent))

    def combine(self, totals: Array, terms: Array) -> None:
        (np.maximum if self.space.takes_largest else np.add)(totals, terms, out=totals)


class EuclideanBox(Box):
    """(x - q)² is x² - 2xq + q², so one matrix product does the whole tile."""

    def arrange(self, columns: Array) -> Array:
        squares = np.einsum("ij,ij->j", columns, columns)
        return np.vstack([-2 * columns, squares, np.ones_like(squares)])

    def widen(self, distances: Array, away: Array) -> Array:
        squares = distances**2 + self.rounding * (2 * distances**2 + 4 * away**2)
        return np.sqrt(squares) + self.underflow

    def approach(self, points: Array) -> tuple[Array, Array]:
        offsets = points - self.middle
        away = norms(offsets)
        lines = np.ones((len(points), len(self.columns)), self.precision)
        lines[:, :-2], lines[:, -1] = offsets, away**2
        return lines, away

    def number_terms(self, offsets: Array) -> Array:
        return offsets @ self.columns


def precision_for(space: Space, sample: Array) -> Any:
    """float32 is twice as fast, unless the rows are so close together that it underflows."""
    gaps = np.sort(np.abs(np.diff(sample, axis=0)).max(axis=1, initial=0))
    typical = gaps[len(gaps) // 2] if gaps.size and sample.size else 1
    return np.float32 if underflow(space, np.float32) < typical * 1e-5 else np.float64


def underflow(space: Space, precision: Any) -> float:
    """The distance that can be lost in terms too small to represent."""
    lost = float(np.finfo(precision).tiny) * 4 * len(space.job.axes)
    return float(lost ** (1 / space.exponent))
