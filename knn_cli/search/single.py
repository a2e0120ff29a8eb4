"""The full working for one query, without putting every row of a large table through the core."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import Working, work_out
from knn_cli.search.job import DIFFERENCES_PER_IMPORT, Job

# A table of up to this many rows is ranked in full, whatever was asked for, unless it is very wide.
FEW_ROWS, MANY_FEATURES = 40, 100
# The rows of a larger tie than this are only worked out if someone looks at them.
HUGE_TIE = 500


def answer(dataset: Dataset, query: Point, method: Method, rows: int = 0) -> Working:
    """The ranking holds at least the nearest `rows` rows, and every voter."""
    is_searched = len(dataset) > rows and not _is_small(dataset) and 1 <= method.k <= len(dataset)
    if not is_searched or method.metric.query_refusal(query):
        return work_out(dataset, query, method)
    wanted = max(rows, method.k)
    job = Job(dataset, [column_of("", [value]) for value in query], method, [wanted])
    if not job.is_large:
        working = work_out(dataset, query, method)
        voters = sum(ranked.rank <= method.k for ranked in working.ranking)
        return replace(working, ranking=working.ranking[: max(wanted, voters)])

    from knn_cli.search.neighbours import nearest_rows

    nearest, ranks = nearest_rows(job)
    # Past the voters, rows are only there to be shown, so a tie among them can be cut short.
    nearest = nearest[: max(wanted, bisect_right(ranks, method.k))]
    enough = wanted + HUGE_TIE
    working = work_out(dataset, query, method, sorted(nearest[:enough]))
    return _with_tied_rows(working, nearest[enough:]) if nearest[enough:] else working


def expect_answers(dataset: Dataset, count: int) -> None:
    """Loads NumPy if so many answers will repay it, though no single one would."""
    cells = len(dataset) * len(dataset.features)
    if not _is_small(dataset) and count * cells > DIFFERENCES_PER_IMPORT:
        import_module("numpy")


def _is_small(dataset: Dataset) -> bool:
    return len(dataset) <= FEW_ROWS and len(dataset.features) <= MANY_FEATURES


def _with_tied_rows(working: Working, rows: list[int]) -> Working:
    """The vote needs only their targets, and the rank and distance that they share."""
    dataset, last = working.dataset, working.ranking[-1]
    measure, target = working.method.metric.measure, dataset.target

    def measured(row: int) -> object:
        return measure(dataset.point(row), working.query, working.scaling)

    ranked, shared = [], {"key": last.measurement.key, "distance": last.measurement.distance}
    for row in rows:
        late_row: Any = Late(dataset.row, row, target=None if target is None else target[row])
        late_measurement: Any = Late(measured, row, **shared)
        ranked.append(Ranked(last.rank, late_row, late_measurement))
    return replace(working, ranking=(*working.ranking, *ranked)).revote(working.method)


class Late:
    """Stands in for `make(index)`, which is only called for an attribute that isn't `known`."""

    def __init__(self, make: Callable[[int], object], index: int, **known: object) -> None:
        vars(self).update(known, index=index, _make=make)

    @cached_property
    def _made(self) -> object:
        return self._make(self.index)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._made, name)
