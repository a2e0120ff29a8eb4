"""From options to how much a lesson shows."""

import sys

from knn_cli.api.keywords import Names, Whole
from knn_cli.api.values import as_text, whole
from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.lesson.sheet import Detail
from knn_cli.reading.roles.names import find_columns

DIGITS, MOST_DIGITS = 3, 30


def detail_of(digits: Whole = DIGITS, rows: Whole | None = None, no_plot: bool = False) -> Detail:
    return Detail(whole("digits", digits, 0, MOST_DIGITS), _rows(rows), plot=not no_plot)


def _rows(rows: Whole | None) -> int | None:
    if rows is None:
        return None
    return sys.maxsize if str(rows).casefold() == "all" else whole("rows", rows, 1, why=", or all")


def chosen_axes(dataset: Dataset, names: Names | None) -> tuple[int, ...]:
    if names is None:
        return ()
    text = as_text(names)
    axes = tuple(dict.fromkeys(find_columns(dataset.feature_names, text)))
    if len(axes) > 2:
        raise InputError(
            f"{setting('axes')} takes one or two features, and {quote(text)} has {len(axes)}."
        )
    for axis in axes:
        if not isinstance(feature := dataset.features[axis], NumberColumn):
            raise InputError(
                f"{setting('axes')} needs numbers to draw, and {feature.name} is text."
            )
    return axes
