"""`knn check`, which asks at the keyboard for any working that was left out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import typer

from knn_cli.api import check as api
from knn_cli.api.common.options import Options
from knn_cli.api.common.question import method_for, problem_of, table_of
from knn_cli.api.common.result import detail_of
from knn_cli.cli.options import DATA, DIGITS, QUERY, SHARED, K, Option
from knn_cli.cli.output import Output
from knn_cli.cli.parsing import command
from knn_cli.cli.streams import ask, has_keyboard, progress_bar, tell
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.lesson.sheet import SMALL_TABLE, Detail
from knn_cli.practice.attempt import Attempt, Written
from knn_cli.practice.replies import read_answer, read_distances, read_rows, read_written

T = TypeVar("T")

YOURS = (
    Option("--distances", "LIST", "In row order, 5,10,13, or by name, P1=5,P3=13.", "Your working"),
    Option("--neighbours", "ROWS", "The rows you chose: P1,P2,P3.", "Your working"),
    Option("--answer", "VALUE", "Your prediction.", "Your working"),
)


@command(DATA, QUERY, K, *YOURS, *SHARED, DIGITS)
def check(output: Output, data: str, query: Any = None, k: Any = None, **options: Any) -> None:
    """Mark your own working, and name the slip behind each wrong number.

    Examples:
      knn check fitness --distances 5,10,12,15,17,20 --answer Fit
      knn check data.csv --query 160,60 --distances P1=5,P3=13

    The exit status is 0 when the working is right, and 1 when it is not.
    """
    distances, neighbours, answer = (options.pop(option.keyword, None) for option in YOURS)
    detail = detail_of(options.pop("digits", Detail.digits))
    shared = cast(Options, options)
    with progress_bar("Working"):
        problem = problem_of(table_of(data, shared), query)
    dataset, method = problem.dataset, method_for(problem, shared, k, is_example=query is None)
    attempt = api.attempt_of(dataset, distances, neighbours, answer)
    if (distances is None or answer is None) and has_keyboard(table_was_piped=data == "-"):
        attempt = _completed(attempt, dataset)
    result = api.checked(problem, method, attempt, detail)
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
