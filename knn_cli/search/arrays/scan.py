"""A single query is quickest with one pass over all the rows."""

import math

import numpy as np

from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.geometries import SPACES
from knn_cli.search.arrays.integers import CACHED_ROWS, Array, Decimals, at_rows
from knn_cli.search.arrays.lengths import LengthSpace
from knn_cli.search.job import Job
from knn_cli.search.rulers import rulers_of

# Taking a large table in slices of this many cells keeps its floats out of main memory.
SLICE_CELLS = 400_000
SAMPLE_STEP = 32
# Far more than floats can be wrong by.
SLACK = 1e-9


def candidates(job: Job) -> list[int]:
    """The rows that may be among the k nearest to the job's only query, or tied with them."""
    with np.errstate(all="ignore"):
        rows = _within_reach(job)
        size = SLICE_CELLS // len(job.dimensions) + 1
        slices = (rows[start : start + size] for start in range(0, len(rows), size))
        finalists = np.concatenate([_nearest(job, part) for part in slices])
        found: list[int] = _nearest(job, finalists).tolist()
    return found


def _within_reach(job: Job) -> Array:
    """A sample shows how far the k-th row is at most. No neighbour is farther on any feature."""
    every, radius = np.arange(len(job.dataset)), math.nan
    if SPACES[job.geometry] is not LengthSpace or all(one.nominal for one in job.dimensions):
        return every
    seated, sample = 0, _nearest(job, every[::SAMPLE_STEP])
    for tier in rulers_of(job)(0).tiers(0, sample.tolist()):
        if (seated := seated + len(tier.rows)) >= job.k:
            radius = tier.distance * (
                float(sum(job.weights)) if job.geometry is Geometry.MEAN else 1
            )
            break
    limits = []
    for one in job.dimensions:
        scale, value = job.scaling[one.place], one.of_query(0)
        if value is not None and not one.nominal and scale.spread_squared:
            root = float(scale.weight) ** float(1 / job.method.metric.exponent)
            limits.append((one, float(value), radius * float(scale.spread * one.unit) / root))

    def kept(rows: Array) -> Array:
        for one, value, reach in limits:
            steps = Decimals.of(one.rows, rows, one.decimals).counted_from(0) if len(rows) else rows
            beyond = np.abs(steps - value) > reach + SLACK * (reach + abs(value))
            if one.rows.filled is not None:
                beyond &= at_rows(one.rows.filled, rows).astype(bool)
            rows = rows.compress(~beyond)
        return rows

    return np.concatenate([*map(kept, np.array_split(every, len(every) // CACHED_ROWS + 1))])


def _nearest(job: Job, rows: Array) -> Array:
    if len(rows) <= job.k:
        return rows
    query = np.zeros(1, int)
    space = SPACES[job.geometry](job, rows, query)
    distances, blurs = space.distances(np.broadcast_to(query, len(rows)), np.arange(len(rows)))
    errors = space.rounding * distances + blurs
    farthest = np.partition(distances + errors, job.k - 1)[job.k - 1]
    return rows[~(distances - errors > farthest) & (distances != np.inf)]
