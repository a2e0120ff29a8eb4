"""The neighbourhood and the decision regions."""

from dataclasses import replace
from functools import partial
from typing import Unpack

from knn_cli.api.choosing import method_for
from knn_cli.api.detail import DIGITS, chosen_axes, detail_of
from knn_cli.api.keywords import Data, Names, Options, Query, Whole, Wholes, job
from knn_cli.api.question import problem_of
from knn_cli.api.result import PICTURE_FORMATS, Result
from knn_cli.api.values import several_ks
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson, Step
from knn_cli.lesson.explain.asking import reading
from knn_cli.lesson.how_read import reading_in_full
from knn_cli.lesson.pictures import decision_regions as lessons
from knn_cli.lesson.pictures.plane import Plane, number_features
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.search.regions import regions
from knn_cli.search.single import answer

FORMATS = ("text", *PICTURE_FORMATS, "html", "markdown")
MOST_PANELS = 9


@job
def plot(
    data: Data,
    query: Query | None = None,
    k: Wholes | None = None,
    *,
    axes: Names | None = None,
    digits: Whole = DIGITS,
    **options: Unpack[Options],
) -> Result:
    """The neighbourhood and the decision regions, with a panel for each k.

    >>> plot("iris", k=[1, 5, 25]).save("regions.png")
    """
    detail = detail_of(digits)
    problem = problem_of(data, query, options)
    dataset, point = problem.dataset, problem.query
    usual = method_for(problem, options, is_example=query is None)
    ks = [usual.k] if k is None else several_ks(k, len(dataset), MOST_PANELS)
    methods = [replace(usual, k=one) for one in ks]
    drawn = chosen_axes(dataset, axes) or number_features(dataset)[:2]
    if not drawn:
        raise InputError("Every feature is text, so there is nothing to draw. Try knn explain.")
    plane = Plane(dataset, drawn, fit_scaling(dataset, usual))
    if problem.table.bundled and query is None and not plane.has_every_feature:
        point = None  # Nobody asked for the example, and here its neighbours would look scattered.

    def regions_of(method: Method, *grid):  # type: ignore[no-untyped-def]
        check_method(dataset.with_features(drawn), usual)
        return regions(dataset, drawn, method, *grid)

    check_method(dataset, usual)
    sheets = [Sheet(answer(dataset, point, method), detail) for method in methods if point]
    title, figure = lessons.plot(plane, methods, sheets, lambda method: partial(regions_of, method))
    step = Step("plot", title, [reading(dataset, problem.notes), figure])

    def picture(format: str) -> bytes:
        from knn_cli.render.picture import saving

        return saving.picture(figure, title, format)

    return Result(
        lambda: Lesson("Decision regions", [step], numbered=False),
        formats=FORMATS,
        own={format: partial(picture, format) for format in PICTURE_FORMATS},
        remarks=[reading_in_full(dataset, problem.notes)],
    )
