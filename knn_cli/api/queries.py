"""Queries as Python gives them: text, a list of values, a dict, a frame's row, or several."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from knn_cli.api.keywords import Repeated
from knn_cli.errors import InputError
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.frames import is_list
from knn_cli.reading.frames.scalars import is_bool, text_of
from knn_cli.reading.query.own_rows import row_called
from knn_cli.reading.query.typed import Typed
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.settling import find_roles


def queries_of(query: Any, table: InputTable) -> list[str | Typed]:
    if query is None:
        return []
    if isinstance(query, str | Repeated):
        return [query] if isinstance(query, str) else list(query)
    if hasattr(query, "columns"):
        rows = zip(*(query[name].to_numpy() for name in query.columns), strict=True)
        several: list[Any] = [dict(zip(query.columns, row, strict=True)) for row in rows]
    elif _names_its_values(query) or not is_list(query):
        several = [query]
    else:
        items = list(query)
        several = items if all(_is_whole_query(item, table) for item in items) else [items]
    if not several:
        raise InputError("The query is empty. Give a value for each feature.")
    return [_for_table(typed(one, commas=table.groups_with_points), table) for one in several]


def typed(point: Any, *, commas: bool = False) -> str | Typed:
    """With `commas`, for a table in which a point would group thousands."""

    def text(value: object) -> str:
        if is_list(value):
            raise InputError("A query has one value for each feature, and this holds a list.")
        if isinstance(value, str):
            return value
        written = text_of(int(bool(value)) if is_bool(value) else value) or "?"
        return written.replace(".", ",") if commas else written

    if isinstance(point, str):
        return point
    names = [*map(str, point.keys())] if _names_its_values(point) else None
    values = point.values() if isinstance(point, Mapping) else point
    # Going through a series itself would widen each float32.
    values = values.to_numpy() if hasattr(values, "to_numpy") else values
    texts = [*map(text, values if is_list(values) else [values])]
    is_only_numbered = names == [str(place) for place in range(len(texts))]
    return Typed(texts, None if is_only_numbered else names)


def _names_its_values(point: object) -> bool:
    """A dict, or a pandas series."""
    return hasattr(point, "keys")


def _is_whole_query(item: object, table: InputTable) -> bool:
    """As against one value. In a list of texts, only `160,60` or a row's name is."""
    if not isinstance(item, str):
        return is_list(item)
    if item[:1].isalpha() and row_called(table, Clues(table).row_names(None), item) is not None:
        return True
    return "=" in item[1:] or ("," in item and not any(item in f.sample for f in table.fields))


def _for_table(query: str | Typed, table: InputTable) -> str | Typed:
    """A row from the table's own frame still has its name and its answer, which aren't measured."""
    if isinstance(query, str) or query.names is None:
        return query
    if not table.has_header and not set(query.names) <= set(table.names):
        return Typed(query.values)
    clues = Clues(table, needs_target=not table.options.no_target)
    unused = {clues.id.name} if clues.id else set()
    with suppress(InputError):
        roles = find_roles(clues)
        has_answer = roles.target and roles.target.name in query.names and not roles.target_is_guess
        if has_answer or table.options.features:
            unused = set(table.names) - {field.name for field in roles.features}
    names = [name for name in query.names if name not in unused]
    if table.text is None:
        from knn_cli.reading.frames.building import check_all_of_x

        check_all_of_x(table, names, "The query")
    return Typed([query.values[query.names.index(name)] for name in names], names)
