"""A single query is quickest with one pass over all the rows."""

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.search.arrays.columns import CACHED_ROWS, Array, fingerprints, whole
from knn_cli.search.arrays.sphere import space_for
from knn_cli.search.job import Job
from knn_cli.search.ruler import ruler_for

# Taking a large table in slices of this many cells keeps its floats out of main memory.
SLICE_CELLS = 400_000
SAMPLE_STEP = 16
# Far more than floats can be wrong by.
SLACK = 1e-9


def candidates(job: Job) -> list[int]:
    """The rows that may be among the k nearest to the job's only query, or tied with them."""
    with np.errstate(all="ignore"):
        rows = _within_reach(job)
        slices = np.array_split(rows, min(len(rows) * len(job.axes) // SLICE_CELLS + 1, len(rows)))
        finalists = np.concatenate([_nearest(job, part) for part in slices])
        found: list[int] = _nearest(job, finalists).tolist()
    return found


def _within_reach(job: Job) -> Array:
    """A sample shows how far the k-th row is at most. No neighbour is farther on any feature."""
    every = range(len(job.dataset))
    if not job.method.metric.is_length or len(every) < job.k * SAMPLE_STEP:
        return np.arange(len(every))
    sample = np.arange(0, len(every), SAMPLE_STEP)
    *_, farthest = ruler_for(job, job.scaling).levels(0, _nearest(job, sample).tolist())
    limits = [
        (feature, float(value or 0), farthest.distance * float(scale.spread))
        for feature, value, scale in zip(
            job.dataset.features, job.point(0), job.scaling, strict=True
        )
        if isinstance(feature, NumberColumn) and scale.spread_squared
    ]

    def kept(start: int) -> Array:
        rows = np.arange(start, min(start + CACHED_ROWS, len(every)))
        for feature, value, reach in limits:
            beyond = np.abs(_floats(feature, rows) - value) > reach + SLACK * (reach + abs(value))
            rows = rows.compress(~beyond)
        return rows

    return np.concatenate([kept(start) for start in every[::CACHED_ROWS]])


def _floats(column: NumberColumn, rows: Array) -> Array:
    units = 10.0 ** np.arange(column.most_places + 1)
    digits, places = np.asarray(column.digits)[rows], np.asarray(column.places)[rows]
    return digits.astype(float) / units.take(places)


def _nearest(job: Job, rows: Array) -> Array:
    query = np.zeros(1, int)
    space = space_for(job, rows, query)
    distances = space.distances(np.broadcast_to(query, len(rows)), np.arange(len(rows)))
    last = min(job.k, len(rows)) - 1
    kth = np.partition(distances, last)[last]
    return rows[~(distances > kth + 3 * space.error(query, kth))]


def scrambled(dataset: Dataset) -> Array:
    """The rows in an order that depends on their features alone."""
    columns = (
        one.digits if isinstance(one, NumberColumn) else one.codes for one in dataset.features
    )
    prints = fingerprints([one if isinstance(one, np.ndarray) else whole(one) for one in columns])
    # Sorting with each row's number in the low bits is much quicker than `argsort`.
    low_bits = np.uint64(2 ** len(prints).bit_length() - 1)
    return np.sort(prints & ~low_bits | np.arange(len(prints), dtype=np.uint64)) & low_bits
