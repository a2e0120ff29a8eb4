"""Leaves whose rough distances gather a term from each feature of the space's embedding."""

import numpy as np

from knn_cli.search.arrays.epsilon import norms, raised
from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import PRODUCT_TILE, Leaf, product
from knn_cli.search.arrays.space import FloatSpace


class TermLeaf(Leaf):
    """Any exponent, worked out feature by feature.

    Coordinates are taken from the middle of the leaf, so the rounding error depends only on how
    far the query is from there. An outlier elsewhere in the table costs nothing.
    """

    def __init__(self, space: FloatSpace, rows: Array) -> None:
        super().__init__(rows)
        self.space, self.precision, self.numbers = space, space.precision, len(space.numbers)
        self.has_gaps = space.job.has_gaps
        terms = len(space.job.dimensions) * (3 if self.has_gaps else 1)
        self.rounding = float(np.finfo(self.precision).eps) * (terms + 100)
        self.underflow = space.underflow(self.precision)
        points = space.embedding.points(rows)[:, : self.numbers]
        sample = np.sort(points[:: len(points) // 8 + 1], axis=0)
        middles = (~np.isnan(sample)).sum(axis=0) // 2
        self.middle = np.nan_to_num(sample[middles, np.arange(self.numbers)])
        self.codes = space.rows.codes[rows].T.copy()
        if self.has_gaps:
            self.filled = space.rows.filled[rows].T.copy()
            self.portions = (self.filled * space.portions[:, None]).astype(self.precision)
        self.columns = self.arrange((points - self.middle).T.astype(self.precision, order="C"))

    def arrange(self, columns: Array) -> Array:
        return columns

    def widen(self, distances: Array, away: Array) -> Array:
        return distances + self.rounding * (distances + away) + self.underflow

    def offsets(self, queries: Array) -> Array:
        return self.space.embedding.queries.take(queries, axis=0)[:, : self.numbers] - self.middle

    def approach(self, queries: Array) -> tuple[Array, Array]:
        offsets = self.offsets(queries)
        away = norms(np.nan_to_num(offsets) if self.has_gaps else offsets, 1)
        return offsets.astype(self.precision), away * self.space.boost

    def tile(self, points: Array, queries: Array) -> Array:
        tile = self.number_terms(points)
        if len(self.codes):
            self.add_nominal_terms(tile, queries)
        if self.has_gaps:
            used = product(self.space.queries.filled[queries].astype(self.precision), self.portions)
            # Where nothing is used, this is 0 / 0, which is NaN.
            tile /= np.sign(used) if self.space.takes_largest else used
        return tile

    def number_terms(self, offsets: Array) -> Array:
        tile = np.zeros((len(offsets), len(self.rows)), self.precision)
        gaps = np.empty_like(tile)
        for rows, queries in zip(self.columns, offsets.T, strict=True):
            np.abs(np.subtract(rows, queries[:, None], out=gaps), out=gaps)
            if self.has_gaps:
                np.fmax(gaps, 0, out=gaps)
            self.combine(tile, raised(gaps, self.space.exponent))
        return tile

    def add_nominal_terms(self, tile: Array, queries: Array) -> None:
        """Features of one length are counted together, in the smallest integers that will do."""
        space, codes = self.space, self.space.queries.codes[queries]
        for length in set(space.lengths.tolist()):
            differences = np.zeros(tile.shape, np.min_scalar_type(len(self.codes)))
            for at in np.flatnonzero(space.lengths == length):
                differ = self.codes[at] != codes[:, at, None]
                if self.has_gaps:
                    differ &= self.filled[self.numbers + at]
                    differ[~space.queries.filled[queries, self.numbers + at]] = False
                self.combine(differences, differ.view(np.uint8))
            self.combine(tile, differences * self.precision(length**space.exponent))

    def combine(self, totals: Array, terms: Array) -> None:
        (np.maximum if self.space.takes_largest else np.add)(totals, terms, out=totals)


class ProductLeaf(TermLeaf):
    """(x - q)² is x² - 2xq + q², so one matrix product does the whole tile.

    With gaps, each x² is multiplied by whether the query has that feature, and each q² likewise.
    """

    tile_size = PRODUCT_TILE

    def arrange(self, columns: Array) -> Array:
        if self.has_gaps:
            columns = np.nan_to_num(columns)
            return np.vstack([-2 * columns, columns**2, self.filled[: self.numbers]])
        squares = np.einsum("ij,ij->j", columns, columns)
        return np.vstack([-2 * columns, squares, np.ones_like(squares)])

    def widen(self, distances: Array, away: Array) -> Array:
        squares = distances**2 + self.rounding * (2 * distances**2 + 4 * away**2)
        return np.sqrt(squares) + self.underflow

    def approach(self, queries: Array) -> tuple[Array, Array]:
        offsets = self.offsets(queries)
        if self.has_gaps:
            filled, offsets = ~np.isnan(offsets), np.nan_to_num(offsets)
            points = np.hstack([offsets, filled, offsets**2], dtype=self.precision)
            return points, norms(offsets) * self.space.boost
        away = norms(offsets)
        points = np.ones((len(queries), len(self.columns)), self.precision)
        points[:, :-2], points[:, -1] = offsets, away**2
        return points, away

    def number_terms(self, offsets: Array) -> Array:
        return product(offsets, self.columns)
