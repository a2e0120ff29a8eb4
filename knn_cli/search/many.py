"""Predictions for many queries. Each is the one that `core.working.work_out` would reach."""

import math
from array import array
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from knn_cli.columns import Column, NumberColumn, whole_numbers
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranking, rank
from knn_cli.errors import InputError
from knn_cli.metrics.geometry import Geometry
from knn_cli.search.job import Folds, Job, Progress


class Predictions(NamedTuple):
    """`ties` marks a tie for the k-th place, or a tied vote.

    `shares` are each class's part of the vote, in the order of the dataset's classes. A query that
    has too little in common with every row has None for its value, and shares of 0.
    """

    values: Sequence[str | float | None]
    ties: list[bool]
    shares: list[list[float]] | None = None


# Every query's value at each k, packed tightly. Then, for the last k, its tie and its shares.
Findings = tuple[list["array[Any]"], list[bool], list[list[float]]]


def predict(
    dataset: Dataset,
    queries: Sequence[Column],
    method: Method,
    progress: Progress | None = None,
    shares: bool = False,
) -> Predictions:
    """`queries` are columns, in the order of the dataset's features."""
    job = Job(dataset, queries, method, [method.k], wants_shares=shares and bool(dataset.classes))
    (values,), ties, parts = _find(job, progress)
    if not dataset.classes:
        return Predictions([None if math.isnan(mean) else mean for mean in values], ties)
    labels = (*dataset.classes, None)
    return Predictions([labels[code] for code in values], ties, parts if shares else None)


def predict_each_k(
    dataset: Dataset,
    queries: Sequence[Column],
    method: Method,
    ks: Sequence[int],
    progress: Progress | None = None,
    folds: Sequence[int] | None = None,
) -> dict[int, Sequence[float]]:
    """For each k, every query's mean or the place of its class. With no prediction, NaN or -1.

    With `folds` the queries are the rows, and row i is predicted without the rows of `folds[i]`.
    """
    hidden = None if folds is None else Folds(dataset, method, folds)
    job = Job(dataset, queries, method, sorted(set(ks)), hidden)
    values, _, _ = _find(job, progress)
    return dict(zip(job.ks, values, strict=True))


def _find(job: Job, progress: Progress | None) -> Findings:
    if job.method.metric.geometry is Geometry.OVERLAP:
        _check_yes_or_no(job)
    code = "i" if job.dataset.classes else "d"
    if job.is_large:
        from knn_cli.search.vote import vote_on_all

        found = vote_on_all(job, progress)
        values = [array(code, line.astype(code).tobytes()) for line in found.values.T]
        return values, found.ties.tolist(), found.shares.tolist() if job.wants_shares else []
    values, ties, shares = [array(code) for _ in job.ks], [], []
    for query, ranking in enumerate(_rankings(job)):
        outcomes = [job.vote(ranking, k) for k in job.ks]
        for line, outcome in zip(values, outcomes, strict=True):
            line.append(outcome.value)
        ties.append(outcomes[-1].tie)
        shares.append(outcomes[-1].shares)
        if progress:
            progress(query + 1, len(job))
    return values, ties, shares


def _rankings(job: Job) -> Iterator[Ranking]:
    """For each query, every row that it may see, ranked by the core."""
    known = rows = [*map(job.dataset.row, range(len(job.dataset)))] if len(job) else []
    for query in range(len(job)):
        if job.folds:
            fold_of = job.folds.of_row
            known = [row for row in rows if fold_of[row.index] != fold_of[query]]
        yield rank(job.measure(query, known))


def _check_yes_or_no(job: Job) -> None:
    """The metric says what is wrong with a query, but asking it about each would take too long."""
    for column in job.queries:
        values = whole_numbers(column)
        allowed = {0, 10**column.most_places} if isinstance(column, NumberColumn) else set()
        for odd in set(values) - allowed:
            if reason := job.method.metric.query_refusal(job.point(values.index(odd))):
                raise InputError(reason)
