"""The units trap: one unscaled feature can drown out all the others."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import compress
from typing import cast

from knn_cli.columns import Column, NumberColumn, TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.experiments import FEW_CELLS
from knn_cli.frozen import frozen
from knn_cli.maths.exact import power
from knn_cli.scales import MINMAX
from knn_cli.search.single import answer

DOMINANT = Fraction(9, 10)
# A value is far out if it lies this many times the width of the middle 90% beyond that middle.
FAR_OUT = 3


@frozen
class Ranges:
    """A feature's range is the most that two rows can differ in it. Text differs by at most 1."""

    features: Sequence[Column]
    widths: Sequence[Fraction]
    exponent: Fraction

    @property
    def terms(self) -> list[Fraction]:
        """The most that each feature can add to a distance, before any root is taken."""
        return [power(width, self.exponent) for width in self.widths]

    @property
    def shares(self) -> list[Fraction]:
        terms = self.terms
        whole = sum(terms) or 1
        return [term / whole for term in terms]

    @property
    def widest_first(self) -> list[Column]:
        places = sorted(range(len(self.widths)), key=self.widths.__getitem__, reverse=True)
        return [self.features[place] for place in places]

    @property
    def dominant(self) -> Column | None:
        return self.widest_first[0] if max(self.shares) > DOMINANT else None


@frozen
class UnitsCheck:
    ranges: Ranges
    scaled: Working


def check_units(working: Working) -> UnitsCheck | None:
    """Whether one feature drowns out the others, and if so the answer once they are scaled."""
    dataset, method = working.dataset, working.method
    if ranges := lopsided_ranges(dataset, method):
        return UnitsCheck(ranges, answer(dataset, working.query, replace(method, scale=MINMAX)))
    return None


def lopsided_ranges(dataset: Dataset, method: Method) -> Ranges | None:
    """The ranges, if one number feature dominates them both with and without far-out values."""
    if method.is_scaled or method.feature_weights or not method.metric.is_length:
        return None
    features, exponent = dataset.features, method.metric.exponent
    ranges = Ranges(features, [*map(width_of, features)], exponent)
    # A feature that never varies has nothing to say, so it can't be drowned out.
    if sum(map(bool, ranges.widths)) < 2 or not isinstance(ranges.dominant, NumberColumn):
        return None
    usual = Ranges(features, [*map(_usual_width, features)], exponent)
    return ranges if usual.dominant is ranges.dominant else None


def width_of(feature: Column) -> Fraction:
    if isinstance(feature, TextColumn):
        return Fraction(len(feature.labels) > 1)
    lowest, highest = feature.range
    return highest - lowest


def _usual_width(feature: Column) -> Fraction:
    """The range without far-out values, such as a slip of the keyboard or 9999 for "unknown"."""
    if isinstance(feature, TextColumn) or len(steps := _in_order(feature)) < 4:
        return width_of(feature)
    ends = max(len(steps) // 20, 1)
    if steps[ends] == steps[-1 - ends]:
        ends = 1  # Nearly every row has one value, but the few others may be what matters.
    low, high = int(steps[ends]), int(steps[-1 - ends])
    reach = FAR_OUT * (high - low)
    first = bisect_left(steps, low - reach, key=int)
    last = bisect_right(steps, high + reach, key=int) - 1
    return Fraction(int(steps[last]) - int(steps[first]), 10**feature.most_places)


def _in_order(feature: NumberColumn) -> Sequence[int]:
    steps, filled = feature.steps, feature.filled
    if len(feature) <= FEW_CELLS:
        return sorted(steps if filled is None else compress(steps, filled))
    import numpy as np

    from knn_cli.search.points import whole

    present = whole(steps) if filled is None else whole(steps).compress(filled)
    return cast(Sequence[int], np.sort(present))
