"""A figure on the caller's own matplotlib Axes, in the units of the data, to add to or restyle."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba

from knn_cli.errors import InputError, setting
from knn_cli.lesson.figure import Figure, Mark, Panel, Role, Spot, Stroke
from knn_cli.render import palette
from knn_cli.render.characters import visible
from knn_cli.render.labels import Legend
from knn_cli.words import counted

LINES = {Stroke.SOLID: "-", Stroke.DASHED: "--", Stroke.DOTTED: ":"}
CELLS = 120
MOST_LABELS = 12


class Unit(NamedTuple):
    """What an axis shows, and how a scaled place on it goes back to the data's own value."""

    name: str
    centre: float = 0
    spread: float = 1


def draw_on(ax: Any, figure: Figure, units: Sequence[Unit] = ()) -> None:
    """`ax` is one Axes, or one for each panel. An axis with no unit is taken as unscaled."""
    given = np.ravel(ax)
    if len(given) != len(figure.panels) or not all(hasattr(axes, "scatter") for axes in given):
        wanted = counted(len(figure.panels), "matplotlib Axes", "matplotlib Axes")
        each = ", one for each k" if figure.panels[1:] else ""
        raise InputError(f"{setting('ax')} needs {wanted}{each}, as plt.subplots() gives.")
    for axes, panel in zip(given, figure.panels, strict=True):
        unscaled = [Unit(panel.x_name), Unit(panel.y_name or "")]
        _draw(axes, panel, Legend(figure), [*units, *unscaled[len(units) :]])


def _draw(axes: Any, panel: Panel, legend: Legend, units: Sequence[Unit]) -> None:
    def placed(spots: Sequence[Spot]) -> Any:
        """The x values and the y values."""
        centres, spreads = [unit.centre for unit in units], [unit.spread for unit in units]
        return (np.reshape(spots, (-1, 2)) * spreads + centres).T

    window = panel.window if panel.y_name else panel.seen(1)
    across, up = placed([(window.left, window.bottom), (window.right, window.top)])
    if panel.regions:
        middles = np.arange(CELLS) + 0.5
        spots = [window.spot_at((x, y), (CELLS, CELLS)) for y in middles for x in middles]
        _shade(axes, panel.regions(spots), legend, [*across, *up])
    ink = axes.xaxis.label.get_color()
    for line in [*panel.dotted(window), *((link.start, link.end) for link in panel.links)]:
        if line:
            axes.plot(*placed(line), ":", color=ink, linewidth=0.8)
    for curve in panel.curves:
        look = {"color": palette.STROKES[curve.stroke], "marker": "." if curve.points else ""}
        axes.plot(*placed(curve.spots), LINES[curve.stroke], label=_text(curve.name), **look)

    def scatter(marks: Iterable[Mark], **look: Any) -> None:
        axes.scatter(*placed([mark.spot for mark in marks if mark.has_height]), **look)

    rows, ringed, queries = ([m for m in panel.marks if m.role is role] for role in Role)
    names = dict(legend.classes)
    for index in dict.fromkeys([*names, *(mark.class_index for mark in rows + ringed)]):
        look = {"color": palette.colour(index), "marker": palette.shape(index).matplotlib}
        name = _text("" if index is None else names.get(index, ""))
        scatter((mark for mark in rows if mark.class_index == index), s=20, label=name, **look)
        scatter((mark for mark in ringed if mark.class_index == index), s=20, zorder=4, **look)
    # A ring is filled, and covers the other rows. So it holds only neighbours, at any zoom.
    scatter(ringed, s=90, facecolors=axes.get_facecolor(), edgecolors=ink, zorder=3)
    scatter(queries, s=60, marker="X", color=ink, zorder=5)
    labelled = [mark for mark in panel.marks_in(window) if mark.label]
    for mark in labelled:
        if len(labelled) <= MOST_LABELS or mark.role is Role.QUERY:
            offset = (6, 6 if mark.has_height else -12)
            beside = {"xytext": offset, "textcoords": "offset points", "fontsize": "small"}
            axes.annotate(_text(mark.label), placed([mark.spot]).ravel(), zorder=6, **beside)
    x_name, y_name = (_text(unit.name) for unit in units)
    axes.set(xlim=across, ylim=up, xlabel=x_name, ylabel=y_name, title=_text(panel.title))
    worded = {axes.xaxis: panel.x_words, axes.yaxis: panel.y_words}
    for (axis, words), unit in zip(worded.items(), units, strict=True):
        if words or not unit.name:
            places = [place * unit.spread + unit.centre for place, _ in words]
            axis.set_ticks(places, [_text(word) for _, word in words])
    if panel.whole_x:
        axes.locator_params(axis="x", integer=True)
    if names or legend.curves:
        axes.legend(fontsize="small")


def _shade(axes: Any, predictions: Sequence[float], legend: Legend, extent: list[float]) -> None:
    grid = np.reshape(predictions, (CELLS, CELLS))
    look = {"extent": extent, "aspect": "auto", "interpolation": "nearest", "origin": "upper"}
    if shading := legend.shading:
        ends = [to_rgba(palette.ACCENT, depth) for depth in (0.03, 0.8)]
        colours = LinearSegmentedColormap.from_list("", ends)
        image = axes.imshow(grid, colours, vmin=shading.lowest, vmax=shading.highest, **look)
        axes.figure.colorbar(image, ax=axes, label=_text(shading.name))
    else:
        tints = np.array([to_rgba(palette.colour(index), 0.18) for index in legend.indexes])
        axes.imshow(tints[grid.astype(int)], **look)


def _text(text: str) -> str:
    """matplotlib would read what lies between two $ signs as maths."""
    return "\n".join(map(visible, text.split("\n"))).replace("$", r"\$")
