"""`like=`, before a job starts: its arguments, changed so that it measures what the model does.

A last scaler is worked by hand only once that is proved to give the scaler's own output. Every
other step is run as it is, on the table and on the queries, so none can be mirrored wrongly.
Only the model's public parameters are read, and scikit-learn is never imported.
"""

import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from knn_cli.api.common.options import ALSO_CALLED, Options, method_of, reading_of
from knn_cli.api.common.question import Given, points_of, table_of
from knn_cli.api.common.scikit_learn import Mirror, as_floats, asking, in_models_order
from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Task
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.errors import InputError, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.frames import PythonTable, Series, building, is_null, text_of
from knn_cli.reading.problem import read_problem
from knn_cli.reading.query.own_rows import row_called
from knn_cli.reading.query.typed import split_query
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.readings import find_roles
from knn_cli.scales import SCALES
from knn_cli.words import counted, listed

TASKS = {
    "KNeighborsClassifier": "classification",
    "KNeighborsRegressor": "regression",
    "NearestNeighbors": None,
}
POWERS = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}
SAME_METRICS = (*POWERS.values(), "cosine", "correlation", "hamming", "jaccard")
# A scaler prints like this only while it has its default parameters.
SCALERS = {"StandardScaler()": "zscore", "MinMaxScaler()": "minmax"}
# These steps learn nothing about the values, so it doesn't matter which rows they were fitted on.
LEARN_NOTHING = ("FunctionTransformer", "Normalizer", "PolynomialFeatures")
Arguments = dict[str, Any]


def mirrored(given: Arguments) -> Arguments:
    """`given` has every parameter of the job. Those that the caller set overrule the model."""
    *steps, model = _steps_of(given["like"])
    copied = _options_like(model)
    stated = {name for name, value in given.items() if value is not None}
    # Each of these pairs is one choice.
    for pair in ({"metric", "p"}, {"weights", "bandwidth"}):
        stated |= pair if stated & pair else set()
    given = given | {name: value for name, value in copied.items() if name not in stated}

    scale = SCALERS.get(repr(steps[-1])) if steps and copied["metric"] != "jaccard" else None
    before = steps[:-1] if scale else steps
    # Only `tune` has a test set. Without one, or with folds, it tests on the table's own rows.
    hides_rows = "test" in given and (given["test"] is None or given["folds"] is not None)
    if hides_rows:
        _refuse_a_leak(before, "the model would know the rows that are hidden to test each k")
    ran, changed = before, Arguments()
    if hasattr(model, "n_samples_fit_") and given.keys() & {"query", "queries", "test"}:
        changed = _transformed(given, before) if before else {"data": _models_table(given)}
        # Another scaling was asked for, or the scaler is to be fitted afresh for each fold.
        scaler = steps[-1] if scale and "scale" not in stated and not hides_rows else None
        if not _reads_alike(changed["data"], given.get("query"), model, scaler):
            ran = steps if scaler else before
            changed = _transformed(given, ran)
        if "test" in given and model.n_samples_fit_ > len(changed["data"]):
            _refuse_a_leak(ran, "the model knows more rows than these, perhaps the test set too")
    elif before:
        raise InputError(
            f"{setting('like')} has to run your model's {_called(before)}. "
            "Fit the model first, and give the table that it was fitted on."
        )
    by_hand = scale if len(ran) < len(steps) else None
    method = replace(method_of(copied | {"scale": by_hand}), k=model.n_neighbors)
    mirror = Mirror(model, steps[len(ran) :], method, *changed.pop("own_rows", ()))
    return given | changed | {"scale": given["scale"] or by_hand, "like": mirror}


def _refuse_a_leak(steps: Sequence[Any], cause: str) -> None:
    if learners := [step for step in steps if type(step).__name__ not in LEARN_NOTHING]:
        raise InputError(
            f"tune can't fit your model's {_called(learners)} afresh, so {cause}. The scores could "
            "be too good. Fit the model on the training set, and test on rows that it never saw:\n"
            "  knn.tune((X_train, y_train), test=(X_valid, y_valid), like=model)\n"
            "To use folds, give the pipeline to GridSearchCV, which fits it again for each fold."
        )


def _called(steps: Sequence[Any]) -> str:
    return listed([type(step).__name__ for step in steps])


def _models_table(given: Arguments) -> InputTable:
    """If the model knows its columns' names, those are the features."""
    first = (steps := _steps_of(given["like"]))[0]
    table = table_of(given["data"], cast(Options, given))
    names = {*getattr(first, "feature_names_in_", ())}
    options, is_named = table.options, table.frame and table.frame.names
    if getattr(first, "n_features_in_", 0) >= len(table.fields) - bool(is_named):
        if hasattr(steps[-1], "predict") and not options.no_target:
            raise InputError(
                f"The model has {counted(first.n_features_in_, 'feature')}, so this table has no "
                "column left for its target. Give the table as (X, y)."
            )
        options = replace(options, no_target=True)
    if names and names <= {*table.names} and not options.features:
        fields = (field for field in table.fields if field.name in names)
        options = replace(options, features=table.option_for(*fields))
    return replace(table, options=options)


def _reads_alike(table: InputTable, query: Any, model: Any, scaler: Any) -> bool:
    """Whether we take the table's values as the numbers that they are, and scale them alike."""
    try:
        dataset = read_problem(table, None, needs_query=False).dataset
    except InputError:
        return True  # The query may settle this. If it doesn't, the job gives the error.
    if len(dataset.features) != model.n_features_in_:
        return True  # The caller chose other features.
    columns = [f for f in dataset.features if isinstance(f, NumberColumn) and not f.words]
    if len(columns) < len(dataset.features) or scaler is None:
        return len(columns) == len(dataset.features)
    # We would scale without a row that is hidden to be the query, and the model did not.
    texts = [point for point in points_of(query, table) if isinstance(point, str)]
    if table.frame and any(_row_called(t, table) is not None for t in texts):
        return False
    # Both scalings are straight lines, so a point below every row and one above settle it.
    scaling = fit_scaling(dataset, Method(scale=SCALES[SCALERS[repr(scaler)]]))
    ends = [(low - 1, high + 1) for low, high in (column.range for column in columns)]
    ours = [[*map(scale.apply, pair)] for scale, pair in zip(scaling, ends, strict=True)]
    order = in_models_order(scaler, dataset.feature_names)
    with asking("scale the table"):
        theirs = np.asarray(scaler.transform(np.array(ends, float)[order].T))
    return np.allclose(np.array(ours, float)[order].T, theirs, rtol=1e-6, atol=1e-6)


def _row_called(text: str, table: InputTable) -> int | None:
    """With one feature, a number is a value, though it may be a row's name as well."""
    clues = Clues(table)
    if is_number(text) and len(clues.usable) <= 2:
        return None
    rows = (row_called(table, names, text) for names in [*clues.naming, None])
    return next((row for row in rows if row is not None), None)


# The options that mirror the model


def _steps_of(like: Any) -> list[Any]:
    """The last is the neighbours model. A fitted search stands for its best model."""
    model = getattr(like, "best_estimator_", like)
    parts = [part for _, part in getattr(model, "steps", ()) if part not in (None, "passthrough")]
    # A step that resamples the rows acts only while the model is being fitted.
    parts = [part for part in parts if not hasattr(part, "fit_resample")]
    return [step for part in parts for step in _steps_of(part)] or [model]


def _options_like(model: Any) -> Options:
    if isinstance(model, type):
        raise InputError(f"{setting('like')} takes a model, not its class: {model.__name__}().")
    # A subclass could do anything, so only the classes themselves are taken.
    if (kind := type(model).__name__) not in TASKS:
        raise _refusal(f"a {kind}")
    weights = getattr(model, "weights", None) or "uniform"
    if not isinstance(weights, str):
        raise _refusal("a function for weights")
    return Options(weights=weights, task=TASKS[kind]) | _metric(model)


def _metric(model: Any) -> Options:
    name = model.metric
    if not isinstance(name, str):
        raise _refusal("a function for a metric")
    if model.metric_params:
        raise _refusal(f"metric_params={list(model.metric_params)}")
    if name == "minkowski":
        is_named = model.p in POWERS
        return Options(metric=POWERS[model.p]) if is_named else Options(metric=name, p=model.p)
    if name == "nan_euclidean":
        return Options(metric="euclidean", missing="skip")
    if (ours := ALSO_CALLED.get(name, name)) not in SAME_METRICS:
        raise _refusal(f"metric={name!r}")
    return Options(metric=ours)


def _refusal(what: str) -> InputError:
    return InputError(
        f"{setting('like')} can't copy {what}. It takes a KNeighborsClassifier or "
        "KNeighborsRegressor, alone or at the end of a pipeline, with one of knn's own metrics "
        "and weights. For any other model, give k, metric and weights yourself."
    )


# Running steps as they are


def _transformed(given: Arguments, steps: Sequence[Any]) -> Arguments:
    """The table and the queries as they leave these steps."""
    known = _known_rows(given)
    data = given["data"][0] if isinstance(given["data"], tuple) else given["data"]
    headers = [series.header or f"x{at}" for at, series in enumerate(known.columns, 1)]

    # A model that was fitted on a frame may ask for its columns by name.
    kind_of_frame = type(data) if hasattr(data, "iloc") or hasattr(data, "get_columns") else None
    if steps and hasattr(steps[0], "feature_names_in_"):
        kind_of_frame = kind_of_frame or getattr(sys.modules.get("pandas"), "DataFrame", None)

    def run(columns: Sequence[Series], what: str) -> list[Series]:
        with asking(f"take {what}"):
            return _run(steps, columns, kind_of_frame)

    unchosen = cast(Options, given | dict.fromkeys(["target", "id", "features", "order"]))
    reading = replace(reading_of(unchosen), no_target=known.target is None)
    table = building.frame_table(known._replace(columns=run(known.columns, "the table")), reading)
    if steps:
        table.notes.append(
            f"First, every row and query went through your model's {_called(steps)}. The features "
            "here are what came out. That part is not worked by hand."
        )
    changed: Arguments = {"data": table}
    for keyword, name in (("queries", "the queries"), ("test", "the test rows")):
        if isinstance(other := given.get(keyword), str | os.PathLike):
            raise InputError(f"With this model, give {name} as a frame or an array, not as a file.")
        if other is not None:
            frame = building.rows_beside(other, headers, name, is_wide=len(headers) > 1)
            changed[keyword] = frame._replace(columns=run(_matched(known, frame, name), name))
    queries: list[Any] = []
    originals, names = [], table.names[bool(known.names) :]
    for point in points_of(given.get("query"), table):
        if isinstance(point, str) and (row := _row_called(point, table)) is not None:
            queries.append(point)
            originals.append([[*series.values][row] for series in known.columns])
            continue
        columns = _matched(known, _as_table(point, headers), "the query")
        values = (series.values[0] for series in run(columns, "the query"))
        queries.append(dict(zip(names, values, strict=False)))
        originals.append([series.values[0] for series in columns])
    if queries:
        changed["query"] = queries
    elif "query" in given and "bare" not in given:
        # Only a plot can do without one, and the job would ask for it in the new features.
        asked = f"Give a value for {listed(headers, most=12)} with {setting('query')}."
        raise InputError(f"There is no query. {asked}")
    if steps:
        changed["own_rows"] = dict(zip(headers, known.columns, strict=True)), originals
    return changed


def _known_rows(given: Arguments) -> PythonTable:
    """The columns that the model was fitted on, as the caller holds them, and the target."""
    data, fitted = given["data"], getattr(_steps_of(given["like"])[0], "feature_names_in_", ())
    if isinstance(data, tuple) and not given["features"]:
        # The steps may take what we can't read, so nothing is read here.
        frame = building.frame_of(data)
        chosen = [series for series in frame.columns if series.header in {*fitted}]
        return frame._replace(columns=chosen) if 0 < len(chosen) == len(fitted) else frame
    table = _models_table(given)
    roles = find_roles(Clues(table, needs_target=not table.options.no_target))

    def series(field: Field) -> Series:
        if table.frame:
            return table.frame.series[field.index]
        is_amount = field in roles.features or table.options.task is Task.REGRESSION
        values: Sequence[Any] = list(field.cells)
        if is_amount and field.holds_numbers:
            values = as_floats(table.numbers_in(field, range(len(table)))).tolist()
        gaps = set(table.gaps(field))
        return Series(field.header, [math.nan if at in gaps else v for at, v in enumerate(values)])

    names, target = (series(field) if field and field.index >= 0 else None for field in roles[:2])
    return PythonTable([*map(series, roles.features)], names, target, table.row_index)


def _as_table(point: str | Given, headers: Sequence[str]) -> PythonTable:
    if isinstance(point, str) and len(headers) > 1:
        typed = split_query(point, True, headers)
        point = Given(list(typed.values), typed.names)
    values, names, _ = Given([point]) if isinstance(point, str) else point
    return PythonTable([Series(names[at] if names else None, [v]) for at, v in enumerate(values)])


def _matched(known: PythonTable, other: PythonTable, name: str) -> list[Series]:
    """The other table's column for each known one, by header or else by place, and in its type."""
    columns, by_header = other.columns, {series.header: series for series in other.columns}
    if known.columns[0].header and columns[0].header:
        if lacking := [series.header for series in known.columns if series.header not in by_header]:
            raise InputError(f"There is no {listed(lacking, 'or')} in {name}. The model needs it.")
        columns = [by_header[series.header] for series in known.columns]
    if len(columns) != len(known.columns):
        raise InputError(
            f"X has {counted(len(known.columns), 'column')}, but you gave "
            f"{counted(len(columns), 'value')} for {name}. Give a value for each column."
        )
    pairs = zip(known.columns, columns, strict=True)
    return [Series(old.header, _in_type_of(old.values, new.values)) for old, new in pairs]


def _in_type_of(known: Any, values: Any) -> Any:
    """A plain list has no type, and a step may take 2 and "2", or None and NaN, to differ."""
    if not isinstance(values, list):
        return values
    values = [math.nan if is_null(value) or value == "?" else value for value in values]
    dtype = np.asarray(known).dtype
    if dtype.kind in "biuf" and str(getattr(known, "dtype", "")) != "category":
        with suppress(TypeError, ValueError):
            return np.array(values, dtype if dtype.kind == "f" else float)
    by_text = {text_of(value): value for value in known}
    return np.fromiter((by_text.get(text_of(value), value) for value in values), object)


def _run(steps: Sequence[Any], columns: Sequence[Series], kind_of_frame: Any) -> list[Series]:
    """The rows go in as they did when the model was fitted: as a frame, an array, or texts."""
    names: Any = [series.header or f"x{at}" for at, series in enumerate(columns, 1)]
    if steps:
        order = in_models_order(steps[0], names)
        columns, names = [columns[at] for at in order], [names[at] for at in order]
    rows: Any
    if steps and kind_of_frame and columns[0].header:
        rows = kind_of_frame({series.header: series.values for series in columns})
    elif steps and hasattr(steps[0], "build_analyzer"):
        rows = list(columns[0].values)
    else:
        arrays = [np.asarray(series.values) for series in columns]
        if any(array.dtype.kind not in "biuf" for array in arrays):
            arrays = [np.fromiter(series.values, object) for series in columns]
        rows = np.column_stack(arrays)
    for step in steps:
        rows = step.transform(rows)
        try:
            names = step.get_feature_names_out(names)
        except (AttributeError, TypeError, ValueError):
            names = getattr(rows, "columns", None)
    array = np.asarray(rows.toarray() if hasattr(rows, "toarray") else rows)
    array = array if array.dtype.kind == "f" else array.astype(float)
    has_names = names is not None and len(names) == array.shape[1]
    return [Series(str(names[at]) if has_names else None, v) for at, v in enumerate(array.T)]
