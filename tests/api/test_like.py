"""`like=` mirrors a scikit-learn model, and says why when it answers differently."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import knn_cli as knn

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(30, 3)) * [1, 10, 100]
AMOUNTS, QUERY = RANDOM.normal(size=30), [0.3, -4, 20]


@pytest.mark.parametrize("scaler", ["passthrough", StandardScaler(), MinMaxScaler()])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"p": 1, "weights": "distance"},
        {"p": 3, "n_neighbors": 2},
        {"p": np.inf},
        {"metric": "cityblock"},
        {"metric": "cosine", "weights": "distance"},
        {"metric": "correlation"},
        {"metric": "nan_euclidean"},
    ],
)
def test_the_working_reaches_the_models_answer(scaler, parameters):
    model = make_pipeline(scaler, KNeighborsRegressor(**parameters)).fit(X, AMOUNTS)
    lesson = knn.explain((X, AMOUNTS), QUERY, like=model)
    assert lesson.prediction == pytest.approx(model.predict([QUERY])[0])
    assert "gives the same answer" in str(lesson)


def test_an_unfitted_model_lends_its_method_and_keywords_overrule_it():
    lesson = knn.explain("iris", like=KNeighborsClassifier(7, p=3), metric="manhattan")
    assert (lesson.k, lesson.metric) == (7, "manhattan")
    assert "model" not in lesson.to_dict()


def test_the_model_gets_its_columns_in_its_own_order():
    frame = pd.DataFrame(X, columns=[*"abc"])
    model = KNeighborsRegressor().fit(frame[[*"cab"]], AMOUNTS)
    assert knn.explain((frame, AMOUNTS), QUERY, like=model).model["agrees"]


@pytest.mark.parametrize(
    ("fitted_on", "k", "query", "says"),
    [
        (([[0], [4], [9]], [1, 0, 0]), 2, 1, "tie in the vote"),
        (([[0], [4], [9]], [1, 0, 0]), 1, 2, "P1 and P2 are equally far"),
        (([[4], [9]], [0, 0]), 1, 1, "fitted on 2 rows, and 3 are known"),
        (([[0], [0.4], [0.9]], [1, 0, 0]), 1, 1, "other values"),
    ],
)
def test_a_different_answer_is_explained(fitted_on, k, query, says):
    model = KNeighborsClassifier(k).fit(*fitted_on)
    lesson = knn.explain(([[0], [4], [9]], [1, 0, 0]), query, like=model)
    assert lesson.prediction != model.predict([[query]])[0]
    assert says in " ".join(str(lesson).split())


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (RadiusNeighborsClassifier(), "RadiusNeighborsClassifier"),
        (make_pipeline(PCA(), KNeighborsClassifier()), "PCA"),
        (make_pipeline(MinMaxScaler(clip=True), KNeighborsClassifier()), "clip=True"),
        (KNeighborsClassifier(metric="mahalanobis"), "mahalanobis"),
        (KNeighborsClassifier(weights=np.exp), "a function for weights"),
        (KNeighborsClassifier(metric_params={"w": [1, 2]}), "metric_params"),
    ],
)
def test_what_cannot_be_mirrored_is_refused_by_name(model, name):
    with pytest.raises(knn.InputError, match=name):
        knn.explain("fitness", like=model)


def test_a_target_of_one_column_is_answered_too():
    column = AMOUNTS.reshape(-1, 1)
    assert knn.explain((X, column), QUERY, like=KNeighborsRegressor().fit(X, column)).model[
        "agrees"
    ]


def test_the_usual_slips_are_named():
    with pytest.raises(knn.InputError, match="not its class"):
        knn.explain((X, AMOUNTS), QUERY, like=KNeighborsRegressor)
    with pytest.raises(knn.InputError, match=r"as \(X, y\)"):
        knn.explain(X, QUERY, like=KNeighborsRegressor().fit(X, AMOUNTS))


def test_the_same_answer_from_other_rows_is_not_passed_as_an_explanation():
    classes = ["a"] * len(X)
    model = KNeighborsClassifier().fit(X[:20], classes[:20])
    opinion = knn.explain((X, classes), QUERY, like=model).model
    assert opinion["agrees"]
    assert "fitted on 20 rows" in opinion["reasons"][0]
    assert not knn.explain((X[:20], classes[:20]), QUERY, like=model).model["reasons"]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_rounding_in_a_models_distances_is_not_taken_for_other_values(kind):
    rows, classes = (X + 1000).astype(kind), ["a"] * len(X)
    model = KNeighborsClassifier(1, algorithm="brute").fit(rows, classes)
    assert not any(knn.explain((rows, classes), row, like=model).model["reasons"] for row in rows)
