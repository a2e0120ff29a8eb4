"""Marking an attempt step by step, with credit for steps that follow from an earlier slip."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction

from knn_cli.core.dataset import Row
from knn_cli.core.measuring import measure_rows
from knn_cli.core.ranking import Ranking, rank
from knn_cli.core.working import Working
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import Attempt, Written
from knn_cli.practice.conventions import (
    Convention,
    Shortcut,
    shortcut_used,
    way_to_answer,
    way_to_neighbours,
)
from knn_cli.practice.slips import Kind, Slip, as_it_is, diagnose, diagnose_mean

# Figures carried to this many places, as `explain` prints them, are not rounded too early.
FAIR_PLACES = 3


class Verdict(StrEnum):
    RIGHT = "right"
    FOLLOWS = "follows"
    WRONG = "wrong"


@dataclass(frozen=True)
class DistanceMark:
    """`expected` is the distance, or what stands for it under the student's shortcut."""

    row: Row
    measurement: Measurement
    written: Written
    expected: Fraction
    slip: Slip | None


@dataclass(frozen=True)
class StepMark:
    """A step can be right without following from the student's earlier work, and the reverse."""

    is_right: bool
    follows: bool
    slip: Slip | None = None

    @property
    def verdict(self) -> Verdict:
        return (
            Verdict.RIGHT if self.is_right else Verdict.FOLLOWS if self.follows else Verdict.WRONG
        )


@dataclass(frozen=True)
class Marks:
    """A step that the student left out has no mark."""

    working: Working
    attempt: Attempt
    distances: tuple[DistanceMark, ...]
    neighbours: StepMark | None
    answer: StepMark | None
    conventions: tuple[Convention, ...]

    @property
    def slips(self) -> list[DistanceMark]:
        return [mark for mark in self.distances if mark.slip]

    @property
    def first_wrong_step(self) -> str | None:
        later = {"neighbours": self.neighbours, "answer": self.answer}
        wrong = (step for step, mark in later.items() if mark and not mark.is_right)
        return "distances" if self.slips else next(wrong, None)


def mark(working: Working, attempt: Attempt, *, shortcuts: bool = True) -> Marks:
    """The working's ranking must reach past k by as many rows as the attempt has distances.

    A quiz allows no `shortcuts`: it sees one value at a time, and asks for the distance itself.
    """
    conventions: list[Convention] = []
    if _is_sorted_list(working, attempt):
        rows = (ranked.row.index for ranked in working.ranking)
        attempt = replace(
            attempt, distances=dict(zip(rows, attempt.distances.values(), strict=True))
        )
        conventions.append(Convention.SORTED)
    named = map(working.dataset.row, sorted({*attempt.distances, *(attempt.neighbours or ())}))
    true = {ranked.row: ranked.measurement for ranked in working.ranking}
    true.update(measure_rows(named, working.query, working.scaling, working.method))
    given = {
        row: attempt.distances[row.index]
        for row in _in_file_order(true)
        if row.index in attempt.distances
    }

    shortcut = (
        shortcut_used([(given[row], true[row]) for row in given], working.method)
        if shortcuts
        else None
    )
    distances = tuple(
        _mark_distance(working, row, true[row], given[row], shortcut) for row in given
    )
    conventions += [shortcut.convention] if shortcut else []
    if any(not (one.slip or one.written.matches(one.expected)) for one in distances):
        conventions.append(Convention.ROUNDED_FIGURES)

    truly = replace(working, ranking=_ranking(true))
    theirs = replace(working, ranking=_as_written(true, distances, shortcut))
    neighbours = answer = None
    if attempt.neighbours is not None:
        way = way_to_neighbours(attempt.neighbours, truly)
        neighbours = StepMark(
            way is not None, way_to_neighbours(attempt.neighbours, theirs) is not None
        )
        conventions += way or []
    if attempt.answer is not None:
        chosen = attempt.neighbours if neighbours and neighbours.is_right else None
        way = way_to_answer(attempt.answer, truly, chosen)
        follows = (
            way_to_answer(attempt.answer, theirs, attempt.neighbours, only_chosen=True) is not None
        )
        # A weighted mean from distances that were rightly rounded differs a little, and is right.
        is_sound = not any(one.slip for one in distances) and chosen == attempt.neighbours
        is_right = way is not None or (follows and is_sound and working.decision.votes is None)
        answer = StepMark(
            is_right, follows, None if is_right else diagnose_mean(working, attempt.answer)
        )
        conventions += [one for one in way or [] if chosen is None or one is Convention.TIED_VOTE]
    return Marks(working, attempt, distances, neighbours, answer, tuple(dict.fromkeys(conventions)))


def _is_sorted_list(working: Working, attempt: Attempt) -> bool:
    """Whether the student copied out their ranking. Two rows swapped is more likely a slip."""
    if not attempt.is_unnamed:
        return False
    pairs = list(zip(attempt.distances.values(), working.ranking, strict=True))
    moved = sum(ranked.row.index != place for place, ranked in enumerate(working.ranking))
    in_place = all(
        attempt.distances[one.row.index].matches(one.measurement.distance)
        for one in working.ranking
    )
    return (
        moved > 2
        and not in_place
        and all(written.matches(one.measurement.distance) for written, one in pairs)
    )


def _mark_distance(
    working: Working, row: Row, true: Measurement, written: Written, shortcut: Shortcut | None
) -> DistanceMark:
    value_of = shortcut.value_of if shortcut else lambda measurement: measurement.distance
    slip = None
    if not written.matches(value_of(true)):
        slip = diagnose(working, row, written, value_of)
        slip = None if slip.kind is Kind.EARLY_ROUNDING and slip.places >= FAIR_PLACES else slip
    elif written.places == 0 and true.distance and not _distance_meant(written, true, shortcut):
        slip = Slip(Kind.TOO_COARSE)
    return DistanceMark(row, true, written, value_of(true), slip)


def _distance_meant(written: Written, true: Measurement, shortcut: Shortcut | None) -> Fraction:
    return abs(shortcut.distance_from(written.value, true) if shortcut else written.value)


def _in_file_order(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: row.index)


def _ranking(measured: Mapping[Row, Measurement]) -> Ranking:
    return rank((row, measured[row]) for row in _in_file_order(measured))


def _as_written(
    true: Mapping[Row, Measurement], marks: Iterable[DistanceMark], shortcut: Shortcut | None
) -> Ranking:
    """The ranking by the student's own distances, and by the true ones where they gave none."""
    distances = {row: measurement.distance for row, measurement in true.items()}
    distances |= {one.row: _distance_meant(one.written, one.measurement, shortcut) for one in marks}
    return _ranking({row: as_it_is(distance) for row, distance in distances.items()})
