"""The cells of one column, and the few bulk operations that the rules need of them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import overload

from knn_cli.columns import NumberColumn, pick
from knn_cli.reading.cells.numbers import Form, digits_and_places, shape_of


class Cells(Sequence[str]):
    """In plain Python. `ArrayCells` does the same for large tables."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Cells": ...
    def __getitem__(self, index: int | slice) -> "str | Cells":
        return self.take(range(len(self))[index]) if isinstance(index, slice) else self.text(index)

    def text(self, row: int) -> str:
        return self._texts[row]

    def take(self, rows: Sequence[int]) -> "Cells":
        return Cells(pick(self._texts, rows))

    def spread(self, size: int) -> Iterator[str]:
        """About `size` cells, evenly spaced."""
        return iter(self[:: max(1, len(self) // size)])

    @cached_property
    def text_counts(self) -> Mapping[str, int]:
        return Counter(self)

    @cached_property
    def shape_counts(self) -> Mapping[str, int]:
        return Counter(self._shapes)

    @cached_property
    def _shapes(self) -> list[str]:
        shapes = {text: shape_of(text) for text in self.text_counts}
        return [shapes[text] for text in self]

    def rows_shaped(self, shapes: Collection[str]) -> list[int]:
        return [row for row, shape in enumerate(self._shapes) if shape in shapes]

    def rows_holding(self, texts: Collection[str]) -> list[int]:
        return [row for row, text in enumerate(self) if text in texts]

    def rows_except(self, rows: Collection[int], first: int = 0) -> Sequence[int]:
        """All the other rows, counted from `first`."""
        unwanted = set(rows)
        return [row + first for row in range(len(self)) if row not in unwanted]

    def flags_except(self, rows: Collection[int]) -> Sequence[bool]:
        """For each row, whether it is not one of these."""
        unwanted = set(rows)
        return [row not in unwanted for row in range(len(self))]

    def codes(self, code_of: Mapping[str, int]) -> Sequence[int]:
        """A text with no code, a gap, has 0."""
        return [code_of.get(text, 0) for text in self]

    def coded_numbers(self, name: str, number_of: Mapping[str, int]) -> NumberColumn:
        return NumberColumn(name, self.codes(number_of), [0] * len(self))

    def numbers(self, name: str, forms: Mapping[str, Form]) -> NumberColumn:
        """Each cell read by the form of its shape. A shape with no form, a gap, reads as 0."""
        shapes = dict(zip(self, self._shapes, strict=True))
        read = {
            text: digits_and_places(text, forms[shape]) if shape in forms else (0, 0)
            for text, shape in shapes.items()
        }
        return NumberColumn(
            name, [read[text][0] for text in self], [read[text][1] for text in self]
        )
