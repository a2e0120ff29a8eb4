"""Single values from Python, NumPy, pandas or polars."""

from decimal import Decimal
from fractions import Fraction
from numbers import Number


def is_null(value: object) -> bool:
    """None, NaN, and pandas' NA and NaT."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, Number) and value != value


def is_bool(value: object) -> bool:
    return type(value).__name__ in ("bool", "bool_")


def text_of(value: object) -> str:
    """A float is the decimal that it prints as, 2.0 is 2, and a gap is empty."""
    if type(value) is str:
        return value
    if is_null(value):
        return ""
    text = str(float(value) if isinstance(value, Fraction) else value)
    if not isinstance(value, Number) or is_bool(value):
        return text
    # A short exponent is written out, so that a number has one text.
    if "e" in text.lower() and abs(Decimal(text).adjusted()) < 20:
        text = f"{Decimal(text):f}"
    return text.removesuffix(".0")
