"""One colour and one shape for each class, the same in every format."""

from typing import NamedTuple

from knn_cli.lesson.figure import COLOUR_WORDS, Stroke

# The first seven are Okabe and Ito's colour-blind-safe hues. All are moved towards a middle
# lightness, which shows on black and on white.
COLOURS = {
    "blue": "#2a7fd0",
    "orange": "#d55e00",
    "green": "#009e73",
    "pink": "#c263a0",
    "yellow": "#a88400",
    "cyan": "#2b9cb3",
    "grey": "#85858f",
    "red": "#e0243c",
    "purple": "#9157d9",
    "brown": "#96603a",
    "lime": "#62a60a",
    "black": "#55555c",
    "white": "#ababb3",
}
NOTICE = "#b87400"
RIGHT = "#00925f"
WRONG = "#dc4437"
ACCENT = "#7a74dc"
QUIET = "#7d7d7d"
STROKES = {Stroke.SOLID: ACCENT, Stroke.DASHED: COLOURS["orange"], Stroke.DOTTED: QUIET}


class Shape(NamedTuple):
    """As each format writes it. `hatch` fills a class's region where there may be no colour."""

    symbol: str
    ascii: str
    hatch: str
    matplotlib: str
    tex: str


SHAPES = (
    Shape("●", "o", ".", "o", r"\mbox{\Large$\bullet$}"),
    Shape("▲", "^", "/", "^", r"\blacktriangle"),
    Shape("■", "#", "~", "s", r"\blacksquare"),
    Shape("◆", "%", "\\", "D", r"\blacklozenge"),
    Shape("▼", "v", ":", "v", r"\blacktriangledown"),
    Shape("★", "*", "-", "*", r"\bigstar"),
    Shape("✚", "+", "'", "P", r"\boldsymbol{+}"),
    Shape("×", "x", "=", "X", r"\boldsymbol{\times}"),
    Shape("◄", "<", ",", "<", r"\blacktriangleleft"),
    Shape("►", ">", "!", ">", r"\blacktriangleright"),
    Shape("○", "@", "_", "h", r"\circledcirc"),
    Shape("◊", "&", '"', "d", r"\lozenge"),
)


def colour(class_index: int | None) -> str:
    return QUIET if class_index is None else COLOURS[COLOUR_WORDS[class_index % len(COLOURS)]]


def shape(class_index: int | None) -> Shape:
    return SHAPES[(class_index or 0) % len(SHAPES)]
