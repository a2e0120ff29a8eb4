from dataclasses import replace
from functools import partial
from typing import Any

import typer

from knn_cli.api.detail import chosen_axes, detail_of
from knn_cli.api.question import pose
from knn_cli.api.result import Result
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import asking_for_query, has_keyboard
from knn_cli.cli.options import AXES, DATA, DIGITS, NO_PLOT, QUERY, ROWS, SHARED, K
from knn_cli.cli.output import Output
from knn_cli.cli.progress import progress_bar
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.problem import Problem, read_query
from knn_cli.reading.roles.target import taken_for_being_last
from knn_cli.search.single import answer


@command(DATA, QUERY, K, *SHARED, DIGITS, ROWS, NO_PLOT, AXES, formats=("text", "html"))
def present(output: Output, data: str, **options: Any) -> None:
    """The lesson full screen for a projector, or as slides for a browser.

    Examples:
      knn present fitness
      knn present iris --axes petal_length,petal_width
      knn present fitness -o slides.html

    Keys:
      Right, Space, PageDown   forward       Left, PageUp   back
      Home, End                first, last   + and -        change k
      s, m, w                  scaling, metric, weights
      e, i j k l, or drag      move Q        0              start afresh
      r, c                     regions and error curves, on the last screen
      t                        theme         q              quit
    """
    if output.format == "text" and output.path:
        raise InputError(
            "Slides are written as a web page, so end the file's name with .html.",
            {"output": "slides.html"},
        )
    problem, what_if = opening(data, **options)
    if output.format == "html":
        from knn_cli.present.deck import deck

        with progress_bar("Making slides") as progress:
            page = deck(what_if, output.voice, progress)
        content = page.encode("ascii" if output.ascii else "utf-8", "xmlcharrefreplace")
        output.show(Result(lambda: Lesson("", []), formats=["html"], own={"html": lambda: content}))
        return
    if not has_keyboard(table_was_piped=data == "-"):
        raise InputError(
            'present needs a terminal and its keyboard. "knn explain" prints the same steps, and '
            "slides for a browser need neither.",
            {"output": "slides.html"},
        )

    from knn_cli.present.app import Projector  # Textual is slow to load, and help doesn't need it.

    projector = Projector(what_if, partial(read_query, problem), output.voice, output.ascii)
    projector.run()
    raise typer.Exit(projector.return_code or 0)


def opening(data: str, axes: str | None = None, **options: Any) -> tuple[Problem, WhatIf]:
    shown = {name: options.pop(name) for name in ("digits", "rows", "no_plot") if name in options}
    problem, point, method = asking_for_query(pose, data, options)
    dataset = problem.dataset
    detail = replace(detail_of(**shown), axes=chosen_axes(dataset, axes))
    check_method(dataset, method)
    working = answer(dataset, point, method, detail.rows_wanted(len(dataset)))
    sheet = Sheet(working, detail, problem.query_name, problem.truth)
    # The first slide shows what is predicted, and has no room to say why.
    obvious = taken_for_being_last(problem.roles.target) if problem.roles.target else ""
    return problem, WhatIf.about(sheet, [note for note in problem.notes if note != obvious])
