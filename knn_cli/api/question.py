"""From options to a table, a query and a method that suit each other."""

import os
from collections.abc import Mapping
from typing import NamedTuple, Unpack, cast

from knn_cli.api.by_feature import orders
from knn_cli.api.keywords import Data, Options, Query, Whole
from knn_cli.api.method_options import method_for, method_of
from knn_cli.api.queries import queries_of
from knn_cli.api.values import as_text, one_of
from knn_cli.core.dataset import Point, Task
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.metrics.geometry import Geometry
from knn_cli.reading.cells.table import InputTable, read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import Problem, read_problem

DECIMALS = ("point", "comma")
MISSING = ("drop", "skip")


class Question(NamedTuple):
    problem: Problem
    point: Point
    method: Method


def pose(
    data: Data,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    needs_target: bool = False,
    **options: Unpack[Options],
) -> Question:
    """For the jobs that need exactly one query."""
    problem = problem_of(data, query, options, needs_query=True, needs_target=needs_target)
    method = method_for(problem, options, k, is_example=query is None)
    return Question(problem, cast(Point, problem.query), method)


def problem_of(
    data: Data,
    query: Query | None,
    options: Options,
    *,
    needs_query: bool = False,
    needs_target: bool = False,
) -> Problem:
    table = table_of(data, options)
    queries = queries_of(query, table)
    if len(queries) > 1:
        raise InputError(
            f"This takes one query, not {len(queries):,}. explain works through several, and "
            "predict answers a table of them.",
            *({"query": one} for one in queries[:2] if isinstance(one, str)),
        )
    asked = queries[0] if queries else None
    return read_problem(table, asked, needs_query=needs_query, needs_target=needs_target)


def table_of(data: Data, options: Options) -> InputTable:
    if isinstance(data, InputTable):
        return data
    reading = reading_of(options)
    if isinstance(data, str | os.PathLike):
        return read_table(os.fspath(data), reading)
    from knn_cli.api.like import check_table_like
    from knn_cli.reading.frames.building import frame_table

    table = frame_table(data, reading)
    if not reading.no_target:
        check_table_like(options.get("like"), len(table.fields))
    return table


def second_table(table: InputTable, data: Data, name: str) -> str | InputTable:
    """Queries or test rows, as the reader takes them. `name` is what messages call a frame."""
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    from knn_cli.reading.frames.building import frame_beside

    return frame_beside(table, data, name)


def labels_of(problem: Problem) -> Mapping[str, object]:
    """The classes as the caller's own values, where the table came from Python."""
    if problem.table.text or not (problem.roles.target and problem.dataset.classes):
        return {}
    from knn_cli.reading.frames.building import own_labels

    return own_labels(problem.roles.target)


def reading_of(options: Options) -> ReadingOptions:
    task, metric = options.get("task"), method_of(options).metric
    return ReadingOptions(
        target=_text(options.get("target")),
        no_target=options.get("no_target", False),
        id=_text(options.get("id")),
        features=_text(options.get("features")),
        task=None if task is None else one_of("task", task, Task),
        header=options.get("header"),
        decimal=decimal_mark(options.get("decimal")),
        encoding=options.get("encoding"),
        sheet=_text(options.get("sheet")),
        exact_labels=options.get("exact_labels", False),
        transpose=options.get("transpose", False),
        order=orders(options.get("order")),
        keep_gaps=one_of("missing", options.get("missing") or "drop", MISSING) == "skip",
        diet=metric.diet,
        refusal=metric.refusal,
        only_compares=metric.geometry is Geometry.MISMATCHES,
    )


def decimal_mark(text: str | None) -> str | None:
    return None if text is None else one_of("decimal", text, DECIMALS)


def _text(value: object) -> str | None:
    return None if value is None else as_text(value)
