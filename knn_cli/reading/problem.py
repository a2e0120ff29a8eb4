"""From a table and a query to the Dataset and the Point that the core works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from knn_cli.core.dataset import Column, Dataset, Point, Task, pick
from knn_cli.errors import InputError
from knn_cli.reading.fields import Field, StrayError
from knn_cli.reading.numbers import read_number
from knn_cli.reading.query import Typed, in_order_of, split_query
from knn_cli.reading.roles import (
    Clues,
    Roles,
    clues_from,
    find_roles,
    role_notes,
    which_target,
    wrong_length,
)
from knn_cli.reading.table import Table
from knn_cli.reading.task import find_task, likely_task
from knn_cli.reading.values import is_far_outside, query_notes, read_value, written
from knn_cli.words import counted, listed


@dataclass(frozen=True, eq=False)
class Problem:
    """`notes` say, in full sentences, all that was ignored, left out, merged or guessed."""

    dataset: Dataset
    query: Point | None
    notes: tuple[str, ...]
    rows_skipped: int
    table: Table
    roles: Roles


class MissingQueryError(InputError):
    def __init__(self, features: list[str], example: str) -> None:
        super().__init__(
            f"There is no query. Give a value for {listed(features, most=12)} with --query.",
            ["--query", example],
        )
        self.features, self.example = features, example


def read_problem(
    table: Table, query: str | None, *, needs_query: bool = True, needs_target: bool = False
) -> Problem:
    """Without `query`, the query is the row marked ?, or else a bundled table's example."""
    typed = None if query is None else split_query(query)
    clues = clues_from(table, typed, needs_target)
    roles = settle_roles(clues)
    asked = [] if typed else _question_rows(table, roles)
    if needs_query and len(asked) > 1:
        raise _several_questions(table, roles, asked)
    problem = build_problem(clues, roles, asked[0] if needs_query and asked else None)
    point = _typed_point(problem, typed) if typed else _own_query(problem, asked)
    if point is None and needs_query:
        example = ",".join(map(written, problem.dataset.point(0)))
        raise MissingQueryError(problem.dataset.feature_names, example)
    remarks = (
        query_notes(problem.dataset.features, point) if point and (typed or needs_query) else []
    )
    return replace(problem, query=point, notes=(*problem.notes, *remarks))


def read_query(problem: Problem, text: str) -> Point:
    """Another query for the same features."""
    return _typed_point(problem, split_query(text))


def _typed_point(problem: Problem, typed: Typed) -> Point:
    table, fields = problem.table, problem.roles.features
    if len(typed.values) != len(fields):
        raise InputError(f"{wrong_length(fields, typed.values)} Give one value for each.")
    if typed.names and all(name.isdigit() for name in typed.names):
        typed = Typed(typed.values, [table.find(name).name for name in typed.names])
    texts = in_order_of(problem.dataset.feature_names, typed)
    features = zip(fields, problem.dataset.features, texts, strict=True)
    return tuple(read_value(table, field, column, text) for field, column, text in features)


# The table's own query


def _question_rows(table: Table, roles: Roles) -> list[int]:
    """The rows with every feature but no target."""
    exact = table.options.exact_labels
    unknown = set(roles.target.gaps(exact)) if roles.target else set()
    return sorted(unknown.difference(*(field.gaps(exact) for field in roles.features if unknown)))


def _row_as_query(table: Table, roles: Roles, row: int) -> Typed:
    return Typed(
        [
            written(table.numbers(f)[row]) if f.holds_numbers else f.cells[row]
            for f in roles.features
        ]
    )


def _several_questions(table: Table, roles: Roles, rows: list[int]) -> InputError:
    queries = [",".join(map(written, _row_as_query(table, roles, row).values)) for row in rows[:4]]
    return InputError(
        f"{counted(len(rows), 'row')} have no known answer, on {_lines(table, rows)}. "
        "Choose one with --query.",
        *(["--query", query] for query in queries),
    )


def _own_query(problem: Problem, asked: list[int]) -> Point | None:
    table, roles = problem.table, problem.roles
    if len(asked) == 1:
        return _typed_point(problem, _row_as_query(table, roles, asked[0]))
    if table.bundled is None:
        return None
    # The example is for the table's usual features, of which the options may keep only some.
    values = split_query(table.bundled.query).values
    usual = [field for field in table.fields if field.holds_numbers][: len(values)]
    example = dict(zip(usual, values, strict=False))
    if not all(field in example for field in roles.features):
        return None
    return _typed_point(problem, Typed([example[field] for field in roles.features]))


# Second thoughts about a guessed target


def settle_roles(clues: Clues) -> Roles:
    roles = find_roles(clues)
    if (
        roles.target_is_guess
        and roles.target
        and not clues.stated_features
        and _points_to_first(clues, roles.features, roles.target)
    ):
        first = roles.features[0]
        opening = (
            f"The target could be the first column, {first.name}, or the last, {roles.target.name}."
        )
        raise which_target(clues, opening, [first, roles.target])
    return roles


def _points_to_first(clues: Clues, features: list[Field], last: Field) -> bool:
    """Many classic files put the class first, which moves every value of a query along by one."""
    table, shifted = clues.table, [*features[1:], last]
    if not all(field.holds_numbers for field in (*features, last)):
        return False
    try:
        if clues.values:
            as_guessed, as_shifted = (_misfits(table, f, clues.values) for f in (features, shifted))
            if as_guessed or as_shifted:
                return as_shifted == 0 or 2 * as_shifted < as_guessed
        tasks = [likely_task(table, field) for field in (features[0], last)]
    except InputError:
        return False  # A faulty cell is reported when its column is read.
    return not table.has_header and tasks == [Task.CLASSIFICATION, Task.REGRESSION]


def _misfits(table: Table, fields: list[Field], values: Sequence[str]) -> int:
    pairs = zip(fields, map(read_number, values), strict=True)
    return sum(n is not None and is_far_outside(table.numbers(field), n) for field, n in pairs)


# The dataset


def build_problem(clues: Clues, roles: Roles, query_row: int | None = None) -> Problem:
    table, target = clues.table, roles.target
    used = [*roles.features, target] if target else roles.features
    rows, skipped, notes = complete_rows(table, used, query_row)
    if not len(rows):
        raise InputError(" ".join(["No row has a value in every column that is used.", *notes]))
    features = [_read_feature(table, roles, field, rows, notes) for field in roles.features]
    dataset = Dataset(
        tuple(features),
        _read_target(table, target, rows, notes) if target else None,
        used[0].cells.rows_except(skipped, first=1),
        pick(roles.names.cells, rows) if roles.names else None,
        roles.names.name if roles.names and roles.names.header else "Row",
    )
    notes = [*table.notes, *role_notes(clues, roles), *notes]
    return Problem(
        dataset, None, tuple(notes), len(skipped) - (query_row is not None), table, roles
    )


def complete_rows(
    table: Table, used: Sequence[Field], query_row: int | None = None
) -> tuple[Sequence[int], list[int], list[str]]:
    """The rows with a value in each of these columns, the other rows, and notes on those."""
    gaps = {field.name: field.gaps(table.options.exact_labels) for field in used}
    skipped = sorted(set().union(*gaps.values()))
    notes = [] if query_row is None else [f"The query is the row on {_lines(table, [query_row])}."]
    if faulty := [row for row in skipped if row != query_row]:
        columns = listed([name for name in gaps if set(gaps[name]) - {query_row}], "or", most=4)
        verb = "is" if len(faulty) == 1 else "are"
        notes.append(
            f"{counted(len(faulty), 'row')} with no {columns} {verb} left out: {_lines(table, faulty)}."
        )
    return used[0].cells.rows_except(skipped), skipped, notes


def _lines(table: Table, rows: Sequence[int]) -> str:
    lines = pick(table.fields[0].lines, rows)
    return f"{'line' if len(rows) == 1 else 'lines'} {listed(lines)}"


def read_column(
    table: Table, field: Field, rows: Sequence[int], notes: list[str], as_text: bool
) -> Column:
    """The column's values in these rows. What there is to say about them is added to `notes`."""
    if as_text:
        labels, merges = field.read_labels(rows, table.options.exact_labels)
        notes += merges
        return labels
    numbers = table.numbers(field)
    notes += field.number_notes(table.mark(field))
    return numbers if len(rows) == len(numbers) else numbers.take(rows)


def _read_feature(
    table: Table, roles: Roles, field: Field, rows: Sequence[int], notes: list[str]
) -> Column:
    try:
        return read_column(table, field, rows, notes, as_text=not field.holds_numbers)
    except StrayError as error:
        raise InputError(
            f"{error} Fix the cell, or leave the column out with --features."
        ) from None


def _read_target(table: Table, field: Field, rows: Sequence[int], notes: list[str]) -> Column:
    try:
        votes = find_task(table, field) is Task.CLASSIFICATION
        column = read_column(table, field, rows, notes, as_text=votes)
    except StrayError as error:
        message = f"{error} Fix the cell or, if {field.name} holds classes, say so with --task."
        raise InputError(message, ["--task", "classification"]) from None
    if votes and field.holds_numbers and table.options.task is None:
        notes.append(
            f"The numbers in {field.name} are read as classes. --task regression would average them."
        )
    return column
