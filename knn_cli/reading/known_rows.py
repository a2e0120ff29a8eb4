"""From a reading of a table to the Dataset of its known rows, and notes on how it was read."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from knn_cli.columns import Column, NumberColumn, TextColumn, Value, name_order, pick
from knn_cli.core.dataset import Dataset, Point, Task
from knn_cli.core.method import Method
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.labels import merge_spellings, number_for, unknown_word
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import FEW_ROWS, Clues, could_name_rows, counts_rows
from knn_cli.reading.roles.readings import Roles
from knn_cli.reading.roles.target import doubting_target, find_task, taken_for_being_last
from knn_cli.words import counted, listed

AnyColumn = TypeVar("AnyColumn", NumberColumn, TextColumn)

# Amounts that are written in two parts, and how to make one number of each.
_IN_TWO_PARTS = {
    r"\d ?(['′’]|ft\.?|feet) ?([\d.]+ ?([\"″”]|''|in\.?|inch(es)?)?)?": "in inches",
    r"\d+(:\d\d){1,2}(\.\d+)?": "in minutes or in seconds",
    r"-?(\d+ )?\d{1,3}/\d{1,3}": "as a decimal",
}


@frozen_by_identity
class Problem:
    """`notes` say, in full sentences, all that was ignored, left out, merged or guessed.

    `truth` is the target of the row that was hidden to be the query. `diet` is the one asked for,
    unless the table proved to be a matrix of distances.
    """

    dataset: Dataset
    query: Point | None
    notes: tuple[str, ...]
    rows_skipped: int
    table: InputTable
    roles: Roles
    diet: Diet = Diet.NUMBERS
    query_name: str = "Q"
    truth: Value | None = None


class Selection:
    """The rows that can be used, and the values of the used columns in those rows.

    `notes` grows as columns are read. The `hidden` rows are left out, but are not faults.
    """

    def __init__(
        self,
        table: InputTable,
        features: Sequence[Field],
        target: Field | None = None,
        hidden: Collection[int] = (),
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
            lacking = [f for f in self.fields if not faulty.isdisjoint(table.gaps(f))]
            subject = f"{counted(len(faulty), 'row')} with no value for {listed(lacking, 'or', 4)}"
            verb = "is" if len(faulty) == 1 else "are"
            fate = "left unanswered" if table.options.every_row else "left out"
            self.notes.append(f"{subject} {verb} {fate}: {table.lines_of(sorted(faulty))}.")
        if len(unmeasurable) > max(FEW_ROWS, len(table) / 10) and not table.options.keeps_gaps:
            self.notes[-1] += f" {setting('missing', 'skip')} would keep them."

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
        label_of = merge_spellings(counts, str(field))
        respelt = sorted(text for text in label_of if text != label_of[text])
        if merged := [f"{quote(text)} is read as {quote(label_of[text])}" for text in respelt]:
            option = setting("exact_labels", True)
            self.notes.append(f"In {field}, {listed(merged, most=4)}. {option} keeps them apart.")
        return self.labelled(field, label_of)

    def texts(self, field: Field) -> Mapping[str, int]:
        """How often each text occurs, gaps aside."""
        counts, missing = dict(field.cells.text_counts), self.table.missing_texts(field)
        for row in self._left_out:
            counts[field.cells[row]] -= 1
        return {text: count for text, count in counts.items() if count and text not in missing}

    def labelled(self, field: Field, label_of: Mapping[str, str]) -> TextColumn:
        labels = tuple(sorted(set(label_of.values()), key=name_order))
        code_of = {label: code for code, label in enumerate(labels)}
        codes = field.cells.codes({text: code_of[label] for text, label in label_of.items()})
        return self._in_rows(field, TextColumn(field.name, codes, labels))

    def counted_words(self, field: Field, words: Mapping[str, int]) -> NumberColumn:
        number_of = {}
        for text in self.texts(field):
            if (number := number_for(text, words)) is None:
                raise unknown_word(field.place(field.cells.index(text)), text, words)
            number_of[text] = number
        column = field.cells.coded_numbers(field.name, number_of)
        return self._in_rows(field, replace(column, words=words))

    def _in_rows(self, field: Field, column: AnyColumn) -> AnyColumn:
        if self._has_gaps(field):
            column = replace(column, filled=field.cells.flags_except(self.table.gaps(field)))
        return column.take(self.rows) if self._left_out else column

    def _has_gaps(self, field: Field) -> bool:
        return not self._left_out.issuperset(self.table.gaps(field))


def unmeasurable_rows(table: InputTable, features: Sequence[Field]) -> set[int]:
    """Those that lack a feature or, where gaps are kept, every feature."""
    gaps = [table.gaps(field) for field in features]
    if gaps and table.options.keeps_gaps:
        return set(gaps[0]).intersection(*gaps[1:])
    return set().union(*gaps)


def build_problem(clues: Clues, roles: Roles, hidden: Collection[int] = ()) -> Problem:
    """With no query yet. The `hidden` rows are queries, and so not known rows."""
    table, target, names = clues.table, roles.target, roles.names
    # A matrix's gaps are its unwritten triangle, and cost no row its place.
    selection = Selection(table, [] if clues.matrix else roles.features, target, hidden)
    selection.check_not_empty()
    if clues.matrix:
        features: list[Column] = [column.take(selection.rows) for column in clues.matrix_columns]
    else:
        features = [_read_feature(field, selection, roles) for field in roles.features]
    with doubting_target(clues, target if roles.target_is_last else None, is_last=True):
        answers = _read_target(target, selection) if target else None
    dataset = Dataset(
        tuple(features),
        answers,
        selection.row_numbers,
        pick(names.cells, selection.rows) if names else None,
        names.name if names and names.header else "Row",
    )
    if table.options.refusal and not clues.matrix and (reason := table.options.refusal(dataset)):
        raise InputError(reason, {"metric": Method().metric.name})
    notes = (*table.notes, *_role_notes(clues, roles), *selection.notes)
    return Problem(dataset, None, notes, selection.skipped, table, roles, clues.diet)


def _read_feature(field: Field, selection: Selection, roles: Roles) -> Column:
    table = selection.table
    if words := table.words(field):
        return selection.counted_words(field, words)
    try:
        if not (field.holds_numbers or table.options.exact_labels or table.options.only_compares):
            _check_not_amounts(field)
        return selection.numbers(field) if field.holds_numbers else selection.labels(field)
    except StrayError as error:
        others = [other for other in roles.features if other is not field]
        raise StrayError(
            f"{error.message} Fix the cell, or leave the column out with {setting('features')}.",
            *([{"features": table.option_for(*others)}] if 0 < len(others) <= 40 else []),
        ) from None


def _check_not_amounts(field: Field) -> None:
    """As labels, 5'8" would be just as far from 5'9" as from 7'0"."""
    words = [cell for cell in field.sample if not is_number(cell)]
    for pattern, how in _IN_TWO_PARTS.items():
        if words and all(re.fullmatch(pattern, cell) for cell in words):
            raise InputError(
                f"{field} holds amounts such as {words[0]}, and a distance needs each as one "
                f"number. Write them {how} or, if they are only labels, use "
                f"{setting('exact_labels', True)}.",
                {"exact_labels": True},
            )


def _read_target(field: Field, selection: Selection) -> Column:
    table = selection.table
    try:
        if find_task(table, field) is Task.REGRESSION:
            if words := table.order.get(field):
                return selection.counted_words(field, words)
            return selection.numbers(field)
    except StrayError as error:
        raise InputError(
            f"{error.message} Fix the cell or, if {field} holds classes, say so with "
            f"{setting('task', 'classification')}."
        ) from None
    if field.holds_numbers and table.options.task is None:
        selection.notes.append(
            f"The numbers in {field} are read as classes. "
            f"{setting('task', 'regression')} would average them."
        )
    return selection.labels(field)


def _role_notes(clues: Clues, roles: Roles) -> Iterator[str]:
    """What was guessed or passed over, so that no column is dropped without a word."""
    table, options, names, target = clues.table, clues.table.options, roles.names, roles.target
    if not table.has_header and options.header is None:
        yield "There is no header, so the columns are called col1, col2 and so on."
    first = table.fields[0]
    is_chosen = options.features or ((clues.values or clues.named) and first not in clues.ids)
    if first in roles.features and not is_chosen and counts_rows(table, first):
        yield f"{first} is used as a feature. If it only numbers the rows, use {setting('id')}."
    if clues.matrix and options.diet is not Diet.DISTANCES:
        yield "The headers are the rows' names, so the table holds their distances."
    if names and options.id is None and not names.purpose and _could_be_measured(names):
        label = names if names.header else "The first column"
        yield f"{label} names the rows and is not a feature."
    if target is None and not options.no_target:
        last = roles.features[-1]
        is_class = len(table) > FEW_ROWS and not last.is_nearly_unique and clues.named
        hint = f" To predict {last}, leave it out of the query." if is_class else ""
        yield f"No column is left to predict, so the rows are only ranked.{hint}"
    if target and roles.target_is_last and not table.bundled:
        yield taken_for_being_last(target) + _doubt_about(target, table)
    if target and roles.target_is_from_query:
        yield f"The target is {target}, because the query fits the other columns."
    used = {names, target, *roles.features}
    if ignored := [field for field in table.fields if field not in used]:
        verb = "is" if len(ignored) == 1 else "are"
        hint = "" if clues.stated_features else f" {setting('features')} chooses the columns."
        yield f"{listed(ignored)} {verb} ignored.{hint}"


def _could_be_measured(names: Field) -> bool:
    """Such as 5'6", which is no number that we can read, but is not much like a name either."""
    return names.holds_numbers or any(cell[0].isdigit() for cell in names.sample[:3])


def _doubt_about(target: Field, table: InputTable) -> str:
    rivals = [f for f in table.fields if f is not target and f.heading.mentions_target]
    if rivals:
        return f" To predict {listed(rivals, 'or')} instead, use {setting('target')}."
    if len(table) > 3 and could_name_rows(target):
        return f" It is different in every row. If it only names them, use {setting('id')}."
    if len(table) > 3 and target.is_constant:
        return f" It is the same in every row. To predict another, use {setting('target')}."
    return ""
