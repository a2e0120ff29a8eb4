"""`like=`: the options that mirror a scikit-learn model, and what the model itself answers.

Only the model's public parameters are read, and scikit-learn is never imported.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from knn_cli.api.common.options import ALSO_CALLED, Options, method_of
from knn_cli.api.common.result import Record
from knn_cli.columns import NumberColumn
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.lesson.blocks import Block, Items, Paragraph, Step, notice
from knn_cli.lesson.sheet import Sheet
from knn_cli.words import counted, listed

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


# What a fitted model answers, and why the working may give something else


# scikit-learn's distances carry more rounding than one operation would give.
CLOSE = 1e-6
# It finds a distance from the squares of whole rows, so a small one has few true digits.
ROUGHLY = 1e-3


class ModelAnswer(NamedTuple):
    prediction: str | float
    agrees: bool
    reasons: list[str]


class ModelAnswers(NamedTuple):
    sheets: Sequence[Sheet]
    each: Sequence[ModelAnswer]

    def step(self) -> Step:
        blocks: list[Block] = []
        for sheet, answer in zip(self.sheets, self.each, strict=True):
            theirs, model = answer.prediction, "Your model"
            if len(self.sheets) > 1:
                model = f"For {sheet.query_name} with k = {sheet.working.method.k}, your model"
            if answer.agrees and answer.reasons:
                said = notice(f"{model} gives the same answer, but not by this working.")
                blocks += [Paragraph(said), Items(answer.reasons)]
            elif answer.agrees:
                blocks.append(Paragraph(f"{model} gives the same answer."))
            else:
                shown = theirs if isinstance(theirs, str) else f"{theirs:.8g}"
                said = notice(f"{model} answers differently: it predicts {shown}.")
                blocks += [Paragraph(said), Items(answer.reasons)]
        return Step("model", "Your model", blocks)

    def added_to(self, records: Sequence[Record]) -> list[Record]:
        pairs = zip(records, self.each, strict=True)
        return [record | {"model": answer._asdict()} for record, answer in pairs]


def ask_model(like: Any, sheets: Sequence[Sheet]) -> ModelAnswers | None:
    """None if the model isn't fitted, or if there is nothing to predict."""
    model = steps_of(like)[-1]
    can_predict = hasattr(model, "n_samples_fit_") and hasattr(model, "predict")
    if not can_predict or sheets[0].dataset.target is None:
        return None
    return ModelAnswers(sheets, [_model_answer(like, sheet.working) for sheet in sheets])


def _model_answer(like: Any, working: Working) -> ModelAnswer:
    *before, model = steps = steps_of(like)
    ours = working.decision.prediction or 0
    try:
        # It would warn that a plain row has no column names.
        with warnings.catch_warnings(action="ignore"):
            query = [_as_row(working, getattr(steps[0], "feature_names_in_", ()))]
            for step in before:
                query = step.transform(query)
            (theirs,), (distances,) = model.predict(query).ravel(), model.kneighbors(query)[0]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The model given as {setting('like')} can't answer this query, whose features are "
            f"{listed(working.dataset.feature_names)}: {str(error).splitlines()[0]}"
        ) from None
    if isinstance(ours, str):
        theirs, agrees = _label(theirs, working), _label(theirs, working) == ours
    else:
        theirs, agrees = float(theirs), math.isclose(theirs, ours, rel_tol=CLOSE, abs_tol=1e-12)
    if not _is_mirrored(like, working):
        changed = "Your keywords set another k or method than the model's own."
        return ModelAnswer(theirs, agrees, [] if agrees else [changed])
    reasons = _other_table(like, working, distances)
    return ModelAnswer(theirs, agrees, reasons if agrees or reasons else _tie_reasons(working))


def _as_row(working: Working, model_names: Any) -> list[float]:
    values = {}
    for feature, value in zip(working.dataset.features, working.query, strict=True):
        if not isinstance(feature, NumberColumn):
            raise ValueError(f"{feature.name} is text.")
        values[feature.name] = math.nan if value is None else float(value)
    return [values[name] for name in (model_names if {*model_names} == {*values} else values)]


def _label(answer: Any, working: Working) -> str:
    """A model that was fitted on floats answers 1.0 for the class 1."""
    text = str(answer)
    return text if text in working.dataset.classes else text.removesuffix(".0")


def _is_mirrored(like: Any, working: Working) -> bool:
    mirror = replace(method_of(options_like(like)), k=k_like(like))
    return replace(working.method, ties=mirror.ties) == mirror


def _other_table(like: Any, working: Working, distances: Any) -> list[str]:
    rows = len(working.dataset)
    if (fitted := steps_of(like)[-1].n_samples_fit_) != rows:
        return [
            f"It was fitted on {counted(fitted, 'row')}, and {rows:,} are known here. "
            "Give the table that it was fitted on."
        ]
    if not _same_distances(working, distances):
        return [
            "Its nearest rows are at other distances, so it or its scaler was fitted on other "
            "values than this table's."
        ]
    return []


def _tie_reasons(working: Working) -> list[str]:
    reasons = []
    if working.decision.distance_tie:
        tied = listed([ranked.row.name for ranked in working.tied_for_last_place])
        reasons.append(
            f"{tied} are equally far. scikit-learn takes exactly k rows, so it picks among them "
            "by their order, or by the rounding in its floats."
        )
    if working.decision.vote_tie:
        reasons.append(
            f"{listed(working.decision.leaders)} tie in the vote. scikit-learn gives a tied vote "
            "to the class that sorts first, and this working to the one with the nearest member."
        )
    return reasons or [
        "Its nearest rows are just as far, so it was fitted on other targets, or the rounding in "
        "its floats has swapped two rows or votes that are very close."
    ]


def _same_distances(working: Working, theirs: Any) -> bool:
    ours = [float(ranked.measurement.distance) for ranked in working.ranking]
    # scikit-learn's Hamming distance is a share of the features.
    factor = len(working.query) if str(working.method.metric) == "hamming" else 1
    pairs = zip(ours, theirs, strict=False)
    return all(math.isclose(a, b * factor, abs_tol=CLOSE + ROUGHLY * ours[-1]) for a, b in pairs)
