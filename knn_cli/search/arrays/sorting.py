"""Candidates sorted into tiers of equally distant rows. Floats do it where they can be sure."""

from typing import NamedTuple

import numpy as np

from knn_cli.search.arrays.crowds import Candidates
from knn_cli.search.arrays.duplicates import Entries
from knn_cli.search.arrays.integers import Array, at_run_start, run_starts
from knn_cli.search.arrays.space import CELLS, FloatSpace
from knn_cli.search.poll import matches_vote_alone
from knn_cli.search.ruler import TIER_ERROR
from knn_cli.search.rulers import rulers_of
from knn_cli.weightings import UNIFORM


class Pairs(NamedTuple):
    """Candidates in order of query, then distance. `opens` is true for the first of each tier."""

    queries: Array
    entries: Array
    boxes: Array
    counts: Array
    amounts: Array
    distances: Array
    errors: Array
    opens: Array

    def take(self, places: Array | slice) -> "Pairs":
        return Pairs(*(column[places] for column in self))

    @property
    def places(self) -> Array:
        """How many rows come before each pair, for its query."""
        before = self.counts.cumsum() - self.counts
        return before - at_run_start(before, run_starts(self.queries))


class Sorter:
    """Query i of the space is the job's `asked[i]`."""

    def __init__(self, space: FloatSpace, entries: Entries, asked: Array) -> None:
        self.space, self.entries, self.asked, self.job = space, entries, asked, space.job
        self.ruler_for = rulers_of(self.job)

    def sort(self, candidates: Candidates) -> Pairs:
        """The tiers that vote, at their true distances. The queries span fewer than 2¹⁶."""
        pairs = self.nearest(candidates)
        is_first = run_starts(pairs.queries)
        pairs.opens[:] = is_first | (np.diff(pairs.distances, prepend=0) > 2 * pairs.errors)
        tied, doubtful = np.flatnonzero(~pairs.opens), np.isnan(pairs.distances)
        doubtful[tied] |= ~self.surely_equal(pairs.take(tied), pairs.entries[tied - 1])
        if self.job.method.weights != UNIFORM:
            zeros = np.flatnonzero(is_first & (pairs.distances <= pairs.errors))
            doubtful[zeros] |= ~self.surely_equal(pairs.take(zeros), None)
            pairs.distances[zeros] = pairs.errors[zeros] = 0
            farthest = self.space.true_distances(pairs.distances + pairs.errors)
            pairs.distances[:] = self.space.true_distances(pairs.distances)
            pairs.errors[:] = farthest - pairs.distances
            # A distance can be too small for a float without being 0.
            has_vanished = is_first & (pairs.distances == 0)
            has_vanished[zeros] = False
            doubtful |= has_vanished
        in_doubt = pairs.queries[doubtful]
        in_doubt = in_doubt[run_starts(in_doubt)]
        ends = (pairs.queries.searchsorted(in_doubt, side).tolist() for side in ("left", "right"))
        for start, stop in zip(*ends, strict=True):
            self.sort_exactly(pairs.take(slice(start, stop)))
        return self.voters(pairs)

    def nearest(self, candidates: Candidates) -> Pairs:
        """In order, without the pairs that are surely farther than the k-th nearest row."""
        queries, counts = candidates.queries, candidates.counts
        distances, blurs = self.space.distances(queries, candidates.entries)
        order = distances.argsort()
        order = order.compress(((counts > 0) & (distances != np.inf))[order])
        # A stable sort of 16-bit numbers takes a single pass.
        turns = (queries - queries.min(initial=len(self.asked))).astype(np.uint16)
        order = order[turns[order].argsort(kind="stable")]
        firsts = np.flatnonzero(run_starts(queries[order]))
        sizes = np.diff(firsts, append=len(order))
        seated, distances = counts[order].cumsum(), distances[order]
        last = seated.searchsorted(seated[firsts] - counts[order[firsts]] + self.job.k)
        kth = distances[np.minimum(last, firsts + sizes - 1)]
        blur = np.maximum.reduceat(blurs[order], firsts)
        limits = kth + 3 * (self.space.rounding * kth + blur)
        near = np.flatnonzero(~(distances > limits.repeat(sizes)))
        order, distances = order[near], distances[near]
        errors = self.space.rounding * distances + blur.repeat(sizes)[near]
        kept = (column[order] for column in candidates)
        return Pairs._make([*kept, distances, errors, np.empty(len(order), bool)])

    def surely_equal(self, pairs: Pairs, rivals: Array | None) -> Array:
        """Whether distances that look the same as their rivals' (or as 0, for None) really are."""
        space, queries = self.space, pairs.queries
        if not len(queries):
            return np.empty(0, bool)
        low, high = (pairs.distances - 4 * pairs.errors).clip(0), pairs.distances + 4 * pairs.errors
        sure = high**space.exponent - low**space.exponent < space.grain[queries]
        unsure, size = np.flatnonzero(~sure), CELLS // len(self.job.dimensions) + 1
        for part in (unsure[start : start + size] for start in range(0, len(unsure), size)):
            theirs = None if rivals is None else rivals[part]
            sure[part] = space.are_alike(queries[part], pairs.entries[part], theirs)
        return sure

    def sort_exactly(self, pairs: Pairs) -> None:
        """Puts one query's pairs in their true order. Those that can't vote lose their rows."""
        query = int(self.asked[pairs.queries[0]])
        rows, row_of = np.unique(self.entries.rows[pairs.entries], return_inverse=True)
        tiers = [*self.ruler_for(query).tiers(query, rows.tolist())]
        tier_of = np.full(len(rows), len(tiers))
        places = rows.searchsorted([row for tier in tiers for row in tier.rows])
        tier_of[places] = np.repeat(np.arange(len(tiers)), [len(tier.rows) for tier in tiers])
        order = tier_of[row_of].argsort()
        for column in pairs:
            column[:] = column[order]
        tier_of = tier_of[row_of[order]]
        pairs.distances[:] = np.array([*(tier.distance for tier in tiers), np.inf])[tier_of]
        pairs.errors[:], pairs.opens[:] = pairs.distances * TIER_ERROR, run_starts(tier_of)
        pairs.counts[tier_of == len(tiers)] = 0

    def voters(self, pairs: Pairs) -> Pairs:
        votes = (pairs.counts > 0) & (at_run_start(pairs.places, pairs.opens) < self.job.k)
        if matches_vote_alone(self.job.method.weights):
            has_match = at_run_start(pairs.distances, run_starts(pairs.queries)) == 0
            votes &= ~has_match | (at_run_start(pairs.distances, pairs.opens) == 0)
        if not votes.all():
            pairs = pairs.take(np.flatnonzero(votes))
        if not self.job.heeds_order:
            return pairs
        order = np.argsort(pairs.opens.cumsum() * len(self.entries.rows) + pairs.entries)
        return pairs.take(order)._replace(opens=pairs.opens)
