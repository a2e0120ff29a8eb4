"""The hand calculation for a query."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

from knn_cli.api.common.job import job
from knn_cli.api.common.options import (
    DIGITS,
    Data,
    Names,
    Options,
    Query,
    Whole,
    Wholes,
    detail_of,
    several_ks,
)
from knn_cli.api.common.question import chosen_axes, labels_of, method_for, queries_of, table_of
from knn_cli.api.common.result import (
    Record,
    Result,
    decision_record,
    method_record,
    ranked_record,
    reading_record,
)
from knn_cli.core.method import Method
from knn_cli.experiments.units import UnitsCheck, check_units
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.problem import Problem, read_problems
from knn_cli.search.single import answer

MOST_KS = 25


class Solved(NamedTuple):
    """One query, with a sheet for each k in rising order."""

    problem: Problem
    sheets: Sequence[Sheet]
    units: UnitsCheck | None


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
    each attribute of the result is a list. `help(knn_cli)` explains the other keywords.

    >>> explain("fitness", query=[160, 60], k=3).prediction
    'Fit'
    >>> explain("fitness", query=["P1", "P6"], k=1).prediction
    ['Unfit', 'Unfit']
    """
    detail = detail_of(digits, rows, no_plot)
    table = table_of(data, options)
    problems = read_problems(table, queries_of(query, table))
    solved = []
    for problem in problems:
        dataset, usual = problem.dataset, method_for(problem, options, is_example=query is None)
        ks = [usual.k] if k is None else several_ks(k, len(dataset), MOST_KS)
        shown = replace(detail, axes=chosen_axes(dataset, axes))
        solved.append(_solve(problem, [replace(usual, k=each_k) for each_k in ks], shown))
    from_model = None
    if (like := options.get("like")) is not None:
        from knn_cli.api.common.scikit_learn import ask_model

        from_model = ask_model(like, [sheet for asked in solved for sheet in asked.sheets])

    def lesson() -> Lesson:
        from knn_cli.lesson.explain.steps import Asked, explain_several

        plain = explain_several(
            [Asked(asked.sheets, asked.problem.notes, asked.units) for asked in solved]
        )
        return replace(plain, steps=[*plain.steps, from_model.step()]) if from_model else plain

    def record() -> Record | list[Record]:
        every = [_record(asked, sheet) for asked in solved for sheet in asked.sheets]
        every = from_model.added_to(every) if from_model else every
        return every if len(every) > 1 else every[0]

    return Result(lesson, record, labels=labels_of(problems[0]))


def _solve(problem: Problem, methods: Sequence[Method], detail: Detail) -> Solved:
    """The distances are worked out once, as far as the largest k reaches."""
    dataset, (*narrower, widest) = problem.dataset, methods
    check_method(dataset, widest)
    working = answer(dataset, problem.query or (), widest, detail.rows_wanted(len(dataset)))
    workings = [*map(working.revote, narrower), working]
    sheets = [Sheet(vote, detail, problem.query_name, problem.truth) for vote in workings]
    return Solved(problem, sheets, check_units(working))


def _record(solved: Solved, sheet: Sheet) -> Record:
    working = sheet.working
    return {
        **reading_record(solved.problem),
        "query": working.query,
        **method_record(working.method),
        "ranking": [ranked_record(ranked) for ranked in sheet.nearest],
        **decision_record(working),
        "units_check": solved.units and _units_record(solved.units, working.method.k),
    }


def _units_record(units: UnitsCheck, k: int) -> Record:
    scaled = units.scaled.revote(replace(units.scaled.method, k=k))
    return {
        "shares": dict(zip(scaled.dataset.feature_names, units.ranges.shares, strict=True)),
        "scaled_prediction": scaled.decision.prediction,
    }
