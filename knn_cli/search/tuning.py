"""Predicting the held-out rows at every k, for `core.evaluation` to score."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.experiments.evaluation import Evaluation, evaluate
from knn_cli.experiments.splits import Folds, Split, TestRows
from knn_cli.search.job import Job, Progress
from knn_cli.search.many import answer_all
from knn_cli.search.poll import Poll, Values
from knn_cli.search.single import answer


def tune(
    dataset: Dataset,
    method: Method,
    ks: Sequence[int],
    split: Split,
    progress: Progress | None = None,
) -> Evaluation:
    ks = sorted(set(ks))
    everyone = Job(dataset, dataset.features, method, ks, leave_one_out=True)
    if isinstance(split, Folds):
        values = _test_folds(everyone, split, progress)
    elif isinstance(split, TestRows):
        values = _test(everyone, dataset, split.dataset, progress)
    else:
        values = answer_all(everyone, progress).values
    return evaluate(dataset, method, split, {k: values[at :: len(ks)] for at, k in enumerate(ks)})


def held_out_working(evaluation: Evaluation, index: int) -> Working:
    """How this tested row was predicted, at the best k."""
    known, split = evaluation.dataset, evaluation.split
    if isinstance(split, Folds):
        known = _without(known, next(fold for fold in split.deal(known) if index in fold))
    elif not isinstance(split, TestRows):
        known = _without(known, [index])
    method = replace(evaluation.method, k=evaluation.best.k)
    return answer(known, evaluation.tested.point(index), method)


def _test(job: Job, known: Dataset, tested: Dataset, progress: Progress | None) -> Values:
    return answer_all(Job(known, tested.features, job.method, job.ks), progress).values


def _test_folds(job: Job, folds: Folds, progress: Progress | None) -> Values:
    dataset, width = job.dataset, len(job.ks)
    values = Poll(job).no_answers().values
    values.frombytes(bytes(values.itemsize * width * len(dataset)))
    finished = 0

    def report(done: int, total: int) -> None:
        if progress:
            progress(finished + done, len(dataset))

    for fold in folds.deal(dataset):
        found = _test(job, _without(dataset, fold), dataset.take(fold), report)
        for place, row in enumerate(fold):
            values[row * width : (row + 1) * width] = found[place * width : (place + 1) * width]
        finished += len(fold)
    return values


def _without(dataset: Dataset, rows: Collection[int]) -> Dataset:
    left_out = set(rows)
    return dataset.take([row for row in range(len(dataset)) if row not in left_out])
