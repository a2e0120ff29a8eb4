"""The columns of a frame, an array, a list of rows or of dicts, or `(X, y)`.

pandas and polars are known by what their objects can do, so neither is ever imported.
"""

from collections.abc import Mapping, Sized
from typing import Any, NamedTuple

from knn_cli.errors import InputError, setting
from knn_cli.reading.frames import is_list
from knn_cli.words import counted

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
        return [one for one in (self.names, *self.columns, self.target) if one]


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
    sizes = {len(one.values): one for one in frame.series if one is not frame.names}
    if len(sizes) > 1:
        (size, one), (other_size, other), *_ = sizes.items()
        raise InputError(
            f"{one.header or 'X'} has {counted(size, 'row')}, but {other.header} has "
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
