"""The neighbourhood diagram: the rows, the query, and a ring on each neighbour."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import cast

from knn_cli.core.working import Working
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Spot, Window
from knn_cli.lesson.plane import MOST_LABELLED, Plane, drawable
from knn_cli.lesson.sheet import Sheet
from knn_cli.words import listed

# The outline of the neighbourhood is drawn through this many spots.
TURNS = 96

MOST_LINKS = 12
MOST_RINGS = 200
MARGIN = 0.06
# A wide outline runs off the picture, rather than take the axes far past the rows.
WIDEST_MARGIN = 0.3
# A neighbourhood that takes up less than this much of the picture gets a close-up.
CROWDED = 0.5
ROOM_EACH = 0.17
_is_close = partial(math.isclose, rel_tol=1e-3)


def neighbourhood(sheet: Sheet) -> list[Figure]:
    """The diagram, if this table has one."""
    plane = plane_of(sheet)
    if plane is None or not sheet.detail.plot:
        return []
    whole = overview(sheet, plane)
    notes = [*key_to(sheet, plane, whole), *plane.remarks(whole, sheet.working.query)]
    return [Figure(with_close_up(plane, whole), sheet.dataset.classes, notes)]


def plane_of(sheet: Sheet) -> Plane | None:
    axes = drawable(sheet.dataset, sheet.working.query, sheet.detail.axes, ranked=False)
    if sheet.distances_are_given or len(axes) not in (1, 2):
        return None
    return Plane(sheet.dataset, axes, sheet.working.scaling)


def overview(sheet: Sheet, plane: Plane, *, answered: bool = False) -> Panel:
    """The whole table, with the neighbours ringed, linked to the query and outlined."""
    voters = sheet.working.neighbours
    drawn = (voter for voter in voters[:MOST_RINGS] if plane.can_draw(voter.row.index))
    neighbours = {voter.row.index: voter for voter in drawn}
    ringed = plane.marks(neighbours, Role.RINGED, named=len(voters) <= MOST_LABELLED)
    if len(voters) <= MOST_LINKS:
        distances = (sheet.distance(neighbour).text for neighbour in neighbours.values())
        ringed = [mark._replace(note=note) for mark, note in zip(ringed, distances, strict=True)]
    near = (ranked.row.index for ranked in sheet.nearest[:MOST_RINGS])
    panel = with_query(plane, [*plane.rows(near, but=neighbours), *ringed], sheet)
    if answered and plane.shows_target:
        query, height = panel.marks[-1], float(sheet.working.decision.prediction or 0)
        query = Mark((query.spot[0], height), query.label, role=Role.QUERY)
        panel = replace(panel, marks=[*panel.marks[:-1], query], links=())

    x, y = centre = panel.marks[-1].spot
    outline = [(x + across, y + up) for across, up in _outline_steps(sheet.working, plane)]
    # A stretched picture would be flattened again by making room for the outline.
    if panel.equal or plane.shows_target:
        spots = [mark.spot for mark in panel.marks]
        window = Window.around([*spots, *outline], MARGIN)
        panel = replace(panel, window=window.within(Window.around(spots, WIDEST_MARGIN)))
    if len(plane.axes) == 1:
        return replace(panel, walls=[wall for wall, _ in outline])
    links = [Link(centre, mark.spot, mark.note) for mark in ringed if mark.note]
    return replace(panel, links=links, boundary=outline)


def _outline_steps(working: Working, plane: Plane) -> list[Spot]:
    """The outline of all that is as far from the query as its last neighbour, as steps from it.

    That is two steps on one axis, or a closed loop on two. It is found by measuring, so it is true
    under any metric, scaling and feature weights. There is no outline if a feature is out of sight,
    or if twice the step is not twice the distance.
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

    if plane.hidden(working.query) or not radius:
        return []
    # Halves, because under a metric that counts mismatches a whole step could pass by chance.
    across, up = stretched((radius / 2, 0))[0], stretched((0, radius / 2))[1]
    if len(plane.axes) == 1:
        steps = [(-across, 0.0), (across, 0.0)]
    else:
        # Measuring is slow, so one quarter is measured and the other three are its reflections.
        angles = (turn / TURNS * math.tau for turn in range(TURNS // 4 + 1))
        steps = [stretched((across * math.cos(a), up * math.sin(a))) for a in angles]
        steps += [(-x, y) for x, y in reversed(steps[:-1])]
        steps += [(x, -y) for x, y in reversed(steps[:-1])]
    are_true = all(_is_close(length(step), radius) for step in steps[:: TURNS // 8])
    return steps if are_true and _is_close(length((across / 2, 0)), radius / 2) else []


def with_query(plane: Plane, rows: list[Mark], sheet: Sheet, margin: float = MARGIN) -> Panel:
    """The rows and the query on their axes.

    Where the target goes up the page, the query's height is not yet known, so it is a line.
    """
    query = Mark(plane.spot(sheet.working.query), sheet.query_name, role=Role.QUERY)
    if not (plane.shows_target and rows):
        return plane.panel([*rows, query], margin)
    x, top = query.spot[0], Window.around([row.spot for row in rows], MARGIN).top
    query = query._replace(spot=(x, top), note=f"{plane.names[1]} = ?", has_height=False)
    panel = plane.panel([*rows, query], margin)
    low, high, spare = *panel.window[2:], panel.window.height
    # The line runs on past this window, since a close-up may be given another.
    return replace(panel, links=[Link((x, low - spare), (x, high + spare))])


def without_distances(panel: Panel, *, named: bool = True) -> Panel:
    """For a crowded picture, where they would hide the rows. So may the neighbours' names."""
    marks = [
        mark._replace(note="", label=mark.label if named else "")
        if mark.role is Role.RINGED
        else mark
        for mark in panel.marks
    ]
    return replace(panel, marks=marks, links=[link for link in panel.links if not link.label])


def with_close_up(plane: Plane, whole: Panel) -> list[Panel]:
    if (window := close_up(plane, whole)) is None:
        return [whole]
    far = without_distances(whole, named=plane.is_small)
    plain = [
        mark._replace(role=Role.ROW) if mark.role is Role.RINGED else mark for mark in far.marks
    ]
    far = replace(far, marks=plain, boundary=(), walls=(), inset=window, footnote="")
    return [
        replace(far, title=whole.title or "All rows"),
        replace(whole, title="Close-up of the box", window=window),
    ]


def and_query(panel: Panel, spots: list[Spot]) -> list[Spot]:
    """What a close-up must hold. A query with no height needs no room above or below."""
    (x, y), has_height = panel.marks[-1].spot, panel.marks[-1].has_height
    return [*spots, (x, y if has_height or not spots else spots[0][1])]


def close_up(plane: Plane, whole: Panel) -> Window | None:
    """The window round the neighbours, if they are crowded into a small part of the picture."""
    if plane.shows_target and plane.is_small:
        return None  # Their different heights keep them apart.
    inner = and_query(whole, [mark.spot for mark in whole.marks if mark.role is Role.RINGED])
    outline = [*whole.boundary] if whole.equal else []
    window = Window.around([*inner, *outline, *((x, inner[0][1]) for x in whole.walls)], 0.12)
    share = window.width / whole.window.width
    if plane.is_line:
        window = window._replace(bottom=-0.7, top=0.7)
    elif not plane.shows_target:
        share = max(share, window.height / whole.window.height)
    # In a small table, one or two neighbours can be named in less room.
    needed = min(CROWDED, ROOM_EACH * (len(inner) - 1)) if plane.is_small else CROWDED
    return window if share < needed and len(set(inner)) > 1 else None


def key_to(sheet: Sheet, plane: Plane, panel: Panel) -> list[str]:
    """The sentences that say how to read the diagram."""
    name, key = sheet.query_name, ["Neighbours are ringed."]
    if (count := len(sheet.working.neighbours)) > MOST_RINGS:
        key = [f"Only the nearest {MOST_RINGS} of the {count:,} neighbours are ringed."]
    elif any(mark.note for mark in panel.marks if mark.role is Role.RINGED):
        key = ["Neighbours are ringed, with their distances."]
    if panel.walls:
        key.append(f"The dotted lines are as far from {name} as its farthest neighbour.")
    elif panel.boundary:
        shape = _shape_name(panel.boundary) if panel.equal else "line"
        key.append(f"The dotted {shape} is as far from {name} as its farthest neighbour.")
    elif not sheet.method.metric.is_length:
        key.append("With this metric, the nearest rows may not look nearest.")
    if plane.shows_target and not plane.hidden(sheet.working.query):
        key.append("Distance is measured across the page only, not up it.")
    rows = [neighbour.row for neighbour in sheet.working.neighbours[:MOST_RINGS]]
    if unseen := [row.name for row in rows if not plane.can_draw(row.index)]:
        key.append(f"Not drawn, as a value is missing: {listed(unseen, most=MOST_LABELLED)}.")
    return key


def _shape_name(outline: Sequence[Spot]) -> str:
    """`circle`, `diamond` or `square`, judged by how far out the outline is on the diagonal."""
    (right, middle_y), (corner_x, _), (middle_x, top) = outline[: TURNS // 4 + 1 : TURNS // 8]
    across, up, diagonal = right - middle_x, top - middle_y, corner_x - middle_x
    if _is_close(diagonal, across / 2):
        return "diamond"
    if _is_close(diagonal, across * math.sqrt(0.5)):
        return "circle" if _is_close(across, up) else "ellipse"
    if _is_close(diagonal, across):
        return "square" if _is_close(across, up) else "rectangle"
    return "curve"
