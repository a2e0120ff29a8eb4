"""From a job's arguments to a table, a query and a method that suit each other."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from numbers import Integral, Number
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack

from knn_cli.api.common import DIGITS, Data, Names, Query, Repeated, Whole, Wholes
from knn_cli.api.common.options import Options, as_text, method_of, one_k, reading_of, several_ks
from knn_cli.api.common.result import detail_of
from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset, Point, Task
from knn_cli.core.method import DEFAULT_K, Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.errors import InputError, quote, setting
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.cells.table import InputTable, read_table
from knn_cli.reading.frames import is_bool, is_list, name_of, plain, refuse_durations, text_of
from knn_cli.reading.problem import Problem, read_problem
from knn_cli.reading.query.own_rows import row_called
from knn_cli.reading.query.typed import Typed
from knn_cli.reading.roles.clues import Clues, counts_rows
from knn_cli.reading.roles.names import check_once_each, find_columns
from knn_cli.reading.roles.readings import find_roles
from knn_cli.reading.roles.target import find_task
from knn_cli.search.single import answer
from knn_cli.weightings import UNIFORM
from knn_cli.words import listed

if TYPE_CHECKING:
    from knn_cli.lesson.plane import Plane

T = TypeVar("T")


class Question(NamedTuple):
    """A table and its query, a method that suits them, and how much of the working to show."""

    problem: Problem
    method: Method
    detail: Detail = Detail()

    def at_each_k(self, ks: Wholes | None, most: int) -> list["Question"]:
        """One for each of at most `most` values of k, in rising order."""
        if ks is None:
            return [self]
        chosen = several_ks(ks, len(self.problem.dataset), most)
        return [self._replace(method=replace(self.method, k=k)) for k in chosen]

    def sheet(self, rows: int | None = None) -> Sheet:
        """The working. It ranks at least the nearest `rows` rows, or else those that are shown."""
        problem, method, detail = self
        rows = detail.rows_wanted(len(problem.dataset)) if rows is None else rows
        working = answer(problem.dataset, problem.query or (), method, rows)
        return Sheet(working, detail, problem.query_name, problem.truth)


def question_of(
    data: Data,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    digits: Whole = DIGITS,
    rows: Whole | None = None,
    axes: Names | None = None,
    no_plot: bool = False,
    needs_query: bool = True,
    needs_target: bool = False,
    **options: Unpack[Options],
) -> Question:
    """The first steps of a job that takes at most one query."""
    detail, table = detail_of(digits, rows, no_plot), table_of(data, options)
    problem = problem_of(table, query, needs_query=needs_query, needs_target=needs_target)
    method = method_for(problem, options, k, is_example=query is None)
    return Question(problem, method, replace(detail, axes=chosen_axes(problem.dataset, axes)))


def problem_of(
    table: InputTable, query: Query | None, *, needs_query: bool = True, needs_target: bool = False
) -> Problem:
    queries = queries_of(query, table)
    if len(queries) > 1:
        raise InputError(
            f"This takes one query, not {len(queries):,}. explain works through several, and "
            "predict answers a table of them.",
            *({"query": text} for text in queries[:2] if isinstance(text, str)),
        )
    asked = queries[0] if queries else None
    return read_problem(table, asked, needs_query=needs_query, needs_target=needs_target)


def table_of(data: Data, options: Options) -> InputTable:
    if isinstance(data, InputTable):
        return data
    reading = reading_of(options)
    if isinstance(data, str | os.PathLike):
        return read_table(os.fspath(data), reading)
    from knn_cli.reading.frames.building import frame_table

    return frame_table(data, reading)


def second_table(table: InputTable, data: Data, name: str) -> str | InputTable:
    """Queries or test rows, as the reader takes them. `name` is what messages call a frame."""
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    from knn_cli.reading.frames.building import frame_beside

    return frame_beside(table, data, name)


# Queries as Python gives them: text, a list of values, a dict, a frame's row, or several


class Given(NamedTuple):
    """One query's values as Python has them. `is_row` says that it was a row of a frame."""

    values: list[Any]
    names: list[str] | None = None
    is_row: bool = False


def queries_of(query: Any, table: InputTable) -> list[str | Typed]:
    points = points_of(query, table)
    return [point if isinstance(point, str) else _for_table(point, table) for point in points]


def points_of(query: Any, table: InputTable) -> Sequence[str | Given]:
    """Text is left for the reader, which can tell values from a row's name."""
    if query is None:
        return []
    if isinstance(query, str | Repeated):
        return [query] if isinstance(query, str) else list(query)
    if (isinstance(query, Integral) and not is_bool(query)) or _is_in_index(query, table):
        return [name_of(query)]
    if hasattr(query, "columns"):
        return _rows_of(query)
    if hasattr(query, "keys") or not is_list(query):
        return [_given(query)]
    if not (items := _values(query)):
        raise InputError("The query is empty. Give a value for each feature.")
    if all(_is_whole_query(item, table) for item in items):
        return [item if isinstance(item, str) else _given(item) for item in items]
    return [_given(items)]


def _is_in_index(query: Any, table: InputTable) -> bool:
    """Such as a date, or a MultiIndex's ("a", 3). A tuple of numbers alone is values."""
    index, parts = table.row_index, query if type(query) is tuple else [query]
    if index is None or any(map(is_list, parts)) or is_bool(query):
        return False
    is_values = type(query) is tuple and all(isinstance(part, Number) for part in parts)
    return not is_values and len(parts) == index.nlevels and query in index


def _rows_of(frame: Any) -> list[Given]:
    from knn_cli.reading.frames.building import rows_beside

    columns = rows_beside(frame, (), "the query", is_wide=False).columns
    names = [str(series.header) for series in columns] if columns[0].header else None
    rows = zip(*(_values(series.values) for series in columns), strict=True)
    return [Given(list(row), names, is_row=True) for row in rows]


def _given(point: Any) -> Given:
    """A dict names its values, and so does a pandas series that isn't only numbered."""
    values = _values(point.values() if isinstance(point, Mapping) else point)
    names = [*map(str, point.keys())] if hasattr(point, "keys") else None
    is_only_numbered = names == [str(place) for place in range(len(values))]
    is_row = hasattr(point, "iloc") and point.name is not None
    return Given(values, None if is_only_numbered else names, is_row)


def _values(values: Any) -> list[Any]:
    # Going through a series itself would widen each float32.
    if hasattr(values, "to_numpy") and hasattr(values, "__array__"):
        return [*map(plain, values.__array__())]
    return list(values) if is_list(values) else [values]


def typed(point: Any) -> str | Typed:
    """One of the two points of `distance`."""
    if isinstance(point, str):
        return point
    first, *others = _rows_of(point) if hasattr(point, "columns") else [_given(point)]
    if others:
        raise InputError("A point is one row, such as X.iloc[0], and this frame has several.")
    return Typed([*map(_as_typed, first.values)], first.names)


def _as_typed(value: object, *, commas: bool = False) -> str:
    """With `commas`, for a table in which a point would group thousands."""
    if is_list(value):
        raise InputError("A query needs one value for each feature, but one of these is a list.")
    if isinstance(value, str):
        return value
    refuse_durations("The query", [value])
    written = text_of(int(bool(value)) if is_bool(value) else value) or "?"
    return written.replace(".", ",") if commas else written


def _is_whole_query(item: object, table: InputTable) -> bool:
    """Whether a list's item is a query in itself, such as `160,60` or a row's name."""
    if not isinstance(item, str):
        return is_list(item)
    is_name = item[:1].isalpha() or table.options.row_names
    if is_name and row_called(table, Clues(table).row_names(None), item) is not None:
        return True
    return "=" in item[1:] or ("," in item and not any(item in f.sample for f in table.fields))


def _for_table(point: Given, table: InputTable) -> Typed:
    values, names, is_row = point
    if names and not table.has_header and not set(names) <= set(table.names):
        names = None
    if table.text is None:
        from knn_cli.reading.frames.building import check_all_of_x, known_cells
        from knn_cli.reading.frames.series import as_held

        pairs = zip(values, known_cells(table, names or [None] * len(values)), strict=True)
        values = [as_held([v], known)[0] if isinstance(v, float) else v for v, known in pairs]
    if names:
        unused = _unmeasured(dict(zip(names, values, strict=True)), is_row, table)
        kept = [name not in unused for name in names]
        values, names = [*compress(values, kept)], [*compress(names, kept)]
        if table.text is None:
            check_all_of_x(table, names, "The query")
    return Typed([_as_typed(value, commas=table.groups_with_points) for value in values], names)


def _unmeasured(value_of: Mapping[str, Any], is_row: bool, table: InputTable) -> set[str]:
    """A row from the table's own frame still has its name and its answer, which aren't measured."""
    clues = Clues(table, needs_target=not table.options.no_target)
    with suppress(InputError):
        roles = find_roles(clues)
        used = roles.features
        if table.options.features:
            return set(table.names) - {field.name for field in used}
        if (target := roles.target) and target.name in value_of:
            # Numbers at the end may be one more feature, unless the query shows that they aren't.
            is_class = find_task(table, target) is Task.CLASSIFICATION
            shown = [target] if is_class else [target, *used]
            is_known = (text_of(value_of.get(f.name)) in f.cells.text_counts for f in shown)
            if is_row or not roles.target_is_guess or all(is_known):
                counts = [f for f in clues.codes if f.holds_numbers and counts_rows(table, f)]
                return set(table.names) - {field.name for field in (*used, *counts)}
    return {clues.id.name} if clues.id in table.fields and clues.id else set()


# The method, for this table


def method_for(
    problem: Problem, options: Options, k: Whole | None = None, *, is_example: bool = False
) -> Method:
    """With no k, it is the model's, or that of a bundled table's example, or the default."""
    method, dataset, bundled = method_of(options), problem.dataset, problem.table.bundled
    usual = bundled.k if bundled and is_example else DEFAULT_K
    if k is None and (like := options.get("like")) is not None:
        k = like.method.k
    method = replace(
        method,
        metric=_metric_for(problem, method.metric, options),
        k=min(usual, len(dataset)) if k is None else one_k(k, len(dataset)),
        # With no target nothing votes, so there is nothing to weigh.
        weights=method.weights if dataset.target else UNIFORM,
        own_scales=_for_features(problem, "scale_by", method.own_scales),
        feature_weights=_for_features(problem, "feature_weights", method.feature_weights),
    )
    check_method(dataset, method)
    return method


def _metric_for(problem: Problem, metric: Metric, options: Options) -> Metric:
    """A matrix of distances needs no option."""
    if problem.diet is metric.diet:
        return metric
    suited = next(other for other in METRICS.values() if other.diet is problem.diet)
    if options.get("metric") or options.get("p"):
        raise InputError(
            f"The table holds distances already, so {metric.title} has nothing to measure.",
            {"metric": suited.name, "p": None} if options.get("p") else {"metric": suited.name},
        )
    return suited


def _for_features(
    problem: Problem, keyword: str, given: Sequence[tuple[str, T]]
) -> tuple[tuple[str, T], ...]:
    """The same pairs, with each column's name as the table spells it."""
    features = problem.dataset.feature_names
    names = [problem.table.find(name).name for name, _ in given]
    if others := [name for name in names if name not in features]:
        raise InputError(
            f"{setting(keyword)} names {others[0]}, which is not a feature. "
            f"It can name {listed(features, 'or')}."
        )
    check_once_each(features, [features.index(name) for name in names])
    return tuple(zip(names, (value for _, value in given), strict=True))


# The features that are drawn


def chosen_axes(dataset: Dataset, names: Names | None) -> tuple[int, ...]:
    if names is None:
        return ()
    text = as_text(names)
    axes = tuple(dict.fromkeys(find_columns(dataset.feature_names, text)))
    if len(axes) > 2:
        raise InputError(
            f"{setting('axes')} takes one or two features, and {quote(text)} has {len(axes)}."
        )
    for axis in axes:
        if not isinstance(column := dataset.features[axis], NumberColumn):
            raise InputError(f"{setting('axes')} needs numbers to draw, and {column.name} is text.")
    return axes


def plane_for(
    dataset: Dataset, query: Point | None, method: Method, chosen: Sequence[int]
) -> "Plane":
    """The `chosen` features, or else the first two that can be drawn."""
    from knn_cli.lesson.plane import Plane, drawable

    if method.metric.diet is Diet.DISTANCES:
        raise InputError(
            "This table gives distances, and not where each row lies, so there is nothing to "
            "draw. Try knn explain."
        )
    if not drawable(dataset, None):
        raise InputError("Every feature is text, so there is nothing to draw. Try knn explain.")
    axes = drawable(dataset, query, chosen)[:2]
    if not axes or len(axes) < len(chosen):
        wanted = drawable(dataset, None, chosen)
        gaps = [dataset.features[axis].name for axis in wanted if axis not in axes]
        raise InputError(f"The query has no {listed(gaps, 'or')}, so it has no place on the axes.")
    plane = Plane(dataset, axes, fit_scaling(dataset, method))
    if not any(map(plane.can_draw, plane.sample)):
        raise InputError(f"No row has {listed(plane.features)}, so there is nothing to draw.")
    return plane
