"""The units that people type beside numbers and in headers."""

import re

CURRENCY = r"[A-Z]{0,2}[$£€¥₹₩₽₺₱₦฿¢]|Rs\.?|INR|USD|EUR|GBP|CHF"
UNIT = rf"{CURRENCY}|[%‰℃℉]|(?:°|[^\W\d_])(?:[^\W\d_]|[/°·])*\.?"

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


def plain_unit(unit: str) -> str:
    """One spelling for `Kg`, `kg.`, `kgs` and `kilograms`."""
    unit = unit.casefold().rstrip(".")
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return _SIGN_FOR.get(unit.replace("meter", "metre"), unit)


def is_well_known(unit: str) -> bool:
    """True of `kg`, but not of the `B` in `9B` or the `nd` in `2nd`."""
    return bool(re.fullmatch(_WELL_KNOWN, plain_unit(unit), re.IGNORECASE))


def is_unit_label(cell: str) -> bool:
    """True of what a row of units holds: `cm`, `(score)`, `in kg`."""
    return bool(re.fullmatch(r"\(.*\)|\[.*\]", cell)) or is_well_known(cell.removeprefix("in "))
