"""The votes of many queries at every k, counted together. The core says who is seated and who wins.

Votes are added up in an array with a slot for each of the k places. A tier's votes go in the slot
of its first place or, if the tie rule heeds the order of rows, each in its own.
"""

from typing import NamedTuple

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.core.choosing import seat
from knn_cli.core.vote import by_nearest_member
from knn_cli.search.arrays.duplicates import Entries
from knn_cli.search.arrays.epsilon import EPSILON, LARGEST_EXACT
from knn_cli.search.arrays.integers import Array, at_run_start, distinct, places_in_runs, run_starts
from knn_cli.search.arrays.sorting import Pairs
from knn_cli.search.job import Job
from knn_cli.search.poll import ACCURACY, NO_CLASS, beside, rough_weight
from knn_cli.search.recount import Ballot, Recount
from knn_cli.weightings import UNIFORM

# The slots held at once, for all boxes and queries.
SLOTS = 1_000_000
# With more classes than this, each query has boxes only for those among its own neighbours.
FEW_CLASSES = 8


class Counted(NamedTuple):
    """A column for each query: its value at each k, and at the last k its tie and its shares."""

    values: Array
    ties: Array
    shares: Array

    @classmethod
    def blank(cls, job: Job, queries: int) -> "Counted":
        classes = len(job.dataset.classes)
        values = np.full((len(job.ks), queries), np.int32(NO_CLASS) if classes else np.nan)
        shares = np.zeros((classes if job.wants_shares else 0, queries))
        return cls(values, np.zeros(queries, bool), shares)


def count_into(found: Counted, job: Job, entries: Entries, asked: Array, pairs: Pairs) -> None:
    """The pairs' queries are columns of `found`, and column i is for the job's `asked[i]`."""
    if not len(pairs.queries):
        return
    count = Count(job, entries, pairs)
    if count.width * job.k * len(count.queries) > SLOTS and len(count.queries) > 1:
        half = count.firsts[len(count.firsts) // 2]
        for part in slice(half), slice(half, None):
            count_into(found, job, entries, asked, pairs.take(part))
        return
    count.seat_voters()
    counted, is_close = count.for_classes() if job.dataset.classes else count.for_means()
    for place in np.flatnonzero(is_close.any(axis=0)).tolist():
        recount = Recount(job, int(asked[count.queries[place]]), count.ballots(place))
        for line in np.flatnonzero(is_close[:, place]).tolist():
            outcome = recount.at(job.ks[line])
            counted.values[line, place], counted.ties[place], counted.shares[:, place] = outcome
    for whole, part in zip(found, counted, strict=True):
        whole[..., count.queries] = part


class Count:
    """Arrays of results have a line for each k and a column for each query that has a voter."""

    def __init__(self, job: Job, entries: Entries, pairs: Pairs) -> None:
        self.job, self.entries, self.pairs = job, entries, pairs
        is_first = run_starts(pairs.queries)
        self.firsts, self.queries = np.flatnonzero(is_first), pairs.queries[is_first]
        self.columns, self.classes = is_first.cumsum() - 1, pairs.boxes
        self.rounding = EPSILON * (np.bincount(self.columns).max() + 100)
        self.boxes, self.width = self.classes, max(len(job.dataset.classes), 1)
        if self.width > FEW_CLASSES:
            keys, key_of = np.unique(self.columns * self.width + self.classes, return_inverse=True)
            self.boxes = places_in_runs(run_starts(keys // self.width))[key_of]
            self.width = int(self.boxes.max()) + 1

    def seat_voters(self) -> None:
        """At each k, the slots where the last tier `starts` and `stops`, and its share in parts."""
        job, pairs, width = self.job, self.pairs, len(self.queries)
        places, opens = pairs.places, np.flatnonzero(pairs.opens)
        self.tier_places = at_run_start(places, pairs.opens)
        slots = np.minimum(places, job.k) if job.heeds_order else self.tier_places
        self.cells = (slots + 1) * width + self.columns
        tier_at = np.zeros((job.k, width), int)
        tier_at[places[opens], self.columns[opens]] = np.arange(len(opens))
        tier_at = np.maximum.accumulate(tier_at)
        self.tier_starts, ks = places[opens][tier_at], np.array(job.ks)
        self.last_pairs = opens[tier_at[-1]]
        self.starts = self.tier_starts[ks - 1]
        seated = np.add.reduceat(pairs.counts, opens)[tier_at[ks - 1]]
        places_left = ks[:, None] - self.starts
        self.is_tied = seated > places_left
        self.part, self.parts = np.ones(seated.shape), np.ones(seated.shape)
        if (tied := np.flatnonzero(self.is_tied)).size:
            cases = seated.flat[tied] * job.k + places_left.flat[tied] - 1
            cases, case_of = np.unique(cases, return_inverse=True)
            seats = [
                seat(case // job.k, case % job.k + 1, job.method.ties) for case in cases.tolist()
            ]
            table = np.array([(rows, *share.as_integer_ratio()) for rows, share in seats])
            seated.flat[tied], self.part.flat[tied], self.parts.flat[tied] = table[case_of].T
        self.stops = np.minimum(self.starts + seated, job.k)

    def running(self, values: Array, in_boxes: bool) -> Array:
        """For each box, slot and query, the sum of the values before that slot."""
        shape = (self.width if in_boxes else 1, self.job.k + 2, len(self.queries))
        cells = self.cells + self.boxes * (shape[1] * shape[2]) if in_boxes else self.cells
        sums = np.bincount(cells, values, np.prod(shape)).reshape(shape)
        # This is several times as fast as `cumsum`, which would go down one query at a time.
        for slot in range(1, shape[1]):
            sums[:, slot] += sums[:, slot - 1]
        return sums

    def tally(self, values: Array, in_boxes: bool = False) -> Array:
        """The sums at each k, in `parts`, which keeps a shared vote a whole number."""
        sums, width = self.running(values, in_boxes), len(self.queries)
        before, after = (
            sums.reshape(len(sums), -1).take(slots * width + np.arange(width), axis=1)
            for slots in (self.starts, self.stops)
        )
        totals = before * (self.parts - self.part) + after * self.part
        return totals if in_boxes else totals[0]

    def weights(self) -> tuple[Array, Array]:
        """Each pair's weight beside the nearest's, and how wrong it may be. NaN if unknown."""
        pairs, weighting = self.pairs, self.job.method.weights
        if weighting == UNIFORM:
            return np.ones(1), np.zeros(1)
        distances, errors = (
            at_run_start(one, pairs.opens) for one in (pairs.distances, pairs.errors)
        )
        nearest = self.firsts[self.columns]
        rough = rough_weight(weighting, distances, errors, distances[nearest])
        weights, doubts = beside((rough[0][nearest], rough[1][nearest]), rough, self.rounding)
        is_nearest = self.tier_places == 0
        return np.where(is_nearest, 1, weights), np.where(is_nearest, 0, doubts)

    def doubt_ties(self, is_close: Array, weights: Array, doubts: Array) -> None:
        """Rows that have no vote have nothing to tie for, so a weight near 0 is for the core."""
        if self.job.wants_ties and len(weights) > 1:
            is_close[-1] |= self.is_tied[-1] & ~(weights > doubts)[self.last_pairs]

    def for_means(self) -> tuple[Counted, Array]:
        target, (weights, doubts) = self.job.dataset.target, self.weights()
        unit = float(10**target.most_places) if isinstance(target, NumberColumn) else 1
        amounts, counts = self.pairs.amounts.astype(float), self.pairs.counts
        total, cast = self.tally(weights * amounts), self.tally(weights * counts)
        is_close = np.zeros(total.shape, bool)
        # Small whole numbers add up exactly. Others lose digits where their signs cancel.
        is_large = np.abs(amounts).sum() * self.parts.max() >= LARGEST_EXACT
        if is_large or doubts.any():
            rounding = weights * self.rounding * is_large
            doubt = self.tally((doubts + rounding) * np.abs(amounts))
            is_close |= ~(doubt <= ACCURACY * np.abs(total))
            is_close |= ~(self.tally(doubts * counts) <= ACCURACY * cast)
        self.doubt_ties(is_close, weights, doubts)
        counted = Counted(total / (cast * unit), self.is_tied[-1], np.empty((0, len(self.queries))))
        return counted, is_close

    def for_classes(self) -> tuple[Counted, Array]:
        (weights, doubts), counts = self.weights(), self.pairs.counts
        votes = self.tally(weights * counts, in_boxes=True)
        doubt = self.tally(doubts * counts) if doubts.any() else np.zeros(self.starts.shape)
        most = votes.max(axis=0)
        leads = votes >= most - 2 * np.where(doubt, doubt + most * self.rounding, 0)
        is_drawn, winners = leads.sum(axis=0) != 1, leads.argmax(axis=0)
        is_close = ~np.isfinite(doubt + votes.sum(axis=0))
        lines, columns = np.nonzero(is_drawn & ~is_close)
        if len(lines):
            leads = leads[:, lines, columns]
            ranks = np.where(leads, self.preferences(columns), self.width)
            winners[lines, columns] = ranks.argmin(axis=0)
            if doubts.any():
                is_close[lines, columns] = ~self.have_like_voters(lines, columns, leads)
                is_close &= doubt != 0
        self.doubt_ties(is_close, weights, doubts)
        class_of = np.zeros((self.width, len(self.queries)), np.int32)
        class_of[self.boxes, self.columns] = self.classes
        counted = Counted.blank(self.job, len(self.queries))
        counted.values[:] = np.take_along_axis(class_of, winners, axis=0)
        counted.ties[:] = self.is_tied[-1] | is_drawn[-1]
        if self.job.wants_shares:
            cast = votes[:, -1].sum(axis=0)
            shares = votes[:, -1] / cast
            counted.shares[self.classes, self.columns] = shares[self.boxes, self.columns]
            is_close[-1] |= ~(doubt[-1] <= ACCURACY * cast)
        return counted, is_close

    def preferences(self, columns: Array) -> Array:
        """For these queries, each box's place in the order in which the core breaks a tied vote."""
        nearest = np.full(self.width * len(self.queries), self.job.k)
        np.minimum.at(nearest, self.boxes * len(self.queries) + self.columns, self.tier_places)
        wanted, wanted_at = np.unique(columns, return_inverse=True)
        patterns = nearest.reshape(self.width, -1)[:, wanted]
        kinds, kind_of = distinct([*patterns])
        boxes = range(self.width)
        orders = [
            by_nearest_member(boxes, dict(enumerate(one))) for one in patterns.T[kinds].tolist()
        ]
        return np.argsort(orders, axis=1).T[:, kind_of[wanted_at]]

    def have_like_voters(self, lines: Array, columns: Array, leads: Array) -> Array:
        """Whether the leaders have as many voters as each other in every tier, and so must tie."""
        voters, is_alike = self.running(self.pairs.counts, in_boxes=True), []
        size = SLOTS // (self.width * self.job.k) + 1
        for part in (slice(start, start + size) for start in range(0, len(lines), size)):
            at = lines[part], columns[part]
            ends = np.minimum(self.tier_starts[:, at[1]], self.starts[at])
            counts = voters[:, np.vstack([ends, self.stops[at]]), at[1]]
            leading = leads[:, None, part]
            most = counts.max(axis=0, where=leading, initial=0)
            is_alike.append(((counts == most) | ~leading).all(axis=(0, 1)))
        return np.concatenate(is_alike)

    def ballots(self, place: int) -> list[list[Ballot]]:
        """One query's tiers, for the core."""
        pairs = self.pairs.take(slice(*self.columns.searchsorted([place, place + 1])))
        rows = self.entries.rows[pairs.entries]
        columns = (column.tolist() for column in (rows, pairs.counts, pairs.boxes, pairs.amounts))
        tiers: list[list[Ballot]] = []
        for opens, ballot in zip(pairs.opens.tolist(), map(Ballot, *columns), strict=True):
            if opens:
                tiers.append([])
            tiers[-1].append(ballot)
        return tiers
