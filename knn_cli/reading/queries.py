"""A second table, read against the first: queries to answer, or rows to test on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from knn_cli.core.dataset import Column, Dataset, TextColumn, pick
from knn_cli.errors import InputError, quote
from knn_cli.reading.fields import Field, StrayError, text_column
from knn_cli.reading.labels import label_key
from knn_cli.reading.names import columns_called, did_you_mean, is_named_like_id
from knn_cli.reading.options import ReadingOptions
from knn_cli.reading.problem import Problem, build_problem, complete_rows, read_column, settle_roles
from knn_cli.reading.roles import Clues, Roles, find_roles, show_columns
from knn_cli.reading.table import Table, read_text, split_table
from knn_cli.reading.values import accepts_unit, spelled_as
from knn_cli.words import counted, listed


@dataclass(frozen=True, eq=False)
class Queries:
    """`features` hold only the `complete` rows, which are given as indexes among all the rows."""

    table: Table
    features: tuple[Column, ...]
    complete: Sequence[int]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.table)

    @property
    def header(self) -> list[str]:
        return [field.name if field.header is None else field.header for field in self.table.fields]

    def columns(self) -> list[Sequence[str]]:
        """Every cell as it was typed, column by column."""
        return [field.cells for field in self.table.fields]


def read_queries(table: Table, source: str) -> tuple[Problem, Queries]:
    """The file's columns help to settle the features, as a typed query's values do."""
    with _about(source):
        other = _read_beside(table, source)
    clues = _clues(table, other)
    problem = build_problem(clues, settle_roles(clues))
    with _about(source):
        ours = problem.roles.features
        theirs, notes = _match(problem, other, ours)
        rows, skipped, gap_notes = complete_rows(other, theirs)
        notes += [note.replace("left out", "left unanswered") for note in gap_notes]
        features = _read_like(problem.dataset.features, ours, other, theirs, rows, notes)
    if not other.has_header:
        names = {field: ours[place].name for place, field in enumerate(theirs)}
        other = replace(other, fields=[replace(f, header=names.get(f)) for f in other.fields])
    return problem, Queries(other, features, rows, _labelled("queries", other.notes + notes))


def read_test(problem: Problem, table: Table, source: str) -> Problem:
    """Rows with known answers, to test on: the same features and target as `problem` has."""
    roles, dataset = problem.roles, problem.dataset
    if roles.target is None or dataset.target is None:
        raise InputError("Testing needs a target. Name one with --target.")
    with _about(source):
        other = _read_beside(table, source)
        ours = [*roles.features, roles.target]
        theirs, notes = _match(problem, other, ours)
        rows, skipped, gap_notes = complete_rows(other, theirs)
        if not len(rows):
            raise InputError(" ".join(["No row is complete.", *gap_notes]))
        *features, target = _read_like(
            [*dataset.features, dataset.target], ours, other, theirs, rows, notes
        )
    names = _counterpart(table, other, roles.names) if roles.names else None
    tests = Dataset(
        tuple(features),
        target,
        theirs[0].cells.rows_except(skipped, first=1),
        pick(names.cells, rows) if names else None,
        dataset.name_header,
    )
    said = _labelled("test rows", other.notes + gap_notes + notes)
    return Problem(tests, None, said, len(skipped), other, Roles(names, theirs[-1], theirs[:-1]))


@contextmanager
def _about(source: str) -> Iterator[None]:
    """With two files in play, an error must say which one it means."""
    try:
        yield
    except InputError as error:
        name = "the piped input" if source == "-" else source
        message = str(error) if name in str(error) else f"In {name}: {error}"
        raise InputError(message, *error.fixes) from None


def _labelled(what: str, notes: list[str]) -> tuple[str, ...]:
    return tuple(f"In the {what}: {note}" for note in notes)


def _read_beside(table: Table, source: str) -> Table:
    """Options about characters hold for both files. Those about columns are the first file's."""
    given = table.options
    options = ReadingOptions(
        decimal=given.decimal, encoding=given.encoding, exact_labels=given.exact_labels
    )
    text = read_text(source, replace(options, sheet=None))
    try:
        other = split_table(text, options)
        if not other.has_header or any(_counterpart(table, other, field) for field in table.fields):
            return other
    except InputError:
        other = split_table(text, replace(options, header=False))
        if not _is_row_of(table, [field.cells[0] for field in other.fields]):
            raise
        return other
    if _is_row_of(table, [field.header or "" for field in other.fields]):
        return split_table(text, replace(options, header=False))
    return other


def _is_row_of(table: Table, cells: Sequence[str]) -> bool:
    """True of a first line that holds values, though alone it would pass for a header."""
    labels = {
        label_key(cell)
        for field in table.fields
        if not field.holds_numbers
        for cell in field.sample
    }
    return any(not isinstance(key, str) or key in labels for key in map(label_key, cells))


def _counterpart(table: Table, other: Table, field: Field) -> Field | None:
    """The other table's column of the same name. Either header may leave out the unit."""
    if not (table.has_header and other.has_header):
        return None
    found = columns_called(other.names, field.name) or [
        index
        for index, name in enumerate(other.names)
        if columns_called(table.names, name) == [field.index]
    ]
    return other.fields[found[0]] if len(found) == 1 else None


def _clues(table: Table, other: Table) -> Clues:
    plain = Clues(table, needs_target=True)
    if table.options.features is not None:
        return plain
    shared = [field for field in plain.usable if _counterpart(table, other, field)]
    if not shared:
        values = [next(iter(field.sample), "0") for field in _unnamed(other)]
        return _if_workable(replace(plain, values=values)) or plain
    if usual := _if_workable(plain):
        roles = find_roles(usual)
        numbers = [field for field in roles.features if field.holds_numbers]
        named = [field for field in shared if field not in (roles.target, roles.names)]
        # Text columns become features only when the file is plainly a list of queries.
        if roles.target in shared or not all(field in shared for field in numbers):
            return plain
        return replace(plain, named=named) if named and not numbers else plain
    return replace(plain, named=[field for field in shared if field.holds_numbers] or shared)


def _if_workable(clues: Clues) -> Clues | None:
    try:
        find_roles(clues)
    except InputError:
        return None
    return clues


def _unnamed(other: Table) -> list[Field]:
    return [field for field in other.fields if not is_named_like_id(field.name)]


def _match(problem: Problem, other: Table, ours: list[Field]) -> tuple[list[Field], list[str]]:
    """The other table's column for each of ours: by header, or else by position."""
    table = problem.table
    by_name = [_counterpart(table, other, field) for field in ours]
    found = [field for field in by_name if field]
    if len(set(found)) == len(ours):
        return found, []
    names = listed([field.name for field in ours], most=12)
    if found:
        lost = next((f for f, match in zip(ours, by_name, strict=True) if not match), ours[-1])
        raise InputError(
            f"There is no column {quote(lost.name)}.{did_you_mean(lost.name, [f.name for f in other.fields if f not in found])} "
            f"It needs {names}. Rename or add the column, or choose others with --features."
        )
    notes = [f"The columns are taken by position, as {names}."] if other.has_header else []
    in_order = sorted(ours, key=lambda field: field.index)
    if len(other.fields) == len(table.fields):
        return [other.fields[field.index] for field in ours], notes
    if len(_unnamed(other)) == len(ours):
        order = in_order if problem.roles.target in ours else ours
        return [_unnamed(other)[order.index(field)] for field in ours], notes
    unanswered = [field for field in table.fields if field is not problem.roles.target]
    if len(other.fields) == len(unanswered) and problem.roles.target not in ours:
        return [other.fields[unanswered.index(field)] for field in ours], notes
    numbers = [field for field in _unnamed(other) if field.holds_numbers]
    if len(numbers) == len(ours) and all(field.holds_numbers for field in ours):
        return numbers, notes
    raise InputError(
        f"There are {counted(len(other.fields), 'column')}, and no header says which are {names}. "
        f"Add a header with those names.\n{show_columns(other)}"
    )


def _read_like(
    models: Sequence[Column],
    ours: Sequence[Field],
    other: Table,
    theirs: Sequence[Field],
    rows: Sequence[int],
    notes: list[str],
) -> tuple[Column, ...]:
    """The other table's columns, with the kinds, names and spellings of the first's."""
    columns: list[Column] = []
    for model, own, field in zip(models, ours, theirs, strict=True):
        if isinstance(model, TextColumn):
            cells = field.cells.take(rows)
            label_of = spelled_as(model, list(cells.text_counts), other.options.exact_labels)
            columns.append(text_column(model.name, cells, label_of))
            if new := sorted(set(label_of.values()) - set(model.labels)):
                notes.append(
                    f"No known row has {listed([quote(n) for n in new], 'or', 4)} as its {model.name}."
                )
            continue
        try:
            column = read_column(other, field, rows, notes, as_text=False)
        except StrayError as error:
            raise InputError(f"{error} Fix the cell, or leave it blank.") from None
        if not accepts_unit(own, field.unit):
            raise InputError(
                f"{field.name} is in {field.unit}, but the table's {own.name} is not. Use the same unit."
            )
        columns.append(replace(column, name=model.name))
    return tuple(columns)
