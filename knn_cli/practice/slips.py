"""The common slips. Each redoes a distance the wrong way, to see if it gives the student's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Point, Row
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling, scaled
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE, ZERO, power
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Measurement, Metric, Pair, pair_up
from knn_cli.metrics.terms import TermMetric, weights_of
from knn_cli.practice.attempt import Written
from knn_cli.scales import SCALES, FeatureScale, Scaling, ZScore

# Among more rows or features than this, one of them would explain almost any number.
MOST_CONFUSED = 30


class SlipKind(StrEnum):
    NO_ROOT = "no-root"
    EXTRA_ROOT = "extra-root"
    WRONG_ROOT = "wrong-root"
    MATCHES_COUNTED = "matches-counted"
    SIMILARITY = "similarity"
    DROPPED_TERM = "dropped-term"
    NOT_SQUARED = "not-squared"
    NEGATIVE_SQUARE = "negative-square"
    KEPT_SIGN = "kept-sign"
    DOUBLED = "doubled"
    UNSCALED_QUERY = "unscaled-query"
    UNSCALED = "unscaled"
    OTHER_DEVIATION = "other-sd"
    OTHER_SCALE = "other-scale"
    NO_FEATURE_WEIGHTS = "no-feature-weights"
    WEIGHT_IN_POWER = "weight-in-power"
    WEIGHTS_NOT_COUNTED = "weights-not-counted"
    GAPS_NOT_RESCALED = "gaps-not-rescaled"
    GAP_AS_ZERO = "gap-as-zero"
    ORDER_IGNORED = "order-ignored"
    ZEROS_COUNTED = "zeros-counted"
    OTHER_METRIC = "other-metric"
    OTHER_ROW = "other-row"
    EARLY_ROUNDING = "early-rounding"
    TOO_COARSE = "too-coarse"
    NOT_DIVIDED = "not-divided"
    DIVIDED_BY_K = "divided-by-k"
    UNWEIGHTED = "unweighted"
    OTHER_WEIGHTS = "other-weights"
    UNKNOWN = "unknown"


@frozen
class Slip:
    """`about` names the feature, row or metric concerned, or which form of the slip it is.

    A long shot has so many forms that one may fit by chance, so it must match in many digits.
    """

    kind: SlipKind
    about: str = ""
    is_long_shot: bool = False


Slips = Iterator[tuple[Slip, Measurement | None]]


class Mixups:
    """The other metrics and scalings that a student might have used by mistake."""

    def __init__(self, working: Working) -> None:
        self.working, self.dataset, self.method = working, working.dataset, working.method

    def fitted_by(self, metric: Metric, given: Mapping[Row, Written]) -> int:
        """How many of a student's values are distances by this other metric."""
        query, scaling = self.working.query, self.working.scaling
        measured = {row: metric.measure(row.point, query, scaling) for row in given}
        return sum(given[row].matches(other.distance) for row, other in measured.items() if other)

    @cached_property
    def metrics(self) -> list[Metric]:
        """Nobody slips into a metric that needs a number of its own, or is of another family."""
        asked, usual = self.method.metric, Method().metric
        if asked.diet is Diet.DISTANCES:
            return []
        return [
            other
            for other in METRICS.values()
            if other != asked
            and not fields(other)
            and (other == usual or other.is_length == asked.is_length)
            and not other.misfit(self.dataset)
        ]

    @cached_property
    def scalings(self) -> list[tuple[Slip, Scaling]]:
        method = self.method
        if method.metric.own_scale:
            return []
        scalings = []
        for scale in SCALES.values():
            other = replace(method, scale=scale, own_scales=())
            slip = Slip(SlipKind.OTHER_SCALE, scale.title, is_long_shot=not method.is_scaled)
            are_z_scores = isinstance(scale, ZScore) and isinstance(method.scale, ZScore)
            if are_z_scores and scale != method.scale:
                other, slip = replace(method, scale=scale), Slip(SlipKind.OTHER_DEVIATION)
            if other != method and other.is_scaled:
                scalings.append((slip, fit_scaling(self.dataset, other)))
        return scalings


class Redo:
    """One row's distance, done over in each wrong way that its metric and method allow."""

    def __init__(
        self, mixups: Mixups, row: Row, right: Measurement, pairs: Sequence[Pair] = ()
    ) -> None:
        """`pairs` stand in for the row's and the query's own values."""
        self.mixups, self.row, self.right = mixups, row, right
        self.working = working = mixups.working
        self.metric, self.scaling = working.method.metric, working.scaling
        self.pairs = [*pairs] or pair_up(row.point, working.query, working.scaling)

    def slips(self) -> Slips:
        """The likeliest first. Some can't be carried out on some rows, and give None."""
        if self.metric.diet is not Diet.DISTANCES:
            yield from self._weights()
            yield from self._gaps()
            yield from self._scalings()
            yield from self._words()
        yield from self.in_the_sum()
        yield from self._other_rows()

    def in_the_sum(self) -> Slips:
        """The slips that can be made after the values are scaled."""
        if self.metric.diet is not Diet.DISTANCES:
            yield from self._unfinished()
            yield from self._dropped_term()
            yield from self._signs_and_squares()
            yield from self._other_metrics()

    def from_terms(self, terms: Iterable[Fraction]) -> Measurement | None:
        """The distance that these terms give, if the rest of the sum is done correctly."""
        if not isinstance(self.metric, TermMetric):
            return None
        total = self.metric.evened(self.metric.gathered(terms), *self._used_and_every)
        return Measurement(abs(total), (), self.right.exponent)

    @cached_property
    def _used_and_every(self) -> tuple[Fraction, Fraction]:
        return weights_of(self.pairs, self.scaling)

    def scaled(self, pairs: Sequence[Pair]) -> list[Pair]:
        """With the scaling already done, as a student writes the values down."""
        return [
            Pair(pair.place, *pair.scaled, self.unscaled[pair.place])
            if pair.scale.is_scaled and not isinstance(pair.row, str)
            else pair
            for pair in pairs
        ]

    @cached_property
    def scaled_pairs(self) -> list[Pair]:
        return self.scaled(self.pairs)

    @cached_property
    def unscaled(self) -> Scaling:
        if not any(scale.is_scaled for scale in self.scaling):
            return self.scaling
        return tuple(FeatureScale(weight=scale.weight) for scale in self.scaling)

    def _measured(self, scaling: Scaling, point: Point | None = None) -> Measurement | None:
        return self.metric.measure(point or self.row.point, self.working.query, scaling)

    def _unfinished(self) -> Slips:
        right, metric = self.right, self.metric
        if right.exponent != 1:
            yield Slip(SlipKind.NO_ROOT), Measurement(right.total)
        if metric.similarity:
            yield Slip(SlipKind.SIMILARITY, metric.similarity), Measurement(1 - right.distance)
        if right.distance:
            yield Slip(SlipKind.KEPT_SIGN), Measurement(-right.distance)
        if isinstance(metric, TermMetric):
            # A metric that takes a mean evens out its sum even when there are no gaps.
            total, every = metric.gathered(right.terms), self._used_and_every[1]
            if metric.evened(total, every, every) != total:
                yield Slip(SlipKind.NOT_DIVIDED), Measurement(total, (), right.exponent)
            elif metric.only_compares:
                yield Slip(SlipKind.MATCHES_COUNTED), Measurement(every - right.total)
            elif right.exponent == 1:
                yield Slip(SlipKind.EXTRA_ROOT), Measurement(right.total, (), Fraction(2))
        elif right.exponent == 1 and right.total != right.distance:
            yield Slip(SlipKind.NOT_DIVIDED), Measurement(right.total)

    def _weights(self) -> Slips:
        if not (self.working.method.feature_weights and isinstance(self.metric, TermMetric)):
            return
        exponent = self.right.exponent
        equal = tuple(replace(scale, weight=ONE) for scale in self.scaling)
        yield Slip(SlipKind.NO_FEATURE_WEIGHTS), self._measured(equal)
        raised = tuple(replace(own, weight=power(own.weight, exponent)) for own in self.scaling)
        yield Slip(SlipKind.WEIGHT_IN_POWER), self._measured(raised)
        counts = Fraction(len(self.pairs)), Fraction(len(self.scaling))
        total = self.metric.evened(self.metric.gathered(self.right.terms), *counts)
        yield Slip(SlipKind.WEIGHTS_NOT_COUNTED), Measurement(total, (), exponent)

    def _gaps(self) -> Slips:
        if len(self.pairs) == len(self.scaling):
            return
        if isinstance(self.metric, TermMetric):
            every = self._used_and_every[1]
            total = self.metric.evened(self.metric.gathered(self.right.terms), every, every)
            yield Slip(SlipKind.GAPS_NOT_RESCALED), Measurement(total, (), self.right.exponent)
        row, query = (
            tuple(ZERO if value is None else value for value in point)
            for point in (self.row.point, self.working.query)
        )
        yield Slip(SlipKind.GAP_AS_ZERO), self.metric.measure(row, query, self.scaling)

    def _dropped_term(self) -> Slips:
        if not 1 < len(self.pairs) <= MOST_CONFUSED:
            return
        for pair in self.pairs:
            slip = Slip(SlipKind.DROPPED_TERM, self.working.dataset.features[pair.place].name)
            if isinstance(self.metric, TermMetric):
                terms = self.right.terms
                yield slip, self.from_terms(terms[: pair.place] + terms[pair.place + 1 :])
            else:
                others = [other for other in self.pairs if other is not pair]
                yield replace(slip, is_long_shot=True), self.metric.between(others, self.scaling)

    def _signs_and_squares(self) -> Slips:
        if not isinstance(self.metric, TermMetric) or self.metric.only_compares:
            return
        exponent = self.right.exponent
        gaps = [
            pair.scale.apply_to_difference(pair.difference) * pair.scale.weight
            for pair in self.pairs
        ]
        terms = [self.right.terms[pair.place] for pair in self.pairs]
        if exponent != 1:
            yield from self._not_squared([abs(gap) for gap in gaps], "sizes")
        # A student may subtract either way round.
        for way, sign in (("row first", 1), ("query first", -1)):
            signed = [
                -term if sign * gap < 0 else term for gap, term in zip(gaps, terms, strict=True)
            ]
            kind = SlipKind.NEGATIVE_SQUARE if exponent == 2 else SlipKind.KEPT_SIGN
            yield Slip(kind, way), self.from_terms(signed)
            if exponent == 1:
                yield Slip(kind, f"{way}, as it is"), Measurement(sum(signed, ZERO))
            else:
                yield from self._not_squared([sign * gap for gap in gaps], way)
        if exponent == 2:
            yield Slip(SlipKind.DOUBLED), self.from_terms(2 * abs(gap) for gap in gaps)

    def _not_squared(self, gaps: Sequence[Fraction], way: str) -> Slips:
        yield Slip(SlipKind.NOT_SQUARED, way, way != "sizes"), Measurement(sum(gaps, ZERO))
        yield Slip(SlipKind.NOT_SQUARED, f"{way}, with a root", True), self.from_terms(gaps)

    def _scalings(self) -> Slips:
        if self.working.method.is_scaled:
            yield Slip(SlipKind.UNSCALED), self._measured(self.unscaled)
            point = scaled(self.row.point, self.scaling)
            yield Slip(SlipKind.UNSCALED_QUERY), self._measured(self.unscaled, point)
        for slip, scaling in self.mixups.scalings:
            yield slip, self._measured(scaling)

    def _words(self) -> Slips:
        if self.metric.diet is Diet.YES_OR_NO:
            differ = sum(pair.row != pair.query for pair in self.pairs)
            yield Slip(SlipKind.ZEROS_COUNTED), Measurement(Fraction(differ, len(self.pairs)))
        elif isinstance(self.metric, TermMetric):
            pairs = [self._as_text(pair) for pair in self.pairs]
            if pairs != self.pairs:
                yield Slip(SlipKind.ORDER_IGNORED), self.metric.between(pairs, self.scaling)

    def _as_text(self, pair: Pair) -> Pair:
        feature = self.working.dataset.features[pair.place]
        if isinstance(feature, NumberColumn) and feature.words:
            return Pair(pair.place, str(pair.row), str(pair.query), self.unscaled[pair.place])
        return pair

    def _other_metrics(self) -> Slips:
        for other in self.mixups.metrics:
            yield Slip(SlipKind.OTHER_METRIC, other.title), other.between(self.pairs, self.scaling)

    def _other_rows(self) -> Slips:
        """Reading the wrong row, most likely the next one.

        In a long table, or with distances that are counts, some row would always match by chance.
        """
        if len(self.working.dataset) > MOST_CONFUSED or self.metric.compares_characters:
            return
        for other in self.working.ranking:
            is_far = abs(other.row.index - self.row.index) > 1
            yield Slip(SlipKind.OTHER_ROW, other.row.name, is_far), other.measurement
