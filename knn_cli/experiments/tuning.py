"""Choosing k: predict rows whose answer is known, and score how well each k does."""

import heapq
import math
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from operator import ne, sub

from knn_cli.columns import NumberColumn, TextColumn, Value, as_list, pick
from knn_cli.core.dataset import target_of
from knn_cli.core.measuring import THE_QUERY, UnmeasurableError
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.experiments import FEW_CELLS
from knn_cli.experiments.splits import Split, Trial, copies_in
from knn_cli.frozen import frozen
from knn_cli.search.job import Progress
from knn_cli.search.many import predict_each_k
from knn_cli.search.single import answer

# Errors are added up as floats. Two that differ by less than this part of the targets are equal.
ROUNDING = 1e-14
MOST_CLASSES = 100
# Leads, in standard errors. On pure noise the best of many k leads by 2.5 quite often, so
# where KNN hasn't clearly beaten the baseline, more is asked.
BEYOND_LUCK, BEYOND_NOISE = 2.5, 4.5
# Classes are imbalanced when the commonest has this many times the rows of the rarest.
IMBALANCE = 3
# Training scores double the work, and on a large table they teach nothing new.
MOST_TRAINING_ROWS = 5_000


@frozen
class Score:
    """For classes, `error` is the share of the rows that are wrong. For numbers it is the MSE."""

    rows: int
    error: float
    mae: float | None = None

    @property
    def wrong(self) -> int:
        return round(self.error * self.rows)

    @property
    def right(self) -> int:
        return self.rows - self.wrong

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    @property
    def rmse(self) -> float:
        return math.sqrt(self.error)


@frozen
class Confusion:
    """`counts[truth][prediction]`. A ratio is None where it would divide by zero."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]

    @property
    def truly(self) -> list[int]:
        return [sum(line) for line in self.counts]

    @property
    def called(self) -> list[int]:
        return [sum(line) for line in zip(*self.counts, strict=True)]

    @property
    def precision(self) -> list[Fraction | None]:
        return self._right_out_of(self.called)

    @property
    def recall(self) -> list[Fraction | None]:
        return self._right_out_of(self.truly)

    @property
    def f1(self) -> list[Fraction | None]:
        """2PR / (P + R), in a form that still has a value when no row of the class is found."""
        pairs = zip(self.truly, self.called, strict=True)
        return self._right_out_of([Fraction(truly + called, 2) for truly, called in pairs])

    @property
    def balanced_accuracy(self) -> Fraction:
        recalls = [recall for recall in self.recall if recall is not None]
        return sum(recalls, Fraction(0)) / len(recalls)

    @property
    def rare_class(self) -> int | None:
        """The place of the rarest class that was tested, if the classes are imbalanced."""
        truly = self.truly
        fewest = min(filter(None, truly))
        return truly.index(fewest) if max(truly) >= IMBALANCE * fewest else None

    def _right_out_of(self, totals: Sequence[int | Fraction]) -> list[Fraction | None]:
        return [
            Fraction(self.counts[place][place]) / total if total else None
            for place, total in enumerate(totals)
        ]


@frozen
class Evaluation:
    """`guesses[k]` has a number, or a place in `labels`, for each tested row.

    Rows that gaps left `unanswered` are not among the tested ones.
    """

    trial: Trial
    method: Method
    guesses: Mapping[int, Sequence[float]]
    unanswered: int = 0

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The known classes, then any that only the tested rows have."""
        return tuple(dict.fromkeys(self.trial.known.classes + self.trial.tested.classes))

    @cached_property
    def truths(self) -> Sequence[float]:
        """The tested rows' targets, in the same form as the guesses."""
        target = target_of(self.trial.tested)
        if isinstance(target, TextColumn):
            places = {label: place for place, label in enumerate(self.labels)}
            return pick([places[label] for label in target.labels], as_list(target.codes))
        unit = 10**target.most_places
        return array("d", (steps / unit for steps in as_list(target.steps)))

    def _losses(self, guesses: Sequence[float]) -> list[float]:
        """What each row adds to the error: 1 for a wrong class, or a number's squared error."""
        if self.labels:
            return list(map(ne, guesses, self.truths))
        return [miss * miss for miss in map(sub, guesses, self.truths)]

    def _score(self, guesses: Sequence[float]) -> Score:
        rows = len(self.truths)
        if self.labels:
            return Score(rows, sum(self._losses(guesses)) / rows)
        if rows * len(self.guesses) > FEW_CELLS:
            import numpy as np

            misses = np.abs(np.subtract(self.truths, guesses))
            return Score(rows, float(np.sum(misses * misses / rows)), float(np.mean(misses)))
        mse = math.fsum(loss / rows for loss in self._losses(guesses))
        return Score(rows, mse, math.fsum(map(abs, map(sub, guesses, self.truths))) / rows)

    @cached_property
    def scores(self) -> dict[int, Score]:
        return {k: self._score(guesses) for k, guesses in self.guesses.items()}

    @cached_property
    def best_ks(self) -> list[int]:
        """Every k with the least error, smallest first."""
        slack = 0 if self.labels else ROUNDING * max(map(abs, self.truths))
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
        """Than the best k, by more than luck explains."""
        has_pattern = self._lead_over(self._baseline_guesses) > BEYOND_LUCK
        return self._lead_over(self.guesses[k]) > (BEYOND_LUCK if has_pattern else BEYOND_NOISE)

    def _lead_over(self, guesses: Sequence[float]) -> float:
        """How much better the best k is than these guesses, row by row, in standard errors.

        However large the errors are, n rows give a lead of at most √n.
        """
        gains = list(map(sub, self._losses(guesses), self._losses(self.predictions)))
        return sum(gains) / (math.hypot(*gains) or 1)

    @cached_property
    def baseline_guess(self) -> Value:
        """What to say without looking at the features: the commonest class, or the mean."""
        target = target_of(self.trial.known)
        if isinstance(target, NumberColumn):
            return target.summary.mean
        counts = Counter(as_list(target.codes))
        return target.labels[max(sorted(counts), key=counts.__getitem__)]

    @cached_property
    def _baseline_guesses(self) -> list[float]:
        guess = self.baseline_guess
        number = float(guess) if isinstance(guess, Fraction) else self.labels.index(guess)
        return [number] * len(self.trial.tested)

    @cached_property
    def baseline(self) -> Score:
        return self._score(self._baseline_guesses)

    @cached_property
    def confusion(self) -> Confusion | None:
        """None for regression, and for more classes than a matrix can usefully show."""
        if not 0 < len(self.labels) <= MOST_CLASSES:
            return None
        found = Counter(zip(self.truths, self.predictions, strict=True))
        places = range(len(self.labels))
        return Confusion(self.labels, [[found[true, guess] for guess in places] for true in places])

    def mistakes(self, most: int) -> list[int]:
        """Places among the tested rows: the wrong rows, or for numbers the largest errors first."""
        losses = self._losses(self.predictions)
        wrong = (index for index, loss in enumerate(losses) if loss)
        return heapq.nlargest(most, wrong, key=losses.__getitem__)

    def working_for(self, index: int) -> Working:
        """How this tested row was predicted, at the best k."""
        method = replace(self.method, k=self.best_k)
        return answer(self.trial.known_to(index), self.trial.tested.point(index), method)


def evaluate(
    trial: Trial, method: Method, ks: Sequence[int], progress: Progress | None = None
) -> Evaluation:
    known, tested = trial.known, trial.tested
    try:
        found = predict_each_k(known, tested.features, method, ks, progress, trial.folds)
    except UnmeasurableError as error:
        # The search knows a tested row only as the query, or as `Query 3`.
        number = "1" if error.who == THE_QUERY else error.who.removeprefix("Query ")
        who = f"Row {tested.name(int(number) - 1)}" if number.isdecimal() else error.who
        raise UnmeasurableError(who, error.why, *error.fixes) from None
    # Gaps can leave a row nothing to be compared by. It then has no class (-1) or no number (NaN).
    first, lowest = found[ks[0]], 0 if known.classes else -math.inf
    kept = [at for at, guess in enumerate(first) if guess >= lowest]
    if not kept:
        raise InputError("Too many values are missing to measure a distance for any test row.")
    if unanswered := len(first) - len(kept):
        found = {k: pick(found[k], kept) for k in ks}
        trial = replace(trial, tested=tested.take(kept))
    return Evaluation(trial, method, found, unanswered)


@frozen
class Tuning:
    """`training` is empty for a large table. `copies` are test rows that are known rows too.

    `final` is the best k alone, on a test set that had no part in choosing it.
    """

    split: Split
    evaluation: Evaluation
    training: Mapping[int, Score]
    copies: int
    final: "Tuning | None" = None

    @property
    def hides_nothing(self) -> bool:
        return self.copies == len(self.evaluation.trial.tested)


def try_each_k(
    split: Split, trial: Trial, method: Method, ks: Sequence[int], progress: Progress | None = None
) -> Tuning:
    known = trial.known
    evaluation = evaluate(trial, method, ks, progress)
    is_small = len(known) <= MOST_TRAINING_ROWS
    training = evaluate(Trial(known, known), method, ks, progress).scores if is_small else {}
    return Tuning(split, evaluation, training, copies_in(split, trial))


def with_final_test(
    tuning: Tuning, split: Split, trial: Trial, progress: Progress | None = None
) -> Tuning:
    chosen = tuning.evaluation
    evaluation = evaluate(trial, chosen.method, [chosen.best_k], progress)
    return replace(tuning, final=Tuning(split, evaluation, {}, copies_in(split, trial)))
