"""A picture as lines, stamps and lettering, in points from its top left.

Everything is laid out here once. Each kind of file only has to copy these three kinds of part.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from knn_cli.lesson.figure import Spot
from knn_cli.render.characters import visible

# Stands for the colour of the text around a picture, so that it suits a light or a dark page.
INK = "currentColor"
BLACK = "#1c1c22"
FONT_SIZE = 10
LINE_HEIGHT = 13


class Strands(NamedTuple):
    """Lines that look alike. With no `width`, what they enclose is filled."""

    lines: Sequence[Sequence[Spot]]
    colour: str = INK
    width: float = 0
    dashes: Sequence[float] = ()
    opacity: float = 1


class Stamp(NamedTuple):
    """One shape at many spots. Its `corners` are for a radius of 1, and a circle has none."""

    corners: Sequence[Spot]
    radius: float
    spots: Sequence[Spot]
    colour: str = INK
    hollow: bool = False


class Lettering(NamedTuple):
    """`spot` is on the baseline, at the text's left (`anchor` 0), middle (0.5) or right (1)."""

    text: str
    spot: Spot
    anchor: float = 0
    size: float = FONT_SIZE
    bold: bool = False
    opacity: float = 1
    upright: bool = False


Part = Strands | Stamp | Lettering


class Scene(NamedTuple):
    width: float
    height: float
    parts: Sequence[Part] = ()
    insets: Sequence[tuple[Spot, "Scene"]] = ()

    def layers(self, corner: Spot = (0, 0)) -> Iterator[tuple[Spot, Sequence[Part]]]:
        """Each group of parts, with where its top left goes."""
        if self.parts:
            yield corner, self.parts
        for (x, y), scene in self.insets:
            yield from scene.layers((corner[0] + x, corner[1] + y))


def abreast(scenes: Sequence[Scene]) -> Scene:
    insets, x = [], 0.0
    for scene in scenes:
        insets.append(((x, 0.0), scene))
        x += scene.width
    return Scene(x, max(scene.height for scene in scenes), insets=insets)


def stacked(scenes: Sequence[Scene]) -> Scene:
    """Each is centred under the one before."""
    insets, y, width = [], 0.0, max((scene.width for scene in scenes), default=0)
    for scene in scenes:
        insets.append((((width - scene.width) / 2, y), scene))
        y += scene.height
    return Scene(width, y, insets=insets)


def text_width(text: str, size: float = FONT_SIZE, *, bold: bool = False) -> float:
    """An estimate for a wide font, since an SVG is drawn with the fonts of whoever opens it."""
    return sum(map(_share_of_size, visible(text))) * size * (1.13 if bold else 1)


def _share_of_size(character: str) -> float:
    if character in " .,:;'!|ijlI":
        return 0.32
    if character in 'frt()-/"':
        return 0.41
    if character in "mwMW%@" or unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.72 if character.isupper() or character in "+=<>#&" else 0.63
