"""The hand calculation for a query."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Any, Unpack

from knn_cli.api.common import DIGITS, Data, Names, Query, Whole, Wholes, result
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options, number_in
from knn_cli.api.common.question import Question, chosen_axes, method_for, queries_of, table_of
from knn_cli.api.common.result import Frame, Record, Result, detail_of, labels_of
from knn_cli.columns import TextColumn, Value
from knn_cli.errors import InputError, quote, setting
from knn_cli.experiments.units import UnitsCheck, check_units
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.explain.steps import Asked, explain_several
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.frames import is_list, text_of
from knn_cli.reading.known_rows import spelled_as
from knn_cli.reading.problem import Problem, read_problems
from knn_cli.words import counted, listed

MOST_KS = 25


@job
def explain(
    data: Data,
    query: Query | None = None,
    k: Wholes | None = None,
    *,
    truth: Any = None,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    axes: Names | None = None,
    no_plot: bool = False,
    **options: Unpack[Options],
) -> Result:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    `query` is the values, a row's name, or a list of those. With several queries or several k,
    each attribute of the result is a list. `truth` is the query's true target, to check the
    prediction against. `help(knn_cli)` explains the other keywords.

    >>> explain("fitness", query=[160, 60], k=3).prediction
    'Fit'
    >>> explain("fitness", query=["P1", "P6"], k=1).prediction
    ['Unfit', 'Unfit']
    """
    detail = detail_of(digits, rows, no_plot)
    table = table_of(data, options)
    problems = read_problems(table, queries_of(query, table))
    # So far, only a row that was hidden to be the query has a true target.
    hidden = [problem.truth is not None for problem in problems]
    problems = problems if truth is None else _with_truths(problems, truth)
    solved = []
    for problem in problems:
        method = method_for(problem, options, is_example=query is None)
        shown = replace(detail, axes=chosen_axes(problem.dataset, axes))
        solved.append(_solve(Question(problem, method, shown).at_each_k(k, MOST_KS)))
    sheets = [sheet for asked in solved for sheet in asked.sheets]
    from_model, column_steps, model_steps = [], [], []
    if (like := options.get("like")) is not None:
        from knn_cli.api.common.scikit_learn import ask_model, model_step, own_columns_step

        for asked, values in zip(solved, like.queries, strict=False):
            column_steps.append(own_columns_step(like, asked.sheets[-1], values))
        if like.can_predict and problems[0].dataset.target is not None:
            for asked, is_hidden in zip(solved, hidden, strict=True):
                from_model += [ask_model(like, s, is_hidden=is_hidden) for s in asked.sheets]
            model_steps = [model_step(sheets, from_model)]

    def lesson() -> Lesson:
        plain = explain_several(solved)
        *working, last = plain.steps
        return replace(plain, steps=[*working, *column_steps, last, *model_steps])

    def record() -> Record | list[Record]:
        every = [*chain.from_iterable(map(_records, problems, solved))]
        for entry, theirs in zip(every, from_model, strict=False):
            entry["model"] = theirs._asdict()
        return every if len(every) > 1 else every[0]

    return Result(lesson, record, problems[0], frame=lambda: _frame(problems[0], sheets))


def _with_truths(problems: Sequence[Problem], truth: Any) -> list[Problem]:
    truths = list(truth) if is_list(truth) else [truth]
    if len(truths) != len(problems):
        raise InputError(
            f"{setting('truth')} has {counted(len(truths), 'value')}, for "
            f"{counted(len(problems), 'query', 'queries')}. Give one for each."
        )
    pairs = zip(problems, map(text_of, truths), strict=True)
    return [replace(problem, truth=_truth(problem, text)) for problem, text in pairs]


def _truth(problem: Problem, text: str) -> Value | None:
    if (target := problem.dataset.target) is None:
        raise InputError(f"{setting('truth')} is a true target, and this table has no target.")
    if not text:
        return None
    if isinstance(target, TextColumn):
        label = text if text in target.labels else spelled_as(target, [text], exact=False)[text]
        # A test row may be of a class that no known row has, but it will be of the same kind.
        if any((number_in(label) is None) == (number_in(known) is None) for known in target.labels):
            return label
        wanted = listed(target.labels, "or")
    elif (number := number_in(target.words.get(text, text))) is not None:
        return number
    else:
        wanted = "a number"
    raise InputError(f"{setting('truth')} is {quote(text)}, but {target.name} is {wanted}.")


def _frame(problem: Problem, sheets: Sequence[Sheet]) -> Frame:
    """The rows that the lesson ranks, and any other that votes. Several rankings follow on."""
    labels, rows, lines = labels_of(problem), [], []
    for sheet in sheets:
        working = sheet.working
        votes = {neighbour.row.index: neighbour.vote for neighbour in working.neighbours}
        for ranked in working.ranking[: max(len(sheet.nearest), len(votes))]:
            row, known = ranked.row, ranked.row.target
            target = float(known) if isinstance(known, Fraction) else labels.get(str(known), known)
            distance, vote = float(ranked.measurement.distance), float(votes.get(row.index, 0))
            rows.append(row.number - 1)
            lines.append((sheet.query_name, working.method.k, ranked.rank, distance, target, vote))
    names = ("query", "k", "rank", "distance", "target", "vote")
    columns = [*zip(names, map(list, zip(*lines, strict=True)), strict=True)]
    return Frame(dict(columns if len(sheets) > 1 else columns[2:]), problem.table, rows, "target")


def _solve(questions: Sequence[Question]) -> Asked:
    """The distances are worked out once, as far as the largest k reaches."""
    *narrower, widest = questions
    sheet = widest.sheet()
    others = [replace(sheet, working=sheet.working.revote(each.method)) for each in narrower]
    return Asked([*others, sheet], widest.problem.notes, check_units(sheet.working))


def _records(problem: Problem, asked: Asked) -> Iterator[Record]:
    for sheet in asked.sheets:
        working = sheet.working
        yield {
            **result.reading_record(problem),
            "query": working.query,
            **result.method_record(working.method),
            "ranking": [result.ranked_record(ranked) for ranked in sheet.nearest],
            **result.decision_record(working),
            "units_check": asked.units and _units_record(asked.units, working.method.k),
        }


def _units_record(units: UnitsCheck, k: int) -> Record:
    scaled = units.scaled.revote(replace(units.scaled.method, k=k))
    return {
        "shares": dict(zip(scaled.dataset.feature_names, units.ranges.shares, strict=True)),
        "scaled_prediction": scaled.decision.prediction,
    }
