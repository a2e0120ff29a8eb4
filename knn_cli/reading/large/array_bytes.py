"""Arithmetic on the bytes of many cells at once: their shapes, their twins and their digits."""

from typing import cast

import numpy as np

from knn_cli.reading.large.array_numbers import INT64_LIMIT, POWERS, SAFE_DIGITS, Array
from knn_cli.reading.settings import MOST_DIGITS, MOST_EXPONENT

# The bytes that are handled as one number.
WORD = 8
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(WORD + 1)], "<u8")


def words_at(text: bytes, starts: Array, lengths: Array) -> Array:
    """The word of text at each start, with zeros past its length."""
    last = len(text) - WORD
    every = np.ndarray((last + 1,), "<u8", text, strides=(1,))
    if starts.max(initial=0) <= last:
        words = every[starts]
    else:  # The text's last cells have less than a word after them.
        beyond = np.maximum(starts - last, 0)
        words = every[starts - beyond] >> (8 * beyond).astype(np.uint64)
    words &= _FIRST_BYTES.take(lengths, mode="clip")
    return words


def shapes_of(words: Array) -> Array:
    """What `shape_of` does, to all the cells at once."""
    values = words.view(np.uint8) - ord("0")
    is_digit = values < 10
    flags = is_digit.view("<u8")
    follows_digit = flags << 8
    follows_digit[1:] |= flags[:-1] >> 56
    becomes_one = is_digit & ((values > 0) | follows_digit.view(bool))
    return cast(Array, (values - values * is_digit + becomes_one).view("<u8"))


def group_equal(words: Array, rows: Array) -> tuple[Array, Array]:
    """One example row of each group, and each row's group. Rows not in `rows` stay alone.

    A hash table finds equal cells in a few passes, where sorting them would take twenty.
    """
    everyone = np.arange(words.shape[1])
    example, multiplier = everyone.copy(), 0x9E3779B97F4A7C15
    while len(rows):
        whole = len(rows) == len(everyone)
        cells = words if whole else words.take(rows, 1)
        hashes = cells[0] * np.uint64(multiplier)
        for word in cells[1:]:
            hashes = (hashes ^ (hashes >> 29) ^ word) * np.uint64(multiplier)
        slots = (hashes >> 47).view(np.int64)
        table = np.empty(1 << 17, np.intp)
        table[slots] = rows
        found = table.take(slots)
        example[slice(None) if whole else rows] = found
        rows = rows[(words.take(found, 1) != cells).any(axis=0)]
        multiplier = (multiplier * 5 + 2) % 2**64
    examples = np.flatnonzero(example == everyone)
    everyone[examples] = np.arange(len(examples))
    return examples, everyone.take(example)


def plain_digits(text: Array) -> Array:
    """For cells with no exponent, and too few digits to overflow."""
    values = text - ord("0")
    # Narrow numbers move through memory twice as fast.
    return _horner(values, values < 10, np.int32 if len(text) < 10 else np.int64)


def read_digits(text: Array, forms: Array) -> tuple[Array, Array, Array]:
    """What `digits_and_places` does, and which rows are too large to be trusted here."""
    signs, lengths, places, power_signs = forms
    values = text - ord("0")
    in_number = values < 10
    too_large = lengths > MOST_DIGITS
    if power_signs.any():
        seen, in_power = np.zeros(len(signs), np.int16), np.empty_like(in_number)
        for is_digit, is_power in zip(in_number, in_power, strict=True):
            seen += is_digit
            is_power[:] = is_digit & (seen > lengths)
        in_number &= ~in_power
        power = _horner(values, in_power, np.float64)
        too_large |= power > MOST_EXPONENT
        places = places - power_signs * np.minimum(power, MOST_EXPONENT).astype(np.int16)
    digits = _horner(values, in_number, np.int64) * signs
    zeros = np.maximum(-places, 0)
    hard = lengths + zeros > SAFE_DIGITS
    if hard.any():
        # Leading zeros make many of these look larger than they are.
        sizes = _horner(values[:, hard], in_number[:, hard], np.float64) * 10.0 ** zeros[hard]
        hard[hard] = (sizes >= INT64_LIMIT) | (zeros[hard] > SAFE_DIGITS)
    if zeros.any():
        digits = digits * POWERS.take(zeros, mode="clip")
    return digits, places + zeros, hard | too_large


def _horner(values: Array, wanted: Array, dtype: type) -> Array:
    """The wanted digits of each cell as one number: 1, 6, 3 is (1 × 10 + 6) × 10 + 3."""
    number: Array = np.zeros(values.shape[1], dtype)
    for value, is_wanted in zip(values, wanted.view(np.uint8), strict=True):
        if is_wanted.any():
            number *= is_wanted * 9 + 1
            number += value * is_wanted
    return number
