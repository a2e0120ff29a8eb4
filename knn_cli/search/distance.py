"""Each geometry in floats. A `Space` can say three things about a query and a row:

    estimate   roughly how far apart they are, for a whole tile of pairs at once
    measure    their distance in float64, and the most that it can be wrong by
    describe   whole numbers that settle their distance, so that a tie can be proved

Infinity is a pair that gaps leave no distance. NaN is one that floats can't judge.
"""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knn_cli.maths.exact import Approximation, power
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import SampleZScore, ZScore
from knn_cli.search.job import Job
from knn_cli.search.points import LARGEST_EXACT, Array, Points, distinct, points_of, slices

EPSILON, TINY = 2.0**-52, 1e-300
# The numbers that are worked on at once, which have to fit in the processor's cache.
CELLS = 300_000
# OpenBLAS gives a product of more multiplications than this to threads of its own.
UNTHREADED = 2**18

Tile = Callable[[slice], Array]
# From some queries and their factors: their tiles of totals, and the room that a pair takes.
Totals = Callable[[Array, Array], tuple[Tile, int]]


class Estimates(NamedTuple):
    """From some queries to a box of rows, in any unit that keeps their order.

    `tile` gives a line for each query in a slice, and a column for each row. Each pair takes the
    room of `depth` numbers. `widen` turns an estimate for each query into the most that the truth
    can be, and the other way round.
    """

    tile: Tile
    widen: Callable[[Array], Array]
    depth: int = 1

    def tiles(self, queries: int, rows: int) -> Iterator[tuple[slice, Array]]:
        for part in slices(queries, CELLS // (rows * self.depth) + 1):
            yield part, self.tile(part)


Estimator = Callable[[Array], Estimates]


class Space(ABC):
    """Methods that take `queries` and `rows` pair them off, one with one."""

    def __init__(self, job: Job, points: Points) -> None:
        self.job, self.points = job, points
        # A generous bound on relative error: one rounding a feature, and some for a root.
        self.rounding = EPSILON * (len(points.places) + 400)

    @abstractmethod
    def estimator(self, rows: Array) -> Estimator:
        """Packs a box of rows, for any queries that come to it."""

    @abstractmethod
    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        """One query may serve a whole slice of rows."""

    @abstractmethod
    def describe(self, queries: Array, rows: Array) -> Array:
        """A column for each pair. Under one scaling, equal columns mean equal distances.

        A column proves nothing if any number in it is NaN, or too large to be exact.
        """

    @property
    def estimates_prove_ties(self) -> bool:
        """Whether rows with the same estimate are sure to be equally far."""
        return False

    @property
    def layout(self) -> "Lengths | None":
        """The same rows in a space that can be cut into boxes, if there is one."""
        return None

    def point_numbers(self, rows: Array | slice) -> Array:
        """Rows get the same number only if every query is equally far from them."""
        return distinct(self.points.cells(self.points.rows, self.job.dataset.features, rows))[1]

    def pairs(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        """The steps of the queries, and of the rows."""
        table = self.points.rows
        theirs = table[:, rows] if isinstance(rows, slice) else table.take(rows, axis=1)
        return self.points.queries.take(queries, axis=1), theirs


def space_of(job: Job) -> Space:
    geometry, points = job.method.metric.geometry, points_of(job)
    if geometry in (Geometry.ANGLE, Geometry.CENTRED_ANGLE):
        return Angles(job, points)
    if geometry is Geometry.OVERLAP:
        return Overlaps(job, points)
    if geometry is Geometry.LISTED:
        return Listed(job, points)
    return Lengths(job, points, float(job.method.metric.exponent))


class Lengths(Space):
    """A term for each feature, gathered into a total: the distance to the power `exponent`.

    Steps are multiplied by `stretch`, which keeps every difference below 1 so that no power of it
    overflows. Each term is then multiplied by its factor under the query's own scaling.
    """

    def __init__(self, job: Job, points: Points, exponent: float, blur: Array = 0) -> None:
        super().__init__(job, points)
        geometry, numbers = job.method.metric.geometry, points.numbers
        self.exponent, self.takes_largest = exponent, geometry is Geometry.LARGEST
        weights = np.array(points.weights, float)
        common = math.lcm(*(weight.denominator for weight in points.weights))
        self.whole_weights = np.array([weight * common for weight in points.weights], float)
        self.portions = weights / weights.sum()
        self.step_lengths = points.stretch * weights[:, None] ** (1 / exponent)
        longest = self.step_lengths.max(axis=1, keepdims=True)
        # A power of 2 changes no digits.
        widest = max((*(2 * points.reach * longest[:, 0])[:numbers], *longest[numbers:, 0]))
        zoom = 2.0 ** -math.frexp(widest)[1]
        self.stretch = longest * zoom
        # Codes stay as they are, and their whole length is in their factors.
        self.stretch[numbers:], longest[numbers:] = 1, 1 / zoom
        self.factors = np.nan_to_num(self.step_lengths / longest) ** exponent
        self.to_distance = 1 / zoom / (weights.sum() if geometry is Geometry.MEAN else 1)
        # The most that making up for gaps can multiply a distance by.
        self.boost = self.portions.min() ** (-1 / exponent) if points.has_gaps else 1
        # The blur is each query's own error. Subtracting is exact unless its steps were rounded.
        sizes = np.nan_to_num(np.abs(points.queries[:numbers]))
        self.is_rounded = (sizes >= LARGEST_EXACT).any(axis=0)
        sizes *= points.own(self.step_lengths[:numbers] * zoom, np.arange(sizes.shape[1]))
        self.blur = 8 * EPSILON * self.is_rounded * sizes.sum(axis=0) * self.boost + blur * zoom

    def underflow(self, precision: Array) -> float:
        """The distance that can be lost in numbers too small to represent."""
        lost = float(np.finfo(precision).tiny) * 8 * len(self.portions)
        return float((lost ** (1 / self.exponent) + TINY * self.points.reach.sum()) * self.boost)

    def gathered(self, differences: Array, factors: Array, numbers: int) -> Array:
        """Features run down the first axis, with so many `numbers` before the codes."""
        terms = np.abs(differences, out=differences)
        terms[numbers:] = terms[numbers:] > 0
        if self.points.has_gaps:
            np.fmax(terms, 0, out=terms)
        terms = raised(terms, self.exponent)
        if self.takes_largest:
            return (terms if (factors == 1).all() else terms * factors).max(axis=0, initial=0)
        if factors.size == len(terms) > 1:
            return (factors.ravel() @ terms.reshape(len(terms), -1)).reshape(terms.shape[1:])
        return np.einsum("f...,f...->...", terms, factors)

    def evened(self, totals: Array, used: Array) -> Array:
        """Makes up for gaps, given the portion of all the weights that each pair has `used`."""
        if not self.takes_largest:
            totals /= used
        if not used.all():
            totals[used == 0] = np.inf
        return totals

    def totals(self, differences: Array, queries: Array) -> Array:
        """From differences in steps, which are overwritten."""
        points = self.points
        used = self.portions @ ~np.isnan(differences) if points.has_gaps else None
        differences *= self.stretch
        totals = self.gathered(differences, points.own(self.factors, queries), points.numbers)
        return totals if used is None else self.evened(totals, used)

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        ours, theirs = self.pairs(queries, rows)
        lengths = self.totals(theirs - ours, queries) ** (1 / self.exponent)
        errors = self.rounding * lengths + (self.blur[queries] + self.underflow(float))
        errors = errors * self.to_distance + TINY
        if not lengths.all():
            differs = (np.abs(theirs - ours) > 0).any(axis=0)
            errors[~differs & ~self.is_rounded[queries]] = 0
        return lengths * self.to_distance, errors

    def describe(self, queries: Array, rows: Array) -> Array:
        """Features of one group can trade their terms, so only each group's total matters."""
        points, (ours, theirs) = self.points, self.pairs(queries, rows)
        steps = np.abs(theirs - ours)
        is_shared = ~np.isnan(steps)
        steps[points.numbers :] = steps[points.numbers :] > 0
        np.fmax(steps, 0, out=steps)
        groups, multiples = points.own(points.groups, queries), self.multiples
        if self.exponent % 1:
            groups = np.arange(len(steps))[:, None]
        elif multiples is not None:
            groups, steps = np.zeros((len(steps), 1), int), raised(steps, self.exponent) * multiples
        elif self.takes_largest:
            terms = steps * points.own(self.step_lengths, queries)
            steps[terms < terms.max(axis=0) * (1 - 4 * self.rounding)] = 0
        else:
            steps = raised(steps, self.exponent)
        lines = [by_group(steps, groups, np.maximum if self.takes_largest else np.add)]
        if points.has_gaps and not self.takes_largest:
            lines.append(self.whole_weights @ is_shared)
        return np.where(self.is_rounded[queries], np.nan, np.vstack(lines))

    @cached_property
    def multiples(self) -> Array | None:
        """Each feature's term for one step, as small whole numbers. They make one group of all."""
        if self.points.stretch.shape[1] > 1:
            return None
        scaling, half = self.job.scaling_for(0), self.job.method.metric.exponent / 2
        terms = [
            scaling[place].weight * power(scaling[place].stretch_squared / unit**2, half)
            for place, unit in zip(self.points.places, self.points.units, strict=True)
        ]
        if any(isinstance(term, Approximation) for term in terms):
            return None
        common = math.lcm(*(term.denominator for term in terms))
        wholes = [int(term * common) for term in terms]
        factor = math.gcd(*wholes) or 1
        is_small = max(wholes) // factor < 2**30
        return np.array([[whole // factor] for whole in wholes], float) if is_small else None

    @property
    def layout(self) -> "Lengths":
        return self

    def widths(self, rows: Array) -> Array:
        """How far apart these rows usually are on each feature, judged by a sample."""
        sample = self.points.rows[:, rows[:: len(rows) // 128 + 1]]
        differences = np.nan_to_num(np.abs(sample - np.roll(sample, sample.shape[1] // 2, axis=1)))
        differences[self.points.numbers :] = differences[self.points.numbers :] > 0
        # The largest are left out, since they may be outliers.
        usual = np.sort(differences)[:, : sample.shape[1] * 9 // 10 + 1].mean(axis=1)
        return usual * self.stretch[:, 0] * self.factors[:, 0] ** (1 / self.exponent)

    def to_box(self, queries: Array, low: Array, high: Array) -> Array:
        """The total to the nearest spot of a box. A side that is NaN is open."""
        ours = self.points.queries.take(queries, axis=1)
        return self.totals(np.fmin(np.fmax(ours, low), high) - ours, queries)

    @cached_property
    def precision(self) -> Array:
        """float32 is twice as fast, unless the rows are so close together that it underflows."""
        usual = self.widths(np.arange(self.points.rows.shape[1])).max()
        is_roomy = self.underflow(np.float32) < (usual or 1) * 1e-5
        return np.float32 if is_roomy and self.boost**self.exponent < 1e9 else np.float64

    @property
    def estimates_prove_ties(self) -> bool:
        """They do when they only add up small weights, for the features that differ."""
        return not self.points.numbers and self.exponent <= 2 and self.whole_weights.sum() <= 100

    def estimator(self, rows: Array) -> Estimator:
        """Points are taken from the middle of the box, so an outlier elsewhere costs no digits."""
        points, numbers = self.points, self.points.numbers
        steps = points.rows.take(rows, axis=1)
        sample = np.sort(steps[:, :: len(rows) // 16 + 1])
        middle = np.nan_to_num(sample[:, [sample.shape[1] // 3]])
        middle[numbers:] = 0
        steps -= middle
        theirs = np.multiply(steps, self.stretch, out=steps).astype(self.precision)
        filled = (~np.isnan(theirs)).astype(self.precision) if points.has_gaps else None
        tiles_for = (self.by_product if self.exponent == 2 and numbers else self.by_terms)(theirs)
        rounding = float(np.finfo(self.precision).eps) * (3 * len(middle) + 100) + self.rounding
        underflow = self.underflow(self.precision)

        def estimates(queries: Array) -> Estimates:
            ours = (points.queries.take(queries, axis=1) - middle) * self.stretch
            factors = points.own(self.factors, queries)
            totals_of, depth = tiles_for(ours, factors)
            away = self.gathered(ours[:numbers].copy(), factors[:numbers], numbers)

            def tile(part: slice) -> Array:
                if filled is None:
                    return totals_of(part)
                portions = (~np.isnan(ours.T[part]) * self.portions).astype(self.precision)
                return self.evened(totals_of(part), product(portions, filled))

            def widen(totals: Array) -> Array:
                """Rounding grows with the distance, and with the query's own from the middle."""
                lengths = totals.clip(0) ** (1 / self.exponent)
                sizes = lengths + away ** (1 / self.exponent) * self.boost
                lengths = np.hypot(lengths, 2 * math.sqrt(rounding) * sizes)
                return (lengths + 3 * (self.blur[queries] + underflow)) ** self.exponent

            return Estimates(tile, widen, depth)

        return estimates

    def by_terms(self, theirs: Array, skipped: int = 0) -> Totals:
        """Any exponent, feature by feature after the first `skipped`."""
        theirs, numbers = theirs[skipped:, None].copy(), self.points.numbers - skipped

        def for_queries(ours: Array, factors: Array) -> tuple[Tile, int]:
            ours, factors = (a[skipped:, :, None].astype(self.precision) for a in (ours, factors))

            def tile(part: slice) -> Array:
                own = factors[:, part] if factors.shape[1] > 1 else factors
                return self.gathered(theirs - ours[:, part], own, numbers)

            return tile, len(theirs)

        return for_queries

    def by_product(self, theirs: Array) -> Totals:
        """(x - q)² is x² - 2xq + q², so one matrix product does all the number features.

        The x² are added up beforehand unless a gap or a fold can change them, and so are the q².
        """
        numbers, has_gaps = self.points.numbers, self.points.has_gaps
        is_plain = not has_gaps and self.factors.shape[1] == 1
        x = np.nan_to_num(theirs[:numbers]) if has_gaps else theirs[:numbers]
        ones = ~np.isnan(theirs[:numbers]) if has_gaps else np.ones(x.shape[1], bool)
        columns = np.vstack([(x * x).sum(axis=0) if is_plain else x * x, x, ones])
        codes_for = self.by_terms(theirs, skipped=numbers)

        def for_queries(ours: Array, factors: Array) -> tuple[Tile, int]:
            q, each = ours[:numbers], factors[:numbers]
            if has_gaps:
                q, each = np.nan_to_num(q), each * ~np.isnan(q)
            of_squares = np.ones(q.shape[1]) if is_plain else each
            of_ones = each * q * q if has_gaps else (each * q * q).sum(axis=0)
            lines = np.vstack([of_squares, -2 * each * q, of_ones], dtype=self.precision).T
            code_totals, codes = codes_for(ours, factors)
            if codes:
                return lambda part: product(lines[part], columns) + code_totals(part), codes
            return lambda part: product(lines[part], columns), 1

        return for_queries


class Angles(Space):
    """1 - similarity is half the squared distance between two points, once each has length 1."""

    # Floats can't tell the direction of a point this much shorter than the numbers it came from.
    CANCELLED = 1e-9
    # An estimate trusts a squared length if cancelling has left this much of it.
    TRUSTED = 1e-6
    # The square of a shorter length than this would underflow.
    SHORTEST = 1e-150

    def __init__(self, job: Job, points: Points) -> None:
        super().__init__(job, points)
        self.is_centred = job.method.metric.geometry is Geometry.CENTRED_ANGLE
        self.has_one_scaling = points.stretch.shape[1] == 1
        # The size of what is taken off each value. A refitted centre is only as good as its spread.
        self.taken = np.abs(points.centre) * points.stretch + (not self.has_one_scaling)

    def directions(self, steps: Array, queries: Array, shared: Array = None) -> tuple[Array, Array]:
        """Vectors of length 1 under each query's scaling, and how wrong each may be, or NaN."""
        points = self.points
        vectors = (steps - points.own(points.centre, queries)) * points.own(points.stretch, queries)
        taken = points.own(self.taken, queries)
        if shared is not None:
            vectors, taken = np.where(shared, vectors, 0), taken * shared
        lengths = norms(vectors)
        sizes = lengths + 2 * norms(taken)
        if self.is_centred:
            means = vectors.sum(axis=0) / (len(steps) if shared is None else shared.sum(axis=0))
            vectors -= means if shared is None else means * shared
            lengths = norms(vectors)
        lengths[~(lengths > sizes * self.CANCELLED + self.SHORTEST)] = np.nan
        return np.divide(vectors, lengths, out=vectors), self.rounding * sizes / lengths

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        pair = self.pairs(queries, rows)
        shared = ~np.isnan(pair[0] - pair[1]) if self.points.has_gaps else None
        (ours, our_blur), (theirs, their_blur) = (self.directions(s, queries, shared) for s in pair)
        chords, blur = norms(ours - theirs), our_blur + their_blur
        if shared is not None and (too_few := shared.sum(axis=0) <= self.is_centred).any():
            chords[too_few & ~self.may_be_refused(queries, *pair)] = np.inf
        return chords**2 / 2, 2 * blur * (chords + blur)

    def may_be_refused(self, queries: Array, ours: Array, theirs: Array) -> Array:
        """A point with no gaps and no direction stops the job, so the core has to see it."""
        our_fault, their_fault = (
            ~np.isnan(steps).any(axis=0) & np.isnan(self.directions(steps, queries)[1])
            for steps in (ours, theirs)
        )
        return our_fault | their_fault

    def describe(self, queries: Array, rows: Array) -> Array:
        """Sums over each group's shared features, from which any scaled product follows."""
        points, pair = self.points, self.pairs(queries, rows)
        shared = ~np.isnan(pair[0] - pair[1])
        (q, x), groups = (np.where(shared, s, 0) for s in pair), points.own(points.groups, queries)
        terms = [q * x, q * q, x * x]
        if self.is_centred or points.centre.any():
            terms += [q, x, shared * 1.0]
        sums = np.vstack([by_group(term, groups, np.add) for term in terms])
        # Often the squared similarity itself is known, which many more pairs have in common.
        known = np.full(len(rows), np.nan)
        if not points.groups.any() and (self.is_centred or not points.centre.any()):
            dot, ours, theirs = sums[:3]
            is_exact = np.abs(sums).max(axis=0) < 2**26
            if self.is_centred:
                our_sum, their_sum, count = sums[3:]
                dot = count * dot - our_sum * their_sum
                ours, theirs = count * ours - our_sum**2, count * theirs - their_sum**2
            # Different fractions of such small numbers never round to one float.
            is_exact &= ours * theirs < 2**26
            known = np.where(is_exact, dot * abs(dot) / (ours * theirs), np.nan)
        # With just enough features to have a direction, points are parallel or opposite.
        lined_up = np.flatnonzero(shared.sum(axis=0) == 1 + self.is_centred)
        if self.is_one_line:
            lined_up = np.arange(len(rows))
        known[lined_up] = 1 - self.measure(queries[lined_up], rows[lined_up])[0].round()
        # The last line is the squared similarity with its sign, or 2 if that isn't known.
        is_known = np.isfinite(known)
        described = np.vstack([np.where(is_known, 0, sums), np.where(is_known, known, 2)])
        return np.where(self.may_be_refused(queries, *pair), np.nan, described)

    @cached_property
    def is_one_line(self) -> bool:
        """If all the rows are on one line, so is any fold's mean, which z-scores start from."""
        job, steps = self.job, self.points.rows
        scales = {type(job.method.scale_of(feature)) for feature in job.dataset.features}
        if not (job.folds and scales <= {ZScore, SampleZScore} and self.points.reach.max() < 2**25):
            return False
        steps = steps - steps[:, :1]
        feature, row = np.unravel_index(np.abs(steps).argmax(), steps.shape)
        return bool((steps * steps[feature, row] == steps[:, [row]] * steps[feature]).all())

    def point_numbers(self, rows: Array | slice) -> Array:
        """Parallel rows have one direction, which is each of them in its lowest terms."""
        points = self.points
        if points.has_gaps or not self.has_one_scaling:
            return super().point_numbers(rows)
        scaling = self.job.scaling_for(0)
        centres = [scaling[place].centre * unit for place, unit in enumerate(points.units)]
        # Scaling multiplies parallel rows alike, but only equal steps can lose a mean together.
        finest = max(points.units)
        common = math.lcm(*(centre.denominator for centre in centres))
        sizes = [finest // unit * common for unit in points.units]
        if max(sizes) * (2 * int(points.reach.max()) + 1 + max(map(abs, centres))) >= LARGEST_EXACT:
            return super().point_numbers(rows)
        steps = points.rows[:, rows].astype(np.int64)
        steps *= np.array(sizes)[:, None]
        steps -= np.array([[int(c * size)] for c, size in zip(centres, sizes, strict=True)])
        if self.is_centred and not self.job.method.is_scaled:
            steps -= steps[0].copy()
        return distinct(steps // np.maximum(np.gcd.reduce(steps), 1))[1]

    @cached_property
    def layout(self) -> Lengths | None:
        """A point has one direction only if no gap or fold can change it."""
        points, first = self.points, np.zeros(1, int)
        if points.has_gaps or not self.has_one_scaling:
            return None
        rows, row_blur = self.directions(points.rows, first)
        queries, query_blur = self.directions(points.queries, first)
        if np.isnan(blur := query_blur + row_blur.max()).any():
            return None
        ones = np.ones_like(points.stretch)
        directions = replace(points, rows=rows, queries=queries, reach=ones[:, 0], stretch=ones)
        return Lengths(self.job, directions, 2, blur)

    def estimator(self, rows: Array) -> Estimator:
        """A row's scaled value is `growth × x - shift`, so each sum is a matrix product."""
        if self.layout:
            return self.layout.estimator(rows)
        points, centre = self.points, self.points.centre[:, :1]
        # With the least stretch of any fold, no growth is so small that its square underflows.
        least = np.where(points.stretch, points.stretch, points.stretch.max(axis=1, keepdims=True))
        least = least.min(axis=1, keepdims=True)
        x = (points.rows.take(rows, axis=1) - centre) * least
        is_gap = np.isnan(points.rows.take(rows, axis=1))
        x[is_gap], filled = 0, ~is_gap * 1.0
        squares, values = np.vstack([x * x, filled]), np.vstack([x, filled])
        has_gaps = is_gap.any(axis=0)

        def over_shared(lines: Array) -> Array:
            return product(lines, filled) if points.has_gaps else lines.sum(axis=1, keepdims=True)

        def tile(queries: Array) -> Array:
            steps = points.queries.take(queries, axis=1)
            has, own_centre = ~np.isnan(steps), points.own(points.centre, queries)
            stretch = points.own(points.stretch, queries) * has
            q = (np.nan_to_num(steps - own_centre) * stretch).T
            growth, shift = np.nan_to_num(stretch / least).T, ((own_centre - centre) * stretch).T
            dot = product(np.hstack([q * growth, -q * shift]), values)
            theirs = product(np.hstack([growth**2, shift**2]), squares)
            ours, counts = over_shared(q * q), over_shared(has.T * 1.0)
            # Below its floor, a squared length is mostly rounding.
            taken = norms(points.own(self.taken, queries))[:, None] ** 2 * self.TRUSTED**2
            floor = taken + self.SHORTEST * (1 + (growth**2).sum(axis=1, keepdims=True))
            our_floor, their_floor = ours * self.TRUSTED + floor, theirs * self.TRUSTED + floor
            if shift.any():
                theirs -= product(2 * growth * shift, x)
            if self.is_centred:
                their_sum, our_sum = product(np.hstack([growth, -shift]), values), over_shared(q)
                dot -= their_sum * (our_sum / counts)
                theirs -= their_sum**2 / counts
                ours = ours - our_sum**2 / counts
            is_trusted = (theirs > their_floor) & (ours > our_floor)
            dot /= np.sqrt(theirs, out=theirs) * np.sqrt(ours)
            distances = np.subtract(1, dot, out=dot)
            if not is_trusted.all():
                distances[~is_trusted] = np.nan
                both_have_gaps = ~has.all(axis=0)[:, None] & has_gaps
                distances[(counts <= self.is_centred) & both_have_gaps] = np.inf
            return distances

        error = 20 * self.rounding / self.TRUSTED
        return lambda queries: Estimates(lambda part: tile(queries[part]), lambda d: d + error, 4)


class Overlaps(Space):
    """Jaccard's counts are small whole numbers, so equal floats are equal fractions."""

    @property
    def estimates_prove_ties(self) -> bool:
        """With more features, two different fractions could round to one float32."""
        return len(self.points.places) < 2_000

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        ours, theirs = self.pairs(queries, rows)
        is_shared = ~np.isnan(ours - theirs)
        ours, theirs = (ours > 0) & is_shared, (theirs > 0) & is_shared
        distances = (ours ^ theirs).sum(axis=0) / np.maximum((ours | theirs).sum(axis=0), 1)
        return np.where(is_shared.any(axis=0), distances, np.inf), distances * EPSILON

    def describe(self, queries: Array, rows: Array) -> Array:
        return self.measure(queries, rows)[0][None]

    def estimator(self, rows: Array) -> Estimator:
        steps = self.points.rows.take(rows, axis=1)
        theirs, filled = (steps > 0).astype(np.float32), (steps >= 0).astype(np.float32)
        counts = theirs.sum(axis=0)

        def tile(queries: Array) -> Array:
            steps = self.points.queries.take(queries, axis=1).T
            ours, has = (steps > 0).astype(np.float32), (steps >= 0).astype(np.float32)
            both = product(ours, theirs)
            if self.points.has_gaps:
                either = product(has, theirs) + product(ours, filled)
            else:
                either = counts + ours.sum(axis=1, keepdims=True)
            either -= both
            differing = np.subtract(either, both, out=both)
            # Two points with no 1s are alike, so 0 / 0 must be 0. Any other count swallows this.
            either += 1e-20
            distances = np.divide(differing, either, out=differing)
            if self.points.has_gaps:
                distances[product(has, filled) == 0] = np.inf
            return distances

        return lambda queries: Estimates(
            lambda part: tile(queries[part]), lambda d: d * 1.000001, 2
        )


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

    def steps(self, queries: Array, rows: Array | slice) -> Array:
        rows = np.arange(len(self.row_gaps))[rows]
        ours, theirs = self.query_gaps[queries], self.row_gaps[rows]
        in_row = np.nan_to_num(self.points.rows[ours, rows]) * self.finer[ours]
        in_query = self.points.queries[theirs, queries] * self.finer[theirs]
        return np.where(ours >= 0, in_row, np.where(theirs >= 0, in_query, np.inf))

    def measure(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        distances = self.steps(queries, rows) / float(self.finest)
        return distances, np.abs(distances) * self.rounding

    def describe(self, queries: Array, rows: Array) -> Array:
        return self.steps(queries, rows)[None]

    def estimator(self, rows: Array) -> Estimator:
        return lambda queries: Estimates(
            lambda part: self.steps(queries[part, None], rows),
            lambda steps: steps + np.abs(steps) * self.rounding,
        )


def by_group(terms: Array, groups: Array, gather: np.ufunc) -> Array:
    """Each pair's terms, gathered into a line for each group."""
    if not groups.any():
        return gather.reduce(terms, keepdims=True)
    totals, pairs = np.zeros((groups.max() + 1, terms.shape[1])), terms.shape[1]
    gather.at(totals.ravel(), (groups * pairs + np.arange(pairs)).ravel(), terms.ravel())
    return totals


def norms(vectors: Array) -> Array:
    return np.sqrt(np.einsum("fp,fp->p", vectors, vectors))


def raised(values: Array, exponent: float) -> Array:
    """A whole power is several times faster by multiplying."""
    if exponent % 1:
        return values**exponent
    if exponent == 1:
        return values
    powers = raised(values, exponent // 2) ** 2
    if exponent % 2:
        powers *= values
    return powers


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
