"""The common slips. Each redoes a distance the wrong way, to see if it gives the student's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from enum import StrEnum
from fractions import Fraction
from functools import lru_cache, partial

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset, Point, Row
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling, scaled
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE, ZERO, power, rounded, square_root, truncated
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.metric import Measurement, Metric, Pair, pair_up
from knn_cli.metrics.terms import TermMetric, weights_of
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
# Rounding, or cutting short, to some number of places.
Shorten = Callable[[Fraction], Fraction]
# What was rounded, and the result.
Roundings = Iterator[tuple[str, Measurement]]


@lru_cache(maxsize=1)
def other_metrics(dataset: Dataset, asked: Metric) -> list[Metric]:
    """Nobody slips into a metric that needs a number of its own, or is of another family."""
    return [
        other
        for other in METRICS.values()
        if asked.diet is not Diet.DISTANCES
        and other != asked
        and not fields(other)
        and (other == Method().metric or other.is_length == asked.is_length)
        and not other.misfit(dataset)
    ]


@lru_cache(maxsize=1)
def _other_scalings(dataset: Dataset, method: Method) -> list[tuple[Slip, Scaling]]:
    scalings = []
    for scale in SCALES.values():
        other = replace(method, scale=scale, own_scales=())
        slip = Slip(SlipKind.OTHER_SCALE, scale.title, is_long_shot=not method.is_scaled)
        are_z_scores = isinstance(scale, ZScore) and isinstance(method.scale, ZScore)
        if are_z_scores and scale != method.scale:
            other, slip = replace(method, scale=scale), Slip(SlipKind.OTHER_DEVIATION)
        if other != method and other.is_scaled and not method.metric.own_scale:
            scalings.append((slip, fit_scaling(dataset, other)))
    return scalings


class Redo:
    """One row's distance, done over in each wrong way that its metric and method allow."""

    def __init__(
        self, working: Working, row: Row, right: Measurement, pairs: Sequence[Pair] = ()
    ) -> None:
        """`pairs` stand in for the row's and the query's own values."""
        self.working, self.row, self.right = working, row, right
        self.metric, self.scaling = working.method.metric, working.scaling
        self.pairs = [*pairs] or pair_up(row.point, working.query, working.scaling)
        self.used, self.every = weights_of(self.pairs, self.scaling)
        self.unscaled = tuple(FeatureScale(weight=scale.weight) for scale in self.scaling)

    def slips(self) -> Slips:
        """The likeliest first. Some can't be carried out on some rows, and give None."""
        if self.metric.diet is not Diet.DISTANCES:
            yield from self._weights()
            yield from self._gaps()
            yield from self._scalings()
            yield from self._words()
            yield from self._in_the_sum()
        yield from self._other_rows()

    def slips_after_rounding(self, places: int) -> Slips:
        """A student who slips has still rounded their scaled values, as anyone does."""
        pairs = self._short_values(self.pairs, partial(rounded, places=places))
        if measurement := self.metric.between(pairs, self.scaling):
            yield from Redo(self.working, self.row, measurement, pairs)._in_the_sum()

    def _in_the_sum(self) -> Slips:
        """The slips that can be made after the values are scaled."""
        yield from self._unfinished()
        yield from self._dropped_term()
        yield from self._signs_and_squares()
        for other in other_metrics(self.working.dataset, self.metric):
            yield Slip(SlipKind.OTHER_METRIC, other.title), other.between(self.pairs, self.scaling)

    def _from_terms(self, terms: Iterable[Fraction], *counts: Fraction) -> Measurement | None:
        """The distance that these terms give. `counts` stand in for `used` and `every`."""
        if not isinstance(self.metric, TermMetric):
            return None
        used, every = counts or (self.used, self.every)
        total = self.metric.evened(self.metric.gathered(terms), used, every)
        return Measurement(abs(total), (), self.right.exponent)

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
            total = metric.gathered(right.terms)
            if metric.evened(total, self.every, self.every) != total:
                yield Slip(SlipKind.NOT_DIVIDED), Measurement(total, (), right.exponent)
            elif metric.only_compares:
                yield Slip(SlipKind.MATCHES_COUNTED), Measurement(self.every - right.total)
            elif right.exponent == 1:
                yield Slip(SlipKind.EXTRA_ROOT), Measurement(right.total, (), Fraction(2))
        elif right.exponent == 1 and right.total != right.distance:
            yield Slip(SlipKind.NOT_DIVIDED), Measurement(right.total)

    def _weights(self) -> Slips:
        if not (self.working.method.feature_weights and isinstance(self.metric, TermMetric)):
            return
        right, scaling = self.right, self.scaling
        equal = tuple(replace(scale, weight=ONE) for scale in scaling)
        yield Slip(SlipKind.NO_FEATURE_WEIGHTS), self._measured(equal)
        raised = (replace(scale, weight=power(scale.weight, right.exponent)) for scale in scaling)
        yield Slip(SlipKind.WEIGHT_IN_POWER), self._measured(tuple(raised))
        counts = Fraction(len(self.pairs)), Fraction(len(scaling))
        yield Slip(SlipKind.WEIGHTS_NOT_COUNTED), self._from_terms(right.terms, *counts)

    def _gaps(self) -> Slips:
        if len(self.pairs) == len(self.scaling):
            return
        as_if_whole = self._from_terms(self.right.terms, self.every, self.every)
        yield Slip(SlipKind.GAPS_NOT_RESCALED), as_if_whole
        points = self.row.point, self.working.query
        row, query = (tuple(ZERO if cell is None else cell for cell in point) for point in points)
        yield Slip(SlipKind.GAP_AS_ZERO), self.metric.measure(row, query, self.scaling)

    def _dropped_term(self) -> Slips:
        if not 1 < len(self.pairs) <= MOST_CONFUSED:
            return
        for pair in self.pairs:
            slip = Slip(SlipKind.DROPPED_TERM, self.working.dataset.features[pair.place].name)
            if isinstance(self.metric, TermMetric):
                terms = self.right.terms
                yield slip, self._from_terms(terms[: pair.place] + terms[pair.place + 1 :])
            else:
                others = [other for other in self.pairs if other is not pair]
                yield replace(slip, is_long_shot=True), self.metric.between(others, self.scaling)

    def _signs_and_squares(self) -> Slips:
        if not isinstance(self.metric, TermMetric) or self.metric.only_compares:
            return
        exponent = self.right.exponent
        gaps = [pair.difference * pair.scale.stretch * pair.scale.weight for pair in self.pairs]
        terms = [self.right.terms[pair.place] for pair in self.pairs]
        if exponent != 1:
            yield from self._not_squared([abs(gap) for gap in gaps], "sizes")
        # A student may subtract either way round.
        for way, sign in (("row first", 1), ("query first", -1)):
            turned = [sign * gap for gap in gaps]
            signed = [-term if gap < 0 else term for gap, term in zip(turned, terms, strict=True)]
            kind = SlipKind.NEGATIVE_SQUARE if exponent == 2 else SlipKind.KEPT_SIGN
            yield Slip(kind, way), self._from_terms(signed)
            if exponent == 1:
                yield Slip(kind, f"{way}, as it is"), Measurement(sum(signed, ZERO))
            else:
                yield from self._not_squared(turned, way)
        if exponent == 2:
            yield Slip(SlipKind.DOUBLED), self._from_terms(2 * abs(gap) for gap in gaps)

    def _not_squared(self, gaps: Sequence[Fraction], way: str) -> Slips:
        yield Slip(SlipKind.NOT_SQUARED, way, way != "sizes"), Measurement(sum(gaps, ZERO))
        yield Slip(SlipKind.NOT_SQUARED, f"{way}, with a root", True), self._from_terms(gaps)

    def _scalings(self) -> Slips:
        if self.working.method.is_scaled:
            yield Slip(SlipKind.UNSCALED), self._measured(self.unscaled)
            point = scaled(self.row.point, self.scaling)
            yield Slip(SlipKind.UNSCALED_QUERY), self._measured(self.unscaled, point)
        for slip, scaling in _other_scalings(self.working.dataset, self.working.method):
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

    def _other_rows(self) -> Slips:
        """Reading the wrong row, most likely the next one.

        In a long table, or with distances that are counts, some row would always match by chance.
        """
        if len(self.working.dataset) > MOST_CONFUSED or self.metric.compares_characters:
            return
        for other in self.working.ranking:
            is_far = abs(other.row.index - self.row.index) > 1
            yield Slip(SlipKind.OTHER_ROW, other.row.name, is_far), other.measurement

    def roundings(self, places: int) -> Roundings:
        """Each distance that rounding, or cutting short, to `places` along the way could give."""
        for way in (rounded, truncated):
            shorten = partial(way, places=places)
            for first, measurement in self._rounded_at_first(shorten):
                for last, result in self._rounded_at_last(measurement, shorten):
                    yield f"{first} and {last} {way.__name__} to {places}", result

    def _rounded_at_first(self, shorten: Shorten) -> Roundings:
        """Before the terms are made: the scaled values, the means and spreads, or differences."""
        yield "nothing", self.right

        def figures(pair: Pair) -> Pair:
            centre, spread = shorten(pair.scale.centre), shorten(pair.scale.spread)
            return pair._replace(scale=FeatureScale(centre, spread**2, pair.scale.weight))

        def difference(pair: Pair) -> Pair:
            gap = shorten(pair.difference * pair.scale.stretch)
            return Pair(pair.place, gap, ZERO, self.unscaled[pair.place])

        ways = {"values": self._short_values(self.pairs, shorten)}
        is_scaled = self.working.method.is_scaled
        if is_scaled and (roughly_scaled := [*map(figures, self.pairs)]) != self.pairs:
            ways["figures"] = roughly_scaled
            ways["figures, values"] = self._short_values(roughly_scaled, shorten)
        if isinstance(self.metric, TermMetric) and (is_scaled or ways["values"] != self.pairs):
            ways["differences"] = [*map(difference, self.pairs)]
        for what, pairs in ways.items():
            if pairs != self.pairs and (measurement := self.metric.between(pairs, self.scaling)):
                yield what, measurement

    def _short_values(self, pairs: Sequence[Pair], shorten: Shorten) -> list[Pair]:
        """Scaled and shortened, as a student writes the values down."""
        short = []
        for place, row, query, scale in pairs:
            if isinstance(row, Fraction) and isinstance(query, Fraction):
                row, query = shorten(scale.apply(row)), shorten(scale.apply(query))
            short.append(Pair(place, row, query, self.unscaled[place]))
        return short

    def _rounded_at_last(self, measurement: Measurement, shorten: Shorten) -> Roundings:
        """After the terms are made: the terms, their sum, a similarity or the lengths."""
        yield "nothing", measurement
        terms = tuple(map(shorten, measurement.terms))
        if terms != measurement.terms and (result := self._from_terms(terms)):
            yield "terms", result
        if measurement.exponent != 1 and (total := shorten(measurement.total)) != measurement.total:
            yield "sum", replace(measurement, total=total)
        if self.metric.similarity:
            yield "similarity", Measurement(1 - shorten(1 - measurement.distance))
        if isinstance(measurement, Angle):
            squares = measurement.row_length_squared, measurement.query_length_squared
            row, query = (shorten(square_root(square)) for square in squares)
            if row and query:
                yield "lengths", Measurement(1 - measurement.total / (row * query))
