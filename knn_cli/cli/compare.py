from dataclasses import replace
from functools import partial

from knn_cli.cli.detail import DigitsOnly
from knn_cli.cli.options import Ks, Query
from knn_cli.cli.output import LessonOutput
from knn_cli.cli.question import TableSetup
from knn_cli.cli.values import several_ks
from knn_cli.experiments import comparison as core
from knn_cli.lesson.compare.firmness import comparison_lesson
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.sheet import Sheet
from knn_cli.render.records import comparison_record, reading_record
from knn_cli.search.single import answer

USUAL_KS = (1, 3, 5, 7, 9, 15, 25)
MOST_KS = 200


def compare(
    *,
    query: Query = None,
    k: Ks = None,
    setup: TableSetup,
    output: LessonOutput,
    detail: DigitsOnly,
) -> None:
    """What would change the answer: k, scaling, metric or weights.

    Examples:
      knn compare fitness --query 160,60 --k 1,3,5,6
      knn compare income
    """
    output.protect(setup.source)
    table = setup.table()
    problem, point = setup.ask_for(table, query, needs_target=True)
    dataset, rows = problem.dataset, len(problem.dataset)
    usual = setup.method_for(table, dataset, None, query)
    # Where the table is small, the list ends with every row voting, which shows underfitting.
    ks = (
        sorted({usual.k, *(min(one, rows) for one in USUAL_KS)})
        if k is None
        else several_ks(k, rows, MOST_KS)
    )
    method = replace(usual, k=min(ks, key=lambda one: abs(one - usual.k)))
    with measuring(dataset, method):
        comparison = core.compare(partial(answer, dataset, point), method, ks)
    output.show(
        lambda: comparison_lesson(comparison, Sheet(comparison.base, detail), problem.notes),
        lambda: (
            reading_record(dataset, problem.rows_skipped, problem.notes)
            | comparison_record(comparison)
        ),
    )
