"""A figure as PNG, SVG or PDF."""

from knn_cli.lesson.figure import Figure, Panel, Spot
from knn_cli.render.picture.poster import lone_panel, poster
from knn_cli.render.picture.svg import as_svg


def picture(figure: Figure, title: str, kind: str) -> bytes:
    scene = poster(figure, title)
    if kind == "svg":
        svg = as_svg(scene, title or _described(figure.panels[0]), on_white=True)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{svg}'.encode()
    from knn_cli.render.picture.printing import printed  # matplotlib takes half a second to load.

    return printed(scene, kind)


def panels_as_svg(figure: Figure, size: Spot | None = None) -> list[str]:
    """Each panel alone and ready to go inside HTML, so that a phone can stack them.

    `size` is in points, inside the axes. The lettering stays as large.
    """
    return [
        as_svg(lone_panel(figure, panel, size), _described(panel), on_white=False)
        for panel in figure.panels
    ]


def _described(panel: Panel) -> str:
    axes = f"{panel.y_name} against {panel.x_name}" if panel.y_name else panel.x_name
    return f"{panel.title}: {axes}" if panel.title else axes
