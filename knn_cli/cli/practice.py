import sys
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Annotated

import typer

from knn_cli.cli.command import option
from knn_cli.cli.detail import DigitsOnly
from knn_cli.cli.options import Data, K, Query, Reading, WholeMethod
from knn_cli.cli.output import LESSON_FORMATS, LessonOutput, Output
from knn_cli.cli.question import Setup
from knn_cli.cli.quiz import Quiz
from knn_cli.cli.values import one_of, whole
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.lesson.homework.worksheet import worksheet
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.refusals import measuring
from knn_cli.practice.exercises import Exercise, Level, Topic, from_table, invent
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem
from knn_cli.render.records import exercises_record
from knn_cli.render.terminal.screen import Terminal

MOST_EXERCISES, MOST_VERSIONS, MOST_ON_PAPER = 50, 200, 1000
# Makes exercise number n, from these random numbers.
Maker = Callable[[int, Random], Exercise]


def _sheet(name: str, value: str, help: str, *choices: str) -> object:
    return option(name, value=value, group="Exercises", help=help, choices=choices)


def practice(
    *,
    context: typer.Context,
    data: Data = None,
    topic: Annotated[
        str | None, _sheet("--topic", "A,B", f"{', '.join(Topic)} (each in turn).", *Topic)
    ] = None,
    level: Annotated[
        str | None, _sheet("--level", "NAME", "easy (default), medium or hard.", *Level)
    ] = None,
    count: Annotated[str, _sheet("--count", "N", "How many exercises (5).")] = "5",
    seed: Annotated[
        str | None, _sheet("--seed", "N", "The same seed gives the same exercises.")
    ] = None,
    versions: Annotated[str, _sheet("--versions", "N", "Sheets with different numbers (1).")] = "1",
    key: Annotated[
        str | None, _sheet("--key", "FILE", "Put the worked key in its own file.")
    ] = None,
    query: Query = None,
    k: K = None,
    method: WholeMethod,
    reading: Reading,
    output: LessonOutput,
    detail: DigitsOnly,
) -> None:
    """Fresh exercises: a quiz on a terminal, or a worksheet with its key.

    Examples:
      knn practice
      knn practice --count 5 --seed 7 -o sheet.html
      knn practice --versions 30 -o sheets.html --key keys.html
      knn practice data.csv --k 3

    The Question, Method and Reading options are for practising on your own table.
    """
    # No table is needed, so piped input counts as one only when a person typed the pipe.
    piped = sys.stderr.isatty() and not sys.stdin.isatty() and not sys.stdin.seekable()
    source = "-" if data is None and piped else data
    key_output = None if key is None else _key_output(key, output)
    for destination in filter(None, (output, key_output)):
        destination.protect(*([] if source is None else [source]))
    exercises, sheets = (
        whole("--count", count, 1, MOST_EXERCISES),
        whole("--versions", versions, 1, MOST_VERSIONS),
    )
    if exercises * sheets > MOST_ON_PAPER:
        raise InputError(f"--count times --versions can be at most {MOST_ON_PAPER:,}.")
    number = Random().randrange(1, 10_000) if seed is None else whole("--seed", seed, 0)

    setup = Setup(source or "", reading, method, context.obj)
    if source is not None and (topic or level):
        raise InputError(
            "--topic and --level are for invented tables. Leave them out, or the table."
        )
    if source is None and (query or k or method != Method() or reading != ReadingOptions()):
        raise InputError(
            "Invented exercises set their own query, k and method. "
            "Choose one with --topic, or give a table."
        )
    make, about = (
        _invented(topic, level, number) if source is None else _from_table(setup, query, k)
    )
    drawn = [
        [make(at, Random(f"{number}/{sheet}/{at}")) for at in range(exercises)]
        for sheet in range(sheets)
    ]
    if query:
        # A table that is used whole, with one query, makes only one exercise.
        drawn = [
            list({tuple(one.parts[0].dataset.numbers): one for one in sheet}.values())
            for sheet in drawn
        ]
    stamp = f"Seed {number}. {about}"

    if output.is_screen and sheets == 1 and not key and setup.has_keyboard():
        Quiz(Terminal.on(sys.stdout, ascii=output.ascii), detail).run(drawn[0], stamp)
        return
    if key_output:
        key_output.show(
            lambda: worksheet(drawn, stamp, detail, questions=False),
            lambda: exercises_record(number, drawn),
        )
    output.show(
        lambda: worksheet(drawn, stamp, detail, key=not key),
        lambda: exercises_record(number, drawn, key=not key),
    )


def _key_output(key: str, output: Output) -> Output:
    destination = Output.choose(LESSON_FORMATS, None, key, output.ascii)
    if destination.path and output.path and destination.path.resolve() == output.path.resolve():
        raise InputError("--key and -o name the same file. Leave out --key to have both in one.")
    return destination


def _invented(topic: str | None, level: str | None, seed: int) -> tuple[Maker, str]:
    topics = [one_of("--topic", one, Topic) for one in topic.split(",")] if topic else list(Topic)
    chosen = one_of("--level", level or Level.EASY, Level)
    about = f"Level: {chosen}. All the figures are invented."
    return lambda at, random: invent(topics[at % len(topics)], chosen, random, seed + at), about


def _from_table(setup: Setup, query: str | None, k: str | None) -> tuple[Maker, str]:
    table = setup.table()
    problem = read_problem(table, query, needs_query=False, needs_target=True)
    dataset, point = problem.dataset, problem.query if query else None
    if len(dataset) < 2 and point is None:
        raise InputError(
            "With its one row hidden as the query, this table has none left. Give --query."
        )
    method = setup.method_for(table, dataset, k)
    if point is None and method.k == len(dataset):
        if k:
            raise InputError(
                f"One row is hidden as the query, so --k can be at most {method.k - 1}."
            )
        method = replace(method, k=method.k - 1)

    def make(_: int, random: Random) -> Exercise:
        with measuring(dataset, method):
            return from_table(dataset, method, random, point)

    return make, reading_in_full(dataset, problem.notes)
