"""The commands that are little more than one call of `api/`.

A job is loaded only when it runs, so that none pays for loading the others.
"""

import os
import re
import sys
from collections.abc import Sequence
from threading import Thread
from typing import Any

import typer

import knn_cli as knn
from knn_cli.cli.command import Output, command
from knn_cli.cli.options import AXES, DATA, DIGITS, KS, NO_PLOT, QUERY, ROWS, SHARED, K, Option
from knn_cli.cli.streams import has_keyboard, progress_bar, tell
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson

STEP = Option("--step", "", "Wait for a key after each step.", "Showing")
PROMPT = "Press a key for the next step, or q to stop."
SEVERAL_KS = K._replace(help="How many neighbours vote (default 3), or a list: 1,3.")


@command(DATA, QUERY, SEVERAL_KS, *SHARED, DIGITS, ROWS, NO_PLOT, AXES, STEP)
def explain(output: Output, data: str, step: bool = False, **options: Any) -> None:
    """The hand calculation for a query: distances, ranking, neighbours, vote.

    Examples:
      knn explain fitness --query 160,60 --k 3
      knn explain fitness --query P3 --query 170,70 --k 1,3
      knn explain income --scale minmax
      knn explain iris --axes petal_length,petal_width -o handout.html
    """
    with progress_bar("Working"):
        result = knn.explain(data, **options)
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
MEASURING = [option for option in SHARED if option.keyword in ("metric", "p", "missing", "decimal")]


@command(A, B, *MEASURING, DIGITS, NO_PLOT)
def distance(output: Output, **options: Any) -> None:
    """One distance between two points, worked out.

    Examples:
      knn distance 150 158
      knn distance 150,45 158,50
      knn distance 150,45 158,50 --metric manhattan
      knn distance 01101 01011 --metric hamming
    """
    output.show(knn.distance(**options))


@command(DATA, QUERY, KS, *SHARED, DIGITS)
def compare(output: Output, **options: Any) -> None:
    """What would change the answer: k, scaling, metric or weights.

    Examples:
      knn compare fitness --query 160,60 --k 1,3,5,6
      knn compare income
    """
    with progress_bar("Working") as progress:
        result = knn.compare(**options, progress=progress)
    output.show(result)


BARE = Option("--bare", "", "Points, Q and axes only, for setting a question.", "Showing")


@command(DATA, QUERY, KS, *SHARED, AXES, BARE, DIGITS)
def plot(output: Output, **options: Any) -> None:
    """The neighbourhood and the decision regions, in the terminal or as PNG, SVG or PDF.

    Examples:
      knn plot fitness --query 160,60
      knn plot iris --k 1,5,25 -o regions.png
      knn plot fitness --bare -o question.pdf
    """
    with progress_bar("Working"):
        result = knn.plot(**options)
    output.show(result)


QUERIES = Option("queries", "QUERIES", "A table of new rows, or - for piped input.", is_read=True)
PROBABILITIES = Option("--probabilities", "", "Add each class's share of the vote.", "Question")


@command(DATA, QUERIES, K, PROBABILITIES, *SHARED)
def predict(output: Output, data: str, queries: str | None = None, **options: Any) -> None:
    """Predict many queries: their table comes back with prediction and tie columns.

    Examples:
      knn predict iris new-flowers.csv --k 5 --probabilities
      cat new-flowers.csv | knn predict iris - -o answers.csv
    """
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
        result = knn.predict(data, queries, **options, progress=progress)
    if output.format == "csv" and not output.path and sys.stdout.isatty():
        tell(*result.remarks)
        sys.stdout.write(result.answered.as_csv(for_terminal=True))
    else:
        output.show(result)


TESTING = (
    Option("--k -k", "LIST", "Score only these values of k: 5, or 1,3,9.", "Test"),
    Option("--k-max", "N", "Try k from 1 to N (default 25).", "Test"),
    Option("--folds", "N", "Cross-validate with N folds.", "Test"),
    Option("--split", "SHARE", "Use this share of the rows as the test set: 0.3.", "Test"),
    Option("--seed", "N", "Change the random --folds or --split (default 0).", "Test"),
    Option("--test", "FILE", "Use this table as the test set.", "Test", is_read=True),
)


@command(DATA, *TESTING, *SHARED, DIGITS, ROWS, NO_PLOT)
def tune(output: Output, **options: Any) -> None:
    """Choose k by testing each one on rows whose answer is known.

    Examples:
      knn tune river
      knn tune fitness --k 3
      knn tune iris --split 0.3 -o k.png
      knn tune penguins --scale zscore --folds 5 --split 0.2
    """
    with progress_bar("Testing") as progress:
        result = knn.tune(**options, progress=progress)
    output.show(result)


BROWSER = Option("--browser", "", "Show it live in your browser, until Ctrl-C.", "Options")


@command(DATA, QUERY, K, BROWSER, *SHARED, DIGITS, ROWS, NO_PLOT, AXES)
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
    from knn_cli.api import present as api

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


FILES = (
    Option("key", "KEY", "The key.json that practice wrote.", is_read=True, is_needed=True),
    Option("answers", "ANSWERS", "Their answers, or - if piped.", is_read=True, is_needed=True),
)
HANDING_BACK = (
    Option("--feedback", "DIR", "Put a page for each student in this folder.", "Handing back"),
    Option("--gradebook", "FILE", "Write a CSV file for Canvas or Moodle.", "Handing back"),
)
READING = [
    option._replace(group="Reading") for option in SHARED if option.keyword in ("sheet", "encoding")
]


@command(*FILES, *HANDING_BACK, *READING, DIGITS)
def mark(output: Output, **options: Any) -> None:
    """Mark a class's answers, and find each student's own slips.

    Examples:
      knn mark homework/key.json homework/answers.csv
      knn mark key.json form.xlsx -o marks.csv --feedback feedback
      knn mark key.json quiz.csv --gradebook week-3.csv

    ANSWERS has a row for each student: their name, id, email or version, then
    columns such as "1 distances", "1 neighbours", "1 answer" and "2a answer".
    Each column is worth one mark.
    """
    from knn_cli.api import mark as api

    if output.writes_to(gradebook := options.get("gradebook")):
        raise InputError("--gradebook and -o name the same file. Choose another name for one.")
    with progress_bar("Marking") as progress:
        result = api.mark(**options, progress=progress)
    if "feedback" in options:
        tell(f"Wrote a feedback page for each student in {options['feedback']}")
    if gradebook:
        tell(f"Wrote {gradebook}")
    output.show(result)


TOPIC = Option("topic", "TOPIC", "Leave it out for the list.", repeats=True)


@command(TOPIC)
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
