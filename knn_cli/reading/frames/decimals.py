"""Floats as the decimals that they print as, a whole array at a time: 5.1 is 51 with 1 place."""

import numpy as np

from knn_cli.reading.large.array_numbers import INT64_LIMIT, Array

# A decimal of up to 15 digits has a float to itself, and every float has one of 17 digits.
SURE_DIGITS, ENOUGH_DIGITS = 15, 17
# These are the powers of ten that a float holds exactly.
TENS = np.array([float(10**power) for power in range(23)])
SAMPLE, BLOCK = 200, 1 << 14


def decimals(floats: Array) -> tuple[Array, Array]:
    """Digits and places, for finite floats."""
    floats = np.ascontiguousarray(floats if floats.dtype == np.float64 else _widened(floats))
    sample = floats[:: max(1, len(floats) // SAMPLE)]
    for places in range(SURE_DIGITS):
        if _with_places(sample, places) is None:
            continue
        if (digits := _with_places(floats, places)) is not None:
            return digits, np.broadcast_to(np.int16(places), len(floats))
    blocks = [_shortest(floats[start : start + BLOCK]) for start in range(0, len(floats), BLOCK)]
    return np.concatenate([one for one, _ in blocks]), np.concatenate([one for _, one in blocks])


def _with_places(floats: Array, places: int) -> Array | None:
    """Most columns were typed with a few decimal places, and multiplying gives them back."""
    digits: Array = np.rint(floats * TENS[places])
    largest = max(-digits.min(initial=0), digits.max(initial=0))
    if largest >= TENS[SURE_DIGITS] or (digits / TENS[places] != floats).any():
        return None
    return digits.astype(np.int32 if largest < 2**31 else np.int64)


def _shortest(floats: Array) -> tuple[Array, Array]:
    """The nearest decimal of 15 digits that reads back as the same float, or else 16, or 17."""
    sizes = np.abs(floats)
    places = ENOUGH_DIGITS - 1 - _exponents(sizes)
    is_hard = (places < 2) | (places >= len(TENS))
    sizes[is_hard], places[is_hard] = 1, ENOUGH_DIGITS - 1
    tens = TENS.take(places)
    rounded, lost = _exact_product(sizes, tens)
    # The float is exactly `digits + rest`, and whatever is within `reach` reads back as it.
    digits = rounded.astype(np.int64) + np.rint(lost).astype(np.int64)
    rest, reach = lost - np.rint(lost), np.spacing(sizes) / 2 * tens
    is_hard |= np.abs(rest) == 0.5
    # Below a power of two the floats lie closer together, so the reach is shorter on that side.
    is_lopsided = np.frexp(sizes)[0] == 0.5
    ending = digits - digits // 100 * 100
    change = np.zeros(len(floats))
    for step in (10, 100):
        nearest = np.rint((ending + rest) / step) * step - ending
        miss = np.abs(nearest - rest)
        change = np.where(miss < reach, nearest, change)
        is_hard |= (np.abs(miss - reach) < 1e-9) | (np.abs(miss - 5) < 1e-9)
    is_hard |= is_lopsided & (change != rest)
    digits += change.astype(np.int64)
    _drop_zeros(digits, places)
    digits *= np.sign(floats).astype(np.int64)
    return _with_hard_ones(digits, places, floats, np.flatnonzero(is_hard))


def _exponents(sizes: Array) -> Array:
    """The power of ten of each first digit, erring low. Zero gets 0."""
    exponents: Array = np.floor(np.log10(np.where(sizes > 0, sizes, 2)) - 1e-12).astype(np.int16)
    return exponents


def _exact_product(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded product and what the rounding lost, by Dekker's splitting into halves."""

    def halves(values: Array) -> tuple[Array, Array]:
        spread = values * (2**27 + 1)
        high = spread - (spread - values)
        return high, values - high

    (a_high, a_low), (b_high, b_low), product = halves(a), halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _drop_zeros(digits: Array, places: Array) -> None:
    rows = np.arange(len(digits))
    while len(rows := rows[(digits[rows] // 10 * 10 == digits[rows]) & (places[rows] > 0)]):
        digits[rows] //= 10
        places[rows] -= 1


def _with_hard_ones(
    digits: Array, places: Array, floats: Array, rows: Array
) -> tuple[Array, Array]:
    """The few that are huge, tiny or on an edge are left to Python's own printing."""
    for row, value in zip(rows.tolist(), floats[rows].tolist(), strict=True):
        whole, _, fraction = np.format_float_positional(value).partition(".")
        number = int(whole + fraction)
        if abs(number) >= INT64_LIMIT and digits.dtype != object:
            digits = digits.astype(object)
        digits[row], places[row] = number, len(fraction)
    return digits, places


def _widened(floats: Array) -> Array:
    """A float32 prints as 5.1, but as a float64 it would be 5.099999904632568."""
    exact = floats.astype(np.float64)
    wide, exponents = np.full(len(floats), np.nan), _exponents(np.abs(exact))
    is_usual = (exponents > -9) & (exponents < 6) & (floats.dtype == np.float32)
    for count in range(9, 5, -1):
        tens = TENS.take(count - 1 - exponents, mode="clip")
        rounded = np.rint(exact * tens) / tens
        wide = np.where(is_usual & (rounded.astype(floats.dtype) == floats), rounded, wide)
    others = np.isnan(wide)
    wide[others] = floats[others].astype(str).astype(np.float64)
    return wide
