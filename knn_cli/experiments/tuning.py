"""All that `tune` finds out: the score of each k on hidden rows, and on the training rows."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from knn_cli.core.dataset import Dataset, target_of
from knn_cli.core.method import Method
from knn_cli.experiments import FEW_CELLS
from knn_cli.experiments.evaluation import Evaluation, evaluate
from knn_cli.experiments.scoring import Score
from knn_cli.experiments.splits import Split, TestRows, Trial
from knn_cli.frozen import frozen
from knn_cli.search.job import Progress

# Test rows that are known rows too. A score on those is a training score, and flatters.

# Copies are put down to chance unless chance would give so many less often than this.
UNLIKELY = 0.01


def copied_rows(known: Dataset, tested: Dataset) -> int:
    """How many tested rows are copies of known rows, or 0 if chance can explain that many.

    In a survey of three questions, nearly every new row equals an old one without being a copy.
    """
    kinds = _kinds(known, tested)
    ours, theirs = Counter(kinds[: len(known)]), Counter(kinds[len(known) :])
    if len(known) == len(tested) and ours == theirs:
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
    """`training` is empty for a large table. `copies` are test rows that are known rows too."""

    split: Split
    evaluation: Evaluation
    training: Mapping[int, Score]
    copies: int

    @property
    def hides_nothing(self) -> bool:
        return self.copies == len(self.evaluation.trial.tested)


def try_each_k(
    split: Split, trial: Trial, method: Method, ks: Sequence[int], progress: Progress | None = None
) -> Tuning:
    known = trial.known
    evaluation = evaluate(trial, method, ks, progress)
    training = {}
    if len(known) <= MOST_TRAINING_ROWS:
        training = evaluate(Trial(known, known), method, ks, progress).scores
    copies = copied_rows(known, trial.tested) if isinstance(split, TestRows) else 0
    return Tuning(split, evaluation, training, copies)
