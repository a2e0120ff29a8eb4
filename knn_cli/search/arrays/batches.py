"""A large job from start to finish, a batch of queries at a time."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from knn_cli.search.arrays.counting import Counted, count_into
from knn_cli.search.arrays.crowds import Gatherer
from knn_cli.search.arrays.duplicates import Entries
from knn_cli.search.arrays.geometries import SPACES
from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.sorting import Sorter
from knn_cli.search.arrays.tree import Tree
from knn_cli.search.job import Job, Progress

# The candidates held at once, over all threads. This is what limits the memory.
PAIRS = 1_500_000
# All the threads' batches together must span fewer than 2¹⁶ queries.
MOST_QUERIES = 16_000
# The work in one batch is limited too, so that progress is reported every few seconds.
DIFFERENCES = 10**10
# More threads than this only queue for Python's lock.
MOST_THREADS = 4
# Hiding one of so few piles can change the scaling too much for one tree to serve them all.
FEW_PILES = 20
# With a buffer longer than a tile's line, NumPy copies the lines, which takes twice as long.
BUFFER = 128


def count_all(job: Job, progress: Progress | None) -> Counted:
    with _own_settings():
        entries = Entries(job)
        total, done = len(entries.queries), 0
        found, parties = Counted.blank(job, total), [np.arange(total)]
        piles, pile_of = job.piles, entries.pile_of
        if piles and pile_of is not None and piles.refitted and piles.count <= FEW_PILES:
            own = pile_of[entries.queries]
            parties = [np.flatnonzero(own == pile) for pile in set(own.tolist())]
        for party in parties:
            search = Search(job, entries, entries.queries[party])
            for answered in search.batches():
                done += answered
                if progress:
                    progress(len(job) * done // total, len(job))
            for whole, part in zip(found, search.found, strict=True):
                whole[..., party] = part
    return Counted(*(part.take(entries.same_as, axis=-1) for part in found))


@contextmanager
def _own_settings() -> Iterator[None]:
    """Both hold for this thread alone, and `errstate` puts both back as they were."""
    # Overflow and division by zero are expected. What they touch is worked out exactly instead.
    with np.errstate(all="ignore"):
        np.setbufsize(BUFFER)
        yield


class Search:
    """One tree, for the `asked` queries of the job."""

    def __init__(self, job: Job, entries: Entries, asked: Array) -> None:
        self.job, self.entries, self.asked = job, entries, asked
        space = SPACES[job.geometry](job, entries.rows, asked, entries.pile_of)
        if entries.pile_of is None or (job.piles and job.piles.largest == 1):
            # Looking for one more row is quicker than looking out for the query's own.
            self.tree = Tree(space, job.k + bool(job.piles), None)
        else:
            self.tree = Tree(space, job.k, (entries.only_pile, entries.pile_of[asked]))
        self.gatherer = Gatherer(space, entries, asked)
        self.sorter, self.found = Sorter(space, entries, asked), Counted.blank(job, len(asked))
        self.threads = min(MOST_THREADS, os.cpu_count() or 1)

    def batches(self) -> Iterator[int]:
        """Fills in `found`, and yields how many queries each batch has answered."""
        size = largest = self.largest_batch()
        waiting = np.arange(len(self.asked))
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                while len(waiting):
                    now, waiting = np.split(waiting, [size * self.threads])
                    parts = np.array_split(now, min(self.threads, len(now)))
                    answered = pool.map(self.batch, parts)
                    failed = [part for part, fits in zip(parts, answered, strict=True) if not fits]
                    waiting = np.concatenate([*failed, waiting])
                    size = len(failed[0]) // 4 + 1 if failed else min(largest, size + size // 8 + 1)
                    yield len(now) - sum(map(len, failed))
            finally:
                self.tree.cancelled.set()

    def largest_batch(self) -> int:
        features = len(self.job.dimensions)
        # A query usually has a few candidates for each neighbour, and a wide one takes room too.
        by_room = PAIRS // (self.threads * max(8 * self.job.k, features))
        by_time = DIFFERENCES // (len(self.entries.rows) * features)
        return min(MOST_QUERIES, by_room, by_time) + 1

    def batch(self, queries: Array) -> bool:
        """False if so many rows are tied that these queries have to be taken fewer at a time."""
        room = PAIRS / self.threads if len(queries) > 1 else np.inf
        with _own_settings():
            if candidates := self.gatherer.gather(self.tree.sightings(queries), room):
                voters = self.sorter.sort(candidates)
                count_into(self.found, self.job, self.entries, self.asked, voters)
        return candidates is not None
