"""Frozen dataclasses that are quick to define.

`@dataclass(frozen=True)` compiles six methods for each class, a quarter of a small run in all.
Here only `__init__` is compiled and the rest are shared. It is mypy that refuses an assignment.
"""

from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Two are equal if their fields are."""
    made: Any = frozen_by_identity(cls)
    values = attrgetter("__class__", *(member.name for member in fields(made) if member.compare))
    made.__eq__ = lambda self, other: type(self) is type(other) and values(self) == values(other)
    made.__hash__ = lambda self: hash(values(self))
    return cls


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def frozen_by_identity(cls: type[T]) -> type[T]:
    """For what is too large to compare, such as a table."""
    # Without a docstring, `dataclass` would work one out from the signature.
    cls.__doc__ = cls.__doc__ or cls.__name__
    made: Any = dataclass(cls, eq=False, repr=False)
    made.__repr__ = _shown
    return cls


def _shown(self: Any) -> str:
    parts = (
        f"{member.name}={getattr(self, member.name)!r}" for member in fields(self) if member.repr
    )
    return f"{type(self).__name__}({', '.join(parts)})"
