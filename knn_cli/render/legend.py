"""What a figure's legend lists, and what each region stands for."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from knn_cli.lesson.figure import Curve, Figure, Regions, Spot, Words
from knn_cli.lesson.pictures.plane import class_indexes, class_name
from knn_cli.render.labels import ticks

T = TypeVar("T")
MOST_CLASSES = 24
MOST_EDGES = 8


class Legend:
    """A zone is a `class_index`, or for regression a band of predictions, counted from 0."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.indexes = class_indexes(tuple(figure.classes))
        self.has_regions = any(panel.regions for panel in figure.panels)
        self.shading = figure.shading if self.has_regions else None

    @property
    def classes(self) -> list[tuple[int, str]]:
        names = map(class_name, self.figure.classes[:MOST_CLASSES])
        return list(zip(self.indexes, names, strict=False))

    @property
    def more_classes(self) -> str:
        more = len(self.indexes) - MOST_CLASSES
        return f"and {more:,} more" if more > 0 else ""

    @property
    def curves(self) -> list[Curve]:
        curves = (curve for panel in self.figure.panels for curve in panel.curves)
        return list({curve.name: curve for curve in curves if curve.name}.values())

    @cached_property
    def edges(self) -> Words:
        """The round numbers at which one band gives way to the next."""
        if self.shading is None or self.shading.lowest == self.shading.highest:
            return []
        _, low, high = self.shading
        return [edge for edge in ticks(low, high, MOST_EDGES) if low < edge[0] < high]

    def depth(self, band: int) -> float:
        """How dark a band is, from 0 to 1."""
        return band / max(len(self.edges), 1)

    def zones(self, regions: Regions) -> Callable[[Sequence[Spot]], list[int]]:
        if self.shading is None:
            return lambda spots: [self.indexes[int(position)] for position in regions(spots)]
        # A mean that is exactly on an edge may come out a hair to either side of it.
        hair = (self.shading.highest - self.shading.lowest) * 1e-9
        edges = [edge - hair for edge, _ in self.edges]
        return lambda spots: [bisect_right(edges, number) for number in regions(spots)]


def packed(entries: Sequence[T], width_of: Callable[[T], float], width: float) -> list[list[T]]:
    """In lines that are as full as `width` allows."""
    lines: list[list[T]] = []
    for entry in entries:
        if lines and sum(map(width_of, [*lines[-1], entry])) <= width:
            lines[-1].append(entry)
        else:
            lines.append([entry])
    return lines
