"""From a table and a query to the Dataset and the Point that the core works on."""

from dataclasses import dataclass, replace

from knn_cli.columns import Column, pick
from knn_cli.core.dataset import Dataset, Point, Task
from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.table import Table
from knn_cli.reading.query.typed import Typed, in_order_of, split_query
from knn_cli.reading.query.typed_values import query_notes, read_value, written
from knn_cli.reading.roles.clues import Clues, clues_from
from knn_cli.reading.roles.features import wrong_length
from knn_cli.reading.roles.selection import Selection
from knn_cli.reading.roles.settling import Roles, role_notes, settle_roles
from knn_cli.reading.roles.task import find_task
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
            {"query": example},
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
    if typed.names:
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
        f"{counted(len(rows), 'row')} have no known answer, on {table.lines_of(rows)}. "
        "Choose one with --query.",
        *({"query": query} for query in queries),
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


# The dataset


def build_problem(clues: Clues, roles: Roles, query_row: int | None = None) -> Problem:
    table, target, names = clues.table, roles.target, roles.names
    selection = Selection(table, [*roles.features, target] if target else roles.features, query_row)
    selection.check_not_empty()
    dataset = Dataset(
        tuple(_read_feature(field, selection) for field in roles.features),
        _read_target(target, selection) if target else None,
        selection.row_numbers,
        pick(names.cells, selection.rows) if names else None,
        names.name if names and names.header else "Row",
    )
    notes = (*table.notes, *role_notes(clues, roles), *selection.notes)
    return Problem(dataset, None, notes, selection.skipped, table, roles)


def _read_feature(field: Field, selection: Selection) -> Column:
    try:
        return selection.numbers(field) if field.holds_numbers else selection.labels(field)
    except StrayError as error:
        fix = "Fix the cell, or leave the column out with --features."
        raise InputError(f"{error} {fix}") from None


def _read_target(field: Field, selection: Selection) -> Column:
    try:
        if find_task(selection.table, field) is Task.REGRESSION:
            return selection.numbers(field)
    except StrayError as error:
        fix = f"Fix the cell or, if {field.name} holds classes, say so with --task classification."
        raise InputError(f"{error} {fix}") from None
    if field.holds_numbers and selection.table.options.task is None:
        selection.notes.append(
            f"The numbers in {field.name} are read as classes. "
            "--task regression would average them."
        )
    return selection.labels(field)
