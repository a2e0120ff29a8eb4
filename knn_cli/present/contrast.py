"""Colours for a projector, which washes out anything faint."""

from functools import cache

from rich.color import Color, blend_rgb
from rich.style import Style

BLACK, WHITE = Color.parse("#000000"), Color.parse("#ffffff")
TOWARD_INK, TOWARD_PAPER = 0.3, 0.25


@cache
def projected(look: Style | None, *, dark: bool) -> Style:
    """Text is never dim, and colours are pushed away from the background.

    A dim colour is a region's hatching, which must stay behind the rows.
    """
    ink, paper = (WHITE, BLACK) if dark else (BLACK, WHITE)
    look = look or Style()
    if look.color:
        toward, share = (paper, TOWARD_PAPER) if look.dim else (ink, TOWARD_INK)
        ink = Color.from_triplet(
            blend_rgb(look.color.get_truecolor(), toward.get_truecolor(), share)
        )
    return Style(color=ink, bgcolor=paper, bold=look.bold, reverse=look.reverse)
