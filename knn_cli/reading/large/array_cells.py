"""The operations of `cells.Cells`, for a large table.

NumPy only groups cells that are alike and gathers their digits. What a group means is decided
by the same functions as for a small table, from one cell of the group.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar, cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.reading.cells.fields import Cells
from knn_cli.reading.cells.numbers import Form, digits_and_places, shape_of
from knn_cli.reading.large.array_bytes import (
    WORD,
    group_equal,
    plain_digits,
    read_digits,
    shapes_of,
    words_at,
)
from knn_cli.reading.large.array_numbers import INT64_LIMIT, SAFE_DIGITS, Array, ArrayNumbers

T = TypeVar("T")
R = TypeVar("R")

# Few enough rows for a block's arrays to stay in the processor's cache.
BLOCK_ROWS = 1 << 17
# Longer cells are rare, and are looked at one by one.
LONG_CELL = 64
# Fewer cells are quicker to decode one by one.
FEW_CELLS = 16
# No UTF-8 text has this byte, so it can mark where a cell ends.
_END = 0xFF
_END_AS_NUL = bytes([*range(_END), 0])


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    # Python in a browser has one core, and can't start a thread.
    if len(items) < 2 or (os.cpu_count() or 1) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, items))


class AlikeCells(NamedTuple):
    """Row r belongs to the group `keys[of_row[r]]`."""

    keys: list[str]
    of_row: Array
    counts: Counter[str]

    def per_row(self, values: Iterable[object], dtype: type) -> Array:
        return np.fromiter(values, dtype).take(self.of_row)

    def rows_in(self, keys: Collection[str]) -> list[int]:
        wanted = self.per_row((key in keys for key in self.keys), bool)
        return np.flatnonzero(wanted).tolist()


class ArrayCells(Cells):
    """A cell's `head` is its text, if that fits in a word, and otherwise its place in `data`.

    So most columns are read from one compact array, and not from all over the text.
    """

    def __init__(self, data: bytes, heads: Array, lengths: Array) -> None:
        self._data, self._heads, self._lengths = data, heads, lengths

    def __len__(self) -> int:
        return len(self._heads)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block._decoded() for block in self._blocks())

    def _decoded(self) -> Iterable[str]:
        """Joined, so that one call decodes them all."""
        if len(self) < FEW_CELLS or self._lengths.max() > LONG_CELL:
            return map(self.text, range(len(self)))
        words = np.vstack([self._words(), np.full(len(self), _END, "<u8")])
        joined = words.T.tobytes().translate(_END_AS_NUL, delete=b"\0")
        return map(str.strip, joined[:-1].decode().split("\0"))

    def text(self, row: int) -> str:
        head, length = self._heads.item(row), self._lengths.item(row)
        if length > WORD:
            return self._data[head : head + length].decode().strip()
        return int.to_bytes(head, length, "little").decode().strip()

    def take(self, rows: Sequence[int] | Array) -> "ArrayCells":
        if isinstance(rows, range) and rows.step > 0:
            part = slice(rows.start, rows.stop, rows.step)
            return ArrayCells(self._data, self._heads[part], self._lengths[part])
        return ArrayCells(self._data, self._heads.take(rows), self._lengths.take(rows))

    @cached_property
    def text_counts(self) -> Mapping[str, int]:
        return self._by_text.counts

    @cached_property
    def shape_counts(self) -> Mapping[str, int]:
        return self._by_shape.counts

    def rows_shaped(self, shapes: Collection[str]) -> list[int]:
        return self._by_shape.rows_in(shapes)

    def rows_holding(self, texts: Collection[str]) -> list[int]:
        return self._by_text.rows_in(texts)

    def rows_except(self, rows: Collection[int], first: int = 0) -> Sequence[int]:
        if not rows:
            return range(first, first + len(self))
        return cast(Sequence[int], np.delete(np.arange(first, first + len(self)), list(rows)))

    def flags_except(self, rows: Collection[int]) -> Sequence[bool]:
        flags = np.ones(len(self), bool)
        flags[list(rows)] = False
        return cast(Sequence[bool], flags)

    def codes(self, code_of: Mapping[str, int]) -> Sequence[int]:
        codes = (code_of.get(key, 0) for key in self._by_text.keys)
        return cast(Sequence[int], self._by_text.per_row(codes, np.int32))

    def coded_numbers(self, name: str, number_of: Mapping[str, int]) -> NumberColumn:
        places = np.broadcast_to(np.int16(0), len(self))
        return ArrayNumbers(name, self.codes(number_of), cast(Sequence[int], places))

    def numbers(self, name: str, forms: Mapping[str, Form]) -> NumberColumn:
        groups = self._by_shape
        # A gap takes the places of the numbers around it, so that it doesn't make them uneven.
        usual = next((form.places for form in forms.values()), 0)
        gap = Form(sign=1, length=0, places=usual, power_sign=0, unit="")
        table = np.array([forms.get(key, gap)[:4] for key in groups.keys], np.int16).T.copy()
        signs, lengths, places, power_signs = table
        if lengths.max() > SAFE_DIGITS or power_signs.any() or self._lengths.max() > LONG_CELL:
            digits, places = self._any_numbers(table, forms)
        else:
            read = in_parallel(lambda block: plain_digits(block._bytes()), self._blocks())
            digits = np.concatenate(read)
            if signs.min() < 0:
                digits *= signs.take(groups.of_row)
            is_even = places.min() == places.max()
            places = np.broadcast_to(places[0], len(self)) if is_even else places[groups.of_row]
        return ArrayNumbers(name, cast(Sequence[int], digits), cast(Sequence[int], places))

    def _any_numbers(self, table: Array, forms: Mapping[str, Form]) -> tuple[Array, Array]:
        """Digits and places. What NumPy's integers can't hold is read by Python."""
        groups, blocks = self._by_shape, self._blocks()
        digits: Array = np.empty(len(self), np.int64)
        places = np.empty(len(self), np.int16)

        def read(start: int) -> list[int]:
            block, part = blocks[start // BLOCK_ROWS], slice(start, start + BLOCK_ROWS)
            row_forms = table.take(groups.of_row[part], 1)
            digits[part], places[part], hard = read_digits(block._bytes(), row_forms)
            return (start + np.flatnonzero(hard | (block._lengths > LONG_CELL))).tolist()

        for row in chain(*in_parallel(read, range(0, len(self), BLOCK_ROWS))):
            form = forms.get(groups.keys[groups.of_row[row]])
            whole, places[row] = digits_and_places(self.text(row), form) if form else (0, 0)
            if abs(whole) >= INT64_LIMIT and digits.dtype != object:
                digits = digits.astype(object)
            digits[row] = whole
        return digits, places

    @cached_property
    def _by_text(self) -> AlikeCells:
        return self._grouped(lambda words: words, str)

    @cached_property
    def _by_shape(self) -> AlikeCells:
        return self._grouped(shapes_of, shape_of)

    def _grouped(self, blur: Callable[[Array], Array], key_of: Callable[[str], str]) -> AlikeCells:
        """Cells whose bytes `blur` makes equal share a group, named by `key_of` one of them."""

        def group(block: ArrayCells) -> tuple[list[str], Array, list[int]]:
            words, is_short = blur(block._words()), block._lengths <= LONG_CELL
            # Most cells of a number column have one shape, and need no further sorting out.
            others = np.flatnonzero(~((words == words[:, :1]).all(axis=0) & is_short & is_short[0]))
            others = others[others > 0]
            examples, found = group_equal(words.take(others, 1), np.flatnonzero(is_short[others]))
            groups = np.zeros(len(block), np.min_scalar_type(len(examples)))
            groups[others] = found + 1
            sizes = [len(block) - len(others), *np.bincount(found).tolist()]
            return list(map(key_of, block.take(np.append(0, others[examples])))), groups, sizes

        place_of: dict[str, int] = {}
        counts: Counter[str] = Counter()
        of_row = [np.empty(0, np.uint8)]
        for keys, groups, sizes in in_parallel(group, self._blocks()):
            places = [place_of.setdefault(key, len(place_of)) for key in keys]
            of_row.append(np.array(places, np.min_scalar_type(len(place_of))).take(groups))
            for key, size in zip(keys, sizes, strict=True):
                counts[key] += size
        return AlikeCells(list(place_of), np.concatenate(of_row), counts)

    def _blocks(self) -> list["ArrayCells"]:
        if 0 < len(self) <= BLOCK_ROWS:
            return [self]
        return [self.take(range(row, row + BLOCK_ROWS)) for row in range(0, len(self), BLOCK_ROWS)]

    def _words(self) -> Array:
        """The cells' bytes, padded with zeros: an array row for each word."""
        heads, longest = np.ascontiguousarray(self._heads), self._longest
        if longest <= WORD:
            return heads[None]
        is_long = self._lengths > WORD
        starts, lengths = heads.view(np.int64) * is_long, self._lengths.astype(np.intp)
        words = [words_at(self._data, starts + at, lengths - at) for at in range(0, longest, WORD)]
        return np.array([np.where(is_long, words[0], heads), *words[1:]])

    def _bytes(self) -> Array:
        """The cells' first bytes, then their second bytes, and so on."""
        words = self._words().view(np.uint8).reshape(-1, len(self), WORD)
        return np.array([words[at // WORD, :, at % WORD] for at in range(max(1, self._longest))])

    @property
    def _longest(self) -> int:
        return min(int(self._lengths.max()), LONG_CELL)
