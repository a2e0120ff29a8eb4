"""The rows that have a value in every used column, and those columns' values."""

from collections.abc import Sequence

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import Field, text_column
from knn_cli.reading.cells.spellings import merge_spellings, merging_notes
from knn_cli.reading.cells.table import Table
from knn_cli.words import counted, listed


class Selection:
    """`notes` grows as columns are read. The `query_row` is left out, but is not a fault."""

    def __init__(
        self,
        table: Table,
        fields: Sequence[Field],
        query_row: int | None = None,
        fate: str = "left out",
    ) -> None:
        gaps = {field.name: field.gaps(table.options.exact_labels) for field in fields}
        left_out = sorted(set().union(*gaps.values()))
        faulty = [row for row in left_out if row != query_row]
        self.table, self.fields, self.skipped = table, fields, len(faulty)
        self.rows = fields[0].cells.rows_except(left_out)
        self.row_numbers = fields[0].cells.rows_except(left_out, first=1)
        self.notes: list[str] = []
        if query_row is not None:
            self.notes.append(f"The query is the row on {table.lines_of([query_row])}.")
        if faulty:
            lacking = listed([name for name in gaps if set(gaps[name]) - {query_row}], "or", 4)
            subject = f"{counted(len(faulty), 'row')} with no {lacking}"
            verb = "is" if len(faulty) == 1 else "are"
            self.notes.append(f"{subject} {verb} {fate}: {table.lines_of(faulty)}.")

    def check_not_empty(self) -> None:
        if not len(self.rows):
            raise InputError(
                f"No complete row is left. {' '.join(self.notes)} "
                "Fill the cells in, or choose other columns with --features and --target."
            )

    def numbers(self, field: Field) -> NumberColumn:
        column = self.table.numbers_in(field, self.rows)
        # Semicolons come from countries that write 45.000 for forty-five thousand.
        doubt_points = self.table.separator == ";" and not self.table.marks_shown
        self.notes += field.number_notes(self.table.mark(field), doubt_points)
        return column

    def labels(self, field: Field) -> TextColumn:
        cells = field.cells if len(self.rows) == len(self.table) else field.cells.take(self.rows)
        if self.table.options.exact_labels:
            return text_column(field.name, cells, {text: text for text in cells.text_counts})
        label_of = merge_spellings(cells.text_counts, field.name)
        self.notes += merging_notes(label_of, field.name)
        return text_column(field.name, cells, label_of)
