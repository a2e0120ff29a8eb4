"""One column of a frame as Cells, whose text is made only when something asks for it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, Self, cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.numbers import Form, LimitError
from knn_cli.reading.cells.texts import Cells
from knn_cli.reading.frames.scalars import is_bool, is_null, text_of
from knn_cli.reading.large.array_cells import AlikeCells, ArrayCells
from knn_cli.reading.large.array_numbers import INT64_LIMIT, Array, ArrayNumbers
from knn_cli.reading.limits import MOST_EXPONENT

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


# Floats tell whole numbers apart up to here.
LARGEST_WHOLE = 2**53


class ValueCells(ArrayCells):
    """An array of any of Python's values."""

    def __init__(self, values: Array) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[str]:
        return map(self._by_text.keys.__getitem__, self._by_text.of_row.tolist())

    def text(self, row: int) -> str:
        return text_of(self.values[row])

    def take(self, rows: Sequence[int] | Array) -> Self:
        if isinstance(rows, range) and rows.step == 1:
            return type(self)(self.values[rows.start : rows.stop])
        return type(self)(self.values.take(rows))

    def numbers(self, name: str, forms: Mapping[str, Form]) -> NumberColumn:
        return Cells(list(self)).numbers(name, forms)

    @cached_property
    def _distinct(self) -> tuple[Sequence[Any], Array]:
        """The different values, and each row's place among them."""
        values = self.values.tolist()
        place_of = {value: place for place, value in enumerate(dict.fromkeys(values))}
        return list(place_of), np.fromiter(map(place_of.__getitem__, values), np.int32, len(self))

    @property
    def value_of_text(self) -> dict[str, Any]:
        return {
            text_of(one): one.item() if isinstance(one, np.generic) else one
            for one in self._distinct[0]
        }

    def _grouped(self, _: object, key_of: Callable[[str], str]) -> AlikeCells:
        distinct, of_row = self._distinct
        keys = [key_of(text_of(value)) for value in distinct]
        counts: Counter[str] = Counter()
        for key, count in zip(keys, np.bincount(of_row).tolist(), strict=True):
            counts[key] += count
        return AlikeCells(keys, of_row, counts)


class NumberCells(ValueCells):
    """An array of numbers, with NaN for a gap. No unit or decimal mark is in doubt."""

    @cached_property
    def _gaps(self) -> Array:
        return np.flatnonzero(np.isnan(self.values))

    @cached_property
    def shape_counts(self) -> Mapping[str, int]:
        return +Counter({"1": len(self) - len(self._gaps), "": len(self._gaps)})

    def rows_shaped(self, shapes: Collection[str]) -> list[int]:
        is_wanted = np.where(np.isnan(self.values), "" in shapes, "1" in shapes)
        return np.flatnonzero(is_wanted).tolist()

    @cached_property
    def _distinct(self) -> tuple[Sequence[Any], Array]:
        distinct = np.unique(self.values)
        return list(distinct), distinct.searchsorted(self.values)

    def numbers(self, name: str, forms: Mapping[str, Form]) -> NumberColumn:
        if self.values.dtype.kind == "f":
            digits, places = decimals(self._finite(name))
        else:
            digits = self.values.astype(object if self.values.max() >= 2**63 else np.int64)
            places = np.broadcast_to(np.int16(0), len(self))
        return ArrayNumbers(name, cast(Sequence[int], digits), cast(Sequence[int], places))

    def _finite(self, name: str) -> Array:
        floats = np.where(np.isnan(self.values), 0, self.values) if len(self._gaps) else self.values
        sizes, limit = np.abs(floats, dtype=np.float64), 10.0**MOST_EXPONENT
        if len(beyond := np.flatnonzero((sizes > limit) | ((sizes < 1 / limit) & (sizes > 0)))):
            place, value = f"Line {beyond[0] + 1}, {name}", floats[beyond[0]]
            fault = f"{value} is not a value. Use NaN for a gap."
            raise InputError(f"{place}: {fault if np.isinf(value) else LimitError(str(value))}")
        return floats


def order_of(values: Any) -> tuple[str, ...]:
    """The words of pandas' ordered categories or of polars' Enum, lowest first."""
    dtype = getattr(values, "dtype", None)
    if dtype is not None and (getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"):
        return tuple(map(text_of, dtype.categories))
    return ()


def cells_of(name: str, series: Any, *, holds_labels: bool) -> tuple[Cells, bool]:
    """The cells, and whether they are numbers. True and False are, unless it `holds_labels`."""
    if isinstance(series, list):
        return _mixed_cells(name, np.fromiter(series, object, len(series)), holds_labels)
    # Categories are text, even if they are numbered.
    if str(series.dtype) == "category":
        return ValueCells(np.asarray(series.astype(object))), False
    array = np.asarray(series)
    if array.dtype.kind in "Mm":
        array = np.fromiter(series, object, len(series))
    if array.dtype.kind in "iuf":
        return NumberCells(np.ascontiguousarray(array)), True
    if array.dtype.kind == "b" and not holds_labels:
        return NumberCells(array.astype(int)), True
    if array.dtype.kind != "O":
        return ValueCells(array), False
    return _mixed_cells(name, array, holds_labels)


def _mixed_cells(name: str, array: Array, holds_labels: bool) -> tuple[Cells, bool]:
    """Where the type is each value's own, and not the column's."""
    values = array.tolist()
    examples = dict(zip(map(type, values), values, strict=True))
    if any(isinstance(one, Collection) and not isinstance(one, str) for one in examples.values()):
        raise InputError(f"{name} holds several values in one cell. Give each its own column.")
    if not any(issubclass(kind, Number | np.bool_) for kind in examples):
        return ValueCells(array), False
    filled = [value for value in values if not is_null(value)]
    words = [value for value in filled if not isinstance(value, Number | np.bool_)]
    if holds_labels and filled and all(map(is_bool, filled)):
        return ValueCells(array), False
    if words and len(words) < len(filled):
        raise InputError(
            f"{name} mixes numbers with text, such as {quote(str(words[0]))}. "
            "Make them all numbers, with None for a gap, or all text."
        )
    return (ValueCells(array), False) if words else (_number_cells(values), True)


def _number_cells(values: list[Any]) -> Cells:
    """Numbers that a float64 would change are read from their text."""
    if all(type(value) is float or is_null(value) for value in values):
        return NumberCells(np.array([np.nan if is_null(one) else one for one in values], float))
    if all(type(value) is int and abs(value) < LARGEST_WHOLE for value in values):
        return NumberCells(np.array(values))
    return ValueCells(np.array([int(one) if is_bool(one) else one for one in values], object))
