"""The rows that can be used, and the values of the used columns in those rows."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.errors import InputError, setting
from knn_cli.reading.cells.fields import Field, text_column
from knn_cli.reading.cells.labels import merge_spellings, merging_notes, number_for, unknown_word
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.ids import FEW_ROWS
from knn_cli.words import counted, listed

AnyColumn = TypeVar("AnyColumn", NumberColumn, TextColumn)


class Selection:
    """`notes` grows as columns are read. The `hidden` rows are left out, but are not faults."""

    def __init__(
        self,
        table: InputTable,
        features: Sequence[Field],
        target: Field | None = None,
        *,
        hidden: Collection[int] = (),
        fate: str = "left out",
    ) -> None:
        self.table = table
        self.fields = [*features, target] if target else list(features)
        unmeasurable = unmeasurable_rows(table, features)
        unusable = unmeasurable.union(table.gaps(target) if target else ())
        faulty = unusable.difference(hidden)
        self.skipped = len(faulty)
        self._left_out = unusable.union(hidden)
        self.rows = table.fields[0].cells.rows_except(self._left_out)
        self.row_numbers = table.fields[0].cells.rows_except(self._left_out, first=1)
        self.notes: list[str] = []
        if faulty:
            lacking = [f.name for f in self.fields if not faulty.isdisjoint(table.gaps(f))]
            subject = f"{counted(len(faulty), 'row')} with no {listed(lacking, 'or', 4)}"
            verb = "is" if len(faulty) == 1 else "are"
            self.notes.append(f"{subject} {verb} {fate}: {table.lines_of(sorted(faulty))}.")
        if len(unmeasurable) > max(FEW_ROWS, len(table) / 10) and not table.options.keeps_gaps:
            self.notes.append(f"{setting('missing', 'skip')} would keep them.")

    def check_not_empty(self) -> None:
        if not len(self.rows):
            raise InputError(
                " ".join(["No complete row is left.", *self.notes])
                + f" Fill the cells in, or choose other columns with {setting('features')} and "
                f"{setting('target')}.",
                {"missing": "skip"},
            )

    def numbers(self, field: Field) -> NumberColumn:
        column = self.table.numbers_in(field, self.rows)
        # Semicolons come from countries that write 45.000 for forty-five thousand.
        doubt_points = self.table.separator == ";" and not self.table.marks_shown
        self.notes += field.number_notes(self.table.mark(field), doubt_points)
        if column.filled is not None and not self._has_gaps(field):
            return replace(column, filled=None)
        return column

    def labels(self, field: Field) -> TextColumn:
        counts = self.texts(field)
        if self.table.options.exact_labels or field.is_exact:
            return self.labelled(field, {text: text for text in counts})
        label_of = merge_spellings(counts, field.name)
        self.notes += merging_notes(label_of, field.name)
        return self.labelled(field, label_of)

    def texts(self, field: Field) -> Mapping[str, int]:
        """How often each text occurs, gaps aside."""
        counts = dict(field.cells.text_counts)
        for row in self._left_out:
            counts[field.cells[row]] -= 1
        missing = field.missing_texts(self.table.options.exact_labels)
        return {text: count for text, count in counts.items() if count and text not in missing}

    def labelled(self, field: Field, label_of: Mapping[str, str]) -> TextColumn:
        column = text_column(field.name, field.cells, label_of)
        return self._in_rows(replace(column, filled=self._filled(field)))

    def counted_words(self, field: Field, words: Mapping[str, int]) -> NumberColumn:
        number_of = {}
        for text in self.texts(field):
            number = number_for(text, words)
            if number is None:
                raise unknown_word(field.place(field.cells.index(text)), text, words)
            number_of[text] = number
        column = field.cells.coded_numbers(field.name, number_of)
        return self._in_rows(replace(column, filled=self._filled(field)))

    def _in_rows(self, column: AnyColumn) -> AnyColumn:
        return column.take(self.rows) if self._left_out else column

    def _has_gaps(self, field: Field) -> bool:
        return not self._left_out.issuperset(self.table.gaps(field))

    def _filled(self, field: Field) -> Sequence[bool] | None:
        return field.cells.flags_except(self.table.gaps(field)) if self._has_gaps(field) else None


def unmeasurable_rows(table: InputTable, features: Sequence[Field]) -> set[int]:
    """Those that lack a feature or, where gaps are kept, every feature."""
    gaps = [table.gaps(field) for field in features]
    if gaps and table.options.keeps_gaps:
        return set(gaps[0]).intersection(*gaps[1:])
    return set().union(*gaps)
