"""The candidates for each query: a few rows that are sure to include all of its neighbours.

The rows are halved again and again into boxes (a k-d tree). The boxes around a query, its home,
give a radius that holds k rows. Only boxes that reach into that radius are then measured.
Queries travel down the tree together, so that NumPy always has long arrays to work on.
"""

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from threading import Event
from typing import NamedTuple

import numpy as np

from knn_cli.search.arrays.boxes import Box, EuclideanBox, precision_for
from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.space import Space

BOX_ROWS = 1024
# With this many features a tree rules out few boxes, so a matrix product prefers large ones.
MANY_FEATURES = 7
Walls = tuple[float, float]
OPEN: Walls = (-math.inf, math.inf)


class Node(NamedTuple):
    """A single box, or two halves: the rows below `split` on `feature`, then those above.

    `walls` are the earlier splits on the same feature that enclose this node.
    """

    boxes: list[Box]
    leverage: float
    halves: tuple["Node", ...] = ()
    feature: int = 0
    split: float = 0
    walls: Walls = OPEN


class Tree:
    def __init__(self, space: Space, k: int) -> None:
        self.space, self.k, self.layout = space, k, space.layout()
        self.cancelled = Event()
        rows = np.arange(len(self.layout.rows))
        self.precision = precision_for(space, self.layout.points(rows[:: len(rows) // 200 + 1]))
        roomy = space.exponent == 2 and len(space.job.axes) >= MANY_FEATURES
        self.box_rows = BOX_ROWS * (4 if roomy else 1)
        self.root = self.grow(rows, {})
        self.radii = np.full(len(self.layout.queries), -1.0)

    def grow(self, rows: Array, walls: dict[int, Walls]) -> Node:
        if len(rows) <= self.box_rows:
            kind = EuclideanBox if self.space.exponent == 2 else Box
            box = kind(self.space, rows, self.layout.points(rows), self.precision)
            return Node([box], self.layout.leverage[rows].max())
        feature, values = self.widest_feature(rows)
        half = len(rows) // 2
        order = values.argpartition(half)
        split, (low, high) = values[order[half]], walls.get(feature, OPEN)
        lower = self.grow(rows[order[:half]], walls | {feature: (low, split)})
        upper = self.grow(rows[order[half:]], walls | {feature: (split, high)})
        leverage = max(lower.leverage, upper.leverage)
        return Node(
            lower.boxes + upper.boxes, leverage, (lower, upper), feature, split, (low, high)
        )

    def widest_feature(self, rows: Array) -> tuple[int, Array]:
        """Its place and values. Width is judged without the outer tenths, where outliers are."""
        if not self.layout.rows.size:
            # With no numbers there is nothing to split on, but the rows still have to be boxed.
            return 0, np.zeros(len(rows))
        sample = np.sort(self.layout.points(rows[:: len(rows) // 64 + 1]), axis=0)
        tenth = len(sample) // 10
        feature = int((sample[-1 - tenth] - sample[tenth]).argmax())
        return feature, self.layout.rows[:, feature][rows] * self.layout.stretch[feature]

    def candidates(self, queries: Array) -> Iterator[tuple[Array, Array]]:
        """Pairs of a query and a row, in no particular order."""
        for home, residents in self.homes(self.root, queries[self.radii[queries] < 0]):
            self.radii[residents] = self.radii_at(home, residents)
        for box, visitors, reach in self.visits(self.root, queries, np.zeros(len(queries))):
            offsets, away = self.approach(box, visitors)
            limits = (box.widen(reach, away) ** self.space.exponent).astype(self.precision)
            for part, tile in box.tiles(offsets, visitors):
                near = np.flatnonzero(tile <= limits[part, None])
                line = near // len(box.rows)
                yield visitors[part][line], box.rows[near - line * len(box.rows)]

    def homes(self, node: Node, queries: Array) -> Iterator[tuple[Node, Array]]:
        if not len(queries):
            return
        if not node.halves or len(node.boxes) * len(node.boxes[0].rows) < 2 * self.home_rows():
            yield node, queries
            return
        above = self.values_at(node, queries) > node.split
        yield from self.homes(node.halves[0], queries[~above])
        yield from self.homes(node.halves[1], queries[above])

    def home_rows(self) -> float:
        """A larger home takes longer to measure, but its tighter radius lets fewer rows through."""
        rows, numbers = self.layout.rows.shape
        # The tree knows nothing of nominal features, so it is no guide when they are the most.
        return 4 * math.sqrt(rows * self.k) if 2 * numbers > len(self.space.job.axes) else rows

    def radii_at(self, home: Node, queries: Array) -> Array:
        """For each query, a distance within which all of its k nearest rows lie."""
        # The k-th smallest of a few minima is far quicker to find, and only a little larger.
        width = max(64, 4 * self.k // len(home.boxes))
        nearest = np.full((len(queries), self.k), np.inf, self.precision)
        away = np.zeros(len(queries))
        for box in home.boxes:
            offsets, from_box = self.approach(box, queries)
            away = np.maximum(away, from_box)
            minima = np.vstack([_minima(tile, width) for _, tile in box.tiles(offsets, queries)])
            nearest = np.partition(np.hstack([nearest, minima]), self.k - 1)[:, : self.k]
        rough = nearest[:, -1].astype(float).clip(0) ** (1 / self.space.exponent)
        drift, shift = self.layout.drift[queries], self.layout.shift[queries]
        radii = home.boxes[0].widen(rough, away) + drift + shift * home.leverage
        return radii * self.layout.ratio[queries] * (1 + 4 * self.space.rounding) + drift

    def visits(self, node: Node, queries: Array, gaps: Array) -> Iterator[tuple[Box, Array, Array]]:
        """Each box, the queries that reach it, and their reach. `gaps` are theirs to the node."""
        reach = self.radii[queries] + self.layout.shift[queries] * node.leverage
        # An unknown (NaN) or endless reach becomes one that takes in the whole layout.
        reach = np.fmin(reach, 4.0 * len(self.space.job.axes))
        inside = np.flatnonzero(gaps <= reach**self.space.exponent)
        if not len(inside):
            return
        queries, gaps = queries[inside], gaps[inside]
        if not node.halves:
            yield node.boxes[0], queries, reach[inside]
            return
        values = self.values_at(node, queries)
        above, across = values > node.split, self.gaps_across(node, values, gaps)
        yield from self.visits(node.halves[0], queries, np.where(above, across, gaps))
        yield from self.visits(node.halves[1], queries, np.where(above, gaps, across))

    def gaps_across(self, node: Node, values: Array, gaps: Array) -> Array:
        """The sum of terms to the far half: the split takes the place of the feature's wall."""
        exponent = self.space.exponent
        to_split = np.abs(values - node.split) ** exponent
        if self.space.takes_largest:
            return np.maximum(gaps, to_split)
        return gaps + (to_split - np.abs(values - values.clip(*node.walls)) ** exponent)

    def values_at(self, node: Node, queries: Array) -> Array:
        points = self.layout.queries
        return points[:, node.feature][queries] if points.size else np.zeros(len(queries))

    def approach(self, box: Box, queries: Array) -> tuple[Array, Array]:
        if self.cancelled.is_set():
            raise CancelledError
        return box.approach(self.layout.queries.take(queries, axis=0))


def _minima(tile: Array, width: int) -> Array:
    """About `width` values from each line, each the least of a different set of rows."""
    depth = max(1, tile.shape[1] // width)
    width = tile.shape[1] // depth
    return tile[:, : depth * width].reshape(len(tile), depth, width).min(axis=1)
