"""A frame, an array, a list of rows or of dicts, or `(X, y)`, as an InputTable.

pandas, polars and pyarrow are known by what their objects can do, so none is imported here.
"""

from collections.abc import Collection, Mapping, Sequence, Sized
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, cast

import numpy as np

from knn_cli.errors import InputError, setting
from knn_cli.reading.cells.fields import Cells, Field, Purpose
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.frames import PythonTable, Series, is_list, name_of, refuse_durations
from knn_cli.reading.frames.series import ValueCells, as_held, cells_of, order_of
from knn_cli.reading.roles.clues import FEW_ROWS
from knn_cli.reading.roles.names import Heading, columns_called, find_column
from knn_cli.reading.settings import MOST_COLUMNS, ReadingOptions
from knn_cli.words import counted, listed

KINDS = "a path, a bundled table's name, a frame, a list of rows or of dicts, or (X, y)"


def frame_table(data: Any, options: ReadingOptions) -> InputTable:
    if options.transpose:
        raise InputError(f"{setting('transpose', True)} is for files. Turn a frame with its .T.")
    frame = frame_of(data, options.header)
    names = _names(frame)
    targets = _possible_targets(frame, options)
    stated = {place for name, _ in options.order for place in columns_called(names, name)}
    orders = [
        (name, words)
        for place, (name, series) in enumerate(zip(names, frame.series, strict=True))
        if len(words := order_of(series.values)) > 1
        and not (place in stated or series is frame.names or name in targets)
    ]
    # Nobody needs telling that an array has no header.
    options = replace(options, order=(*options.order, *orders), header=False)
    return _table("the table", frame, options, targets)


def _possible_targets(frame: PythonTable, options: ReadingOptions) -> set[str]:
    names = _names(frame)
    if options.target is not None:
        return {names[find_column(names, options.target)]}
    if options.no_target:
        return set()
    return {names[-1], *(name for name in names if not frame.target and Heading(name).means_target)}


def frame_beside(table: InputTable, data: Any, name: str) -> InputTable:
    """Queries or test rows. A flat list is one row, unless the table has just one feature."""
    frame = rows_beside(data, table.names, name, is_wide=len(table.fields) > 2)
    headers = [series.header for series in frame.columns]
    pairs = zip(frame.columns, known_cells(table, headers), strict=True)
    frame = frame._replace(columns=[Series(s.header, as_held(s.values, own)) for s, own in pairs])
    check_all_of_x(table, headers, f"Each of {name}")
    if frame.target and (targets := [f for f in table.fields if f.purpose is Purpose.TARGET]):
        header = targets[0].name if frame.columns[0].header and table.has_header else None
        frame = frame._replace(target=frame.target._replace(header=header))
    labels = [field.name for field in table.fields if not field.holds_numbers]
    labels += _names(frame)[-1:] if frame.target else []
    # An index names the rows, and must not be matched by position as one of their values.
    frame = frame if frame.columns[0].header and table.has_header else frame._replace(names=None)
    return _table(name, frame, ReadingOptions(), labels)


def rows_beside(data: Any, known: Sequence[str], name: str, *, is_wide: bool) -> PythonTable:
    """A first row that holds any of the `known` columns' names is a header."""
    if is_wide and (is_flat(data) or (isinstance(data, Mapping) and is_flat([*data.values()]))):
        data = data.to_frame().T.infer_objects() if hasattr(data, "iloc") else [data]
    first = data[0] if isinstance(data, list) and data else ()
    cells = first if isinstance(first, list | tuple) else ()
    try:
        return frame_of(
            data, None if any(isinstance(c, str) and c in known for c in cells) else False
        )
    except InputError as error:
        raise InputError(f"In {name}: {error.message}") from None


def known_cells(table: InputTable, headers: Sequence[str | None]) -> list[Cells | None]:
    """The known column that each of a query's stands for, by its header or else by its place."""
    fields = [field for field in table.fields if field.purpose is not Purpose.NAMES]
    by_name = {field.name: field.cells for field in fields}
    by_place = dict(enumerate(by_name.values()))
    return [by_name.get(header or "", by_place.get(at)) for at, header in enumerate(headers)]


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


def is_flat(data: Any) -> bool:
    """A list, an array or a series of single values."""
    if hasattr(data, "columns") or isinstance(data, Mapping) or not is_list(data):
        return False
    return isinstance(data, Sized) and len(data) > 0 and not is_list(next(iter(data)))


def frame_of(data: Any, header: bool | None = None) -> PythonTable:
    if isinstance(data, PythonTable):
        return data
    is_pair = isinstance(data, tuple) or (isinstance(data, list) and data and _is_2d(data[0]))
    if is_pair and len(data) == 2 and all(is_list(part) or _is_2d(part) for part in data):
        frame = _frame(data[0], header=False)._replace(target=_target(data[1]))
        # Scaling X by hand leaves an array, while y still knows which rows these are.
        if frame.row_index is None and hasattr(data[1], "iloc"):
            frame = frame._replace(row_index=data[1].index)
    else:
        frame = _frame(data, header)
    sizes = {len(series.values): series for series in frame.series if series is not frame.names}
    if len(sizes) > 1:
        (size, first), (other_size, other), *_ = sizes.items()
        ours, theirs = ("X", "y") if other is frame.target else (first.header, other.header)
        raise InputError(
            f"{ours} has {counted(size, 'row')}, but {theirs} has {other_size:,}. "
            "They must have the same number."
        )
    if not frame.columns or 0 in sizes:
        raise InputError("The table is empty.")
    return frame


def _is_2d(data: object) -> bool:
    return len(getattr(data, "shape", ())) == 2


def _frame(data: Any, header: bool | None) -> PythonTable:
    if hasattr(data, "iloc"):
        return _from_pandas(data if data.ndim == 2 else data.to_frame(data.name or "x"))
    if hasattr(data, "get_columns"):
        return PythonTable([Series(column.name, column) for column in data.get_columns()])
    if hasattr(data, "column_names") and hasattr(data, "columns"):
        return PythonTable([*map(Series, data.column_names, map(values_in, data.columns))])
    if names := getattr(getattr(data, "dtype", None), "names", None):
        return PythonTable([Series(name, data[name]) for name in names])
    if isinstance(data, Mapping) and all(map(is_list, data.values())):
        return PythonTable([Series(str(name), values_in(values)) for name, values in data.items()])
    if hasattr(data, "__array__") and _is_2d(data) and data.dtype.kind in "biuf":
        array = data if np.ma.is_masked(data) else np.asarray(data)
        return PythonTable([Series(None, column) for column in array.T])
    if hasattr(data, "toarray"):
        raise InputError("The table is a sparse matrix. Give its .toarray().")
    if not is_list(data) or isinstance(data, Mapping):
        raise InputError(f"A table is {KINDS}. It can't be of the type {type(data).__name__}.")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in values_in(data)]
    if rows and all(hasattr(row, "keys") for row in rows):
        keys = dict.fromkeys(chain.from_iterable(row.keys() for row in rows))
        return PythonTable([Series(str(name), [row.get(name) for row in rows]) for name in keys])
    return _from_rows([list(row) if is_list(row) else [row] for row in rows], header)


def _from_pandas(frame: Any) -> PythonTable:
    # Columns that are only numbered have no names of their own.
    is_bare = list(frame.columns) == list(range(frame.shape[1]))
    columns = [Series(None if is_bare else str(name), values) for name, values in frame.items()]
    index = frame.index
    if index.name is None and index.dtype.kind in "iu":
        return PythonTable(columns, row_index=index)
    header = " ".join(str(name) for name in index.names if name is not None) or "Row"
    names = [*map(name_of, index)] if index.nlevels > 1 else index
    return PythonTable(columns, Series(header, names), row_index=index)


def _from_rows(rows: list[list[Any]], header: bool | None) -> PythonTable:
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"Row {number} has {counted(len(row), 'value')}, and the first has "
                f"{len(rows[0])}. Write None where there is a gap."
            )
    columns = [list(column) for column in zip(*rows, strict=True)]
    if _has_header(columns) if header is None else header:
        return PythonTable([Series(str(column[0]), column[1:]) for column in columns])
    return PythonTable([Series(None, column) for column in columns])


def _has_header(columns: list[list[Any]]) -> bool:
    """Words above numbers are a header, and a word that comes again below is a value."""
    if not all(isinstance(column[0], str) for column in columns):
        return False
    if any(not isinstance(cell, str | None) for column in columns for cell in column[1:2]):
        return True
    if len(columns[0]) < 2 or any(column[0] in column[1:] for column in columns):
        return False
    raise InputError(
        f"The first row could be a header or a row. Say which with {setting('header')}.",
        {"header": True},
        {"header": False},
    )


def _target(y: Any) -> Series:
    if len(getattr(y, "shape", ())) > 1:
        if y.shape[1] != 1:
            raise InputError(f"y has {y.shape[1]} columns. Give one, since there is one target.")
        (column,) = _frame(y, header=False).columns
        return Series(column.header or "y", column.values)
    return Series(str(getattr(y, "name", None) or "y"), values_in(y))


def values_in(values: Any) -> Any:
    """Something with a length, whose items are Python's or NumPy's values."""
    if hasattr(values, "to_pylist"):
        # pyarrow's list would widen a float32.
        return np.asarray(values) if str(values.type) == "float" else values.to_pylist()
    return values if hasattr(values, "dtype") else list(values)


def _table(
    name: str, frame: PythonTable, options: ReadingOptions, labels: Collection[str]
) -> InputTable:
    """In the columns that `labels` names, True and False are labels, and not 1 and 0."""
    if len(frame.series) > MOST_COLUMNS:
        raise InputError(f"The table is over the limit of {MOST_COLUMNS:,} columns.")
    fields, row_names = [], _row_names(frame)
    lines = cast(Sequence[int], row_names or range(1, len(frame.columns[0].values) + 1))
    typed_field = partial(Field, mark=DecimalMark.POINT, is_exact=True, is_indexed=bool(row_names))
    for place, (called, series) in enumerate(zip(_names(frame), frame.series, strict=True)):
        purpose = _purpose(series, frame)
        if purpose is Purpose.FEATURE and options.features is None:
            refuse_durations(called, islice(series.values, FEW_ROWS))
        cells, content = cells_of(called, series.values, holds_labels=called in labels)
        fields.append(typed_field(place, called, series.header, cells, lines, content, purpose))
    if row_names and not frame.names:
        options = replace(options, row_names=("Index", row_names))
    return InputTable(name, None, options, ",", fields, [], frame=frame)


def _row_names(frame: PythonTable) -> Cells | None:
    """Any index names the rows, apart from the one that pandas gives by default."""
    index = frame.row_index
    if frame.names:
        return ValueCells(np.fromiter(frame.names.values, object))
    if index is None or (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1):
        return None
    return ValueCells(np.asarray(index))


def _purpose(series: Series, frame: PythonTable) -> Purpose | None:
    if series is frame.names:
        return Purpose.NAMES
    if frame.target is None:
        return None
    return Purpose.TARGET if series is frame.target else Purpose.FEATURE


def _names(frame: PythonTable) -> list[str]:
    names: dict[str, None] = {}
    for number, series in enumerate(frame.series, start=1):
        name = series.header or f"x{number - bool(frame.names)}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)
