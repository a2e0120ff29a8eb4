"""Tables as CSV that is safe to open in a spreadsheet, predictions among them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from knn_cli.frozen import frozen
from knn_cli.render.characters import visible

# A spreadsheet would run a cell that starts like a formula. A signed number is harmless.
HARMLESS = r"\s*[+-]([\d.,]*\d\.?([eE][+-]?\d+)?%?)?\s*\Z"
FORMULA = re.compile(rf"(?!{HARMLESS})(\s*[=+\-@＝＋－＠]|[\t\r])")


@frozen
class Answered:
    """A table of queries with their predictions.

    A query that couldn't be answered has None in each added column. If they were asked for,
    `shares` holds each class's share of the vote.
    """

    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    predictions: Sequence[str | float | None]
    ties: Sequence[bool | None]
    shares: Mapping[str, Sequence[float | None]]

    @property
    def added(self) -> dict[str, Sequence[object]]:
        shares = {f"probability_{label}": column for label, column in self.shares.items()}
        return {"prediction": self.predictions, "tie": self.ties, **shares}

    def as_csv(self, for_terminal: bool) -> str:
        added = self.added
        header = self._renamed([*added]) if added.keys() & self.header else self.header
        columns = [*self.columns, *map(as_texts, added.values())]
        return as_csv([*header, *added], columns, for_terminal=for_terminal)

    def as_records(self) -> list[dict[str, object]]:
        added: dict[str, Sequence[object]] = {"prediction": self.predictions, "tie": self.ties}
        if self.shares:
            added["probabilities"] = [
                None if None in shares else dict(zip(self.shares, shares, strict=True))
                for shares in zip(*self.shares.values(), strict=True)
            ]
        keys, columns = [*self._renamed([*added]), *added], [*self.columns, *added.values()]
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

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
    headed = zip(header, columns, strict=True)
    safe = [_safe([name, *cells], for_terminal) for name, cells in headed]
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
        return [f"'{cell}" if FORMULA.match(cell) else cell for cell in cells]
    return cells


def as_texts(column: Sequence[object]) -> list[str]:
    """Most added columns hold only a few different values, so each is written only once."""
    texts = {value: _text(value) for value in set(column)}
    return [*map(texts.__getitem__, column)]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else value if isinstance(value, str) else f"{value:.15g}"
