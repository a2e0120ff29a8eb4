"""A second table, read against the first: queries to answer, or rows to test on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from knn_cli.columns import Column, NumberColumn, TextColumn, as_list, pick
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.labels import label_key
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.table import InputTable, split_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.known_rows import Problem, Selection, build_problem
from knn_cli.reading.limits import SheetError
from knn_cli.reading.query.far_out import ADVICE, far_outside, is_far_outside, rows_far_outside
from knn_cli.reading.query.matching import counterpart, match_columns, reading_for
from knn_cli.reading.query.typed_values import accepts_unit, holds_fractions, spelled_as
from knn_cli.reading.roles.distance_tables import check_not_negative
from knn_cli.reading.roles.names import unit_in_name
from knn_cli.reading.roles.settling import Roles
from knn_cli.reading.source.loading import read_text
from knn_cli.reading.trying import with_tried_fixes
from knn_cli.words import counted, listed


@frozen_by_identity
class QueryFile:
    """`features` hold only the `complete` rows, which are given as indexes among all the rows."""

    table: InputTable
    header: list[str]
    features: tuple[Column, ...]
    complete: Sequence[int]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.table)

    def columns(self) -> list[Sequence[str]]:
        """Every cell as it was typed, column by column."""
        return [field.cells for field in self.table.fields]


def read_queries(table: InputTable, source: str | InputTable) -> tuple[Problem, QueryFile]:
    """The known rows, with the features that the queries choose, and the queries."""
    with _about(source):
        other = _read_beside(table, source, every_row=True)

    def read(table: InputTable, _: str | None) -> tuple[Problem, QueryFile]:
        problem = build_problem(*reading_for(table, other))
        ours, second = problem.roles.features, _under_options_of(problem, other)
        with _about(source):
            theirs, notes = match_columns(table, ours, problem.roles.target, second)
            selection = Selection(second, theirs, fate="left unanswered")
            features = _read_like(problem, selection)
        name_of = {field: own.name for field, own in zip(theirs, ours, strict=True)}
        header = [name_of.get(f, f.name) if f.header is None else f.header for f in other.fields]
        said = tuple(f"In the queries: {note}" for note in other.notes + notes + selection.notes)
        return problem, QueryFile(second, header, features, selection.rows, said)

    return with_tried_fixes(read, table, lambda found: _misfits(*found))


def _misfits(problem: Problem, queries: QueryFile) -> int:
    """The features in which every query is far out."""
    return sum(
        all(is_far_outside(model, end) for end in column.range)
        for model, column in zip(problem.dataset.features, queries.features, strict=True)
        if isinstance(model, NumberColumn) and isinstance(column, NumberColumn) and len(column)
    )


def read_test(problem: Problem, source: str | InputTable) -> Problem:
    """Rows with known answers, to test on: the same features and target as `problem` has."""
    table, roles, dataset = problem.table, problem.roles, problem.dataset
    if roles.target is None:
        raise InputError(f"Testing needs a target. Name one with {setting('target')}.")
    with _about(source):
        other = _under_options_of(problem, _read_beside(table, source))
        theirs, notes = match_columns(table, [*roles.features, roles.target], roles.target, other)
        selection = Selection(other, theirs[:-1], theirs[-1])
        selection.check_not_empty()
        *features, target = _read_like(problem, selection)
    names = counterpart(table, other, roles.names) if roles.names else None
    named = pick(names.cells, selection.rows) if names else None
    tests = Dataset(tuple(features), target, selection.row_numbers, named, dataset.name_header)
    said = tuple(f"In the test rows: {note}" for note in other.notes + notes + selection.notes)
    found = Roles(names, theirs[-1], theirs[:-1])
    return Problem(tests, None, said, selection.skipped, other, found, problem.diet)


@contextmanager
def _about(source: str | InputTable) -> Iterator[None]:
    """With two tables in play, an error must say which one it means."""
    try:
        yield
    except InputError as error:
        name = source.name if isinstance(source, InputTable) else source
        name = "the input" if name == "-" else name
        message = error.message if name in error.message else f"In {name}: {error.message}"
        raise InputError(message, *error.fixes) from None


def _under_options_of(problem: Problem, other: InputTable) -> InputTable:
    """Where its own numbers leave the decimal mark open, the first table's settles it."""
    table, given = problem.table, problem.table.options
    if problem.diet is Diet.DISTANCES and len(problem.roles.features) == 1:
        raise InputError(
            "One column holds the distances from one query, so there can be no table of others. "
            "Give a matrix of distances, or the rows' features."
        )
    decimal = given.decimal
    is_shown = table.marks_shown == {DecimalMark.POINT} or table.groups_with_points
    if decimal is None and is_shown and not other.marks_shown:
        decimal = next(iter(table.marks_shown))
    keep_gaps = given.keeps_gaps and problem.diet is not Diet.DISTANCES
    options = ReadingOptions(decimal=decimal, exact_labels=given.exact_labels, keep_gaps=keep_gaps)
    return replace(other, options=options)


def _read_beside(
    table: InputTable, source: str | InputTable, every_row: bool = False
) -> InputTable:
    """Options about characters hold for both files; those about columns are the first file's."""
    if isinstance(source, InputTable):
        return source
    given = table.options
    options = ReadingOptions(
        decimal=given.decimal,
        encoding=given.encoding,
        exact_labels=given.exact_labels,
        every_row=every_row,
    )
    try:
        text = read_text(source, options)
    except SheetError:
        raise InputError(
            f"{source} has several tables, and {setting('sheet')} is for the known rows. "
            "Save the sheet you need as a file of its own."
        ) from None
    headless = replace(options, header=False)
    try:
        other = split_table(text, options)
    except InputError:
        # One line of words is a header with no rows, unless the words are this table's values.
        with suppress(InputError):
            other = split_table(text, headless)
            if _holds_values_of(table, [field.cells[0] for field in other.fields]):
                return other
        raise
    is_named = any(counterpart(table, other, field) for field in table.fields)
    if other.has_header and not is_named and _holds_values_of(table, other.names):
        return split_table(text, headless)
    return other


def _holds_values_of(table: InputTable, cells: Sequence[str]) -> bool:
    texts = (cell for field in table.fields if not field.holds_numbers for cell in field.sample)
    labels = set(map(label_key, set(texts)))
    return any(not isinstance(key, str) or key in labels for key in map(label_key, cells))


def _read_like(problem: Problem, selection: Selection) -> tuple[Column, ...]:
    """The selected columns, with the kinds, names and spellings of the first table's."""
    dataset, roles = problem.dataset, problem.roles
    models, ours = [*dataset.features, dataset.target], [*roles.features, roles.target]
    columns: list[Column] = []
    for model, own, field in zip(models, ours, selection.fields, strict=False):
        if isinstance(model, TextColumn):
            columns.append(_labels_like(model, field, selection))
        elif own and model is not None:
            words = problem.table.vocabulary(own)
            if model.words or (words and not field.holds_numbers):
                column = selection.counted_words(field, words)
            else:
                column = _numbers_like(model, own, field, selection)
            columns.append(replace(column, name=model.name, words=model.words))
    if problem.diet is Diet.DISTANCES:
        for field in selection.fields[: len(dataset.features)]:
            check_not_negative(selection.table, field)
    else:
        selection.notes += _far_out_notes(dataset.features, columns, selection)
    return tuple(columns)


def _labels_like(model: TextColumn, field: Field, selection: Selection) -> Column:
    label_of = spelled_as(model, selection.texts(field), selection.table.options.exact_labels)
    if new := [quote(label) for label in sorted(set(label_of.values()) - set(model.labels))]:
        selection.notes.append(f"No known row has {listed(new, 'or', 4)} as its {model.name}.")
    return replace(selection.labelled(field, label_of), name=model.name)


def _numbers_like(
    model: NumberColumn, own: Field, field: Field, selection: Selection
) -> NumberColumn:
    try:
        column = selection.numbers(field)
    except StrayError as error:
        raise InputError(f"{error.message} Fix the cell, or leave it blank.") from None
    ours, theirs = (f.unit or unit_in_name(f.name) for f in (own, field))
    if ours and theirs and ours != theirs:
        raise InputError(
            f"{field.name} is in {theirs}, and the known rows' {own.name} is in {ours}. "
            "Convert the values, so that both tables use one unit."
        )
    if accepts_unit(own, field.unit):
        return column
    if field.unit == "%" and holds_fractions(own, model):
        places = [count + 2 for count in as_list(column.places)]
        return NumberColumn(column.name, as_list(column.digits), places, column.filled)
    raise InputError(
        f"{field.name} is in {field.unit}, and the known rows don't say that they are. "
        "Convert the values if need be, and leave the unit out."
    )


def _far_out_notes(
    models: Sequence[Column], columns: Sequence[Column], selection: Selection
) -> list[str]:
    """One remark for all the rows, with the first value as its example."""
    examples: dict[int, str] = {}
    for model, column in zip(models, columns, strict=False):
        if isinstance(model, NumberColumn) and isinstance(column, NumberColumn):
            rows = rows_far_outside(model, column)
            example = far_outside(model, column[rows[0]]) if rows else ""
            examples = dict.fromkeys(rows, example) | examples
    if not examples:
        return []
    first, *others = (int(selection.rows[row]) for row in sorted(examples))
    note = f"On {selection.table.lines_of([first])}, {examples[min(examples)]} {ADVICE}"
    if others:
        more = counted(len(others), "more row has", "more rows have")
        note += f" {more} such values: {selection.table.lines_of(others)}."
    return [note]
