"""Which characters reach the reader: nothing that acts, and only ASCII if that was asked for."""

import re

from knn_cli.maths.expression import ASCII_SIGNS

# Control codes would move the cursor, and direction overrides would reorder the digits near them.
# It is left uncompiled, since most runs never need it.
ACTIVE = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
BARE_ROOT = re.compile(r"√([\d.]*\d)")


def visible(text: str) -> str:
    """With each character that would act replaced by its code, such as `\\x1b`."""
    return text if text.isprintable() else re.sub(ACTIVE, lambda found: ascii(found[0])[1:-1], text)


def in_ascii(text: str) -> str:
    """Prose with its signs in ASCII. Words, in whatever script, stay as they are."""
    return text if text.isascii() else BARE_ROOT.sub(r"√(\1)", text).translate(ASCII_SIGNS)
