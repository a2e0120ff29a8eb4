"""From a table's cells to columns of values, with notes on how they were read.

The known rows are read first. A second table, or a query, is then read to match them.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeVar

from knn_cli.columns import Column, NumberColumn, TextColumn, Value, as_list, name_order, pick
from knn_cli.core.dataset import Dataset, Point, Task
from knn_cli.core.method import Method
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells import labels
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.numbers import in_full, is_number, plain_unit
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import FEW_ROWS, could_name_rows, counts_rows, is_far_outside
from knn_cli.reading.roles.distance_tables import check_not_negative
from knn_cli.reading.roles.readings import Roles
from knn_cli.reading.roles.target import doubting_target, find_task, taken_for_being_last
from knn_cli.words import counted, listed, mention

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
        label_of = labels.merge_spellings(counts, str(field))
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
        in_order = tuple(sorted(set(label_of.values()), key=name_order))
        code_of = {label: code for code, label in enumerate(in_order)}
        codes = field.cells.codes({text: code_of[label] for text, label in label_of.items()})
        return self._in_rows(field, TextColumn(field.name, codes, in_order))

    def counted_words(self, field: Field, words: Mapping[str, int]) -> NumberColumn:
        number_of = {}
        for text in self.texts(field):
            if (number := labels.number_for(text, words)) is None:
                raise labels.unknown_word(field.place(field.cells.index(text)), text, words)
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


def build_problem(roles: Roles, hidden: Collection[int] = ()) -> Problem:
    """With no query yet. The `hidden` rows are queries, and so not known rows."""
    clues, table, target, names = roles.clues, roles.clues.table, roles.target, roles.names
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
    notes = (*table.notes, *_role_notes(roles), *selection.notes)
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


def _role_notes(roles: Roles) -> Iterator[str]:
    """What was guessed or passed over, so that no column is dropped without a word."""
    clues, names, target = roles.clues, roles.names, roles.target
    table, options = clues.table, clues.table.options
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


# Values that are read like a known column's: a second table's, or a query's


def read_like(problem: Problem, selection: Selection) -> list[Column]:
    """The selected columns, with the kinds, names and spellings of the first table's."""
    dataset, roles = problem.dataset, problem.roles
    models, ours = [*dataset.features, dataset.target], [*roles.features, roles.target]
    columns: list[Column] = []
    for model, known, field in zip(models, ours, selection.fields, strict=False):
        if isinstance(model, TextColumn):
            columns.append(_labels_like(model, field, selection))
        elif known and model is not None:
            words = problem.table.vocabulary(known)
            if model.words or (words and not field.holds_numbers):
                column = selection.counted_words(field, words)
            else:
                column = _numbers_like(model, known, field, selection)
            columns.append(replace(column, name=model.name, words=model.words))
    if problem.diet is Diet.DISTANCES:
        for field in selection.fields[: len(dataset.features)]:
            check_not_negative(selection.table, field)
    else:
        _note_far_rows(dataset.features, columns, selection)
    return columns


def _labels_like(model: TextColumn, field: Field, selection: Selection) -> TextColumn:
    label_of = spelled_as(model, selection.texts(field), selection.table.options.exact_labels)
    if new := [quote(label) for label in sorted(set(label_of.values()) - set(model.labels))]:
        selection.notes.append(f"No training row has {listed(new, 'or', 4)} for {field}.")
    return replace(selection.labelled(field, label_of), name=model.name)


def _numbers_like(model: NumberColumn, known: Field, field: Field, rows: Selection) -> NumberColumn:
    try:
        column = rows.numbers(field)
    except StrayError as error:
        raise InputError(f"{error.message} Fix the cell, or leave it blank.") from None
    ours, theirs = (f.unit or f.heading.unit for f in (known, field))
    if ours and theirs and ours != theirs:
        raise InputError(
            f"{field} is in {theirs}, and the training set's {known} is in {ours}. "
            "Convert the values, so that both tables use one unit."
        )
    divisor = unit_divisor(known, model, field.unit)
    if divisor == 1:
        return column
    if divisor == 100:
        places = [count + 2 for count in as_list(column.places)]
        return NumberColumn(column.name, as_list(column.digits), places, column.filled)
    raise InputError(
        f"{field} is in {field.unit}, but the training set gives no unit. "
        "Convert the values if need be, and leave the unit out."
    )


def spelled_as(column: TextColumn, texts: Collection[str], exact: bool) -> dict[str, str]:
    """Each text as the column spells it, if the column has it. Y, true and 1 all spell Yes."""
    if exact:
        return {text: text for text in texts}
    key, known = labels.label_key, set(column.labels)
    by_key = {key(label): label for label in column.labels}
    for label, number in labels.yes_or_no_words(column.labels).items():
        for word in (str(number), *(word for word, n in labels.YES_OR_NO.items() if n == number)):
            by_key.setdefault(key(word), label)
    return {text: text if text in known else by_key.get(key(text), text) for text in texts}


def unit_divisor(known: Field, model: NumberColumn, unit: str) -> int | None:
    """What a number in this unit is divided by to suit the column, or None if it doesn't suit."""
    if unit in ("", known.unit, *map(plain_unit, known.heading.words[1:])):
        return 1
    # A spreadsheet keeps 88% as 0.88. A share can pass the whole, but not by much.
    if unit == "%" and not known.unit and model.most_places > 0:
        return 100 if all(abs(end) < 2 for end in model.range) else None
    return None


def _note_far_rows(models: Sequence[Column], columns: list[Column], selection: Selection) -> None:
    """One remark for all the rows, with the first value as its example."""
    examples: dict[int, str] = {}
    for model, column in zip(models, columns, strict=False):
        if isinstance(model, NumberColumn) and isinstance(column, NumberColumn):
            rows = _rows_far_outside(model, column)
            example = far_outside_remark(model, column[rows[0]]) if rows else ""
            examples = dict.fromkeys(rows, example) | examples
    if examples:
        first, *others = (int(selection.rows[row]) for row in sorted(examples))
        note = f"On {selection.table.lines_of([first])}, {examples[min(examples)]}"
        if others:
            more = counted(len(others), "more row has", "more rows have")
            note += f" {more} such values: {selection.table.lines_of(others)}."
        selection.notes.append(note)


def _rows_far_outside(model: NumberColumn, column: NumberColumn) -> list[int]:
    if not any(is_far_outside(model, end) for end in column.range):
        return []
    steps, unit, filled = as_list(column.steps), 10**column.most_places, column.filled
    far = {step for step in set(steps) if is_far_outside(model, Fraction(step, unit))}
    return [at for at, step in enumerate(steps) if step in far and (filled is None or filled[at])]


def far_outside_remark(column: NumberColumn, value: Fraction) -> str:
    lowest, highest = map(in_full, column.range)
    return (
        f"{mention(column.name)}, {in_full(value)}, is far outside the table's range of {lowest} "
        f"to {highest}. Check its unit and the order of the values."
    )
