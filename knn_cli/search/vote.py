"""The votes of many queries at every k, added up in arrays. A close vote goes to the core."""

import os
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from knn_cli.core.dataset import Row
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked, Ranking
from knn_cli.maths.exact import ZERO
from knn_cli.metrics.metric import Measurement
from knn_cli.search.distance import EPSILON, space_of
from knn_cli.search.job import NO_CLASS, Job, Progress
from knn_cli.search.neighbours import Index, Pairs, in_order, rows_before
from knn_cli.search.points import LARGEST_EXACT, Array, at_run_start, run_starts, slices
from knn_cli.weightings import UNIFORM, ExactMatches

# The candidates, and the running totals, that a thread holds at once. These limit the memory.
PAIRS, TOTALS = 600_000, 1_000_000
# The work in one batch is limited too, so that progress is reported every few seconds.
DIFFERENCES = 10**10
# A job with fewer pairs than this is over before a thread would help.
FEW_PAIRS = 500_000
# More threads than this only queue for Python's lock.
MOST_THREADS = 4
# With a buffer longer than a tile's line, NumPy copies the lines, which takes twice as long.
BUFFER = 128
# A float mean, or share of a vote, is only used if it is sure to this part of itself.
ACCURACY = 1e-9


class Results(NamedTuple):
    """A line for each query: its value at each k, and at the last k its tie and its shares."""

    values: Array
    ties: Array
    shares: Array


def vote_on_all(job: Job, progress: Progress | None) -> Results:
    # Overflow and division by zero are expected. What they touch is worked out exactly instead.
    with np.errstate(all="ignore"):
        index = Index(space_of(job))
    asked, same_as = index.distinct_queries()
    classes = len(job.dataset.classes)
    results = Results(
        np.full((len(job), len(job.ks)), np.int32(NO_CLASS) if classes else np.nan),
        np.zeros(len(job), bool),
        np.zeros((len(job), classes if job.wants_shares else 0)),
    )

    def answer(queries: Array) -> int:
        # Both settings hold for this thread alone, and `errstate` puts both back as they were.
        with np.errstate(all="ignore"):
            np.setbufsize(BUFFER)
            if pairs := index.candidates(queries, PAIRS if len(queries) > 1 else np.inf):
                _vote(job, in_order(index.space, pairs), results)
                return len(queries)
        # So many rows are tied that these queries have to be taken fewer at a time.
        return sum(map(answer, np.array_split(queries, min(len(queries), 4))))

    for done in accumulate(_in_batches(answer, asked, job, len(index.rows))):
        if progress:
            progress(len(job) * done // len(asked), len(job))
    return Results(*(part[asked[same_as]] for part in results))


def _in_batches(answer: Callable[[Array], int], asked: Array, job: Job, rows: int) -> Iterator[int]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(MOST_THREADS, cores or 1, len(asked)) if len(asked) * rows > FEW_PAIRS else 1
    # A query usually has a few candidates for each neighbour, and a wide one takes room too.
    features = len(job.queries)
    size = min(PAIRS // max(min(8 * job.k, rows), features), DIFFERENCES // (rows * features)) + 1
    batches = np.array_split(asked, threads * (len(asked) // (threads * size) + 1))
    if threads == 1:
        yield from map(answer, batches)
        return

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from pool.map(answer, batches)
        finally:
            job.cancelled.set()


def _vote(job: Job, pairs: Pairs, results: Results) -> None:
    if isinstance(job.method.weights.given_nearest(Measurement(ZERO)), ExactMatches):
        has_match = at_run_start(pairs.distances, run_starts(pairs.queries)) == 0
        pairs = pairs.take(np.flatnonzero(~has_match | (pairs.distances == 0)))
    queries = pairs.queries[run_starts(pairs.queries)]
    for part in slices(len(queries), TOTALS // (max(len(job.dataset.classes), 1) * job.k) + 1):
        is_close = Vote(job, pairs.of(*queries[part][[0, -1]])).decide(results)
        for line in np.flatnonzero(is_close.any(axis=1)):
            query, columns = int(queries[part][line]), np.flatnonzero(is_close[line]).tolist()
            ranking = _exact_ranking(job, query, pairs.of(query, query), job.ks[columns[-1]])
            for column in columns:
                outcome = job.vote(ranking, job.ks[column])
                results.values[query, column] = outcome.value
                if column == len(job.ks) - 1:
                    results.ties[query], results.shares[query] = outcome.tie, outcome.shares


def _exact_ranking(job: Job, query: int, pairs: Pairs, k: int) -> Ranking:
    """One query's voters. A tie is measured once, and merged rows get their mean target."""
    dataset, pairs = job.dataset, pairs.take(pairs.ahead < k)
    measured = job.measure(query, map(dataset.row, pairs.rows[pairs.opens].tolist()))
    unit = 10 ** getattr(dataset.target, "most_places", 0)
    columns = pairs.ahead + 1, pairs.opens.cumsum() - 1, pairs.classes, pairs.counts, pairs.sums
    ranking: list[Ranked] = []
    for rank, group, code, count, total in zip(*(part.tolist() for part in columns), strict=True):
        target = dataset.classes[code] if dataset.classes else Fraction(total, count * unit)
        ranking += [Ranked(rank, Row(0, 0, "", (), target), measured[group][1])] * count
    return tuple(ranking)


class Vote:
    """Arrays of results have a line for each query of the pairs, and a column for each k.

    Votes are added up place by place. Equally distant rows all vote at the first of their places,
    unless the tie rule goes by their order.
    """

    def __init__(self, job: Job, pairs: Pairs) -> None:
        self.job, self.pairs, self.ks = job, pairs, np.array(job.ks)
        is_first = run_starts(pairs.queries)
        self.queries, self.lines = pairs.queries[is_first], is_first.cumsum() - 1
        self.rounding = EPSILON * (np.bincount(self.lines).max() + 100)
        self.ahead = self.places = pairs.ahead
        if job.method.ties is Ties.FIRST:
            self.places = rows_before(pairs.queries, pairs.counts).clip(max=job.k)

        # The last group of equally distant rows at each k: where it starts, and its size.
        opens = np.flatnonzero(pairs.opens)
        group_at = np.zeros((len(self.queries), job.k), int)
        group_at[self.lines[opens], self.ahead[opens]] = np.arange(len(opens))
        last = np.maximum.accumulate(group_at, axis=1)[:, self.ks - 1]
        self.starts, self.last_pairs = self.ahead[opens][last], opens[last[:, -1]]
        sizes, places_left = np.add.reduceat(pairs.counts, opens)[last], self.ks - self.starts
        self.is_tied = sizes > places_left
        # Its rows get `part` / `parts` of a vote. Counting in parts keeps equal votes whole.
        shares = self.is_tied & (job.method.ties is Ties.SHARE)
        self.part, self.parts = np.where(shares, places_left, 1), np.where(shares, sizes, 1)

    def decide(self, results: Results) -> Array:
        """Fills in the results, and says which of them are too close to trust."""
        weights, doubts = self.weights()
        results.ties[self.queries] = self.is_tied[:, -1]
        count = self.elect if self.job.dataset.classes else self.average
        is_close = count(weights, doubts, results)
        if self.job.method.weights != UNIFORM and len(self.ks) == 1:
            # Rows that have no vote have nothing to tie for, so a weight near 0 is for the core.
            is_close[:, -1] |= self.is_tied[:, -1] & ~(weights > doubts)[self.last_pairs]
        return is_close

    def weights(self) -> tuple[Array, Array]:
        """Each pair's weight beside the nearest's, and how wrong it may be. NaN if unknown."""
        pairs, weighting = self.pairs, self.job.method.weights
        if weighting == UNIFORM:
            return np.ones(1), np.zeros(1)
        distances, errors = (at_run_start(x, pairs.opens) for x in (pairs.distances, pairs.errors))
        first = pairs.queries.searchsorted(self.queries)[self.lines]
        spots = np.maximum(distances - errors, 0), distances, distances + errors
        rough: list[Array] = [weighting.roughly(spot, distances[first]) for spot in spots]
        most, weights, least = (distances * np.nan if part is None else part for part in rough)
        doubts = np.abs(most - weights) + np.abs(weights - least)
        doubts = (doubts + weights / weights[first] * doubts[first]) / weights[first]
        weights = weights / weights[first]
        # A weight is never quite certain: even a float's 0 may break a tie.
        doubts += weights * self.rounding + sys.float_info.min
        return np.where(self.ahead, weights, 1), np.where(self.ahead, doubts, 0)

    def tally(self, values: Array, by_class: bool = False) -> Array:
        """The sum of the voters' values at each k, in `parts`, and for each class if asked."""
        shape = len(self.job.dataset.classes) if by_class else 1, len(self.queries), self.job.k + 2
        lines = self.pairs.classes * len(self.queries) + self.lines if by_class else self.lines
        at_place = np.bincount(lines * shape[2] + self.places + 1, values, np.prod(shape))
        before = at_place.reshape(shape).cumsum(axis=2)
        totals = before.take(self.ks, axis=2) * self.part
        if (self.parts > 1).any():
            # The rows ahead of the last group have whole votes.
            totals += np.take_along_axis(before, self.starts[None], 2) * (self.parts - self.part)
        return totals if by_class else totals[0]

    def average(self, weights: Array, doubts: Array, results: Results) -> Array:
        unit = float(10 ** getattr(self.job.dataset.target, "most_places", 0))
        sums, counts = self.pairs.sums.astype(float), self.pairs.counts
        total, cast = self.tally(weights * sums), self.tally(weights * counts)
        results.values[self.queries] = total / (cast * unit)
        # Small whole numbers add up exactly. Others lose digits where their signs cancel.
        is_large = np.abs(sums).sum() * self.parts.max() >= LARGEST_EXACT
        doubt = self.tally((doubts + weights * self.rounding * is_large) * np.abs(sums))
        is_sure = doubt <= ACCURACY * np.abs(total)
        return ~(is_sure & (self.tally(doubts * counts) <= ACCURACY * cast))

    def elect(self, weights: Array, doubts: Array, results: Results) -> Array:
        pairs = self.pairs
        votes = self.tally(weights * pairs.counts, by_class=True)
        doubt = self.tally(doubts * pairs.counts) if doubts.any() else np.zeros(self.starts.shape)
        most = votes.max(axis=0)
        leads = votes >= most - 2 * np.where(doubt, doubt + most * self.rounding, 0)
        is_drawn = leads.sum(axis=0) > 1
        # A tied vote goes to the class with the nearest member, and then to the first by name.
        nearest = np.full(votes.shape[:2], self.job.k)
        np.minimum.at(nearest.ravel(), pairs.classes * len(self.queries) + self.lines, self.ahead)
        results.values[self.queries] = np.where(leads, nearest[..., None], self.job.k).argmin(0)
        results.ties[self.queries] |= is_drawn[:, -1]
        is_close = ~np.isfinite(doubt + most) | (is_drawn & (doubt != 0))
        if self.job.wants_shares:
            cast = votes[:, :, -1].sum(axis=0)
            results.shares[self.queries] = (votes[:, :, -1] / cast).T
            is_close[:, -1] |= ~(doubt[:, -1] <= ACCURACY * cast)
        return is_close
