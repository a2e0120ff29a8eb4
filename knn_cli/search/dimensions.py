"""One feature of the rows and of the queries, as whole numbers that can be compared."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from knn_cli.columns import Column, NumberColumn, TextColumn, as_list, pick
from knn_cli.frozen import frozen_by_identity


@frozen_by_identity
class Dimension:
    """`place` is among the table's features. A `nominal` one is the same, or differs by 1."""

    place: int
    rows: Column
    queries: Column
    nominal: bool

    @cached_property
    def decimals(self) -> int:
        columns = (self.rows, self.queries)
        return max((one.most_places for one in columns if isinstance(one, NumberColumn)), default=0)

    @cached_property
    def unit(self) -> int:
        """Both sides are counted in steps of 1 / `unit`."""
        return int(10**self.decimals)

    def of_query(self, query: int) -> int | None:
        """None for a gap."""
        column = self.queries
        if column.filled is not None and not column.filled[query]:
            return None
        if isinstance(column, TextColumn):
            return int(column.codes[query])
        return int(int(column.digits[query]) * 10 ** (self.decimals - int(column.places[query])))

    def of_rows(self, rows: Sequence[int]) -> list[int]:
        """0 for a gap."""
        column = self.rows
        if isinstance(column, TextColumn):
            return chosen(column.codes, rows)
        if not is_most_of(column.digits, rows):
            pairs = zip(chosen(column.digits, rows), chosen(column.places, rows), strict=True)
            return [digits * 10 ** (self.decimals - places) for digits, places in pairs]
        steps = chosen(column.steps, rows)
        factor = 10 ** (self.decimals - column.most_places)
        return steps if factor == 1 else [step * factor for step in steps]

    def filled(self, rows: Sequence[int]) -> Sequence[int]:
        """1 for each row that has a value, and 0 for a gap."""
        return [1] * len(rows) if self.rows.filled is None else chosen(self.rows.filled, rows)


def dimension_of(place: int, rows: Column, queries: Column, only_compared: bool) -> Dimension:
    if isinstance(rows, TextColumn) and isinstance(queries, TextColumn):
        if queries.labels != rows.labels:
            code_of = {label: code for code, label in enumerate(rows.labels)}
            codes = [code_of.get(label, -1) for label in queries.labels]
            queries = replace(queries, codes=pick(codes, as_list(queries.codes)))
    elif isinstance(rows, TextColumn) or isinstance(queries, TextColumn):
        if queries.filled is None or any(queries.filled):
            raise TypeError(f"{rows.name} can't compare text with numbers.")
        # A column of nothing but gaps doesn't know what kind it is.
        queries = replace(rows.take([0] * len(queries)), filled=queries.filled)
    return Dimension(place, rows, queries, only_compared or isinstance(rows, TextColumn))


def is_most_of(values: Sequence[object], rows: Sequence[int]) -> bool:
    return 2 * len(rows) >= len(values)


def chosen(values: Sequence[int], rows: Sequence[int]) -> list[int]:
    """`rows` are in rising order, so as many rows as values means all of them."""
    if len(rows) == len(values):
        return as_list(values)
    return as_list(pick(as_list(values) if is_most_of(values, rows) else values, rows))
