"""Judging a quiz's replies one at a time, by the same standard as a sheet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from knn_cli.practice.attempt import Attempt, Stage
from knn_cli.practice.conventions import Convention
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.marking import StepMark, Verdict, mark
from knn_cli.practice.replies.one_number import read_written
from knn_cli.practice.replies.their_answer import read_answer, read_score
from knn_cli.practice.replies.their_neighbours import read_rows
from knn_cli.practice.slips import Slip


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
