"""The quiz at the keyboard: ask for each step, mark it as `mark` would, and hint once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from knn_cli.api.common.result import Interface
from knn_cli.cli.streams import ask
from knn_cli.errors import InputError
from knn_cli.lesson import exercises as says
from knn_cli.lesson.blocks import Block, Paragraph, notice, strong
from knn_cli.lesson.exercises import TITLES, closing, scene, sheets_of, task
from knn_cli.lesson.explain.distances import introduction
from knn_cli.lesson.sheet import Detail
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.marking import Examiner
from knn_cli.render.terminal.screen import Terminal

TRIES = 2
# After this many whole sets of right distances, typing more of them teaches nothing.
ENOUGH_SETS = 2


@dataclass
class Quiz:
    terminal: Terminal
    detail: Detail
    interface: Interface
    sets_right: int = 0

    def run(self, exercises: Sequence[Exercise], stamp: str) -> None:
        self._say(says.rules(stamp))
        tries: list[int | None] = []
        with suppress(EOFError):
            for number, exercise in enumerate(exercises, start=1):
                title = f"Exercise {number} of {len(exercises)}: {TITLES[exercise.theme]}"
                self.terminal.print([[], *self.terminal.heading("", title)])
                for tried in self._exercise(exercise, is_first=number == 1):
                    tries.append(tried)
        self._say_apart(*says.score(tries).blocks)

    def _exercise(self, exercise: Exercise, *, is_first: bool) -> Iterator[int | None]:
        examiner = Examiner(exercise)
        self._say(*scene(exercise, self.detail))
        if exercise.query is None:
            self._say(Paragraph(task(exercise, 0)))
        for part, sheet in enumerate(sheets_of(exercise, self.detail)):
            told = f"Hide {sheet.query_name}." if exercise.query is None else task(exercise, part)
            self._say_apart(Paragraph(strong(told)))
            examiner.begin(part)
            stages = exercise.stages(part)
            if is_first and part == 0:
                self._say(*introduction(sheet))
            if Stage.DISTANCES in stages and self.sets_right >= ENOUGH_SETS:
                stages.remove(Stage.DISTANCES)
                self._say(*says.distances_given(sheet))
            for prompt in says.prompts(sheet, stages):
                yield self._put(prompt, examiner)
            if Stage.DISTANCES in stages:
                self.sets_right += len(examiner.so_far.distances) == len(exercise.table)
        if exercise.query is None:
            yield self._put(says.score_prompt(exercise, self.detail), examiner)
        self._say(*closing(exercise, self.detail))

    def _put(self, prompt: says.Prompt, examiner: Examiner) -> int | None:
        """The try on which the student got it right. A reply that can't be read costs none."""
        tried = 0
        while tried < TRIES and (reply := ask(prompt.text)):
            try:
                judgement = examiner.judge(prompt.stage, prompt.row, reply)
            except InputError as error:
                if reply.casefold() in ("q", "quit"):
                    raise EOFError from None
                wants_help = reply.casefold() in ("?", "help", "hint")
                self._say(Paragraph(prompt.advice if wants_help else notice(error.message)))
                continue
            tried += 1
            if judgement.is_right:
                self._say(says.praise(judgement.conventions))
                return tried
            self._say(says.correction(prompt, judgement.slip, has_another_try=tried < TRIES))
        self._say(*prompt.solution)
        return None

    def _say(self, *blocks: Block) -> None:
        self.terminal.print(self.terminal.blocks(self.interface.worded(blocks)))

    def _say_apart(self, *blocks: Block) -> None:
        self.terminal.print([[]])
        self._say(*blocks)
