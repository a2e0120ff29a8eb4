"""The options that mirror a scikit-learn model, read from its public parameters."""

import math
from typing import Any

from knn_cli.api.keywords import Options
from knn_cli.api.values import ALSO_CALLED
from knn_cli.errors import InputError, setting
from knn_cli.words import counted

TASKS = {
    "KNeighborsClassifier": "classification",
    "KNeighborsRegressor": "regression",
    "NearestNeighbors": None,
}
SCALERS = {"StandardScaler": "zscore", "MinMaxScaler": "minmax"}
SAME_METRICS = (
    "euclidean",
    "manhattan",
    "chebyshev",
    "cosine",
    "correlation",
    "hamming",
    "jaccard",
)
POWERS = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}


def steps_of(like: Any) -> list[Any]:
    """The last is the neighbours model. A fitted search stands for its best model."""
    model = getattr(like, "best_estimator_", like)
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    return [step for step in steps if step not in (None, "passthrough")] or [model]


def k_like(like: Any) -> Any:
    return steps_of(like)[-1].n_neighbors


def check_table_like(like: Any, columns: int) -> None:
    model = steps_of(like)[-1]
    if hasattr(model, "predict") and getattr(model, "n_features_in_", 0) >= columns:
        raise InputError(
            f"The model has {counted(model.n_features_in_, 'feature')}, so this table has no "
            "column left for its target. Give the table as (X, y)."
        )


def options_like(like: Any) -> Options:
    *before, model = steps_of(like)
    if isinstance(model, type):
        raise InputError(f"{setting('like')} takes a model, not its class: {model.__name__}().")
    # A subclass could do anything, so only the classes themselves are taken.
    if (kind := type(model).__name__) not in TASKS:
        raise _refusal(kind)
    weights = getattr(model, "weights", None) or "uniform"
    if not isinstance(weights, str):
        raise _refusal("a function for weights")
    options = Options(weights=weights, task=TASKS[kind]) | _metric(model)
    if len(before) > 1 and all(type(step).__name__ in SCALERS for step in before):
        raise _refusal("one scaler after another")
    for step in before:
        options["scale"] = _scale(step, options)
    return options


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


def _scale(scaler: Any, options: Options) -> str:
    if (kind := type(scaler).__name__) not in SCALERS:
        raise _refusal(kind)
    if options["metric"] == "jaccard":
        raise _refusal(f"{kind} before Jaccard distance")
    usual = {"with_mean": True, "with_std": True, "feature_range": (0, 1), "clip": False}
    for name, value in usual.items():
        if getattr(scaler, name, value) != value:
            raise _refusal(f"{kind}({name}={getattr(scaler, name)})")
    return SCALERS[kind]


def _refusal(what: str) -> InputError:
    return InputError(
        f"{setting('like')} can't mirror {what}. It takes a KNeighborsClassifier or "
        "KNeighborsRegressor, alone or after a plain StandardScaler or MinMaxScaler. "
        "Transform the table first and pass the last step, or set the keywords yourself."
    )
