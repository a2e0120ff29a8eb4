"""Finding the borders between regions, by asking for the prediction at spots.

First we ask at each corner of a grid. Wherever two neighbouring corners differ, a border passes
between them, so we ask again at spots along that side. Then the crossings are joined up.
Positions are in cells of the grid, from its top left.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from knn_cli.lesson.figure import Regions, Spot, Window, between

Side = tuple[Spot, Spot]
# A noisy table has borders everywhere, and gains nothing from having them placed finely.
MOST_PROBES = 20_000
# Crossings are found only so finely, so a smaller bend than this, in cells, may not be real.
WOBBLE = 0.12


class Survey:
    """The zone at each corner of a grid, and where the borders cross its sides.

    `probes` is how many spots are tried along a side that a border crosses.
    """

    def __init__(self, zones: Regions, window: Window, size: tuple[int, int], probes: int) -> None:
        def ask(positions: list[Spot]) -> Iterator[int]:
            spots = [window.spot_at(position, size) for position in positions]
            return map(int, zones(spots) if spots else ())

        self.size = self.columns, self.rows = size
        corners: list[Spot] = [
            (x, y) for y in range(self.rows + 1) for x in range(self.columns + 1)
        ]
        self.zone = dict(zip(corners, ask(corners), strict=True))
        crossed = [
            ((x, y), other)
            for (x, y), zone in self.zone.items()
            for other in ((x + 1, y), (x, y + 1))
            if self.zone.get(other, zone) != zone
        ]
        steps = min(probes, MOST_PROBES // max(len(crossed), 1)) + 1
        found = ask([between(*side, step / steps) for side in crossed for step in range(1, steps)])
        self.crossings: dict[Side, Spot] = {}
        for start, end in crossed:
            same = [next(found) for _ in range(1, steps)].count(self.zone[start])
            crossing = between(start, end, (same + 0.5) / steps)
            self.crossings[start, end] = self.crossings[end, start] = crossing

    @cached_property
    def _pieces(self) -> list[tuple[int, int, Spot, Spot]]:
        """Each piece of border runs from a crossing to the middle of its cell's crossings.

        It comes with the zones before and after that crossing, clockwise round the cell.
        """
        # A side that runs right or down is the top or the right of its cell.
        cells = {
            (a[0] - (b[1] > a[1] or b[0] < a[0]), a[1] - (b[0] < a[0] or b[1] < a[1]))
            for a, b in self.crossings
        }
        pieces = []
        for column, row in sorted(cells):
            if 0 <= column < self.columns and 0 <= row < self.rows:
                sides = pairwise(_clockwise(int(column), int(row), 1, 1))
                crossed = [side for side in sides if side in self.crossings]
                xs, ys = zip(*(self.crossings[side] for side in crossed), strict=True)
                middle = sum(xs) / len(xs), sum(ys) / len(ys)
                pieces += [
                    (self.zone[a], self.zone[b], self.crossings[a, b], middle) for a, b in crossed
                ]
        return pieces

    @cached_property
    def borders(self) -> list[list[Spot]]:
        """The lines between zones, each of them once."""
        return _joined(
            (crossing, middle) if before < after else (middle, crossing)
            for before, after, crossing, middle in self._pieces
        )

    def outlines(self) -> dict[int, list[list[Spot]]]:
        """The closed loops round each zone."""
        sides: dict[int, list[Side]] = defaultdict(list)
        for before, after, crossing, middle in self._pieces:
            sides[before].append((crossing, middle))
            sides[after].append((middle, crossing))
        for start, end in pairwise(_clockwise(0, 0, self.columns, self.rows)):
            halfway = self.crossings.get((start, end), between(start, end, 0.5))
            sides[self.zone[start]].append((start, halfway))
            sides[self.zone[end]].append((halfway, end))
        return {zone: _joined(sides[zone]) for zone in sorted(sides)}


def _clockwise(left: int, top: int, columns: int, rows: int) -> list[Spot]:
    """The grid's corners, clockwise round a block of cells and back to the first."""
    right, bottom = left + columns, top + rows
    return [
        *((x, top) for x in range(left, right)),
        *((right, y) for y in range(top, bottom)),
        *((x, bottom) for x in range(right, left, -1)),
        *((left, y) for y in range(bottom, top - 1, -1)),
    ]


def _joined(sides: Iterable[Side]) -> list[list[Spot]]:
    """End to end, as lines. A line with loose ends is followed from its start."""
    onward: dict[Spot, list[Spot]] = defaultdict(list)
    for start, end in sides:
        onward[start].append(end)
    reached = {end for ends in onward.values() for end in ends}
    lines = []
    for start in sorted(onward, key=lambda spot: spot in reached):
        while onward[start]:
            line = [start]
            while onward[line[-1]]:
                line.append(onward[line[-1]].pop())
            lines.append(straightened(line, WOBBLE))
    return lines


def straightened(line: Sequence[Spot], tolerance: float) -> list[Spot]:
    """Douglas and Peucker's method: keep the spot furthest off the straight, and do each half."""
    kept, ends = [0], [len(line) - 1]
    while ends:
        first, last = kept[-1], ends[-1]
        offs = _how_far_off(line[first + 1 : last], line[first], line[last])
        off = max(offs, default=0)
        if off > tolerance:
            ends.append(first + 1 + offs.index(off))
        else:
            kept.append(ends.pop())
    return [line[at] for at in kept]


def _how_far_off(spots: Sequence[Spot], start: Spot, end: Spot) -> list[float]:
    (left, top), across, down = start, end[0] - start[0], end[1] - start[1]
    squared, offs = across**2 + down**2 or 1, []
    for x, y in spots:
        share = ((x - left) * across + (y - top) * down) / squared
        share = 0 if share < 0 else 1 if share > 1 else share
        offs.append(math.hypot(x - left - share * across, y - top - share * down))
    return offs
