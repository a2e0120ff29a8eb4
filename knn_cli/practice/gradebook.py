"""Marking a whole sheet: one mark for each step that is right, or follows from real work."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import prod
from typing import TypeVar

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.maths.exact import rounded
from knn_cli.practice.answer_table import HandIn, Heading, headings_of
from knn_cli.practice.attempt import USUAL_PLACES, Attempt, Stage
from knn_cli.practice.diagnosis import UNKNOWN
from knn_cli.practice.exercises import Exercise, Version
from knn_cli.practice.marking import Marks, StepMark, Verdict, mark
from knn_cli.practice.replies import read_answer, read_distances, read_rows, read_score
from knn_cli.practice.slips import SlipKind

T = TypeVar("T")
# Numbers are said to fit another sheet only if some sheet would fit by chance less often than this.
BY_CHANCE = 1 / 10_000
FEWEST_BORROWED = 4


@dataclass
class Paper:
    """One student's marks. A step has no verdict if it was left blank, or is `unread`.

    Only in a part with `real_work` does following through earn a mark. `fits` has the parts whose
    distances belong to another sheet, by the name on that sheet.
    """

    hand_in: HandIn
    headings: Sequence[Heading]
    parts: dict[str, Marks] = field(default_factory=dict)
    verdicts: dict[Heading, Verdict] = field(default_factory=dict)
    unread: dict[Heading, str] = field(default_factory=dict)
    real_work: set[str] = field(default_factory=set)
    fits: dict[str, list[str]] = field(default_factory=dict)

    def earned(self, heading: Heading) -> bool:
        verdict = self.verdicts.get(heading)
        is_real = heading.part in self.real_work
        return verdict is Verdict.RIGHT or (verdict is Verdict.FOLLOWS and is_real)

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

    @cached_property
    def unearned(self) -> list[Heading]:
        """The steps that follow, but from too little real work."""
        followed = (step for step in self.headings if self.verdicts.get(step) is Verdict.FOLLOWS)
        return [step for step in followed if not self.earned(step)]

    def read(
        self, heading: Heading, reader: Callable[[str, Dataset], T], table: Dataset
    ) -> T | None:
        text = self.hand_in.cells.get(heading)
        try:
            return reader(text, table) if text else None
        except InputError as error:
            self.unread[heading] = error.message
            return None


def _is_real_work(marks: Marks, *, asks_distances: bool) -> bool:
    """Any numbers at all can be followed through, so these must be mostly sound."""
    working = marks.working
    if asks_distances:
        return 2 * sum(mark.slip != UNKNOWN for mark in marks.distances) >= len(working.ranking)
    chosen = marks.attempt.neighbours or frozenset()
    true = {neighbour.row.index for neighbour in working.neighbours}
    return len(chosen) in (working.method.k, len(true)) and 2 * len(chosen & true) > len(chosen)


def mark_paper(hand_in: HandIn, headings: Sequence[Heading]) -> Paper:
    asked = headings_of(hand_in.version)
    paper = Paper(hand_in, [heading for heading in headings if heading in asked])
    for number, exercise in enumerate(hand_in.version.exercises, start=1):
        if hand_in.cells and any(heading.number == number for heading in paper.headings):
            _mark_exercise(paper, number, exercise)
    return paper


def _mark_exercise(paper: Paper, number: int, exercise: Exercise) -> None:
    answers = [_mark_part(paper, number, exercise, part) for part in range(len(exercise.parts))]
    heading = Heading(number, "", Stage.SCORE)
    score = paper.read(heading, read_score, exercise.table)
    if score is not None:
        follows = None not in answers and score == exercise.score(answers)
        paper.verdicts[heading] = StepMark(score == exercise.score(), follows).verdict
        steps = [step for step in paper.headings if step.number == number and step != heading]
        if 2 * sum(map(paper.earned, steps)) > len(steps):
            paper.real_work.add(heading.part)


def _mark_part(paper: Paper, number: int, exercise: Exercise, part: int) -> object:
    """Gives the student's answer, which a later score may follow from."""
    working, letter = exercise.parts[part], exercise.letter(part)
    table = working.dataset
    distances = Heading(number, exercise.letter(exercise.measured_in(part)), Stage.DISTANCES)
    neighbours = Heading(number, letter, Stage.NEIGHBOURS)
    answer = Heading(number, letter, Stage.ANSWER)
    if not paper.headings_in(answer.part):
        return None
    attempt = replace(
        paper.read(distances, read_distances, table) or Attempt(),
        neighbours=paper.read(neighbours, read_rows, table),
        answer=paper.read(answer, read_answer, table),
    )
    marks = mark(working, attempt, exercise.standard)
    if _is_real_work(marks, asks_distances=distances in paper.headings):
        paper.real_work.add(answer.part)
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


def find_borrowed(papers: Sequence[Paper]) -> None:
    """Fills in `fits`, wherever a student's distances fit another sheet too well for chance.

    All of a set but one must fit, row for row, and the set must make no sense for their own sheet.
    """
    versions = {paper.hand_in.version.number: paper.hand_in.version for paper in papers}
    sheets_with = _sheets_by_distance(versions.values())
    uses = Counter((part, value) for (part, _, value), found in sheets_with.items() for _ in found)
    for paper in papers:
        chances: dict[int, dict[str, float]] = defaultdict(dict)
        for part, marks in paper.parts.items():
            if part in paper.real_work or len(marks.distances) < FEWEST_BORROWED:
                continue
            shares = defaultdict(list)
            for given in marks.distances:
                value = rounded(given.written.value, USUAL_PLACES)
                share = uses[part, value] / (len(versions) * len(marks.working.ranking))
                for number in sheets_with.get((part, given.row.index, value), ()):
                    shares[number].append(share)
            for number, matched in shares.items():
                if (misses := len(marks.distances) - len(matched)) <= 1:
                    chances[number][part] = prod(matched) * len(marks.distances) ** misses
        chances.pop(paper.hand_in.version.number, None)
        paper.fits = {
            versions[number].name: [*by_part]
            for number, by_part in chances.items()
            if prod(by_part.values()) * len(versions) < BY_CHANCE
        }


def _sheets_by_distance(versions: Iterable[Version]) -> dict[tuple[str, int, Fraction], set[int]]:
    """Which versions have each true distance, by part and row."""
    sheets = defaultdict(set)
    for version in versions:
        for number, exercise in enumerate(version.exercises, start=1):
            for at, working in enumerate(exercise.parts):
                for ranked, places in product(working.ranking, (1, USUAL_PLACES)):
                    value = rounded(ranked.measurement.distance, places)
                    part = f"{number}{exercise.letter(at)}"
                    sheets[part, ranked.row.index, value].add(version.number)
    return sheets


def commonest_slips(papers: Iterable[Paper]) -> Mapping[SlipKind, int]:
    """How many students made each."""
    return dict(Counter(kind for paper in papers for kind in paper.slips).most_common())
