"""A bundled table's example query, for whichever of its features the options keep."""

from dataclasses import replace

from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.known_rows import Problem
from knn_cli.reading.query.typed import Typed, split_query
from knn_cli.reading.query.typed_values import typed_point
from knn_cli.reading.roles.clues import Clues, clues_from
from knn_cli.reading.roles.settling import Roles, find_roles


def example_values(table: InputTable) -> dict[Field, str]:
    """Empty for a user's table, and for a matrix, whose example is a row's name."""
    if table.bundled is None:
        return {}
    typed = split_query(table.bundled.query)
    if typed.names:
        return dict(zip(map(table.find, typed.names), typed.values, strict=True))
    usual = clues_from(replace(table, options=ReadingOptions()), typed, needs_target=False)
    return {} if usual.matrix else dict(zip(find_roles(usual).features, typed.values, strict=True))


def roles_with_example(clues: Clues, roles: Roles, *, is_asked: bool) -> Roles:
    """The example's columns are features. If it `is_asked`, it chooses them as a query does."""
    given = example_values(clues.table).keys() - {roles.target, roles.names}
    if clues.stated_features or not given:
        return roles
    used = given if is_asked and not clues.table.options.keeps_gaps else {*given, *roles.features}
    return roles._replace(features=sorted(used, key=lambda field: field.index))


def with_example(problem: Problem) -> Problem:
    """As it was, if the example can't be measured on these features."""
    example, features = example_values(problem.table), problem.roles.features
    has_enough = any if problem.table.options.keeps_gaps else all
    if not has_enough(field in example for field in features):
        return problem
    typed = Typed([example.get(field, "?") for field in features])
    return replace(problem, query=typed_point(problem, typed))
