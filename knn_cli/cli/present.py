from dataclasses import replace
from functools import partial
from typing import Any

import typer

from knn_cli.api.detail import chosen_axes, detail_of
from knn_cli.api.question import pose
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import asking_for_query, has_keyboard
from knn_cli.cli.options import AXES, DATA, DIGITS, NO_PLOT, QUERY, ROWS, SHARED, K
from knn_cli.cli.output import Output
from knn_cli.errors import InputError
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.problem import read_query
from knn_cli.render.terminal.pen import Pen


@command(DATA, QUERY, K, *SHARED, DIGITS, ROWS, NO_PLOT, AXES)
def present(output: Output, data: str, axes: str | None = None, **options: Any) -> None:
    """The lesson full screen, one step at a time, for a projector.

    Examples:
      knn present fitness
      knn present iris --axes petal_length,petal_width

    Keys:
      Right, Space, PageDown   forward       Left, PageUp   back
      Home, End                first, last   + and -        change k
      s, m, w                  scaling, metric, weights
      e, or click the diagram  move Q        t  theme       q  quit
    """
    shown = {name: options.pop(name) for name in ("digits", "rows", "no_plot") if name in options}
    problem, point, method = asking_for_query(pose, data, options)
    if not has_keyboard(table_was_piped=data == "-"):
        raise InputError(
            'present needs a terminal and its keyboard. Use "knn explain" to print the same steps, '
            "or give the table as a file if it was piped."
        )
    detail = replace(detail_of(**shown), axes=chosen_axes(problem.dataset, axes))
    what_if = WhatIf.of(problem.dataset, point, method, detail, problem.notes)

    from knn_cli.present.app import Projector  # Textual is slow to load, and help doesn't need it.

    projector = Projector(what_if, partial(read_query, problem), Pen(output.ascii))
    projector.run()
    raise typer.Exit(projector.return_code or 0)
