"""What the options, the table and a query say about each column, before a reading is chosen."""

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import NumberColumn
from knn_cli.errors import InputError
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells import labels
from knn_cli.reading.cells.fields import Cells, Field, Purpose
from knn_cli.reading.cells.numbers import DecimalMark, counts_up, form_of, is_number, number_in
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles import distance_tables
from knn_cli.reading.roles.names import Heading, find_columns

# Up to this many rows, a table is small enough for coincidences: a count, or all-different labels.
FEW_ROWS = 20
_TIMESTAMP = re.compile(r"\d{1,4}[-/.] ?\w{1,3}[-/.] ?\d{1,4}\.?,?[ T].{0,4}\d[:.]\d\d.*")


@frozen
class Clues:
    """`values` are a positional query's; `named` are the columns that a named query gives."""

    table: InputTable
    values: Sequence[str] | None = None
    named: Sequence[Field] | None = None
    needs_target: bool = False

    @cached_property
    def matrix(self) -> distance_tables.Matrix | None:
        return distance_tables.find_matrix(self.table)

    @cached_property
    def matrix_columns(self) -> list[NumberColumn]:
        return distance_tables.matrix_columns(self.table, self.matrix) if self.matrix else []

    @property
    def diet(self) -> Diet:
        return Diet.DISTANCES if self.matrix else self.table.options.diet

    @property
    def has_one_distance(self) -> bool:
        """Whether a single column holds each row's distance from the query."""
        return self.diet is Diet.DISTANCES and not self.matrix

    @cached_property
    def stated_target(self) -> Field | None:
        options = self.table.options
        if options.target is not None:
            return self.table.find(options.target)
        declared = self._declared(Purpose.TARGET)
        return None if options.no_target or declared in self.stated_features else declared

    @cached_property
    def stated_features(self) -> list[Field]:
        table = self.table
        if table.options.features is not None:
            return [table.fields[i] for i in find_columns(table.names, table.options.features)]
        if self.matrix:
            return list(self.matrix.columns.values())
        if self.diet is Diet.DISTANCES:
            return distance_tables.columns_named_like_distance(table)
        return sorted(self.named or [])

    @cached_property
    def stated_names(self) -> Field | None:
        table = self.table
        if table.options.id is not None:
            return table.find(table.options.id)
        if self.matrix:
            return self.matrix.names
        if table.options.row_names:
            header, names = table.options.row_names
            lines = table.fields[0].lines
            return Field(-1, header or "Row", header, Cells(names), lines, purpose=Purpose.NAMES)
        return self._declared(Purpose.NAMES)

    def _declared(self, purpose: Purpose) -> Field | None:
        return next((field for field in self.table.fields if field.purpose is purpose), None)

    def _is_open(self, field: Field) -> bool:
        """Whether it is left to us to guess what the column is for."""
        return not (field.purpose or self.table.words(field))

    @cached_property
    def ids(self) -> list[Field]:
        """The columns that look as if they only tell the rows apart."""
        return [f for f in self.table.fields if f is self.stated_names or self._looks_like_id(f)]

    def _looks_like_id(self, field: Field) -> bool:
        fields = self.table.fields
        if not self._is_open(field) or field.heading.means_target:
            return False
        if field is fields[0] and len(fields) > 1:
            return _is_headed_as_counter(field) or is_id(field) or self._numbers_the_rows(field)
        if field.heading.means_counter and counts_rows(self.table, field):
            return True
        may_be_classes = field is fields[-1] and not field.is_nearly_unique
        return field.heading.means_id if may_be_classes else is_id(field)

    def _numbers_the_rows(self, first: Field) -> bool:
        """A short count, or one beside a single column, may be a feature: it needs more signs."""
        others, rows = len(self.table.fields) - 1, len(self.table)
        if others < 2 or not counts_rows(self.table, first):
            return False
        # Nobody writes a measurement as `1.` or 01, nor gives one row a letter for it.
        is_written_as_name = any(not re.fullmatch(r"0|[1-9]\d*", cell) for cell in first.sample)
        is_bare = first.header is None and others > 2 and rows > 4
        return rows > FEW_ROWS or is_written_as_name or is_bare or first.heading.means_row

    @cached_property
    def codes(self) -> list[Field]:
        """The ids that may be features after all, such as `cityCode`, or Hours from 1 to 21."""
        return [f for f in self.ids if f is not self.stated_names and not self._is_surely_id(f)]

    def _is_surely_id(self, field: Field) -> bool:
        last_word = field.heading.last_word
        if field.heading.means_id:
            return field.is_nearly_unique and not last_word.endswith("code")
        if field.heading.means_row and last_word != "day":
            return len(self.table) > FEW_ROWS or self.values is None
        return field.heading.means_counter or _is_headed_as_counter(field)

    @property
    def id(self) -> Field | None:
        """A column that is known to name the rows, and so is measured only if the options say."""
        sure = (field for field in self.ids if field not in self.codes)
        return self.stated_names or next(sure, None)

    @cached_property
    def usable(self) -> list[Field]:
        """The columns that could be a feature or the target."""
        others = [field for field in self.table.fields if field not in self.ids]
        return [field for field in others if not (self._is_open(field) and _says_nothing(field))]

    @cached_property
    def candidates(self) -> list[Field]:
        """The columns that could be the target."""
        features = set(self.stated_features)
        return [field for field in self.usable if field not in features]

    @cached_property
    def naming(self) -> list[Field]:
        """The columns that could name the rows, best first. None is a feature unless asked for."""
        found = [
            field
            for field in self.table.fields
            if (self._is_open(field) and could_name_rows(field))
            or (field in self.ids and (field.index == 0 or field.is_nearly_unique))
        ]
        found.sort(key=lambda field: _rank_as_names(field, field in self.ids))
        return [*dict.fromkeys([self.stated_names, *found])] if self.stated_names else found

    def row_names(self, target: Field | None, features: Collection[Field] = ()) -> Field | None:
        taken = {target, *features, *self.stated_features}
        return next((field for field in self.naming if field not in taken), None)

    def holds_names(self, field: Field) -> bool:
        """A few different colours are no proof of names: it takes the header, or many rows."""
        is_headed = field.heading.means_row or field.heading.means_names
        return field in self.naming and (is_headed or len(self.table) > FEW_ROWS)

    @cached_property
    def describing(self) -> list[Field]:
        """The columns that describe a row: the usable ones, apart from names and notes."""
        naming = set(self.naming)
        return [field for field in self.usable if field not in naming and not field.holds_notes]

    def is_measured_unasked(self, field: Field) -> bool:
        """Text is otherwise a feature only if the query or the options call for it."""
        return field.holds_numbers or not self._is_open(field) or self.diet is Diet.MIXED

    @cached_property
    def last_column(self) -> Field:
        """Where there is a query, the names or comments that a form asks for last don't count."""
        is_asked = self.values is not None or self.named is not None
        has_classes = any(field.could_be_classes for field in self.candidates)

        def is_passed_over(field: Field) -> bool:
            if field.heading.means_remarks:
                return field in self.naming or "" in field.spread
            return has_classes and field.heading.means_names and field in self.naming

        others = (field for field in self.usable[::-1] if not (is_asked and is_passed_over(field)))
        return next(others, self.usable[-1])

    @cached_property
    def named_like_target(self) -> list[Field]:
        """A `y` is the target only if it holds text: in numbers it is as likely a coordinate."""
        return [
            field
            for field in self.candidates
            if field.heading.means_target or (field.name in ("y", "Y") and not field.holds_numbers)
        ]

    @property
    def left_by_features(self) -> Field | None:
        """The one column that the stated features leave over to be the target, if there is one."""
        left = [field for field in self.candidates if field not in self.naming] or self.candidates
        return left[0] if self.stated_features and len(left) == 1 else None

    @property
    def can_go_without_target(self) -> bool:
        is_wanted = self.needs_target or self.table.options.task or self.stated_target
        return bool(self.usable) and not is_wanted and not self.named_like_target

    def is_taken_as_last(self, target: Field | None) -> bool:
        if target is None or self.stated_target or target is not self.last_column:
            return False
        return target not in (*self.named_like_target, self.left_by_features)


def is_id(field: Field) -> bool:
    return field.heading.means_id or _is_zero_padded(field) or _is_numbered_apart(field)


def _is_headed_as_counter(field: Field) -> bool:
    return field.index == 0 and field.header is not None and Heading(field.header).means_counter


def _is_zero_padded(field: Field) -> bool:
    """Like 0042 and 1207. Two digits prove nothing, as people line marks up by typing 08."""
    if "." in field.cells[0].strip("."):
        return False
    cells = field.sample
    is_padded = bool(cells) and min(cells).startswith("0")
    return is_padded and all(cell.isdigit() and len(cell) > 2 for cell in cells)


def _is_numbered_apart(field: Field) -> bool:
    """`Locker No.`, where a count like `Children No.` would repeat, or be small and not first."""
    if field.heading.last_word not in ("no", "nr", "#"):
        return False
    digits = 1 if field.index == 0 and len(field.sample) > 3 else 3
    are_whole = all(cell.isdigit() and len(cell) >= digits for cell in field.sample)
    return are_whole and field.is_nearly_unique


def counts_rows(table: InputTable, field: Field) -> bool:
    """From 0 or 1. A row marked ? may have a name of its own, such as X among 1, 2, 3."""
    cells = field.cells
    if len(cells) > 2 * FEW_ROWS:
        return counts_up(cells[:FEW_ROWS], last=(len(cells) - 1, cells[-1]))
    count = [
        cell
        for row, cell in enumerate(cells)
        if is_number(cell) or all(other.cells[row] != "?" for other in table.fields)
    ]
    return len(count) > 3 and counts_up(count)


def _says_nothing(field: Field) -> bool:
    """It is empty, or holds what a form adds to each reply: a time, or an email address."""
    if field.is_empty or field.holds_numbers:
        return field.is_empty
    cells = field.sample[:FEW_ROWS]
    is_added = (_TIMESTAMP.fullmatch(c) or re.fullmatch(r"\S+@\S+|anonymous", c) for c in cells)
    return bool(cells) and all(is_added)


def could_name_rows(field: Field) -> bool:
    if field.heading.means_id or field.holds_numbers:
        return field.heading.means_id or (is_id(field) and field.is_nearly_unique)
    # Two pupils in a class may well share a name.
    mostly_differ = 3 * len(set(field.sample)) > 2 * len(field.sample)
    return field.is_nearly_unique or (field.heading.means_names and mostly_differ)


def _rank_as_names(field: Field, is_an_id: bool) -> int:
    """A column headed as names, then other short text, then an id, and last a time or a note."""
    if field.holds_numbers or field.heading.means_id:
        return 2
    if field.heading.means_names:
        return 0
    cells = field.sample[:FEW_ROWS]
    unlike = sum(cell[:1].isdigit() or "@" in cell or cell.count(" ") > 3 for cell in cells)
    if 2 * unlike > len(cells) or field.heading.means_remarks:
        return 2 if is_an_id else 3
    return 1


# How well values fit columns: by their kind, and by their range


def misfits(
    table: InputTable, fields: Sequence[Field], values: Sequence[str], leeway: int = 1
) -> int | None:
    """How many values are unlike any in their column. None if they can't be for these columns."""
    if len(fields) != len(values):
        return None
    pairs = [
        (field, value)
        for field, value in zip(fields, values, strict=True)
        if not labels.is_missing(value)
        and labels.number_for(value, table.vocabulary(field)) is None
    ]
    if not all(_is_right_kind(table, field, value) for field, value in pairs):
        return None
    return sum(is_unlike(table, field, value, leeway) for field, value in pairs)


def _is_right_kind(table: InputTable, field: Field, value: str) -> bool:
    """Text never fits a number column, nor a number a text column that doesn't hold it."""
    form = form_of(value)
    if field.holds_numbers:
        return form is not None
    if form is None or _holds_word(field, value):
        return True
    # 64 kg is a number if a column is in kg, but 4WD may be a new label.
    units = (f.unit or f.heading.unit for f in table.fields if f.holds_numbers)
    return form.unit not in ("", "%") and form.unit not in units


def _holds_word(field: Field, word: str) -> bool:
    words, key = set(field.sample), labels.label_key(word)
    if (key in labels.YES_OR_NO or word in ("0", "1")) and labels.yes_or_no_words(words):
        return True
    # Beyond the sample, only a column of labels is worth searching: one of names may be huge.
    is_rare = not field.is_nearly_unique and word in field.cells.text_counts
    return is_rare or key in map(labels.label_key, words)


def is_unlike(table: InputTable, field: Field, value: str, leeway: int = 1) -> bool:
    """A word that no row has, or a number far outside the column's."""
    if not field.holds_numbers:
        return not _holds_word(field, value)
    # The decimal mark, and whether 88% is 0.88, are settled later. Here any of them will do.
    numbers = (number for mark in DecimalMark if (number := number_in(value, mark)) is not None)
    scales = (1, 100) if value.endswith("%") and not field.unit else (1,)
    try:
        column = table.numbers(field)
        return all(is_far_outside(column, n / scale, leeway) for n in numbers for scale in scales)
    except InputError:
        return False  # A faulty cell is reported if its column is used.


def is_far_outside(column: NumberColumn, value: Fraction, leeway: int = 1) -> bool:
    """Outside the column's range, by more than `leeway` times that range."""
    lowest, highest = column.range
    room = leeway * (highest - lowest)
    if column.words or (leeway and highest == lowest):
        return False
    return not lowest - room <= value <= highest + room
