"""Each class's shape and hatching, in the order of the palette's symbols."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from knn_cli.lesson.figure import Curve, Spot, Stroke, between
from knn_cli.render import palette
from knn_cli.render.labels import Legend
from knn_cli.render.picture.scene import INK, Part, Stamp, Strands

HATCH_GAP = 7
DOTS, DASHES = (0.1, 4), (5, 4)
STROKE_DASHES = {Stroke.SOLID: (), Stroke.DASHED: DASHES, Stroke.DOTTED: DOTS}


def _turned(spot: Spot, degrees: float) -> Spot:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return spot[0] * cos - spot[1] * sin, spot[0] * sin + spot[1] * cos


def _repeated(arm: Sequence[Spot], times: int, degrees: float = 0) -> list[Spot]:
    return [_turned(spot, degrees + 360 * turn / times) for turn in range(times) for spot in arm]


TIP = [(0.0, -1.3)]
ARM = [(-0.36, -1.15), (0.36, -1.15), (0.36, -0.36)]
CROSS = _repeated(ARM, 4, 45)
# A shape's corners, and its hatching: the slope in degrees, and the dashes.
SYMBOLS: Sequence[tuple[Sequence[Spot], float, Sequence[float]]] = (
    ((), 0, (0.1, HATCH_GAP)),
    (_repeated(TIP, 3), 45, ()),
    (_repeated(TIP, 4, 45), 0, ()),
    (_repeated(TIP, 4), 135, ()),
    (_repeated(TIP, 3, 180), 90, ()),
    (_repeated([(0, -1.45), (0.36, -0.5)], 5), 0, DASHES),
    (_repeated(ARM, 4), 90, DASHES),
    (CROSS, 45, DASHES),
    (_repeated(TIP, 3, 270), 135, DASHES),
    (_repeated(TIP, 3, 90), 70, ()),
    ((), 20, ()),
    (_repeated(TIP, 4), 110, ()),
)


def stamp(class_index: int | None, spots: Sequence[Spot], radius: float) -> Stamp:
    corners, _, _ = SYMBOLS[(class_index or 0) % len(SYMBOLS)]
    colour = INK if class_index is None else palette.colour(class_index)
    return Stamp(corners, radius, spots, colour, palette.shape(class_index).symbol in "○◊")


def curve_parts(curve: Curve, lines: Sequence[Sequence[Spot]], points: list[Spot]) -> list[Part]:
    colour, is_solid = palette.STROKES[curve.stroke], curve.stroke is Stroke.SOLID
    return [
        Strands(lines, colour, 2, STROKE_DASHES[curve.stroke]),
        Stamp((), 2.8, points if curve.points else [], colour, hollow=not is_solid),
    ]


def zone_parts(zone: int, loops: Sequence[Sequence[Spot]], legend: Legend) -> list[Strands]:
    """A class is hatched and a band has its own depth, so that both survive a photocopier."""
    if legend.shading:
        return [Strands(loops, palette.ACCENT, opacity=0.03 + 0.8 * legend.depth(zone))]
    _, slope, dashes = SYMBOLS[zone % len(SYMBOLS)]
    colour, width = palette.colour(zone), 1.3 if dashes and dashes[0] < 1 else 0.55
    hatching = Strands(list(_hatching(loops, slope)), colour, width, dashes, opacity=0.75)
    return [Strands(loops, colour, opacity=0.11), hatching]


def _hatching(loops: Sequence[Sequence[Spot]], slope: float) -> Iterator[list[Spot]]:
    """With the loops turned to make the lines level, each line is inside between two crossings."""
    crossings: dict[int, list[Spot]] = {}
    for loop in loops:
        for side in pairwise(_turned(spot, slope) for spot in loop):
            start, end = sorted(side, key=lambda spot: spot[1])
            low, high = start[1] / HATCH_GAP - 0.5, end[1] / HATCH_GAP - 0.5
            for line in range(math.ceil(low), math.ceil(high)):
                crossing = between(start, end, (line - low) / (high - low))
                crossings.setdefault(line, []).append(crossing)
    for spots in crossings.values():
        ends = [_turned(spot, -slope) for spot in sorted(spots)]
        yield from (ends[at : at + 2] for at in range(0, len(ends), 2))
