"""A second table, read against the first: queries to answer, or rows to test on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from knn_cli.columns import Column, TextColumn, pick
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Field, StrayError, text_column
from knn_cli.reading.cells.numbers import Mark
from knn_cli.reading.cells.spellings import label_key
from knn_cli.reading.cells.table import Table, split_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import Problem, build_problem
from knn_cli.reading.query.matching import clues_from_queries, counterpart, match_columns
from knn_cli.reading.query.typed_values import accepts_unit, query_notes, spelled_as
from knn_cli.reading.roles.selection import Selection
from knn_cli.reading.roles.settling import Roles, settle_roles
from knn_cli.reading.source.loading import SheetError, read_text
from knn_cli.words import listed


@dataclass(frozen=True, eq=False)
class Queries:
    """`features` hold only the `complete` rows, which are given as indexes among all the rows."""

    table: Table
    header: list[str]
    features: tuple[Column, ...]
    complete: Sequence[int]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.table)

    def columns(self) -> list[Sequence[str]]:
        """Every cell as it was typed, column by column."""
        return [field.cells for field in self.table.fields]


def read_queries(table: Table, source: str) -> tuple[Problem, Queries]:
    with _about(source):
        other = _read_beside(table, source, every_row=True)
    clues = clues_from_queries(table, other)
    problem = build_problem(clues, settle_roles(clues))
    ours = problem.roles.features
    with _about(source):
        theirs, notes = match_columns(table, ours, problem.roles.target, other)
        selection = Selection(other, theirs, fate="left unanswered")
        features = _read_like(problem.dataset.features, ours, selection)
    if len(selection.rows):
        # A wrong unit or order shows in any query, so the first speaks for them all.
        selection.notes += query_notes(
            _number_columns(problem.dataset.features),
            tuple(f[0] for f in _number_columns(features)),
        )
    name_of = {field: own.name for field, own in zip(theirs, ours, strict=True)}
    header = [name_of.get(f, f.name) if f.header is None else f.header for f in other.fields]
    said = tuple(f"In the queries: {note}" for note in other.notes + notes + selection.notes)
    return problem, Queries(other, header, features, selection.rows, said)


def _number_columns(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not isinstance(column, TextColumn)]


def read_test(problem: Problem, table: Table, source: str) -> Problem:
    """Rows with known answers, to test on: the same features and target as `problem` has."""
    roles, dataset = problem.roles, problem.dataset
    if roles.target is None or dataset.target is None:
        raise InputError("Testing needs a target. Name one with --target.")
    ours = [*roles.features, roles.target]
    with _about(source):
        other = _read_beside(table, source)
        theirs, notes = match_columns(table, ours, roles.target, other)
        selection = Selection(other, theirs)
        selection.check_not_empty()
        *features, target = _read_like([*dataset.features, dataset.target], ours, selection)
    names = counterpart(table, other, roles.names) if roles.names else None
    named = pick(names.cells, selection.rows) if names else None
    tests = Dataset(tuple(features), target, selection.row_numbers, named, dataset.name_header)
    said = tuple(f"In the test rows: {note}" for note in other.notes + notes + selection.notes)
    return Problem(
        tests, None, said, selection.skipped, other, Roles(names, theirs[-1], theirs[:-1])
    )


@contextmanager
def _about(source: str) -> Iterator[None]:
    """With two files in play, an error must say which one it means."""
    try:
        yield
    except InputError as error:
        name = "the input" if source == "-" else source
        message = str(error) if name in str(error) else f"In {name}: {error}"
        raise InputError(message, *error.fixes) from None


def _read_beside(table: Table, source: str, *, every_row: bool = False) -> Table:
    """Where its own numbers leave the decimal mark open, the first table's settles it."""
    other = _split_beside(table, source, every_row)
    if other.marks_shown or not (table.marks_shown == {Mark.POINT} or table.groups_with_points):
        return other
    return replace(other, options=replace(other.options, decimal=next(iter(table.marks_shown))))


def _split_beside(table: Table, source: str, every_row: bool) -> Table:
    """Options about characters hold for both files; those about columns are the first file's."""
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
            f"{source} has several tables, and --sheet is for the known rows. "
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


def _holds_values_of(table: Table, cells: Sequence[str]) -> bool:
    texts = (cell for field in table.fields if not field.holds_numbers for cell in field.sample)
    labels = set(map(label_key, set(texts)))
    return any(not isinstance(key, str) or key in labels for key in map(label_key, cells))


def _read_like(
    models: Sequence[Column], ours: Sequence[Field], selection: Selection
) -> tuple[Column, ...]:
    """The selected columns, with the kinds, names and spellings of the first table's."""
    return tuple(
        _labels_like(model, field, selection)
        if isinstance(model, TextColumn)
        else _numbers_like(own, field, selection)
        for model, own, field in zip(models, ours, selection.fields, strict=True)
    )


def _labels_like(model: TextColumn, field: Field, selection: Selection) -> Column:
    cells = field.cells.take(selection.rows)
    label_of = spelled_as(model, list(cells.text_counts), selection.table.options.exact_labels)
    if new := [quote(label) for label in sorted(set(label_of.values()) - set(model.labels))]:
        selection.notes.append(f"No known row has {listed(new, 'or', 4)} as its {model.name}.")
    return text_column(model.name, cells, label_of)


def _numbers_like(own: Field, field: Field, selection: Selection) -> Column:
    try:
        column = selection.numbers(field)
    except StrayError as error:
        raise InputError(f"{error} Fix the cell, or leave it blank.") from None
    if not accepts_unit(own, field.unit):
        raise InputError(
            f"{field.name} is in {field.unit}, and the known rows don't say that they are. "
            "Convert the values if need be, and leave the unit out."
        )
    return replace(column, name=own.name)
