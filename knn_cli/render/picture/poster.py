"""A whole figure as one scene: its title, its panels, the legend and the notes."""

from collections.abc import Sequence

from knn_cli.lesson.figure import Figure, Panel, Spot
from knn_cli.render.breaking import packed
from knn_cli.render.labels import Legend, shortened
from knn_cli.render.picture.painting import Painting
from knn_cli.render.picture.scene import (
    FONT_SIZE,
    INK,
    LINE_HEIGHT,
    Lettering,
    Part,
    Scene,
    Strands,
    abreast,
    stacked,
    text_width,
)
from knn_cli.render.picture.symbols import curve_parts, stamp, zone_parts

# In points, inside the axes.
PANEL_WIDTH, LONE_WIDTH, PANEL_HEIGHT, NUMBER_LINE_HEIGHT = 300, 380, 270, 80
MOST_ABREAST = 3
MARGIN = 10
SWATCH: Sequence[Spot] = [(0, 2), (22, 2), (22, 18), (0, 18), (0, 2)]
LONGEST_NAME = 36


def poster(figure: Figure, title: str) -> Scene:
    legend, count = Legend(figure), len(figure.panels)
    panels = [_panel(panel, legend, _size(figure, panel)) for panel in figure.panels]
    across = 1 if figure.panels[0].y_name is None else 2 if count == 4 else MOST_ABREAST
    grid = stacked([abreast(panels[start:][:across]) for start in range(0, count, across)])
    room = grid.width - 2 * MARGIN
    heading = _wrapped(title, room, Lettering("", (room / 2, 0), 0.5, size=13, bold=True))
    notes = _wrapped(" ".join(figure.notes), room, Lettering("", (0, 0), size=9, opacity=0.75))
    edge = Scene(0, MARGIN / 2)
    return stacked([edge, heading, grid, _key(legend, room), edge, notes, edge])


def lone_panel(figure: Figure, panel: Panel, size: Spot | None) -> Scene:
    """With the legend, so that it can stand alone."""
    legend = Legend(figure)
    scene = _panel(panel, legend, size or _size(figure, panel))
    return stacked([scene, _key(legend, scene.width)])


def _size(figure: Figure, panel: Panel) -> Spot:
    is_alone = len(figure.panels) == 1 or panel.y_name is None
    width: float = LONE_WIDTH if is_alone else PANEL_WIDTH
    height: float = PANEL_HEIGHT
    # Panels that stand side by side take their height from the first.
    first = figure.panels[0]
    if panel.y_name is None:
        height = NUMBER_LINE_HEIGHT
    elif first.equal:
        shaped = width * first.window.height / first.window.width
        height = min(max(shaped, height * 0.6), height)
    elif first.small:
        height *= 0.8
    return width, height


def _panel(panel: Panel, legend: Legend, size: Spot) -> Scene:
    painting = Painting(panel, legend, size)
    footnote = _wrapped(painting.footnote, size[0], Lettering("", (0, 0), size=9))
    return stacked([painting.scene(), footnote])


def _wrapped(text: str, width: float, model: Lettering) -> Scene:
    """Lines of text like the `model`."""
    most = int(width / model.size)
    words = [word[at : at + most] for word in text.split() for at in range(0, len(word), most)]
    lines = packed(words, lambda word: text_width(f"{word} ", model.size, bold=model.bold), width)
    height = model.size * LINE_HEIGHT / FONT_SIZE
    parts = [
        model._replace(text=" ".join(line), spot=(model.spot[0], number * height + model.size))
        for number, line in enumerate(lines)
    ]
    return Scene(width, len(lines) * height, parts)


def _key(legend: Legend, width: float) -> Scene:
    entries = []
    for index, name in legend.classes:
        if legend.has_regions:
            entries.append(_entry([*_swatch(index, legend), stamp(index, [(11, 10)], 4)], 27, name))
        else:
            entries.append(_entry([stamp(index, [(5, 10)], 4)], 14, name))
    if legend.more_classes:
        entries.append(_entry([], 0, legend.more_classes))
    for curve in legend.curves:
        entries.append(
            _entry(curve_parts(curve, [[(0, 10), (24, 10)]], [(12, 10)]), 29, curve.name)
        )
    if legend.shading:
        entries.append(_entry([], 0, f"Predicted {legend.shading.name}:", space=5))
        edges = enumerate([*(text for _, text in legend.edges), ""])
        entries.append(abreast([_entry(_swatch(at, legend), 24, edge, 2) for at, edge in edges]))
    return stacked([abreast(line) for line in packed(entries, lambda entry: entry.width, width)])


def _swatch(zone: int, legend: Legend) -> list[Strands]:
    return [*zone_parts(zone, [SWATCH], legend), Strands([SWATCH], INK, 0.4)]


def _entry(sample: Sequence[Part], indent: float, name: str, space: float = 14) -> Scene:
    name = shortened(name, LONGEST_NAME)
    parts = [*sample, Lettering(name, (indent, 13.5))]
    return Scene(indent + text_width(name) + space, 20, parts)
