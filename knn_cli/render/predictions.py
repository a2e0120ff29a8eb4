"""A table of queries with their predictions added, one row out for each row in."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from knn_cli.render.spreadsheet import as_csv

ADDED = ("prediction", "tie")


class Answered(NamedTuple):
    """`rows` are the places of the queries that could be answered."""

    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    rows: Sequence[int]
    predictions: Sequence[str | float]
    ties: Sequence[bool]

    def as_csv(self, for_terminal: bool) -> str:
        predictions = [one if isinstance(one, str) else f"{one:.15g}" for one in self.predictions]
        ties = ["true" if tie else "false" for tie in self.ties]
        columns = [*self.columns, self._in_place(predictions, ""), self._in_place(ties, "")]
        header = self._keys() if set(ADDED) & set(self.header) else [*self.header, *ADDED]
        return as_csv(header, columns, for_terminal=for_terminal)

    def as_records(self) -> list[dict[str, Any]]:
        columns = [
            *self.columns,
            self._in_place(self.predictions, None),
            self._in_place(self.ties, None),
        ]
        keys = self._keys()
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

    def _in_place(self, values: Sequence[Any], blank: str | None) -> Sequence[Any]:
        if len(values) == len(self.columns[0]):
            return values
        column = [blank] * len(self.columns[0])
        for row, value in zip(self.rows, values, strict=True):
            column[row] = value
        return column

    def _keys(self) -> list[str]:
        """A name that is taken gets a number, so that no column hides another."""
        keys: dict[str, None] = {}
        for name in self.header:
            key, copy = name, 1
            while key in keys or key in ADDED:
                key, copy = f"{name}.{copy}", copy + 1
            keys[key] = None
        return [*keys, *ADDED]
