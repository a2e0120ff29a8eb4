"""The full working for one query, without putting every row of a large table through the core."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from knn_cli.columns import column_of, whole_numbers
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working, work_out
from knn_cli.experiments.units import Shares, UnitsCheck, dominance, units_matter
from knn_cli.scales import MINMAX
from knn_cli.search.job import Job
from knn_cli.search.ruler import ruler_for

# A table of up to this many rows is ranked in full, whatever was asked for.
FEW_ROWS = 40
SAMPLE_ROWS = 200
SAMPLE_CELLS = 6_000
# Up to this size, plain Python sorts a table in less time than NumPy takes to load.
SORTED_CELLS = 200_000


def answer(dataset: Dataset, query: Point, method: Method, rows: int = 0) -> Working:
    """The ranking holds at least the nearest `rows` rows, and every voter."""
    if len(dataset) <= max(rows, FEW_ROWS):
        return work_out(dataset, query, method)
    columns = [column_of("", [value]) for value in query]
    job = Job(dataset, columns, method, [max(rows, method.k)])
    return work_out(dataset, query, method, None if job.needs_the_core else _nearest(job))


def check_units(working: Working) -> UnitsCheck | None:
    """Whether one feature drowns out the others, and if so the answer once they are scaled."""
    dataset, query, method = working.dataset, working.query, working.method
    if not units_matter(dataset, method):
        return None
    if len(working.ranking) == len(dataset):
        measured = [ranked.measurement for ranked in working.ranking]
    else:
        sample = _sample(dataset)
        points = map(sample.point, range(len(sample)))
        measured = [
            one for point in points if (one := method.metric.measure(point, query, working.scaling))
        ]
    if shares := dominance(dataset, measured):
        return UnitsCheck(shares, answer(dataset, query, replace(method, scale=MINMAX)))
    return None


def dominant_feature(dataset: Dataset, method: Method) -> Shares | None:
    """Each feature's share of the distances between rows, if one drowns out the others."""
    if not units_matter(dataset, method):
        return None
    sample = _sample(dataset)
    job = Job(sample, sample.features, method, [1])
    rows = range(len(sample))
    # Pairing rows at several strides is close to taking all pairs, for a fraction of the work.
    strides = _evenly(rows[1:], max(3, SAMPLE_ROWS * 2 // len(rows)))
    ruler = ruler_for(job, job.scaling)
    measured = (
        one for row in rows for one in ruler.measure(row, [rows[row - step] for step in strides])
    )
    shares = dominance(dataset, measured)
    return shares and replace(shares, rows=len(rows))


def _nearest(job: Job) -> list[int]:
    candidates: Sequence[int] = range(len(job.dataset))
    if job.is_large:
        from knn_cli.search.arrays import scan

        candidates = scan.candidates(job)
    nearest: list[int] = []
    for _, places in ruler_for(job, job.scaling).levels(0, candidates):
        # Past the voters, rows are only there to be shown, so a large tie can be cut short.
        wanted = places if len(nearest) < job.method.k else places[: job.k - len(nearest)]
        nearest += [candidates[place] for place in wanted]
        if len(nearest) >= job.k:
            break
    return sorted(nearest)


def _sample(dataset: Dataset) -> Dataset:
    """Rows spread evenly through the table, whatever the order of its rows."""
    size = min(SAMPLE_ROWS, max(FEW_ROWS, SAMPLE_CELLS // len(dataset.features)))
    if len(dataset) * len(dataset.features) > SORTED_CELLS:
        from knn_cli.search.arrays import scan

        order = cast(Sequence[int], scan.scrambled(dataset))
    else:
        points = list(zip(*map(whole_numbers, dataset.features), strict=True))
        order = sorted(range(len(dataset)), key=points.__getitem__)
    return dataset.take(_evenly(order, size))


def _evenly(values: Sequence[int], most: int) -> list[int]:
    count = min(most, len(values))
    return [int(values[(2 * at + 1) * len(values) // (2 * count)]) for at in range(count)]
