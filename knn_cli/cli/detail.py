"""The options for how much a lesson shows."""

import sys
from dataclasses import replace
from typing import Annotated

from knn_cli.cli.command import Group, option
from knn_cli.cli.values import whole
from knn_cli.lesson.sheet import Detail

MOST_DIGITS = 30

Digits = Annotated[
    str,
    option("--digits", value="N", group="Showing", help="Decimal places for rounded numbers (3)."),
]
Axes = Annotated[
    str | None, option("--axes", value="A,B", group="Showing", help="The two features to draw.")
]
NoPlot = Annotated[bool, option("--no-plot", group="Showing", help="Leave out the picture.")]


def digits_only(digits: Digits = "3") -> Detail:
    return Detail(whole("--digits", digits, 0, MOST_DIGITS))


def _detail(
    detail: Annotated[Detail, Group(digits_only)],
    rows: Annotated[
        str | None, option("--rows", value="N|all", group="Showing", help="How many rows to show.")
    ] = None,
    no_plot: NoPlot = False,
) -> Detail:
    if rows is not None:
        every = rows.casefold() == "all"
        detail = replace(
            detail, rows=sys.maxsize if every else whole("--rows", rows, 1, why=", or all")
        )
    return replace(detail, plot=not no_plot)


DigitsOnly = Annotated[Detail, Group(digits_only)]
WholeDetail = Annotated[Detail, Group(_detail)]
