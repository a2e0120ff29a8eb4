"""The options that commands share: the table, the question, the method, and how to read."""

from dataclasses import replace
from fractions import Fraction
from typing import Annotated

import typer

from knn_cli.cli.command import Group, option
from knn_cli.cli.values import one_of
from knn_cli.core.dataset import Task
from knn_cli.core.method import Method, Metric, Scale, Ties, Weights
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.instructions import ReadingOptions

LARGEST_P = 10
DECIMALS = ("point", "comma")

Data = Annotated[
    str | None,
    typer.Argument(
        metavar="DATA",
        show_default=False,
        help="A file, a bundled table's name, or - for piped input.",
    ),
]
Query = Annotated[
    str | None,
    option(
        "--query",
        value="VALUES",
        group="Question",
        help="The new row: 160,60 or height=160,weight=60.",
    ),
]
K = Annotated[
    str | None,
    option("--k", "-k", value="N", group="Question", help="How many neighbours vote (3)."),
]
Ks = Annotated[
    str | None,
    option(
        "--k", "-k", value="LIST", group="Question", help="The values of k: 1,3,5 or a range, 1-9."
    ),
]
Decimal = Annotated[
    str | None,
    option(
        "--decimal",
        value="MARK",
        group="Reading",
        choices=DECIMALS,
        help="point or comma, if the numbers could be read either way.",
    ),
]


def _method_option(name: str, choices: type[Metric | Scale | Weights | Ties], help: str) -> object:
    first, *others = choices
    listing = f"{help}: {first} (default), {', '.join(others)}."
    return option(name, value="NAME", group="Method", choices=list(choices), help=listing)


def _metric(
    metric: Annotated[str | None, _method_option("--metric", Metric, "The distance")] = None,
    p: Annotated[
        str | None, option("--p", value="P", group="Method", help="Minkowski's power, 1 to 10 (3).")
    ] = None,
) -> Method:
    method = Method(
        metric=one_of("--metric", metric or (Metric.MINKOWSKI if p else Metric.EUCLIDEAN), Metric)
    )
    return method if p is None else replace(method, p=_power(p, method.metric))


def _power(text: str, metric: Metric) -> Fraction:
    p = read_number(text)
    if p is None or not 1 <= p <= LARGEST_P:
        raise InputError(f"--p must be a number from 1 to {LARGEST_P}, not {quote(text)}.")
    if metric is not Metric.MINKOWSKI:
        raise InputError(
            f"--p is the power in Minkowski distance, and {metric} has none to set.",
            {"metric": "minkowski"},
        )
    return p


MetricOnly = Annotated[Method, Group(_metric)]


def _method(
    method: MetricOnly,
    scale: Annotated[str, _method_option("--scale", Scale, "Feature scaling")] = Scale.NONE,
    weights: Annotated[
        str, _method_option("--weights", Weights, "A vote's weight")
    ] = Weights.UNIFORM,
    ties: Annotated[
        str, _method_option("--ties", Ties, "Rows tied for the last place")
    ] = Ties.SHARE,
) -> Method:
    return replace(
        method,
        scale=one_of("--scale", scale, Scale),
        weights=one_of("--weights", weights, Weights),
        ties=one_of("--ties", ties, Ties),
    )


def _reading_option(name: str, value: str, help: str) -> object:
    return option(name, value=value, group="Reading", help=help)


def _reading(
    target: Annotated[
        str | None,
        _reading_option("--target", "COL", "The column to predict: its header or position."),
    ] = None,
    no_target: Annotated[bool, _reading_option("--no-target", "", "Only rank the rows.")] = False,
    id: Annotated[
        str | None, _reading_option("--id", "COL", "The column that names the rows.")
    ] = None,
    features: Annotated[
        str | None, _reading_option("--features", "A,B", "The columns to measure with.")
    ] = None,
    task: Annotated[
        str | None, _reading_option("--task", "NAME", "classification or regression.")
    ] = None,
    header: Annotated[
        bool | None,
        _reading_option("--header/--no-header", "", "Whether the first row names the columns."),
    ] = None,
    decimal: Decimal = None,
    encoding: Annotated[
        str | None, _reading_option("--encoding", "NAME", "Such as utf-8 or cp1252.")
    ] = None,
    sheet: Annotated[
        str | None, _reading_option("--sheet", "NAME", "The sheet of a workbook.")
    ] = None,
    exact_labels: Annotated[
        bool,
        _reading_option("--exact-labels", "", "Keep Fit and FIT apart, and read NA as a label."),
    ] = False,
) -> ReadingOptions:
    return ReadingOptions(
        target=target,
        no_target=no_target,
        id=id,
        features=features,
        task=None if task is None else one_of("--task", task, Task),
        header=header,
        decimal=decimal_mark(decimal),
        encoding=encoding,
        sheet=sheet,
        exact_labels=exact_labels,
    )


def decimal_mark(text: str | None) -> str | None:
    return None if text is None else one_of("--decimal", text, DECIMALS)


WholeMethod = Annotated[Method, Group(_method)]
Reading = Annotated[ReadingOptions, Group(_reading)]
