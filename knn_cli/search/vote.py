"""The votes of many queries at every k, added up in arrays. A close vote goes to the core."""

import os
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from knn_cli.core.dataset import Row
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked, Ranking
from knn_cli.maths.exact import ZERO
from knn_cli.metrics.metric import Measurement
from knn_cli.search.distance import EPSILON, space_of
from knn_cli.search.job import NO_CLASS, Job, Progress
from knn_cli.search.neighbours import Boxes, Pairs, in_order
from knn_cli.search.points import LARGEST_EXACT, Array, Known, at_run_start, distinct, run_starts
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
# With more classes than this, each query has totals only for those among its own neighbours.
FEW_CLASSES = 8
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
        space = space_of(job)
        known = Known(job, space.point_numbers(slice(None)))
        boxes = Boxes(space, known)
    if known.leaves_one_out:
        # Two rows get one answer if what each of them takes away is alike.
        asked, same_as = distinct([known.points, known.merged_into, known.targets])
    elif known.folds is not None:
        asked, same_as = distinct([known.points, known.folds])
    else:
        asked, same_as = distinct(
            space.points.cells(space.points.queries, job.queries, slice(None))
        )
    classes = len(job.dataset.classes)
    results = Results(
        np.full((len(job), len(job.ks)), np.int32(NO_CLASS) if classes else np.nan),
        np.zeros(len(job), bool),
        np.zeros((len(job), classes if job.wants_shares else 0)),
    )

    def answer(queries: Array, radii: Array = None) -> int:
        # Both settings hold for this thread alone, and `errstate` puts both back as they were.
        with np.errstate(all="ignore"):
            np.setbufsize(BUFFER)
            radii = boxes.radii(queries) if radii is None else radii
            if pairs := boxes.candidates(queries, radii, PAIRS if len(queries) > 1 else np.inf):
                pairs = in_order(space, pairs, in_file_order=job.method.ties is Ties.FIRST)
                _vote(job, pairs, results)
                return len(queries)
        # So many rows are tied that these queries have to be taken fewer at a time.
        return sum(map(answer, np.array_split(queries, 4), np.array_split(radii, 4)))

    done = 0
    for answered in _in_batches(answer, asked, job, len(known.rows)):
        done += answered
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
    if not len(pairs.queries):
        return
    vote = Vote(job, pairs)
    if vote.width * job.k * len(vote.queries) > TOTALS and len(vote.queries) > 1:
        half = vote.firsts[len(vote.firsts) // 2]
        _vote(job, pairs.take(slice(half)), results)
        _vote(job, pairs.take(slice(half, None)), results)
        return
    is_close = vote.decide(results)
    for line in np.flatnonzero(is_close.any(axis=1)).tolist():
        query, columns = int(vote.queries[line]), np.flatnonzero(is_close[line]).tolist()
        own = pairs.take(slice(*pairs.queries.searchsorted([query, query + 1])))
        ranking = _exact_ranking(job, query, own, job.ks[columns[-1]])
        for column in columns:
            outcome = job.vote(ranking, job.ks[column])
            results.values[query, column] = outcome.value
            if column == len(job.ks) - 1:
                results.ties[query], results.shares[query] = outcome.tie, outcome.shares


def _exact_ranking(job: Job, query: int, pairs: Pairs, k: int) -> Ranking:
    """One query's voters. A tie is measured once, and merged rows get their mean target."""
    dataset, ranks = job.dataset, at_run_start(pairs.places, pairs.opens) + 1
    pairs = pairs.take(slice(ranks.searchsorted(k, "right")))
    measured = job.measure(query, map(dataset.row, pairs.rows[pairs.opens].tolist()))
    unit = 10 ** getattr(dataset.target, "most_places", 0)
    columns = ranks, pairs.opens.cumsum() - 1, pairs.classes, pairs.counts, pairs.sums
    ranking: list[Ranked] = []
    for rank, group, code, count, total in zip(*(part.tolist() for part in columns), strict=False):
        target = dataset.classes[code] if dataset.classes else Fraction(total, count * unit)
        ranking += [Ranked(rank, Row(0, 0, "", (), target), measured[group][1])] * count
    return tuple(ranking)


class Vote:
    """Arrays of results have a line for each query that has a voter, and a column for each k.

    Votes are added up place by place. Equally distant rows all vote at the first of their places,
    unless the tie rule goes by their order.
    """

    def __init__(self, job: Job, pairs: Pairs) -> None:
        self.job, self.pairs, self.ks = job, pairs, np.array(job.ks)
        is_first = run_starts(pairs.queries)
        self.firsts, self.queries = np.flatnonzero(is_first), pairs.queries[is_first]
        self.lines = is_first.cumsum() - 1
        self.rounding = EPSILON * (np.bincount(self.lines).max() + 100)
        # Each pair's class, numbered among the `width` that its query has totals for.
        self.choices, self.width = pairs.classes, max(len(job.dataset.classes), 1)
        if self.width > FEW_CLASSES:
            keys, key_of = np.unique(self.lines * self.width + pairs.classes, return_inverse=True)
            places = np.arange(len(keys))
            self.choices = (places - at_run_start(places, run_starts(keys // self.width)))[key_of]
            self.width = int(self.choices.max()) + 1

    def decide(self, results: Results) -> Array:
        """Fills in the results, and says which of them are too close to trust."""
        self.seat()
        weights, doubts = self.weights()
        count = self.elect if self.job.dataset.classes else self.average
        is_close = count(weights, doubts, results)
        if self.job.method.weights != UNIFORM and len(self.ks) == 1:
            # Rows that have no vote have nothing to tie for, so a weight near 0 is for the core.
            is_close[:, -1] |= self.is_tied[:, -1] & ~(weights > doubts)[self.last_pairs]
        return is_close

    def seat(self) -> None:
        """Finds the last group of equally distant rows at each k, and its share of a vote."""
        job, pairs = self.job, self.pairs
        places, opens = pairs.places, np.flatnonzero(pairs.opens)
        self.ahead = at_run_start(places, pairs.opens)
        self.slots = np.minimum(places, job.k) if job.method.ties is Ties.FIRST else self.ahead
        group_at = np.zeros((len(self.queries), job.k), int)
        group_at[self.lines[opens], places[opens]] = np.arange(len(opens))
        self.is_new_group = group_at > 0
        last = np.maximum.accumulate(group_at, axis=1)[:, self.ks - 1]
        self.starts, self.last_pairs = places[opens][last], opens[last[:, -1]]
        sizes, places_left = np.add.reduceat(pairs.counts, opens)[last], self.ks - self.starts
        self.is_tied = sizes > places_left
        # The share is `part` / `parts`. Counting in parts keeps equal votes whole numbers.
        shares = self.is_tied & (job.method.ties is Ties.SHARE)
        self.part, self.parts = np.where(shares, places_left, 1), np.where(shares, sizes, 1)

    def running(self, values: Array, by_class: bool) -> Array:
        """For each class, query and place, the sum of the values before that place."""
        shape = (self.width if by_class else 1, len(self.queries), self.job.k + 2)
        lines = self.choices * shape[1] + self.lines if by_class else self.lines
        sums = np.bincount(lines * shape[2] + self.slots + 1, values, np.prod(shape))
        return sums.reshape(shape).cumsum(axis=2)

    def tally(self, values: Array, by_class: bool = False) -> Array:
        """The sums at each k, in `parts`."""
        sums = self.running(values, by_class)
        totals = sums.take(self.ks, axis=2) * self.part
        if (self.parts > 1).any():
            cells = self.starts + np.arange(sums.shape[1])[:, None] * sums.shape[2]
            totals += sums.reshape(len(sums), -1).take(cells, axis=1) * (self.parts - self.part)
        return totals if by_class else totals[0]

    def weights(self) -> tuple[Array, Array]:
        """Each pair's weight beside the nearest's, and how wrong it may be. NaN if unknown."""
        pairs, weighting = self.pairs, self.job.method.weights
        if weighting == UNIFORM:
            return np.ones(1), np.zeros(1)
        distances, errors = (at_run_start(x, pairs.opens) for x in (pairs.distances, pairs.errors))
        first = self.firsts[self.lines]
        spots = np.maximum(distances - errors, 0), distances, distances + errors
        rough: list[Array] = [weighting.roughly(spot, distances[first]) for spot in spots]
        most, weights, least = (distances * np.nan if part is None else part for part in rough)
        doubts = np.abs(most - weights) + np.abs(weights - least)
        doubts = (doubts + weights / weights[first] * doubts[first]) / weights[first]
        weights = weights / weights[first]
        # A weight is never quite certain: even a float's 0 may break a tie.
        doubts += weights * self.rounding + sys.float_info.min
        return np.where(self.ahead, weights, 1), np.where(self.ahead, doubts, 0)

    def average(self, weights: Array, doubts: Array, results: Results) -> Array:
        unit = float(10 ** getattr(self.job.dataset.target, "most_places", 0))
        sums, counts = self.pairs.sums.astype(float), self.pairs.counts
        total, cast = self.tally(weights * sums), self.tally(weights * counts)
        results.values[self.queries] = total / (cast * unit)
        results.ties[self.queries] = self.is_tied[:, -1]
        # Small whole numbers add up exactly. Others lose digits where their signs cancel.
        is_large = np.abs(sums).sum() * self.parts.max() >= LARGEST_EXACT
        if not (is_large or doubts.any()):
            return np.zeros(total.shape, bool)
        doubt = self.tally((doubts + weights * self.rounding * is_large) * np.abs(sums))
        is_sure = doubt <= ACCURACY * np.abs(total)
        return ~(is_sure & (self.tally(doubts * counts) <= ACCURACY * cast))

    def elect(self, weights: Array, doubts: Array, results: Results) -> Array:
        pairs, lines = self.pairs, np.arange(len(self.queries))
        votes = self.tally(weights * pairs.counts, by_class=True)
        doubt = self.tally(doubts * pairs.counts) if doubts.any() else np.zeros(self.starts.shape)
        most = votes.max(axis=0)
        leads = votes >= most - 2 * np.where(doubt, doubt + most * self.rounding, 0)
        is_drawn = leads.sum(axis=0) > 1
        # A tied vote goes to the class with the nearest member, and then to the first by name.
        nearest = np.full(self.width * len(lines), self.job.k)
        np.minimum.at(nearest, self.choices * len(lines) + self.lines, self.ahead)
        turns = (
            nearest.reshape(self.width, -1, 1) * self.width + np.arange(self.width)[:, None, None]
        )
        winners = np.where(leads, turns, turns.max()).min(axis=0) % self.width
        class_of = np.zeros((len(lines), self.width), np.int32)
        class_of[self.lines, self.choices] = pairs.classes
        results.values[self.queries] = class_of[lines[:, None], winners]
        results.ties[self.queries] = self.is_tied[:, -1] | is_drawn[:, -1]
        is_close = ~np.isfinite(doubt + most) | self.may_not_tie(leads, is_drawn & (doubt != 0))
        if self.job.wants_shares:
            cast = votes[:, :, -1].sum(axis=0)
            shares = votes[self.choices, self.lines, -1] / cast[self.lines]
            results.shares[pairs.queries, pairs.classes] = shares
            is_close[:, -1] |= ~(doubt[:, -1] <= ACCURACY * cast)
        return is_close

    def may_not_tie(self, leads: Array, seems_drawn: Array) -> Array:
        """Weighted totals surely tie only if the leaders have as many voters at each distance."""
        if not seems_drawn.any():
            return seems_drawn
        voters, is_unsure = self.running(self.pairs.counts, by_class=True), seems_drawn.copy()
        for column, k in enumerate(self.job.ks):
            lines = np.flatnonzero(seems_drawn[:, column])
            counts, leading = voters[:, lines, 1 : k + 1], leads[:, lines, column, None]
            is_behind = leading & (counts < (counts * leading).max(axis=0))
            is_behind[:, :, :-1] &= self.is_new_group[lines, 1:k]
            is_unsure[lines, column] = is_behind.any(axis=(0, 2))
        return is_unsure
