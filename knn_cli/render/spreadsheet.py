"""Columns as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence

from knn_cli.render.characters import visible

STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
HARMLESS = re.compile(r"\s*[+-]([\d.,]*\d\.?([eE][+-]?\d+)?%?)?\s*")


def as_csv(header: Sequence[str], columns: Sequence[Sequence[str]], *, for_terminal: bool) -> str:
    def safe(cells: Sequence[str]) -> Sequence[str]:
        cells = list(cells)
        whole = "".join(cells)
        if for_terminal and not whole.isprintable():
            cells = [visible(cell) for cell in cells]
        if any(sign in whole for sign in "=+-@＝＋－＠\t\r"):
            return [f"'{cell}" if _is_formula(cell) else cell for cell in cells]
        return cells

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(safe(header))
    writer.writerows(zip(*map(safe, columns), strict=True))
    return text.getvalue()


def _is_formula(cell: str) -> bool:
    return bool(STARTS_A_FORMULA.match(cell)) and not HARMLESS.fullmatch(cell)
