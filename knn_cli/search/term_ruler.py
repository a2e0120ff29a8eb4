"""The ruler for sums of powers, means and maxima."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import compress
from operator import mul

from knn_cli.maths.exact import CARRIED, ONE, ZERO, Approximation, power
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import FeatureScale, Scaling
from knn_cli.search.dimensions import Dimension
from knn_cli.search.job import Job
from knn_cli.search.ruler import SPARE_BITS, KeyRuler, Keys

# Irrational numbers are multiplied by this before their fraction is dropped.
FINE: int = 10**CARRIED.prec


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


def _step_term(dimension: Dimension, scale: FeatureScale, exponent: Fraction) -> Fraction:
    """What a difference of one step adds to the total."""
    if dimension.nominal:
        return scale.weight
    if exponent % 2 == 0:
        return scale.weight * power(scale.stretch_squared / dimension.unit**2, exponent / 2)
    return scale.weight * power(scale.stretch / dimension.unit, exponent)


@lru_cache(maxsize=1 << 16)
def _fine_power(gap: int, numerator: int, denominator: int) -> int:
    return int(power(Fraction(gap), Fraction(numerator, denominator)) * FINE)
