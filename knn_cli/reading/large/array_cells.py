"""The operations of `cells.Cells`, for a large table.

NumPy only groups cells that are alike and gathers their digits. What a group means is decided
by the same functions as for a small table, from one cell of the group.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain
from typing import NamedTuple, TypeVar, cast

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.reading.cells.numbers import Form, digits_and_places, shape_of
from knn_cli.reading.cells.texts import Cells
from knn_cli.reading.large.array_bytes import group_equal, read_digits, shapes_of
from knn_cli.reading.large.array_numbers import INT64_LIMIT, Array, ArrayNumbers

T = TypeVar("T")
R = TypeVar("R")

# Few enough rows for a block's arrays to stay in the processor's cache.
BLOCK_ROWS = 1 << 17
# Longer cells are rare, and are looked at one by one.
LONG_CELL = 64
INT32_DIGITS = 9
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], "<u8")


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < 2:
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
    """Cells left where they are in the text, and decoded only on request."""

    def __init__(self, data: bytes, starts: Array, lengths: Array) -> None:
        self._data, self._starts, self._lengths = data.ljust(8), starts, lengths

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block._decoded() for block in self._blocks())

    def _decoded(self) -> list[str]:
        """Gathered with a NUL after each, so that one call decodes them all."""
        sizes = self._lengths + np.int32(1)
        ends = sizes.cumsum(dtype=np.int32)
        places = np.repeat(self._starts - (ends - sizes), sizes) + np.arange(
            ends[-1], dtype=np.int32
        )
        text = np.frombuffer(self._data, np.uint8).take(places, mode="clip")
        text[ends - 1] = 0
        return list(map(str.strip, text[:-1].tobytes().decode().split("\0")))

    def text(self, row: int) -> str:
        start = self._starts.item(row)
        return self._data[start : start + self._lengths.item(row)].decode().strip()

    def take(self, rows: Sequence[int] | Array) -> "ArrayCells":
        if isinstance(rows, range) and rows.step > 0:
            part = slice(rows.start, rows.stop, rows.step)
            return ArrayCells(self._data, self._starts[part], self._lengths[part])
        return ArrayCells(self._data, self._starts.take(rows), self._lengths.take(rows))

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
        groups, blocks = self._by_shape, self._blocks()
        # A gap takes the places of the numbers around it, so that it doesn't make them uneven.
        usual = next((form.places for form in forms.values()), 0)
        gap = Form(sign=0, length=0, places=usual, power_sign=0, unit="")
        table = np.array([forms.get(key, gap)[:4] for key in groups.keys], np.int16).T.copy()
        # Most columns are short numbers written alike, and need a fraction of the memory.
        _, lengths, own_places, power_signs = table
        is_short = lengths.max() <= INT32_DIGITS and not power_signs.any()
        is_even = (
            is_short and (own_places == own_places[0]).all() and self._lengths.max() <= LONG_CELL
        )
        digits = np.empty(len(self), np.int32 if is_short else np.int64)
        places = (
            np.broadcast_to(own_places[0], len(self)) if is_even else np.empty(len(self), np.int16)
        )

        def read(start: int) -> list[int]:
            block, part = blocks[start // BLOCK_ROWS], slice(start, start + BLOCK_ROWS)
            row_forms = table.take(groups.of_row[part], 1)
            digits[part], block_places, hard = read_digits(block._bytes(), row_forms)
            if not is_even:
                places[part] = block_places
            return (start + np.flatnonzero(hard | (block._lengths > LONG_CELL))).tolist()

        for row in chain(*in_parallel(read, range(0, len(self), BLOCK_ROWS))):
            form = forms.get(groups.keys[groups.of_row[row]])
            whole, places[row] = digits_and_places(self.text(row), form) if form else (0, 0)
            if abs(whole) >= INT64_LIMIT and digits.dtype != object:
                digits = digits.astype(object)
            digits[row] = whole
        return ArrayNumbers(name, cast(Sequence[int], digits), cast(Sequence[int], places))

    @cached_property
    def _by_text(self) -> AlikeCells:
        return self._grouped(lambda words: words, str)

    @cached_property
    def _by_shape(self) -> AlikeCells:
        return self._grouped(shapes_of, shape_of)

    def _grouped(self, blur: Callable[[Array], Array], key_of: Callable[[str], str]) -> AlikeCells:
        """Cells whose bytes `blur` makes equal share a group, named by `key_of` one of them."""

        def group(block: ArrayCells) -> tuple[list[str], Array, list[int]]:
            words, is_short = blur(block._words), block._lengths <= LONG_CELL
            if block is not self:
                del block._words  # A short column keeps them, to read its digits from.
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

    @cached_property
    def _words(self) -> Array:
        """The cells' bytes, eight at a time and padded with zeros: an array row for each eight."""
        last = len(self._data) - 8
        eights = np.ndarray((last + 1,), "<u8", self._data, strides=(1,))
        words = np.empty((max(1, math.ceil(self._longest / 8)), len(self)), "<u8")
        starts = self._starts.astype(np.intp)
        for place, word in enumerate(words):
            if starts.max() <= last:
                found = eights[starts]
            else:  # The text's last cells have fewer than eight bytes after them.
                beyond = np.maximum(starts - last, 0)
                found = eights[starts - beyond] >> (8 * beyond).astype(np.uint64)
            lengths = self._lengths.astype(np.intp) - 8 * place if place else self._lengths
            np.bitwise_and(found, _FIRST_BYTES.take(lengths, mode="clip"), out=word)
            starts += 8
        return words

    def _bytes(self) -> Array:
        """The cells' first bytes, then their second bytes, and so on."""
        words = self._words.view(np.uint8).reshape(-1, len(self), 8)
        del self._words  # This is their last use.
        return np.array([words[place // 8, :, place % 8] for place in range(max(1, self._longest))])

    @property
    def _longest(self) -> int:
        return min(int(self._lengths.max()), LONG_CELL)
