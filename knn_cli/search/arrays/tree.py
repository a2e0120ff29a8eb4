"""The candidates for each query: a few rows that are sure to include all of its neighbours.

The rows are halved again and again into leaves (a k-d tree). The leaves around a query, its home,
give a radius that holds k rows. Only leaves that reach into that radius are then measured.
Queries travel down the tree together, so that NumPy always has long arrays to work on.
"""

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from threading import Event
from typing import NamedTuple

import numpy as np

from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import Leaf
from knn_cli.search.arrays.space import FloatSpace

LEAF_ROWS = 1024
# With this many features a tree rules out few leaves, so a matrix product prefers large ones.
MANY_FEATURES = 7
# NumPy is slow to take minima over more rows than this, because the lines get short.
DEEPEST = 16
Walls = tuple[float, float]
OPEN: Walls = (-math.inf, math.inf)


class Node(NamedTuple):
    """A single leaf, or `parts`: the rows below `split` on `feature`, above it, and with a gap.

    `walls` are the earlier splits on the same feature that enclose this node. Rows that had
    nothing to be split on have no feature.
    """

    leaves: list[Leaf]
    size: int
    leverage: float
    parts: tuple["Node", ...] = ()
    feature: int | None = None
    split: float = 0
    walls: Walls = OPEN


class Sighting(NamedTuple):
    """A tile of a leaf's rows. A row may be a neighbour if it is within its query's limit.

    Up to that limit, the tile is wrong by no more than the query's error.
    """

    rows: Array
    queries: Array
    tile: Array
    limits: Array
    errors: Array


class Tree:
    """`piles` are those of the rows and of the queries, if a query mustn't count its own."""

    def __init__(self, space: FloatSpace, k: int, piles: tuple[Array, Array] | None) -> None:
        self.space, self.k, self.piles, self.embedding = space, k, piles, space.embedding
        self.cancelled = Event()
        rows, features = self.embedding.rows.shape
        is_roomy = not features or (space.exponent == 2 and features >= MANY_FEATURES)
        self.leaf_rows = LEAF_ROWS * (3 if is_roomy else 1)
        # A larger home takes longer to measure, but its tighter radius lets fewer rows through.
        self.home_rows = max(3 * math.sqrt(rows * k), 0 if features else rows / 6)
        self.root = self.grow(np.arange(rows), {})
        self.radii = np.full(len(self.embedding.queries), -1.0)

    def grow(self, rows: Array, walls: dict[int | None, Walls]) -> Node:
        if len(rows) <= self.leaf_rows:
            return Node([self.space.leaf(rows)], len(rows), self.embedding.leverage[rows].max())
        feature, split, sides = self.divide(rows)
        low, high = walls.get(feature, OPEN)
        inner = zip(sides, [(low, split), (split, high), (low, high)], strict=False)
        parts = [self.grow(side, walls | {feature: own}) for side, own in inner if len(side)]
        leaves = [leaf for part in parts for leaf in part.leaves]
        leverage = max(part.leverage for part in parts)
        return Node(leaves, len(rows), leverage, tuple(parts), feature, split, (low, high))

    def divide(self, rows: Array) -> tuple[int | None, float, list[Array]]:
        """Across the widest feature, judged without the outer tenths, where outliers are."""
        embedding = self.embedding
        sample = np.sort(embedding.points(rows[:: len(rows) // 64 + 1]), axis=0)
        known, features = (~np.isnan(sample)).sum(axis=0), np.arange(sample.shape[1])
        lows, highs = sample[known // 10, features], sample[known - 1 - known // 10, features]
        widths = np.minimum(np.nan_to_num(highs - lows), 2 * embedding.caps) * known
        if not widths.any():
            # Taking turns makes each half a fair sample, even of a table that is sorted.
            return None, 0, [rows[::2], rows[1::2]]
        feature = int(widths.argmax())
        values = embedding.rows[:, feature][rows] * embedding.stretch[feature]
        # Equal values stay together, on the side that leaves the halves more even.
        middle = sample[known[feature] // 2, feature]
        cuts = [(values < middle, values >= middle), (values <= middle, values > middle)]
        below, above = max(cuts, key=lambda cut: min(map(np.count_nonzero, cut)))
        split = (values.compress(below).max() + values.compress(above).min()) / 2
        return feature, split, [rows.compress(side) for side in (below, above, ~(below | above))]

    def sightings(self, queries: Array) -> Iterator[Sighting]:
        for home, residents in self.homes(self.root, queries[self.radii[queries] < 0]):
            self.radii[residents] = self.radii_at(home, residents)
        for leaf, visitors, reach in self.visits(self.root, queries, np.zeros(len(queries))):
            points, away = self.approach(leaf, visitors)
            widened, exponent = leaf.widen(reach, away), self.space.exponent
            limits = (widened**exponent).astype(leaf.precision)
            widest = leaf.widen(widened + reach - self.radii[visitors], away)
            errors = (widest + self.embedding.drift[visitors]) ** exponent - reach**exponent
            for part, tile in leaf.tiles(points, visitors):
                yield Sighting(leaf.rows, visitors[part], tile, limits[part], errors[part])

    def homes(self, node: Node, queries: Array) -> Iterator[tuple[Node, Array]]:
        if not len(queries):
            return
        if not node.parts or node.size < 2 * self.home_rows:
            yield node, queries
            return
        above = self.values_at(node, queries) > node.split
        for part, residents in zip(node.parts, (queries[~above], queries[above]), strict=False):
            if part.size >= self.home_rows / 2:
                yield from self.homes(part, residents)
            elif len(residents):
                yield node, residents

    def radii_at(self, home: Node, queries: Array) -> Array:
        """For each query, a distance within which all of its k nearest rows lie."""
        # The k-th smallest of a few minima is far quicker to find, and only a little larger.
        depth = min(max(1, home.size // max(4 * self.k, 32 * len(home.leaves))), DEEPEST)
        nearest = np.full((len(queries), self.k), np.inf, home.leaves[0].precision)
        away = np.zeros(len(queries))
        for leaf in home.leaves:
            points, from_leaf = self.approach(leaf, queries)
            away = np.maximum(away, from_leaf)
            tiles = leaf.tiles(points, queries)
            minima = np.vstack([self.minima(leaf, queries[at], tile, depth) for at, tile in tiles])
            nearest = np.partition(np.hstack([nearest, minima]), self.k - 1)[:, : self.k]
        rough = nearest[:, -1].astype(float).clip(0) ** (1 / self.space.exponent)
        drift, shift = self.embedding.drift[queries], self.embedding.shift[queries]
        radii = home.leaves[0].widen(rough, away) + drift + shift * home.leverage
        return radii * self.embedding.ratio[queries] * (1 + 4 * self.space.rounding) + drift

    def minima(self, leaf: Leaf, queries: Array, tile: Array, depth: int) -> Array:
        """For each line, the least of each set of `depth` rows, among those sure to vote."""
        if self.piles:
            tile[self.piles[0][leaf.rows] == self.piles[1][queries, None]] = np.inf
        if leaf.has_doubts:
            tile[tile == -np.inf] = np.inf
        depth = min(depth, tile.shape[1])
        width = tile.shape[1] // depth
        return np.fmin.reduce(tile[:, : depth * width].reshape(len(tile), depth, width), axis=1)

    def visits(
        self, node: Node, queries: Array, gaps: Array
    ) -> Iterator[tuple[Leaf, Array, Array]]:
        """Each leaf, the queries that reach it, and their reach. `gaps` are theirs to the node."""
        reach = self.radii[queries] + self.embedding.shift[queries] * node.leverage
        reach = np.fmin(reach, np.inf)  # An unknown (NaN) reach takes in everything.
        inside = np.flatnonzero(gaps <= reach**self.space.exponent)
        if not len(inside):
            return
        queries, gaps = queries[inside], gaps[inside]
        if not node.parts:
            yield node.leaves[0], queries, reach[inside]
            return
        values = self.values_at(node, queries)
        above, across = values > node.split, self.gaps_across(node, values, gaps)
        to_parts = np.where(above, across, gaps), np.where(above, gaps, across), gaps
        for part, to_part in zip(node.parts, to_parts, strict=False):
            yield from self.visits(part, queries, to_part)

    def gaps_across(self, node: Node, values: Array, gaps: Array) -> Array:
        """The sum of terms to the far half: the split takes the place of the feature's wall."""
        if node.feature is None:
            return gaps
        to_split, to_wall = (
            np.minimum(np.abs(values - edge), self.embedding.caps[node.feature])
            ** self.space.exponent
            for edge in (node.split, values.clip(*node.walls))
        )
        # A query with a gap here is as near to one half as to the other.
        return np.fmax(gaps, to_split if self.space.takes_largest else gaps + (to_split - to_wall))

    def values_at(self, node: Node, queries: Array) -> Array:
        if node.feature is None:
            return np.zeros(len(queries))
        return self.embedding.queries[:, node.feature][queries]

    def approach(self, leaf: Leaf, queries: Array) -> tuple[Array, Array]:
        if self.cancelled.is_set():
            raise CancelledError
        return leaf.approach(queries)
