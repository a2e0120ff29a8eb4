import sys
from dataclasses import replace
from functools import partial
from typing import Annotated

from knn_cli.cli.detail import Axes, DigitsOnly
from knn_cli.cli.options import Ks, Query
from knn_cli.cli.output import Ascii, Output, OutputFile, format_option, tell
from knn_cli.cli.question import TableSetup, chosen_axes
from knn_cli.cli.values import several_ks
from knn_cli.core.scaling import fit_scaling
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson, Step
from knn_cli.lesson.explain.asking import reading
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.pictures import decision_regions as lessons
from knn_cli.lesson.pictures.plane import Plane, number_features
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.problem import read_problem
from knn_cli.search.regions import regions
from knn_cli.search.single import answer

PICTURES = {".png": "png", ".svg": "svg", ".pdf": "pdf"}
FORMATS = {".txt": "text", **PICTURES, ".html": "html", ".htm": "html", ".md": "markdown"}
MOST_PANELS = 9


def plot(
    *,
    query: Query = None,
    k: Ks = None,
    setup: TableSetup,
    format: Annotated[str | None, format_option(FORMATS)] = None,
    output: OutputFile = None,
    axes: Axes = None,
    detail: DigitsOnly,
    ascii: Ascii = False,
) -> None:
    """The neighbourhood and the decision regions, in the terminal or as PNG, SVG or PDF.

    Examples:
      knn plot fitness --query 160,60
      knn plot iris --k 1,5,25 -o regions.png
    """
    destination = Output.choose(FORMATS, format, output, ascii)
    if destination.format in ("png", "pdf") and not destination.path and sys.stdout.isatty():
        raise InputError(
            "A picture can't be shown in a terminal.", {"output": f"plot.{destination.format}"}
        )
    destination.protect(setup.source)
    table = setup.table()
    problem = read_problem(table, query, needs_query=False)
    dataset, point = problem.dataset, problem.query
    usual = setup.method_for(table, dataset, None, query)
    ks = [usual.k] if k is None else several_ks(k, len(dataset), MOST_PANELS)
    methods = [replace(usual, k=one) for one in ks]
    drawn = chosen_axes(dataset, axes) or number_features(dataset)[:2]
    if not drawn:
        raise InputError("Every feature is text, so there is nothing to draw. Try knn explain.")
    plane = Plane(dataset, drawn, fit_scaling(dataset, usual.scale_in_use))
    if table.bundled and query is None and not plane.has_every_feature:
        point = None  # Nobody asked for the example, and here its neighbours would look scattered.

    with measuring(dataset, usual):
        sheets = [Sheet(answer(dataset, point, method), detail) for method in methods if point]
    title, figure = lessons.plot(
        plane, methods, sheets, lambda method: partial(regions, dataset, drawn, method)
    )
    # The regions are worked out while they are drawn, and from the drawn features alone.
    with measuring(dataset.with_features(drawn), usual, "A spot in the picture"):
        if destination.format in PICTURES.values():
            from knn_cli.render.picture.saving import picture

            tell(reading_in_full(dataset, problem.notes))
            destination.write(picture(figure, title, destination.format))
        else:
            step = Step("plot", title, [reading(dataset, problem.notes), figure])
            destination.show(lambda: Lesson("Decision regions", [step], numbered=False))
