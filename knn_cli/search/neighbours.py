"""Each query's neighbours, in their true order.

Candidates: the rows are halved again and again into boxes (a k-d tree). A query's own box gives a
radius that holds k rows, and only the boxes that reach into that radius are looked at.

Order: the candidates are measured and sorted in floats. Distances that are too close to tell apart
are a tie if their whole numbers prove it. Otherwise the core measures them, once for each case.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Ties
from knn_cli.metrics.metric import Measurement
from knn_cli.search.distance import CELLS, EPSILON, TINY, Estimator, Space, product, space_of
from knn_cli.search.job import Job
from knn_cli.search.points import (
    LARGEST_EXACT,
    Array,
    Known,
    at_run_start,
    distinct,
    over_run,
    run_starts,
    slices,
)
from knn_cli.weightings import UNIFORM

# A box holds up to this many times √(rows × k) rows. Larger boxes take longer to look through,
# but give a tighter radius.
BOX_SIZE, SMALLEST_BOX = 5, 1_000
# With more features than this few boxes are ruled out, so they may as well be twice as large.
MANY_FEATURES = 24
# A tie is worth counting, and not listing, if it may have this many rows for each query and class.
LARGE_TIE = 16
# One query takes a large table in slices, which keeps its floats out of main memory.
SLICE_ROWS = 50_000


class Pairs(NamedTuple):
    """Each is a query and a row that stands for `counts` equally distant rows of one class.

    `points` and `sums` are as in `Known`. Once the pairs are in order, they have their distances
    and errors, and `opens` is true for the first of each group of equally distant rows.
    """

    queries: Array
    rows: Array
    points: Array
    classes: Array
    counts: Array
    sums: Array
    distances: Array = None
    errors: Array = None
    opens: Array = None

    def take(self, places: Array | slice) -> "Pairs":
        return Pairs(*(column[places] for column in self if column is not None))

    @property
    def places(self) -> Array:
        """How many rows come before each pair, for its query."""
        before = self.counts.cumsum() - self.counts
        return before - at_run_start(before, run_starts(self.queries))


def nearest_rows(job: Job) -> tuple[list[int], list[int]]:
    """For a single query, its k nearest rows and any that tie with them, and their ranks.

    Measuring every row once is quicker than putting them in boxes.
    """
    with np.errstate(all="ignore"):
        rows = np.arange(len(job.dataset))
        if len(rows) > SLICE_ROWS:
            finalists = []
            for part in slices(len(rows), SLICE_ROWS):
                space = space_of(job.among(_slice_of(job.dataset, part)))
                finalists.append(_shortlist(space) + part.start)
            rows = np.concatenate(finalists)
            job = job.among(job.dataset.take(rows.tolist()))
        if not len(rows):
            return [], []
        space = space_of(job)
        near = _shortlist(space)
        zeros = np.zeros(len(near), int)
        pairs = Pairs(zeros, near, space.point_numbers(near), zeros, zeros + 1, zeros)
        pairs = in_order(space, pairs, in_file_order=True)
    return rows[pairs.rows].tolist(), (at_run_start(pairs.places, pairs.opens) + 1).tolist()


def _slice_of(dataset: Dataset, part: slice) -> Dataset:
    """Only the features, and without copying them as `take` would."""
    features = []
    for column in dataset.features:
        cells = {
            name: getattr(column, name, None) for name in ("digits", "places", "codes", "filled")
        }
        sliced = {name: values[part] for name, values in cells.items() if values is not None}
        features.append(replace(column, **sliced))
    return Dataset(tuple(features), None, dataset.numbers[part])


def _shortlist(space: Space) -> Array:
    """The rows that may be among the k nearest to the only query, or tied with them."""
    k, query, radius, near = space.job.k, np.zeros(1, int), np.inf, []
    for part in slices(len(space.job.dataset), _pairs_at_once(space)):
        distances, errors = space.measure(query, part)
        inside = np.flatnonzero(~(distances - errors > radius) & (distances != np.inf))
        if len(inside) >= k:
            radius = np.fmin(radius, np.partition((distances + errors)[inside], k - 1)[k - 1])
            inside = inside[~((distances - errors)[inside] > radius)]
        near.append(inside + part.start)
    return np.concatenate(near)


def _pairs_at_once(space: Space) -> int:
    return CELLS // 4 // len(space.points.places) + 64


# Candidates


class Box(NamedTuple):
    """Rows whose values are all from `low` to `high`.

    A small box has an `estimator`. A large one has `parts`: the rows below the `cut` on a
    `feature`, those above it, and any that have a gap there.
    """

    rows: Array
    low: Array
    high: Array
    estimator: Estimator | None = None
    parts: tuple["Box", ...] = ()
    feature: int = 0
    cut: float = math.inf


class Boxes:
    def __init__(self, space: Space, known: Known) -> None:
        self.space, self.known, self.layout, self.job = space, known, space.layout, space.job
        # Looking for one more row is quicker than looking out for the query's own.
        self.k = self.job.k + known.leaves_one_out
        size = BOX_SIZE * math.sqrt(len(known.rows) * self.k)
        self.size = max(size * (2 if len(space.points.places) > MANY_FEATURES else 1), SMALLEST_BOX)
        self.root = self.box_of(known.rows)

    def box_of(self, rows: Array) -> Box:
        if len(rows) <= self.size:
            values = self.layout.points.rows.take(rows, axis=1) if self.layout else np.zeros((1, 1))
            low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
            return Box(rows, low, high, self.space.estimator(rows))
        feature, cut, sides = self.halves(rows)
        parts = tuple(self.box_of(side) for side in sides if len(side))
        low = np.min([part.low for part in parts], axis=0)
        high = np.max([part.high for part in parts], axis=0)
        return Box(rows[:0], low, high, None, parts, feature, cut)

    def halves(self, rows: Array) -> tuple[int, float, list[Array]]:
        """Across the widest feature that can be cut near its middle. Equal values stay together."""
        for feature in np.argsort(-self.layout.widths(rows))[:3] if self.layout else ():
            assert self.layout
            values = self.layout.points.rows[feature].take(rows)
            sample = np.sort(values[:: len(values) // 256 + 1])
            middle = sample[np.count_nonzero(~np.isnan(sample)) // 2]
            cuts = middle, np.nextafter(middle, np.inf)
            cut = max(cuts, key=lambda at: min((sample < at).sum(), (sample >= at).sum()))
            below, above = values < cut, values >= cut
            if min(np.count_nonzero(below), np.count_nonzero(above)) > len(rows) / 6:
                return feature, cut, [rows.compress(s) for s in (below, above, ~(below | above))]
        # Taking turns makes each half a fair sample, even of a table that is sorted.
        return 0, math.inf, [rows[::2], rows[1::2]]

    def radii(self, queries: Array) -> Array:
        """For each query, an estimate that none of its k nearest rows can be beyond."""
        radii = np.empty(len(queries))
        for box, places in self.homes(self.root, queries, np.arange(len(queries))):
            assert box.estimator
            estimates, kth = box.estimator(queries[places]), np.full(len(places), np.inf)
            # The k-th smallest of a few minima is far quicker to find, and only a little larger.
            depth = min(max(len(box.rows) // (8 * self.k), 1), 16)
            width = len(box.rows) // depth
            for part, tile in (
                estimates.tiles(len(places), len(box.rows)) if width >= self.k else ()
            ):
                self.hide_own_folds(tile, queries[places[part]], box.rows)
                minima = np.fmin.reduce(tile[:, : depth * width].reshape(-1, depth, width), axis=1)
                kth[part] = np.partition(minima, self.k - 1)[:, self.k - 1]
            radii[places] = estimates.widen(kth)
        return np.fmin(radii, np.inf)

    def homes(self, box: Box, queries: Array, places: Array) -> Iterator[tuple[Box, Array]]:
        """Each small box, and the places of the queries that fall in it."""
        if box.parts and len(places):
            values = (
                self.layout.points.queries[box.feature][queries[places]] if self.layout else places
            )
            yield from self.homes(box.parts[0], queries, places[~(values >= box.cut)])
            yield from self.homes(box.parts[1], queries, places[values >= box.cut])
        elif len(places):
            yield box, places

    def visits(self, box: Box, queries: Array, radii: Array) -> Iterator[tuple[Box, Array, Array]]:
        """Each small box, with the queries whose radii reach it."""
        if self.layout and box is not self.root:
            reaching = np.flatnonzero(self.layout.to_box(queries, box.low, box.high) <= radii)
            queries, radii = queries[reaching], radii[reaching]
        if len(queries) and not box.parts:
            yield box, queries, radii
        for part in box.parts if len(queries) else ():
            yield from self.visits(part, queries, radii)

    def candidates(self, queries: Array, radii: Array, room: float) -> Pairs | None:
        """Every row within each query's radius. None if there is no room for so many."""
        known, listed, counted = self.known, [(queries[:0], queries[:0])], []
        can_count = self.space.estimates_prove_ties and known.adds_exactly
        large_tie = LARGE_TIE * max(len(self.job.dataset.classes), 1)
        for box, visitors, reach in self.visits(self.root, queries, radii):
            assert box.estimator
            self.job.stop_if_cancelled()
            estimates = box.estimator(visitors)
            limits = estimates.widen(reach)[:, None]
            for part, tile in estimates.tiles(len(visitors), len(box.rows)):
                # Written this way round, a pair that floats can't judge is a candidate.
                is_near = ~(tile > limits[part].astype(tile.dtype))
                if can_count and np.count_nonzero(is_near) > large_tie * len(tile):
                    counted.append(self.count_farthest(tile, is_near, visitors[part], box.rows))
                    room -= len(counted[-1].rows)
                near = np.flatnonzero(is_near)
                lines = near // len(box.rows)
                listed.append((visitors[part][lines], box.rows[near - lines * len(box.rows)]))
                if (room := room - len(near)) < 0:
                    return None
        queries, rows = map(np.concatenate, zip(*listed, strict=True))
        seen = known.seen_by(queries, rows)
        pairs = Pairs(queries, rows, known.points[rows], known.classes[rows], *seen)
        if not counted:
            return pairs
        return Pairs(*map(np.concatenate, [*zip(pairs, *counted, strict=True)][:6]))

    def count_farthest(self, tile: Array, is_near: Array, queries: Array, rows: Array) -> Pairs:
        """Takes each query's farthest candidates out of `is_near`, and gives a pair for each class.

        Under Hamming or Jaccard distance most of a table can be equally far from a query, and
        listing a row costs a hundred times as much as estimating it.
        """
        known = self.known
        self.hide_own_folds(tile, queries, rows)
        is_near &= tile != np.inf
        farthest = np.where(is_near, tile, 0).max(axis=1, keepdims=True)
        # A row that is left out alone is at distance 0, and has to be listed to be taken off.
        is_tied = tile == np.where(farthest, farthest, -1)
        if self.job.method.ties is Ties.FIRST:
            # Only the first k can vote, and one more shows that there is a tie.
            is_near &= ~is_tied | (is_tied.cumsum(axis=1, dtype=np.int32) <= self.k + 1)
            is_tied[:] = False
        is_near ^= is_tied
        in_class = known.classes[rows, None] == np.arange(max(len(self.job.dataset.classes), 1))
        amounts = np.hstack([in_class * part[rows, None] for part in (known.counts, known.sums)])
        totals = product(is_tied.astype(float), amounts.astype(float)).astype(int)
        counts, sums = np.hsplit(totals, 2)
        lines, classes = found = np.nonzero(counts)
        firsts = rows[is_tied.argmax(axis=1)[lines]]
        return Pairs(
            queries[lines], firsts, known.points[firsts], classes, counts[found], sums[found]
        )

    def hide_own_folds(self, tile: Array, queries: Array, rows: Array) -> None:
        if (folds := self.known.folds) is not None:
            tile[folds[queries, None] == folds[rows]] = np.inf


# Order


def in_order(space: Space, candidates: Pairs, *, in_file_order: bool) -> Pairs:
    """By query, and then by true distance as far as the k-th row and any that tie with it."""
    if not candidates.counts.all():
        candidates = candidates.take(np.flatnonzero(candidates.counts))
    pairs = _sorted_in_floats(space, _measured(space, candidates))
    # Only a step wider than any of the query's errors is sure to be a step.
    is_first = run_starts(pairs.queries)
    margins = 2 * over_run(np.maximum, pairs.errors, is_first)
    pairs = pairs._replace(opens=is_first | (np.diff(pairs.distances, prepend=0) > margins))
    _settle_close_runs(space, pairs)
    pairs = pairs.take(np.flatnonzero(at_run_start(pairs.places, pairs.opens) < space.job.k))
    if not in_file_order:
        return pairs
    order = np.argsort(pairs.opens.cumsum() * len(space.job.dataset) + pairs.rows)
    return pairs.take(order)._replace(opens=pairs.opens)


def _measured(space: Space, pairs: Pairs) -> Pairs:
    distances, errors = np.empty((2, len(pairs.rows)))
    for part in slices(len(distances), _pairs_at_once(space)):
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


def _sorted_in_floats(space: Space, pairs: Pairs) -> Pairs:
    """Without the pairs that have no distance, or are surely farther than the k-th row."""
    order = pairs.distances.argsort()[: np.count_nonzero(pairs.distances != np.inf)]
    # A stable sort of 16-bit numbers takes a single pass.
    turns = pairs.queries[order] - pairs.queries.min(initial=len(space.job))
    order = order[turns.astype(np.min_scalar_type(turns.max(initial=0))).argsort(kind="stable")]
    is_first = run_starts(pairs.queries[order])
    distances, errors, counts = pairs.distances[order], pairs.errors[order], pairs.counts[order]
    before = counts.cumsum() - counts
    is_within_k = before - at_run_start(before, is_first) < space.job.k
    radii = over_run(np.maximum, np.where(is_within_k, distances + errors, -np.inf), is_first)
    return pairs.take(order.compress(distances - errors <= radii))


def _settle_close_runs(space: Space, pairs: Pairs) -> None:
    """Sorts each run of close distances exactly, in place, and splits it where it is no tie."""
    close = _in_mixed_runs(pairs.points, pairs.opens)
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
    for part in slices(len(cases), 2 * _pairs_at_once(space)):
        queries = pairs.queries[part]
        described = space.describe(queries, pairs.rows[part])
        is_exact = (np.abs(described) < LARGEST_EXACT).all(axis=0)
        # A pair that can't be described is a case of its own.
        whose = np.where(is_exact, space.points.scaling_of[queries], queries)
        which = np.where(is_exact, -1, pairs.points[part])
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
