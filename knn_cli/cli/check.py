from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, TypeVar

import typer

from knn_cli.cli.command import option
from knn_cli.cli.detail import DigitsOnly
from knn_cli.cli.keyboard import ask
from knn_cli.cli.options import K, Query
from knn_cli.cli.output import LessonOutput, tell
from knn_cli.cli.question import TableSetup
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.lesson.homework.checked import marks_lesson
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet
from knn_cli.practice.attempt import Attempt, Written
from knn_cli.practice.marking import mark
from knn_cli.practice.replies import read_answer, read_distances, read_rows, read_written
from knn_cli.render.records import marks_record, reading_record
from knn_cli.search import single

T = TypeVar("T")


def _yours(name: str, value: str, help: str) -> object:
    return option(name, value=value, group="Your working", help=help)


def check(
    *,
    query: Query = None,
    k: K = None,
    distances: Annotated[
        str | None, _yours("--distances", "LIST", "In row order, 5,10,13, or by name, P1=5,P3=13.")
    ] = None,
    neighbours: Annotated[
        str | None, _yours("--neighbours", "ROWS", "The rows you chose: P1,P2,P3.")
    ] = None,
    answer: Annotated[str | None, _yours("--answer", "VALUE", "Your prediction.")] = None,
    setup: TableSetup,
    output: LessonOutput,
    detail: DigitsOnly,
) -> None:
    """Mark your own working, and name the slip behind each wrong number.

    Examples:
      knn check fitness --distances 5,10,12,15,17,20 --answer Fit
      knn check data.csv --query 160,60 --distances P1=5,P3=13

    The exit status is 0 when the working is right, and 1 when it is not.
    """
    output.protect(setup.source)
    table = setup.table()
    problem, point = setup.ask_for(table, query)
    dataset = problem.dataset
    method = setup.method_for(table, dataset, k, query)
    attempt = replace(
        Attempt() if distances is None else read_distances(distances, dataset),
        neighbours=None if neighbours is None else read_rows(neighbours, dataset),
        answer=None if answer is None else read_answer(answer, dataset),
    )
    if (distances is None or answer is None) and setup.has_keyboard():
        attempt = _completed(attempt, dataset)
    if attempt == Attempt():
        raise InputError(
            "There is no working to check. Give --distances, --neighbours or --answer."
        )

    with measuring(dataset, method):
        working = single.answer(
            dataset, point, method, method.k + len(attempt.distances) + SMALL_TABLE
        )
    marks = mark(working, attempt)
    output.show(
        lambda: marks_lesson(marks, Sheet(working, detail), problem.notes),
        lambda: marks_record(marks) | reading_record(dataset, problem.rows_skipped, problem.notes),
    )
    raise typer.Exit(marks.first_wrong_step is not None)


def _completed(attempt: Attempt, dataset: Dataset) -> Attempt:
    """Asks for what the command line left out."""
    distances, neighbours, answer = attempt.distances, attempt.neighbours, attempt.answer
    if not distances or (answer is None and dataset.target):
        tell("Type your own results. Enter alone skips one.")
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
    replies = [
        _asked(f"Distance to {dataset.name(at)}", read_written) for at in range(len(dataset))
    ]
    return {index: written for index, written in enumerate(replies) if written}


def _asked(prompt: str, read: Callable[[str], T]) -> T | None:
    while reply := ask(prompt):
        try:
            return read(reply)
        except InputError as error:
            tell(str(error))
    return None
