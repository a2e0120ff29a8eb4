"""`knn check` and `knn practice`, the commands that ask a student for working at the keyboard."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import typer

from knn_cli.api.check import attempt_of, checked
from knn_cli.api.common.question import question_of
from knn_cli.api.practice import Homework, draw
from knn_cli.cli.command import Output, command
from knn_cli.cli.options import DATA, DIGITS, QUERY, SHARED, K, Option
from knn_cli.cli.streams import ask, has_keyboard, is_pipe, progress_bar, tell
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.lesson import exercises as says
from knn_cli.lesson.blocks import Block, Paragraph, notice, strong
from knn_cli.lesson.exercises import TITLES, closing, scene, sheets_of, task
from knn_cli.lesson.explain.distances import introduction
from knn_cli.lesson.sheet import SMALL_TABLE, Detail
from knn_cli.practice.attempt import Attempt, Stage, Written
from knn_cli.practice.exercises import USUAL_TURN, Exercise, Theme
from knn_cli.practice.invention import Difficulty
from knn_cli.practice.marking import Examiner
from knn_cli.practice.replies import read_answer, read_distances, read_rows, read_written
from knn_cli.words import counted, listed

T = TypeVar("T")

YOURS = (
    Option("--distances", "LIST", "In row order, 5,10,13, or by name, P1=5,P3=13.", "Your working"),
    Option("--neighbours", "ROWS", "The rows you chose: P1,P2,P3.", "Your working"),
    Option("--answer", "VALUE", "Your prediction.", "Your working"),
)


@command(DATA, QUERY, K, *YOURS, *SHARED, DIGITS)
def check(output: Output, data: str, **options: Any) -> None:
    """Mark your own working, and name the slip behind each wrong number.

    Examples:
      knn check fitness --distances 5,10,12,15,17,20 --answer Fit
      knn check data.csv --query 160,60 --distances P1=5,P3=13

    The exit status is 0 when the working is right, and 1 when it is not.
    """
    distances, neighbours, answer = (options.pop(option.keyword, None) for option in YOURS)
    with progress_bar("Working"):
        question = question_of(data, **options)
    dataset = question.problem.dataset
    attempt = attempt_of(dataset, distances, neighbours, answer)
    if (distances is None or answer is None) and has_keyboard(table_was_piped=data == "-"):
        attempt = _completed(attempt, dataset)
    result = checked(question, attempt)
    output.show(result)
    raise typer.Exit(not result.correct)


def _completed(attempt: Attempt, dataset: Dataset) -> Attempt:
    """Asks for what the command line left out."""
    distances, neighbours, answer = attempt.distances, attempt.neighbours, attempt.answer
    if not distances or (answer is None and dataset.target):
        tell("Type your own results. To skip one, just press Enter.")
    if not distances:
        distances = _asked_distances(dataset)
        neighbours = neighbours or _asked("Your neighbours", lambda text: read_rows(text, dataset))
    if answer is None and dataset.target:
        answer = _asked("Your prediction", lambda text: read_answer(text, dataset))
    return replace(attempt, distances=distances, neighbours=neighbours, answer=answer)


def _asked_distances(dataset: Dataset) -> Mapping[int, Written]:
    if len(dataset) > SMALL_TABLE:
        prompt = f"Your distances, as in {dataset.name(0)}=5"
        return _asked(prompt, lambda text: read_distances(text, dataset).distances) or {}
    names = map(dataset.name, range(len(dataset)))
    replies = [_asked(f"Distance to {name}", read_written) for name in names]
    return {index: written for index, written in enumerate(replies) if written}


def _asked(prompt: str, read: Callable[[str], T]) -> T | None:
    while reply := ask(prompt):
        try:
            return read(reply)
        except InputError as error:
            tell(error.message)
    return None


OWN_TABLE = DATA._replace(help="A table to draw the exercises from, or none for invented ones.")
ON_REQUEST = listed([theme for theme in Theme if theme not in USUAL_TURN], "or")
TOPICS = f"{', '.join(USUAL_TURN)} (by default, each in turn), {ON_REQUEST}."
EXERCISES = (
    Option("--topic", "A,B", TOPICS, "Exercises", [*Theme]),
    Option("--level", "NAME", "easy (default), medium or hard.", "Exercises", [*Difficulty]),
    Option("--count", "N", "How many exercises (5).", "Exercises"),
    Option("--seed", "N", "The same seed gives the same exercises.", "Exercises"),
)
FOR_A_CLASS = (
    Option("--class", "ROSTER", "A sheet for each student, in -o FOLDER.", "A class", is_read=True),
    Option("--versions", "N", "N sheets, each with different numbers (1).", "A class"),
    Option("--key", "FILE", "Put the answer key in a separate file.", "A class"),
    Option("--worked", "", "Add each sheet's full working to a class's key.", "A class"),
)


@command(OWN_TABLE, *EXERCISES, *FOR_A_CLASS, QUERY, K, *SHARED, DIGITS, places_own_output=True)
def practice(output: Output, /, data: str | None = None, **options: Any) -> None:
    """Fresh exercises: a quiz on a terminal, or a worksheet with its key.

    Examples:
      knn practice
      knn practice --count 5 --seed 7 -o sheet.html
      knn practice --topic weights --metric manhattan
      knn practice --class roster.csv -o homework
      knn practice data.csv --k 3

    --query and the Reading options are for practising on your own table.
    """
    # No table is needed, so piped input counts as one only when a person typed the pipe.
    is_piped = output.pipes.stdin is not None or (sys.stderr.isatty() and is_pipe(sys.stdin))
    if data is None and options.get("class_") != "-" and is_piped:
        data, output = "-", output.reading_stdin()
    if "class_" in options:
        homework = _drawn(data, **options)
        with progress_bar("Writing sheets") as progress:
            remarks = homework.write_set(progress, output.ascii)
        sheets, folder = counted(len(homework.versions), "sheet"), Path(options["output"])
        tell(
            *remarks,
            f"Wrote {sheets} in {folder / 'sheets'}, with the key beside them. "
            f"Next, fill in {folder / 'answers.csv'} and run knn mark.",
        )
        return
    file, format = options.pop("output", None), options.pop("format", None)
    output = output.to(file, format, is_key="key" not in options)
    key_output = output.to(options["key"], is_key=True) if "key" in options else None
    if key_output and output.writes_to(key_output.path):
        raise InputError("--key and -o name the same file. Leave out --key to have both in one.")
    homework = _drawn(data, **options)
    is_alone = output.is_screen and len(homework.versions) == 1 and not key_output
    if is_alone and has_keyboard(table_was_piped=data == "-"):
        Quiz(output, homework.detail).run(homework.versions[0].exercises, homework.stamp)
        return
    if key_output:
        key_output.show(homework.result(questions=False))
    output.show(homework.result(key=not key_output))
    if not key_output and (output.path or output.format != "json"):
        tell("This worksheet ends with its answer key. To keep that apart, add --key key.json.")


def _drawn(data: str | None, **options: Any) -> Homework:
    with progress_bar("Making exercises") as progress:
        homework = draw(data, progress=progress, **options)
    tell(*homework.remarks)
    return homework


# The quiz: ask for each step, mark it as `mark` would, and hint once


TRIES = 2
# After this many whole sets of right distances, typing more of them teaches nothing.
ENOUGH_SETS = 2


class Quiz:
    def __init__(self, output: Output, detail: Detail) -> None:
        self.terminal, self.interface, self.detail = output.terminal(), output.interface, detail
        self.sets_right = 0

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
