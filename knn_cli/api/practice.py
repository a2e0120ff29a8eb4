"""Fresh exercises, with their key."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple, Unpack

from knn_cli.api.choosing import method_for
from knn_cli.api.detail import DIGITS, detail_of
from knn_cli.api.keywords import Data, Names, Options, Query, Whole, job
from knn_cli.api.question import problem_of
from knn_cli.api.records import Record, decision_record, method_record, ranked_record
from knn_cli.api.result import Result
from knn_cli.api.values import as_text, one_of, whole
from knn_cli.core.dataset import target_of
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.lesson.homework.worksheet import worksheet
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.sheet import Detail
from knn_cli.metrics.refusals import check_method
from knn_cli.practice.exercises import Exercise, Level, Topic, from_table, invent

MOST_EXERCISES, MOST_VERSIONS, MOST_ON_PAPER = 50, 200, 1000
# Makes exercise number n, from these random numbers.
Maker = Callable[[int, Random], Exercise]


class Drawn(NamedTuple):
    """The exercises of each version."""

    sheets: list[list[Exercise]]
    seed: int
    stamp: str
    detail: Detail

    def result(self, *, questions: bool = True, key: bool = True) -> Result:
        return Result(
            lambda: worksheet(self.sheets, self.stamp, self.detail, questions=questions, key=key),
            lambda: exercises_record(self.seed, self.sheets, key=key),
        )


@job
def practice(
    data: Data | None = None,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    topic: Names | None = None,
    level: str | None = None,
    count: Whole = 5,
    seed: Whole | None = None,
    versions: Whole = 1,
    key: str | os.PathLike[str] | None = None,
    digits: Whole = DIGITS,
    **options: Unpack[Options],
) -> Result:
    """A worksheet of fresh exercises. Its worked key follows it, or goes to the file `key`.

    >>> len(practice(count=2, seed=7).exercises)
    2
    """
    drawn = draw(data, query, k, topic, level, count, seed, versions, digits, **options)
    if key is not None:
        drawn.result(questions=False).save(key)
    return drawn.result(key=key is None)


def draw(
    data: Data | None = None,
    query: Query | None = None,
    k: Whole | None = None,
    topic: Names | None = None,
    level: str | None = None,
    count: Whole = 5,
    seed: Whole | None = None,
    versions: Whole = 1,
    digits: Whole = DIGITS,
    **options: Unpack[Options],
) -> Drawn:
    detail = detail_of(digits)
    exercises = whole("count", count, 1, MOST_EXERCISES)
    sheets = whole("versions", versions, 1, MOST_VERSIONS)
    if exercises * sheets > MOST_ON_PAPER:
        raise InputError(
            f"{setting('count')} times {setting('versions')} can be at most {MOST_ON_PAPER:,}."
        )
    number = Random().randrange(1, 10_000) if seed is None else whole("seed", seed, 0)
    if data is not None and (topic or level):
        raise InputError(
            f"{setting('topic')} and {setting('level')} are for invented tables. "
            "Leave them out, or the table."
        )
    if data is None and (query is not None or k or options):
        raise InputError(
            "Invented exercises set their own query, k and method. "
            f"Choose one with {setting('topic')}, or give a table."
        )
    make, about = (
        _invented(topic, level, number) if data is None else _from_table(data, query, k, options)
    )
    drawn = [
        [make(at, Random(f"{number}/{sheet}/{at}")) for at in range(exercises)]
        for sheet in range(sheets)
    ]
    if query is not None:
        # A table that is used whole, with one query, makes only one exercise.
        drawn = [
            list({tuple(one.parts[0].dataset.numbers): one for one in sheet}.values())
            for sheet in drawn
        ]
    return Drawn(drawn, number, f"Seed {number}. {about}", detail)


def _invented(topic: Names | None, level: str | None, seed: int) -> tuple[Maker, str]:
    topics = [one_of("topic", one, Topic) for one in as_text(topic or Topic).split(",")]
    chosen = one_of("level", level or Level.EASY, Level)
    about = f"Level: {chosen}. All the figures are invented."
    return lambda at, random: invent(topics[at % len(topics)], chosen, random, seed + at), about


def _from_table(
    data: Data, query: Query | None, k: Whole | None, options: Options
) -> tuple[Maker, str]:
    problem = problem_of(data, query, options, needs_target=True)
    dataset, point = problem.dataset, None if query is None else problem.query
    if len(dataset) < 2 and point is None:
        raise InputError(
            "With its one row hidden as the query, this table has none left. "
            f"Give {setting('query')}."
        )
    method = method_for(problem, options, k)
    if point is None and method.k == len(dataset):
        if k:
            raise InputError(
                f"One row is hidden as the query, so {setting('k')} can be at most {method.k - 1}."
            )
        method = replace(method, k=method.k - 1)

    def make(_: int, random: Random) -> Exercise:
        check_method(dataset, method)
        return from_table(dataset, method, random, point)

    return make, reading_in_full(dataset, problem.notes)


def exercises_record(
    seed: int, versions: Sequence[Sequence[Exercise]], *, key: bool = True
) -> Record:
    def solution(working: Working) -> Record:
        return (
            {"ranking": [*map(ranked_record, working.ranking)], **decision_record(working)}
            if key
            else {}
        )

    def record(version: int, exercise: Exercise) -> Record:
        dataset = exercise.parts[0].dataset
        rows = map(dataset.row, range(len(dataset)))
        return {
            "version": version,
            "topic": exercise.topic,
            "columns": [dataset.name_header, *dataset.feature_names, target_of(dataset).name],
            "rows": [[row.name, *row.point, row.target] for row in rows],
            "query": exercise.parts[0].query,
            "parts": [method_record(part.method) | solution(part) for part in exercise.parts],
        }

    numbered = enumerate(versions, start=1)
    return {"seed": seed, "exercises": [record(n, one) for n, sheet in numbered for one in sheet]}
