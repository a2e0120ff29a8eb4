"""A figure as PNG, SVG or PDF."""

from collections import Counter

from knn_cli.lesson.figure import Figure, Panel, Role, Spot
from knn_cli.render.labels import Legend
from knn_cli.render.picture.poster import lone_panel, poster
from knn_cli.render.picture.svg import as_svg
from knn_cli.words import counted, listed


def picture(figure: Figure, title: str, kind: str) -> bytes:
    scene = poster(figure, title)
    if kind == "svg":
        told = " ".join(_described(figure, panel) for panel in figure.panels)
        svg = as_svg(scene, f"{title}. {told}" if title else told, on_white=True)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{svg}'.encode()
    from knn_cli.render.picture.printing import printed  # matplotlib takes half a second to load.

    return printed(scene, kind)


def panels_as_svg(figure: Figure, size: Spot | None = None) -> list[str]:
    """Each panel alone and ready to go inside HTML, so that a phone can stack them.

    `size` is in points, inside the axes. The lettering stays as large.
    """
    return [
        as_svg(lone_panel(figure, panel, size), _described(figure, panel), on_white=False)
        for panel in figure.panels
    ]


def _described(figure: Figure, panel: Panel) -> str:
    """What the picture shows, for someone who can't see it."""
    axes = f"{panel.y_name} against {panel.x_name}" if panel.y_name else panel.x_name
    told = [f"{panel.title}: {axes}" if panel.title else axes]
    marks = [mark for mark in panel.marks if panel.seen(1).holds(mark.spot)]
    classes = dict(Legend(figure).classes)
    sizes = Counter(mark.class_index for mark in marks if mark.role is not Role.QUERY)
    if shares := [f"{sizes[at]:,} of class {name}" for at, name in classes.items() if sizes[at]]:
        told.append(f"It shows {counted(sizes.total(), 'row')}: {listed(shares)}")
    told += [f"A cross marks {mark.label}" for mark in marks if mark.role is Role.QUERY]
    if ringed := [mark for mark in marks if mark.role is Role.RINGED]:
        names = [mark.label for mark in ringed if mark.label]
        told.append(f"Ringed: {listed(names, most=8) if names else counted(len(ringed), 'row')}")
    if panel.regions:
        told.append("Each spot is shaded by its prediction")
    for name, spots, *_ in panel.curves:
        heights = [height for _, height in spots]
        ends = f"starts at {heights[0]:,.4g} and ends at {heights[-1]:,.4g}"
        told.append(f"The {name} line {ends}, and its lowest value is {min(heights):,.4g}")
    return ". ".join(told) + "."
