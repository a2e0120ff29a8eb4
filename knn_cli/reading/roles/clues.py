"""What the options, the query and the headers already say about the columns."""

import re
from collections.abc import Sequence
from functools import cached_property

from knn_cli.columns import NumberColumn
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field, Purpose
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.query.typed import Typed
from knn_cli.reading.roles.distance_tables import (
    Matrix,
    columns_named_like_distance,
    find_matrix,
    matrix_columns,
)
from knn_cli.reading.roles.ids import FEW_ROWS, could_name_rows, counts_rows, is_id
from knn_cli.reading.roles.names import (
    check_once_each,
    find_columns,
    is_named_like_a_row,
    is_named_like_counter,
    is_named_like_target,
)


@frozen
class Clues:
    """`values` are a positional query's; `named` are the columns that a named query gives."""

    table: InputTable
    values: Sequence[str] | None = None
    named: Sequence[Field] | None = None
    needs_target: bool = False

    @cached_property
    def matrix(self) -> Matrix | None:
        return find_matrix(self.table)

    @cached_property
    def matrix_columns(self) -> list[NumberColumn]:
        return matrix_columns(self.table, self.matrix) if self.matrix else []

    @property
    def diet(self) -> Diet:
        return Diet.DISTANCES if self.matrix else self.table.options.diet

    @cached_property
    def stated_target(self) -> Field | None:
        options = self.table.options
        if options.target is not None:
            return self.table.find(options.target)
        declared = self._declared(Purpose.TARGET)
        return None if options.no_target or declared in self.stated_features else declared

    @cached_property
    def stated_features(self) -> list[Field]:
        table = self.table
        if table.options.features is not None:
            return [table.fields[i] for i in find_columns(table.names, table.options.features)]
        if self.matrix:
            return list(self.matrix.columns.values())
        if self.diet is Diet.DISTANCES:
            return columns_named_like_distance(table)
        return sorted(self.named or [], key=lambda field: field.index)

    @cached_property
    def id(self) -> Field | None:
        if self.table.options.id is not None:
            return self.table.find(self.table.options.id)
        if self.matrix:
            return self.matrix.names
        first, *others = self.table.fields
        names = self._declared(Purpose.NAMES)
        if names is None and others and first.purpose is None and not self.table.words(first):
            is_counter = first.header is not None and is_named_like_counter(first.header)
            names = first if is_counter or is_id(first) or self._numbers_the_rows(first) else None
        return None if names is self.stated_target or names in self.stated_features else names

    def _declared(self, purpose: Purpose) -> Field | None:
        return next((field for field in self.table.fields if field.purpose is purpose), None)

    def _numbers_the_rows(self, first: Field) -> bool:
        """A short count, or one beside a single column, may be a feature: it needs more signs."""
        others = len(self.table.fields) - 1
        if others < 2 or not counts_rows(self.table, first):
            return False
        # Nobody writes a measurement as `1.` or 01, nor gives one row a letter for it.
        is_written_as_a_name = any(
            not cell.isdigit() or re.match(r"0\d", cell) for cell in first.sample
        )
        if len(first.cells) > FEW_ROWS or is_written_as_a_name:
            return True
        is_in_query = self.values is not None and len(self.values) >= others
        is_bare = first.header is None and others > 2 and len(first.cells) > 4
        return not is_in_query and (is_bare or is_named_like_a_row(first.name))

    @cached_property
    def usable(self) -> list[Field]:
        """The columns that could be a feature or the target."""
        return [f for f in self.table.fields if f is not self.id and self._is_usable(f)]

    def _is_usable(self, field: Field) -> bool:
        if field.purpose or self.table.words(field) or is_named_like_target(field.name):
            return True
        holds_class_codes = field is self.table.fields[-1] and not field.is_nearly_unique
        return not field.is_empty and not is_id(field, by_name_only=holds_class_codes)

    @cached_property
    def candidates(self) -> list[Field]:
        """The columns that could be the target."""
        features = set(self.stated_features)
        return [field for field in self.usable if field not in features]

    def is_measured_unasked(self, field: Field) -> bool:
        """Text is otherwise a feature only if the query or the options call for it."""
        is_counted = field.holds_numbers or bool(self.table.words(field))
        return is_counted or field.purpose is not None or self.diet is Diet.MIXED

    def row_names(self, target: Field | None) -> Field | None:
        taken = {target, *self.stated_features}
        free = (
            f for f in self.table.fields if not (f in taken or f.purpose or self.table.words(f))
        )
        return self.id or next(filter(could_name_rows, free), None)


def clues_from(table: InputTable, typed: Typed, needs_target: bool) -> Clues:
    if typed.names is None:
        return Clues(table, typed.values, None, needs_target)
    named = [table.find(name) for name in typed.names]
    check_once_each(table.names, [field.index for field in named])
    return Clues(table, None, named, needs_target)
