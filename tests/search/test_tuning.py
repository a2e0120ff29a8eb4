from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method, Ties
from knn_cli.core.working import work_out
from knn_cli.experiments.splits import Folds, LeaveOneOut, TestRows
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import MINMAX, NO_SCALING, SCALES
from knn_cli.search.tuning import held_out_working, tune
from knn_cli.weightings import WEIGHTINGS
from tests.search.tables import dataset_of, points_of, targets_of

SCALERS = {NO_SCALING: None, MINMAX: MinMaxScaler(), SCALES["zscore"]: StandardScaler()}


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.parametrize("split", [LeaveOneOut(), Folds(4, seed=1)])
@pytest.mark.parametrize(
    "method",
    [
        Method(),
        Method(metric=METRICS["manhattan"], scale=MINMAX, weights=WEIGHTINGS["distance"]),
        Method(metric=METRICS["cosine"], scale=SCALES["zscore"]),
    ],
)
def test_scores_equal_a_scikit_learn_pipeline(method, split, task, each_path):
    # Two classes, odd k and many digits leave no ties for the two to settle differently.
    points = [(a, 50 * b) for a, b in points_of("full precision", 30, 0)]
    targets = [{"c": "b"}.get(target, target) for target in targets_of(task, 30, 0)]
    dataset, ks = dataset_of(points, targets), [1, 5]
    x, y = np.array(points, float), np.array(targets, str if task == "classes" else float)
    folds = split.deal(dataset) if isinstance(split, Folds) else [[row] for row in range(30)]
    parts = [(np.delete(np.arange(30), fold), fold) for fold in folds]
    model = KNeighborsClassifier if task == "classes" else KNeighborsRegressor
    expected = []
    for k in ks:
        knn = model(
            k,
            metric=method.metric.value,
            weights=method.weights.value,
            algorithm="kd_tree" if method.metric != METRICS["cosine"] else "brute",
        )
        guesses = cross_val_predict(make_pipeline(SCALERS[method.scale], knn), x, y, cv=parts)
        expected.append(
            np.mean(guesses == y) if task == "classes" else np.std([*(guesses - y), *(y - guesses)])
        )
    for _ in each_path():
        scores = tune(dataset, method, ks, split).scores
        found = [score.accuracy if task == "classes" else score.rmse for score in scores]
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("ties", Ties)
@pytest.mark.parametrize("scale", [MINMAX, SCALES["zscore"]])
def test_a_held_out_row_gets_what_the_core_gives_without_it(scale, ties, each_path):
    points, targets = points_of("decimals", 24, 1), targets_of("classes", 24, 1)
    method = Method(k=4, metric=METRICS["manhattan"], scale=scale, ties=ties)
    expected = [
        work_out(
            dataset_of(points[:row] + points[row + 1 :], targets[:row] + targets[row + 1 :]),
            points[row],
            method,
        ).decision.prediction
        for row in range(24)
    ]
    for _ in each_path():
        assert tune(dataset_of(points, targets), method, [4], LeaveOneOut()).predictions == expected


OTHER_ROWS = TestRows(dataset_of(points_of("survey", 9, 2), targets_of("classes", 9, 2)))


@pytest.mark.parametrize("split", [LeaveOneOut(), Folds(3, seed=5), OTHER_ROWS])
def test_the_working_that_is_shown_gives_the_prediction_that_was_scored(split):
    dataset = dataset_of(points_of("survey", 20, 1), targets_of("classes", 20, 1))
    evaluation = tune(dataset, Method(scale=SCALES["zscore"]), range(1, 8), split)
    shown = [held_out_working(evaluation, row) for row in range(len(evaluation.tested))]
    assert [working.decision.prediction for working in shown] == evaluation.predictions


@pytest.mark.parametrize("split", [LeaveOneOut(), Folds(3, seed=5)])
def test_progress_only_rises_and_ends_at_the_total(split, each_path):
    dataset = dataset_of(points_of("survey", 50, 1), targets_of("classes", 50, 1))
    for _ in each_path():
        reports = []
        tune(dataset, Method(), [1, 2], split, lambda *report, to=reports: to.append(report))
        assert reports == sorted(reports)
        assert reports[-1] == (50, 50)


@pytest.mark.parametrize("split", [LeaveOneOut(), Folds(2, seed=0)])
def test_a_row_with_no_direction_is_named(split, each_path):
    points = points_of("survey", 12, 1)
    points[7] = (Fraction(0),) * 3
    dataset = dataset_of(points, targets_of("classes", 12, 1))
    for _ in each_path():
        with pytest.raises(UnmeasurableError) as caught:
            tune(dataset, replace(Method(), metric=METRICS["cosine"]), [1], split)
        assert (caught.value.is_query, caught.value.name) == (False, "P8")


def test_sharing_the_votes_among_processes_changes_nothing(knn, monkeypatch):
    monkeypatch.setattr("knn_cli.search.job.Job.is_large", True)
    alone = knn("tune penguins --weights distance --format json").json
    monkeypatch.setattr("knn_cli.search.arrays.batches.VOTES_FOR_PROCESSES", 0)
    assert knn("tune penguins --weights distance --format json").json == alone
