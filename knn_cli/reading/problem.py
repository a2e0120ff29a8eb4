"""From a table and its queries to the Datasets and Points that the core works on."""

from collections.abc import Sequence
from dataclasses import replace

from knn_cli.core.dataset import Point
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.known_rows import Problem as Problem
from knn_cli.reading.known_rows import build_problem
from knn_cli.reading.limits import MOST_QUERIES
from knn_cli.reading.query import own_rows
from knn_cli.reading.query.fit import query_notes
from knn_cli.reading.query.typed import Typed, split_query
from knn_cli.reading.query.typed_values import check_length, typed_point, written_point
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.distance_tables import columns_named_like_distance
from knn_cli.reading.roles.names import check_once_each, did_you_mean, is_named_like_similarity
from knn_cli.reading.roles.readings import Roles, doubting_target, find_roles
from knn_cli.reading.trying import with_tried_fixes
from knn_cli.words import counted, listed, mention


class MissingQueryError(InputError):
    def __init__(self, message: str, features: list[str], example: str, *fixes: Fix) -> None:
        super().__init__(message, *fixes, {"query": example})
        self.features, self.example = features, example


def read_problems(
    table: InputTable, queries: Sequence[str | Typed] = (), *, needs_target: bool = False
) -> list[Problem]:
    """One for each query. With none given, they are the rows marked ?, or a bundled example."""
    if len(queries) > MOST_QUERIES:
        raise InputError(f"A lesson shows at most {MOST_QUERIES} queries. For more, use predict.")

    problems = _read(table, queries, needs_target, MOST_QUERIES)
    return [
        replace(problem, query_name=f"Q{number}")
        if len(problems) > 1 and problem.query_name == "Q"
        else problem
        for number, problem in enumerate(problems, 1)
    ]


def read_problem(
    table: InputTable,
    query: str | Typed | None,
    *,
    needs_query: bool = True,
    needs_target: bool = False,
) -> Problem:
    """For commands that take one query, or can do without."""
    return _read(table, [] if query is None else [query], needs_target, int(needs_query))[0]


def _read(
    table: InputTable, queries: Sequence[str | Typed], needs_target: bool, most: int
) -> list[Problem]:
    """`most` is how many of the table's own queries can be worked, and 0 if none is needed."""

    def read(table: InputTable, offered: str | None) -> list[Problem]:
        clues = Clues(table, needs_target=needs_target)
        asked = queries if offered is None else [offered]
        return _asked_problems(clues, asked) if asked else _own_problems(clues, most)

    problems = with_tried_fixes(read, table, lambda found: len(_remarks(found[0])))
    return [replace(p, notes=(*p.notes, *_remarks(p))) if queries or most else p for p in problems]


def read_query(problem: Problem, text: str | Typed) -> Point:
    """Another query for the same features."""
    return typed_point(problem, _split(problem.table, text))


def _split(table: InputTable, query: str | Typed) -> Typed:
    if isinstance(query, Typed):
        return query
    return split_query(query, table.options.keeps_gaps, table.names)


def _remarks(problem: Problem) -> list[str]:
    if problem.query is None or problem.diet is Diet.DISTANCES:
        return []
    return query_notes(problem.dataset.features, problem.query)


def _holds_one_distance(clues: Clues) -> bool:
    return clues.diet is Diet.DISTANCES and not clues.matrix


# Queries that are given


def _asked_problems(plain: Clues, queries: Sequence[str | Typed]) -> list[Problem]:
    """Queries with the same features share one Dataset."""
    if _holds_one_distance(plain):
        raise InputError(
            "The column holds each row's distance from the query, so there is no query to give. "
            f"Leave out {setting('query')}."
        )
    built: dict[object, Problem] = {}

    def as_values(query: str | Typed) -> Problem:
        name, typed = _without_own_name(plain, _split(plain.table, query))
        clues = _with_query(plain, typed)
        roles = find_roles(clues)
        if roles.own_name_at is not None:
            values = list(typed.values)
            name, typed = values.pop(roles.own_name_at), Typed(values)
        check_length(roles.features, typed)  # A row's name fails here, before any long reading.
        key = (roles.target, *roles.features)
        if key not in built:
            built[key] = build_problem(clues, roles)
        with doubting_target(clues, roles.target, roles.target_is_last):
            problem = replace(built[key], query=typed_point(built[key], typed), query_name=name)
        own_rows.check_not_own_row(problem, clues)
        return problem

    def as_values_or_name(query: str) -> Problem:
        try:
            problem = as_values(query)
        except InputError as error:
            if named := _named_row(plain, query):
                return named
            raise _with_names_hint(error, plain, query) from None
        # Words that no row holds can be values, but are likelier a row's name if there is one.
        is_all_text = not any(field.holds_numbers for field in problem.roles.features)
        return (is_all_text and _remarks(problem) and _named_row(plain, query)) or problem

    return [as_values_or_name(q) if isinstance(q, str) else as_values(q) for q in queries]


def _without_own_name(clues: Clues, typed: Typed) -> tuple[str, Typed]:
    """`Name=Zoe,Height=150` is about Zoe, and her name is nothing to measure."""
    values = dict(zip(typed.names or (), typed.values, strict=False))
    if not clues.stated_features and len(values) == len(typed.values) > 1:
        for header in values:
            field = clues.table.find(header)
            if not field.holds_numbers and clues.holds_names(field):
                return values.pop(header), Typed([*values.values()], [*values])
    return "Q", typed


def _with_query(clues: Clues, typed: Typed) -> Clues:
    if clues.matrix:
        return clues
    if typed.names is None:
        return replace(clues, values=typed.values)
    named = [clues.table.find(name) for name in typed.names]
    check_once_each(clues.table.names, [field.index for field in named])
    return replace(clues, named=named)


def _named_row(clues: Clues, text: str) -> Problem | None:
    """A row answers to its name, and to its id as well."""

    def row_among(columns: Sequence[Field | None]) -> int | None:
        # A number is likelier an id, and looking there first spares a search of a million names.
        ordered = sorted(columns, key=lambda f: f is None or f.holds_numbers != is_number(text))
        rows = (own_rows.row_called(clues.table, names, text) for names in ordered)
        return next((row for row in rows if row is not None), None)

    # Looking first keeps a table whose roles are unclear from stopping for a mistyped query.
    if row_among([*clues.naming[:3], None]) is None:
        return None
    roles = find_roles(replace(clues, named=[]))
    others = [f for f in clues.naming[:3] if f not in (roles.target, *roles.features)]
    row = row_among([roles.names, *others])
    return None if row is None else own_rows.hide_row(clues, roles, row)


def _with_names_hint(error: InputError, clues: Clues, text: str) -> InputError:
    if not text[:1].isalpha() or set(text) & set(",;= "):
        return error
    names = clues.row_names(clues.stated_target)
    hint = did_you_mean(text, names.sample if names else [])
    return InputError(f"No row is called {quote(text)}.{hint} {error.message}", *error.fixes)


# The table's own queries


def _own_problems(clues: Clues, most: int) -> list[Problem]:
    roles = find_roles(clues)
    if _holds_one_distance(clues):
        return [replace(build_problem(clues, roles), query=(None,))]
    rows = own_rows.question_rows(clues, roles)
    if rows and not most:
        return [_unasked(clues, roles, rows)]
    if len(rows) > most:
        raise _too_many_questions(clues, roles, rows, most)
    if not rows:
        if most and clues.table.bundled and clues.matrix:
            return _asked_problems(clues, [clues.table.bundled.query])
        problem = _with_example(clues, roles, is_asked=most > 0)
        if most and problem.query is None:
            raise _no_query(clues, problem)
        return [problem]
    built: dict[object, Problem] = {}
    problems = []
    for row in rows:
        own = own_rows.roles_for(clues, roles, row)
        if (key := tuple(own.features)) not in built:
            built[key] = build_problem(clues, own, rows)
        problems.append(own_rows.ask_row(built[key], clues, row))
    return problems if len(rows) > 1 else [replace(problems[0], query_name="Q")]


def _unasked(clues: Clues, roles: Roles, rows: list[int]) -> Problem:
    """Where no query is needed, a row marked ? still chooses the features, as it does elsewhere."""
    if len(rows) <= MOST_QUERIES and all(own_rows.is_marked(roles, row) for row in rows):
        choices = [own_rows.roles_for(clues, roles, row) for row in rows]
        roles = choices[0] if choices.count(choices[0]) == len(choices) else roles
    problem = build_problem(clues, roles)
    if len(rows) > 1:
        return problem
    return replace(problem, query=own_rows.ask_row(problem, clues, rows[0]).query)


def _too_many_questions(clues: Clues, roles: Roles, rows: list[int], most: int) -> InputError:
    limit = "this command takes one query" if most == 1 else f"a lesson shows at most {most}"
    return InputError(
        f"{counted(len(rows), 'row')} have no known answer, on {clues.table.lines_of(rows)}, and "
        f"{limit}. Choose one with {setting('query')}.",
        *({"query": own_rows.row_name(roles.names, row)} for row in rows[:4]),
    )


def _no_query(clues: Clues, problem: Problem) -> MissingQueryError:
    dataset, ask = problem.dataset, setting("query")
    if clues.matrix:
        message = f"There is no query. Name one of the matrix's rows with {ask}."
        return MissingQueryError(message, ["name"], dataset.name(0))
    odd = own_rows.lone_rows(problem)
    ordinary = next(place for place in range(len(dataset)) if place not in odd)
    names, example = dataset.feature_names, written_point(dataset.features, dataset.point(ordinary))
    fixes: list[Fix] = [{"query": dataset.name(odd[0])}] if odd in ([0], [len(dataset) - 1]) else []
    message = f"There is no query. Use {ask} to give {listed([*map(mention, names)], most=12)}."
    lone = [
        field
        for field in problem.roles.features
        if field.holds_numbers and len(names) == 1 and not is_named_like_similarity(field.name)
    ]
    if distances := columns_named_like_distance(clues.table) or lone:
        message += (
            f" If {distances[0]} holds each row's distance from the query, "
            f"use {setting('metric', 'given')}."
        )
        fixes.append({"metric": "given"})
    return MissingQueryError(message, names, example, *fixes)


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


def _with_example(clues: Clues, roles: Roles, *, is_asked: bool) -> Problem:
    """The example's columns are features. If it `is_asked`, it chooses them as a query does."""
    example, keeps_gaps = _example_values(clues.table), clues.table.options.keeps_gaps
    given = example.keys() - {roles.target, roles.names}
    if given and not clues.stated_features:
        used = given if is_asked and not keeps_gaps else {*given, *roles.features}
        roles = roles._replace(features=sorted(used, key=lambda field: field.index))
    problem = build_problem(clues, roles)
    if not (any if keeps_gaps else all)(field in example for field in roles.features):
        return problem
    typed = Typed([example.get(field, "?") for field in roles.features])
    return replace(problem, query=typed_point(problem, typed))
