"""One panel of a figure, painted on matplotlib axes."""

import math
from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from knn_cli.lesson.figure import Link, Mark, Panel, Role, Shading, Spot, Window
from knn_cli.render import palette
from knn_cli.render.characters import visible
from knn_cli.render.labels import Box, Space, captions

INK = "#1c1c22"
FONT_SIZE = 9.5
REGION_CELLS = 150
REGION_TINT = 0.2
MANY_MARKS = 60


def paint(panel: Panel, axes: Axes, shading: Shading | None) -> None:
    """The axes must have their final size, because labels are placed in points."""
    window = _set_up(panel, axes)
    if panel.regions:
        _shade(panel, axes, window, shading)
    if panel.y_name is None:
        for x, _ in panel.boundary:
            axes.axvline(x, color=palette.QUIET, linestyle=":")
    elif panel.boundary:
        axes.plot(*zip(*panel.boundary, strict=True), color=palette.QUIET, linestyle=":")
    for link in panel.links:
        colour, line = (INK, "--") if link.dashed else (palette.ACCENT, "-")
        axes.plot(*zip(link.start, link.end, strict=True), line, color=colour, linewidth=1.1)
    marks = [mark for mark in panel.marks if window.holds(mark.spot)]
    _draw_marks(marks, axes)
    _Labeller(marks, panel, axes).label()


def _set_up(panel: Panel, axes: Axes) -> Window:
    window = panel.window
    if panel.y_name is None:
        window = window._replace(bottom=-1, top=1)
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
    elif panel.equal:
        window = window.shaped(axes.bbox.width / axes.bbox.height)
    axes.set(xlim=window[:2], ylim=window[2:], title=visible(panel.title))
    axes.set(xlabel=visible(panel.x_name), ylabel=visible(panel.y_name or ""))
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=panel.whole_x))
    axes.spines[["top", "right"]].set_visible(False)
    return window


def _shade(panel: Panel, axes: Axes, window: Window, shading: Shading | None) -> None:
    assert panel.regions
    rows = 1 if panel.y_name is None else REGION_CELLS
    values = np.array(panel.regions(*window.grid(REGION_CELLS, rows)), dtype=float)
    if shading:
        low, high = shading.lowest, shading.highest
        axes.imshow(
            values, "viridis", vmin=low, vmax=high, alpha=0.55, extent=window, aspect="auto"
        )
        return
    tints = 1 - REGION_TINT * (
        1 - np.array([to_rgb(colour) for colour in palette.COLOURS.values()])
    )
    image = tints[values.astype(int) % len(tints)]
    axes.imshow(image, extent=window, aspect="auto", interpolation="none")


def _draw_marks(marks: list[Mark], axes: Axes) -> None:
    def scatter(chosen: list[Mark], size: float, marker: str, face: str, edge: str) -> None:
        xs, ys = [mark.spot[0] for mark in chosen], [mark.spot[1] for mark in chosen]
        width = 0.4 if edge == "white" else 1.2
        axes.scatter(
            xs,
            ys,
            size,
            marker=marker,
            facecolors=face,
            edgecolors=edge,
            linewidths=width,
            zorder=3,
        )

    size = 55 if len(marks) < MANY_MARKS else 22
    by_class: dict[int | None, list[Mark]] = {}
    for mark in marks:
        if mark.role is not Role.QUERY:
            by_class.setdefault(mark.class_index, []).append(mark)
    for index, members in by_class.items():
        scatter(members, size, palette.shape(index).marker, palette.colour(index), "white")
    scatter([mark for mark in marks if mark.role is Role.RINGED], size * 4, "o", "none", INK)
    scatter([mark for mark in marks if mark.role is Role.QUERY], size + 25, "X", INK, "white")


class _Labeller:
    """Works in points from the corner of the picture."""

    def __init__(self, marks: list[Mark], panel: Panel, axes: Axes) -> None:
        self.marks, self.panel, self.axes = marks, panel, axes
        scale = Affine2D().scale(72 / axes.figure.dpi)
        self.to_points = axes.transData + scale
        named = [self._box(mark) for mark in marks if mark.label or mark.role is not Role.ROW]
        along = [_between(link, step / 20) for link in panel.links for step in range(20)]
        spots = [*(mark.spot for mark in marks), *along, *panel.boundary]
        self.busy = self.to_points.transform(spots)
        self.space = Space(Box(*axes.bbox.transformed(scale).bounds), named, self._cost)

    def _box(self, mark: Mark) -> Box:
        x, y = self.to_points.transform(mark.spot)
        reach = 8 if mark.role is Role.RINGED else 5
        return Box(x - reach, y - reach, 2 * reach, 2 * reach)

    def _cost(self, box: Box) -> float:
        offsets = self.busy - (box.x, box.y)
        return float(((offsets > -2) & (offsets < (box.width + 2, box.height + 2))).all(1).sum())

    def label(self) -> None:
        links = self.panel.links
        ends = Counter(link.end for link in links if link.dashed)
        told = {
            one.end for one in links if one.label and ends[one.end] < 2 and self._label_link(one)
        }
        together: dict[Spot, list[Mark]] = {}
        for mark in sorted(self.marks, key=lambda mark: -mark.role):
            if mark.label:
                together.setdefault(mark.spot, []).append(mark)
        for spot, marks in together.items():
            texts = captions(marks, with_notes=spot not in told)
            any(self._label_mark(marks[0], text) for text in texts)

    def _label_mark(self, mark: Mark, text: str) -> bool:
        places = self._box(mark).around(*self._size(text), gap=2, sideways=bool(self.panel.y_name))
        return self._put(places, text, mark.role)

    def _label_link(self, link: Link) -> bool:
        width, height = self._size(link.label)
        if math.dist(*self.to_points.transform([link.start, link.end])) < width + 24:
            return False
        middles = self.to_points.transform([_between(link, share) for share in (0.55, 0.7, 0.4)])
        places = [Box(x - width / 2, y - height / 2, width, height) for x, y in middles]
        return any(self._put([place], link.label, None) for place in places)

    def _size(self, text: str) -> tuple[float, float]:
        trial = self.axes.text(0, 0, visible(text), size=FONT_SIZE, weight="bold")
        width = trial.get_window_extent().width * 72 / self.axes.figure.dpi
        trial.remove()
        return width + 2, FONT_SIZE + 3

    def _put(self, places: list[Box], text: str, role: Role | None) -> bool:
        if box := self.space.claim(places, margin=1):
            x, y = self.to_points.inverted().transform(
                (box.x + box.width / 2, box.y + box.height / 2)
            )
            ground = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.9}
            self.axes.text(
                x,
                y,
                visible(text),
                size=FONT_SIZE,
                color=INK,
                ha="center",
                va="center_baseline",
                weight="bold" if role else "normal",
                bbox=ground if role is None else None,
                zorder=4,
            )
        return box is not None


def _between(link: Link, share: float) -> Spot:
    (x1, y1), (x2, y2) = link.start, link.end
    return x1 + (x2 - x1) * share, y1 + (y2 - y1) * share
