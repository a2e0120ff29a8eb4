"""Marking an attempt step by step, with credit for steps that follow from an earlier slip."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple, cast

from knn_cli.core.dataset import Row
from knn_cli.core.measuring import measure_rows
from knn_cli.core.ranking import rank
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import ANY_COURSE, Attempt, Prediction, Stage, Standard, Written
from knn_cli.practice.conventions import (
    NO_SHORTCUT,
    Convention,
    Shortcut,
    rounded_distances,
    shortcut_used,
    voted_by,
    way_to_answer,
    way_to_neighbours,
)
from knn_cli.practice.diagnosis import (
    TOO_COARSE,
    WrongValue,
    diagnose,
    diagnose_answer,
    fitting_slips,
)
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.replies import read_answer, read_rows, read_score, read_written
from knn_cli.practice.slips import Mixups, Redo, Slip, SlipKind


class Verdict(StrEnum):
    RIGHT = "right"
    FOLLOWS = "follows"
    WRONG = "wrong"


@frozen
class DistanceMark:
    """`expected` is the distance, or what stands for it under the student's shortcut."""

    row: Row
    measurement: Measurement
    written: Written
    expected: Fraction
    slip: Slip | None


@frozen
class StepMark:
    """A step can be right without following from the student's earlier work, and the reverse."""

    is_right: bool
    follows: bool
    slip: Slip | None = None

    @property
    def verdict(self) -> Verdict:
        if self.is_right:
            return Verdict.RIGHT
        return Verdict.FOLLOWS if self.follows else Verdict.WRONG


@frozen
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
    def first_wrong_step(self) -> Stage | None:
        later = {Stage.NEIGHBOURS: self.neighbours, Stage.ANSWER: self.answer}
        wrong = (stage for stage, mark in later.items() if mark and not mark.is_right)
        return Stage.DISTANCES if self.slips else next(wrong, None)


class Judgement(NamedTuple):
    is_right: bool
    slip: Slip | None = None
    conventions: Sequence[Convention] = ()


class Examiner:
    """Judges the replies to one exercise. It keeps the right ones, for later ones to build on."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.part, self.so_far = exercise, 0, Attempt()

    def begin(self, part: int) -> None:
        is_afresh = self.exercise.measured_in(part) == part
        self.part, self.so_far = part, Attempt({} if is_afresh else self.so_far.distances)

    def judge(self, stage: Stage, row: int, reply: str) -> Judgement:
        """`row` is the one that a distance is for."""
        exercise, working = self.exercise, self.exercise.parts[self.part]
        if stage is Stage.SCORE:
            return Judgement(read_score(reply, len(exercise.table)) == exercise.score())
        if stage is Stage.DISTANCES:
            given = {row: read_written(reply)}
            marks = mark(working, Attempt(given), exercise.standard)
            attempt = Attempt({**self.so_far.distances, **given})
            judgement = Judgement(not marks.slips, marks.distances[0].slip, marks.conventions)
        else:
            if stage is Stage.NEIGHBOURS:
                attempt = replace(self.so_far, neighbours=read_rows(reply, working.dataset))
            else:
                attempt = replace(self.so_far, answer=read_answer(reply, working.dataset))
            marks = mark(working, attempt, exercise.standard)
            step = cast(StepMark, marks.answer or marks.neighbours)
            judgement = Judgement(step.verdict is not Verdict.WRONG, step.slip)
        if judgement.is_right:
            self.so_far = attempt
        return judgement


def mark(working: Working, attempt: Attempt, standard: Standard = ANY_COURSE) -> Marks:
    """Marks each step twice: against the true working, and against the student's earlier steps.

    The working's ranking must reach past k by as many rows as the attempt has distances.
    """
    conventions: list[Convention] = []
    if _is_sorted_list(working, attempt):
        rows = (ranked.row.index for ranked in working.ranking)
        in_place = dict(zip(rows, attempt.distances.values(), strict=True))
        attempt = replace(attempt, distances=in_place)
        conventions.append(Convention.SORTED)
    true = _true_distances(working, attempt)
    given = {row: attempt.distances[row.index] for row in true if row.index in attempt.distances}

    mixups = Mixups(working)
    shortcut = NO_SHORTCUT if standard.is_stated else shortcut_used(given, true, mixups)
    if shortcut.convention:
        conventions.append(shortcut.convention)
    distances = _mark_distances(mixups, given, true, shortcut, standard)
    is_rounded = any(not (mark.slip or mark.written.matches(mark.expected)) for mark in distances)
    slips = {mark.slip.kind for mark in distances if mark.slip}
    if is_rounded and SlipKind.EARLY_ROUNDING not in slips:
        conventions.append(Convention.ROUNDED_FIGURES)

    truly = replace(working, ranking=rank(true.items()))
    theirs = _by_own_distances(truly, given, shortcut)
    # A sheet states a tie rule only if the true distances tie. The student's own may tie anyway.
    any_rule = standard.takes_any_tie_rule or not working.decision.distance_tie
    by_own = replace(standard, takes_any_tie_rule=any_rule)
    neighbours = answer = None
    if attempt.neighbours is not None:
        way = way_to_neighbours(attempt.neighbours, truly, standard)
        follows = way_to_neighbours(attempt.neighbours, theirs, by_own) is not None
        neighbours = StepMark(way is not None, follows)
        conventions += way or []
    if attempt.answer is not None:
        chosen = attempt.neighbours if neighbours and neighbours.is_right else None
        way = way_to_answer(attempt.answer, truly, chosen, standard)
        own_way = way_to_answer(
            attempt.answer, theirs, attempt.neighbours, by_own, only_chosen=True
        )
        # A weighted mean from distances that were rightly rounded differs a little, and is right.
        is_sound = not slips and chosen == attempt.neighbours
        is_same_mean = is_sound and working.decision.votes is None and own_way is not None
        answer = StepMark(way is not None or is_same_mean, own_way is not None)
        if answer.verdict is Verdict.WRONG:
            own = voted_by(theirs, attempt.neighbours or frozenset()) or [theirs]
            answer = _wrong_answer(attempt.answer, [working, *own], standard)
        # If the neighbours were named, their own mark has already said how a tie for them went.
        conventions += [how for how in way or [] if chosen is None or how is Convention.TIED_VOTE]
    return Marks(working, attempt, distances, neighbours, answer, tuple(dict.fromkeys(conventions)))


def _is_sorted_list(working: Working, attempt: Attempt) -> bool:
    """Whether the student copied out their ranking. Two rows swapped is more likely a slip."""
    written = attempt.distances
    true = {ranked.row.index: ranked.measurement.distance for ranked in working.ranking}
    if not attempt.is_unnamed or written.keys() != true.keys():
        return False
    moved = sum(place != row for place, row in zip(written, true, strict=True))
    in_place = all(written[row].matches(true[row]) for row in true)
    in_order = all(map(Written.matches, written.values(), true.values()))
    return moved > 2 and in_order and not in_place


def _true_distances(working: Working, attempt: Attempt) -> dict[Row, Measurement]:
    """In file order. A large table's ranking may stop short of a row that the student named."""
    true = {ranked.row: ranked.measurement for ranked in working.ranking}
    beyond = {*attempt.distances, *(attempt.neighbours or ())} - {row.index for row in true}
    rows = map(working.dataset.row, beyond)
    true.update(measure_rows(rows, working.query, working.scaling, working.method))
    return dict(sorted(true.items(), key=lambda pair: pair[0].index))


def _mark_distances(
    mixups: Mixups,
    given: Mapping[Row, Written],
    true: Mapping[Row, Measurement],
    shortcut: Shortcut,
    standard: Standard,
) -> tuple[DistanceMark, ...]:
    expected = {row: shortcut.value_of(true[row]) for row in given}
    redos = []
    for row, written in given.items():
        if not written.is_right_for(expected[row], standard.stated_places):
            redo = Redo(mixups, row, true[row])
            if not _is_fairly_rounded(redo, written, shortcut, standard):
                redos.append(redo)
    wrongs, bad_roots, unexplained = {}, {}, 0
    for redo in redos:
        written = given[redo.row]
        is_round_figure = written.is_round_figure_for(expected[redo.row])
        # Once most values fit nothing, any match would be put down to chance, so none is sought.
        is_lost = 2 * unexplained > len(redos) and not is_round_figure
        is_coarse = written.matches(expected[redo.row]) or (is_round_figure and standard.is_stated)
        fits = {TOO_COARSE: True} if is_coarse else {}
        is_root = redo.right.exponent == 2 and written.under_root == redo.right.total
        if is_root and not (is_coarse or written.value == written.under_root):
            # The working shows the right sum, so whatever else would give this number is chance.
            bad_roots[redo.row] = Slip(SlipKind.WRONG_ROOT)
            continue
        if not is_lost:
            fits |= fitting_slips(redo, written, shortcut, standard)
        if fits or not is_round_figure:
            wrongs[redo.row] = WrongValue(written, expected[redo.row], fits)
            unexplained += not fits
    slips = diagnose(wrongs, given, mixups) | bad_roots
    return tuple(
        DistanceMark(row, true[row], written, expected[row], slips.get(row))
        for row, written in given.items()
    )


def _is_fairly_rounded(
    redo: Redo, written: Written, shortcut: Shortcut, standard: Standard
) -> bool:
    """Whether the value comes of carrying as many places as the standard says are enough."""
    if written.is_coarse and not standard.is_stated:
        return False
    wanted = shortcut.distance_from(written.value)
    return any(
        written.is_right_for(shortcut.value_of(rough), standard.stated_places)
        for places in standard.carried
        for _, rough in rounded_distances(redo, places, wanted, written)
    )


def _by_own_distances(truly: Working, given: Mapping[Row, Written], shortcut: Shortcut) -> Working:
    """The working by the student's own distances, and by the true ones where they gave none."""
    if not given:
        return truly
    distances = {ranked.row: ranked.measurement.distance for ranked in truly.ranking}
    distances |= {row: abs(shortcut.distance_from(written.value)) for row, written in given.items()}
    in_file_order = sorted(distances, key=lambda row: row.index)
    ranking = rank((row, Measurement(distances[row])) for row in in_file_order)
    return replace(truly, ranking=ranking).revote(truly.method)


def _wrong_answer(answer: Prediction, votes: list[Working], standard: Standard) -> StepMark:
    """A slip may have been made on the true neighbours, or on the student's own."""
    slip = next(filter(None, (diagnose_answer(vote, answer, standard) for vote in votes)), None)
    mean = cast(Fraction, votes[0].decision.prediction)
    is_round_figure = isinstance(answer, Written) and not slip and answer.is_round_figure_for(mean)
    return StepMark(is_round_figure, is_round_figure, slip)


def mark_score(exercise: Exercise, score: int, predictions: Sequence[object]) -> StepMark:
    """For leave-one-out. `predictions` are the student's own, with None for any they left out."""
    follows = None not in predictions and score == exercise.score(predictions)
    return StepMark(score == exercise.score(), follows)
