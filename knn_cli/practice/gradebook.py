"""Marking a whole sheet: one mark for each step that is right, or follows from earlier work."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from knn_cli.errors import InputError
from knn_cli.practice.answer_table import HandIn, Heading, headings_of
from knn_cli.practice.attempt import Attempt, Stage
from knn_cli.practice.diagnosis import UNKNOWN
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.marking import Marks, Verdict, mark, mark_score
from knn_cli.practice.replies import read_answer, read_distances, read_rows, read_score
from knn_cli.practice.slips import SlipKind

T = TypeVar("T")


@dataclass
class Paper:
    """One student's marks. A step has no verdict if it was left blank, or is `unread`."""

    hand_in: HandIn
    headings: Sequence[Heading]
    parts: dict[str, Marks] = field(default_factory=dict)
    verdicts: dict[Heading, Verdict] = field(default_factory=dict)
    unread: dict[Heading, str] = field(default_factory=dict)

    def earned(self, heading: Heading) -> bool:
        return self.verdicts.get(heading) in (Verdict.RIGHT, Verdict.FOLLOWS)

    @property
    def mark(self) -> int | None:
        return sum(map(self.earned, self.headings)) if self.hand_in.cells else None

    def headings_in(self, part: str) -> list[Heading]:
        return [heading for heading in self.headings if heading.part == part]

    @cached_property
    def slips(self) -> list[SlipKind]:
        """Each kind that was made, once."""
        steps = (step for marks in self.parts.values() for step in (*marks.slips, marks.answer))
        kinds = dict.fromkeys(step.slip.kind for step in steps if step and step.slip)
        return [kind for kind in kinds if kind is not SlipKind.UNKNOWN]

    @property
    def doubtful_parts(self) -> list[str]:
        """Any numbers at all can be followed through, so these are for the teacher to judge."""
        followed = {step.part for step in self.verdicts if self.verdicts[step] is Verdict.FOLLOWS}
        return [part for part in self.parts if part in followed and _look_made_up(self.parts[part])]

    def read(self, heading: Heading, reader: Callable[[str], T]) -> T | None:
        text = self.hand_in.cells.get(heading)
        try:
            return reader(text) if text else None
        except InputError as error:
            self.unread[heading] = error.message
            return None


def _look_made_up(marks: Marks) -> bool:
    """Whether the distances fit no slip, but for one that may be right by luck."""
    unknown = [mark.slip for mark in marks.distances].count(UNKNOWN)
    return unknown >= max(len(marks.distances) - 1, 2)


def mark_paper(hand_in: HandIn, headings: Sequence[Heading]) -> Paper:
    asked = headings_of(hand_in.version)
    paper = Paper(hand_in, [heading for heading in headings if heading in asked])
    if hand_in.cells:
        for number, exercise in enumerate(hand_in.version.exercises, start=1):
            _mark_exercise(paper, number, exercise)
    return paper


def _mark_exercise(paper: Paper, number: int, exercise: Exercise) -> None:
    if not any(heading.number == number for heading in paper.headings):
        return
    answers = [_mark_part(paper, number, exercise, part) for part in range(len(exercise.parts))]
    heading = Heading(number, "", Stage.SCORE)
    score = paper.read(heading, lambda text: read_score(text, len(exercise.table)))
    if score is not None:
        paper.verdicts[heading] = mark_score(exercise, score, answers).verdict


def _mark_part(paper: Paper, number: int, exercise: Exercise, part: int) -> object:
    """Gives the student's answer, which a later score may follow from."""
    working, letter = exercise.parts[part], exercise.letter(part)
    table = working.dataset
    distances, neighbours, answer = (
        Heading(number, exercise.letter(exercise.measured_in(part)), Stage.DISTANCES),
        Heading(number, letter, Stage.NEIGHBOURS),
        Heading(number, letter, Stage.ANSWER),
    )
    if not paper.headings_in(answer.part):
        return None
    attempt = replace(
        paper.read(distances, lambda text: read_distances(text, table)) or Attempt(),
        neighbours=paper.read(neighbours, lambda text: read_rows(text, table)),
        answer=paper.read(answer, lambda text: read_answer(text, table)),
    )
    marks = mark(working, attempt, exercise.standard)
    if distances.letter != letter:
        marks = replace(marks, distances=())  # They were marked in an earlier part.
    elif marks.distances:
        is_right = not marks.slips and len(marks.distances) == len(working.ranking)
        paper.verdicts[distances] = Verdict.RIGHT if is_right else Verdict.WRONG
    for heading, step in ((neighbours, marks.neighbours), (answer, marks.answer)):
        if step:
            paper.verdicts[heading] = step.verdict
    paper.parts[answer.part] = marks
    return attempt.answer


def commonest_slips(papers: Iterable[Paper]) -> Mapping[SlipKind, int]:
    """How many students made each."""
    return dict(Counter(kind for paper in papers for kind in paper.slips).most_common())
