"""The one grammar of numbers, and of the units that people type beside them.

It runs on a cell's *shape*, in which digits are blanked out: 163.5 and 172.0 are both `111.1`.
A column of a million numbers has only a few shapes, so the grammar runs only a few times.
"""

import re
from collections.abc import Sequence
from decimal import Context
from enum import StrEnum
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from knn_cli.errors import InputError, quote
from knn_cli.reading.settings import MOST_DIGITS, MOST_EXPONENT

CURRENCY = r"[A-Z]{0,2}[$£€¥₹₩₽₺₱₦฿¢]|Rs\.?|INR|USD|EUR|GBP|CHF"
UNIT = rf"{CURRENCY}|[%‰℃℉]|(?:°|[^\W\d_])(?:[^\W\d_]|[/°·])*\.?"

_ONES = str.maketrans("23456789", "11111111")
_NOT_DIGITS = re.compile(r"[^0-9]+")
_SIGN_FOR = {
    **{"kilogram": "kg", "kilo": "kg", "gram": "g", "milligram": "mg"},
    **{"pound": "lb", "ounce": "oz"},
    **{"kilometre": "km", "metre": "m", "centimetre": "cm", "millimetre": "mm", "mile": "mi"},
    **{"feet": "ft", "foot": "ft", "inch": "in", "inche": "in", "℃": "°c", "℉": "°f"},
    **{"sec": "s", "second": "s", "minute": "min", "hr": "h", "hour": "h", "year": "yr"},
    **{"usd": "$", "eur": "€", "gbp": "£", "inr": "₹", "rs": "₹", "percent": "%"},
}
_WELL_KNOWN = (
    r"[kcmµμ]?[mgl][²³23]?|lb|oz|stone|ft|in|mi|m?s|min|h|day|week|month|yr|°[cf]?|%|k|[kmgt]b|k?cal"
    rf"|mph|kph|bpm|mmhg|\w+/\w+|unit|{CURRENCY}"
)


class DecimalMark(StrEnum):
    """The decimal mark. The other one may group thousands."""

    POINT = "point"
    COMMA = "comma"


class Form(NamedTuple):
    """How to read the digits of a shape: the first `length` are the number, the rest its power."""

    sign: int
    length: int
    places: int
    power_sign: int
    unit: str


class LimitError(InputError):
    """A number too long or too large to calculate with."""

    def __init__(self, text: str) -> None:
        super().__init__(
            f"{quote(text)} is beyond the limits for a number: "
            f"{MOST_DIGITS} digits, and an exponent from -{MOST_EXPONENT} to {MOST_EXPONENT}."
        )
        self.text = text


@cache
def _grammar(mark: DecimalMark) -> re.Pattern[str]:
    point, other = (r"\.", ",") if mark is DecimalMark.POINT else (",", ".")
    group = f"[{other}'’ \xa0\u2009\u202f]"
    # Thousands are grouped in threes (600,000) or, in India, in twos and a three (6,00,000).
    grouped = rf"1{{1,3}}(?:{group}[01]11)+|11?(?:{group}[01]1)+{group}[01]11"
    return re.compile(
        rf"(?P<sign>[-+−–]?)(?:(?P<currency>{CURRENCY})\s?(?P<late_sign>[-−]?))?"
        rf"(?=(?:{point})?[01])(?P<whole>{grouped}|[01]*+)(?:{point}(?P<places>[01]*+))?(?<!,)"
        rf"(?:[eE](?P<power>[-+−]?[01]++))?\s?(?P<unit>{UNIT})?"
    )


def shape_of(cell: str) -> str:
    """Digits become 1, except a 0 that starts a run: it shows that 0,125 is not thousands."""
    return cell.translate(_ONES).replace("00", "01").replace("10", "11")


@lru_cache(maxsize=4096)
def _form_of_shape(shape: str, mark: DecimalMark) -> Form | None:
    match = _grammar(mark).fullmatch(shape)
    if not match:
        return None
    parts = match.groupdict("")
    places, power = len(parts["places"]), parts["power"]
    return Form(
        sign=1 if parts["sign"] + parts["late_sign"] in ("", "+") else -1,
        length=len(_NOT_DIGITS.sub("", parts["whole"])) + places,
        places=places,
        power_sign=0 if not power else -1 if power[0] in "-−" else 1,
        unit=plain_unit(parts["currency"] + parts["unit"]),
    )


def form_of(cell: str, mark: DecimalMark | None = None) -> Form | None:
    """None if it is not a number. With no `mark`, either will do. A shape will do for the cell."""
    shape = shape_of(cell)
    form = _form_of_shape(shape, mark or DecimalMark.POINT)
    return form if form or mark else _form_of_shape(shape, DecimalMark.COMMA)


def marks_for(cell: str) -> list[DecimalMark]:
    return [mark for mark in DecimalMark if form_of(cell, mark)]


def is_number(cell: str) -> bool:
    """With either decimal mark, and perhaps a unit."""
    return form_of(cell) is not None


def is_bare_number(cell: str) -> bool:
    form = form_of(cell)
    return form is not None and not form.unit


def are_mostly_numbers(numbers: int, filled: int) -> bool:
    """A column holds numbers if at least half its filled cells do."""
    return numbers > 0 and 2 * numbers >= filled


def counts_up(cells: Sequence[str], last: tuple[int, str] | None = None) -> bool:
    """0, 1, 2 or 1, 2, 3, perhaps written 01 or `1.`. `last` is a later cell, with its place."""
    places = [*enumerate(cells), last] if last else list(enumerate(cells))
    return all(cell for _, cell in places) and any(
        all(cell.removesuffix(".").lstrip("0") == str(n + first).lstrip("0") for n, cell in places)
        for first in (0, 1)
    )


def digits_and_places(cell: str, form: Form) -> tuple[int, int]:
    """`-5.10` is (-510, 2), and `1.5e3` is (1500, 0)."""
    digits = _NOT_DIGITS.sub("", cell)
    power = digits[form.length :].lstrip("0") or "0"
    if form.length > MOST_DIGITS or len(power) > MOST_DIGITS or int(power) > MOST_EXPONENT:
        raise LimitError(cell)
    whole = form.sign * int(digits[: form.length])
    places = form.places - form.power_sign * int(power)
    return (whole, places) if places >= 0 else (whole * 10**-places, 0)


def value_of(cell: str, form: Form) -> Fraction:
    digits, places = digits_and_places(cell, form)
    return Fraction(digits, 10**places)


def number_in(cell: str, mark: DecimalMark) -> Fraction | None:
    """Whatever its unit."""
    form = form_of(cell, mark)
    return value_of(cell, form) if form else None


def in_full(value: Fraction) -> str:
    """With every digit, and no exponent."""
    return f"{Context(prec=MOST_DIGITS + MOST_EXPONENT).divide(*value.as_integer_ratio()):f}"


def read_number(text: str) -> Fraction | None:
    """One typed number with no unit. A point is decimal, and so is a comma that can't group."""
    form = form_of(text.strip())
    return value_of(text, form) if form and not form.unit else None


def plain_unit(unit: str) -> str:
    """One spelling for `Kg`, `kg.`, `kgs` and `kilograms`."""
    unit = unit.casefold().rstrip(".")
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return _SIGN_FOR.get(unit.replace("meter", "metre"), unit)


def is_well_known(unit: str) -> bool:
    """True of `kg`, but not of the `B` in `9B` or the `nd` in `2nd`."""
    return bool(re.fullmatch(_WELL_KNOWN, plain_unit(unit), re.IGNORECASE))
