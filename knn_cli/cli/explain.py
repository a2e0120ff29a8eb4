import sys
from dataclasses import replace
from typing import Annotated

import typer

from knn_cli.cli.command import option
from knn_cli.cli.detail import Axes, WholeDetail
from knn_cli.cli.options import K, Query
from knn_cli.cli.output import LessonOutput
from knn_cli.cli.question import TableSetup, chosen_axes
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.explain import steps as lessons
from knn_cli.lesson.refusals import measuring
from knn_cli.lesson.sheet import Sheet
from knn_cli.render.records import explain_record, reading_record
from knn_cli.search.single import answer, check_units

PROMPT = "Press a key for the next step, or q to stop."


def explain(
    *,
    query: Query = None,
    k: K = None,
    setup: TableSetup,
    output: LessonOutput,
    detail: WholeDetail,
    axes: Axes = None,
    step: Annotated[
        bool, option("--step", group="Showing", help="Wait for a key after each step.")
    ] = False,
) -> None:
    """The hand calculation for one query: distances, ranking, neighbours, vote.

    Examples:
      knn explain fitness --query 160,60 --k 3
      knn explain income --scale minmax
      knn explain iris --axes petal_length,petal_width -o handout.html
    """
    output.protect(setup.source)
    table = setup.table()
    problem, point = setup.ask_for(table, query)
    dataset = problem.dataset
    method = setup.method_for(table, dataset, k, query)
    detail = replace(detail, axes=chosen_axes(dataset, axes))
    with measuring(dataset, method):
        working = answer(dataset, point, method, detail.rows_wanted(len(dataset)))
    sheet, units = Sheet(working, detail), check_units(working)

    if step and output.is_screen and setup.has_keyboard():
        _step_through(lessons.explain(sheet, problem.notes, units), output.ascii)
        return
    output.show(
        lambda: lessons.explain(sheet, problem.notes, units),
        lambda: (
            reading_record(dataset, problem.rows_skipped, problem.notes)
            | explain_record(sheet, units)
        ),
    )


def _step_through(lesson: Lesson, ascii: bool) -> None:
    from knn_cli.render.terminal.screen import Terminal

    terminal = Terminal.on(sys.stdout, ascii=ascii)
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
