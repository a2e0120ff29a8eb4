"""A record as JSON text."""

import json
import re
from fractions import Fraction

from knn_cli.render.characters import ACTIVE

LARGEST_FLOAT = 10**300


def as_json(record: object, *, ascii: bool = False) -> str:
    """A list of records gets one line for each, so that a million of them stay manageable."""
    if isinstance(record, list):
        encode = json.JSONEncoder(default=_number, ensure_ascii=ascii).encode
        text = "[\n" + ",\n".join(map(encode, record)) + "\n]"
    else:
        text = json.dumps(record, default=_number, ensure_ascii=ascii, indent=2)
    if not text.replace("\n", "").isprintable():
        text = re.sub(f"(?!\n){ACTIVE}", lambda one: f"\\u{ord(one[0]):04x}", text)
    return text + "\n"


def _number(number: Fraction) -> int | float:
    """A whole number has no limit in JSON, so one too large for a float is written as that."""
    is_whole = number.denominator == 1 or abs(number) > LARGEST_FLOAT
    return round(number) if is_whole else float(number)
