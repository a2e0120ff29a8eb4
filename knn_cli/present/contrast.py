"""Colours for a projector, which washes out anything faint."""

from functools import cache

from rich.color import Color, blend_rgb
from rich.style import Style

BLACK, WHITE = Color.parse("#000000"), Color.parse("#ffffff")
TOWARD_INK = 0.3


@cache
def projected(look: Style | None, *, dark: bool) -> Style:
    """Never dim, and with every colour pushed away from the background."""
    ink, paper = (WHITE, BLACK) if dark else (BLACK, WHITE)
    look = look or Style()
    if look.color:
        ink = Color.from_triplet(
            blend_rgb(look.color.get_truecolor(), ink.get_truecolor(), TOWARD_INK)
        )
    return Style(color=ink, bgcolor=paper, bold=look.bold, reverse=look.reverse)
