"""Each query's neighbours, in their true order.

Candidates: a query's nearest box gives a radius that holds k rows, and only the boxes that reach
into that radius are looked at.

Order: the candidates are measured and sorted in floats. Distances that are too close to tell apart
are a tie if their whole numbers prove it. Otherwise the core measures them, once for each case.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from knn_cli.columns import TextColumn
from knn_cli.core.dataset import target_of
from knn_cli.core.method import Ties
from knn_cli.metrics.metric import Measurement
from knn_cli.search.boxes import Box, boxes_of, product
from knn_cli.search.distance import EPSILON, TINY, Space
from knn_cli.search.job import Job
from knn_cli.search.points import (
    LARGEST_EXACT,
    Array,
    at_run_start,
    distinct,
    exact_steps,
    over_run,
    run_starts,
    slices,
)
from knn_cli.weightings import UNIFORM

# The numbers that are worked on at once, which have to fit in the processor's cache.
CELLS = 300_000
# A tie is worth counting, and not listing, if it may have this many rows for each query and class.
LARGE_TIE = 16


class Pairs(NamedTuple):
    """Each is a query and a row that stands for `counts` equally distant rows of one class.

    For regression, `sums` add up their targets, in steps. Once the pairs are in order, they have
    distances and errors, and `opens` is true for the first of each group of equally distant rows.
    """

    queries: Array
    rows: Array
    classes: Array
    counts: Array
    sums: Array
    distances: Array = None
    errors: Array = None
    opens: Array = None

    def take(self, places: Array | slice) -> "Pairs":
        return Pairs(*(column[places] for column in self if column is not None))

    def of(self, first: int, last: int) -> "Pairs":
        """Those of the queries from `first` to `last`, once the pairs are in order."""
        return self.take(slice(*self.queries.searchsorted([first, last + 1])))

    @property
    def ahead(self) -> Array:
        """How many rows are nearer to its query than each pair's are."""
        return at_run_start(rows_before(self.queries, self.counts), self.opens)


def rows_before(queries: Array, counts: Array) -> Array:
    """How many rows come before each pair, among those of its query."""
    before = counts.cumsum() - counts
    return before - at_run_start(before, run_starts(queries))


class Index:
    """The rows in their boxes. Equal rows of one class are merged into the first of them."""

    def __init__(self, space: Space) -> None:
        self.space, self.job = space, space.job
        job, target, size = self.job, target_of(self.job.dataset), len(self.job.dataset)
        self.classes: Array = np.zeros(size, int)
        self.targets: Array = np.zeros(size, int)
        if isinstance(target, TextColumn):
            self.classes = exact_steps(target, 0)
        else:
            self.targets = exact_steps(target, target.most_places, room=size)
        # Leaving one out is a subtraction, so only larger folds keep their rows apart.
        self.leaves_one_out = bool(job.folds and job.folds.leaves_one_out)
        self.folds = np.array(job.folds.of_row) if job.folds and not self.leaves_one_out else None
        # Looking for one more row is quicker than looking out for the query's own.
        self.k = job.k + self.leaves_one_out
        self.rows, kinds = distinct([*self._kept_apart(), self.classes])
        self.merged_into = self.rows[kinds]
        self.counts = np.bincount(self.merged_into, minlength=size)
        self.sums = np.zeros_like(self.targets)
        np.add.at(self.sums, self.merged_into, self.targets)
        self.boxes = boxes_of(space, self.rows, self.k)
        # A tie can't be counted if the order of its rows matters, or floats would round its sums.
        is_small = np.abs(self.targets).sum() < LARGEST_EXACT
        self.counts_ties = is_small and job.method.ties is not Ties.FIRST

    def _kept_apart(self) -> list[Array]:
        """What two rows of one class must have in common to be merged."""
        apart = [self.space.point_numbers]
        if self.folds is not None:
            apart.append(self.folds)
        if self.job.method.ties is Ties.FIRST:
            # The first k of some equal rows may vote, each in its turn. The rest never do.
            kinds = distinct(apart)[1]
            order, turns = kinds.argsort(kind="stable"), np.empty_like(kinds)
            turns[order] = rows_before(kinds[order], np.ones_like(kinds))
            apart.append(turns.clip(max=self.k))
        return apart

    def distinct_queries(self) -> tuple[Array, Array]:
        """The first query of each kind, and every query's kind. One kind gets one answer."""
        points = self.space.points
        if self.leaves_one_out:
            return distinct([self.merged_into, self.targets])
        if self.folds is not None:
            return distinct([self.space.point_numbers, self.folds])
        return distinct(points.cells(points.queries, self.job.queries))

    def candidates(self, queries: Array, room: float) -> Pairs | None:
        """Every row within each query's radius. None if there is no room for so many."""
        least = np.array([box.least(queries) for box in self.boxes])
        radii = self._radii(queries, least)
        can_count = self.counts_ties and self.boxes[0].proves_ties
        large_tie = LARGE_TIE * max(len(self.job.dataset.classes), 1)
        listed, counted = [(queries[:0], queries[:0])], []
        for box, is_reached in zip(self.boxes, ~(least > radii), strict=True):
            self.job.stop_if_cancelled()
            visitors = queries[is_reached]
            # The limits are finite, so a pair with no distance is never a candidate.
            limits = box.widen(visitors, radii[is_reached]).astype(box.x.dtype)[:, None]
            limits = np.fmin(limits, np.finfo(limits.dtype).max)
            for part, tile in self._tiles(box, visitors):
                # Written this way round, a pair that floats can't judge is a candidate.
                is_near = ~(tile > limits[part])
                if can_count and np.count_nonzero(is_near) > large_tie * len(tile):
                    counted.append(self._count_farthest(tile, is_near, visitors[part], box))
                    room -= len(counted[-1].rows)
                near = np.flatnonzero(is_near)
                lines = near // len(box.rows)
                listed.append((visitors[part][lines], box.rows[near - lines * len(box.rows)]))
                if (room := room - len(near)) < 0:
                    return None
        pairs = self._listed(*map(np.concatenate, zip(*listed, strict=True)))
        if counted:
            pairs = Pairs(*map(np.concatenate, [*zip(pairs, *counted, strict=True)][:5]))
        return pairs if pairs.counts.all() else pairs.take(np.flatnonzero(pairs.counts))

    def _tiles(self, box: Box, queries: Array) -> Iterator[tuple[slice, Array]]:
        """The estimates for a few queries at a time. A query has no distance to its own fold."""
        for part in slices(len(queries), CELLS // (len(box.rows) * box.depth) + 1):
            tile = box.estimate(queries[part])
            if self.folds is not None:
                tile[self.folds[queries[part], None] == self.folds[box.rows]] = np.inf
            yield part, tile

    def _radii(self, queries: Array, least: Array) -> Array:
        """For each query, an estimate that none of its k nearest rows can be beyond."""
        # A box of the few rows that share a gap would give too wide a radius.
        sizes = np.array([len(box.rows) for box in self.boxes])
        large = np.flatnonzero(sizes >= sizes.max() / 6)
        homes, radii = large[least[large].argmin(axis=0)], np.full(len(queries), np.inf)
        for home in {*homes[sizes[homes] >= self.k].tolist()}:
            box, places = self.boxes[home], np.flatnonzero(homes == home)
            # The k-th smallest of a few minima is far quicker to find, and only a little larger.
            depth = min(max(len(box.rows) // (8 * self.k), 1), 16)
            width = len(box.rows) // depth
            for part, tile in self._tiles(box, queries[places]):
                minima = np.fmin.reduce(tile[:, : depth * width].reshape(-1, depth, width), axis=1)
                radii[places[part]] = np.partition(minima, self.k - 1)[:, self.k - 1]
            radii[places] = box.widen(queries[places], radii[places])
        return np.fmin(radii, np.inf)

    def _count_farthest(self, tile: Array, is_near: Array, queries: Array, box: Box) -> Pairs:
        """Takes each query's farthest candidates out of `is_near`, and gives a pair for each class.

        Under Hamming or Jaccard distance most of a table can be equally far from a query, and
        listing a row costs a hundred times as much as estimating it.
        """
        farthest = np.where(is_near, tile, 0).max(axis=1, keepdims=True)
        # A row that is left out alone is at distance 0, and has to be listed to be taken off.
        is_tied = tile == np.where(farthest, farthest, -1)
        is_near ^= is_tied
        in_class = self.classes[box.rows, None] == np.arange(max(len(self.job.dataset.classes), 1))
        amounts = np.hstack([in_class * part[box.rows, None] for part in (self.counts, self.sums)])
        totals = product(is_tied.astype(float), amounts.astype(float)).astype(int)
        counts, sums = np.hsplit(totals, 2)
        lines, classes = found = np.nonzero(counts)
        firsts = box.rows[is_tied.argmax(axis=1)[lines]]
        return Pairs(queries[lines], firsts, classes, counts[found], sums[found])

    def _listed(self, queries: Array, rows: Array) -> Pairs:
        """A query that is left out alone is taken off the row that it was merged into."""
        counts, sums = self.counts[rows], self.sums[rows]
        if self.leaves_one_out:
            itself = np.flatnonzero(self.merged_into[queries] == rows)
            counts[itself] -= 1
            sums[itself] -= self.targets[queries[itself]]
        return Pairs(queries, rows, self.classes[rows], counts, sums)


def in_order(space: Space, candidates: Pairs) -> Pairs:
    """By query, and then by true distance as far as the k-th row and any that tie with it."""
    job = space.job
    pairs = _sorted_in_floats(job, _measured(space, candidates))
    # Only a step wider than any of the query's errors is sure to be a step.
    is_first = run_starts(pairs.queries)
    margins = 2 * over_run(np.maximum, pairs.errors, is_first)
    pairs = pairs._replace(opens=is_first | (np.diff(pairs.distances, prepend=0) > margins))
    _settle_close_runs(space, pairs)
    pairs = pairs.take(np.flatnonzero(pairs.ahead < job.k))
    if job.method.ties is not Ties.FIRST:
        return pairs
    in_file_order = np.argsort(pairs.opens.cumsum() * len(job.dataset) + pairs.rows)
    return pairs.take(in_file_order)._replace(opens=pairs.opens)


def _measured(space: Space, pairs: Pairs) -> Pairs:
    distances, errors = np.empty((2, len(pairs.rows)))
    for part in _few_at_a_time(space, pairs):
        distances[part], errors[part] = space.measure(pairs.queries[part], pairs.rows[part])
    is_unknown = np.isnan(distances)
    if space.job.method.weights != UNIFORM:
        # A weighted vote has to know whether a distance is exactly 0.
        is_unknown |= (distances <= errors) & (errors > 0) & (distances != np.inf)
    if len(unknown := np.flatnonzero(is_unknown)):
        # In file order, so that an error names the first query or row that is at fault.
        unknown = unknown[np.lexsort([pairs.rows[unknown], pairs.queries[unknown]])]
        doubted = pairs.take(unknown)
        measurements, case_of = _ask_the_core(space, doubted, _cases(space, doubted))
        exact = [found.distance if found else math.inf for found in measurements]
        # A distance can be too small for a float without being 0.
        distances[unknown] = np.array([d and max(float(d), TINY) for d in exact], float)[case_of]
        errors[unknown] = distances[unknown] * EPSILON + TINY * (distances[unknown] > 0)
    return pairs._replace(distances=distances, errors=errors)


def _few_at_a_time(space: Space, pairs: Pairs) -> list[slice]:
    return slices(len(pairs.rows), CELLS // 3 // len(space.points.places) + 64)


def _sorted_in_floats(job: Job, pairs: Pairs) -> Pairs:
    """Without the pairs that have no distance, or are surely farther than the k-th row."""
    order = pairs.distances.argsort()[: np.count_nonzero(pairs.distances != np.inf)]
    # A stable sort of 16-bit numbers takes a single pass.
    turns = pairs.queries[order] - pairs.queries.min(initial=len(job))
    order = order[turns.astype(np.min_scalar_type(turns.max(initial=0))).argsort(kind="stable")]
    queries, distances, errors = pairs.queries[order], pairs.distances[order], pairs.errors[order]
    is_within_k = rows_before(queries, pairs.counts[order]) < job.k
    most = np.where(is_within_k, distances + errors, -np.inf)
    radii = over_run(np.maximum, most, run_starts(queries))
    return pairs.take(order.compress(distances - errors <= radii))


def _settle_close_runs(space: Space, pairs: Pairs) -> None:
    """Sorts each run of close distances exactly, in place, and splits it where it is no tie."""
    close = _in_mixed_runs(space.point_numbers[pairs.rows], pairs.opens)
    cases = _cases(space, pairs.take(close))
    mixed = _in_mixed_runs(cases, pairs.opens[close])
    if not len(doubted := close[mixed]):
        return
    measurements, case_of = _ask_the_core(space, pairs.take(doubted), cases[mixed])
    keys = [found.key for found in measurements if found]
    rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    ranks = np.array([rank_of[key] for key in keys])[case_of]
    opens = pairs.opens[doubted]
    order = np.lexsort([ranks, opens.cumsum()])
    for column in pairs:
        column[doubted] = column[doubted[order]]
    pairs.opens[doubted] = opens | run_starts(ranks[order])


def _in_mixed_runs(labels: Array, opens: Array) -> Array:
    """The places of every run whose labels aren't all the same."""
    return np.flatnonzero(over_run(np.logical_or, run_starts(labels) & ~opens, opens))


def _cases(space: Space, pairs: Pairs) -> Array:
    """A number for each pair. Pairs with the same number are sure to be equally far apart."""
    numbers: dict[bytes, int] = {}
    cases = np.empty(len(pairs.rows), int)
    for part in _few_at_a_time(space, pairs):
        queries, rows = pairs.queries[part], pairs.rows[part]
        described = space.describe(queries, rows)
        is_exact = (np.abs(described) < LARGEST_EXACT).all(axis=0)
        # A pair that can't be described is a case of its own.
        whose = np.where(is_exact, space.points.scaling_of[queries], queries)
        which = np.where(is_exact, -1, space.point_numbers[rows])
        # Adding 0 turns -0 into 0.
        table = np.vstack([whose, which, np.where(is_exact, described, 0) + 0.0])
        firsts, kind_of = distinct(table)
        kinds = [numbers.setdefault(kind.tobytes(), len(numbers)) for kind in table.T[firsts]]
        cases[part] = np.array(kinds)[kind_of]
    return cases


def _ask_the_core(
    space: Space, pairs: Pairs, cases: Array
) -> tuple[list[Measurement | None], Array]:
    """The exact measurement of each different case, and each pair's place among those."""
    job, (firsts, case_of) = space.job, distinct([cases])
    measurements: list[Measurement | None] = []
    samples = zip(pairs.queries[firsts].tolist(), pairs.rows[firsts].tolist(), strict=True)
    for query, group in groupby(samples, key=lambda sample: sample[0]):
        rows = [job.dataset.row(row) for _, row in group]
        found = {row.index: measurement for row, measurement in job.measure(query, rows)}
        measurements += (found.get(row.index) for row in rows)
    return measurements, case_of
