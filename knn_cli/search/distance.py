"""Each geometry in floats. A `Space` can say two things about a query q and a row x:

    measure    their distance in float64, and the most that it can be wrong by
    describe   whole numbers that settle their distance, so that a tie can be proved

Infinity is a pair that gaps leave no distance. NaN is one that floats can't judge.
"""

import math
from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property, reduce

import numpy as np

from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import SampleZScore, ZScore
from knn_cli.search.job import Job
from knn_cli.search.points import EVERY, LARGEST_EXACT, Array, Points, distinct, slices

EPSILON, TINY = 2.0**-52, 1e-300
# One query takes a large table in slices, which keeps its floats out of main memory.
SLICE_ROWS = 20_000


class Space(ABC):
    """`queries` and `rows` are arrays of positions, and the i-th of each make a pair."""

    def __init__(self, job: Job, points: Points) -> None:
        self.job, self.points, self.geometry = job, points, job.method.metric.geometry
        # A generous bound on relative error: one rounding a feature, and some for a root.
        self.rounding = EPSILON * (len(points.places) + 400)

    @abstractmethod
    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        """One query may serve a whole slice of rows."""

    @abstractmethod
    def describe(self, queries: Array, rows: Array) -> Array:
        """A column for each pair. Under one scaling, equal columns mean equal distances.

        A column proves nothing if any number in it is NaN, or too large to be exact.
        """

    @cached_property
    def point_numbers(self) -> Array:
        """Rows get the same number only if every query is equally far from them."""
        return distinct(self.points.cells(self.points.rows, self.job.dataset.features))[1]


def space_of(job: Job, part: slice = EVERY) -> Space:
    geometry, points = job.method.metric.geometry, Points(job, part)
    if geometry in (Geometry.ANGLE, Geometry.CENTRED_ANGLE):
        return Angles(job, points)
    if geometry is Geometry.OVERLAP:
        return Overlaps(job, points)
    if geometry is Geometry.LISTED:
        return Listed(job, points)
    return Lengths(job, points, float(job.method.metric.exponent))


@np.errstate(all="ignore")
def shortlist(job: Job) -> list[int]:
    """The rows that may be among the k nearest to the only query, or tied with them.

    Measuring every row once is quicker than putting them in boxes.
    """
    least, most = np.empty((2, len(job.dataset)))
    for part in slices(len(job.dataset), SLICE_ROWS):
        distances, errors = space_of(job, part).measure(np.zeros(1, int), EVERY)
        errors[distances == np.inf] = 0
        least[part], most[part] = distances - errors, distances + errors
    most.partition(job.k - 1)
    return [*map(int, np.flatnonzero(~(least > most[job.k - 1]) & (least != np.inf)))]


class Lengths(Space):
    """A term for each feature, gathered into a total: the distance to the power `exponent`.

    Steps are multiplied by `stretch`, which keeps every difference below 1 so that no power of it
    overflows. Each term is then multiplied by its factor under the query's own scaling.
    """

    def __init__(self, job: Job, points: Points, exponent: float, known_error: Array = 0) -> None:
        super().__init__(job, points)
        self.exponent, self.takes_largest = exponent, self.geometry is Geometry.LARGEST
        exact_weights = [job.scaling[place].weight for place in points.places]
        common = math.lcm(*(weight.denominator for weight in exact_weights))
        self.whole_weights = np.array([weight * common for weight in exact_weights], float)
        weights, numbers = np.array(exact_weights, float), points.numbers
        self.portions = weights / weights.sum()
        # The most that making up for gaps can multiply a distance by.
        self.most_for_gaps = self.portions.min() ** (-1 / exponent) if points.has_gaps else 1

        self.step_lengths = points.stretch * weights[:, None] ** (1 / exponent)
        longest = self.step_lengths.max(axis=1, keepdims=True)
        widest = max((*(2 * points.largest * longest[:, 0])[:numbers], *longest[numbers:, 0]))
        # A power of 2 changes no digits.
        zoom = 2.0 ** -math.frexp(widest)[1]
        # Codes stay as they are, and their whole length is in their factors.
        longest[numbers:] = 1 / zoom
        self.stretch = longest * zoom
        self.factors = np.nan_to_num(self.step_lengths / longest) ** exponent
        self.to_distance = 1 / zoom / (weights.sum() if self.geometry is Geometry.MEAN else 1)

        # Subtracting is exact, unless a query has so many digits that its steps were rounded.
        sizes = np.nan_to_num(np.abs(points.queries[:numbers]))
        self.is_rounded: Array = (sizes >= LARGEST_EXACT).any(axis=0)
        sizes *= points.for_queries(self.step_lengths[:numbers] * zoom, np.arange(len(job)))
        rounded_by = 8 * EPSILON * self.is_rounded * sizes.sum(axis=0) * self.most_for_gaps
        self.query_errors = rounded_by + known_error * zoom

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        q, x = self.points.pairs(queries, rows)
        lengths = self.totals(x - q, queries) ** (1 / self.exponent)
        errors = self.rounding * lengths + (self.query_errors[queries] + self.underflow(float))
        errors = errors * self.to_distance + TINY
        if not lengths.all():
            # A row that equals the query in every feature is at exactly 0.
            errors[~self.sizes(x - q).any(axis=0) & ~self.is_rounded[queries]] = 0
        return lengths * self.to_distance, errors

    def totals(self, differences: Array, queries: Array) -> Array:
        """From differences in steps, which are overwritten."""
        points = self.points
        used = self.portions @ ~np.isnan(differences) if points.has_gaps else None
        differences *= self.stretch
        totals = self.gathered(differences, points.for_queries(self.factors, queries))
        return totals if used is None else self.made_up_for_gaps(totals, used)

    def sizes(self, differences: Array) -> Array:
        """In place, with features down the first axis. Codes differ by 0 or 1, and a gap by 0."""
        sizes, numbers = np.abs(differences, out=differences), self.points.numbers
        sizes[numbers:] = sizes[numbers:] > 0
        return np.fmax(sizes, 0, out=sizes) if self.points.has_gaps else sizes

    def gathered(self, differences: Array, factors: Array) -> Array:
        terms = _raised(self.sizes(differences), self.exponent)
        if self.takes_largest:
            return (terms if (factors == 1).all() else terms * factors).max(axis=0, initial=0)
        if factors.size == len(terms) > 1:
            # One scaling serves every query, and a matrix product is the quickest way to add.
            return (factors.ravel() @ terms.reshape(len(terms), -1)).reshape(terms.shape[1:])
        return np.einsum("f...,f...->...", terms, factors)

    def made_up_for_gaps(self, totals: Array, used: Array) -> Array:
        """Each pair has `used` a portion of all the weights."""
        if not self.takes_largest:
            totals /= used
        if not used.all():
            totals[used == 0] = np.inf
        return totals

    def underflow(self, precision: Array) -> float:
        """The distance that can be lost in numbers too small to represent."""
        lost = float(np.finfo(precision).tiny) * 8 * len(self.portions)
        length = lost ** (1 / self.exponent) + TINY * self.points.largest.sum()
        return float(length * self.most_for_gaps)

    def describe(self, queries: Array, rows: Array) -> Array:
        """Features of one group can trade their terms, so only each group's total matters."""
        points, (q, x) = self.points, self.points.pairs(queries, rows)
        steps, groups = self.sizes(x - q), points.for_queries(points.groups, queries)
        if self.takes_largest:
            # Only the differences that could be the largest have any say.
            terms = steps * points.for_queries(self.step_lengths, queries)
            steps[terms < terms.max(axis=0) * (1 - 4 * self.rounding)] = 0
            lines = [_by_group(steps, groups, np.maximum)]
        else:
            # A power with a root in it isn't a whole number, so those terms can't be added up.
            is_whole = self.exponent % 1 == 0
            totals = _by_group(_raised(steps, self.exponent), groups) if is_whole else steps
            lines = [totals, self.whole_weights @ ~np.isnan(x - q)] if points.has_gaps else [totals]
        return np.where(self.is_rounded[queries], np.nan, np.vstack(lines))


class Angles(Space):
    """1 - similarity is half the squared distance between two points, once each has length 1."""

    # Floats can't tell the direction of a point this much shorter than the numbers it came from.
    CANCELLED = 1e-9
    # The square of a shorter length than this would underflow.
    SHORTEST = 1e-150

    def __init__(self, job: Job, points: Points) -> None:
        super().__init__(job, points)
        self.is_centred = self.geometry is Geometry.CENTRED_ANGLE
        self.has_one_scaling = points.stretch.shape[1] == 1
        # Subtracting a large centre loses digits. One that was refitted in floats may also be wrong
        # by a rounding of its spread, which is 1 once scaled.
        self.centre_sizes = np.abs(points.centre) * points.stretch + (not self.has_one_scaling)

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        q, x = self.points.pairs(queries, rows)
        shared = ~np.isnan(x - q) if self.points.has_gaps else None
        query_directions, query_errors = self.directions(q, queries, shared)
        row_directions, row_errors = self.directions(x, queries, shared)
        chords, errors = norms(row_directions - query_directions), query_errors + row_errors
        if shared is not None and (too_few := shared.sum(axis=0) <= self.is_centred).any():
            chords[too_few & ~self.may_be_refused(queries, q, x)] = np.inf
        return chords**2 / 2, 2 * errors * (chords + errors)

    def directions(self, steps: Array, queries: Array, shared: Array = None) -> tuple[Array, Array]:
        """Vectors of length 1 under each query's scaling, and how wrong each may be, or NaN."""
        centre, stretch, centre_sizes = (
            self.points.for_queries(figure, queries)
            for figure in (self.points.centre, self.points.stretch, self.centre_sizes)
        )
        vectors = (steps - centre) * stretch
        if shared is not None:
            vectors, centre_sizes = np.where(shared, vectors, 0), centre_sizes * shared
        lengths = norms(vectors)
        sizes = lengths + 2 * norms(centre_sizes)
        if self.is_centred:
            means = vectors.sum(axis=0) / (len(steps) if shared is None else shared.sum(axis=0))
            vectors -= means if shared is None else means * shared
            lengths = norms(vectors)
        lengths[~(lengths > sizes * self.CANCELLED + self.SHORTEST)] = np.nan
        return np.divide(vectors, lengths, out=vectors), self.rounding * sizes / lengths

    def may_be_refused(self, queries: Array, q: Array, x: Array) -> Array:
        """A point with no gaps and no direction stops the job, so the core has to see it."""
        query_fault, row_fault = (
            ~np.isnan(steps).any(axis=0) & np.isnan(self.directions(steps, queries)[1])
            for steps in (q, x)
        )
        return query_fault | row_fault

    def describe(self, queries: Array, rows: Array) -> Array:
        """Sums over each group's shared features, from which any scaled product follows."""
        points, pair = self.points, self.points.pairs(queries, rows)
        shared = ~np.isnan(pair[0] - pair[1])
        q, x = (np.where(shared, steps, 0) for steps in pair)
        terms = [q * x, q * q, x * x]
        if self.is_centred or points.centre.any():
            terms += [q, x, shared * 1.0]
        groups = points.for_queries(points.groups, queries)
        sums = np.vstack([_by_group(term, groups) for term in terms])
        # With just enough features to have a direction, points are parallel or opposite. Their
        # distance is 0 or 2, and it is written as -1 or -3, which no sum of squares can be.
        lined_up = np.flatnonzero((shared.sum(axis=0) == 1 + self.is_centred) | self.is_one_line)
        distances = self.measure(queries[lined_up], rows[lined_up])[0].round()
        sums[:, lined_up] = np.where(np.isnan(distances), sums[:, lined_up], -1 - distances)
        return np.where(self.may_be_refused(queries, *pair), np.nan, sums)

    @cached_property
    def is_one_line(self) -> bool:
        """Whether z-scores make all the rows parallel or opposite, whichever fold is hidden.

        They do if the rows lie on one line, because the mean of any of them is on it too.
        """
        job, steps = self.job, self.points.rows
        scales = {type(job.method.scale_of(feature)) for feature in job.dataset.features}
        is_exact = (2 * self.points.largest.max()) ** 2 < LARGEST_EXACT
        if not (job.folds and scales <= {ZScore, SampleZScore} and is_exact):
            return False
        steps = steps - steps[:, :1]
        feature, row = np.unravel_index(np.abs(steps).argmax(), steps.shape)
        return bool((steps * steps[feature, row] == steps[:, [row]] * steps[feature]).all())

    @cached_property
    def point_numbers(self) -> Array:
        """Parallel rows have one direction, which is each of them in its lowest terms."""
        points, scaling = self.points, self.job.scaling_for(0)
        units = zip(points.places, points.units, strict=True)
        centres = [scaling[place].centre * unit for place, unit in units]
        # Steps this much finer make every centre a whole number.
        finer = math.lcm(*(centre.denominator for centre in centres))
        largest = finer * (int(points.largest.max()) + 1 + max(map(abs, centres)))
        if points.has_gaps or not self.has_one_scaling or largest >= LARGEST_EXACT:
            return super().point_numbers
        steps = points.rows.astype(np.int64) * finer - [[int(centre * finer)] for centre in centres]
        if self.is_centred and not points.groups.any():
            steps -= steps[0].copy()
        return distinct(steps // np.maximum(np.gcd.reduce(steps), 1))[1]

    def as_lengths(self) -> Lengths | None:
        """The same search by Euclidean distance, unless a gap or a fold can turn a point."""
        if self.points.has_gaps or not self.has_one_scaling:
            return None
        points, first = copy(self.points), np.zeros(1, int)
        points.rows, row_errors = self.directions(points.rows, first)
        points.queries, query_errors = self.directions(points.queries, first)
        points.largest, points.stretch = np.ones_like(points.largest), np.ones_like(points.stretch)
        errors = query_errors + row_errors.max()
        return None if np.isnan(errors).any() else Lengths(self.job, points, 2, errors)


class Overlaps(Space):
    """Jaccard's counts are small whole numbers, so equal floats are equal fractions."""

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        q, x = self.points.pairs(queries, rows)
        is_shared = ~np.isnan(x - q)
        q, x = (q > 0) & is_shared, (x > 0) & is_shared
        distances = (q ^ x).sum(axis=0) / np.maximum((q | x).sum(axis=0), 1)
        return np.where(is_shared.any(axis=0), distances, np.inf), distances * EPSILON

    def describe(self, queries: Array, rows: Array) -> Array:
        return self.measure(queries, rows)[0][None]


class Listed(Space):
    """The distances are in the table, in the column where one of the two points has its gap."""

    def __init__(self, job: Job, points: Points) -> None:
        super().__init__(job, points)
        self.finest = max(points.units)
        self.finer = np.array([self.finest // unit for unit in points.units], float)
        self.row_gaps, self.query_gaps = (
            np.where(is_gap.any(axis=0), is_gap.argmax(axis=0), -1)
            for is_gap in map(np.isnan, (points.rows, points.queries))
        )

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        (steps,) = self.describe(queries, np.arange(len(self.row_gaps))[rows])
        distances = steps / float(self.finest)
        return distances, np.abs(distances) * self.rounding

    def describe(self, queries: Array, rows: Array) -> Array:
        """The distance, in the finest steps of any column."""
        query_gaps, row_gaps = self.query_gaps[queries], self.row_gaps[rows]
        in_row = np.nan_to_num(self.points.rows[query_gaps, rows]) * self.finer[query_gaps]
        in_query = self.points.queries[row_gaps, queries] * self.finer[row_gaps]
        return np.select([query_gaps >= 0, row_gaps >= 0], [in_row, in_query], np.inf)[None]


def _by_group(terms: Array, groups: Array, gather: np.ufunc = np.add) -> Array:
    """Each pair's terms, gathered into a line for each group."""
    if not groups.any():
        return gather.reduce(terms, keepdims=True)
    totals, pairs = np.zeros((groups.max() + 1, terms.shape[1])), terms.shape[1]
    gather.at(totals.ravel(), (groups * pairs + np.arange(pairs)).ravel(), terms.ravel())
    return totals


def norms(vectors: Array) -> Array:
    return np.sqrt(np.einsum("fp,fp->p", vectors, vectors))


def _raised(values: Array, exponent: float) -> Array:
    """A whole power is several times faster by multiplying."""
    return values**exponent if exponent % 1 else reduce(np.multiply, [values] * int(exponent))
