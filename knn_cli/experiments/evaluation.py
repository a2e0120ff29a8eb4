"""Choosing k: predict rows whose answer is known, and score how well each k does."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import NumberColumn, TextColumn, Value, as_list
from knn_cli.core.dataset import target_of
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.experiments.confusion import Confusion
from knn_cli.experiments.scoring import AnswerKey, Score
from knn_cli.experiments.splits import Trial
from knn_cli.search.job import Job, Progress
from knn_cli.search.many import answer_all
from knn_cli.search.single import answer

# Errors are added up as floats. Two that differ by less than this part of the targets are equal.
ROUNDING = 1e-14
MOST_CLASSES = 100


@dataclass(frozen=True)
class Evaluation:
    """`guesses[k]` has a number, or a place in `labels`, for each tested row."""

    trial: Trial
    method: Method
    guesses: Mapping[int, Sequence[float]]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The known classes, then any that only the tested rows have."""
        return tuple(dict.fromkeys(self.trial.known.classes + self.trial.tested.classes))

    @cached_property
    def key(self) -> AnswerKey:
        target, truths = target_of(self.trial.tested), list[float]()
        if isinstance(target, TextColumn):
            places = {label: place for place, label in enumerate(self.labels)}
            recoded = [places[label] for label in target.labels]
            truths += map(recoded.__getitem__, as_list(target.codes))
        else:
            unit = 10**target.most_places
            truths += (steps / unit for steps in as_list(target.steps))
        if all(hasattr(guesses, "dtype") for guesses in self.guesses.values()):
            from knn_cli.experiments.bulk import ArrayAnswerKey

            return ArrayAnswerKey(truths, classifies=bool(self.labels))
        return AnswerKey(truths, classifies=bool(self.labels))

    @cached_property
    def scores(self) -> dict[int, Score]:
        return {k: self.key.score(guesses) for k, guesses in self.guesses.items()}

    @cached_property
    def best_ks(self) -> list[int]:
        """Every k with the least error, smallest first."""
        slack = 0 if self.labels else ROUNDING * max(map(abs, self.key.truths))
        least = min(score.rmse for score in self.scores.values()) + slack
        return [k for k, score in self.scores.items() if score.rmse <= least]

    @property
    def best_k(self) -> int:
        return self.best_ks[0]

    @property
    def best(self) -> Score:
        return self.scores[self.best_k]

    @cached_property
    def predictions(self) -> list[float]:
        """At the best k."""
        return as_list(self.guesses[self.best_k])

    def is_clearly_worse(self, k: int) -> bool:
        return self.key.is_clearly_worse(as_list(self.guesses[k]), than=self.predictions)

    @cached_property
    def baseline_guess(self) -> Value:
        """What to say without looking at the features: the commonest class, or the mean."""
        target = target_of(self.trial.known)
        if isinstance(target, NumberColumn):
            return target.summary.mean
        counts = Counter(as_list(target.codes))
        return target.labels[max(sorted(counts), key=counts.__getitem__)]

    @cached_property
    def baseline(self) -> Score:
        guess = self.baseline_guess
        number = float(guess) if isinstance(guess, Fraction) else self.labels.index(guess)
        return self.key.score([number] * len(self.trial.tested))

    @cached_property
    def confusion(self) -> Confusion | None:
        """None for regression, and for more classes than a matrix can usefully show."""
        if not 0 < len(self.labels) <= MOST_CLASSES:
            return None
        return Confusion.of(self.labels, zip(self.key.truths, self.predictions, strict=True))

    def mistakes(self, most: int) -> list[int]:
        """Places among the tested rows: the wrong rows, or for numbers the largest errors first."""
        losses = self.key.losses(self.predictions)
        wrong = (index for index, loss in enumerate(losses) if loss)
        return heapq.nlargest(most, wrong, key=losses.__getitem__)

    def working_for(self, index: int) -> Working:
        """How this tested row was predicted, at the best k."""
        method = replace(self.method, k=self.best_k)
        return answer(self.trial.known_to(index), self.trial.tested.point(index), method)


def evaluate(
    trial: Trial, method: Method, ks: Sequence[int], progress: Progress | None = None
) -> Evaluation:
    """`ks` are in rising order."""
    found = predict_each_k(trial.known, trial.tested.features, method, ks, progress, trial.piles)
    return Evaluation(trial, method, found)


def predict_each_k(known, queries, method, ks, progress, piles):  # OLD
    if piles is None or isinstance(piles, range):
        values = answer_all(Job(known, queries, method, ks, piles is not None), progress).values
        return {k: values[at :: len(ks)] for at, k in enumerate(ks)}
    found = {k: [0] * len(known) for k in ks}
    for pile in set(piles):
        rows = [row for row, one in enumerate(piles) if one == pile]
        rest = Trial(known, known, piles).known_to(rows[0])
        for k, part in predict_each_k(
            rest, known.take(rows).features, method, ks, None, None
        ).items():
            for row, value in zip(rows, part, strict=True):
                found[k][row] = value
    return found
