from dataclasses import replace
from functools import partial

import typer

from knn_cli.cli.detail import Axes, WholeDetail
from knn_cli.cli.options import K, Query
from knn_cli.cli.output import Ascii
from knn_cli.cli.question import TableSetup, chosen_axes
from knn_cli.errors import InputError
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.problem import read_query
from knn_cli.render.terminal.pen import Pen


def present(
    *,
    query: Query = None,
    k: K = None,
    setup: TableSetup,
    detail: WholeDetail,
    axes: Axes = None,
    ascii: Ascii = False,
) -> None:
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
    table = setup.table()
    if not setup.has_keyboard():
        raise InputError(
            'present needs a terminal and its keyboard. Use "knn explain" to print the same steps, '
            "or give the table as a file if it was piped."
        )
    problem, point = setup.ask_for(table, query)
    dataset = problem.dataset
    method = setup.method_for(table, dataset, k, query)
    detail = replace(detail, axes=chosen_axes(dataset, axes))
    what_if = WhatIf.of(dataset, point, method, detail, problem.notes)

    from knn_cli.present.app import Projector  # Textual is slow to load, and help doesn't need it.

    projector = Projector(what_if, partial(read_query, problem), Pen(ascii))
    projector.run()
    raise typer.Exit(projector.return_code or 0)
