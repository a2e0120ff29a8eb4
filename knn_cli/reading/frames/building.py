"""A frame as an InputTable, so that the usual rules give its columns their roles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from knn_cli.errors import InputError, setting
from knn_cli.reading.cells.fields import Content, Field, Purpose
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.frames.series import ValueCells, cells_of, order_of
from knn_cli.reading.frames.shapes import PythonTable, Series, frame_of, is_flat
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.roles.names import columns_called, find_column, is_named_like_target
from knn_cli.words import counted, listed


def frame_table(data: Any, options: ReadingOptions) -> InputTable:
    if options.transpose:
        raise InputError(f"{setting('transpose', True)} is for files. Turn a frame with its .T.")
    frame = frame_of(data, options.header)
    names = _names(frame)

    def could_be_target(name: str) -> bool:
        if options.target is not None:
            return name == names[find_column(names, options.target)]
        if options.no_target or frame.target:
            return name == names[-1] and not options.no_target
        return name == names[-1] or is_named_like_target(name)

    stated = {place for name, _ in options.order for place in columns_called(names, name)}
    orders = [
        (name, words)
        for place, (name, one) in enumerate(zip(names, frame.series, strict=True))
        if len(words := order_of(one.values)) > 1
        and not (place in stated or one is frame.names or could_be_target(name))
    ]
    # Nobody needs telling that an array has no header.
    options = replace(options, order=(*options.order, *orders), header=False)
    return _table("the table", frame, options, could_be_target)


def frame_beside(table: InputTable, data: Any, name: str) -> InputTable:
    """Queries or test rows. A flat list is one row, unless the table has just one feature."""
    if is_flat(data) and len(table.fields) > 2:
        data = data.to_frame().T.infer_objects() if hasattr(data, "iloc") else [data]
    try:
        frame = frame_of(data, None if _starts_with_names(table, data) else False)
    except InputError as error:
        raise InputError(f"In {name}: {error.message}") from None
    check_all_of_x(table, [one.header for one in frame.columns], f"Each of {name}")
    texts = {field.name for field in table.fields if not field.holds_numbers}
    if frame.target and (targets := [f for f in table.fields if f.purpose is Purpose.TARGET]):
        header = targets[0].name if frame.columns[0].header and table.has_header else None
        frame = frame._replace(target=frame.target._replace(header=header))
    target = _names(frame)[-1] if frame.target else None
    # An index names the rows, and must not be matched by position as one of their values.
    frame = frame if frame.columns[0].header and table.has_header else frame._replace(names=None)
    return _table(name, frame, ReadingOptions(), lambda one: one in texts or one == target)


def check_all_of_x(table: InputTable, headers: Sequence[str | None], who: str) -> None:
    """With `(X, y)`, a query that lacks a column is a slip, and not a choice of features."""
    features = [field.name for field in table.fields if field.purpose is Purpose.FEATURE]
    if not features or table.options.features:
        return
    names = [header for header in headers if header and table.has_header]
    lacking = [feature for feature in features if not columns_called(names, feature)]
    if lacking and (len(lacking) < len(features) or len(headers) != len(features)):
        has = f"no {listed(lacking, 'or')}" if names else counted(len(headers), "value")
        raise InputError(
            f"{who} has {has}, but X has {counted(len(features), 'column')}. "
            f"Give a value for each, or choose some with {setting('features')}."
        )


def _starts_with_names(table: InputTable, data: Any) -> bool:
    first = data[0] if isinstance(data, list) and data else ()
    is_row = isinstance(first, list | tuple)
    return is_row and any(isinstance(cell, str) and cell in table.names for cell in first)


def _table(
    name: str, frame: PythonTable, options: ReadingOptions, holds_labels: Callable[[str], bool]
) -> InputTable:
    if len(frame.series) > MOST_COLUMNS:
        raise InputError(f"The table is over the limit of {MOST_COLUMNS:,} columns.")
    fields = []
    for place, (called, one) in enumerate(zip(_names(frame), frame.series, strict=True)):
        cells, holds_numbers = cells_of(called, one.values, holds_labels=holds_labels(called))
        content = Content.NUMBERS if holds_numbers else Content.TEXT
        lines, purpose = range(1, len(cells) + 1), _purpose(one, frame)
        fields.append(
            Field(
                place, called, one.header, cells, lines, content, purpose, DecimalMark.POINT, True
            )
        )
    return InputTable(name, None, options, ",", fields, [])


def _purpose(series: Series, frame: PythonTable) -> Purpose | None:
    if series is frame.names:
        return Purpose.NAMES
    if frame.target is None:
        return None
    return Purpose.TARGET if series is frame.target else Purpose.FEATURE


def _names(frame: PythonTable) -> list[str]:
    names: dict[str, None] = {}
    for number, one in enumerate(frame.series, start=1):
        name = one.header or f"x{number - bool(frame.names)}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)


def own_labels(target: Field) -> Mapping[str, Any]:
    """Each class as the caller's table holds it, such as 1 or True, by its text."""
    return target.cells.value_of_text if isinstance(target.cells, ValueCells) else {}
