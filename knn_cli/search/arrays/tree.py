"""The candidates for each query: a few rows that are sure to include all of its neighbours.

The rows are halved again and again into boxes (a k-d tree). The boxes around a query give a
radius that holds k rows. Only boxes that reach into that radius are then measured. Queries
travel down the tree together, so that NumPy always has long arrays to work on.
"""

import math
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event

import numpy as np

from knn_cli.search.arrays.boxes import Box, EuclideanBox, precision_for
from knn_cli.search.arrays.columns import Array
from knn_cli.search.arrays.space import Space

BOX_ROWS = 1024


@dataclass(frozen=True)
class Node:
    """A single box, or two halves: those at or below `split` on `feature`, then the others.

    `low` and `high` are the earlier splits on the same feature that enclose this node.
    """

    boxes: list[Box]
    leverage: float
    halves: tuple["Node", ...] = ()
    feature: int = 0
    split: float = 0
    low: float = -math.inf
    high: float = math.inf


class Tree:
    def __init__(self, space: Space, k: int) -> None:
        self.space, self.k, self.layout = space, k, space.layout()
        self.cancelled = Event()
        rows, numbers = self.layout.rows.shape
        self.precision = precision_for(space, self.layout.rows)
        # Without numbers there is nothing to split on, but the rows still have to be boxed.
        self.row_columns = self.layout.rows.T if numbers else np.zeros((1, rows))
        self.query_columns = (
            self.layout.queries.T.copy() if numbers else np.zeros((1, len(space.query_codes)))
        )
        self.root = self.grow(np.arange(rows), {})
        # A larger home takes longer to measure, but its tighter radius lets fewer rows through.
        mostly_numbers = 2 * numbers > len(space.job.axes)
        home_rows = max(4 * math.sqrt(rows * k), 4 * k) if mostly_numbers else math.inf
        self.home_boxes = max(1, home_rows / len(self.root.boxes[0].rows))
        self.farthest = 4.0 * len(space.job.axes)

    def grow(self, rows: Array, walls: dict[int, tuple[float, float]]) -> Node:
        if len(rows) <= BOX_ROWS:
            kind = EuclideanBox if self.space.exponent == 2 else Box
            box = kind(self.space, rows, self.layout.rows.take(rows, axis=0), self.precision)
            return Node([box], self.layout.leverage[rows].max())
        sample = np.sort(self.row_columns[:, rows[:: len(rows) // 64 + 1]], axis=1)
        tenth = sample.shape[1] // 10
        feature = int((sample[:, -1 - tenth] - sample[:, tenth]).argmax())
        values, half = self.row_columns[feature][rows], len(rows) // 2
        order = values.argpartition(half)
        split = values[order[half]]
        low, high = walls.get(feature, (-math.inf, math.inf))
        lower = self.grow(rows[order[:half]], walls | {feature: (low, split)})
        upper = self.grow(rows[order[half:]], walls | {feature: (split, high)})
        leverage = max(lower.leverage, upper.leverage)
        return Node(lower.boxes + upper.boxes, leverage, (lower, upper), feature, split, low, high)

    def candidates(self, queries: Array) -> Iterator[tuple[Array, Array]]:
        """Pairs of a query and a row, in no particular order."""
        radii = np.empty(len(self.layout.queries))
        for home, residents in self.homes(self.root, queries):
            radii[residents] = self.radii(home, residents)
        for box, visitors, reach in self.visits(self.root, queries, np.zeros(len(queries)), radii):
            offsets, away = self.approach(box, visitors)
            limits = (box.widen(reach, away) ** self.space.exponent).astype(self.precision)
            for part, tile in box.tiles(offsets, visitors):
                lines, columns = np.divmod(
                    np.flatnonzero(tile <= limits[part, None]), len(box.rows)
                )
                yield visitors[part][lines], box.rows[columns]

    def homes(self, node: Node, queries: Array) -> Iterator[tuple[Node, Array]]:
        if not len(queries):
            return
        if len(node.boxes) < 2 * self.home_boxes:
            yield node, queries
            return
        above = self.query_columns[node.feature][queries] > node.split
        yield from self.homes(node.halves[0], queries[~above])
        yield from self.homes(node.halves[1], queries[above])

    def radii(self, home: Node, queries: Array) -> Array:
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
        layout = self.layout
        drift = layout.drift[queries]
        radii = home.boxes[0].widen(rough, away) + drift + layout.shift[queries] * home.leverage
        return radii * layout.ratio[queries] * (1 + 4 * self.space.rounding) + drift

    def visits(
        self, node: Node, queries: Array, gaps: Array, radii: Array
    ) -> Iterator[tuple[Box, Array, Array]]:
        """Each box, with the queries that reach it. `gaps` add up the terms to the node's walls."""
        reach = radii[queries]
        if node.leverage:
            reach = reach + self.layout.shift[queries] * node.leverage
        reach = np.fmin(reach, self.farthest)
        exponent = self.space.exponent
        inside = np.flatnonzero(gaps <= reach**exponent)
        if not len(inside):
            return
        queries, gaps = queries[inside], gaps[inside]
        if not node.halves:
            yield node.boxes[0], queries, reach[inside]
            return
        values = self.query_columns[node.feature][queries]
        term = np.abs(values - node.split) ** exponent
        if self.space.takes_largest:
            across = np.maximum(gaps, term)
        else:
            across = gaps + (term - np.abs(values - values.clip(node.low, node.high)) ** exponent)
        above = values > node.split
        yield from self.visits(node.halves[0], queries, np.where(above, across, gaps), radii)
        yield from self.visits(node.halves[1], queries, np.where(above, gaps, across), radii)

    def approach(self, box: Box, queries: Array) -> tuple[Array, Array]:
        if self.cancelled.is_set():
            raise CancelledError
        return box.approach(self.layout.queries.take(queries, axis=0))


def _minima(tile: Array, width: int) -> Array:
    """About `width` values from each line, each the least of a different set of rows."""
    depth = max(1, tile.shape[1] // width)
    width = tile.shape[1] // depth
    minima: Array = tile[:, : depth * width].reshape(len(tile), depth, width).min(axis=1)
    return minima
