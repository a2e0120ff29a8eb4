"""A column of the file, before it has a role: does it hold numbers or text, and which?"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import overload

from knn_cli.columns import NumberColumn, pick
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.reading.cells import numbers
from knn_cli.reading.cells.labels import is_gap, missing_labels
from knn_cli.reading.cells.numbers import DecimalMark, Form, form_of, is_number
from knn_cli.reading.roles.names import Heading
from knn_cli.words import mention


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

    @cached_property
    def text_counts(self) -> Mapping[str, int]:
        return Counter(self)

    @cached_property
    def shape_counts(self) -> Mapping[str, int]:
        return Counter(self._shape_of[text] for text in self)

    @cached_property
    def _shape_of(self) -> dict[str, str]:
        return {text: numbers.shape_of(text) for text in self.text_counts}

    def rows_shaped(self, shapes: Collection[str]) -> list[int]:
        return [row for row, text in enumerate(self) if self._shape_of[text] in shapes]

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
        digits, places = {}, {}
        for text, shape in self._shape_of.items():
            if shape in forms:
                digits[text], places[text] = numbers.digits_and_places(text, forms[shape])
        return NumberColumn(name, self.codes(digits), self.codes(places))


SAMPLE = 500
NEARLY_ALL = 0.9
_GROUP_MARKS = {DecimalMark.POINT: ",", DecimalMark.COMMA: "."}
# What a spreadsheet makes of 5.1 in a country of decimal commas: a day, or in CSV 05.Jan or Jan-05.
# A number in a cell that is formatted as a date falls in 1900.
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|1900-\d\d-\d\d [\d:.]+|\d\d?[-.](?:MONTH)|(?:MONTH)[-.]\d\d".replace(
        "MONTH", "jan|feb|m[aä]r|mrz|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz]"
    ),
    re.IGNORECASE,
)


class Content(Enum):
    """What a source with types, such as ARFF or a data frame, says that a column holds."""

    TEXT = auto()
    NUMBERS = auto()
    # Numbers that are never classes, however small and whole.
    AMOUNTS = auto()


class Purpose(Enum):
    """What such a source says that a column is for. The options can still overrule it."""

    NAMES = auto()
    FEATURE = auto()
    TARGET = auto()


@frozen_by_identity
class Field:
    """`header` is as written, perhaps blank; `name` is never blank and never shared.

    The rest is what the source declares, if anything. `is_exact` is for labels from a fixed list.
    """

    index: int
    name: str
    header: str | None
    cells: Cells
    lines: Sequence[int]
    content: Content | None = None
    purpose: Purpose | None = None
    mark: DecimalMark | None = None
    is_exact: bool = False
    # A frame has no lines, so where it has an index, `lines` are the index's names for the rows.
    is_indexed: bool = False

    def __str__(self) -> str:
        return mention(self.name)

    def __lt__(self, other: "Field") -> bool:
        """Fields sort into the table's order."""
        return self.index < other.index

    def place(self, row: int) -> str:
        return f"{'Index' if self.is_indexed else 'Line'} {self.lines[row]}, {self}"

    @cached_property
    def heading(self) -> Heading:
        return Heading(self.name)

    @cached_property
    def spread(self) -> list[str]:
        """Up to about a thousand cells, evenly spaced."""
        return list(self.cells[:: max(1, len(self.cells) // SAMPLE)])

    @cached_property
    def sample(self) -> list[str]:
        """The same cells, less the gaps."""
        if self.holds_numbers and not self.gaps_among_numbers:
            return self.spread
        missing = self.missing_among(set(self.spread))
        return [cell for cell in self.spread if cell not in missing]

    def missing_among(self, texts: Collection[str], exact: bool = False) -> set[str]:
        return set(filter(is_gap, texts)) if self.holds_numbers else missing_labels(texts, exact)

    @cached_property
    def gaps_among_numbers(self) -> list[int]:
        shapes = self.cells.shape_counts.keys() - self._filled_shapes.keys()
        return self.cells.rows_shaped(shapes) if shapes else []

    @cached_property
    def is_empty(self) -> bool:
        return not (self.cells[0] or any(self.spread) or any(self.cells.text_counts))

    @cached_property
    def is_nearly_unique(self) -> bool:
        return bool(self.sample) and len(set(self.sample)) >= NEARLY_ALL * len(self.sample)

    @property
    def is_constant(self) -> bool:
        return len(set(self.sample)) == 1 and len(self.cells.text_counts) == 1

    @property
    def could_be_classes(self) -> bool:
        return not (self.holds_numbers or self.is_nearly_unique)

    @property
    def holds_notes(self) -> bool:
        return self.heading.means_remarks and not self.holds_numbers

    @cached_property
    def _filled_shapes(self) -> dict[str, int]:
        return {shape: n for shape, n in self.cells.shape_counts.items() if not is_gap(shape)}

    @cached_property
    def _units(self) -> Counter[str]:
        """How many numbers have each unit. "" is no unit."""
        units: Counter[str] = Counter()
        for shape, count in self._filled_shapes.items():
            if form := form_of(shape):
                units[form.unit] += count
        return units

    @property
    def unit(self) -> str:
        return max(self._units, key=lambda unit: (self._units[unit], not unit), default="")

    @cached_property
    def holds_numbers(self) -> bool:
        """At least half the cells do. The rest are then faults to report, never labels."""
        if self.content:
            return self.content is not Content.TEXT
        # A million names have a million shapes, so rule them out on a sample first.
        cells = [] if is_number(self.cells[0]) else self.spread
        if not any(map(is_number, cells)) and len(cells) - sum(map(is_gap, cells)) > SAMPLE / 2:
            return self._has_numbers_as_dates
        filled = sum(self._filled_shapes.values())
        count = sum(
            n
            for unit, n in self._units.items()
            if not unit or numbers.is_well_known(unit) or n >= 0.75 * filled
        )
        return numbers.are_mostly_numbers(count, filled) or self._has_numbers_as_dates

    @cached_property
    def _has_numbers_as_dates(self) -> bool:
        """Dates beside small numbers, under a header like `Length (cm)`, or from 1900."""
        filled = [cell for cell in self.spread if not is_gap(cell)]
        dates = [cell for cell in filled if _DATE.fullmatch(cell)]
        # A year, or a date that lost its format, has four digits or more.
        small = [cell for cell in filled if re.fullmatch(r"\d{1,3}([.,]\d+)?", cell)]
        is_measured = self.name.endswith(")") and self.heading.unit
        has_sign = small or is_measured or all(date.startswith("1900") for date in dates)
        is_most = numbers.are_mostly_numbers(len(dates + small), len(filled))
        return bool(dates and has_sign) and is_most

    @cached_property
    def marks_shown(self) -> Counter[DecimalMark]:
        """How many cells can be read with only the one decimal mark."""
        shown: Counter[DecimalMark] = Counter()
        for shape, count in self._filled_shapes.items() if self.holds_numbers else ():
            if len(marks := numbers.marks_for(shape)) == 1:
                shown[marks[0]] += count
        return shown

    @cached_property
    def _two_way_shapes(self) -> list[str]:
        """Shapes such as 45,000 and 1.234, whose value depends on the decimal mark."""
        forms = {s: {form_of(s, mark) for mark in DecimalMark} for s in self._filled_shapes}
        return [shape for shape in forms if len(forms[shape] - {None}) == 2]

    def find_mark(self, shown_in_table: set[DecimalMark]) -> DecimalMark:
        """The column's cells decide, then the table's. A point is decimal unless they object."""
        shown, unsure = self.marks_shown, self._two_way_shapes
        if shown:
            mark = max(DecimalMark, key=lambda mark: shown[mark])
            # One slip of 1,5 must not turn a column of 1.234s into thousands.
            grouping = [s for s in self._filled_shapes if _GROUP_MARKS[mark] in s]
            if shown[mark] > 1 or not grouping or any(s not in unsure for s in grouping):
                return mark
        elif len(shown_in_table) == 1:
            return next(iter(shown_in_table))
        elif not any("," in shape and shape[0] not in "$£¥₹" for shape in unsure):
            # In the countries that put these signs first, $40,000 is thousands.
            return DecimalMark.POINT
        row = self.cells.rows_shaped(unsure)[0]
        raise two_readings(f"{self.place(row)}: ", self.cells[row])

    def read_numbers(self, mark: DecimalMark) -> NumberColumn:
        """Every row's number, or its gap."""
        # Under `Height (cm)`, 148 cm and 152 are alike. But 0.9 beside 85% may be 90%.
        stated, shapes = self.heading.unit, self._filled_shapes
        is_unsure = stated == "%" and any(re.fullmatch("0?[.,][01]+", shape) for shape in shapes)
        units = {"", stated} if self.unit in ("", stated) and not is_unsure else {self.unit}
        forms = {s: form for s in shapes if (form := form_of(s, mark)) and form.unit in units}
        if strays := shapes.keys() - forms.keys():
            raise self._stray(self.cells.rows_shaped(strays)[0], forms, mark)
        try:
            column = self.cells.numbers(self.name, forms)
        except numbers.LimitError as error:
            raise InputError(f"{self.place(self.cells.index(error.text))}: {error}") from None
        gaps = self.gaps_among_numbers
        return replace(column, filled=self.cells.flags_except(gaps)) if gaps else column

    def _stray(self, row: int, good_shapes: Collection[str], mark: DecimalMark) -> InputError:
        cell, fault = self.cells[row], "is not a number"
        if _DATE.fullmatch(cell):
            fault = "is a date. A spreadsheet may have made it from a number such as 5.1"
        elif is_number(cell) and good_shapes:
            fault += f" written like {quote(self.cells[self.cells.rows_shaped(good_shapes)[0]])}"
        elif is_number(cell):
            fault += f" with a decimal {mark}"
        return StrayError(f"{self.place(row)}: {quote(cell)} {fault}.")

    def number_notes(self, mark: DecimalMark, doubt_points: bool) -> list[str]:
        """Says how numbers were read, where a person might have read them another way."""
        notes = [f"The unit of {self} is {self.unit}."] if self.unit else []
        grouped = [s for s in self._two_way_shapes if _GROUP_MARKS[mark] in s]
        if shapes := grouped or (self._two_way_shapes if doubt_points else []):
            cell = quote(self.cells[self.cells.rows_shaped(shapes)[0]])
            reading = "thousands" if grouped else "a decimal"
            option = setting("decimal")
            notes.append(f"In {self}, {cell} is read as {reading}. {option} can change that.")
        return notes


class StrayError(InputError):
    """A cell in a number column that is not a number. The fix depends on the column's role."""


def named_fields(
    columns: list[Cells], header: list[str] | None, lines: Sequence[int], mark: DecimalMark | None
) -> list[Field]:
    """Columns with neither a header nor a value, such as a Markdown table's edges, are dropped."""
    fields: dict[str, Field] = {}
    for place, cells in enumerate(columns):
        written = None if header is None else header[place]
        name = " ".join((written or "").split()) or f"col{len(fields) + 1}"
        while name in fields:
            name += f"_{len(fields) + 1}"
        column = Field(len(fields), name, written, cells, lines, mark=mark)
        if written or not column.is_empty:
            fields[name] = column
    return list(fields.values())


def two_readings(place: str, cell: str) -> InputError:
    return InputError(
        f"{place}{quote(cell)} could be thousands or a decimal. Say which mark is the decimal one "
        f"with {setting('decimal', 'point')} or {setting('decimal', 'comma')}.",
        {"decimal": "point"},
        {"decimal": "comma"},
    )
