"""The exercises that were drawn, as sheets for the students and a key for the teacher."""

from collections.abc import Sequence
from dataclasses import replace

from knn_cli.api import drawing
from knn_cli.api.key import key_record
from knn_cli.api.result import Result
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Lesson, Step
from knn_cli.lesson.homework.worksheet import grid_steps, question_steps, worked_steps
from knn_cli.lesson.sheet import Detail
from knn_cli.practice.exercises import Version


@frozen
class Homework:
    """Every version's exercises. A seed that `is_secret` is kept off the students' sheets."""

    versions: Sequence[Version]
    seed: int
    is_secret: bool
    source: drawing.Source
    remarks: Sequence[str]
    detail: Detail
    is_worked: bool

    @property
    def stamp(self) -> str:
        return f"Seed {self.seed}. {self.source.about or self.source.read}"

    def result(self, *, questions: bool = True, key: bool = True) -> Result:
        """Keys come after every student's questions."""

        def lesson() -> Lesson:
            pages = [*map(self._questions, self.versions)] if questions else []
            if key:
                pages += self._key()
            steps: list[Step] = []
            for first, *others in pages:
                steps += [replace(first, new_page=bool(steps)), *others]
            title = f"K-nearest neighbours: {'practice' if questions else 'key'}"
            return Lesson(title, steps, numbered=False)

        seed = self.seed if key or not self.is_secret else None
        return Result(lesson, lambda: key_record(seed, self.versions, solved=key))

    def _label(self, version: Version, stamp: str) -> str:
        is_only = len(self.versions) == 1 and not version.student
        return stamp if is_only else f"Version {version.number}. {stamp}".strip()

    def _questions(self, version: Version) -> list[Step]:
        label = self._label(version, self.source.about if self.is_secret else self.stamp)
        return question_steps(version, label, self.detail)

    def _key(self) -> list[list[Step]]:
        pages = (
            [grid_steps(self.versions, self.stamp, self.detail)] if len(self.versions) > 1 else []
        )
        if self.is_worked or not pages:
            labels = ((one, self._label(one, self.stamp)) for one in self.versions)
            pages += [worked_steps(one, label, self.detail) for one, label in labels]
        return pages
