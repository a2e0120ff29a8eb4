"""What a fitted scikit-learn model answers, and why that may not be what the working gives."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from knn_cli.api.like import k_like, options_like, steps_of
from knn_cli.api.method_options import method_of
from knn_cli.api.records import Record
from knn_cli.columns import NumberColumn
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.lesson.blocks import Block, Items, Paragraph, Step, notice
from knn_cli.lesson.sheet import Sheet
from knn_cli.words import counted, listed

# scikit-learn's distances carry more rounding than one operation would give.
CLOSE = 1e-6
# It finds a distance from the squares of whole rows, so a small one has few true digits.
ROUGHLY = 1e-3


class Opinion(NamedTuple):
    prediction: str | float
    agrees: bool
    reasons: list[str]


class Opinions(NamedTuple):
    sheets: Sequence[Sheet]
    each: Sequence[Opinion]

    def step(self) -> Step:
        blocks: list[Block] = []
        for sheet, opinion in zip(self.sheets, self.each, strict=True):
            theirs, model = opinion.prediction, "Your model"
            if len(self.sheets) > 1:
                model = f"For {sheet.query_name} with k = {sheet.working.method.k}, your model"
            if opinion.agrees and opinion.reasons:
                said = notice(f"{model} gives the same answer, but not by this working.")
                blocks += [Paragraph(said), Items(opinion.reasons)]
            elif opinion.agrees:
                blocks.append(Paragraph(f"{model} gives the same answer."))
            else:
                answer = theirs if isinstance(theirs, str) else f"{theirs:.8g}"
                said = notice(f"{model} answers differently: it predicts {answer}.")
                blocks += [Paragraph(said), Items(opinion.reasons)]
        return Step("model", "Your model", blocks)

    def added_to(self, records: Sequence[Record]) -> list[Record]:
        pairs = zip(records, self.each, strict=True)
        return [record | {"model": opinion._asdict()} for record, opinion in pairs]


def ask_model(like: Any, sheets: Sequence[Sheet]) -> Opinions | None:
    """None if the model isn't fitted, or if there is nothing to predict."""
    model = steps_of(like)[-1]
    can_predict = hasattr(model, "n_samples_fit_") and hasattr(model, "predict")
    if not can_predict or sheets[0].dataset.target is None:
        return None
    return Opinions(sheets, [_opinion(like, sheet.working) for sheet in sheets])


def _opinion(like: Any, working: Working) -> Opinion:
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
        return Opinion(theirs, agrees, [] if agrees else [changed])
    reasons = _other_table(like, working, distances)
    return Opinion(theirs, agrees, reasons if agrees or reasons else _tie_reasons(working))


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
        tied = listed([one.row.name for one in working.tied_for_last_place])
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
    ours = [float(one.measurement.distance) for one in working.ranking]
    # scikit-learn's Hamming distance is a share of the features.
    factor = len(working.query) if str(working.method.metric) == "hamming" else 1
    pairs = zip(ours, theirs, strict=False)
    return all(math.isclose(a, b * factor, abs_tol=CLOSE + ROUGHLY * ours[-1]) for a, b in pairs)
