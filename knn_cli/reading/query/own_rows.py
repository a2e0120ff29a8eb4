"""A table's own queries: its rows marked ?, a row called by its name, or a bundled example."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from knn_cli.columns import Column, TextColumn, Value, value_at, whole_numbers
from knn_cli.core.dataset import target_of
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import label_key
from knn_cli.reading.cells.numbers import is_number, number_in
from knn_cli.reading.cells.summary_rows import SUMMARY_LABEL
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem, build_problem, spelled_as, unmeasurable_rows
from knn_cli.reading.query.typed import Typed, counted_word, read_query, split_query, written_point
from knn_cli.reading.roles.clues import FEW_ROWS, Clues
from knn_cli.reading.roles.distance_tables import columns_named_like_distance
from knn_cli.reading.roles.readings import Roles, find_roles
from knn_cli.reading.settings import MOST_QUERIES, ReadingOptions
from knn_cli.words import counted, listed, mention


class MissingQueryError(InputError):
    def __init__(self, message: str, features: list[str], example: str, *fixes: Fix) -> None:
        super().__init__(message, *fixes, {"query": example})
        self.features, self.example = features, example


def own_problems(roles: Roles, most: int) -> list[Problem]:
    """With no query given. `most` is how many can be worked, and 0 if none is needed."""
    if roles.clues.has_one_distance:
        return [replace(build_problem(roles), query=(None,))]
    rows = _question_rows(roles)
    if not rows:
        problem = _with_example(roles, is_asked=most > 0)
        if most and problem.query is None:
            raise _no_query(problem)
        return [problem]
    if not most:
        return [_unasked(roles, rows)]
    if len(rows) > most:
        limit = "this command takes one query" if most == 1 else f"a lesson shows at most {most}"
        raise InputError(
            f"{counted(len(rows), 'row')} have no known answer, on "
            f"{roles.clues.table.lines_of(rows)}, and {limit}. Choose one with {setting('query')}.",
            *({"query": roles.row_name(row)} for row in rows[:4]),
        )
    built: dict[object, Problem] = {}
    problems = []
    for row in rows:
        own = _roles_for(roles, row)
        if (key := tuple(own.features)) not in built:
            built[key] = build_problem(own, rows)
        problems.append(_ask_row(built[key], row))
    return problems if len(rows) > 1 else [replace(problems[0], query_name="Q")]


def _no_query(problem: Problem) -> MissingQueryError:
    dataset, clues, ask = problem.dataset, problem.roles.clues, setting("query")
    if clues.matrix:
        message = f"There is no query. Name one of the matrix's rows with {ask}."
        return MissingQueryError(message, ["name"], dataset.name(0))
    odd = _lone_rows(problem)
    ordinary = next(place for place in range(len(dataset)) if place not in odd)
    names, example = dataset.feature_names, written_point(dataset.features, dataset.point(ordinary))
    fixes: list[Fix] = [{"query": dataset.name(odd[0])}] if odd in ([0], [len(dataset) - 1]) else []
    message = f"There is no query. Use {ask} to give {listed([*map(mention, names)], most=12)}."
    first, *others = problem.roles.features
    is_only_number = first.holds_numbers and not (others or first.heading.means_similarity)
    if distances := columns_named_like_distance(clues.table) or ([first] if is_only_number else []):
        message += (
            f" If {distances[0]} holds each row's distance from the query, "
            f"use {setting('metric', 'given')}."
        )
        fixes.append({"metric": "given"})
    return MissingQueryError(message, names, example, *fixes)


# Rows with no target


def _question_rows(roles: Roles) -> list[int]:
    """The rows with no target that can be measured. One marked ? may leave features out."""
    clues, table, target = roles.clues, roles.clues.table, roles.target
    rows = table.gaps(target) if target else []
    if not rows or clues.matrix:
        return rows
    lacking = unmeasurable_rows(table, roles.features)

    def picks_features(row: int) -> bool:
        may_pick = roles.is_marked(row) and not clues.stated_features
        return may_pick and any(table.fills(field, row) for field in roles.features)

    return [row for row in rows if row not in lacking or picks_features(row)]


def _roles_for(roles: Roles, row: int) -> Roles:
    """A row with no target uses every column that it fills, text too, but not names or notes."""
    clues, table = roles.clues, roles.clues.table
    if clues.stated_features:
        return roles
    used = {f for f in (*roles.features, *clues.describing) if table.fills(f, row)}
    if table.options.keeps_gaps:
        used.update(roles.features)
    return roles._replace(features=sorted(used))


def _unasked(roles: Roles, rows: list[int]) -> Problem:
    """Where no query is needed, a row marked ? still chooses the features, as it does elsewhere."""
    if len(rows) <= MOST_QUERIES and all(roles.is_marked(row) for row in rows):
        choices = [_roles_for(roles, row) for row in rows]
        roles = choices[0] if choices.count(choices[0]) == len(choices) else roles
    problem = build_problem(roles)
    return problem if len(rows) > 1 else replace(problem, query=_ask_row(problem, rows[0]).query)


def _ask_row(problem: Problem, row: int) -> Problem:
    """`problem` was built without the row."""
    table, roles = problem.table, problem.roles
    if roles.clues.matrix:
        point = tuple(value_at(column, row) for column in roles.clues.matrix_columns)
    else:
        pairs = zip(roles.features, problem.dataset.features, strict=True)
        point = tuple(_cell_value(table, field, column, row) for field, column in pairs)
    notes = (*problem.notes, f"The query is the row on {table.lines_of([row])}.")
    return replace(problem, query=point, query_name=roles.row_name(row), notes=notes)


def _cell_value(table: InputTable, field: Field, column: Column, row: int) -> Value | None:
    if not table.fills(field, row):
        return None
    cell = field.cells[row]
    if isinstance(column, TextColumn):
        return spelled_as(column, [cell], table.options.exact_labels)[cell]
    if column.words:
        return counted_word(field.place(row), cell, table.vocabulary(field))
    return number_in(cell, table.mark(field))


# A row that is called by its name


def named_row(clues: Clues, text: str) -> Problem | None:
    """A row answers to its name, and to its id as well."""

    def row_among(columns: Sequence[Field | None]) -> int | None:
        # A number is likelier an id, and looking there first spares a search of a million names.
        ordered = sorted(columns, key=lambda f: f is None or f.holds_numbers != is_number(text))
        rows = (row_called(clues.table, names, text) for names in ordered)
        return next((row for row in rows if row is not None), None)

    # Looking first keeps a table whose roles are unclear from stopping for a mistyped query.
    if row_among([*clues.naming[:3], None]) is None:
        return None
    roles = find_roles(clues)
    others = [f for f in clues.naming[:3] if f not in (roles.target, *roles.features)]
    row = row_among([roles.names, *others])
    return None if row is None else _hide_row(roles, row)


def row_called(table: InputTable, names: Field | None, text: str) -> int | None:
    text = text.strip()
    if names:
        known, key = names.cells.text_counts, label_key(text)
        others = known if names.holds_numbers != isinstance(key, str) else ()
        spellings = [text] if text in known else [name for name in others if label_key(name) == key]
        rows = names.cells.rows_holding(spellings) if text else []
        if len(rows) > 1:
            raise InputError(
                f"{len(rows):,} rows are called {quote(text)}, on {table.lines_of(rows)}. "
                "Give the query's values instead, or rename the row that you mean."
            )
        if rows:
            return rows[0]
    numbered = re.fullmatch("[Pp]([1-9][0-9]{0,9})", text)
    row = int(numbered[1]) - 1 if numbered else len(table)
    return row if row < len(table) and not (names and names.cells[row]) else None


def _hide_row(roles: Roles, row: int) -> Problem:
    """The row is the query, and the others are the known rows."""
    table, target = roles.clues.table, roles.target
    if row in (asked := _question_rows(roles)):
        return _ask_row(build_problem(_roles_for(roles, row), asked), row)
    if not roles.clues.matrix and row in unmeasurable_rows(table, roles.features):
        lacking = next(field for field in roles.features if not table.fills(field, row))
        raise InputError(
            f"{roles.row_name(row)} has no value for {lacking}, so it can't be the query. "
            f"{setting('missing', 'skip')} measures on the features that it has.",
            {"missing": "skip"},
        )
    problem = _ask_row(build_problem(roles, [row]), row)
    answers = problem.dataset.target
    truth = _cell_value(table, target, answers, row) if target and answers is not None else None
    return replace(problem, truth=truth)


# A row that may be the query without being marked as one


def _lone_rows(problem: Problem) -> list[int]:
    """The places in the Dataset of rows whose class no other row has, while other classes repeat.

    Such a class may be the word for "unknown", in any language. A grade such as Average isn't.
    """
    dataset, target = problem.dataset, problem.roles.target
    if target is None or len(dataset.classes) < 3 or 1 not in target.cells.text_counts.values():
        return []
    codes = whole_numbers(target_of(dataset))
    lone = [code for code, count in Counter(codes).items() if count == 1]
    if len(lone) > min(FEW_ROWS, len(codes) / 2):
        return []
    unknown = [code for code in lone if not SUMMARY_LABEL.fullmatch(dataset.classes[code])]
    return [codes.index(code) for code in unknown]


def check_not_own_row(problem: Problem) -> None:
    """A sheet may list the query among the rows, where it would vote for itself."""
    table, roles, dataset = problem.table, problem.roles, problem.dataset
    for place in _lone_rows(problem):
        if roles.target and dataset.point(place) == problem.query:
            row = int(dataset.numbers[place]) - 1
            fix = {"query": roles.row_name(row)}
            if roles.clues.named or not all(map(roles.clues.is_measured_unasked, roles.features)):
                fix["features"] = table.option_for(*roles.features)
            raise InputError(
                f"The row on {table.lines_of([row])} has the query's values, and no other row has "
                f"its class, {quote(roles.target.cells[row])}. It may be the query itself, which "
                "mustn't vote. Ask for it by name, and it is left out of the training set.",
                fix,
            )


# A bundled table's example, for whichever of its features the options keep


def _example_values(table: InputTable) -> dict[Field, str]:
    """Empty for a user's table, and for a matrix, whose example is a row's name."""
    if table.bundled is None:
        return {}
    typed = split_query(table.bundled.query)
    if typed.names:
        return dict(zip(map(table.find, typed.names), typed.values, strict=True))
    usual = Clues(replace(table, options=ReadingOptions()), typed.values)
    return {} if usual.matrix else dict(zip(find_roles(usual).features, typed.values, strict=True))


def _with_example(roles: Roles, *, is_asked: bool) -> Problem:
    """The example's columns are features. If it `is_asked`, it chooses them as a query does."""
    example, keeps_gaps = _example_values(roles.clues.table), roles.clues.table.options.keeps_gaps
    given = example.keys() - {roles.target, roles.names}
    if given and not roles.clues.stated_features:
        used = given if is_asked and not keeps_gaps else {*given, *roles.features}
        roles = roles._replace(features=sorted(used))
    problem = build_problem(roles)
    if not (any if keeps_gaps else all)(field in example for field in roles.features):
        return problem
    typed = Typed([example.get(field, "?") for field in roles.features])
    return replace(problem, query=read_query(problem, typed))
