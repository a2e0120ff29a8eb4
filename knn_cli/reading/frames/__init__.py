"""Tables that are already in Python. They keep their types, so nothing is guessed from text."""

from collections.abc import Iterable
from typing import Any, TypeGuard


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Anything that holds several values. A NumPy scalar holds one."""
    return (
        isinstance(value, Iterable)
        and not isinstance(value, str | bytes)
        and getattr(value, "ndim", 1) > 0
    )


def row_index_of(table: object) -> Any:
    """pandas' index, if the table came with one."""
    return getattr(getattr(table, "frame", None), "row_index", None)
