"""The writing on a picture: labels that cover nothing, the ticks on its axes, and its legend.

The terminal and the picture files share this. Sizes are in characters, from the top left.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from knn_cli.lesson import figure
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Spot, Window, Words, between
from knn_cli.render.borders import Survey

LONGEST_LABEL = 16
# How many lines of text away from its mark a label may go, with a line leading to it.
FURTHEST = 6

# How bad it is for a label to cover a line, and to cover a row.
LINE_COST, ROW_COST = 2, 5

MOST_CLASSES = 24
MOST_EDGES = 8


class Patch(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def about(cls, middle: Spot, width: float, height: float) -> "Patch":
        return cls(middle[0] - width / 2, middle[1] - height / 2, width, height)

    @property
    def middle(self) -> Spot:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def window(self) -> Window:
        return Window(self.x, self.x + self.width, self.y, self.y + self.height)

    def widened(self, by: float) -> "Patch":
        return self._replace(x=self.x - by, width=self.width + 2 * by)

    def overlaps(self, other: "Patch") -> bool:
        # Patches that only touch may seem to overlap by a rounding error.
        across = min(self.x + self.width - other.x, other.x + other.width - self.x)
        down = min(self.y + self.height - other.y, other.y + other.height - self.y)
        return across > 1e-9 and down > 1e-9


class Label(NamedTuple):
    """A link's label has no role. `leader` joins a mark to a label that is not beside it."""

    text: str
    patch: Patch
    role: Role | None
    leader: Sequence[Spot] = ()


class Surface(NamedTuple):
    """What is written on. A terminal has only whole characters, so it snaps with `math.floor`."""

    window: Window
    size: Spot
    width_of: Callable[[str], float]
    snap: Callable[[float], float] = float
    gap: float = 1


class Labeller:
    """Gives `labels`, and a `footnote` that names any neighbour whose label found no room."""

    def __init__(
        self, panel: Panel, marks: list[tuple[Mark, Patch]], surface: Surface, survey: Survey | None
    ) -> None:
        self.panel, self.surface = panel, surface
        self.labels: list[Label] = []
        self._left_over: list[str] = []
        named = [patch for mark, patch in marks if mark.label or mark.role is not Role.ROW]
        # A solid line joins the query to the row that is being worked on.
        self.worked = {end for link in panel.links if not link.dashed for end in link[:2]}
        self.taken = [patch.widened(surface.gap) for patch in named]
        self.on_links = {link: self._cells_on([link.start, link.end]) for link in panel.links}
        self.costs = Counter(set[Spot]().union(*self.on_links.values()))
        lines = [curve.spots for curve in panel.curves]
        if survey:
            for border in survey.borders:
                lines.append([surface.window.spot_at(at, survey.size) for at in border])
        self.costs.update({cell: LINE_COST for line in lines for cell in self._cells_on(line)})
        self.costs.update({_cell(patch.middle): ROW_COST for _, patch in marks})

        ends = Counter(link.end for link in panel.links if link.dashed)
        told = {link.end for link in panel.links if ends[link.end] < 2 and self._label_link(link)}
        together: dict[Patch, list[Mark]] = {}
        for mark, patch in sorted(marks, key=lambda pair: -self._urgency(pair[0])):
            if mark.label:
                untold = mark._replace(note="") if mark.spot in told else mark
                together.setdefault(patch, []).append(untold)
        for patch, sharing in together.items():
            self._label_marks(sharing, patch)
        also = f"Also ringed: {', '.join(self._left_over)}." if self._left_over else ""
        self.footnote = f"{panel.footnote} {also}".strip()

    def _urgency(self, mark: Mark) -> Role:
        return Role.QUERY if mark.spot in self.worked else mark.role

    def _cells_on(self, line: Sequence[Spot]) -> set[Spot]:
        window, size = self.surface[:2]
        cells = set()
        for side in pairwise(line):
            if inside := window.clip(*side):
                start, end = (window.position(spot, size) for spot in inside)
                steps = math.ceil(2 * math.dist(start, end)) + 1
                cells |= {_cell(between(start, end, step / steps)) for step in range(steps)}
        return cells

    def _label_link(self, link: Link) -> bool:
        """On its line, but only where no other line runs near enough to claim it."""
        window, size, width_of, snap, gap = self.surface
        width = width_of(link.label) + 2 * gap
        start, end = window.position(link.start, size), window.position(link.end, size)
        is_short = abs(end[0] - start[0]) < width + 5 and abs(end[1] - start[1]) < 3.5
        if is_short or not link.label:
            return False
        others = (cells for other, cells in self.on_links.items() if other != link and other.label)
        rivals = [Patch(*cell, 1, 1) for cells in others for cell in cells]
        for share in (0.55, 0.7, 0.4, 0.85):
            x, y = between(start, end, share)
            half = 0.5 - snap(0.5)  # Snapping goes down, and this makes it go to the nearest.
            place = Patch(snap(x - width / 2 + half), snap(y - 0.5 + half), width, 1)
            if self._is_free(place) and not any(map(place.overlaps, rivals)):
                return self._put([Label(link.label, place, None)])
        return False

    def _label_marks(self, marks: list[Mark], patch: Patch) -> None:
        """One label for the marks that share a place. It is shortened if it finds no room."""
        role = self._urgency(marks[0])
        marks = [mark for mark in marks if self._urgency(mark) is not Role.ROW] or marks
        names = [shortened(mark.label) for mark in marks]
        notes = (mark.note and f": {mark.note}" for mark in marks)
        full = ", ".join(name + note for name, note in zip(names, notes, strict=True))
        if role is Role.ROW:
            texts = full, f"{names[0]} +{len(names) - 1}" if names[1:] else full
        else:
            texts = full, ",".join(names)
        choices = (labels for text in texts for labels in self._places(patch, text, role))
        if not any(map(self._put, choices)) and role is Role.RINGED:
            self._left_over.append(full)

    def _places(self, mark: Patch, text: str, role: Role) -> Iterator[list[Label]]:
        """Beside the mark, and then ever further off, where a leader passes through nothing."""
        yield self._beside(mark, text, role)
        if role is Role.ROW:
            return  # Only the query, a neighbour or the worked row is worth a leader.
        # The query may be hemmed in by its neighbours, and has no footnote to go to.
        taken = [] if role is Role.QUERY else self.taken
        obstacles = [patch.window for patch in taken if not patch.window.holds(mark.middle)]
        for steps in range(2, FURTHEST + 1):
            yield [
                label
                for label in self._all_round(mark, text, role, steps)
                if not any(obstacle.part_inside(*label.leader) for obstacle in obstacles)
            ]

    def _beside(self, mark: Patch, text: str, role: Role) -> list[Label]:
        """To the right or left first, then above or below, then at the corners."""
        _, (columns, _), width_of, snap, gap = self.surface
        width = width_of(text)
        right, left = mark.x + mark.width + gap, mark.x - width - gap
        middle, level = snap(mark.middle[0] - width / 2), snap(mark.middle[1] - 0.5)
        middle = min(max(middle, 0), columns - width)
        above, below = mark.y - 1, mark.y + mark.height
        places = [(middle, above), (middle, below)]
        # On a number line, a label off to one side would seem to belong to the next mark.
        if self.panel.y_name is not None:
            corners = [(x, y) for x in (right - gap, left + gap) for y in (above, below)]
            places = [(right, level), (left, level), *places, *corners]
        labels = (Label(text, Patch(x, y, width, 1), role) for x, y in places)
        return [label for label in labels if self._is_free(label.patch)]

    def _all_round(self, mark: Patch, text: str, role: Role, steps: int) -> Iterator[Label]:
        width, snap, (x, y) = self.surface.width_of(text), self.surface.snap, mark.middle
        for turn in range(16):
            across, down = math.cos(turn * math.pi / 8), math.sin(turn * math.pi / 8)
            # A character is twice as high as it is wide.
            left = x + across * (2 * steps + 1) - width * (1 - max(-1, min(3 * across, 1))) / 2
            patch = Patch(snap(left), snap(y + down * steps - 0.5), width, 1)
            if self._is_free(patch):
                nearest = min(max(x, patch.x + 0.5), patch.x + width - 0.5), patch.middle[1]
                yield Label(text, patch, role, [(x, y), nearest])

    def _is_free(self, patch: Patch) -> bool:
        columns, rows = self.surface.size
        is_inside = 0 <= patch.x <= columns - patch.width and 0 <= patch.y <= rows - 1
        return is_inside and not any(map(patch.overlaps, self.taken))

    def _cost(self, label: Label) -> int:
        """Better to cover nothing, then a line, and last of all a row."""
        x, y, width, _ = label.patch
        rows = {math.floor(y + 0.2), math.floor(y + 0.8)}
        columns = range(math.floor(x) - 1, math.ceil(x + width) + 1)
        return sum(self.costs[column, row] for column in columns for row in rows)

    def _put(self, labels: Sequence[Label]) -> bool:
        """Of these free places, takes an early one that covers little."""
        if labels:
            best = min(labels, key=lambda label: self._cost(label) + labels.index(label) * 0.99)
            self.labels.append(best)
            self.taken.append(best.patch.widened(self.surface.gap))
            if best.leader:
                start, end = best.leader
                along = (between(start, end, step / 12) for step in range(13))
                self.costs.update({_cell(spot): ROW_COST for spot in along})
        return bool(labels)


class Legend:
    """What a figure's legend lists, and what each zone stands for.

    A zone is a `class_index`, or for regression a band of predictions, counted from 0.
    """

    def __init__(self, picture: Figure) -> None:
        self.indexes = figure.class_indexes(tuple(picture.classes))
        names = map(figure.class_name, picture.classes[:MOST_CLASSES])
        self.classes = list(zip(self.indexes, names, strict=False))
        more = len(self.indexes) - MOST_CLASSES
        self.more_classes = f"and {more:,} more" if more > 0 else ""
        curves = (curve for panel in picture.panels for curve in panel.curves)
        self.curves = list({curve.name: curve for curve in curves if curve.name}.values())
        self.has_regions = any(panel.regions for panel in picture.panels)
        self.shading = picture.shading if self.has_regions else None
        # The round numbers at which one band gives way to the next.
        self.edges: Words = []
        if self.shading and self.shading.lowest != self.shading.highest:
            _, low, high = self.shading
            self.edges = [edge for edge in ticks(low, high, MOST_EDGES) if low < edge[0] < high]

    def depth(self, band: int) -> float:
        """How dark a band is, from 0 to 1."""
        return band / max(len(self.edges), 1)

    def zones(self, regions: figure.Regions) -> Callable[[Sequence[Spot]], list[int]]:
        if self.shading is None:
            return lambda spots: [self.indexes[int(position)] for position in regions(spots)]
        # A mean that is exactly on an edge may come out a hair to either side of it.
        hair = (self.shading.highest - self.shading.lowest) * 1e-9
        edges = [edge - hair for edge, _ in self.edges]
        return lambda spots: [bisect_right(edges, number) for number in regions(spots)]


def ticks(low: float, high: float, most: int, words: Words = (), *, whole: bool = False) -> Words:
    """Multiples of 1, 2 or 5 times a power of ten, with their labels. Or the axis's own words."""
    if words:
        return [(place, shortened(word)) for place, word in words if low <= place <= high]
    least = max((high - low) / max(most, 1), 1 if whole else 0)
    power = math.floor(math.log10(least))
    steps = (Decimal(size).scaleb(power).normalize() for size in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least * 0.999)
    counts = range(math.ceil(low / float(step)), math.floor(high / float(step)) + 1)
    if whole:  # What is counted, as k is, starts at 1.
        counts = range(max(counts.start, 1), counts.stop)
    # One tick alone gives an axis no scale.
    if len(counts) < 2 and most < 8:
        return ticks(low, high, most + 1, whole=whole)
    form = "f" if abs(power) < 9 else "g"
    return [(float(count * step), format(count * step, form) if count else "0") for count in counts]


def shortened(label: str, most: int = LONGEST_LABEL) -> str:
    return label if len(label) <= most else f"{label[: most - 2]}.."


def _cell(position: Spot) -> Spot:
    return math.floor(position[0]), math.floor(position[1])
