"""The units that people type beside numbers and in headers."""

import re

CURRENCY = r"[A-Z]{0,2}[$£€¥₹₩₽₺₱₦฿¢]|Rs\.?|INR|USD|EUR|GBP|CHF"
UNIT = rf"{CURRENCY}|[%‰℃℉]|(?:°|[^\W\d_])(?:[^\W\d_]|[/°·])*\.?"

_WELL_KNOWN = re.compile(
    r"[kcmµμ]?[mgl][²³23]?|lb|oz|ft|feet|in|inch|inche|mi|mile|(kilo|centi|milli)?(gram|met(re|er))"
    r"|m?s|sec|second|min|minute|h|hr|hour|day|week|month|yr|year|°[cf]?|[%℃℉]|k|[kmgt]b|k?cal"
    rf"|mph|kph|bpm|mmhg|\w+/\w+|unit|{CURRENCY}",
    re.IGNORECASE,
)


def plain_unit(unit: str) -> str:
    """One spelling for `Kg`, `kg.` and `kgs`."""
    unit = unit.casefold().rstrip(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit


def is_well_known(unit: str) -> bool:
    """True of `kg`, but not of the `B` in `9B` or the `nd` in `2nd`."""
    return bool(_WELL_KNOWN.fullmatch(plain_unit(unit)))


def is_unit_label(cell: str) -> bool:
    """True of what a row of units holds: `cm`, `(score)`, `in kg`."""
    return bool(re.fullmatch(r"\(.*\)|\[.*\]", cell)) or is_well_known(cell.removeprefix("in "))
