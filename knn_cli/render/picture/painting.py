"""One panel of a figure, painted as a scene."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from knn_cli.lesson.figure import Mark, Panel, Regions, Role, Spot, Window, between
from knn_cli.render import palette
from knn_cli.render.borders import Survey, straightened
from knn_cli.render.labels import Labeller, Legend, Patch, Surface, shortened, ticks
from knn_cli.render.picture.scene import INK, Lettering, Part, Scene, Stamp, Strands, text_width
from knn_cli.render.picture.symbols import CROSS, DASHES, DOTS, curve_parts, stamp, zone_parts

# The size of a character for placing labels, and of a cell for finding borders, in points.
LETTER = 6, 12
SURVEY_CELL = 3.5
PROBES = 9
MANY_MARKS = 60
STEP_ASIDE = 24
TICK_SIZE = 9
NAME_LINE = 12
PALE = palette.COLOURS["white"]


class Painting:
    """`room` is for the part inside the axes, which takes up `size` in the middle of it."""

    def __init__(self, panel: Panel, legend: Legend, room: Spot) -> None:
        self.panel, self.legend, self.room = panel, legend, room
        self.size = size = panel.fitted(*room)
        self.window = panel.seen(size[0] / size[1])
        marks = panel.marks_in(self.window)
        self.radius = 4.0 if len(marks) < MANY_MARKS else 2.6
        self.marks = [*self._clear_of_rings(marks)]
        columns, rows = (max(round(side / SURVEY_CELL / panel.coarseness), 1) for side in size)
        self.grid = columns, 1 if panel.y_name is None else rows
        self.survey = self._surveyed(legend.zones(panel.regions)) if panel.regions else None
        self.x_name = _wrapped(panel.x_name, size[0])
        self.y_name = _wrapped(panel.y_name or "", size[1] + 16)
        letters = size[0] / LETTER[0], size[1] / LETTER[1]
        surface = Surface(self.window, letters, _letters_in, gap=0.3)
        patches = [(mark, self._patch(mark)) for mark in self.marks]
        labeller = Labeller(panel, patches, surface, self.survey)
        self.labels, self.footnote = labeller.labels, labeller.footnote

    def scene(self) -> Scene:
        y_ticks = self._y_ticks()
        rows = [mark for mark in self.marks if mark.role is not Role.QUERY]
        # The crowd goes under the lines, which would otherwise be lost in it.
        parts = [
            *map(self._cleared, self._regions()),
            *self._rows([row for row in rows if row.role is Role.ROW and not row.label]),
            *map(self._cleared, self._faint_lines()),
            *self._borders(),
            self._stamp(Role.RINGED, ()),
            *self._rows([row for row in rows if row.role is Role.RINGED or row.label]),
            *self._curves(),
            self._stamp(Role.QUERY, CROSS),
            *self._labels(),
            *self._axes(y_ticks),
        ]
        left = 14 if self.panel.y_name is None else _widest(y_ticks) + 28
        left += NAME_LINE * len(self.y_name[1:])
        top, bottom = 24 if self.panel.title else 8, 38 + NAME_LINE * len(self.x_name[1:])
        width, height = self.room
        corner = (width - self.size[0]) / 2, (height - self.size[1]) / 2
        # The first layer is empty, and marks the room's corner for a page that follows a pointer.
        inside = Scene(width, height, [Strands([])], [(corner, Scene(*self.size, parts))])
        return Scene(left + width + 14, top + height + bottom, insets=[((left, top), inside)])

    def _at(self, spot: Spot) -> Spot:
        return self.window.position(spot, self.size)

    def _reach(self, role: Role) -> float:
        return {Role.ROW: self.radius, Role.RINGED: 1.8 * self.radius, Role.QUERY: 5.5}[role]

    def _clear_of_rings(self, marks: Sequence[Mark]) -> Iterator[Mark]:
        """A ring holds only neighbours. Another row steps out if it has a name, or is covered."""
        rings = [self._at(mark.spot) for mark in marks if mark.role is Role.RINGED]
        reach = self._reach(Role.RINGED)

        def is_clear(place: Spot, room: float) -> bool:
            return all(math.dist(place, ring) >= room for ring in rings)

        for mark in marks:
            x, y = place = self._at(mark.spot)
            if mark.role is not Role.ROW or is_clear(place, reach):
                yield mark
            elif mark.label:
                steps = product(range(-STEP_ASIDE, STEP_ASIDE + 1, 2), repeat=2)
                near = ((x + a, y + b) for a, b in sorted(steps, key=lambda s: math.hypot(*s)))
                place = next((at for at in near if is_clear(at, reach + self.radius / 2)), place)
                yield mark._replace(spot=self.window.spot_at(place, self.size))

    def _patch(self, mark: Mark) -> Patch:
        (x, y), across = self._at(mark.spot), 2 * self._reach(mark.role) + 1
        middle = x / LETTER[0], y / LETTER[1]
        return Patch.about(middle, across / LETTER[0], across / LETTER[1])

    def _surveyed(self, zones: Regions) -> Survey:
        return Survey(zones, self.window, self.grid, PROBES)

    def _from_grid(self, lines: list[list[Spot]]) -> list[list[Spot]]:
        across, down = self.size[0] / self.grid[0], self.size[1] / self.grid[1]
        return [[(x * across, y * down) for x, y in line] for line in lines]

    def _regions(self) -> Iterator[Strands]:
        for zone, loops in self.survey.outlines().items() if self.survey else ():
            yield from zone_parts(zone, self._from_grid(loops), self.legend)
        if self.panel.voronoi:
            yield Strands(self._from_grid(self._surveyed(self.panel.voronoi).borders), INK, 0.7)

    def _visible(self, *lines: Sequence[Spot]) -> list[Sequence[Spot]]:
        parts = (part for line in lines for part in _inside(line, self.window))
        return [straightened([self._at(spot) for spot in part], 0.05) for part in parts]

    def _borders(self) -> Iterator[Strands]:
        if self.survey:
            width = 0.4 if self.legend.shading else self.radius * 0.42
            yield Strands(self._from_grid(self.survey.borders), INK, width)

    def _curves(self) -> Iterator[Part]:
        for curve in reversed(self.panel.curves):
            points = [self._at(spot) for spot in curve.spots if self.window.holds(spot)]
            has_room = 6 * len(points) < self.size[0]
            yield from curve_parts(curve, self._visible(curve.spots), points if has_room else [])

    def _faint_lines(self) -> Iterator[Strands]:
        panel = self.panel
        yield Strands(self._visible(*panel.dotted(self.window)), INK, 1.4, DOTS, opacity=0.8)
        yield Strands(self._visible(panel.inset_frame), INK, 0.9)
        for start, end, _, dashed in panel.links:
            line = self._visible([start, end])
            yield Strands(line, INK, 0.9, DASHES) if dashed else Strands(line, palette.ACCENT, 1.5)

    def _cleared(self, strands: Strands) -> Strands:
        """With a gap at each label. Painting over them would need the colour of the page."""
        lines = strands.lines
        for label in self.labels if strands.width else ():
            x, y, width, height = label.patch
            (left, top), (right, bottom) = _in_points((x, y)), _in_points((x + width, y + height))
            gap = Window(left - 1, right + 1, top, bottom)
            lines = [part for line in lines for part in _outside(line, gap)]
        return strands._replace(lines=lines)

    def _rows(self, marks: Sequence[Mark]) -> Iterator[Stamp]:
        sharing: dict[Spot, dict[int | None, None]] = {}
        for mark in marks:
            sharing.setdefault(self._at(mark.spot), {})[mark.class_index] = None
        # A crowd is dealt into layers, so that no class is painted over all the others.
        layers: dict[tuple[int, int | None], list[Spot]] = {}
        count = len(sharing) // MANY_MARKS + 1
        for number, ((x, y), classes) in enumerate(sharing.items()):
            # Classes at one spot are fanned out, or the last would hide the others.
            for turn, class_index in enumerate(classes):
                aside = ((2 * turn + 1) / len(classes) - 1) * 1.4 * self.radius
                layers.setdefault((number % count, class_index), []).append((x + aside, y))
        for (_, class_index), spots in sorted(layers.items(), key=lambda layer: layer[0][0]):
            rows = stamp(class_index, spots, self.radius)
            # A curve could not be followed through a crowd of dark points.
            yield rows._replace(colour=PALE) if self.panel.curves and count > 1 else rows

    def _stamp(self, role: Role, corners: Sequence[Spot]) -> Stamp:
        spots = [
            self._at(mark.spot) for mark in self.marks if mark.role is role and mark.has_height
        ]
        return Stamp(corners, self._reach(role), spots, hollow=not corners)

    def _labels(self) -> Iterator[Part]:
        leaders = [[*map(_in_points, label.leader)] for label in self.labels]
        yield self._cleared(Strands(leaders, palette.NOTICE, 0.8))
        for text, patch, role, _ in self.labels:
            x, y = _in_points(patch.middle)
            yield Lettering(text, (x, y + 3.4), 0.5, TICK_SIZE, role in (Role.RINGED, Role.QUERY))

    def _y_ticks(self) -> list[tuple[float, str]]:
        panel, window = self.panel, self.window
        if panel.y_name is None:
            return []
        marked = ticks(window.bottom, window.top, max(int(self.size[1] / 28), 3), panel.y_words)
        return [(self._at((window.left, y))[1], text) for y, text in marked]

    def _axes(self, y_ticks: list[tuple[float, str]]) -> Iterator[Part]:
        panel, window, (width, height) = self.panel, self.window, self.size
        lines: list[Sequence[Spot]] = [[(0, height), (width, height)]]
        most = int(width / max(_widest(ticks(window.left, window.right, 8)) + 14, 32))
        free = -math.inf
        for value, text in ticks(*window[:2], max(most, 3), panel.x_words, whole=panel.whole_x):
            x, half = self._at((value, window.top))[0], text_width(text, TICK_SIZE) / 2
            lines.append([(x, height), (x, height + 3.5)])
            if x - half > free and x + half < width + 14:
                yield Lettering(text, (x, height + 14), 0.5, TICK_SIZE)
                free = x + half
        for y, text in y_ticks:
            lines.append([(0, y), (-3.5, y)])
            yield Lettering(text, (-6, y + 3.2), 1, TICK_SIZE)
        if panel.y_name is not None:
            lines.append([(0, 0), (0, height)])
        for turn, name in enumerate(reversed(self.y_name)):
            x = -_widest(y_ticks) - 13 - turn * NAME_LINE
            yield Lettering(name, (x, height / 2), 0.5, upright=True)
        yield Strands(lines, INK, 0.8)
        for turn, name in enumerate(self.x_name):
            yield Lettering(name, (width / 2, height + 29 + turn * NAME_LINE), 0.5)
        yield Lettering(_fitted(panel.title, width * 0.8), (width / 2, -8), 0.5, 11, bold=True)


def _letters_in(text: str) -> float:
    return text_width(text, TICK_SIZE, bold=True) / LETTER[0]


def _in_points(position: Spot) -> Spot:
    return position[0] * LETTER[0], position[1] * LETTER[1]


def _widest(marked: Sequence[tuple[float, str]]) -> float:
    return max((text_width(text, TICK_SIZE) for _, text in marked), default=0)


def _wrapped(name: str, room: float) -> list[str]:
    """On up to two lines, because a form's questions may differ only in their last words."""
    words, count = name.split(), 1
    while count < len(words) and text_width(" ".join(words[: count + 1])) <= room:
        count += 1
    return [_fitted(" ".join(line), room) for line in (words[:count], words[count:]) if line]


def _fitted(text: str, room: float) -> str:
    return shortened(text, int(len(text) * room / (text_width(text) or 1)))


def _inside(line: Sequence[Spot], window: Window) -> list[list[Spot]]:
    parts: list[list[Spot]] = []
    for start, end in pairwise(line):
        if shares := window.part_inside(start, end):
            if shares[0] or not parts:
                parts.append([between(start, end, shares[0])])
            parts[-1].append(between(start, end, shares[1]))
    return parts


def _outside(line: Sequence[Spot], window: Window) -> list[Sequence[Spot]]:
    parts = [list(line[:1])]
    for start, end in pairwise(line):
        if inside := window.clip(start, end):
            parts[-1].append(inside[0])
            parts.append([inside[1]])
        parts[-1].append(end)
    return [part for part in parts if part and max(math.dist(part[0], spot) for spot in part) > 0.1]
