"""The answer in letters that the back row can read."""

import textwrap

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.lesson.blocks import Span
from knn_cli.render import palette
from knn_cli.render.characters import in_ascii
from knn_cli.render.terminal.pen import Line, Pen, indented, style

FONT = ImageFont.load_default_imagefont()
LETTER_WIDTH, LETTER_HEIGHT = 6, 12
# A character is two pixels, one above the other: neither, the top, the bottom, or both.
HALVES, ASCII_HALVES = " ▀▄█", ' "o#'


def banner(value: Span, pen: Pen, width: int, height: int) -> list[Line]:
    colour = palette.ACCENT if value.class_index is None else palette.colour(value.class_index)
    rows = _large(in_ascii(value.text), pen, width, height) or _boxed(
        pen.clean(value.text), pen, width
    )
    margin = (width - max(map(cell_len, rows), default=0)) // 2
    return [[], *indented(([Segment(row, style(f"bold {colour}"))] for row in rows), margin), []]


def _large(text: str, pen: Pen, width: int, height: int) -> list[str]:
    """Nothing, if the text can't fit, or the small built-in font lacks one of its letters."""
    if not (text.isprintable() and all(ord(letter) < 256 for letter in text)):
        return []
    for zoom in (3, 2, 1):
        letters = max(width // (LETTER_WIDTH * zoom), 1)
        lines = textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=False)
        if (
            lines
            and max(map(len, lines)) <= letters
            and len(lines) * LETTER_HEIGHT * zoom <= 2 * height
        ):
            return [
                row
                for line in lines
                for row in _pixels(line.center(max(map(len, lines))), zoom, pen)
            ]
    return []


def _pixels(text: str, zoom: int, pen: Pen) -> list[str]:
    image = Image.new("L", (LETTER_WIDTH * len(text), LETTER_HEIGHT))
    ImageDraw.Draw(image).text((0, 0), text, fill=1, font=FONT)
    across = image.width * zoom
    pixels = image.resize((across, image.height * zoom), Image.Resampling.NEAREST).tobytes()
    halves = ASCII_HALVES if pen.ascii else HALVES
    rows = [
        "".join(halves[pixels[at] + 2 * pixels[at + across]] for at in range(start, start + across))
        for start in range(0, len(pixels), 2 * across)
    ]
    inked = [at for at, row in enumerate(rows) if row.strip()] or [0]
    return rows[inked[0] : inked[-1] + 2]


def _boxed(text: str, pen: Pen, width: int) -> list[str]:
    size, ink = cell_len(text) + 8, "#" if pen.ascii else "█"
    if size + 4 > width:
        return []
    blank = f"{ink * 2}{' ' * size}{ink * 2}"
    return [ink * (size + 4), blank, f"{ink * 2}    {text}    {ink * 2}", blank, ink * (size + 4)]
