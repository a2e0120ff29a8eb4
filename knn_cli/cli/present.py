"""`knn present`."""

from typing import Any

import typer

from knn_cli.api import present as api
from knn_cli.cli.options import AXES, DATA, DIGITS, NO_PLOT, QUERY, ROWS, SHARED, K, command
from knn_cli.cli.output import Output
from knn_cli.cli.streams import has_keyboard, progress_bar
from knn_cli.errors import InputError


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
    with progress_bar("Working"):
        presentation = api.present(data, **options)
    if output.format == "html":
        with progress_bar("Making slides") as progress:
            page = presentation.as_web_page(output.interface, output.ascii, progress)
        output.show(page)
    elif has_keyboard(table_was_piped=data == "-"):
        raise typer.Exit(presentation.run_in_terminal(output.interface, output.ascii))
    else:
        raise InputError(
            'present needs a terminal and its keyboard. "knn explain" prints the same steps, and '
            "slides for a browser need neither.",
            {"output": "slides.html"},
        )
