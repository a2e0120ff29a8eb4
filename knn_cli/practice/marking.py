"""Marking an attempt step by step, with credit for steps that follow from an earlier slip."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple, cast

from knn_cli.core.dataset import Row
from knn_cli.core.ranking import rank
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import ANY_COURSE, Attempt, Prediction, Stage, Standard, Written
from knn_cli.practice.conventions import Convention, FairVotes, voted_by
from knn_cli.practice.diagnosis import Distances, diagnose_answer
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.replies import read_answer, read_rows, read_score, read_written
from knn_cli.practice.slips import Slip, SlipKind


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
            if not marks.slips:
                self.so_far = Attempt({**self.so_far.distances, **given})
            return Judgement(not marks.slips, marks.distances[0].slip, marks.conventions)
        if stage is Stage.NEIGHBOURS:
            attempt = replace(self.so_far, neighbours=read_rows(reply, working.dataset))
        else:
            attempt = replace(self.so_far, answer=read_answer(reply, working.dataset))
        marks = mark(working, attempt, exercise.standard)
        step = cast(StepMark, marks.answer or marks.neighbours)
        if is_right := step.verdict is not Verdict.WRONG:
            self.so_far = attempt
        return Judgement(is_right, step.slip)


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
    distances = Distances(working, attempt, standard)
    if distances.shortcut.convention:
        conventions.append(distances.shortcut.convention)
    slips = distances.slips()
    marks = tuple(
        DistanceMark(row, distances.true[row], written, distances.expected[row], slips.get(row))
        for row, written in distances.given.items()
    )
    is_rounded = any(not (mark.slip or mark.written.matches(mark.expected)) for mark in marks)
    if is_rounded and all(slip.kind is not SlipKind.EARLY_ROUNDING for slip in slips.values()):
        conventions.append(Convention.ROUNDED_FIGURES)

    true_working = replace(working, ranking=rank(distances.true.items()))
    own_working = _by_own_distances(distances) if marks else true_working
    truly = FairVotes(true_working, standard, takes_any_tie_rule=not standard.is_stated)
    # A sheet states a tie rule only if the true distances tie. The student's own may tie anyway.
    has_tie_rule = standard.is_stated and working.decision.distance_tie
    theirs = FairVotes(own_working, standard, takes_any_tie_rule=not has_tie_rule)
    neighbours = answer = None
    if attempt.neighbours is not None:
        way = truly.way_to_neighbours(attempt.neighbours)
        follows = theirs.way_to_neighbours(attempt.neighbours) is not None
        neighbours = StepMark(way is not None, follows)
        conventions += way or []
    if attempt.answer is not None:
        chosen = attempt.neighbours if neighbours and neighbours.is_right else None
        way = truly.way_to_answer(attempt.answer, chosen)
        own_way = theirs.way_to_answer(attempt.answer, attempt.neighbours, only_chosen=True)
        # A weighted mean from distances that were rightly rounded differs a little, and is right.
        is_sound = not slips and chosen == attempt.neighbours
        is_same_mean = is_sound and working.decision.votes is None and own_way is not None
        answer = StepMark(way is not None or is_same_mean, own_way is not None)
        if answer.verdict is Verdict.WRONG:
            own_vote = voted_by(own_working, attempt.neighbours or frozenset()) or own_working
            answer = _wrong_answer(attempt.answer, working, own_vote, standard)
        # If the neighbours were named, their own mark has already said how a tie for them went.
        conventions += [how for how in way or [] if chosen is None or how is Convention.TIED_VOTE]
    return Marks(working, attempt, marks, neighbours, answer, tuple(dict.fromkeys(conventions)))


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


def _by_own_distances(distances: Distances) -> Working:
    """The working by the student's own distances, and by the true ones where they gave none."""
    measured = {row: Measurement(true.distance) for row, true in distances.true.items()}
    for row, written in distances.given.items():
        measured[row] = Measurement(abs(distances.shortcut.distance_from(written.value)))
    working = replace(distances.working, ranking=rank(measured.items()))
    return working.revote(working.method)


def _wrong_answer(answer: Prediction, true: Working, own: Working, standard: Standard) -> StepMark:
    """A slip may have been made on the true neighbours, or on the student's own."""
    slip = diagnose_answer(true, answer, standard) or diagnose_answer(own, answer, standard)
    mean = cast(Fraction, true.decision.prediction)
    is_round_figure = isinstance(answer, Written) and not slip and answer.is_round_figure_for(mean)
    return StepMark(is_round_figure, is_round_figure, slip)
