"""Marking a student's own working."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Unpack

from knn_cli.api.common import DIGITS, Data, Names, Query, Whole
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options, as_text
from knn_cli.api.common.question import Question, question_of
from knn_cli.api.common.result import Record, Result, reading_record
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, setting
from knn_cli.lesson.checked import marks_lesson
from knn_cli.lesson.sheet import SMALL_TABLE
from knn_cli.practice.attempt import Attempt
from knn_cli.practice.marking import Marks, mark
from knn_cli.practice.replies import read_answer, read_distances, read_rows

Distances = str | Iterable[float | str] | Mapping[str, float | str]


@job
def check(
    data: Data,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    distances: Distances | None = None,
    neighbours: Names | None = None,
    answer: str | float | None = None,
    digits: Whole = DIGITS,
    **options: Unpack[Options],
) -> Result:
    """Mark your own working, and name the slip behind each wrong number.

    >>> check("fitness", [160, 60], distances={"P1": 25, "P2": 10}).slips[0]["kind"]
    'no-root'
    """
    question = question_of(data, query, k, digits=digits, **options)
    return checked(question, attempt_of(question.problem.dataset, distances, neighbours, answer))


def attempt_of(
    dataset: Dataset,
    distances: Distances | None,
    neighbours: Names | None,
    answer: str | float | None,
) -> Attempt:
    if isinstance(distances, Mapping):
        distances = [f"{name}={value}" for name, value in distances.items()]
    return replace(
        Attempt() if distances is None else read_distances(as_text(distances), dataset),
        neighbours=None if neighbours is None else read_rows(as_text(neighbours), dataset),
        answer=None if answer is None else read_answer(str(answer), dataset),
    )


def checked(question: Question, attempt: Attempt) -> Result:
    if attempt == Attempt():
        raise InputError(
            "There is no working to check. "
            f"Give {setting('distances')}, {setting('neighbours')} or {setting('answer')}."
        )
    problem = question.problem
    sheet = question.sheet(question.method.k + len(attempt.distances) + SMALL_TABLE)
    marks = mark(sheet.working, attempt)
    return Result(
        lambda: marks_lesson(marks, sheet, problem.notes),
        lambda: marks_record(marks) | reading_record(problem),
        problem,
    )


def marks_record(marks: Marks) -> Record:
    return {
        "correct": marks.first_wrong_step is None,
        "first_wrong_step": marks.first_wrong_step,
        "slips": [
            {
                "row": mark.row.number,
                "name": mark.row.name,
                "kind": mark.slip.kind,
                "given": mark.written.value,
                "distance": mark.measurement.distance,
            }
            for mark in marks.distances
            if mark.slip
        ],
        "neighbours": marks.neighbours and marks.neighbours.verdict,
        "answer": marks.answer and marks.answer.verdict,
        "answer_slip": marks.answer and marks.answer.slip and marks.answer.slip.kind,
        "conventions": marks.conventions,
        "prediction": marks.working.decision.prediction,
    }
