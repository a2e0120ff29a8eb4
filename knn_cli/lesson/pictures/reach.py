"""The outline of every spot that is as far from the query as its last neighbour.

It is found by measuring, so it stays true under any metric, scaling and feature weights.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from knn_cli.core.working import Working
from knn_cli.lesson.figure import Spot
from knn_cli.lesson.pictures.plane import Plane

TURNS = 96
CLOSE_ENOUGH = 1e-3


def reach(working: Working, plane: Plane) -> list[Spot]:
    """The steps from the query to the outline: two on one axis, or a closed loop on two.

    There are none if a feature is out of sight, or if twice the step is not twice the distance.
    """
    radius = float(working.neighbours[-1].measurement.distance)

    def length(step: Spot) -> float:
        point = list(working.query)
        for axis, size in zip(plane.axes, step, strict=False):
            moved = Fraction(f"{size:.6g}") * plane.scaling[axis].spread
            point[axis] = cast(Fraction, point[axis]) + moved
        measured = working.method.metric.measure(tuple(point), working.query, working.scaling)
        return float(measured.distance) if measured else 0

    def stretched(step: Spot) -> Spot:
        times = radius / (length(step) or math.inf)
        return step[0] * times, step[1] * times

    def are_true(steps: Sequence[Spot]) -> bool:
        return all(math.isclose(length(step), radius, rel_tol=CLOSE_ENOUGH) for step in steps)

    if plane.hidden(working.query) or not radius:
        return []
    # Halves, because under a metric that counts mismatches a whole step could pass by chance.
    across, up = stretched((radius / 2, 0))[0], stretched((0, radius / 2))[1]
    if len(plane.axes) == 1:
        steps = [(-across, 0.0), (across, 0.0)]
    else:
        angles = (turn / TURNS * math.tau for turn in range(TURNS + 1))
        steps = [stretched((across * math.cos(a), up * math.sin(a))) for a in angles]
    halves_too = math.isclose(length((across / 2, 0)), radius / 2, rel_tol=CLOSE_ENOUGH)
    return steps if halves_too and are_true(steps[:: TURNS // 8]) else []


def shape_name(outline: Sequence[Spot]) -> str:
    """Told by how far out the outline is on the diagonal."""
    (right, middle_y), (corner_x, _), (middle_x, top) = outline[: TURNS // 4 + 1 : TURNS // 8]
    across, up = right - middle_x, top - middle_y
    is_even = math.isclose(across, up, rel_tol=CLOSE_ENOUGH)
    names = {
        0.5: "diamond",
        math.sqrt(0.5): "circle" if is_even else "ellipse",
        1: "square" if is_even else "rectangle",
    }
    for share, name in names.items():
        if math.isclose(corner_x - middle_x, share * across, rel_tol=CLOSE_ENOUGH):
            return name
    return "curve"
