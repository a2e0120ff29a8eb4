"""The neighbourhood and the decision regions."""

from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from knn_cli.api.common import DIGITS, Data, Names, Query, Whole, Wholes
from knn_cli.api.common.job import job
from knn_cli.api.common.options import Options
from knn_cli.api.common.question import plane_for, question_of
from knn_cli.api.common.result import FORMATS_OF, PICTURE_FORMATS, Result
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.experiments.units import lopsided_ranges
from knn_cli.lesson.blocks import Lesson, Paragraph, Step
from knn_cli.lesson.decision_regions import Plot
from knn_cli.lesson.explain.question import reading, reading_in_full
from knn_cli.lesson.explain.scaling import units_warning
from knn_cli.lesson.figure import Role
from knn_cli.metrics.refusals import check_method
from knn_cli.search.regions import predict_at
from knn_cli.words import listed

MOST_PANELS = 9


@job
def plot(
    data: Data,
    query: Query | None = None,
    k: Wholes | None = None,
    *,
    axes: Names | None = None,
    bare: bool = False,
    ax: Any = None,
    digits: Whole = DIGITS,
    **options: Unpack[Options],
) -> Result:
    """The neighbourhood and the decision regions, with a panel for each k.

    `ax` is a matplotlib Axes to draw on, in the units of the data, or one for each k.

    >>> plot("iris", k=[1, 5, 25]).save("regions.png")
    """
    question = question_of(data, query, digits=digits, axes=axes, needs_query=False, **options)
    problem, questions = question.problem, question.at_each_k(k, MOST_PANELS)
    dataset, point, methods = problem.dataset, problem.query, [each.method for each in questions]
    plane = plane_for(dataset, point, methods[0], question.detail.axes)
    if problem.table.bundled and query is None and not plane.has_every_feature:
        point = None  # Nobody asked for the example, and here its neighbours would look scattered.
    sheets = [each.sheet(rows=0) for each in questions if point]
    # With no query, the features that aren't drawn play no part.
    measured = dataset if sheets else dataset.with_features(plane.axes)
    if not bare:
        _check_alone(measured, methods[0])
    through = sheets[0].working.query if sheets else None
    drawn = Plot(
        plane,
        methods,
        sheets,
        lambda known, method: partial(predict_at, known, method, plane.axes, through),
    )
    figure = drawn.bare() if bare else drawn.figure()
    ranges = None if bare else lopsided_ranges(measured, methods[0])
    warnings = [units_warning(ranges)] if ranges else []
    blocks = [reading(dataset, problem.notes), figure, *map(Paragraph, warnings)]
    heading = "The training rows" if bare else "Decision regions"
    if ax is not None:
        from knn_cli.render.axes import Unit, draw_on

        # A constant feature has no spread, and any will do for it.
        pairs = zip(plane.features, (plane.scaling[axis] for axis in plane.axes), strict=True)
        units = [Unit(name, float(scale.centre), float(scale.spread or 1)) for name, scale in pairs]
        is_slice = sheets and not (bare or plane.has_every_feature)
        held = f"\nOther features are held at {problem.query_name}'s values" if is_slice else ""
        panels = [replace(panel, title=panel.title + held) for panel in figure.panels]
        if len(panels) > len(methods):
            # An Axes can be zoomed, so it takes the close-up's rings, with no room for names.
            whole, close_up = panels
            ringed = [m._replace(label="") for m in close_up.marks if m.role is Role.RINGED]
            panels = [replace(whole, marks=[*whole.marks, *ringed])]
        draw_on(ax, replace(figure, panels=panels), units)

    def picture(format: str) -> bytes:
        from knn_cli.render.picture import saving

        return saving.picture(figure, drawn.title, format)

    return Result(
        lambda: Lesson(heading, [Step("plot", drawn.title, blocks)], numbered=False),
        formats=FORMATS_OF["plot"],
        own={format: partial(picture, format) for format in PICTURE_FORMATS},
        remarks=[reading_in_full(dataset, problem.notes), *warnings],
    )


def _check_alone(measured: Dataset, method: Method) -> None:
    """A method that suits the whole table may not suit the features that are drawn."""
    try:
        check_method(measured, method)
    except InputError as error:
        cause = f"With no query, the picture uses {listed(measured.feature_names)} alone."
        raise InputError(f"{cause} {error.message}", *error.fixes) from None
