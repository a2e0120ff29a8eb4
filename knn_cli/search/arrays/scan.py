"""A single query is quickest with one pass over all the rows."""

import numpy as np

from knn_cli.core.dataset import Dataset
from knn_cli.search.arrays.columns import Array, cells, fingerprints
from knn_cli.search.arrays.sphere import space_for
from knn_cli.search.job import Job

# Taking a large table in slices of this many cells keeps its floats out of main memory.
SLICE_CELLS = 400_000


def candidates(job: Job) -> list[int]:
    """The rows that may be among the k nearest to the job's only query, or tied with them."""
    rows = np.arange(len(job.dataset))
    slices = np.array_split(rows, min(len(rows) * len(job.axes) // SLICE_CELLS + 1, len(rows)))
    with np.errstate(all="ignore"):
        finalists = np.concatenate([_nearest(job, part) for part in slices])
        found: list[int] = _nearest(job, finalists).tolist()
    return found


def _nearest(job: Job, rows: Array) -> Array:
    query = np.zeros(1, int)
    space = space_for(job, rows, query)
    distances = space.distances(np.broadcast_to(query, len(rows)), np.arange(len(rows)))
    last = min(job.k, len(rows)) - 1
    kth = np.partition(distances, last)[last]
    return rows[~(distances > kth + 3 * space.error(query, kth))]


def scrambled(dataset: Dataset) -> Array:
    """The rows in an order that depends on their features alone."""
    return fingerprints([cells(feature) for feature in dataset.features]).argsort()
