"""From a table and its queries to the Datasets and Points that the core works on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from knn_cli.core.dataset import Point, Task
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.cells.table import InputTable, split_table
from knn_cli.reading.known_rows import Problem as Problem
from knn_cli.reading.known_rows import build_problem
from knn_cli.reading.query import own_rows
from knn_cli.reading.query.typed import Typed, split_query
from knn_cli.reading.query.typed_values import check_length, query_notes, typed_point, written_point
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.distance_tables import columns_named_like_distance
from knn_cli.reading.roles.names import did_you_mean
from knn_cli.reading.roles.readings import Roles, find_roles
from knn_cli.reading.roles.target import doubting_target
from knn_cli.reading.settings import MOST_QUERIES, ReadingOptions
from knn_cli.words import counted, listed, mention

T = TypeVar("T")
# Reads a table, given the query that a fix offers in place of the user's.
Attempt = Callable[[InputTable, str | None], T]

MOST_FIXES = 6
MOST_STEPS = 3
# Choosing the columns a second time would make nearly any fix work, and mean nothing.
_CHOICES_OF_COLUMNS = {"target", "no_target", "features", "metric"}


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
        if asked := queries if offered is None else [offered]:
            return _asked_problems(clues, asked)
        return own_problems(clues, find_roles(clues), most)

    problems = with_tried_fixes(read, table, lambda found: len(query_notes(found[0])))
    return [
        replace(p, notes=(*p.notes, *query_notes(p))) if queries or most else p for p in problems
    ]


def read_query(problem: Problem, text: str | Typed) -> Point:
    """Another query for the same features."""
    return typed_point(problem, _split(problem.table, text))


def _split(table: InputTable, query: str | Typed) -> Typed:
    if isinstance(query, Typed):
        return query
    return split_query(query, table.options.keeps_gaps, table.names)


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
        return (is_all_text and query_notes(problem) and _named_row(plain, query)) or problem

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
    return replace(clues, named=clues.table.find_each(typed.names))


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


def own_problems(clues: Clues, roles: Roles, most: int) -> list[Problem]:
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
    if len(rows) <= MOST_QUERIES and all(roles.is_marked(row) for row in rows):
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
        *({"query": roles.row_name(row)} for row in rows[:4]),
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
        if field.holds_numbers and len(names) == 1 and not field.heading.means_similarity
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
        roles = roles._replace(features=sorted(used))
    problem = build_problem(clues, roles)
    if not (any if keeps_gaps else all)(field in example for field in roles.features):
        return problem
    typed = Typed([example.get(field, "?") for field in roles.features])
    return replace(problem, query=typed_point(problem, typed))


# A stop suggests only fixes that have been tried and fit, with whatever more each one needed


def with_tried_fixes(read: Attempt[T], table: InputTable, misfits: Callable[[T], int]) -> T:
    """`misfits` counts the query's values that are unlike the table's, once it is read."""
    try:
        return read(table, None)
    except InputError as error:
        fixes = [fix for at, fix in enumerate(error.fixes) if fix not in error.fixes[:at]]
        found = (done for fix in fixes for done in islice(_completed(read, table, fix), 2))
        tried = _best_fits((fix, misfits(result)) for fix, result in islice(found, MOST_FIXES))
        turns = _completed(read, table, {"transpose": True}) if table.could_be_on_its_side else ()
        turned = _best_fits((fix, misfits(result)) for fix, result in islice(turns, 2))
        if any("query" not in fix for fix in tried):
            # As it stands the table has its query, and turned it would need one made up.
            turned = [fix for fix in turned if "query" not in fix]
        if turned:
            first, *outline = error.message.split("\n")
            hint = f"If the table runs across the page, use {setting('transpose', True)}."
            error.message = "\n".join([f"{first} {hint}", *outline])
        error.fixes = (*turned, *tried)
        raise


def _best_fits(tried: Iterable[tuple[Fix, int]]) -> list[Fix]:
    """A value that is far out however the table is read counts against none of the fixes."""
    counts = list(tried)
    fewest = min((count for fix, count in counts if "query" not in fix), default=0)
    return [fix for fix, count in counts if count <= fewest or "query" in fix]


def _completed(
    read: Attempt[T], table: InputTable, fix: Fix, steps: int = 1
) -> Iterator[tuple[Fix, T]]:
    """The fix if it works, or else with the fixes for the stops that come after it."""
    try:
        result = read(_amended(table, fix), str(fix["query"]) if "query" in fix else None)
    except InputError as error:
        for more in error.fixes if steps < MOST_STEPS else ():
            chooses_again = all(step.keys() & _CHOICES_OF_COLUMNS for step in (fix, more))
            if isinstance(error, StrayError) or not (chooses_again or more.keys() & fix.keys()):
                yield from _completed(read, table, {**fix, **more}, steps + 1)
    else:
        yield fix, result


def _amended(table: InputTable, fix: Fix) -> InputTable:
    changes: dict[str, Any] = {key: fix[key] for key in fix.keys() - {"query", "metric", "missing"}}
    if "task" in fix:
        changes["task"] = Task(str(fix["task"]))
    if "metric" in fix:
        metric = METRICS[str(fix["metric"])]
        changes |= {"diet": metric.diet, "refusal": metric.refusal}
    if "missing" in fix:
        changes["keep_gaps"] = True
    options = replace(table.options, **changes)
    if table.text and fix.keys() & {"transpose", "header"}:
        return split_table(table.text, options)
    return replace(table, options=options)
