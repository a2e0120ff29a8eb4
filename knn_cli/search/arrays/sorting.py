"""Candidates sorted into tiers of equally distant rows. Floats do it where they can be sure."""

from typing import NamedTuple

import numpy as np

from knn_cli.search.arrays.duplicates import Entries
from knn_cli.search.arrays.integers import Array, at_run_start, run_starts
from knn_cli.search.arrays.space import CELLS, FloatSpace
from knn_cli.search.poll import matches_vote_alone
from knn_cli.search.ruler import TIER_ERROR, rulers_of
from knn_cli.weightings import UNIFORM


class Pairs(NamedTuple):
    """A query and a candidate entry, with the rows and amount that the entry brings to it.

    They are in order of query, then distance. `opens` is true for the first pair of each tier.
    """

    queries: Array
    entries: Array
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

    def sort(self, queries: Array, entries: Array) -> Pairs:
        """The tiers that vote, at their true distances. The queries span fewer than 2¹⁶."""
        pairs = self.nearest(queries, entries)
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
            doubtful[np.setdiff1d(np.flatnonzero(is_first & (pairs.distances == 0)), zeros)] = True
        in_doubt = np.unique(pairs.queries[doubtful])
        ends = (pairs.queries.searchsorted(in_doubt, side).tolist() for side in ("left", "right"))
        for start, stop in zip(*ends, strict=True):
            self.sort_exactly(pairs.take(slice(start, stop)))
        return self.voters(pairs)

    def nearest(self, queries: Array, entries: Array) -> Pairs:
        """In order, without the pairs that are surely farther than the k-th nearest row."""
        distances, blurs = self.space.distances(queries, entries)
        counts, amounts = self.entries.ballots(self.asked[queries], entries)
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
        columns = (column[order] for column in (queries, entries, counts, amounts))
        return Pairs(*columns, distances, errors, np.empty(len(order), bool))  # type: ignore[call-arg]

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
        by_row = pairs.entries.argsort()
        rows = self.entries.rows[pairs.entries[by_row]]
        tiers = [*self.ruler_for(query).tiers(query, rows.tolist())]
        ranked = pairs.take(by_row[rows.searchsorted([row for one in tiers for row in one.rows])])
        sizes = [len(tier.rows) for tier in tiers]
        ranked.distances[:] = np.repeat([tier.distance for tier in tiers], sizes)
        ranked.errors[:] = ranked.distances * TIER_ERROR
        ranked.opens[:] = run_starts(np.repeat(np.arange(len(tiers)), sizes))
        pairs.counts[:] = 0
        for column, values in zip(pairs, ranked, strict=True):
            column[: len(values)] = values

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
        return pairs._replace(entries=pairs.entries[order], amounts=pairs.amounts[order])
