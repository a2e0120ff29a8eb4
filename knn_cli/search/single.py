"""The full working for one query, without putting every row of a large table through the core."""

from collections.abc import Sequence

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working, work_out
from knn_cli.search.job import Job
from knn_cli.search.ruler import rulers_of

# A table of up to this many rows is ranked in full, whatever was asked for.
FEW_ROWS = 40


def answer(dataset: Dataset, query: Point, method: Method, rows: int = 0) -> Working:
    """The ranking holds at least the nearest `rows` rows, and every voter."""
    is_searched = len(dataset) > max(rows, FEW_ROWS) and 1 <= method.k <= len(dataset)
    if not is_searched or method.metric.query_refusal(query):
        return work_out(dataset, query, method)
    columns = [column_of("", [value]) for value in query]
    job = Job(dataset, columns, method, [max(rows, method.k)])
    return work_out(dataset, query, method, _nearest(job))


def _nearest(job: Job) -> list[int]:
    candidates: Sequence[int] = range(len(job.dataset))
    if job.is_large:
        from knn_cli.search.arrays import scan

        candidates = scan.candidates(job)
    nearest: list[int] = []
    for _, tied in rulers_of(job)(0).tiers(0, candidates):
        # Past the voters, rows are only there to be shown, so a large tie can be cut short.
        nearest += tied if len(nearest) < job.method.k else tied[: job.k - len(nearest)]
        if len(nearest) >= job.k:
            break
    return sorted(nearest)
