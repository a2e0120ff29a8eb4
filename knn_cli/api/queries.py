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
        several: list[Any] = [_frame_row(query.columns, row, table) for row in rows]
    elif hasattr(query, "iloc"):
        several = [_frame_row(query.index, query.to_numpy(), table)]
    elif isinstance(query, Mapping) or not is_list(query):
        several = [query]
    else:
        items = list(query)
        several = items if all(_is_whole_query(item, table) for item in items) else [items]
    if not several:
        raise InputError("The query is empty. Give a value for each feature.")
    return [typed(one, commas=table.groups_with_points) for one in several]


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
    if isinstance(point, Mapping):
        return Typed([*map(text, point.values())], [*map(str, point)])
    values = point.to_numpy() if hasattr(point, "to_numpy") else point
    return Typed([*map(text, values if is_list(values) else [values])])


def _is_whole_query(item: object, table: InputTable) -> bool:
    """As against one value. In a list of texts, only `160,60` or a row's name is."""
    if not isinstance(item, str):
        return is_list(item)
    if item[:1].isalpha() and row_called(table, Clues(table).row_names(None), item) is not None:
        return True
    return "=" in item[1:] or ("," in item and not any(item in f.sample for f in table.fields))


def _frame_row(headers: Any, values: Any, table: InputTable) -> object:
    """A row from the table's own frame still has its name and its answer, which aren't measured."""
    row = dict(zip(map(str, headers), values, strict=True))
    if not table.has_header or list(row) == [str(place) for place in range(len(row))]:
        return list(values)
    with suppress(InputError):
        roles = find_roles(Clues(table, needs_target=not table.options.no_target))
        if table.options.features or (roles.target and roles.target.name in row):
            unused = set(table.names) - {field.name for field in roles.features}
            return {name: value for name, value in row.items() if name not in unused}
    names = Clues(table).id
    return {name: value for name, value in row.items() if not (names and name == names.name)}
