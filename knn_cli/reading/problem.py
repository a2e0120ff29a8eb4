"""From a table and its queries to the Datasets and Points that the core works on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from knn_cli.core.dataset import Task
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.metrics.catalogue import METRICS
from knn_cli.reading.cells.fields import StrayError
from knn_cli.reading.cells.table import InputTable, split_table
from knn_cli.reading.known_rows import Problem as Problem
from knn_cli.reading.known_rows import build_problem
from knn_cli.reading.query.own_rows import check_not_own_row, named_row, own_problems
from knn_cli.reading.query.typed import Typed, check_length, query_notes, read_query, split_query
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.names import did_you_mean
from knn_cli.reading.roles.readings import find_roles
from knn_cli.reading.roles.target import doubting_target
from knn_cli.reading.settings import MOST_QUERIES

T = TypeVar("T")
# Reads a table, given the query that a fix offers in place of the user's.
Attempt = Callable[[InputTable, str | None], T]

MOST_FIXES = 6
MOST_STEPS = 3
# Choosing the columns a second time would make nearly any fix work, and mean nothing.
_CHOICES_OF_COLUMNS = {"target", "no_target", "features", "metric"}


def read_problems(
    table: InputTable, queries: Sequence[str | Typed] = (), *, needs_target: bool = False
) -> list[Problem]:
    """One for each query. With none given, they are the rows marked ?, or a bundled example."""
    if len(queries) > MOST_QUERIES:
        raise InputError(f"A lesson shows at most {MOST_QUERIES} queries. For more, use predict.")
    problems = _read(table, queries, needs_target, MOST_QUERIES)
    for place, problem in enumerate(problems):
        if len(problems) > 1 and problem.query_name == "Q":
            problems[place] = replace(problem, query_name=f"Q{place + 1}")
    return problems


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
        if most and not asked and table.bundled and clues.matrix:
            asked = [table.bundled.query]  # A matrix's example is a row's name.
        return _asked_problems(clues, asked) if asked else own_problems(find_roles(clues), most)

    problems = with_tried_fixes(read, table, lambda found: len(query_notes(found[0])))
    if not (queries or most):
        return problems
    return [replace(problem, notes=(*problem.notes, *query_notes(problem))) for problem in problems]


# Queries that are given


def _asked_problems(plain: Clues, queries: Sequence[str | Typed]) -> list[Problem]:
    """`plain` are the clues without a query. Queries with the same features share one Dataset."""
    if plain.has_one_distance:
        raise InputError(
            "The column holds each row's distance from the query, so there is no query to give. "
            f"Leave out {setting('query')}."
        )
    # A row's name is a query too, but one that chooses no columns.
    table, by_name = plain.table, replace(plain, named=[])
    built: dict[object, Problem] = {}

    def as_values(query: str | Typed) -> Problem:
        typed = split_query(query, table.options.keeps_gaps, table.names)
        name, typed = _without_own_name(plain, typed)
        if plain.matrix:
            clues = plain
        elif typed.names is None:
            clues = replace(plain, values=typed.values)
        else:
            clues = replace(plain, named=table.find_each(typed.names))
        roles = find_roles(clues)
        if roles.own_name_at is not None:
            values = list(typed.values)
            name, typed = values.pop(roles.own_name_at), Typed(values)
        check_length(roles.features, typed)  # A row's name fails here, before any long reading.
        key = (roles.target, *roles.features)
        if key not in built:
            built[key] = build_problem(roles)
        with doubting_target(clues, roles.target, roles.target_is_last):
            point = read_query(built[key], typed)
        problem = replace(built[key], roles=roles, query=point, query_name=name)
        check_not_own_row(problem)
        return problem

    def as_values_or_name(query: str) -> Problem:
        try:
            problem = as_values(query)
        except InputError as error:
            if named := named_row(by_name, query):
                return named
            if not query[:1].isalpha() or set(query) & set(",;= "):
                raise
            names = plain.row_names(plain.stated_target)
            hint = did_you_mean(query, names.sample if names else [])
            message = f"No row is called {quote(query)}.{hint} {error.message}"
            raise InputError(message, *error.fixes) from None
        # Words that no row holds can be values, but are likelier a row's name if there is one.
        is_all_text = not any(field.holds_numbers for field in problem.roles.features)
        return (is_all_text and query_notes(problem) and named_row(by_name, query)) or problem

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
