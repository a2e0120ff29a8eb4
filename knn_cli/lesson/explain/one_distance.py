"""One distance between two points: subtraction for one feature, Pythagoras for two."""

from knn_cli.lesson.blocks import Answer, Block, Lesson, Paragraph, Step, strong
from knn_cli.lesson.explain.distances import introduction, term_metric, worked
from knn_cli.lesson.explain.question import reading
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Window
from knn_cli.lesson.pictures.neighbourhood import plane_of
from knn_cli.lesson.sheet import Sheet, point_text
from knn_cli.metrics.metric import pair_up


def one_distance(sheet: Sheet) -> Lesson:
    """The sheet's one row is the second point, and its query is the first."""
    ranked = sheet.nearest[0]
    first = strong(sheet.asked)
    second = strong(f"{ranked.row.name} = {point_text(sheet.cells(ranked.row))}")
    names = sheet.dataset.feature_names
    # The features need no introducing if they are in the formula, or are only x and y.
    are_plain = term_metric(sheet) or names == feature_names(len(names))
    blocks: list[Block] = [
        Paragraph(("How far is it from ", first, " to ", second, "?")),
        *([] if are_plain else [reading(sheet.dataset, [])]),
        *introduction(sheet),
        *worked(sheet, ranked),
        *_picture(sheet),
        Answer("Distance", strong(sheet.distance(ranked).marked)),
    ]
    return Lesson("The distance between two points", [Step("distance", "", blocks)])


def _picture(sheet: Sheet) -> list[Figure]:
    plane, ranked, metric = plane_of(sheet), sheet.nearest[0], sheet.method.metric
    if not (plane and plane.has_every_feature and sheet.detail.plot and metric.triangle):
        return []
    start, end = plane.spot(sheet.working.query), plane.spot(ranked.row.point)
    if start == end:
        return []
    corner = end[0], start[1]
    links = [Link(start, end, sheet.distance(ranked).text, dashed=False)]
    notes = []
    if corner not in (start, end):
        pairs = pair_up(ranked.row.point, sheet.working.query, sheet.working.scaling)
        across, up = (sheet.write(abs(pair.difference)).text for pair in pairs)
        sides = [Link(start, corner, across), Link(corner, end, up)]
        # Only a sum of squares is the length of the straight line.
        links = [*links, *sides] if metric.exponent == 2 else sides
        notes = [metric.triangle]
    window = Window.around([start, end], margin=0.12)
    marks = [Mark(start, sheet.query_name), Mark(end, ranked.row.name)]
    equal = plane.is_fair(window) or not notes
    panel = Panel(*plane.names, window, marks, links, equal=equal, small=True)
    return [Figure([panel], notes=notes + plane.remarks(panel))]


def feature_names(count: int) -> list[str]:
    return list("xyz"[:count]) if count <= 3 else [f"x{number + 1}" for number in range(count)]
