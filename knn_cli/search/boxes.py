"""Rows in boxes, as in a k-d tree, and quick estimates of the distances to the rows of a box.

An estimate is in any unit that keeps the order of distances. Estimates come in tiles, which have a
line for each query and a column for each row of the box.
"""

import math
import os
from functools import cached_property

import numpy as np

from knn_cli.search.distance import Angles, Lengths, Overlaps, Space, norms
from knn_cli.search.points import Array, slices

# A box holds up to this many times √(rows × k) rows. Larger boxes take longer to look through,
# but give a tighter radius.
BOX_SIZE, SMALLEST_BOX = 5, 1_000
# With more features than this few boxes are ruled out, so they may as well be twice as large.
MANY_FEATURES = 24
# OpenBLAS gives a product of more multiplications than this to threads of its own.
UNTHREADED = 2**18


def boxes_of(space: Space, rows: Array, k: int) -> list["Box"]:
    size = BOX_SIZE * math.sqrt(len(rows) * k) * (1 + (len(space.points.places) > MANY_FEATURES))
    size = max(size, SMALLEST_BOX)
    if isinstance(space, Angles):
        space = space.as_lengths() or space
    if isinstance(space, Lengths):
        # Every feature is a number with a single factor, and every cell is filled.
        is_plain = space.points.numbers == space.factors.size and not space.points.has_gaps
        length_box = EuclideanBox if is_plain and space.exponent == 2 else LengthBox
        return [length_box(space, part) for part in _halved(space, rows, size)]
    # No box can be ruled out in the other spaces, so the rows are dealt out in turn.
    count = math.ceil(len(rows) / size)
    box = {Angles: AngleBox, Overlaps: OverlapBox}.get(type(space), Box)
    return [box(space, rows[start::count]) for start in range(count)]


def _halved(space: Lengths, rows: Array, size: float) -> list[Array]:
    """Cuts across the widest feature that can be cut near its middle, until the parts are small.

    Equal values stay together, and the rows that have a gap there make a third part.
    """
    if len(rows) <= size:
        return [rows] if len(rows) else []
    # Failing a cut, taking turns makes each half a fair sample, even of a table that is sorted.
    sides = [rows[::2], rows[1::2]]
    for feature in np.argsort(-_widths(space, rows))[:3]:
        values = space.points.rows[feature].take(rows)
        sample = np.sort(values[:: len(values) // 256 + 1])
        middle = sample[np.count_nonzero(~np.isnan(sample)) // 2]
        cuts = middle, np.nextafter(middle, np.inf)
        cut = max(cuts, key=lambda at: min((sample < at).sum(), (sample >= at).sum()))
        below, above = values < cut, values >= cut
        if min(np.count_nonzero(below), np.count_nonzero(above)) > len(rows) / 6:
            sides = [rows.compress(side) for side in (below, above, ~(below | above))]
            break
    return [part for side in sides for part in _halved(space, side, size)]


def _widths(space: Lengths, rows: Array) -> Array:
    """How far apart these rows usually are on each feature, judged by a sample."""
    sample = space.points.rows[:, rows[:: len(rows) // 128 + 1]]
    differences = space.sizes(sample - np.roll(sample, sample.shape[1] // 2, axis=1))
    # The largest are left out, since they may be outliers.
    usual = np.sort(differences)[:, : sample.shape[1] * 9 // 10 + 1].mean(axis=1)
    return usual * space.stretch[:, 0] * space.factors[:, 0] ** (1 / space.exponent)


class Box:
    """Some `rows`, and their values `x`. This kind measures each pair, and the others estimate."""

    # How many numbers a pair needs while it is estimated, which limits the size of a tile.
    depth = 1
    # Whether rows with the same estimate are sure to be equally far.
    proves_ties = False

    def __init__(self, space: Space, rows: Array) -> None:
        self.space, self.points, self.rows = space, space.points, rows
        self.x: Array = self.points.rows.take(rows, axis=1)

    def estimate(self, queries: Array) -> Array:
        return self.space.measure(queries[:, None], self.rows)[0]

    def widen(self, queries: Array, estimates: Array) -> Array:
        """Adds the largest error that an estimate of this size can have, for each query."""
        return estimates + np.abs(estimates) * self.space.rounding

    def least(self, queries: Array) -> Array:
        """For each query, a lower bound on its distance to the rows of the box."""
        return np.full(len(queries), -np.inf)

    def total(self, *coefficients: Array) -> Array:
        """A tile of Σ(ax² + bx + c), Σ(bx + c) or Σc, over the features that each row has.

        Each coefficient has a column for each query, so the sum is one matrix product.
        """
        lines = np.vstack(coefficients, dtype=self.x.dtype)
        return product(lines.T, self._powers[-len(lines) :])

    @cached_property
    def _powers(self) -> Array:
        x = np.nan_to_num(self.x)
        return np.vstack([x * x, x, ~np.isnan(self.x)])


class LengthBox(Box):
    """Points are taken from the middle of the box, so an outlier elsewhere costs no digits."""

    space: Lengths

    def __init__(self, space: Lengths, rows: Array) -> None:
        super().__init__(space, rows)
        numbers = self.points.numbers
        # A gap makes a side NaN, which leaves it open.
        self.low, self.high = self.x.min(axis=1, keepdims=True), self.x.max(axis=1, keepdims=True)
        sample = np.sort(self.x[:, :: len(rows) // 16 + 1])
        self.middle = np.nan_to_num(sample[:, [sample.shape[1] // 3]])
        self.middle[numbers:] = 0
        self.x = self.from_middle(self.x)
        # float32 is twice as fast, unless the rows are so close together that it underflows.
        is_roomy = space.underflow(np.float32) < (_widths(space, rows).max() or 1) * 1e-5
        if is_roomy and space.most_for_gaps**space.exponent < 1e9:
            self.x = self.x.astype(np.float32)
        self.by_product = space.exponent == 2 and numbers > 0
        self.depth = 1 if self.by_product else len(self.x)
        # With nothing but codes, an estimate only adds up the weights of those that differ.
        self.proves_ties = not numbers and space.exponent <= 2 and space.whole_weights.sum() <= 100

    def from_middle(self, steps: Array) -> Array:
        """The steps are overwritten."""
        steps -= self.middle
        return np.multiply(steps, self.space.stretch, out=steps)

    def estimate(self, queries: Array) -> Array:
        points, space = self.points, self.space
        q = self.from_middle(points.queries.take(queries, axis=1)).astype(self.x.dtype)
        factors = points.for_queries(space.factors, queries).astype(self.x.dtype)
        has = ~np.isnan(q)
        if self.by_product:
            # (x - q)² is x² - 2qx + q². Codes are left out of that, and compared one by one.
            known, weights = np.where(has, q, 0), factors * has
            weights[points.numbers :] = 0
            tile = self.total(weights, -2 * weights * known, weights * known * known)
            for line in range(points.numbers, len(q)):
                tile += (np.abs(self.x[line] - q[line, :, None]) > 0) * factors[line, :, None]
        else:
            tile = space.gathered(self.x[:, None] - q[..., None], factors[..., None])
        if points.has_gaps:
            return space.made_up_for_gaps(tile, self.total(has * space.portions[:, None]))
        return tile

    def widen(self, queries: Array, estimates: Array) -> Array:
        """Rounding grows with the distance, and with the query's own from the middle."""
        points, space, root = self.points, self.space, 1 / self.space.exponent
        q = self.from_middle(points.queries.take(queries, axis=1))
        q[points.numbers :] = 0
        away = space.gathered(q, points.for_queries(space.factors, queries)) ** root
        lengths = estimates.clip(0) ** root
        rounding = float(np.finfo(self.x.dtype).eps) * (3 * len(self.x) + 100) + space.rounding
        largest = lengths + away * space.most_for_gaps
        lengths = np.hypot(lengths, 2 * math.sqrt(rounding) * largest)
        lengths += 3 * (space.query_errors[queries] + space.underflow(self.x.dtype))
        return lengths**space.exponent

    def least(self, queries: Array) -> Array:
        q = self.points.queries.take(queries, axis=1)
        return self.space.totals(np.fmin(np.fmax(q, self.low), self.high) - q, queries)


class EuclideanBox(LengthBox):
    """With no gaps or refitting, Σx² can be added up beforehand, for a third of the work."""

    def estimate(self, queries: Array) -> Array:
        q = self.from_middle(self.points.queries.take(queries, axis=1))
        lines = np.vstack([np.ones(len(queries)), -2 * q, norms(q) ** 2], dtype=self.x.dtype)
        return product(lines.T, self._powers)

    @cached_property
    def _powers(self) -> Array:
        return np.vstack([norms(self.x) ** 2, self.x, np.ones(len(self.rows), bool)])


class AngleBox(Box):
    """For gaps and folds. Under a query's scaling, a row's value is `growth × x - shift`."""

    # A squared length is trusted if cancelling has left this much of it.
    TRUSTED = 1e-6
    depth = 4
    space: Angles

    def __init__(self, space: Space, rows: Array) -> None:
        super().__init__(space, rows)
        # No x is above 1, so a growth that is too small to square is too small to matter.
        self.centre = self.points.centre[:, :1]
        self.size = self.points.largest[:, None] + np.abs(self.centre) + 1
        self.x = (self.x - self.centre) / self.size
        self.has_gaps = np.isnan(self.x).any(axis=0)

    def estimate(self, queries: Array) -> Array:
        points, space = self.points, self.space
        steps = points.queries.take(queries, axis=1)
        has, centre = ~np.isnan(steps), points.for_queries(points.centre, queries)
        stretch = points.for_queries(points.stretch, queries) * has
        q = np.nan_to_num(steps - centre) * stretch
        growth, shift = stretch * self.size, (centre - self.centre) * stretch
        dot, counts = self.total(q * growth, -q * shift), self.total(has)
        row_squares, query_squares = self.total(growth**2, 0 * q, shift**2), self.total(q * q)
        # Below its floor, a squared length is mostly rounding.
        floor = (norms(points.for_queries(space.centre_sizes, queries)) * self.TRUSTED) ** 2
        floor = (floor + space.SHORTEST * (1 + norms(growth) ** 2))[:, None]
        row_floor = row_squares * self.TRUSTED + floor
        query_floor = query_squares * self.TRUSTED + floor
        if shift.any():
            row_squares -= self.total(2 * growth * shift, 0 * q)
        if space.is_centred:
            row_sums, query_sums = self.total(growth, -shift), self.total(q)
            dot -= row_sums * query_sums / counts
            row_squares -= row_sums**2 / counts
            query_squares -= query_sums**2 / counts
        distances = 1 - dot / (np.sqrt(row_squares) * np.sqrt(query_squares))
        distances[~((row_squares > row_floor) & (query_squares > query_floor))] = np.nan
        # A point with no gaps may have to be refused, so only two with gaps are ruled out.
        distances[(counts <= space.is_centred) & ~has.all(axis=0)[:, None] & self.has_gaps] = np.inf
        return distances

    def widen(self, queries: Array, estimates: Array) -> Array:
        return estimates + 20 * self.space.rounding / self.TRUSTED


class OverlapBox(Box):
    depth = 2

    def __init__(self, space: Space, rows: Array) -> None:
        super().__init__(space, rows)
        self.x = np.sign(self.x).astype(np.float32)
        # With more features, two different fractions could round to one float32.
        self.proves_ties = len(self.x) < 2_000

    def estimate(self, queries: Array) -> Array:
        steps = self.points.queries.take(queries, axis=1)
        ones, zeros = (steps > 0) * 1, (steps == 0) * 1
        # Where the query has 0, x counts in both. Where it has 1, 1 - x differs and 1 is in either.
        differing, either = self.total(zeros - ones, ones), self.total(zeros, ones)
        # Two points with no 1s are alike, so 0 / 0 must be 0. Any other count swallows this.
        either += 1e-20
        distances = np.divide(differing, either, out=differing)
        if self.points.has_gaps:
            distances[self.total(ones + zeros) == 0] = np.inf
        return distances

    def widen(self, queries: Array, estimates: Array) -> Array:
        return estimates * 1.000001


def product(lines: Array, columns: Array) -> Array:
    """`lines @ columns`, in pieces too small for OpenBLAS's threads, which would fight ours."""
    (height, depth), width = lines.shape, columns.shape[1]
    if height * depth * width <= UNTHREADED or os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        return lines @ columns
    across = min(max(UNTHREADED // (height * depth) // 8 * 8, 32), width)
    down, most = max(UNTHREADED // (across * depth), 1), width // across * across
    tile = np.empty((height, width), lines.dtype)
    given, made = (a[:, :most].reshape(len(a), -1, across).swapaxes(0, 1) for a in (columns, tile))
    for part in slices(height, down):
        np.matmul(lines[part], given, out=made[:, part])
        np.matmul(lines[part], columns[:, most:], out=tile[part, most:])
    return tile
