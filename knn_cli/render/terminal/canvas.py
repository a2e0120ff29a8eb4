"""A grid of character cells, with thin lines drawn in braille dots."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.figure import Spot, Window, between
from knn_cli.render.terminal.pen import Line, style

# A cell holds 2 by 4 dots, and is twice as high as it is wide, so the dots are evenly spaced.
DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
BRAILLE = 0x2800
# What falls on the edge between two cells must always go the same way, whatever the rounding.
HAIR = 1e-9
Place = tuple[int, int]


class Canvas:
    def __init__(self, window: Window, columns: int, rows: int, *, ascii: bool) -> None:
        self.window, self.columns, self.rows, self.ascii = window, columns, rows, ascii
        self.size = columns, rows
        self.cells = [[(" ", "none")] * columns for _ in range(rows)]
        self.dots: dict[Place, int] = {}

    def position(self, spot: Spot) -> Spot:
        """In cells from the top left, with the fraction kept."""
        return self.window.position(spot, self.size)

    def place(self, spot: Spot) -> Place:
        across, down = (math.floor(length + HAIR) for length in self.position(spot))
        return min(across, self.columns - 1), min(down, self.rows - 1)

    def write(self, place: Place, text: str, look: str) -> None:
        column, row = place
        size = cell_len(text)
        if size and 0 <= row < self.rows and 0 <= column <= self.columns - size:
            self.cells[row][column : column + size] = [(text, look)] + [("", look)] * (size - 1)

    def is_clear(self, place: Place) -> bool:
        """Whether this cell and those beside it are empty."""
        column, row = place
        return all(text == " " for text, _ in self.cells[row][max(column - 1, 0) : column + 2])

    def trace(self, spots: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """A line through the spots, with a dot for each dash in `pattern`."""
        self.join([self.position(spot) for spot in spots], look, pattern, letter)

    def join(self, path: Sequence[Spot], look: str, pattern: str = "-", letter: str = "") -> None:
        """The same, through positions. In ASCII each cell gets `letter`, or one for the slope."""
        edges, walked = Window(0, self.columns, 0, self.rows), 0.0
        for start, end in pairwise(path):
            length = math.hypot((end[0] - start[0]) * 2, (end[1] - start[1]) * 4)
            # A line may run a million cells off the canvas.
            first, last = edges.part_inside(start, end) or (0, 0)
            for step in range(
                math.ceil(walked + first * length), math.ceil(walked + last * length)
            ):
                if pattern[step % len(pattern)] == "-":
                    x, y = between(start, end, (step - walked) / length)
                    self._dot(x, y, look, letter or _slope_letter(start, end))
            walked = (walked + length) % len(pattern)

    def _dot(self, x: float, y: float, look: str, letter: str) -> None:
        x, y = x + HAIR, y + HAIR
        place = math.floor(x), math.floor(y)
        self.dots[place] = self.dots.get(place, 0) | DOT_BITS[int(x * 2) % 2][int(y * 4) % 4]
        self.write(place, letter if self.ascii else chr(BRAILLE + self.dots[place]), look)

    def lines(self) -> list[Line]:
        return [
            [
                Segment("".join(text for text, _ in run), style(look))
                for look, run in groupby(row, key=lambda cell: cell[1])
            ]
            for row in self.cells
        ]


def _slope_letter(start: Spot, end: Spot) -> str:
    angle = math.atan2((start[1] - end[1]) * 2, end[0] - start[0])
    return "-/|\\"[round(angle / math.pi * 4) % 4]
