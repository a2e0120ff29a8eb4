"""Scores, held to scikit-learn and to sums done by hand."""

from fractions import Fraction

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_cli.api.tune import tune, tuning_record
from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.experiments.splits import Folds, LeaveOneOut, OneSplit, Trial
from knn_cli.experiments.tuning import Evaluation, try_each_k
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import SCALES
from knn_cli.weightings import WEIGHTINGS

SCALERS = {"none": None, "minmax": MinMaxScaler(), "zscore": StandardScaler()}
SPLITS = [LeaveOneOut(), Folds(4, seed=1), OneSplit(Fraction(2, 5), seed=2)]
KS = [1, 5]


def dataset_of(x, y):
    features = tuple(column_of(f"x{at}", column.tolist()) for at, column in enumerate(x.T))
    return Dataset(features, column_of("y", y.tolist()), range(len(y)))


def sample(rows, classifies):
    """Two classes, odd k and many digits leave no ties for the two to settle differently."""
    random = np.random.default_rng(rows)
    x = (random.normal(size=(rows, 3)) * [1, 50, 3]).round(6)
    y = (x[:, 0] + random.normal(size=rows)).round(3)
    return x, np.where(y > 0.5, "b", "a") if classifies else y


def by_scikit_learn(model, x, y, trial):
    known, tested = list(trial.known.numbers), list(trial.tested.numbers)
    trained = model.fit(x[known], y[known]).predict(x[known])
    if trial.folds is None:
        guesses = model.predict(x[tested])
    else:
        folds = np.array(trial.folds)
        parts = [(np.flatnonzero(folds != p), np.flatnonzero(folds == p)) for p in set(folds)]
        guesses = cross_val_predict(model, x, y, cv=parts)
    return (y[tested], guesses), (y[known], trained)


def assert_as_scikit_learn(rows, classifies, split, metric, scale, weights):
    x, y = sample(rows, classifies)
    trial = split.of(dataset_of(x, y))
    method = Method(metric=METRICS[metric], scale=SCALES[scale], weights=WEIGHTINGS[weights])
    record = tuning_record(try_each_k(split, trial, method, KS))
    for k, score in zip(KS, record["scores"], strict=True):
        kind = KNeighborsClassifier if classifies else KNeighborsRegressor
        model = make_pipeline(SCALERS[scale], kind(k, metric=metric, weights=weights))
        tested, trained = by_scikit_learn(model, x, y, trial)
        if classifies:
            expected = {
                "accuracy": metrics.accuracy_score(*tested),
                "error": metrics.zero_one_loss(*tested),
                "training_accuracy": metrics.accuracy_score(*trained),
            }
        else:
            expected = {
                "mse": metrics.mean_squared_error(*tested),
                "rmse": metrics.mean_squared_error(*tested) ** 0.5,
                "mae": metrics.mean_absolute_error(*tested),
                "training_mse": metrics.mean_squared_error(*trained),
            }
        assert {key: score[key] for key in expected} == pytest.approx(expected, abs=1e-9)
        if classifies and k == record["best_k"]:
            confusion = record["confusion"]
            assert confusion["counts"] == metrics.confusion_matrix(*tested).tolist()
            assert confusion["f1"] == pytest.approx([*metrics.f1_score(*tested, average=None)])
            balanced = metrics.balanced_accuracy_score(*tested)
            assert confusion["balanced_accuracy"] == pytest.approx(balanced)


@pytest.mark.parametrize("classifies", [True, False])
@pytest.mark.parametrize("split", SPLITS, ids=lambda split: split.name)
@pytest.mark.parametrize(
    "method",
    [
        ("euclidean", "none", "uniform"),
        ("manhattan", "minmax", "distance"),
        ("correlation", "zscore", "uniform"),
    ],
)
def test_scores_equal_scikit_learns(method, split, classifies):
    assert_as_scikit_learn(16, classifies, split, *method)


@pytest.mark.parametrize("classifies", [True, False])
def test_scores_of_a_large_table_equal_scikit_learns(classifies):
    assert_as_scikit_learn(600, classifies, SPLITS[1], "euclidean", "zscore", "uniform")


@pytest.mark.parametrize("split", SPLITS, ids=lambda split: split.name)
def test_the_working_that_is_shown_gives_the_prediction_that_was_scored(split):
    x, y = sample(20, classifies=True)
    trial = split.of(dataset_of(x.round(), y))
    evaluation = try_each_k(split, trial, Method(scale=SCALES["zscore"]), [2, 4]).evaluation
    shown = [evaluation.working_for(row).decision.prediction for row in range(len(trial.tested))]
    assert shown == [evaluation.labels[code] for code in evaluation.predictions]


def table(targets):
    rows = range(len(targets))
    return Dataset((column_of("x", rows),), column_of("y", list(targets)), rows)


def scored(targets, guesses):
    return Evaluation(LeaveOneOut().of(table(targets)), Method(), guesses)


@pytest.fixture(params=["plain", "numpy"])
def plain_and_numpy(request, monkeypatch):
    if request.param == "numpy":
        monkeypatch.setattr("knn_cli.experiments.tuning.FEW_CELLS", 0)


def test_the_smallest_k_wins_among_equal_scores():
    guesses = {1: [1, 1, 1, 1], 2: [0, 0, 0, 1], 3: [0, 1, 1, 1]}
    evaluation = scored("aabb", guesses)
    assert [score.right for score in evaluation.scores.values()] == [2, 3, 3]
    assert (evaluation.best_k, evaluation.best.accuracy, evaluation.mistakes(5)) == (2, 0.75, [2])


def test_errors_that_are_equal_on_paper_are_equal():
    # As floats, 1.1 - 1 is a little more than 1 - 0.9.
    assert scored([1, 1], {1: [1.1, 1.1], 2: [0.9, 0.9]}).best_k == 1


def test_the_baseline_guesses_the_commonest_class():
    evaluation = scored("abbcc", {1: [0] * 5})
    assert (evaluation.baseline_guess, evaluation.baseline.right) == ("b", 2)


def test_numbers_are_scored_by_their_errors_against_guessing_the_mean(plain_and_numpy):
    evaluation = scored([1, 1, 5, 5], {1: [1.0, 4.0, 1.0, 5.0]})
    assert (evaluation.best.error, evaluation.best.rmse, evaluation.best.mae) == (6.25, 2.5, 1.75)
    assert (evaluation.baseline_guess, evaluation.baseline.rmse) == (3, 2)
    assert (evaluation.mistakes(1), evaluation.mistakes(9)) == ([2], [2, 1])


def test_the_confusion_matrix_includes_a_class_that_only_the_test_rows_have():
    confusion = Evaluation(Trial(table("ab"), table("bbz")), Method(), {1: [0, 1, 1]}).confusion
    assert confusion.labels == ("a", "b", "z")
    assert confusion.counts == [[0, 0, 0], [1, 1, 0], [0, 1, 0]]
    assert confusion.precision == [0, Fraction(1, 2), None]
    assert confusion.recall == [None, Fraction(1, 2), 0]
    assert (confusion.f1, confusion.balanced_accuracy) == ([0, Fraction(1, 2), 0], Fraction(1, 4))


@pytest.mark.parametrize(("rows", "is_clear"), [(2, False), (6, False), (8, True)])
def test_no_error_is_large_enough_to_be_proof_on_a_few_rows(rows, is_clear):
    truths = [0, 2] * (rows // 2)
    assert scored(truths, {1: truths, 2: [1000] * rows}).is_clearly_worse(2) is is_clear


@pytest.mark.parametrize("classifies", [True, False])
def test_folds_choose_k_and_the_test_set_scores_it_as_a_grid_search_does(classifies):
    x, y = sample(100, classifies)
    trial = OneSplit(Fraction(1, 5), seed=3).of(dataset_of(x, y))
    known, tested = list(trial.known.numbers), list(trial.tested.numbers)
    model = KNeighborsClassifier() if classifies else KNeighborsRegressor()
    search = GridSearchCV(
        make_pipeline(StandardScaler(), model),
        {f"{type(model).__name__.lower()}__n_neighbors": [1, 3, 7]},
        scoring="accuracy" if classifies else "neg_mean_squared_error",
        cv=PredefinedSplit(Folds(4, seed=3).of(trial.known).folds),
    ).fit(x[known], y[known])

    found = tune((x, y), k=[1, 3, 7], folds=4, split=0.2, seed=3, scale="zscore")
    measure = "accuracy" if classifies else "mse"
    expected = abs(search.cv_results_["mean_test_score"])
    assert [score[measure] for score in found.scores] == pytest.approx(expected)
    assert [found.final["k"]] == [*search.best_params_.values()]
    assert found.final[measure] == pytest.approx(abs(search.score(x[tested], y[tested])))
    assert (found.rows_tested, found.final["rows_tested"]) == (80, 20)
