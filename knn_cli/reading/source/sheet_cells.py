"""A sheet's cells as text. A number cell is that number, whatever the text cells around it hold."""

import re

from python_calamine import CellError

from knn_cli.reading.cells.numbers import DecimalMark, are_mostly_numbers, is_number, marks_for

_SWAPPED = str.maketrans(",.", ".,")


def as_shown(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits: its 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}"
    if isinstance(cell, CellError):
        return cell.value
    return re.sub(r"[\r\n\0]+", " ", str(cell))


def unify_marks(rows: list[list[object]], stated: str | None) -> DecimalMark | None:
    """Gives numbers that were typed as text, such as 4,5, the point that number cells have.

    With no fractions in number cells, nothing can be confused, and the text is left to the rules.
    """
    cells = [row for row in rows if row]
    if not any(isinstance(cell, float) and cell % 1 for row in cells for cell in row):
        return None
    typed = []
    for place, column in enumerate(zip(*cells, strict=True)):
        texts = {row: cell.strip() for row, cell in enumerate(column) if isinstance(cell, str)}
        numbers = {row: text for row, text in texts.items() if is_number(text)}
        filled = len(column) - list(texts.values()).count("")
        if are_mostly_numbers(len(column) - len(texts) + len(numbers), filled):
            typed += [(row, place, text, marks_for(text)) for row, text in numbers.items()]
    shown = {marks[0] for *_, marks in typed if len(marks) == 1}
    uses_commas = stated == DecimalMark.COMMA if stated else shown == {DecimalMark.COMMA}
    for row, place, text, marks in typed:
        if DecimalMark.COMMA in marks and (uses_commas or len(marks) == 1):
            cells[row][place] = text.translate(_SWAPPED)
    return DecimalMark.POINT
