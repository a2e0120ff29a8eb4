"""All that `tune` finds out: the score of each k on hidden rows, and on the training rows."""

from collections.abc import Mapping, Sequence

from knn_cli.core.method import Method
from knn_cli.experiments.evaluation import Evaluation, evaluate
from knn_cli.experiments.overlap import copied_rows
from knn_cli.experiments.scoring import Score
from knn_cli.experiments.splits import Split, TestRows, Trial
from knn_cli.frozen import frozen
from knn_cli.search.job import Progress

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
