"""One colour and one shape for each class, the same in every format."""

from typing import NamedTuple

# Okabe and Ito's colour-blind-safe hues, moved to a middle lightness that shows on black and white.
COLOURS = ("#2a7fd0", "#d55e00", "#009e73", "#c263a0", "#a88400", "#2b9cb3", "#85858f")
NOTICE = "#b87400"
RIGHT = "#00925f"
WRONG = "#dc4437"
ACCENT = "#7a74dc"
QUIET = "#7d7d7d"
MOST_IN_LEGEND = 24


class Shape(NamedTuple):
    """`hatch` fills a class's region where there may be no colour."""

    symbol: str
    ascii: str
    marker: str
    hatch: str


# Twelve shapes and seven colours share no factor, so 84 classes pass before a pair repeats.
SHAPES = (
    Shape("●", "o", "o", "."),
    Shape("▲", "^", "^", "/"),
    Shape("■", "#", "s", "~"),
    Shape("◆", "%", "D", "\\"),
    Shape("▼", "v", "v", ":"),
    Shape("★", "*", "*", "-"),
    Shape("✚", "+", "P", "'"),
    Shape("×", "x", "X", "="),
    Shape("◄", "<", "<", ","),
    Shape("►", ">", ">", "!"),
    Shape("○", "@", "h", "_"),
    Shape("◊", "&", "d", '"'),
)


def colour(class_index: int | None) -> str:
    return QUIET if class_index is None else COLOURS[class_index % len(COLOURS)]


def shape(class_index: int | None) -> Shape:
    return SHAPES[(class_index or 0) % len(SHAPES)]
