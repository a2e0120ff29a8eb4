"""Candidates sorted into groups of equally distant rows, as far as floats can be sure of them."""

from typing import NamedTuple

import numpy as np

from knn_cli.core.method import Ties
from knn_cli.search.arrays.columns import Array, places_in_runs, run_starts
from knn_cli.search.arrays.coordinates import CELLS
from knn_cli.search.arrays.duplicates import Entries, Queries
from knn_cli.search.arrays.space import Space
from knn_cli.weightings import UNIFORM

# Weights are only taken from a float distance that is at least this accurate.
WEIGHT_ERROR = 1e-10


class Pairs(NamedTuple):
    """A query and a candidate entry, with the rows and ballot that the entry brings to it."""

    queries: Array
    entries: Array
    distances: Array
    counts: Array
    amounts: Array

    def take(self, places: Array) -> "Pairs":
        return Pairs(*(column[places] for column in self))


class Groups(NamedTuple):
    """Everything in order of query, then distance. Queries in doubt have to be ranked exactly.

    Each of the `_bounds` gives where one query's pairs, one query's groups or one group's
    ballots begin, and ends with the total.
    """

    pairs: Pairs
    pair_bounds: Array
    in_doubt: Array
    group_bounds: Array
    rows: Array
    distances: Array
    sizes: Array
    ballot_bounds: Array
    boxes: Array
    amounts: Array


class Sorter:
    def __init__(self, space: Space, entries: Entries, queries: Queries) -> None:
        self.space, self.entries, self.queries = space, entries, queries
        self.k, self.method = space.job.k, space.job.method

    def sort(self, queries: Array, entries: Array) -> Groups:
        """The queries are consecutive, and fewer than 2¹⁶."""
        pairs = self.nearest(self.in_order(queries, entries))
        new_query = run_starts(pairs.queries)
        errors = self.space.error(pairs.queries, pairs.distances)
        new_group = new_query | (np.diff(pairs.distances, prepend=0) > 2 * errors)
        starts = np.flatnonzero(new_group)

        tied = np.flatnonzero(~new_group)
        doubtful = np.isnan(pairs.distances)
        doubtful[tied] |= ~self.surely_equal(pairs.take(tied), pairs.entries[tied - 1])
        distances = self.space.for_weights(pairs.distances)
        if self.method.weights != UNIFORM:
            zeros = np.flatnonzero(new_query & (pairs.distances <= errors))
            doubtful[zeros] |= ~self.surely_equal(pairs.take(zeros), None)
            doubtful |= (pairs.distances > errors) & (pairs.distances * WEIGHT_ERROR < errors)
            distances[zeros] = 0
        pair_bounds = _bounds(new_query)
        return Groups(
            pairs,
            pair_bounds,
            np.logical_or.reduceat(doubtful, pair_bounds[:-1]),
            _bounds(new_query[starts]),
            self.entries.rows[pairs.entries[starts]],
            distances[starts],
            np.add.reduceat(pairs.counts, starts),
            *self.ballots(pairs, new_group),
        )

    def in_order(self, queries: Array, entries: Array) -> Pairs:
        distances = self.space.distances(queries, entries)
        order = distances.argsort()
        # A stable sort of 16-bit numbers takes a single pass.
        order = order[(queries - queries.min()).astype(np.uint16)[order].argsort(kind="stable")]
        queries, entries = queries[order], entries[order]
        counts, amounts = self.entries.counts[entries], self.entries.amounts[entries]
        own = np.flatnonzero(entries == self.queries.own_entries[queries])
        counts[own] -= 1
        amounts[own] -= self.queries.own_amounts[queries[own]]
        return Pairs(queries, entries, distances[order], counts, amounts)

    def nearest(self, pairs: Pairs) -> Pairs:
        """Drop every pair that is surely farther than the k-th nearest row."""
        bounds = _bounds(run_starts(pairs.queries))
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        seated = pairs.counts.cumsum()
        kth = pairs.distances[seated.searchsorted(seated[firsts] - pairs.counts[firsts] + self.k)]
        limits = kth + 3 * self.space.error(pairs.queries[firsts], kth)
        limits[np.isnan(pairs.distances[lasts])] = np.inf
        beyond = pairs.distances > limits.repeat(np.diff(bounds))
        return pairs.take(np.flatnonzero(~beyond & (pairs.counts > 0)))

    def surely_equal(self, pairs: Pairs, rivals: Array | None) -> Array:
        """Whether distances that look the same as their rivals' (or as 0, for None) really are."""
        space, queries = self.space, pairs.queries
        margin = 4 * space.error(queries, pairs.distances)
        low, high = (pairs.distances - margin).clip(0), pairs.distances + margin
        sure = high**space.exponent - low**space.exponent < space.grain[queries]
        unsure = np.flatnonzero(~sure)
        for part in np.array_split(unsure, len(unsure) * len(space.job.axes) // CELLS + 1):
            theirs = 0 if rivals is None else space.signatures(queries[part], rivals[part])
            sure[part] = (space.signatures(queries[part], pairs.entries[part]) == theirs).all(
                axis=1
            )
        return sure

    def ballots(self, pairs: Pairs, new_group: Array) -> tuple[Array, Array, Array]:
        """Each group's ballots, cut down to what the tie rule can use: bounds, boxes, amounts."""
        groups, boxes = new_group.cumsum(), self.entries.boxes[pairs.entries]
        if self.method.ties is Ties.FIRST:
            order = np.argsort(groups * len(self.entries.rows) + pairs.entries, kind="stable")
            early = places_in_runs(new_group) < self.k
            return _bounds(new_group[early]), boxes[order[early]], pairs.amounts[order[early]]
        keys = groups * (boxes.max() + 1) + boxes
        order = keys.argsort(kind="stable")
        starts = np.flatnonzero(run_starts(keys[order]))
        amounts = np.add.reduceat(pairs.amounts[order], starts)
        return _bounds(new_group[starts]), boxes[order[starts]], amounts


def _bounds(starts: Array) -> Array:
    return np.append(np.flatnonzero(starts), len(starts))
