"""A scene as SVG. It has no ids, so any number of pictures can share a page."""

from collections.abc import Iterable
from html import escape
from itertools import pairwise

from knn_cli.lesson.figure import Spot
from knn_cli.render.characters import visible
from knn_cli.render.picture.scene import BLACK, Lettering, Part, Scene, Stamp, Strands
from knn_cli.render.picture.symbols import CROSS

ANCHORS = {0: "start", 0.5: "middle", 1: "end"}


def as_svg(scene: Scene, description: str, *, on_white: bool) -> str:
    """Unless it is `on_white`, it is transparent and takes the text colour of its page."""
    width, height = round(scene.width), round(scene.height)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(visible(description))}" '
        'font-family="DejaVu Sans, Verdana, sans-serif" fill="currentColor" '
        'stroke-linecap="round" stroke-linejoin="round"'
        + (f' color="{BLACK}"><rect width="100%" height="100%" fill="#fff"/>' if on_white else ">")
    ]
    for corner, parts in scene.layers():
        elements = "".join(map(_element, parts))
        lines.append(f'<g transform="translate({_spots([corner])})">{elements}</g>')
    return "\n".join([*lines, "</svg>\n"])


def _element(part: Part) -> str:
    if isinstance(part, Lettering):
        return _lettering(part) if part.text else ""
    if isinstance(part, Stamp):
        return _stamp(part) if part.spots else ""
    return _strands(part) if part.lines else ""


def _spots(spots: Iterable[Spot]) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in spots)


def _opacity(opacity: float) -> str:
    return "" if opacity == 1 else f' opacity="{opacity:.2g}"'


def _strands(strands: Strands) -> str:
    lines, colour, width, dashes, opacity = strands
    look = f'fill="{colour}"'
    if width:
        look = f'fill="none" stroke="{colour}" stroke-width="{width:.2g}"'
    if dashes:
        look += f' stroke-dasharray="{dashes[0]} {dashes[1]}"'
    path = "".join(f"M{_spots(line)}" for line in lines)
    return f'<path d="{path}" {look}{_opacity(opacity)}/>'


def _stamp(stamp: Stamp) -> str:
    corners, radius, spots, colour, hollow = stamp
    if corners:
        # From the middle to the first corner, and then from each corner to the next.
        first, *steps = (
            ((x2 - x1) * radius, (y2 - y1) * radius)
            for (x1, y1), (x2, y2) in pairwise([(0, 0), *corners])
        )
        outline = f"m{_spots([first])} {_spots(steps)}z"
    else:
        outline = f"m0-{radius:g}a{radius:g},{radius:g} 0 1 0 .1,0z"
    look = f'fill="{colour}" stroke="#fff" stroke-width="0.4"'
    if hollow:
        look = f'fill="none" stroke="{colour}"'
    if corners is CROSS:
        look += ' class="query"'
    return f'<path d="{"".join(f"M{_spots([spot])}{outline}" for spot in spots)}" {look}/>'


def _lettering(lettering: Lettering) -> str:
    text, (x, y), anchor, size, bold, opacity, upright = lettering
    look = f'font-size="{size}" text-anchor="{ANCHORS[anchor]}"{_opacity(opacity)}'
    if bold:
        look += ' font-weight="bold"'
    if upright:
        look += f' transform="rotate(-90 {x:.1f} {y:.1f})"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {look}>{escape(visible(text), quote=False)}</text>'
