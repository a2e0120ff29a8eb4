"""`knn present`."""

from threading import Thread
from typing import Any

import typer

from knn_cli.api import present as api
from knn_cli.cli.options import AXES, DATA, DIGITS, NO_PLOT, QUERY, ROWS, SHARED, K, Option, command
from knn_cli.cli.output import Output
from knn_cli.cli.streams import has_keyboard, progress_bar, tell
from knn_cli.errors import InputError

BROWSER = Option("--browser", "", "Show it live in your browser, until Ctrl-C.")


@command(DATA, QUERY, K, BROWSER, *SHARED, DIGITS, ROWS, NO_PLOT, AXES, formats=("text", "html"))
def present(output: Output, data: str, browser: bool = False, **options: Any) -> None:
    """The lesson full screen for a projector, in a terminal or a browser.

    Examples:
      knn present fitness
      knn present fitness --browser
      knn present iris --axes petal_length,petal_width
      knn present fitness -o slides.html

    Keys:
      Right, Space, PageDown   forward       Left, PageUp   back
      Home, End                first, last   + and -        change k
      s, m, w                  scaling, metric, weights
      e, i j k l, or drag      move Q        0              start afresh
      r, c                     regions and error curves, on the last screen
      t                        theme         q              quit
      f                        full screen, in a browser
    """
    if browser and (output.path or output.format == "html"):
        raise InputError(
            "--browser shows the slides live, and writes none. Use it or -o, not both."
        )
    if output.format == "text" and output.path:
        raise InputError(
            "Slides are written as a web page, so end the file's name with .html.",
            {"output": "slides.html"},
        )
    with progress_bar("Working"):
        presentation = api.present(data, **options)
    if browser:
        presentation.run_in_browser(output.interface, _open)
    elif output.format == "html":
        with progress_bar("Making slides") as progress:
            page = presentation.as_web_page(output.interface, output.ascii, progress)
        output.show(page)
    elif has_keyboard(table_was_piped=data == "-"):
        raise typer.Exit(presentation.run_in_terminal(output.interface, output.ascii))
    else:
        raise InputError(
            'present needs a terminal and its keyboard. "knn explain" prints the same steps, and '
            "--browser or a file of slides needs neither.",
            {"output": "slides.html"},
        )


def _open(address: str) -> None:
    import webbrowser

    print(address, flush=True)
    tell("The slides are at this address, on this computer only. Ctrl-C stops them.")
    # With some browsers this returns only when they close, and by then they need the server.
    Thread(target=webbrowser.open, args=[address], daemon=True).start()
