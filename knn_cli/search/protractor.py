"""The ruler for the angle between two points."""

import math
from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from knn_cli.core.measuring import refuse_unmeasurable
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import Scaling
from knn_cli.search.job import Job
from knn_cli.search.ruler import SPARE_BITS, KeyRuler, Keys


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
