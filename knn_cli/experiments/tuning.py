"""Choosing k: predict rows whose answer is known, and score how well each k does."""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import NumberColumn, TextColumn, Value, as_list, pick
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.core.measuring import THE_QUERY, UnmeasurableError
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.experiments import FEW_CELLS
from knn_cli.experiments.scoring import AnswerKey, Confusion, Score
from knn_cli.experiments.splits import Split, TestRows, Trial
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
    def key(self) -> AnswerKey:
        target, truths = target_of(self.trial.tested), list[float]()
        if isinstance(target, TextColumn):
            places = {label: place for place, label in enumerate(self.labels)}
            recoded = [places[label] for label in target.labels]
            truths += map(recoded.__getitem__, as_list(target.codes))
        else:
            unit = 10**target.most_places
            truths += (steps / unit for steps in as_list(target.steps))
        if len(truths) * len(self.guesses) > FEW_CELLS:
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
        """Than the best k, by more than luck explains."""
        lead = self.key.lead(self.predictions, over=as_list(self.guesses[k]))
        has_pattern = self.key.lead(self.predictions, over=self._baseline_guesses) > BEYOND_LUCK
        return lead > (BEYOND_LUCK if has_pattern else BEYOND_NOISE)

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
        return self.key.score(self._baseline_guesses)

    @cached_property
    def confusion(self) -> Confusion | None:
        """None for regression, and for more classes than a matrix can usefully show."""
        if not 0 < len(self.labels) <= MOST_CLASSES:
            return None
        found = Counter(zip(self.key.truths, self.predictions, strict=True))
        places = range(len(self.labels))
        return Confusion(self.labels, [[found[true, guess] for guess in places] for true in places])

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


# Test rows that are known rows too. A score on those is a training score, and flatters.

# Copies are put down to chance unless chance would give so many less often than this.
UNLIKELY = 0.01


def _copies(split: Split, trial: Trial) -> int:
    """How many tested rows are copies of known rows, or 0 if chance can explain that many.

    In a survey of three questions, nearly every new row equals an old one without being a copy.
    """
    if not isinstance(split, TestRows):
        return 0
    known, tested = trial.known, trial.tested
    kinds = _kinds(known, tested)
    ours, theirs = Counter(kinds[: len(known)]), Counter(kinds[len(known) :])
    if ours == theirs:
        return len(tested)
    copies = sum(count for row, count in theirs.items() if row in ours)
    # A new row repeats an old one about as often as the old ones repeat each other.
    repeats = sum(count for count in ours.values() if count > 1)
    chance = (repeats + 1) / (len(known) + 2)
    return copies if _odds_of_at_least(copies, len(tested), chance) < UNLIKELY else 0


def _odds_of_at_least(hits: int, tries: int, chance: float) -> float:
    """Chernoff's bound, which never makes luck seem less likely than it is."""
    share = hits / tries
    if share <= chance:
        return 1
    surprise = hits * math.log(share / chance)
    if hits < tries:
        surprise += (tries - hits) * math.log((1 - share) / (1 - chance))
    return math.exp(-surprise)


def _kinds(known: Dataset, tested: Dataset) -> Sequence[Hashable]:
    """The known rows and then the tested ones, each as something that only equal rows share."""
    tables = known, tested
    if (len(known) + len(tested)) * len(known.features) <= FEW_CELLS:
        rows = (table.row(index) for table in tables for index in range(len(table)))
        return [(row.point, row.target) for row in rows]
    from knn_cli.experiments.bulk import kinds_of_row

    return kinds_of_row(*([*table.features, target_of(table)] for table in tables))


# Training scores double the work, and on a large table they teach nothing new.
MOST_TRAINING_ROWS = 5_000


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
    return Tuning(split, evaluation, training, _copies(split, trial))


def with_final_test(
    tuning: Tuning, split: Split, trial: Trial, progress: Progress | None = None
) -> Tuning:
    chosen = tuning.evaluation
    evaluation = evaluate(trial, chosen.method, [chosen.best_k], progress)
    return replace(tuning, final=Tuning(split, evaluation, {}, _copies(split, trial)))
