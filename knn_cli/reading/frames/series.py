"""One column of a frame as Cells. Text is made only on demand, and a float is its decimal."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, Self, cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Cells, Content
from knn_cli.reading.cells.numbers import Form, LimitError
from knn_cli.reading.frames import is_bool, is_null, plain, text_of
from knn_cli.reading.large.array_cells import AlikeCells, ArrayCells
from knn_cli.reading.large.array_numbers import INT64_LIMIT, Array, ArrayNumbers
from knn_cli.reading.settings import MOST_EXPONENT

# A decimal of up to 15 digits has a float to itself.
SURE_DIGITS = 15
# Floats tell whole numbers apart up to here.
LARGEST_WHOLE = 2**53
SAMPLE, BLOCK = 200, 1 << 14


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
            text_of(value): value.item() if isinstance(value, np.generic) else value
            for value in self._distinct[0]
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
            digits, places = decimals(self._finite())
        else:
            digits = self.values.astype(object if self.values.max() >= 2**63 else np.int64)
            places = np.broadcast_to(np.int16(0), len(self))
        return ArrayNumbers(name, cast(Sequence[int], digits), cast(Sequence[int], places))

    def _finite(self) -> Array:
        floats = np.where(np.isnan(self.values), 0, self.values) if len(self._gaps) else self.values
        sizes, limit = np.abs(floats, dtype=np.float64), 10.0**MOST_EXPONENT
        if len(beyond := np.flatnonzero((sizes > limit) | ((sizes < 1 / limit) & (sizes > 0)))):
            error = LimitError(self.text(beyond[0]))
            if np.isinf(floats[beyond[0]]):
                error.message = f"{error.text} is not a value. Use NaN for a gap."
            raise error
        return floats


def order_of(values: Any) -> tuple[str, ...]:
    """The words of pandas' ordered categories or of polars' Enum, lowest first."""
    dtype = getattr(values, "dtype", None)
    if dtype is not None and (getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum"):
        return tuple(map(text_of, dtype.categories))
    return ()


def cells_of(name: str, series: Any, *, holds_labels: bool) -> tuple[Cells, Content]:
    """True and False are numbers, unless the column `holds_labels`."""
    # Categories are text, even if they are numbered.
    if (dtype := str(getattr(series, "dtype", ""))) == "category":
        return ValueCells(np.asarray(series.astype(object))), Content.TEXT
    # NumPy has no type for polars' longest whole numbers, and would forget a mask.
    is_one_by_one = isinstance(series, list) or np.ma.is_masked(series) or "Int128" in dtype
    array = None if is_one_by_one else np.asarray(series)
    if array is None or array.dtype.kind in "Mmc":
        array = np.fromiter(series, object, len(series))
    if array.dtype.kind == "O":
        return _mixed_cells(name, array, holds_labels)
    if array.dtype.kind == "b" and not holds_labels:
        array = array.astype(int)
    if array.dtype.kind in "iuf":
        return NumberCells(np.ascontiguousarray(array)), Content.NUMBERS
    return ValueCells(array), Content.TEXT


def _mixed_cells(name: str, array: Array, holds_labels: bool) -> tuple[Cells, Content]:
    """Where the type is each value's own, and not the column's."""
    values = array.tolist()
    kinds = set(map(type, values))
    if kinds & {np.datetime64, np.timedelta64, type(np.ma.masked)}:
        return cells_of(name, [*map(plain, values)], holds_labels=holds_labels)
    if any(issubclass(kind, complex | np.complexfloating) for kind in kinds):
        raise InputError(f"{name} holds complex numbers. Give their two parts a column each.")
    if any(issubclass(kind, Collection) and not issubclass(kind, str) for kind in kinds):
        raise InputError(f"{name} holds several values in one cell. Give each its own column.")
    if not any(issubclass(kind, Number | np.bool_) for kind in kinds):
        return ValueCells(array), Content.TEXT
    filled = [value for value in values if not is_null(value)]
    words = [value for value in filled if not isinstance(value, Number | np.bool_)]
    if 0 < len(words) < len(filled):
        raise InputError(
            f"{name} mixes numbers with text, such as {quote(str(words[0]))}. "
            "Make them all numbers, with None for a gap, or all text."
        )
    if words or (holds_labels and filled and all(map(is_bool, filled))):
        return ValueCells(array), Content.TEXT
    return _number_cells(values), Content.NUMBERS


def as_held(values: Any, cells: Cells | None) -> Any:
    """A query's numbers in the type of the known ones, if that changes none of them.

    Taking a row from a frame widens a float32, and 5.1 would then print as 5.099999904632568.
    """
    if not (isinstance(cells, NumberCells) and cells.values.dtype in (np.float32, np.float16)):
        return values
    wide = np.asarray(values)
    if wide.dtype != np.float64 or np.ma.is_masked(values):
        return values
    with np.errstate(over="ignore"):
        narrow = wide.astype(cells.values.dtype)
    return narrow if np.array_equal(narrow, wide, equal_nan=True) else values


def _number_cells(values: list[Any]) -> Cells:
    """Numbers that a float64 would change are read from their text."""
    if all(type(value) is float or is_null(value) for value in values):
        return NumberCells(np.array([np.nan if is_null(value) else value for value in values]))
    if all(type(value) is int and abs(value) < LARGEST_WHOLE for value in values):
        return NumberCells(np.array(values))
    numbers = [int(value) if is_bool(value) else value for value in values]
    return ValueCells(np.array(numbers, object))


def decimals(floats: Array) -> tuple[Array, Array]:
    """The digits and places of each finite float, as `repr` writes it: 5.1 is (51, 1)."""
    # A float32 prints as 5.1, but widened it would be 5.099999904632568.
    if floats.dtype == np.float32:
        floats = np.fromstring(_printed(floats), np.float64, sep=",")
    elif floats.dtype != np.float64:
        floats = floats.astype(str).astype(np.float64)
    sample = floats[:: max(1, len(floats) // SAMPLE)]
    for places in range(SURE_DIGITS):
        if _with_places(sample, places) is None:
            continue
        if (digits := _with_places(floats, places)) is not None:
            return _without_padding(digits, places)
    blocks = (_shortest(floats[start : start + BLOCK]) for start in range(0, len(floats), BLOCK))
    all_digits, all_places = zip(*blocks, strict=True)
    return np.concatenate(all_digits), np.concatenate(all_places)


def _with_places(floats: Array, places: int) -> Array | None:
    """Most columns were typed with a few decimal places, and multiplying gives them back."""
    digits: Array = np.rint(floats * 10**places)
    largest = np.abs(digits).max(initial=0)
    if largest >= 10**SURE_DIGITS or (digits / 10**places != floats).any():
        return None
    return digits.astype(np.int32 if largest < 2**31 else np.int64)


def _without_padding(digits: Array, most: int) -> tuple[Array, Array]:
    """7.22 is not 7.220000, though another row has six places. 7.0 keeps its one zero."""
    # Uneven places slow a large search. If few values end in 0, all were typed with these places.
    if len(digits) > BLOCK and np.mean(digits[:SAMPLE] % 10 == 0) < 0.25:
        return digits, np.broadcast_to(np.int16(most), len(digits))
    places, rows = np.full(len(digits), most, np.int16), np.arange(len(digits))
    for _ in range(most - 1):
        rows = rows[digits[rows] % 10 == 0]
        digits[rows] //= 10
        places[rows] -= 1
    return digits, places


def _shortest(floats: Array) -> tuple[Array, Array]:
    # Tiny floats would be printed with an exponent, and so would huge ones, which are all whole.
    is_unusual = (np.abs(floats) < 1e-5) | (floats == np.rint(floats))
    text = _printed(np.where(is_unusual, 0.0, floats))
    digits = np.fromstring(text.replace(b".", b""), np.int64, sep=",")
    characters = np.frombuffer(text + b",", np.uint8)
    places = np.flatnonzero(characters == ord(",")) - np.flatnonzero(characters == ord(".")) - 1
    places[is_unusual] = 0
    for row in np.flatnonzero(is_unusual & (floats != 0)).tolist():
        whole, _, fraction = np.format_float_positional(floats[row]).partition(".")
        if abs(int(whole + fraction)) >= INT64_LIMIT:
            digits = digits.astype(object, copy=False)
        digits[row], places[row] = int(whole + fraction), len(fraction)
    return digits, places.astype(np.int16)


def _printed(floats: Array) -> bytes:
    """With commas between them. `repr` and NumPy give the same digits, but take far longer."""
    import orjson

    return orjson.dumps(np.ascontiguousarray(floats), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
