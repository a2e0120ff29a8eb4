"""Finding room for labels, so that none covers a mark or another label."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from knn_cli.lesson.figure import Mark

LONGEST_LABEL = 16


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

    def around(
        self, width: float, height: float, gap: float, *, sideways: bool = True
    ) -> list["Box"]:
        """Boxes of this size that touch it: beside it first, then above, below and at corners."""
        right, left = self.x + self.width + gap, self.x - width - gap
        level, middle = self.y + (self.height - height) // 2, self.x + (self.width - width) // 2
        above, below = self.y - height, self.y + self.height
        corners = [(x, y) for x in (right - gap, left + gap) for y in (above, below)]
        places = [(right, level), (left, level), (middle, above), (middle, below), *corners]
        return [Box(x, y, width, height) for x, y in (places if sideways else places[2:4])]


class Space:
    """`must_miss` is never covered. Of the free places, an early one of low `cost` wins."""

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
        best = min(free, key=lambda place: self.cost(place) + free.index(place))
        self.taken.append(best._replace(x=best.x - margin, width=best.width + 2 * margin))
        return best


def captions(marks: Sequence[Mark], *, with_notes: bool) -> list[str]:
    """For marks that fall on one place: what to write beside it, fullest first."""
    names = [_short(mark.label) for mark in marks]
    noted = [
        f"{name}: {mark.note}" if mark.note else name
        for name, mark in zip(names, marks, strict=True)
    ]
    fullest = [", ".join(noted)] * with_notes
    return [*fullest, ",".join(names), *[f"{names[0]} +{len(names) - 1}"] * (len(names) > 1)]


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 2]}.."
