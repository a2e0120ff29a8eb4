"""A large job from start to finish, a batch of queries at a time."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np

from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.duplicates import collapse, distinct
from knn_cli.search.arrays.groups import Groups, Sorter
from knn_cli.search.arrays.processes import can_fork, in_processes
from knn_cli.search.arrays.sphere import space_for
from knn_cli.search.arrays.tree import Tree
from knn_cli.search.job import Job, Progress
from knn_cli.search.poll import Answers, Ballots, Neighbourhood, Poll

# The candidates held at once, over all threads. This is what limits the memory.
PAIRS = 2_000_000
MOST_QUERIES = 16_384
# The work in one batch is limited too, so that progress is reported every few seconds.
DIFFERENCES = 2 * 10**10
# More threads than this only queue for Python's lock.
MOST_THREADS = 4
# Starting processes takes as long as counting this many votes.
VOTES_FOR_PROCESSES = 150_000
# With a buffer longer than a tile's line, NumPy copies the lines, which takes twice as long.
BUFFER = 128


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
        for part in self.parts(np.arange(total)):
            found.values.extend(part.values)
            found.ties.extend(part.ties)
            if progress:
                progress(len(self.job) * len(found.ties) // total, len(self.job))
        if total == len(self.job):
            return found
        answers, same_as = self.poll.no_answers(), self.queries.same_as
        answers.values.frombytes(np.asarray(found.values).reshape(total, -1)[same_as].tobytes())
        answers.ties.extend(np.array(found.ties)[same_as].tolist())
        return answers

    def parts(self, queries: Array) -> Iterator[Answers]:
        """Votes are counted in Python, which threads can't share out. So many get processes."""
        if len(queries) * self.job.k < VOTES_FOR_PROCESSES or self.threads == 1 or not can_fork():
            return self.counted(queries, self.threads)
        rounds = math.ceil(len(queries) / (self.largest_batch() * self.threads))
        shares = np.array_split(queries, min(rounds * self.threads, len(queries)))
        return chain.from_iterable(
            in_processes(lambda share: [*self.counted(share, 1)], shares, self.threads)
        )

    def counted(self, queries: Array, threads: int) -> Iterator[Answers]:
        for groups in self.batches(queries, threads):
            answers = self.poll.no_answers()
            answers.add(map(self.poll.outcome, self.neighbourhoods(groups)))
            yield answers

    def batches(self, waiting: Array, threads: int) -> Iterator[Groups]:
        """The threads rest while the votes are counted, or they would fight for Python's lock."""
        size = largest = self.largest_batch()
        self.tree.cancelled.clear()
        with ThreadPoolExecutor(threads) as pool:
            try:
                while len(waiting):
                    now = waiting[: size * threads]
                    parts = np.array_split(now, min(threads, len(now)))
                    found = list(pool.map(self.batch, parts))
                    if None in found:
                        size = len(parts[0]) // 4 + 1
                        continue
                    yield from filter(None, found)
                    waiting = waiting[len(now) :]
                    size = min(largest, size + size // 8 + 1)
            finally:
                self.tree.cancelled.set()

    def largest_batch(self) -> int:
        features = len(self.job.axes)
        # A query usually has a few candidates for each neighbour, and a wide one takes room too.
        by_room = PAIRS // (self.threads * max(8 * self.job.k, features))
        by_time = DIFFERENCES // (len(self.entries.rows) * features)
        return min(MOST_QUERIES, by_room, by_time) + 1

    def batch(self, queries: Array) -> Groups | None:
        """None if so many rows are tied that these queries have to be taken fewer at a time."""
        found, room = [], PAIRS // self.threads
        with np.errstate(all="ignore"):
            np.setbufsize(BUFFER)
            for pairs in self.tree.candidates(queries):
                found.append(pairs)
                room -= len(pairs[0])
                if room < 0 and len(queries) > 1:
                    return None
            return self.sorter.sort(*map(np.concatenate, zip(*found, strict=True)))

    def neighbourhoods(self, groups: Groups) -> Iterator[Neighbourhood]:
        first = groups.pairs.queries[0]
        queries = self.queries.distinct[first : first + len(groups.in_doubt)].tolist()
        # Slices of these cost next to nothing, and only weighted votes ever look inside.
        rows, distances = memoryview(groups.rows), memoryview(groups.distances)
        sizes, ballots = tuple(groups.sizes.tolist()), _ballots_by_group(groups)
        places = zip(queries, groups.in_doubt.tolist(), _slices(groups.group_bounds), strict=True)
        for place, (query, in_doubt, part) in enumerate(places):
            if in_doubt:
                yield self.measure_exactly(query, groups, place)
            else:
                yield Neighbourhood(query, rows[part], distances[part], sizes[part], ballots[part])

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


def _ballots_by_group(groups: Groups) -> tuple[Ballots, ...]:
    """Most groups are a single ballot, of only a few kinds. Each kind is built just once."""
    firsts, kind_of = distinct([groups.boxes, groups.amounts])
    kinds = list(zip(groups.boxes[firsts].tolist(), groups.amounts[firsts].tolist(), strict=True))
    starts, stops = groups.ballot_bounds[:-1], groups.ballot_bounds[1:]
    ballots = np.fromiter(((kind,) for kind in kinds), object)[kind_of[starts]].tolist()
    cast = tuple(np.fromiter(kinds, object)[kind_of].tolist())
    several = np.flatnonzero(stops - starts > 1)
    for group, start, stop in np.column_stack([several, starts[several], stops[several]]).tolist():
        ballots[group] = cast[start:stop]
    return tuple(ballots)


def _slices(bounds: Array) -> Iterator[slice]:
    edges = bounds.tolist()
    return map(slice, edges, edges[1:])
