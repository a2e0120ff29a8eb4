"""A frame, an array, a list of rows or of dicts, or `(X, y)`, as an InputTable.

pandas and polars are known by what their objects can do, so neither is ever imported.
"""

from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import replace
from typing import Any, NamedTuple

from knn_cli.errors import InputError, setting
from knn_cli.reading.cells.fields import Content, Field, Purpose
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.frames import is_list
from knn_cli.reading.frames.series import ValueCells, cells_of, order_of
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.limits import MOST_COLUMNS
from knn_cli.reading.roles.names import columns_called, find_column, is_named_like_target
from knn_cli.words import counted, listed

KINDS = "a path, a bundled table's name, a frame, a list of rows or of dicts, or (X, y)"


class Series(NamedTuple):
    """`values` are a list, an array, or a pandas or polars series."""

    header: str | None
    values: Any


class PythonTable(NamedTuple):
    """With a `target` of its own, every one of the `columns` is a feature."""

    columns: list[Series]
    names: Series | None = None
    target: Series | None = None

    @property
    def series(self) -> list[Series]:
        return [series for series in (self.names, *self.columns, self.target) if series]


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
        for place, (name, series) in enumerate(zip(names, frame.series, strict=True))
        if len(words := order_of(series.values)) > 1
        and not (place in stated or series is frame.names or could_be_target(name))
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
    check_all_of_x(table, [series.header for series in frame.columns], f"Each of {name}")
    texts = {field.name for field in table.fields if not field.holds_numbers}
    if frame.target and (targets := [f for f in table.fields if f.purpose is Purpose.TARGET]):
        header = targets[0].name if frame.columns[0].header and table.has_header else None
        frame = frame._replace(target=frame.target._replace(header=header))
    target = _names(frame)[-1] if frame.target else None
    # An index names the rows, and must not be matched by position as one of their values.
    frame = frame if frame.columns[0].header and table.has_header else frame._replace(names=None)
    return _table(name, frame, ReadingOptions(), lambda column: column in (*texts, target))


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


def own_labels(target: Field) -> Mapping[str, Any]:
    """Each class as the caller's table holds it, such as 1 or True, by its text."""
    return target.cells.value_of_text if isinstance(target.cells, ValueCells) else {}


def is_flat(data: Any) -> bool:
    """A list, an array or a series of single values."""
    if hasattr(data, "columns") or isinstance(data, Mapping) or not is_list(data):
        return False
    return isinstance(data, Sized) and len(data) > 0 and not is_list(next(iter(data)))


def frame_of(data: Any, header: bool | None = None) -> PythonTable:
    if isinstance(data, tuple) and len(data) == 2 and all(map(is_list, data)):
        frame = _frame(data[0], header=False)._replace(target=_target(data[1]))
    else:
        frame = _frame(data, header)
    sizes = {len(series.values): series for series in frame.series if series is not frame.names}
    if len(sizes) > 1:
        (size, first), (other_size, other), *_ = sizes.items()
        raise InputError(
            f"{first.header or 'X'} has {counted(size, 'row')}, but {other.header} has "
            f"{other_size:,}. Give each row a value in every column."
        )
    if not frame.columns or 0 in sizes:
        raise InputError("The table is empty.")
    return frame


def _frame(data: Any, header: bool | None) -> PythonTable:
    if hasattr(data, "iloc"):
        return _from_pandas(data if data.ndim == 2 else data.to_frame(data.name or "x"))
    if hasattr(data, "get_columns"):
        return PythonTable([Series(column.name, column) for column in data.get_columns()])
    if names := getattr(getattr(data, "dtype", None), "names", None):
        return PythonTable([Series(name, data[name]) for name in names])
    if isinstance(data, Mapping) and all(map(is_list, data.values())):
        return PythonTable([Series(str(name), _sized(values)) for name, values in data.items()])
    if hasattr(data, "__array__") and len(data.shape) == 2 and data.dtype.kind in "biuf":
        return PythonTable([Series(None, column) for column in data.__array__().T])
    if not is_list(data) or isinstance(data, Mapping) or hasattr(data, "toarray"):
        raise InputError(f"A table is {KINDS}. It can't be of the type {type(data).__name__}.")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in data]
    if rows and all(isinstance(row, Mapping) for row in rows):
        keys = dict.fromkeys(name for row in rows for name in row)
        return PythonTable([Series(str(name), [row.get(name) for row in rows]) for name in keys])
    return _from_rows([list(row) if is_list(row) else [row] for row in rows], header)


def _from_pandas(frame: Any) -> PythonTable:
    # Columns that are only numbered have no names of their own.
    is_bare = list(frame.columns) == list(range(frame.shape[1]))
    columns = [Series(None if is_bare else str(name), values) for name, values in frame.items()]
    index = frame.index
    if index.nlevels > 1:
        names = [" ".join(map(str, parts)) for parts in index]
        return PythonTable(columns, Series(" ".join(filter(None, index.names)) or "Row", names))
    names_rows = index.name is not None or index.dtype.kind not in "iu"
    return PythonTable(columns, Series(str(index.name or "Row"), index) if names_rows else None)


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
    return Series(str(getattr(y, "name", None) or "y"), _sized(y))


def _sized(values: Any) -> Any:
    return values if hasattr(values, "dtype") else list(values)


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
    for place, (called, series) in enumerate(zip(_names(frame), frame.series, strict=True)):
        cells, holds_numbers = cells_of(called, series.values, holds_labels=holds_labels(called))
        content = Content.NUMBERS if holds_numbers else Content.TEXT
        field = Field(place, called, series.header, cells, range(1, len(cells) + 1), content)
        purpose = _purpose(series, frame)
        fields.append(replace(field, purpose=purpose, mark=DecimalMark.POINT, is_exact=True))
    return InputTable(name, None, options, ",", fields, [])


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
