from collections import Counter
from fractions import Fraction

import pytest

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.experiments.evaluation import evaluate
from knn_cli.experiments.splits import Folds, LeaveOneOut, TestRows, largest_k


def table(targets, positions=None):
    positions = [Fraction(position) for position in positions or range(len(targets))]
    values = [target if isinstance(target, str) else Fraction(target) for target in targets]
    return Dataset((column_of("x", positions),), column_of("y", values), range(len(targets)))


def scored(targets, guesses):
    return evaluate(table(targets), Method(), LeaveOneOut(), guesses)


def test_every_fold_gets_its_share_of_each_class():
    dataset = table("aaaaaabbb")
    folds = Folds(3, seed=1).deal(dataset)
    assert sorted(row for fold in folds for row in fold) == list(range(9))
    for fold in folds:
        assert Counter(dataset.target[row] for row in fold) == {"a": 2, "b": 1}


def test_the_seed_decides_the_folds_and_the_order_of_rows_does_not():
    def dealt(dataset, seed):
        return [{dataset.point(row) for row in fold} for fold in Folds(4, seed).deal(dataset)]

    forward, backward = table("ab" * 10), table("ba" * 10, range(19, -1, -1))
    assert dealt(forward, 7) == dealt(backward, 7) != dealt(forward, 8)


@pytest.mark.parametrize(
    ("split", "largest"), [(LeaveOneOut(), 9), (Folds(3), 6), (TestRows(table("ab")), 10)]
)
def test_k_is_limited_by_the_smallest_training_part(split, largest):
    assert largest_k(table("ab" * 5), split) == largest


def test_the_smallest_k_wins_among_equal_scores():
    evaluation = scored("aabb", {1: [1, 1, 1, 1], 2: [0, 0, 0, 1], 3: [0, 1, 1, 1]})
    assert [score.right for score in evaluation.scores] == [2, 3, 3]
    assert (evaluation.best.k, evaluation.best.accuracy) == (2, 0.75)
    assert evaluation.predictions == ["a", "a", "a", "b"]
    assert evaluation.mistakes(5) == [2]


def test_errors_that_are_equal_on_paper_are_equal():
    # As floats, 1.1 - 1 is a little more than 1 - 0.9.
    assert scored([1, 1], {1: [1.1, 1.1], 2: [0.9, 0.9]}).best.k == 1


def test_the_baseline_guesses_the_commonest_class():
    evaluation = scored("abbcc", {1: [0] * 5})
    assert (evaluation.baseline_guess, evaluation.baseline.right) == ("b", 2)


def test_numbers_are_scored_by_their_errors_against_guessing_the_mean():
    evaluation = scored([1, 1, 5, 5], {1: [1.0, 4.0, 1.0, 5.0]})
    assert (evaluation.best.rmse, evaluation.best.mae) == (2.5, 1.75)
    assert (evaluation.baseline_guess, evaluation.baseline.rmse) == (3, 2)
    assert (evaluation.mistakes(1), evaluation.mistakes(9)) == ([2], [2, 1])


def test_the_confusion_matrix_includes_a_class_that_only_the_test_rows_have():
    split = TestRows(table("bbz"))
    confusion = evaluate(table("ab"), Method(), split, {1: [0, 1, 1]}).confusion()
    assert confusion.labels == ("a", "b", "z")
    assert confusion.counts == ((0, 0, 0), (1, 1, 0), (0, 1, 0))
    assert confusion.precision == (0, Fraction(1, 2), None)
    assert confusion.recall == (None, Fraction(1, 2), 0)
