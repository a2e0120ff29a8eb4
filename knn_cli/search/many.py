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
    """`ties` marks a tie for the k-th place, or a tied vote."""

    values: list[str] | list[float]
    ties: list[bool]


def predict(
    dataset: Dataset, queries: Sequence[Column], method: Method, progress: Progress | None = None
) -> Predictions:
    """`queries` are columns, in the order of the dataset's features."""
    values, ties = answer_all(Job(dataset, queries, method, [method.k]), progress)
    if classes := dataset.classes:
        return Predictions([classes[code] for code in values], ties)
    return Predictions(values.tolist(), ties)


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
