"""Tables as CSV that is safe to open in a spreadsheet, predictions among them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import TypeVar

from knn_cli.frozen import frozen
from knn_cli.render.characters import visible

STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
HARMLESS = re.compile(r"\s*[+-]([\d.,]*\d\.?([eE][+-]?\d+)?%?)?\s*")
T = TypeVar("T")


@frozen
class Answered:
    """A table of queries with their predictions.

    `rows` are the positions of the queries that could be answered. If they were asked for,
    `shares` holds each class's share of the vote for each of those.
    """

    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    rows: Sequence[int]
    predictions: Sequence[str | float]
    ties: Sequence[bool]
    shares: Mapping[str, Sequence[float]] = field(default_factory=dict)

    def texts(self) -> dict[str, Sequence[str]]:
        """The added columns, for the queries that could be answered."""
        return {
            "prediction": [
                prediction if isinstance(prediction, str) else f"{prediction:.15g}"
                for prediction in self.predictions
            ],
            "tie": ["true" if tie else "false" for tie in self.ties],
            **{f"probability_{label}": _as_texts(shares) for label, shares in self.shares.items()},
        }

    def as_csv(self, for_terminal: bool) -> str:
        added = self.texts()
        columns = [*self.columns, *(self.in_place(column, "") for column in added.values())]
        clashes = added.keys() & self.header
        header = [*(self._renamed([*added]) if clashes else self.header), *added]
        return as_csv(header, columns, for_terminal=for_terminal)

    def as_records(self) -> list[dict[str, object]]:
        added: dict[str, Sequence[object]] = {"prediction": self.predictions, "tie": self.ties}
        if self.shares:
            by_query = zip(*self.shares.values(), strict=True)
            added["probabilities"] = [
                dict(zip(self.shares, shares, strict=True)) for shares in by_query
            ]
        columns = [*self.columns, *(self.in_place(column, None) for column in added.values())]
        keys = [*self._renamed([*added]), *added]
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

    def in_place(self, values: Sequence[T], blank: T) -> Sequence[T]:
        """With a blank for each query that couldn't be answered."""
        if len(values) == len(self.columns[0]):
            return values
        column = [blank] * len(self.columns[0])
        for row, value in zip(self.rows, values, strict=True):
            column[row] = value
        return column

    def _renamed(self, added: Sequence[str]) -> list[str]:
        """A name that is taken gets a number, so that no column hides another."""
        keys: dict[str, None] = {}
        for name in self.header:
            key, copy = name, 1
            while key in keys or key in added:
                key, copy = f"{name}.{copy}", copy + 1
            keys[key] = None
        return [*keys]


def as_csv(header: Sequence[str], columns: Sequence[Sequence[str]], *, for_terminal: bool) -> str:
    safe = [
        _safe([name, *cells], for_terminal) for name, cells in zip(header, columns, strict=True)
    ]
    plain = "\n".join(map(",".join, zip(*safe, strict=True))) + "\n"
    # Joining is several times faster than the csv module, and enough if no cell needs quotes.
    if '"' not in plain and plain.count(",") + plain.count("\n") == len(safe) * len(safe[0]):
        return plain
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*safe, strict=True))
    return text.getvalue()


def _safe(cells: list[str], for_terminal: bool) -> list[str]:
    """One look at the whole column spares most columns a look at each cell."""
    whole = "".join(cells)
    if for_terminal and not whole.isprintable():
        cells = [visible(cell) for cell in cells]
    if any(sign in whole for sign in "=+-@＝＋－＠\t\r"):
        return [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
    return cells


def _is_formula(cell: str) -> bool:
    return bool(STARTS_A_FORMULA.match(cell)) and not HARMLESS.fullmatch(cell)


def _as_texts(shares: Sequence[float]) -> list[str]:
    """Most shares are one of a few fractions, so each is written only once."""
    texts = {share: f"{share:.15g}" for share in set(shares)}
    return [*map(texts.__getitem__, shares)]
