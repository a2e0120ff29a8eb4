"""Fonts that can draw a user's labels. matplotlib's own has no Hindi or Chinese."""

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

BUILT_IN = "DejaVu Sans"


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The installed families that cover this text, and any characters that none of them has."""
    families = [BUILT_IN]
    missing = _not_in(font_manager.findfont(BUILT_IN), set(text))
    entries = sorted(
        font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)
    )
    for entry in entries:
        if not missing:
            break
        # Last Resort claims every character, and draws a box for each.
        if entry.name not in families and entry.weight == 400 and "Last Resort" not in entry.name:
            left = _not_in(entry.fname, missing)
            if left != missing:
                families.append(entry.name)
            missing = left
    return families, missing


def _not_in(path: str, characters: set[str]) -> set[str]:
    font = FT2Font(str(path))
    return {
        sign for sign in characters if sign.isprintable() and not font.get_char_index(ord(sign))
    }
