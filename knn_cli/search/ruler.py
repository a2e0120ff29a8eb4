"""Exact distances in whole numbers, which Python handles far faster than Fractions.

A ruler gives each row a key. Keys put rows in the same order as the core's measurements do, and
are equal just when those are. The key of a distance of 1 is called `one`.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress, groupby
from operator import mul, ne
from typing import NamedTuple, cast

from knn_cli.columns import as_list
from knn_cli.core.measuring import UnmeasurableError, measure_rows, refuse_unmeasurable
from knn_cli.core.ranking import nearest_groups, rank
from knn_cli.maths.exact import CARRIED, COMPARED, ONE, ZERO, Approximation, power
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import FeatureScale, Scaling
from knn_cli.search.dimensions import Dimension
from knn_cli.search.job import Job

# Irrational numbers are multiplied by this before their fraction is dropped.
FINE: int = 10**CARRIED.prec
# A quotient gets this many bits more than keep its order, so that a float of it is accurate.
SPARE_BITS = 64
# A key with this many more or fewer bits than the key of distance 1 may not fit a float.
FLOAT_BITS = 300
# The relative error of a tier's distance.
TIER_ERROR = 1e-13

# Each row's key, or None if gaps leave it no distance, and `one`.
Keys = tuple[Sequence[int | None], int]


class Tier(NamedTuple):
    """Equally distant rows, in file order. The distance is NaN if a float can't hold it."""

    distance: float
    rows: list[int]


class Ruler(ABC):
    def __init__(self, job: Job, scaling: Scaling) -> None:
        self.job, self.scaling = job, scaling

    @abstractmethod
    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        """Nearest first, and at least as far as the k-th of `rows`, which are in rising order."""


class KeyRuler(Ruler):
    is_exact = True

    @abstractmethod
    def keys(self, query: int, rows: Sequence[int]) -> Keys: ...

    def distance(self, key: int, one: int) -> float:
        return key / one

    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        found, one = self.keys(query, rows)
        if self.job.has_gaps and None in found:
            rows = [row for row, key in zip(rows, found, strict=True) if key is not None]
            found = [key for key in found if key is not None]
        keys = cast(Sequence[int], found)
        places: Iterable[int] = range(len(keys))
        if len(keys) > 16 * self.job.k:
            last = heapq.nsmallest(self.job.k, keys)[-1]
            last += last >> SPARE_BITS  # Irrational keys can be tied without being the same.
            places = compress(places, map(last.__ge__, keys))

        def settled(place: int) -> object:
            return COMPARED.divide(keys[place], one)

        order = sorted(places, key=keys.__getitem__)
        for _, group in groupby(order, key=keys.__getitem__ if self.is_exact else settled):
            tied = sorted(group)
            key = keys[tied[0]]
            fits = not key or abs(key.bit_length() - one.bit_length()) < FLOAT_BITS
            yield Tier(self.distance(key, one) if fits else math.nan, [rows[at] for at in tied])

    def asked(self, query: int) -> list[tuple[int, Dimension, int]]:
        """The dimensions that the query has a value for: their places, themselves, the values."""
        return [
            (place, dimension, value)
            for place, dimension in enumerate(self.job.dimensions)
            if (value := dimension.of_query(query)) is not None
        ]


class CoreRuler(Ruler):
    """Any metric at all, measured by the core."""

    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        job = self.job
        known = map(job.dataset.row, rows)
        try:
            ranking = rank(measure_rows(known, job.point(query), self.scaling, job.method))
        except UnmeasurableError as error:
            raise error.calling_the_query(job.name(query)) from None
        for group in nearest_groups(ranking, job.k):
            distance = group[0].measurement.distance
            fits = not distance or 2**-FLOAT_BITS < distance < 2**FLOAT_BITS
            yield Tier(float(distance) if fits else math.nan, [one.row.index for one in group])


class TermRuler(KeyRuler):
    """Geometries with a term for each feature. A step in a feature has a whole `weight`."""

    def __init__(self, job: Job, scaling: Scaling) -> None:
        super().__init__(job, scaling)
        self.exponent = job.method.metric.exponent
        terms = [_step_term(one, scaling[one.place], self.exponent) for one in job.dimensions]
        if job.geometry is Geometry.MEAN:
            terms = [term / sum(job.weights) for term in terms]
        self.is_exact = not any(isinstance(term, Approximation) for term in terms)
        self.is_exact &= self.exponent.denominator == 1
        if self.is_exact:
            self.one = math.lcm(*(term.denominator for term in terms))
        else:
            self.one = FINE * math.ceil(1 / min(filter(None, terms), default=ONE))
        self.weights = [term.numerator * self.one // term.denominator for term in terms]
        if self.exponent.denominator > 1:
            self.one *= FINE

    @property
    def grain(self) -> Fraction:
        """The least by which two totals can differ, if they do. 0 if that isn't known."""
        if not self.is_exact:
            return ZERO
        grain = Fraction(math.gcd(*self.weights) or self.one, self.one)
        return grain / sum(self.job.whole_weights) if self.job.has_gaps else grain

    def distance(self, key: int, one: int) -> float:
        return math.pow(key / one, self.exponent.denominator / self.exponent.numerator)

    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        job, asked = self.job, self.asked(query)
        terms = [self.terms(one, self.weights[at], own, rows) for at, one, own in asked]
        gathered: Callable[..., int] = max if job.geometry is Geometry.LARGEST else sum
        if not job.has_gaps:
            return [*map(gathered, zip(*terms, strict=True))], self.one
        if not asked:
            return [None] * len(rows), self.one
        weights = [job.whole_weights[at] for at, _, _ in asked]
        every = sum(job.whole_weights)
        # Unequal fractions a/b and c/d are at least 1/bd apart, so this keeps their keys apart.
        parts = every**2 * (1 << SPARE_BITS if self.is_exact else FINE)
        keys: list[int | None] = []
        filled = zip(*(one.filled(rows) for _, one, _ in asked), strict=True)
        for own_terms, has in zip(zip(*terms, strict=True), filled, strict=True):
            total, used = gathered(map(mul, own_terms, has)) * parts, sum(compress(weights, has))
            keys.append(None if not used else total if gathered is max else total * every // used)
        return keys, self.one * parts

    def terms(self, dimension: Dimension, weight: int, own: int, rows: Sequence[int]) -> list[int]:
        values = dimension.of_rows(rows)
        whole, denominator = self.exponent.as_integer_ratio()
        if dimension.nominal:
            term = weight * FINE if denominator > 1 else weight
            return [0 if value == own else term for value in values]
        if denominator > 1:
            return [weight * _fine_power(abs(value - own), whole, denominator) for value in values]
        if whole == 2:
            return [weight * (gap := value - own) * gap for value in values]
        return [weight * abs(value - own) ** whole for value in values]


class Protractor(KeyRuler):
    """Angles. The key stands for 1 - similarity × |similarity|, which needs no root.

    A feature's `factor` and `shift` make whole numbers of its values, counted from its centre, and
    their products count by its `weight`. A product of 1 is worth `grain` in scaled units.
    """

    def __init__(self, job: Job, scaling: Scaling) -> None:
        super().__init__(job, scaling)
        self.is_centred = job.geometry is Geometry.CENTRED_ANGLE
        scales = [(scaling[one.place], one.unit) for one in job.dimensions]
        centres = [scale.centre * unit for scale, unit in scales]
        squares = [
            scale.stretch_squared / (unit * centre.denominator) ** 2
            for (scale, unit), centre in zip(scales, centres, strict=True)
        ]
        self.grain = Fraction(1, math.lcm(*(square.denominator for square in squares)))
        self.weights = [int(square / self.grain) for square in squares]
        sizes = [1] * len(scales)
        if self.is_centred:
            # A mean adds values of different features, so their steps must all be of one size.
            sizes, self.weights = [*map(math.isqrt, self.weights)], sizes
        self.factors = [size * one.denominator for size, one in zip(sizes, centres, strict=True)]
        self.shifts = [size * one.numerator for size, one in zip(sizes, centres, strict=True)]

    def distance(self, key: int, one: int) -> float:
        size = math.sqrt(abs(one - key) / one)
        # 1 - s is (1 - s²) / (1 + s), which loses no digits when s is close to 1.
        return key / one / (1 + size) if key < one else 1 + size

    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        if not (asked := self.asked(query)):
            return [None] * len(rows), 1
        weights = [self.weights[at] for at, _, _ in asked]
        columns = [
            [value * self.factors[at] - self.shifts[at] for value in (own, *one.of_rows(rows))]
            for at, one, own in asked
        ]
        ours, *vectors = zip(*columns, strict=True)
        by_row = [weights] * len(rows)
        if self.job.has_gaps:
            filled = zip(*(one.filled(rows) for _, one, _ in asked), strict=True)
            by_row = [[*map(mul, weights, has)] for has in filled]
        dots, lengths = [], []
        for row, theirs, counted in zip(rows, vectors, by_row, strict=True):
            dot, length = self.products(ours, theirs, counted)
            if not length:
                self.refuse(query, row)
            dots.append(dot)
            lengths.append(length)
        one = max(lengths, default=1) ** 2 << SPARE_BITS
        return [
            one - one * dot * abs(dot) // length if length else None
            for dot, length in zip(dots, lengths, strict=True)
        ], one

    def products(self, a: Sequence[int], b: Sequence[int], weights: list[int]) -> tuple[int, int]:
        """The dot product, and the product of the squared lengths."""
        of_a, of_b = [*map(mul, a, weights)], [*map(mul, b, weights)]
        ab, aa, bb = sum(map(mul, of_a, b)), sum(map(mul, of_a, a)), sum(map(mul, of_b, b))
        if not self.is_centred:
            return ab, aa * bb
        count, total_a, total_b = sum(weights), sum(of_a), sum(of_b)
        return count * ab - total_a * total_b, (count * aa - total_a**2) * (count * bb - total_b**2)

    def refuse(self, query: int, row: int) -> None:
        """A pair with no angle stops the job if either has no direction, and no gap to blame."""
        job = self.job
        if all(one.filled is None or one.filled[query] for one in job.queries):
            refuse_unmeasurable(job.name(query), job.point(query), self.scaling, job.method)
        if all(one.filled is None or one.filled[row] for one in job.dataset.features):
            name = f"Row {job.dataset.name(row)}"
            refuse_unmeasurable(name, job.dataset.point(row), self.scaling, job.method)


class OverlapRuler(KeyRuler):
    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        one = len(self.job.dimensions) ** 2 << SPARE_BITS
        if not (asked := self.asked(query)):
            return [None] * len(rows), one
        ours = [own for _, _, own in asked]
        vectors = zip(*(dimension.of_rows(rows) for _, dimension, _ in asked), strict=True)
        filled = zip(*(dimension.filled(rows) for _, dimension, _ in asked), strict=True)
        keys: list[int | None] = []
        for theirs, has in zip(vectors, filled, strict=True):
            differing = sum(compress(map(ne, ours, theirs), has))
            either = differing + sum(map(bool, compress(theirs, ours)))
            keys.append(one * differing // max(either, 1) if any(has) else None)
        return keys, one


class ListRuler(KeyRuler):
    """The distances are in the table, so there is only the right cell to find."""

    @cached_property
    def one(self) -> int:
        return max(dimension.unit for dimension in self.job.dimensions)

    @cached_property
    def query_gaps(self) -> dict[int, int]:
        return _first_gaps([dimension.queries.filled for dimension in self.job.dimensions])

    @cached_property
    def row_gaps(self) -> dict[int, int]:
        return _first_gaps([dimension.rows.filled for dimension in self.job.dimensions])

    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        dimensions = self.job.dimensions
        if query in self.query_gaps:
            dimension = dimensions[self.query_gaps[query]]
            return dimension.of_rows(rows), dimension.unit
        own = [value * (self.one // dimension.unit) for _, dimension, value in self.asked(query)]
        return [own[self.row_gaps[row]] if row in self.row_gaps else None for row in rows], self.one


RULERS: dict[Geometry | None, Callable[[Job, Scaling], Ruler]] = {
    Geometry.POWERS: TermRuler,
    Geometry.MEAN: TermRuler,
    Geometry.LARGEST: TermRuler,
    Geometry.MISMATCHES: TermRuler,
    Geometry.ANGLE: Protractor,
    Geometry.CENTRED_ANGLE: Protractor,
    Geometry.OVERLAP: OverlapRuler,
    Geometry.LISTED: ListRuler,
}


def rulers_of(job: Job) -> Callable[[int], Ruler]:
    """Gives the ruler for a query. Queries that are scaled alike share one."""

    @lru_cache(maxsize=512)
    def ruler(query: int) -> Ruler:
        scaling = job.scaling_for(query)
        return (CoreRuler if job.needs_fractions(scaling) else RULERS[job.geometry])(job, scaling)

    piles = job.piles
    if piles is None or not piles.refitted:
        return lambda query: ruler(0)
    return lambda query: ruler(piles.members[piles.of_row[query]][0])


def _step_term(dimension: Dimension, scale: FeatureScale, exponent: Fraction) -> Fraction:
    """What a difference of one step adds to the total."""
    if dimension.nominal:
        return scale.weight
    if exponent % 2 == 0:
        return scale.weight * power(scale.stretch_squared / dimension.unit**2, exponent / 2)
    return scale.weight * power(scale.stretch / dimension.unit, exponent)


def _first_gaps(columns: Sequence[Sequence[bool] | None]) -> dict[int, int]:
    """For each point that has a gap, the place of the first column that has it."""
    gaps: dict[int, int] = {}
    for place, filled in enumerate(columns):
        flags, point = [] if filled is None else as_list(filled), -1
        for _ in range(flags.count(False)):
            point = flags.index(False, point + 1)
            gaps.setdefault(point, place)
    return gaps


@lru_cache(maxsize=1 << 16)
def _fine_power(gap: int, numerator: int, denominator: int) -> int:
    return int(power(Fraction(gap), Fraction(numerator, denominator)) * FINE)
