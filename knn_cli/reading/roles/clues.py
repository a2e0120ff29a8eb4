"""What the options, the query and the headers already say about the columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.table import Table
from knn_cli.reading.query.typed import Typed
from knn_cli.reading.roles.names import (
    check_once_each,
    find_columns,
    is_named_like_a_row,
    is_named_like_counter,
    is_named_like_id,
    is_named_like_target,
)

# Up to this many rows, a table is small enough for coincidences: a count, or all-different labels.
FEW_ROWS = 20


@dataclass(frozen=True)
class Clues:
    """`values` are a positional query's; `named` are the columns that a named query gives."""

    table: Table
    values: Sequence[str] | None = None
    named: Sequence[Field] | None = None
    needs_target: bool = False

    @cached_property
    def stated_target(self) -> Field | None:
        target = self.table.options.target
        return None if target is None else self.table.find(target)

    @cached_property
    def stated_features(self) -> list[Field]:
        features = self.table.options.features
        if features is None:
            return sorted(self.named or [], key=lambda field: field.index)
        return [self.table.fields[i] for i in find_columns(self.table.names, features)]

    @cached_property
    def id(self) -> Field | None:
        if self.table.options.id is not None:
            return self.table.find(self.table.options.id)
        first, *others = self.table.fields
        if first is self.stated_target or first in self.stated_features or not others:
            return None
        return first if _is_headed_like_id(first) or self._numbers_the_rows(first, others) else None

    def _numbers_the_rows(self, first: Field, others: Sequence[Field]) -> bool:
        """A short count, or one beside a single column, may be a feature: it needs more signs."""
        if len(others) < 2 or not counts_up(first):
            return False
        if len(first.cells) > FEW_ROWS or first.cells[0].endswith("."):
            return True
        is_in_query = self.values is not None and len(self.values) >= len(others)
        is_bare = first.header is None and len(others) > 2 and len(first.cells) > 4
        return not is_in_query and (is_bare or is_named_like_a_row(first.name))

    @cached_property
    def usable(self) -> list[Field]:
        """The columns that could be a feature or the target."""
        return [field for field in self.table.fields if field is not self.id and _is_usable(field)]

    @cached_property
    def candidates(self) -> list[Field]:
        """The columns that could be the target."""
        return [field for field in self.usable if field not in self.stated_features]

    def row_names(self, target: Field | None) -> Field | None:
        texts = (f for f in self.table.fields if f is not target and f not in self.stated_features)
        return self.id or next((f for f in texts if could_name_rows(f)), None)


def clues_from(table: Table, typed: Typed | None, needs_target: bool) -> Clues:
    if typed is None or typed.names is None:
        return Clues(table, typed.values if typed else None, None, needs_target)
    named = [table.find(name) for name in typed.names]
    check_once_each(table.names, [field.index for field in named])
    return Clues(table, None, named, needs_target)


def _is_usable(field: Field) -> bool:
    return is_named_like_target(field.name) or not (field.is_empty or is_named_like_id(field.name))


def _is_headed_like_id(field: Field) -> bool:
    header = field.header
    return header is not None and (is_named_like_id(header) or is_named_like_counter(header))


def counts_up(field: Field) -> bool:
    cells = field.cells
    rows = (*range(min(FEW_ROWS, len(cells))), len(cells) - 1)
    return len(cells) > 3 and any(
        all(cells[row].removesuffix(".") == str(row + first) for row in rows) for first in (0, 1)
    )


def could_name_rows(field: Field) -> bool:
    return is_named_like_id(field.name) or (not field.holds_numbers and field.is_nearly_unique)
