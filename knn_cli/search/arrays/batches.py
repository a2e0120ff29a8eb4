"""A large job from start to finish, a batch of queries at a time."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.duplicates import collapse
from knn_cli.search.arrays.groups import Groups, Sorter
from knn_cli.search.arrays.sphere import space_for
from knn_cli.search.arrays.tree import Tree
from knn_cli.search.job import Job, Progress
from knn_cli.search.poll import Answers, Neighbourhood, Outcome, Poll

# The candidates held at once, over all threads. This is what limits the memory.
PAIRS = 2_000_000
MOST_QUERIES = 16_384
# More threads than this only queue for Python's lock.
MOST_THREADS = 4


class Search:
    def __init__(self, job: Job) -> None:
        self.job, self.poll = job, Poll(job)
        self.entries, self.queries = collapse(job)
        space = space_for(job, self.entries.rows, self.queries.distinct)
        self.tree = Tree(space, job.k + job.leave_one_out)
        self.sorter = Sorter(space, self.entries, self.queries)
        self.threads = min(MOST_THREADS, os.cpu_count() or 1)

    def answers(self, progress: Progress | None) -> Answers:
        found, total = self.poll.no_answers(), len(self.queries.distinct)
        for groups in self.batches():
            for values, tie in self.outcomes(groups):
                found.values.extend(values)
                found.ties.append(tie)
            if progress:
                progress(len(self.job) * len(found.ties) // total, len(self.job))
        if total == len(self.job):
            return found
        answers, same_as = self.poll.no_answers(), self.queries.same_as
        answers.values.frombytes(np.asarray(found.values).reshape(total, -1)[same_as].tobytes())
        answers.ties.extend(np.array(found.ties)[same_as].tolist())
        return answers

    def batches(self) -> Iterator[Groups]:
        """The threads rest while the votes are counted, or they would fight for Python's lock."""
        waiting = np.arange(len(self.queries.distinct))
        size = largest = min(MOST_QUERIES, PAIRS // (self.threads * 8 * self.job.k) + 1)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                while len(waiting):
                    now = waiting[: size * self.threads]
                    parts = np.array_split(now, min(self.threads, len(now)))
                    found = list(pool.map(self.batch, parts))
                    if None in found:
                        size = len(parts[0]) // 4 + 1
                        continue
                    yield from filter(None, found)
                    waiting = waiting[len(now) :]
                    size = min(largest, size + size // 8 + 1)
            finally:
                self.tree.cancelled.set()

    def batch(self, queries: Array) -> Groups | None:
        """None if so many rows are tied that these queries have to be taken fewer at a time."""
        found, room = [], PAIRS // self.threads
        with np.errstate(all="ignore"):
            for pairs in self.tree.candidates(queries):
                found.append(pairs)
                room -= len(pairs[0])
                if room < 0 and len(queries) > 1:
                    return None
            return self.sorter.sort(*map(np.concatenate, zip(*found, strict=True)))

    def outcomes(self, groups: Groups) -> Iterator[Outcome]:
        first = groups.pairs.queries[0]
        queries = self.queries.distinct[first : first + len(groups.in_doubt)].tolist()
        rows, distances, sizes = (
            column.tolist() for column in (groups.rows, groups.distances, groups.sizes)
        )
        cast = list(zip(groups.boxes.tolist(), groups.amounts.tolist(), strict=True))
        ballots = list(map(cast.__getitem__, _slices(groups.ballot_bounds)))
        places = zip(queries, groups.in_doubt.tolist(), _slices(groups.group_bounds), strict=True)
        for place, (query, in_doubt, part) in enumerate(places):
            if in_doubt:
                near = self.measure_exactly(query, groups, place)
            else:
                near = Neighbourhood(query, rows[part], distances[part], sizes[part], ballots[part])
            yield self.poll.outcome(near)

    def measure_exactly(self, query: int, groups: Groups, place: int) -> Neighbourhood:
        start, stop = groups.pair_bounds[place : place + 2]
        pairs = groups.pairs.take(start + groups.pairs.entries[start:stop].argsort())
        rows, boxes = self.entries.rows[pairs.entries], self.entries.boxes[pairs.entries]
        ballots = list(zip(boxes.tolist(), pairs.amounts.tolist(), strict=True))
        return self.poll.measure(query, rows.tolist(), pairs.counts.tolist(), ballots)


def answer_large(job: Job, progress: Progress | None) -> Answers:
    # Overflow and division by zero are expected. What they touch is worked out exactly instead.
    with np.errstate(all="ignore"):
        return Search(job).answers(progress)


def _slices(bounds: Array) -> Iterator[slice]:
    edges = bounds.tolist()
    return map(slice, edges, edges[1:])
