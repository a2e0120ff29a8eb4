"""Columns as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence

from knn_cli.render.characters import visible

STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
HARMLESS = re.compile(r"\s*[+-]([\d.,]*\d\.?([eE][+-]?\d+)?%?)?\s*")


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
