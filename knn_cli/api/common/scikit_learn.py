"""`like=`: what a scikit-learn model itself answers, and why our working may differ."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from knn_cli.columns import Column, NumberColumn, column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.lesson.blocks import Block, Cell, Items, Paragraph, Step, Table, notice
from knn_cli.lesson.sheet import Sheet
from knn_cli.reading.frames import Series, text_of
from knn_cli.search.many import Predictions
from knn_cli.words import counted, listed

# scikit-learn's distances carry more rounding than one operation would give.
CLOSE = 1e-6
# It finds a distance from the squares of whole rows, so a small one has few true digits.
ROUGHLY = 1e-3
MOST_ACROSS, MOST_DOWN = 6, 40
OTHER_TIES = "scikit-learn has its own rules for equally distant rows and for tied votes"


class Mirror(NamedTuple):
    """What a job gets as `like`: the `model`, its `method`, and any scaler that we work by hand.

    If steps were run before the job, `columns` are the caller's own, and `queries` has each query's
    values in them.
    """

    model: Any
    scalers: Sequence[Any]
    method: Method
    columns: Mapping[str, Series] = {}
    queries: Sequence[Sequence[Any]] = ()

    @property
    def can_predict(self) -> bool:
        return hasattr(self.model, "n_samples_fit_") and hasattr(self.model, "predict")

    def is_followed_by(self, method: Method) -> bool:
        return replace(method, ties=self.method.ties) == self.method


def in_models_order(step: Any, names: Sequence[str]) -> list[int]:
    """The place of each of its columns among these, if it knows them by name."""
    known = [*getattr(step, "feature_names_in_", ())]
    return [*map(names.index, known)] if {*known} == {*names} else [*range(len(names))]


@contextmanager
def asking(task: str) -> Iterator[None]:
    """Around a call of the model, which may be the user's own code and fail in any way."""
    try:
        # It would warn that a plain row has no column names.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"The model given as {setting('like')} can't {task}. It says: {cause}\n"
            "Give the values in the columns and the form that it was fitted on."
        ) from None


class ModelAnswer(NamedTuple):
    prediction: str | float
    agrees: bool
    reasons: list[str]


def model_step(sheets: Sequence[Sheet], answers: Sequence[ModelAnswer]) -> Step:
    blocks: list[Block] = []
    for sheet, (theirs, agrees, reasons) in zip(sheets, answers, strict=True):
        model = "Your model"
        if len(sheets) > 1:
            model = f"For {sheet.query_name} with k = {sheet.working.method.k}, your model"
        shown = theirs if isinstance(theirs, str) else f"{theirs:.8g}"
        said = "gives the same answer" if agrees else f"answers differently: it predicts {shown}"
        if reasons:
            said += ", but reaches it in another way" if agrees else ""
            blocks += [Paragraph(notice(f"{model} {said}.")), Items(reasons)]
        else:
            blocks.append(Paragraph(f"{model} {said}."))
    return Step("model", "Your model", blocks)


def ask_model(like: Mirror, sheet: Sheet, *, is_hidden: bool) -> ModelAnswer:
    """`is_hidden` says that the query is one of the table's rows."""
    working, dataset = sheet.working, sheet.dataset
    query = [*map(column_of, dataset.feature_names, ([value] for value in working.query))]
    with asking(f"answer this query, whose features are {listed(dataset.feature_names)}"):
        row = _as_rows(like, query)
        (theirs,), (distances,) = _answers(like, row, dataset), like.model.kneighbors(row)[0]
    agrees = _is_same(theirs, working.decision.prediction)
    if not like.is_followed_by(working.method):
        changed = "Your keywords ask for a k or a method that is not the model's."
        return ModelAnswer(theirs, agrees, [] if agrees else [changed])
    if is_hidden and like.model.n_samples_fit_ == len(dataset) + 1:
        voted = (
            f"It was fitted on {sheet.query_name} too, so it counts that row as its own nearest "
            "neighbour. Here that row is left out, so that it can't vote for itself."
        )
        return ModelAnswer(theirs, agrees, [voted])
    reasons = _other_rows(like, dataset) or _other_values(working, distances)
    return ModelAnswer(theirs, agrees, reasons if agrees or reasons else _tie_reasons(working))


def remarks_on(
    like: Mirror, dataset: Dataset, method: Method, queries: Sequence[Column], found: Predictions
) -> list[str]:
    """For many queries: where the model could answer differently, and where it does."""
    remarks = []
    if ties := sum(found.ties):
        tie = f"There is a tie in {counted(ties, 'prediction')}, and there your model can differ"
        remarks.append(f"{tie}: {OTHER_TIES}.")
    if not (like.can_predict and like.is_followed_by(method) and found.values):
        return remarks
    try:
        with asking("answer these queries"):
            theirs = _answers(like, _as_rows(like, queries), dataset)
    except InputError as error:
        # The caller may have chosen other features, or kept gaps, and our answers still stand.
        return [*remarks, error.message.partition("\n")[0]]
    answers = zip(theirs, found.values, found.ties, strict=True)
    tied = [tie for answer, ours, tie in answers if not _is_same(answer, ours)]
    if not tied:
        return [*remarks, "Your model gives the same answers.", *_other_rows(like, dataset)]
    remarks.append(f"Your model answers {counted(len(tied), 'query', 'queries')} differently.")
    if not all(tied):
        how = f"To see why, give one of them to explain, with {setting('like')}."
        remarks += _other_rows(like, dataset) or [how]
    return remarks


def as_floats(column: Column) -> Any:
    if not isinstance(column, NumberColumn):
        raise ValueError(f"{column.name} is text.")
    values = np.array(column.digits, float) / 10.0 ** np.array(column.places)
    return values if column.filled is None else np.where(column.filled, values, np.nan)


def _as_rows(like: Mirror, columns: Sequence[Column]) -> Any:
    """As the model takes them, after its scaler."""
    order = in_models_order([*like.scalers, like.model][0], [column.name for column in columns])
    rows = np.column_stack([*map(as_floats, columns)])[:, order]
    for scaler in like.scalers:
        rows = scaler.transform(rows)
    return rows


def _answers(like: Mirror, rows: Any, dataset: Dataset) -> list[Any]:
    """A class is its text here, as it is in the working."""
    return [*map(text_of if dataset.classes else float, like.model.predict(rows).ravel())]


def _is_same(theirs: Any, ours: Any) -> bool:
    if isinstance(theirs, str) or ours is None:
        return bool(theirs == ours)
    return math.isclose(theirs, ours, rel_tol=CLOSE, abs_tol=1e-12)


def _other_rows(like: Mirror, dataset: Dataset) -> list[str]:
    if (fitted := like.model.n_samples_fit_) == len(dataset):
        return []
    return [
        f"It was fitted on {counted(fitted, 'row')}, and this table has {len(dataset):,}. "
        "Give the table that it was fitted on."
    ]


def _other_values(working: Working, theirs: Any) -> list[str]:
    ours = [float(ranked.measurement.distance) for ranked in working.ranking]
    # scikit-learn's Hamming distance is a share of the features.
    factor = len(working.query) if str(working.method.metric) == "hamming" else 1
    pairs = zip(ours, theirs, strict=False)
    if all(math.isclose(a, b * factor, abs_tol=CLOSE + ROUGHLY * ours[-1]) for a, b in pairs):
        return []
    return ["Its neighbours are at different distances, so it was fitted on different values."]


def _tie_reasons(working: Working) -> list[str]:
    reasons = []
    if working.decision.distance_tie:
        tied = listed([ranked.row.name for ranked in working.tied_for_last_place])
        reasons.append(
            f"{tied} are equally far. scikit-learn takes exactly k rows, so it picks among them "
            "by their order, or by tiny rounding errors."
        )
    if working.decision.vote_tie:
        reasons.append(
            f"{listed(working.decision.leaders)} tie in the vote. scikit-learn gives a tied vote "
            "to the class that sorts first, and this working to the one with the nearest neighbour."
        )
    return reasons or [
        "Its neighbours are at the same distances. Either it was fitted on different targets, or "
        "two distances or votes are so close that its rounding has swapped them."
    ]


# The neighbours as the caller knows them, before the pipeline's steps


def own_columns_step(like: Mirror, sheet: Sheet, query: Sequence[Any]) -> Step:
    columns = {name: [*series.values] for name, series in [*like.columns.items()][:MOST_DOWN]}
    rows: list[Sequence[Cell]] = [[sheet.query_name, *map(_shown, query[:MOST_DOWN])]]
    for neighbour in sheet.neighbours:
        row = neighbour.row
        rows.append([row.name, *(_shown(values[row.number - 1]) for values in columns.values())])
    if len(columns) <= MOST_ACROSS:
        table = Table([sheet.dataset.name_header, *columns], rows, rule_after=1)
    else:
        names, *down = zip(*rows, strict=True)
        lines = [[name, *cells] for name, cells in zip(columns, down, strict=True)]
        table = Table(["Column", *map(str, names)], lines)
    more = len(like.columns) - len(columns)
    said = f"{sheet.query_name} and its neighbours, nearest first, before your model changed them."
    said += f" The last {counted(more, 'column is', 'columns are')} not shown." if more else ""
    return Step("own-columns", "In your own columns", [Paragraph(said), table])


def _shown(value: Any) -> str:
    text = text_of(value)
    is_long = isinstance(value, float | np.floating) and len(text) > 10
    return f"≈ {value:.6g}" if is_long else text or "(gap)"
