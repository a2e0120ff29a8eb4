"""One distance between two points: subtraction for one feature, Pythagoras for two."""

from knn_cli.core.method import Metric
from knn_cli.lesson.blocks import Answer, Block, Lesson, Paragraph, Step, strong
from knn_cli.lesson.explain.distances import writer_for
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Window
from knn_cli.lesson.pictures.neighbourhood import plane_of
from knn_cli.lesson.sheet import Sheet, point_text

TRIANGLES = {
    Metric.EUCLIDEAN: "The differences are the two short sides of a right-angled triangle. "
    "The distance is its long side: this is Pythagoras' theorem.",
    Metric.MANHATTAN: "The distance is the walk along the two dashed sides.",
    Metric.CHEBYSHEV: "The distance is the longer of the two dashed sides.",
}


def feature_names(count: int) -> list[str]:
    return list("xyz"[:count]) if count <= 3 else [f"x{number + 1}" for number in range(count)]


def one_distance(sheet: Sheet) -> Lesson:
    """The sheet's one row is the second point, and its query is the first."""
    ranked, written = sheet.nearest[0], writer_for(sheet)
    first = strong(f"{sheet.query_name} = {point_text(sheet.query_cells)}")
    second = strong(f"{ranked.row.name} = {point_text(sheet.cells(ranked.row))}")
    blocks: list[Block] = [
        Paragraph(("How far is it from ", first, " to ", second, "?")),
        *written.introduction(),
        *written.worked(ranked),
        *_picture(sheet),
        Answer("Distance", strong(sheet.distance(ranked).marked)),
    ]
    return Lesson("The distance between two points", [Step("distance", "", blocks)])


def _picture(sheet: Sheet) -> list[Figure]:
    plane, ranked, metric = plane_of(sheet), sheet.nearest[0], sheet.working.method.metric
    if not (plane and plane.has_every_feature and sheet.detail.plot and metric in TRIANGLES):
        return []
    start, end = plane.spot(sheet.working.query), plane.spot(ranked.row.point)
    if start == end:
        return []
    corner = end[0], start[1]
    links = [Link(start, end, sheet.distance(ranked).text, dashed=False)]
    notes = []
    if corner not in (start, end):
        across, up = (sheet.write(abs(gap)).text for gap in ranked.measurement.differences)
        links = [
            *links * (metric is Metric.EUCLIDEAN),
            Link(start, corner, across),
            Link(corner, end, up),
        ]
        notes = [TRIANGLES[metric]]
    window = Window.around([start, end], margin=0.12)
    marks = [Mark(start, sheet.query_name), Mark(end, ranked.row.name)]
    panel = Panel(
        *plane.names, window, marks, links, equal=plane.is_fair(window) or not notes, small=True
    )
    return [Figure([panel], notes=notes + plane.remarks(panel))]
