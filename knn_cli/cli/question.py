"""From the command line to a table, a query and a method that suit each other."""

import sys
from dataclasses import replace
from typing import Annotated, NamedTuple, cast

import typer

from knn_cli.cli.command import Group
from knn_cli.cli.keyboard import ask, has_keyboard
from knn_cli.cli.options import Data, Reading, WholeMethod
from knn_cli.cli.values import one_k
from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import DEFAULT_K, Method, Weights
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.table import Table, read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import MissingQueryError, Problem, read_problem
from knn_cli.reading.roles.names import find_columns
from knn_cli.words import listed


class Setup(NamedTuple):
    """What nearly every command is given: where the table is, how to read it, and the method."""

    source: str
    reading: ReadingOptions
    method: Method
    arguments: list[str]

    def table(self) -> Table:
        return read_table(self.source, self.reading)

    def refuse_second_pipe(self, other: str | None) -> None:
        if other == self.source == "-":
            raise InputError(
                "Only one of the two tables can be piped in. Give the other as a file."
            )

    def has_keyboard(self) -> bool:
        return has_keyboard(table_was_piped=self.source == "-")

    def ask_for(
        self, table: Table, query: str | None, *, needs_target: bool = False
    ) -> tuple[Problem, Point]:
        """The table with its query, which is asked for if there is no other way to know it."""
        try:
            problem = read_problem(table, query, needs_target=needs_target)
        except MissingQueryError as missing:
            if not self.has_keyboard():
                raise
            typed = ask(f"Type the new row's {listed(missing.features)}, such as {missing.example}")
            problem = read_problem(table, typed or missing.example, needs_target=needs_target)
        return problem, cast(Point, problem.query)

    def method_for(
        self, table: Table, dataset: Dataset, k: str | None, query: str | None = ""
    ) -> Method:
        """A bundled table's own k goes with its own example, when `query` is None."""
        usual = table.bundled.k if table.bundled and query is None else DEFAULT_K
        # With no target nothing votes, so there is nothing to weigh.
        weights = self.method.weights if dataset.target else Weights.UNIFORM
        return replace(
            self.method,
            weights=weights,
            k=min(usual, len(dataset)) if k is None else one_k(k, len(dataset)),
        )


def _setup(
    context: typer.Context, method: WholeMethod, reading: Reading, data: Data = None
) -> Setup:
    if data is None and sys.stdin.isatty():
        print(context.get_help())
        raise typer.Exit(2 if context.obj[1:] else 0)
    return Setup("-" if data is None else data, reading, method, context.obj)


TableSetup = Annotated[Setup, Group(_setup)]


def chosen_axes(dataset: Dataset, text: str | None) -> tuple[int, ...]:
    if text is None:
        return ()
    axes = tuple(dict.fromkeys(find_columns(dataset.feature_names, text)))
    if len(axes) > 2:
        raise InputError(f"--axes takes one or two features, and {quote(text)} has {len(axes)}.")
    for axis in axes:
        if not isinstance(feature := dataset.features[axis], NumberColumn):
            raise InputError(f"--axes needs numbers to draw, and {feature.name} is text.")
    return axes
