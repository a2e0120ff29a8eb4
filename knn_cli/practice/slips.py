"""The common slips. Each redoes a distance the wrong way, to see if it gives the student's."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import product
from typing import cast

from knn_cli.core.dataset import Point, Row
from knn_cli.core.scaling import fit_scaling, scaled
from knn_cli.core.working import Working
from knn_cli.maths.exact import ZERO, power, rounded, truncated
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.metric import Measurement, pair_up
from knn_cli.metrics.terms import TermMetric
from knn_cli.practice.attempt import Answer, Written
from knn_cli.scales import SCALES, UNSCALED, Scaling
from knn_cli.weightings import UNIFORM

OTHER_DEVIATION = {"zscore": "zscore-sample", "zscore-sample": "zscore"}
MOST_ROWS_CONFUSED = 30


class Kind(StrEnum):
    NO_ROOT = "no-root"
    SIMILARITY = "similarity"
    DROPPED_TERM = "dropped-term"
    NOT_SQUARED = "not-squared"
    NEGATIVE_SQUARE = "negative-square"
    KEPT_SIGN = "kept-sign"
    DOUBLED = "doubled"
    UNSCALED_QUERY = "unscaled-query"
    UNSCALED = "unscaled"
    OTHER_DEVIATION = "other-sd"
    OTHER_METRIC = "other-metric"
    OTHER_ROW = "other-row"
    EARLY_ROUNDING = "early-rounding"
    TOO_COARSE = "too-coarse"
    NOT_DIVIDED = "not-divided"
    UNWEIGHTED = "unweighted"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Slip:
    """`about` names a feature, a row or a metric. `places` is how far a rounding went."""

    kind: Kind
    about: str = ""
    places: int = 0


def diagnose(
    working: Working, row: Row, written: Written, value_of: Callable[[Measurement], Fraction]
) -> Slip:
    """`value_of` is what the student means to write down: usually the distance."""
    redo = Redo(working, row)
    # A shortcut such as the similarity can only be taken from a measurement of the same kind.
    values = (
        (
            slip,
            value_of(wrong) if type(wrong) is type(redo.right) and wrong.terms else wrong.distance,
        )
        for slip, wrong in redo.slips()
    )
    fitting = [(value != written.value, slip) for slip, value in values if written.points_to(value)]
    # A slip that gives the very number beats one that only rounds to it.
    return min(fitting, key=lambda fit: fit[0])[1] if fitting else Slip(Kind.UNKNOWN)


def diagnose_mean(working: Working, answer: Answer) -> Slip | None:
    if not isinstance(answer, Written):
        return None
    plain = working.revote(replace(working.method, weights=UNIFORM)).decision.prediction
    wrongs = {Kind.NOT_DIVIDED: working.weighted_sum, Kind.UNWEIGHTED: cast(Fraction, plain)}
    return next((Slip(kind) for kind, wrong in wrongs.items() if answer.points_to(wrong)), None)


Slips = Iterator[tuple[Slip, Measurement]]


class Redo:
    def __init__(self, working: Working, row: Row) -> None:
        self.working, self.row, self.method = working, row, working.method
        metric = working.method.metric
        self.right = cast(Measurement, metric.measure(row.point, working.query, working.scaling))
        self.differences = [ZERO] * len(row.point)
        if isinstance(metric, TermMetric):
            for pair in pair_up(row.point, working.query, working.scaling):
                self.differences[pair.place] = metric.difference(pair) * pair.scale.stretch
        self.has_root = self.right.exponent != 1

    def slips(self) -> Slips:
        """The likeliest first."""
        if isinstance(self.right, Angle):
            yield Slip(Kind.SIMILARITY), as_it_is(self.right.similarity)
        elif isinstance(self.method.metric, TermMetric):
            yield from self._no_root()
            yield from self._dropped_term()
            yield from self._not_squared()
            yield from self._kept_signs()
        yield from self._scaling_slips()
        yield from self._other_metric()
        yield from self._other_row()
        yield from self._early_rounding()

    def _with_terms(self, terms: Iterable[Fraction]) -> Measurement:
        return replace(self.right, total=abs(cast(TermMetric, self.method.metric).gathered(terms)))

    def _between(
        self, row: Point, query: Point, scaling: Scaling | None = None
    ) -> list[Measurement]:
        found = self.method.metric.measure(row, query, scaling or (UNSCALED,) * len(row))
        return [found] if found else []

    def _no_root(self) -> Slips:
        if self.has_root:
            yield Slip(Kind.NO_ROOT), as_it_is(self.right.total)

    def _dropped_term(self) -> Slips:
        terms = self.right.terms
        for at, name in enumerate(self.working.dataset.feature_names):
            if terms[at] and len(terms) > 1:
                yield Slip(Kind.DROPPED_TERM, name), self._with_terms(terms[:at] + terms[at + 1 :])

    def _not_squared(self) -> Slips:
        if not self.has_root:
            return
        sizes = [abs(gap) for gap in self.differences]
        for gaps in (self.differences, [-gap for gap in self.differences], sizes):
            yield Slip(Kind.NOT_SQUARED), as_it_is(sum(gaps, ZERO))
            yield Slip(Kind.NOT_SQUARED), self._with_terms(gaps)
        if self.right.exponent == 2:
            yield Slip(Kind.DOUBLED), self._with_terms(2 * size for size in sizes)

    def _kept_signs(self) -> Slips:
        """(-9)² taken as -81, whichever way round the student subtracted."""
        slip = Slip(Kind.NEGATIVE_SQUARE if self.right.exponent == 2 else Kind.KEPT_SIGN)
        pairs = list(zip(self.differences, self.right.terms, strict=True))
        for way in (1, -1):
            terms = [-term if way * gap < 0 else term for gap, term in pairs]
            yield slip, self._with_terms(terms)
            if not self.has_root:
                yield slip, as_it_is(sum(terms, ZERO))

    def _scaling_slips(self) -> Slips:
        working, point, scale = self.working, self.row.point, self.method.scale_in_use
        if not self.method.is_scaled:
            return
        for wrong in self._between(scaled(point, working.scaling), working.query):
            yield Slip(Kind.UNSCALED_QUERY), wrong
        for wrong in self._between(point, working.query):
            yield Slip(Kind.UNSCALED), wrong
        if scale.name in OTHER_DEVIATION:
            other = fit_scaling(
                working.dataset, replace(self.method, scale=SCALES[OTHER_DEVIATION[scale.name]])
            )
            for wrong in self._between(point, working.query, other):
                yield Slip(Kind.OTHER_DEVIATION), wrong

    def _other_metric(self) -> Slips:
        working = self.working
        for metric in (METRICS["euclidean"], METRICS["manhattan"], METRICS["chebyshev"]):
            if wrong := metric.measure(self.row.point, working.query, working.scaling):
                yield Slip(Kind.OTHER_METRIC, metric.name.title()), wrong

    def _other_row(self) -> Slips:
        """In a long table, or among Hamming's few counts, some row would match by chance."""
        is_small = len(self.working.dataset) <= MOST_ROWS_CONFUSED
        if is_small and self.method.metric != METRICS["hamming"]:
            for other in self.working.ranking:
                yield Slip(Kind.OTHER_ROW, other.row.name), other.measurement

    def _early_rounding(self) -> Slips:
        row, query = (
            scaled(point, self.working.scaling) for point in (self.row.point, self.working.query)
        )
        for places, shorten in product((4, 3, 2, 1, 0), (rounded, truncated)):
            wrongs = self._between(
                _shortened(row, shorten, places), _shortened(query, shorten, places)
            )
            if isinstance(self.method.metric, TermMetric):
                gaps = (abs(shorten(gap, places)) for gap in self.differences)
                wrongs += [
                    self._with_terms(power(gap, self.right.exponent) for gap in gaps),
                    self._with_terms(shorten(term, places) for term in self.right.terms),
                    self._with_terms([shorten(self.right.total, places)]),
                ]
            # Rounding that moves a distance this far is nothing a person would have done.
            for wrong in wrongs:
                if abs(wrong.distance - self.right.distance) <= self.right.distance / 4:
                    yield Slip(Kind.EARLY_ROUNDING, places=places), wrong


def as_it_is(distance: Fraction) -> Measurement:
    return Measurement(distance)


def _shortened(point: Point, shorten: Callable[[Fraction, int], Fraction], places: int) -> Point:
    return tuple(
        shorten(value, places) if isinstance(value, Fraction) else value for value in point
    )
