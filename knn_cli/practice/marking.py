"""Marking an attempt step by step, with credit for steps that follow from an earlier slip."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from knn_cli.core.dataset import Row
from knn_cli.core.exact import power
from knn_cli.core.method import Method, Ties
from knn_cli.core.metrics import Angle, Measurement
from knn_cli.core.ranking import Ranking, rank
from knn_cli.core.working import Decision, Working, choose, decide, measure_rows
from knn_cli.practice.attempt import Attempt, Written
from knn_cli.practice.slips import Slip, as_it_is, diagnose, unfinished


class Verdict(StrEnum):
    RIGHT = "right"
    FOLLOWS = "follows"
    WRONG = "wrong"


class Convention(StrEnum):
    """A way of working that isn't the one asked for, and is still right."""

    SQUARED = "squared-distances"
    SIMILARITY = "similarities"
    SHARE = "ties-share"
    FIRST = "ties-first"
    ALL = "ties-all"
    OWN_PICK = "own-pick-of-tied-rows"
    TIED_VOTE = "other-tied-class"


@dataclass(frozen=True)
class DistanceMark:
    row: Row
    measurement: Measurement
    written: Written
    slip: Slip | None


@dataclass(frozen=True)
class Marks:
    """A step that the student left out has no verdict."""

    working: Working
    attempt: Attempt
    distances: tuple[DistanceMark, ...]
    neighbours: Verdict | None
    answer: Verdict | None
    conventions: tuple[Convention, ...]

    @property
    def slips(self) -> list[DistanceMark]:
        return [mark for mark in self.distances if mark.slip]

    @property
    def first_wrong_step(self) -> str | None:
        steps = {"distances": bool(self.slips), "neighbours": self.neighbours is Verdict.WRONG}
        steps["answer"] = self.answer not in (None, Verdict.RIGHT)
        return next((step for step, wrong in steps.items() if wrong), None)

    @property
    def stops_short(self) -> bool:
        return bool({Convention.SQUARED, Convention.SIMILARITY} & set(self.conventions))


def mark(working: Working, attempt: Attempt, *, roots_needed: bool = False) -> Marks:
    """The working's ranking must reach past k by as many rows as the attempt has distances.

    A quiz sets `roots_needed`: it sees one value at a time, and asks for the distance itself.
    """
    method = working.method
    rows = map(working.dataset.row, sorted({*attempt.distances, *(attempt.neighbours or ())}))
    measured = dict(measure_rows(rows, working.query, working.scaling, method))
    given = {row: true for row, true in measured.items() if row.index in attempt.distances}
    stops_short = not roots_needed and _stops_short(
        [(attempt.distances[row.index], true) for row, true in given.items()]
    )
    distances = tuple(
        _mark_distance(working, row, true, attempt.distances[row.index], stops_short)
        for row, true in given.items()
    )
    conventions = []
    if stops_short:
        is_cosine = isinstance(distances[0].measurement, Angle)
        conventions.append(Convention.SIMILARITY if is_cosine else Convention.SQUARED)

    true = {ranked.row: ranked.measurement for ranked in working.ranking} | measured
    theirs = _as_written(true, distances, stops_short)
    neighbours, found = _mark_neighbours(attempt.neighbours, _ranking(true), theirs, method)
    answer, also_found = _mark_answer(
        working, attempt, theirs, neighbours, any(m.slip for m in distances)
    )
    conventions += found or also_found
    conventions += [one for one in also_found if one is Convention.TIED_VOTE]
    return Marks(working, attempt, distances, neighbours, answer, tuple(dict.fromkeys(conventions)))


def _stops_short(pairs: list[tuple[Written, Measurement]]) -> bool:
    """Whether squares (or similarities) were used throughout. They rank the rows just as well."""
    fits = [
        (written.matches(unfinished(true)), written.matches(true.distance))
        for written, true in pairs
    ]
    short = sum(is_short for is_short, _ in fits)
    return (True, False) in fits and (False, True) not in fits and 2 * short > len(fits)


def _mark_distance(
    working: Working, row: Row, true: Measurement, written: Written, stops_short: bool
) -> DistanceMark:
    is_right = written.matches(unfinished(true) if stops_short else true.distance)
    slip = None if is_right else diagnose(working, row, written, stops_short=stops_short)
    return DistanceMark(row, true, written, slip)


def _ranking(measured: Mapping[Row, Measurement]) -> Ranking:
    return rank(sorted(measured.items(), key=lambda pair: pair[0].index))


def _as_written(
    true: Mapping[Row, Measurement], marks: Iterable[DistanceMark], stops_short: bool
) -> Ranking:
    """The ranking by the student's own distances, and by the true ones where they gave none."""
    distances = {row: measurement.distance for row, measurement in true.items()}
    for one in marks:
        value = one.written.value
        if stops_short and isinstance(one.measurement, Angle):
            value = 1 - value
        elif stops_short:
            value = power(abs(value), 1 / one.measurement.exponent)
        distances[one.row] = abs(value)
    return _ranking({row: as_it_is(distance) for row, distance in distances.items()})


def _tie_rules(method: Method) -> Iterator[tuple[Method, list[Convention]]]:
    """The rule that was asked for, and then the others."""
    yield method, []
    for rule in Ties:
        yield replace(method, ties=rule), [Convention[rule.name]]


def _way_to(chosen: frozenset[int], ranking: Ranking, method: Method) -> list[Convention] | None:
    """The convention under which these rows are the neighbours, or None if there is none."""
    for rule, convention in _tie_rules(method):
        if chosen == {neighbour.row.index for neighbour in choose(ranking, rule)}:
            return convention
    inside = [ranked.rank for ranked in ranking if ranked.row.index in chosen]
    outside = [ranked.rank for ranked in ranking if ranked.row.index not in chosen]
    if len(chosen) == method.k and all(max(inside) <= far for far in outside):
        return [Convention.OWN_PICK] * (max(inside) in outside)
    return None


def _mark_neighbours(
    chosen: frozenset[int] | None, true: Ranking, theirs: Ranking, method: Method
) -> tuple[Verdict | None, list[Convention]]:
    if chosen is None:
        return None, []
    if (conventions := _way_to(chosen, true, method)) is not None:
        return Verdict.RIGHT, conventions
    return Verdict.WRONG if _way_to(chosen, theirs, method) is None else Verdict.FOLLOWS, []


def _decisions(
    working: Working, ranking: Ranking, chosen: frozenset[int] | None
) -> Iterator[tuple[Decision, list[Convention]]]:
    """What each accepted rule decides, and what the student's own neighbours would."""
    for rule, convention in _tie_rules(working.method):
        yield decide(working.dataset, ranking, rule), convention
    if own := rank(
        (one.row, one.measurement) for one in ranking if one.row.index in (chosen or ())
    ):
        yield decide(working.dataset, own, replace(working.method, k=len(own))), []


def _mark_answer(
    working: Working, attempt: Attempt, theirs: Ranking, neighbours: Verdict | None, slipped: bool
) -> tuple[Verdict | None, list[Convention]]:
    if (answer := attempt.answer) is None:
        return None, []
    good_pick = attempt.neighbours if neighbours is Verdict.RIGHT else None
    true = list(_decisions(working, working.ranking, good_pick))
    for decision, conventions in true:
        if _agrees(answer, decision):
            return Verdict.RIGHT, conventions
    for decision, conventions in true:
        if answer in decision.leaders:
            return Verdict.RIGHT, [*conventions, Convention.TIED_VOTE]
    own = [decision for decision, _ in _decisions(working, theirs, attempt.neighbours)]
    if not any(_agrees(answer, decision) or answer in decision.leaders for decision in own):
        return Verdict.WRONG, []
    # A weighted mean from distances that were rightly rounded differs a little, and is right.
    sound = isinstance(answer, Written) and not slipped and neighbours in (None, Verdict.RIGHT)
    return Verdict.RIGHT if sound else Verdict.FOLLOWS, []


def _agrees(answer: str | Written, decision: Decision) -> bool:
    if isinstance(answer, Written):
        return isinstance(decision.prediction, Fraction) and answer.matches(decision.prediction)
    return answer == decision.prediction
