"""The commands that are little more than one call of `api/`.

Each imports its job only when it runs, so that none pays for loading the others.
"""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

import typer

from knn_cli.api.common.result import LESSON_FORMATS, PLOT_FORMATS, TABLE_FORMATS
from knn_cli.cli.options import (
    AXES,
    DATA,
    DECIMAL,
    DIGITS,
    GAPS,
    KS,
    METRIC,
    NO_PLOT,
    POWER,
    QUERY,
    ROWS,
    SHARED,
    K,
    Option,
    command,
)
from knn_cli.cli.output import Output
from knn_cli.cli.streams import has_keyboard, progress_bar, tell
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson
from knn_cli.render.formats import WRITTEN_FORMATS

STEP = Option("--step", "", "Wait for a key after each step.", "Showing")
PROMPT = "Press a key for the next step, or q to stop."
SEVERAL_KS = K._replace(help="How many neighbours vote (default 3), or a list: 1,3.")


@command(
    DATA, QUERY, SEVERAL_KS, *SHARED, DIGITS, ROWS, NO_PLOT, AXES, STEP, formats=LESSON_FORMATS
)
def explain(output: Output, data: str, step: bool = False, **options: Any) -> None:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    Examples:
      knn explain fitness --query 160,60 --k 3
      knn explain fitness --query P3 --query 170,70 --k 1,3
      knn explain income --scale minmax
      knn explain iris --axes petal_length,petal_width -o handout.html
    """
    from knn_cli.api import explain as api

    with progress_bar("Working"):
        result = api.explain(data, **options)
    if step and output.is_screen and has_keyboard(table_was_piped=data == "-"):
        result.interface = output.interface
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


A = Option("a", "A", "A point: 150,45 or height=150,weight=45.", is_needed=True)
B = Option("b", "B", "Another point.", is_needed=True)


@command(A, B, METRIC, POWER, GAPS, DECIMAL, DIGITS, NO_PLOT, formats=LESSON_FORMATS)
def distance(output: Output, **options: Any) -> None:
    """One distance between two points, worked out.

    Examples:
      knn distance 150 158
      knn distance 150,45 158,50
      knn distance 150,45 158,50 --metric manhattan
      knn distance 01101 01011 --metric hamming
    """
    from knn_cli.api import distance as api

    output.show(api.distance(**options))


@command(DATA, QUERY, KS, *SHARED, DIGITS, formats=LESSON_FORMATS)
def compare(output: Output, data: str, **options: Any) -> None:
    """What would change the answer: k, scaling, metric or weights.

    Examples:
      knn compare fitness --query 160,60 --k 1,3,5,6
      knn compare income
    """
    from knn_cli.api import compare as api

    with progress_bar("Working") as progress:
        result = api.compare(data, **options, progress=progress)
    output.show(result)


BARE = Option("--bare", "", "Points, Q and axes only, for setting a question.", "Showing")


@command(DATA, QUERY, KS, *SHARED, AXES, BARE, DIGITS, formats=PLOT_FORMATS)
def plot(output: Output, **options: Any) -> None:
    """The neighbourhood and the decision regions, in the terminal or as PNG, SVG or PDF.

    Examples:
      knn plot fitness --query 160,60
      knn plot iris --k 1,5,25 -o regions.png
      knn plot fitness --bare -o question.pdf
    """
    from knn_cli.api import plot as api

    with progress_bar("Working"):
        result = api.plot(**options)
    output.show(result)


QUERIES = Option("queries", "QUERIES", "A table of new rows, or - for piped input.", is_read=True)
PROBABILITIES = Option("--probabilities", "", "Add each class's share of the vote.", "Question")


@command(DATA, QUERIES, K, PROBABILITIES, *SHARED, formats=TABLE_FORMATS)
def predict(output: Output, data: str, queries: str | None = None, **options: Any) -> None:
    """Predict many queries: their table comes back with prediction and tie columns.

    Examples:
      knn predict iris new-flowers.csv --k 5 --probabilities
      cat new-flowers.csv | knn predict iris - -o answers.csv
    """
    from knn_cli.api import predict as api

    if queries is None:
        if data == "-" or sys.stdin.isatty():
            raise InputError(
                "predict needs two tables, the training set and the queries: "
                "knn predict DATA QUERIES."
            )
        queries, output = "-", output.reading_stdin()
    elif re.fullmatch(r"[-\d.]+(, ?[-\d.]+)+", queries) and not os.path.exists(queries):
        raise InputError(
            "predict takes a file of queries. For one query: knn explain DATA --query VALUES."
        )
    with progress_bar("Predicting") as progress:
        result = api.predict(data, queries, **options, progress=progress)
    if output.format == "csv" and not output.path and sys.stdout.isatty():
        for remark in result.remarks:
            tell(remark)
        sys.stdout.write(result.answered.as_csv(for_terminal=True))
    else:
        output.show(result)


TOPIC = Option("topic", "TOPIC", "Leave it out for the list.", repeats=True)


@command(TOPIC, formats=WRITTEN_FORMATS)
def learn(output: Output, topic: Sequence[str] = ()) -> None:
    """Terms and misconceptions, each with a command that demonstrates it.

    Examples:
      knn learn
      knn learn lazy learner
      knn learn units -o units.html
    """
    from knn_cli.api import learn as api

    output.show(api.learn(" ".join(topic)))


@command(Option("name", "NAME", "The table to print."))
def datasets(output: Output, name: str | None = None) -> None:
    """List the bundled tables, or print one as CSV.

    Examples:
      knn datasets
      knn datasets fitness
    """
    from knn_cli.api import datasets as api

    if name is None:
        output.show(api.datasets())
    else:
        sys.stdout.write(api.bundled_csv(name))
