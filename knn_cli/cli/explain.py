from typing import Any

import typer

from knn_cli.api import explain as api
from knn_cli.api.result import LESSON_FORMATS
from knn_cli.cli.command import command
from knn_cli.cli.keyboard import asking_for_query, has_keyboard
from knn_cli.cli.options import AXES, DATA, DIGITS, NO_PLOT, QUERY, ROWS, SHARED, K, Option
from knn_cli.cli.output import Output
from knn_cli.lesson.blocks import Lesson

STEP = Option("--step", "", "Wait for a key after each step.", "Showing")
PROMPT = "Press a key for the next step, or q to stop."


KS = K._replace(help="How many neighbours vote (3), or several numbers: 1,3.")


@command(DATA, QUERY, KS, *SHARED, DIGITS, ROWS, NO_PLOT, AXES, STEP, formats=LESSON_FORMATS)
def explain(output: Output, data: str, step: bool = False, **options: Any) -> None:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    Examples:
      knn explain fitness --query 160,60 --k 3
      knn explain fitness --query P3 --query 170,70 --k 1,3
      knn explain income --scale minmax
      knn explain iris --axes petal_length,petal_width -o handout.html
    """
    result = asking_for_query(api.explain, data, options)
    if step and output.is_screen and has_keyboard(table_was_piped=data == "-"):
        result.voice = output.voice
        _step_through(result.lesson, output)
    else:
        output.show(result)


def _step_through(lesson: Lesson, output: Output) -> None:
    terminal = output.terminal()
    for position, lines in enumerate(terminal.steps(lesson)):
        if position:
            prompt = PROMPT[: terminal.width - 1]
            terminal.console.print(prompt, style="dim", end="")
            try:
                if typer.getchar() in ("q", "Q"):
                    return
            finally:
                print("\r" + " " * len(prompt), end="\r", flush=True)
        terminal.print(lines)
