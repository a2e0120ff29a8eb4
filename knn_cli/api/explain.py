"""The hand calculation for a query."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from knn_cli.api.choosing import method_for
from knn_cli.api.detail import DIGITS, chosen_axes, detail_of
from knn_cli.api.keywords import Data, Names, Options, Query, Whole, Wholes, job
from knn_cli.api.queries import queries_of
from knn_cli.api.question import labels_of, table_of
from knn_cli.api.records import (
    Record,
    decision_record,
    method_record,
    ranked_record,
    reading_record,
)
from knn_cli.api.result import Result
from knn_cli.api.values import several_ks
from knn_cli.core.method import Method
from knn_cli.experiments.units import check_units
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.explain.several import Asked, explain_several
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.problem import Problem, read_problems
from knn_cli.search.single import answer

MOST_KS = 25


@job
def explain(
    data: Data,
    query: Query | None = None,
    k: Wholes | None = None,
    *,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    axes: Names | None = None,
    no_plot: bool = False,
    **options: Unpack[Options],
) -> Result:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    `query` is the values, a row's name, or a list of those. With several queries or several k,
    each attribute of the result is a list. `help(knn_cli)` lists the other keywords.

    >>> explain("fitness", query=[160, 60], k=3).prediction
    'Fit'
    >>> explain("fitness", query=["P1", "P6"], k=1).prediction
    ['Unfit', 'Unfit']
    """
    detail = detail_of(digits, rows, no_plot)
    table = table_of(data, options)
    problems = read_problems(table, queries_of(query, table))
    worked = []
    for problem in problems:
        dataset, usual = problem.dataset, method_for(problem, options, is_example=query is None)
        ks = [usual.k] if k is None else several_ks(k, len(dataset), MOST_KS)
        shown = replace(detail, axes=chosen_axes(dataset, axes))
        worked.append(_worked(problem, [replace(usual, k=one) for one in ks], shown))
    pairs = list(zip(problems, worked, strict=True))
    opinions = None
    if (like := options.get("like")) is not None:
        from knn_cli.api.second_opinion import ask_model

        opinions = ask_model(like, [sheet for asked in worked for sheet in asked.sheets])

    def lesson() -> Lesson:
        plain = explain_several(worked)
        return replace(plain, steps=[*plain.steps, opinions.step()]) if opinions else plain

    def record() -> Record | list[Record]:
        every = [_record(one, sheet, asked) for one, asked in pairs for sheet in asked.sheets]
        every = opinions.added_to(every) if opinions else every
        return every if len(every) > 1 else every[0]

    return Result(lesson, record, labels=labels_of(problems[0]))


def _worked(problem: Problem, methods: Sequence[Method], detail: Detail) -> Asked:
    """The distances are worked out once, as far as the largest k reaches."""
    dataset, (*narrower, widest) = problem.dataset, methods
    check_method(dataset, widest)
    working = answer(dataset, problem.query or (), widest, detail.rows_wanted(len(dataset)))
    workings = [*map(working.revote, narrower), working]
    sheets = [Sheet(one, detail, problem.query_name, problem.truth) for one in workings]
    return Asked(sheets, problem.notes, check_units(working))


def _record(problem: Problem, sheet: Sheet, asked: Asked) -> Record:
    working, units = sheet.working, asked.units
    scaled = units and units.scaled.revote(replace(units.scaled.method, k=working.method.k))
    return {
        **reading_record(problem),
        "query": working.query,
        **method_record(working.method),
        "ranking": [ranked_record(ranked) for ranked in sheet.nearest],
        **decision_record(working),
        **({} if sheet.truth is None else {"truth": sheet.truth}),
        "units_check": units
        and scaled
        and {
            "shares": dict(zip(sheet.dataset.feature_names, units.ranges.shares, strict=True)),
            "scaled_prediction": scaled.decision.prediction,
        },
    }
