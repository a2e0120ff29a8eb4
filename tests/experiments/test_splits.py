from collections import Counter
from fractions import Fraction

import pytest

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.experiments.splits import Folds, LeaveOneOut, OneSplit, TestRows


def table(targets, positions=None):
    features = (column_of("x", positions or range(len(targets))),)
    return Dataset(features, column_of("y", list(targets)), range(len(targets)))


def test_every_fold_gets_its_share_of_each_class():
    dataset = table("aaaaaabbb")
    folds = Folds(3, seed=1).of(dataset).folds
    dealt = Counter(zip(folds, "aaaaaabbb", strict=True))
    assert dealt == {(fold, label): n for fold in range(3) for label, n in (("a", 2), ("b", 1))}


@pytest.mark.parametrize("seed", range(5))
def test_a_split_keeps_the_classes_in_proportion_and_every_row_on_one_side(seed):
    trial = OneSplit(Fraction(3, 10), seed).of(table("a" * 70 + "b" * 20 + "c" * 10))
    assert Counter(map(trial.tested.target.__getitem__, range(30))) == {"a": 21, "b": 6, "c": 3}
    assert sorted([*trial.known.numbers, *trial.tested.numbers]) == list(range(100))


@pytest.mark.parametrize(
    "split", [lambda seed: Folds(4, seed), lambda s: OneSplit(Fraction(1, 4), s)]
)
def test_the_seed_picks_the_rows_and_their_order_does_not(split):
    def known_to_each(dataset, seed):
        trial = split(seed).of(dataset)
        known = map(trial.known_to, range(len(trial.tested)))
        return {frozenset(map(rows.point, range(len(rows)))) for rows in known}

    forward, backward = table("ab" * 10), table("ba" * 10, range(19, -1, -1))
    assert known_to_each(forward, 7) == known_to_each(backward, 7) != known_to_each(forward, 8)


@pytest.mark.parametrize(
    ("split", "largest"),
    [(LeaveOneOut(), 9), (Folds(3), 6), (OneSplit(Fraction(1, 4)), 7), (TestRows(table("ab")), 10)],
)
def test_k_is_limited_by_the_smallest_training_part(split, largest):
    assert split.of(table("ab" * 5)).largest_k == largest


def test_a_large_table_is_dealt_as_a_small_one_is(monkeypatch):
    dataset = table("abcab" * 8, [None, 0, 1.5, -2, 7, 7, 10**30, 0] * 5)
    plain = Folds(4, seed=3).of(dataset).folds
    monkeypatch.setattr("knn_cli.experiments.splits.FEW_CELLS", 0)
    assert Folds(4, seed=3).of(dataset).folds == plain
