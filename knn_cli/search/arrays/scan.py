"""A single query is quickest with one pass over all the rows."""

import numpy as np

from knn_cli.core.dataset import Dataset
from knn_cli.search.arrays.columns import Array, cells, fingerprints
from knn_cli.search.arrays.sphere import space_for
from knn_cli.search.job import Job


def candidates(job: Job) -> list[int]:
    """The rows that may be among the k nearest to the job's only query, or tied with them."""
    query, rows = np.zeros(1, int), np.arange(len(job.dataset))
    with np.errstate(all="ignore"):
        space = space_for(job, None, query)
        distances = space.distances(np.broadcast_to(query, len(rows)), rows)
        kth = np.partition(distances, job.k - 1)[job.k - 1]
        found: list[int] = rows[~(distances > kth + 3 * space.error(query, kth))].tolist()
    return found


def scrambled(dataset: Dataset) -> Array:
    """The rows in an order that depends on their features alone."""
    return fingerprints([cells(feature) for feature in dataset.features]).argsort()
