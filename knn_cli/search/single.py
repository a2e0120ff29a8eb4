"""The full working for one query, without putting every row of a large table through the core."""

from dataclasses import replace
from importlib import import_module

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working, work_out
from knn_cli.search.job import DIFFERENCES_PER_IMPORT, Job

# A table of up to this many rows is ranked in full, whatever was asked for, unless it is very wide.
FEW_ROWS, MANY_FEATURES = 40, 100


def answer(dataset: Dataset, query: Point, method: Method, rows: int = 0) -> Working:
    """The ranking holds at least the nearest `rows` rows, and every voter."""
    is_searched = len(dataset) > rows and not _is_small(dataset) and 1 <= method.k <= len(dataset)
    if not is_searched or method.metric.query_refusal(query):
        return work_out(dataset, query, method)
    wanted = max(rows, method.k)
    job = Job(dataset, [column_of("", [value]) for value in query], method, [wanted])
    near = None
    if job.is_large:
        from knn_cli.search.distance import shortlist

        near = shortlist(job)
    working = work_out(dataset, query, method, near)
    voters = sum(ranked.rank <= method.k for ranked in working.ranking)
    return replace(working, ranking=working.ranking[: max(wanted, voters)])


def expect_answers(dataset: Dataset, count: int) -> None:
    """Loads NumPy if so many answers will repay it, though no single one would."""
    cells = len(dataset) * len(dataset.features)
    if not _is_small(dataset) and count * cells > DIFFERENCES_PER_IMPORT:
        import_module("numpy")


def _is_small(dataset: Dataset) -> bool:
    return len(dataset) <= FEW_ROWS and len(dataset.features) <= MANY_FEATURES
