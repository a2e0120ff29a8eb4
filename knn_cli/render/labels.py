"""Finding room for labels, so that none covers a mark or another label."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        across = self.x < other.x + other.width and other.x < self.x + self.width
        return across and self.y < other.y + other.height and other.y < self.y + self.height

    def holds(self, other: "Box") -> bool:
        across = self.x <= other.x and other.x + other.width <= self.x + self.width
        return across and self.y <= other.y and other.y + other.height <= self.y + self.height

    def around(self, width: float, height: float, gap: float) -> list["Box"]:
        """Boxes of this size that touch it: beside it first, then above, below and at corners."""
        right, left = self.x + self.width + gap, self.x - width - gap
        level, middle = self.y + (self.height - height) // 2, self.x + (self.width - width) // 2
        above, below = self.y - height, self.y + self.height
        corners = [(x, y) for x in (right - gap, left + gap) for y in (above, below)]
        places = [(right, level), (left, level), (middle, above), (middle, below), *corners]
        return [Box(x, y, width, height) for x, y in places]


class Space:
    """`must_miss` is never covered. Among free places, the one of least `cost` wins."""

    def __init__(self, bounds: Box, must_miss: Iterable[Box], cost: Callable[[Box], float]) -> None:
        self.bounds, self.taken, self.cost = bounds, list(must_miss), cost

    def claim(self, places: Iterable[Box], margin: float) -> Box | None:
        free = [
            place
            for place in places
            if self.bounds.holds(place) and not any(map(place.overlaps, self.taken))
        ]
        if not free:
            return None
        best = min(free, key=self.cost)
        self.taken.append(best._replace(x=best.x - margin, width=best.width + 2 * margin))
        return best
