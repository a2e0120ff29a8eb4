"""Predictions for many queries. Each is the one that `core.working.work_out` would reach."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from knn_cli.columns import Column
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import work_out
from knn_cli.search.job import Job, Progress
from knn_cli.search.poll import Answers, Neighbourhood, Poll


class Predictions(NamedTuple):
    """`ties` marks a tie for the k-th place, or a tied vote.

    `shares` are each class's part of the vote, in the order of the dataset's classes. A query that
    has too little in common with every row has None for its value, and shares of 0.
    """

    values: Sequence[str | float | None]
    ties: list[bool]
    shares: list[list[float]] | None = None


def predict(
    dataset: Dataset,
    queries: Sequence[Column],
    method: Method,
    progress: Progress | None = None,
    shares: bool = False,
) -> Predictions:
    """`queries` are columns, in the order of the dataset's features."""
    job = Job(dataset, queries, method, [method.k])
    values, ties = answer_all(job, progress)
    if not (classes := dataset.classes):
        return Predictions(values.tolist(), ties)
    parts = None
    if shares:
        workings = (work_out(dataset, job.point(query), method) for query in range(len(job)))
        parts = [
            [float(votes / one.votes_cast) for votes in (one.decision.votes or {}).values()]
            for one in workings
        ]
    return Predictions([classes[code] for code in values], ties, parts)


def predict_each_k(
    dataset: Dataset,
    queries: Sequence[Column],
    method: Method,
    ks: Sequence[int],
    progress: Progress | None = None,
    piles: Sequence[int] | None = None,
) -> dict[int, Sequence[float]]:
    """For each k, every query's mean or the place of its class. With no prediction, NaN or -1.

    With `piles` the queries are the rows, and row i is predicted without the rows of `piles[i]`.
    """
    ks = sorted(set(ks))
    if piles is None or len(set(piles)) == len(piles):
        values = answer_all(Job(dataset, queries, method, ks, piles is not None), progress).values
        return {k: values[at :: len(ks)] for at, k in enumerate(ks)}
    found: dict[int, list[float]] = {k: [0] * len(piles) for k in ks}
    for pile in set(piles):
        hidden = [row for row, own in enumerate(piles) if own == pile]
        known = dataset.take([row for row, own in enumerate(piles) if own != pile])
        for k, part in predict_each_k(known, dataset.take(hidden).features, method, ks).items():
            for row, value in zip(hidden, part, strict=True):
                found[k][row] = value
    return {**found}


def answer_all(job: Job, progress: Progress | None = None) -> Answers:
    if job.needs_the_core:
        return _answer_by_the_core(job)
    if len(job) and job.is_large:
        from knn_cli.search.arrays.batches import answer_large

        return answer_large(job, progress)
    return _answer_small(job, progress)


def _answer_by_the_core(job: Job) -> Answers:
    answers, everyone = Poll(job).no_answers(), range(len(job.dataset))
    for query in range(len(job)):
        known = job.dataset
        if job.leave_one_out:
            known = known.take([row for row in everyone if row != query])
        widest = work_out(known, job.point(query), replace(job.method, k=job.k))
        decisions = [widest.revote(replace(job.method, k=k)).decision for k in job.ks]
        values = [
            known.classes.index(one) if isinstance(one, str) else float(one or 0)
            for one in (decision.prediction for decision in decisions)
        ]
        answers.add([(values, decisions[-1].vote_tie or decisions[-1].distance_tie)])
    return answers


def _answer_small(job: Job, progress: Progress | None) -> Answers:
    poll = Poll(job)
    everyone = range(len(job.dataset))
    ballots, counts = poll.ballots_of(everyone), [1] * len(everyone)

    def neighbourhood(query: int) -> Neighbourhood:
        if not job.leave_one_out:
            return poll.measure(query, everyone, counts, ballots)
        others = [*everyone[:query], *everyone[query + 1 :]]
        return poll.measure(query, others, counts, ballots[:query] + ballots[query + 1 :])

    answers = poll.no_answers()
    answers.add(poll.outcome(neighbourhood(query)) for query in range(len(job)))
    if progress:
        progress(len(job), len(job))
    return answers
