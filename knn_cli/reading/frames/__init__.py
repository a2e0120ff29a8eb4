"""Tables that are already in Python. They keep their types, so nothing is guessed from text.

Every job imports this file, so it holds only what needs no NumPy: the records, and single values.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from numbers import Number
from typing import Any, NamedTuple, TypeGuard

from knn_cli.errors import InputError


class Series(NamedTuple):
    """`values` are a list, an array, or a pandas or polars series."""

    header: str | None
    values: Any


class PythonTable(NamedTuple):
    """With a `target` of its own, every one of the `columns` is a feature.

    `row_index` is pandas' index. If it has a name, or isn't whole numbers, it is also the first
    column, `names`.
    """

    columns: list[Series]
    names: Series | None = None
    target: Series | None = None
    row_index: Any = None

    @property
    def series(self) -> list[Series]:
        return [series for series in (self.names, *self.columns, self.target) if series]


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Anything that holds several values. A NumPy scalar holds one."""
    return (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    )


def is_null(value: object) -> bool:
    """None, NaN, NumPy's `masked`, and pandas' NA and NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return True
    return isinstance(value, Number) and value != value


def is_bool(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")


def refuse_durations(name: str, values: Iterable[object]) -> None:
    """As text, one hour would be just as far from two hours as from a week."""
    if any(isinstance(plain(value), timedelta) for value in values):
        raise InputError(
            f"{name} holds a length of time, and a distance needs a number. Give it in one unit, "
            "as .dt.total_seconds() does."
        )


def plain(value: Any) -> Any:
    """NumPy's times as Python's own, so that one time has one text, and any gap as None."""
    if (kind := type(value).__name__) in ("datetime64", "timedelta64"):
        return value.astype(f"{kind}[us]").item()
    return None if is_null(value) else value


def name_of(label: object) -> str:
    """A row's name, from its label in the index. A MultiIndex has a part for each level."""
    return " ".join(map(text_of, label)) if isinstance(label, tuple) else text_of(label)


def text_of(value: object) -> str:
    """A float is the decimal that it prints as, 2.0 is 2, and a gap is empty."""
    if type(value) is str:
        return value
    if (value := plain(value)) is None:
        return ""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    text = str(float(value) if isinstance(value, Fraction) else value)
    if not isinstance(value, Number) or isinstance(value, complex) or is_bool(value):
        return text
    # A short exponent is written out, so that a number has one text.
    if "e" in text.lower() and abs(Decimal(text).adjusted()) < 20:
        text = f"{Decimal(text):f}"
    return text.removesuffix(".0")
