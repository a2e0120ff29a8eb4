"""A source as named columns, with no thought yet of what they are for."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cached_property

from knn_cli.columns import NumberColumn, pick
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.cutting import cut_up
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.vocabulary import YES_OR_NO, ordered_words, yes_or_no_words
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.roles.names import check_once_each, columns_called, find_column
from knn_cli.reading.source.bundled import Bundled
from knn_cli.reading.source.loading import LoadedText, read_text
from knn_cli.words import listed


@frozen_by_identity
class InputTable:
    name: str
    bundled: Bundled | None
    options: ReadingOptions
    separator: str
    fields: list[Field]
    notes: list[str]
    # Kept so that a fix can be tried on it. A table that came from Python's values has none.
    text: LoadedText | None = None
    _numbers: dict[Field, NumberColumn] = field(default_factory=dict, init=False, repr=False)
    _gaps: dict[Field, list[int]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    @cached_property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def has_header(self) -> bool:
        return self.fields[0].header is not None

    def find(self, wanted: str) -> Field:
        return self.fields[find_column(self.names, wanted)]

    def lines_of(self, rows: Sequence[int]) -> str:
        """`line 4`, or `lines 4, 9 and 12`."""
        return f"{'line' if len(rows) == 1 else 'lines'} {listed(pick(self.fields[0].lines, rows))}"

    def outline(self, most: int = 16) -> str:
        """The columns and their first values, for an error that asks the user to choose."""
        lines = []
        for column in self.fields:
            values = ", ".join(" ".join(cell[:14].split()) for cell in column.cells[:3])
            lines.append(f"{column.index + 1:>4}  {column.name[:30]}: {values}")
        if len(lines) > most:
            lines[most - 4 : -3] = ["      ..."]
        return "\n".join(["The columns, with their first values:", *lines])

    def option_for(self, *fields: Field) -> str:
        """These columns as the value of an option."""
        by_name = len(fields) <= 6 and not any("," in f.name or f.name[0] == "-" for f in fields)
        positions_taken = any(columns_called(self.names, str(f.index + 1)) for f in fields[:6])
        return ",".join(f.name if by_name or positions_taken else str(f.index + 1) for f in fields)

    @cached_property
    def marks_shown(self) -> set[DecimalMark]:
        if self.options.decimal:
            return {DecimalMark(self.options.decimal)}
        return {mark for field in self.fields for mark, _ in field.marks_shown.most_common(1)}

    @property
    def groups_with_points(self) -> bool:
        """Whether 4.000 is known to be four thousand here."""
        if self.marks_shown != {DecimalMark.COMMA}:
            return False
        numbers = (field for field in self.fields if field.holds_numbers)
        return bool(self.options.decimal) or any(
            "." in "".join(f.cells.shape_counts) for f in numbers
        )

    def mark(self, field: Field) -> DecimalMark:
        stated = field.mark or self.options.decimal
        return DecimalMark(stated) if stated else field.find_mark(self.marks_shown)

    @cached_property
    def order(self) -> dict[Field, Mapping[str, int]]:
        """The columns of ordered words, each with the number that each word counts as."""
        fields = [self.find(name) for name, _ in self.options.order]
        check_once_each(self.names, [field.index for field in fields])
        pairs = zip(fields, self.options.order, strict=True)
        return {field: ordered_words(field.name, words) for field, (_, words) in pairs}

    def words(self, field: Field) -> Mapping[str, int]:
        """The number for each of the column's words, if it is to be measured by them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO or field.holds_numbers:
            return self.order.get(field, {})
        if not yes_or_no_words(set(field.sample)):
            return {}
        missing = field.missing_texts(self.options.exact_labels)
        return yes_or_no_words(field.cells.text_counts.keys() - missing)

    def vocabulary(self, field: Field) -> Mapping[str, int]:
        """The words that a query may use for the column, whether or not any row has them."""
        if field in self.order or self.options.diet is not Diet.YES_OR_NO:
            return self.order.get(field, {})
        return YES_OR_NO if field.holds_numbers or self.words(field) else {}

    def gaps(self, field: Field) -> list[int]:
        if field not in self._gaps:
            self._gaps[field] = field.gaps(self.options.exact_labels)
        return self._gaps[field]

    def fills(self, field: Field, row: int) -> bool:
        gaps = self.gaps(field)
        return bisect_left(gaps, row) == bisect_right(gaps, row)

    def numbers(self, field: Field) -> NumberColumn:
        if field not in self._numbers:
            self._numbers[field] = field.read_numbers(self.mark(field))
        return self._numbers[field]

    def numbers_in(self, field: Field, rows: Sequence[int]) -> NumberColumn:
        numbers = self.numbers(field)
        # Keeping the whole column as well as the part would double a large table's memory.
        return numbers if len(rows) == len(numbers) else self._numbers.pop(field).take(rows)


def read_table(source: str, options: ReadingOptions) -> InputTable:
    """`source` is a path, the name of a bundled table, or - for standard input."""
    return split_table(read_text(source, options), options)


def split_table(text: LoadedText, options: ReadingOptions) -> InputTable:
    fields, notes, separator = cut_up(text, options)
    return InputTable(text.name, text.bundled, options, separator, fields, notes, text)
