"""The quiz at the keyboard: ask for each step, mark it as `check` would, and hint once."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from knn_cli.api.voice import Voice
from knn_cli.cli.keyboard import ask
from knn_cli.errors import InputError, as_flag
from knn_cli.lesson.blocks import Block, Paragraph, notice, strong
from knn_cli.lesson.homework import quiz_lines as says
from knn_cli.lesson.homework.worksheet import TITLES, closing, setting, sheets_of, task
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.practice.attempt import TIE, Attempt
from knn_cli.practice.conventions import Convention
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.marking import mark
from knn_cli.practice.replies import read_answer, read_rows, read_written
from knn_cli.render.terminal.screen import Terminal

TRIES = 2


@dataclass(frozen=True)
class Quiz:
    terminal: Terminal
    detail: Detail
    voice: Voice

    def run(self, exercises: Sequence[Exercise], stamp: str) -> None:
        self._say(says.rules(stamp))
        tries: list[int | None] = []
        with suppress(EOFError):
            for number, exercise in enumerate(exercises, start=1):
                title = f"Exercise {number} of {len(exercises)}: {TITLES[exercise.topic]}"
                self.terminal.print([[], *self.terminal.heading("", title)])
                for tried in self._exercise(exercise):
                    tries.append(tried)
        self._say(*says.score(tries).blocks, apart=True)

    def _exercise(self, exercise: Exercise) -> Iterator[int | None]:
        sheets = sheets_of(exercise, self.detail)
        self._say(*setting(exercise, sheets[0]))
        for part, sheet in enumerate(sheets):
            self._say(Paragraph(strong(task(exercise, part))), apart=True)
            for question in says.questions(sheet, with_distances=exercise.measures_afresh(part)):
                yield self._put(question, sheet)
        self._say(*closing(exercise, sheets[0]))

    def _put(self, question: says.Question, sheet: Sheet) -> int | None:
        """Gives the try on which the student got it right, if they did."""
        for tried in range(1, TRIES + 1):
            if (attempt := self._reply(question, sheet)) is None:
                break
            marks = mark(sheet.working, attempt, shortcuts=False)
            # The task states the rule for a tied vote, so here it has to be applied.
            dodged = attempt.answer is TIE or Convention.TIED_VOTE in marks.conventions
            if marks.first_wrong_step is None and not dodged:
                self._say(says.praise(marks))
                return tried
            self._say(says.correction(question, marks, has_another_try=tried < TRIES))
        self._say(*question.solution())
        return None

    def _reply(self, question: says.Question, sheet: Sheet) -> Attempt | None:
        """A reply that can't be read costs no try."""
        while reply := ask(question.prompt):
            try:
                if question.step == "distances":
                    return Attempt({question.row: read_written(reply)})
                if question.step == "neighbours":
                    return Attempt(neighbours=read_rows(reply, sheet.dataset))
                return Attempt(answer=read_answer(reply, sheet.dataset))
            except InputError as error:
                if reply.casefold() in ("q", "quit"):
                    raise EOFError from None
                self._say(Paragraph(notice(error.spelt(as_flag))))
        return None

    def _say(self, *blocks: Block, apart: bool = False) -> None:
        self.terminal.print([*[[]] * apart, *self.terminal.blocks(self.voice.say(blocks))])
