"""The neighbourhood diagram: the rows, the query, and a ring on each neighbour."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.core.method import Method
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Spot, Window
from knn_cli.lesson.pictures.plane import MOST_LABELLED, Plane, number_features
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.exact import ZERO
from knn_cli.scales import UNSCALED
from knn_cli.words import listed

MOST_LINKS = 12
MOST_RINGS = 200
QUARTER_STEPS = 24
# A neighbourhood that takes up less than this much of the picture gets a close-up.
CROWDED = 0.5
SHAPES = {"euclidean": "circle", "manhattan": "diamond", "chebyshev": "square"}


def plane_of(sheet: Sheet) -> Plane | None:
    axes = sheet.detail.axes or number_features(sheet.dataset)
    return Plane(sheet.dataset, axes, sheet.working.scaling) if len(axes) in (1, 2) else None


def neighbourhood(sheet: Sheet) -> list[Figure]:
    """The diagram, if this table has one."""
    plane = plane_of(sheet)
    if plane is None or not sheet.detail.plot:
        return []
    whole = overview(sheet, plane)
    notes = [*key_to(sheet, plane, whole), *plane.remarks(whole)]
    if not plane.has_every_feature:
        total = len(sheet.dataset.features)
        notes.append(
            f"Only {listed(plane.features)} can be seen here, but the distances use all "
            f"{total} features, so a row that looks near may not be."
        )
    return [Figure(with_close_up(plane, whole), sheet.dataset.classes, notes)]


def overview(sheet: Sheet, plane: Plane) -> Panel:
    working = sheet.working
    query = Mark(plane.spot(working.query), sheet.query_name, role=Role.QUERY)
    neighbours = working.neighbours[:MOST_RINGS]
    ringed = plane.marks([neighbour.row.index for neighbour in neighbours], Role.RINGED)
    near = [ranked.row.index for ranked in sheet.nearest[:MOST_RINGS]]
    others = sorted({*plane.drawn, *near} - {neighbour.row.index for neighbour in neighbours})
    rows = plane.marks(others)
    if len(sheet.dataset) > MOST_LABELLED:
        rows = [mark._replace(label="") for mark in rows]
    links = []
    if len(neighbours) <= MOST_LINKS:
        distances = (sheet.distance(neighbour).text for neighbour in neighbours)
        ringed = [mark._replace(note=note) for mark, note in zip(ringed, distances, strict=True)]
        links = [Link(query.spot, mark.spot, mark.note) for mark in ringed if not plane.is_line]
    boundary = _boundary(sheet, plane, query.spot)
    marks = [*rows, *ringed, query]
    window = Window.around([mark.spot for mark in marks])
    # A stretched picture would be flattened again by making room for the whole boundary.
    equal = plane.is_fair(window) or _is_level(marks)
    if equal:
        window = Window.around([*(mark.spot for mark in marks), *boundary])
    if plane.is_line:
        return Panel(*plane.names, window, marks, walls=[x for x, _ in boundary])
    return Panel(*plane.names, window, marks, links, boundary, equal)


def _is_level(marks: Sequence[Mark]) -> bool:
    """Marks that lie in one row or column have nothing that stretching could show."""
    return any(len({mark.spot[axis] for mark in marks}) == 1 for axis in (0, 1))


def with_close_up(plane: Plane, whole: Panel) -> list[Panel]:
    inner = [mark.spot for mark in whole.marks if mark.role is not Role.ROW]
    window = Window.around([*inner, *whole.boundary] if whole.equal else inner, margin=0.12)
    share = window.width / whole.window.width
    if not plane.is_line:
        share = max(share, window.height / whole.window.height)
    if share >= CROWDED or len(set(inner)) == 1:
        return [whole]
    return [
        replace(uncluttered(whole), title="All rows"),
        replace(whole, title="Close-up", window=window),
    ]


def uncluttered(panel: Panel) -> Panel:
    """Without the names and distances of the neighbours."""
    marks = [
        mark._replace(label="", note="") if mark.role is Role.RINGED else mark
        for mark in panel.marks
    ]
    return replace(panel, marks=marks, links=())


def key_to(sheet: Sheet, plane: Plane, panel: Panel) -> list[str]:
    key = "Neighbours are ringed."
    if any(mark.note for mark in panel.marks):
        key = "Neighbours are ringed, with their distances."
    if panel.boundary:
        shape = SHAPES.get(sheet.working.method.metric.name, "curve") if panel.equal else "line"
        shape = "lines are" if plane.is_line else f"{shape} is"
        key += f" The dotted {shape} as far from {sheet.query_name} as the last of them."
    if not sheet.working.method.metric.is_length:
        key += " This metric is not a length, so near may not look near."
    return [key]


def _boundary(sheet: Sheet, plane: Plane, centre: Spot) -> list[Spot]:
    """Every spot at the k-th distance. With a feature out of sight, no such line would be true."""
    method = sheet.working.method
    radius = float(sheet.working.neighbours[-1].measurement.distance)
    if not (plane.has_every_feature and radius and method.metric.is_length):
        return []
    if not all(plane.scaling[axis].spread_squared for axis in plane.axes):
        return []
    if plane.is_line:
        return [(centre[0] - radius, 0), (centre[0] + radius, 0)]
    quarter = [(x * radius, y * radius) for x, y in _quarter_at_distance_one(method)]
    half = quarter + [(-x, y) for x, y in reversed(quarter)]
    whole = half + [(x, -y) for x, y in reversed(half)]
    return [(centre[0] + x, centre[1] + y) for x, y in whole]


def _quarter_at_distance_one(method: Method) -> list[Spot]:
    """Found by asking the metric how long a step in each direction is."""
    spots = []
    for turn in range(QUARTER_STEPS + 1):
        angle = turn / QUARTER_STEPS * math.pi / 2
        x, y = Fraction(f"{math.cos(angle):.4f}"), Fraction(f"{math.sin(angle):.4f}")
        step = method.metric.measure((x, y), (ZERO, ZERO), (UNSCALED, UNSCALED))
        length = step.distance if step else 1
        spots.append((float(x / length), float(y / length)))
    return spots
