"""What would change the answer."""

from dataclasses import replace
from typing import Unpack

from knn_cli.api.common import DIGITS, Data, Progress, Query, Whole, Wholes, result
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options, several_ks
from knn_cli.api.common.question import problem_of, question_of
from knn_cli.api.common.result import Record, Result
from knn_cli.columns import TextColumn
from knn_cli.errors import InputError
from knn_cli.experiments.comparison import Comparison, Posed, Variant, vary
from knn_cli.lesson.compare import comparison_lesson
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.labels import yes_or_no_words
from knn_cli.reading.problem import Problem

USUAL_KS = (1, 3, 5, 7, 9, 15, 25)
MOST_KS = 200
SETTINGS = ("k", "scale", "metric", "weights")


@job
def compare(
    data: Data,
    query: Query | None = None,
    k: Wholes | None = None,
    *,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """What would change the answer: k, scaling, metric or weights.

    >>> [vote["prediction"] for vote in compare("fitness", [160, 60], k=[1, 3]).by_k]
    ['Fit', 'Fit']
    """
    problem, usual, detail = question_of(data, query, digits=digits, needs_target=True, **options)
    dataset, point = problem.dataset, problem.query or ()
    # Where the table is small, the list ends with every row voting, which shows underfitting.
    ks = sorted({usual.k, *(min(usual_k, len(dataset)) for usual_k in USUAL_KS)})
    if k is not None:
        ks = several_ks(k, len(dataset), MOST_KS)
    method = replace(usual, k=min(ks, key=lambda tried: abs(tried - usual.k)))
    comparison = vary(dataset, point, method, ks, _as_flags(problem, query), progress)
    sheet = Sheet(comparison.base, detail, problem.query_name, problem.truth)
    return Result(
        lambda: comparison_lesson(comparison, sheet, problem.notes),
        lambda: result.reading_record(problem) | comparison_record(comparison),
        problem,
    )


def _as_flags(problem: Problem, query: Query | None) -> Posed | None:
    """A table of yes and no is read as words, unless a metric asks for 1s and 0s."""
    texts = [column for column in problem.dataset.features if isinstance(column, TextColumn)]
    if not (texts and all(yes_or_no_words(column.labels) for column in texts)):
        return None
    table = replace(problem.table, options=replace(problem.table.options, diet=Diet.YES_OR_NO))
    try:
        again = problem_of(table, query, needs_target=True)
    except InputError:
        return None
    is_same = again.dataset.feature_names == problem.dataset.feature_names
    return (again.dataset, again.query or ()) if is_same else None


def comparison_record(comparison: Comparison) -> Record:
    def entry(variant: Variant) -> Record:
        choice = result.method_record(variant.working.method)[variant.setting]
        decision = result.decision_record(variant.working)
        return {variant.setting: choice, **decision, "counts": variant.counts}

    base = comparison.base
    return {
        "query": base.query,
        **result.method_record(base.method),
        "prediction": base.decision.prediction,
        **{f"by_{setting}": [*map(entry, comparison.of(setting))] for setting in SETTINGS},
    }
