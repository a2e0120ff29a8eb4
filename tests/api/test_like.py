"""`like=` mirrors a scikit-learn model, and says why when it answers differently."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)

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
        (([[4], [9]], [0, 0]), 1, 1, "fitted on 2 rows, and this table has 3"),
        (([[0], [0.4], [0.9]], [1, 0, 0]), 1, 1, "different values"),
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
        (make_pipeline(MinMaxScaler(clip=True), KNeighborsClassifier()), "Fit the model first"),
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


# Pipelines, against the model's own `kneighbors`


def messy_frame():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "age": random.normal(40, 12, 60).round(1),
            "pay": random.lognormal(10, 0.4, 60).astype("float32"),
            "town": random.choice(["Ayr", "Bath", "Cork"], 60),
            "zone": pd.Categorical(random.choice([1, 5, 20], 60)),
            "year": [2020] * 50 + [2023] * 10,
            "gaps": np.where(random.random(60) < 0.3, np.nan, random.normal(size=60)),
        },
        index=random.permutation(60) + 100,
    )
    frame.loc[frame.index[[3, 51]], "town"] = np.nan
    return frame, pd.Series(random.integers(0, 3, 60), frame.index, name="kind")


def by_column(**keywords):
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_column_transformer(
        (numbers, ["age", "gaps"]), (words, ["town"]), (OneHotEncoder(), ["zone"]), **keywords
    )


MESSY, KINDS = messy_frame()
NUMBERS = ["age", "pay"]
PIPELINES = {
    "by column": (list(MESSY), [by_column()]),
    "sparse": (list(MESSY), [by_column(sparse_threshold=1)]),
    "by column, then scaled": (list(MESSY), [by_column(remainder="passthrough"), MinMaxScaler()]),
    "imputed": ([*NUMBERS, "gaps"], [SimpleImputer(add_indicator=True), StandardScaler()]),
    "numbered categories": (["age", "zone"], []),
    "numbered categories, scaled": (["age", "zone"], [StandardScaler()]),
    "constant column": ([*NUMBERS, "year"], [StandardScaler()]),
    "clipped": (NUMBERS, [MinMaxScaler(clip=True)]),
    "two scalers": (NUMBERS, [RobustScaler(), MinMaxScaler()]),
    "components": (NUMBERS, [StandardScaler(), PCA()]),
    "function": (NUMBERS, [FunctionTransformer(np.log), StandardScaler()]),
    "nested": (NUMBERS, [make_pipeline(StandardScaler(), PolynomialFeatures())]),
}


def fitted(name):
    columns, steps = PIPELINES[name]
    known, new = (MESSY[columns][:50], KINDS[:50]), MESSY[columns][50:]
    model = make_pipeline("passthrough", *steps, KNeighborsClassifier(3, weights="distance"))
    return clone(model).fit(*known), known, new


@pytest.mark.parametrize("name", PIPELINES)
def test_any_fitted_pipeline_gives_the_models_own_neighbours(name):
    model, known, new = fitted(name)
    distances, rows = model[-1].kneighbors(model[:-1].transform(new))
    for at, query in enumerate([new.iloc[0], list(new.iloc[1]), new.iloc[[2]]]):
        lesson = knn.explain(known, query, like=model)
        nearest = lesson.to_frame()[:3]
        assert list(nearest.distance) == pytest.approx(distances[at], rel=1e-4, abs=1e-5)
        assert set(nearest.index) == set(known[0].index[rows[at]]) or lesson.distance_tie
        assert lesson.model["agrees"] or lesson.distance_tie
    answers = knn.predict(known, new, like=model).to_frame()
    assert ((answers.prediction == model.predict(new)) | answers.tie).all()


def test_a_step_that_is_run_is_named_and_the_neighbours_keep_their_own_columns():
    model, known, new = fitted("by column")
    lesson = knn.explain(known, new.iloc[0], like=model)
    assert lesson.features == list(model[:-1].get_feature_names_out())
    text = " ".join(str(lesson).split())
    assert "went through your model's ColumnTransformer" in text
    nearest = known[0].loc[lesson.to_frame().index[0]]
    assert re.search(f"{nearest.name} .*{nearest.age:g} .*{nearest.town}", text.split("own col")[1])
    whole = pd.concat(known, axis=1)
    assert knn.explain(whole, new.iloc[0], like=model).ranking == lesson.ranking


def test_a_scaler_is_worked_by_hand_only_where_that_gives_its_own_output():
    for name, scale in [("imputed", "zscore"), ("constant column", "none")]:
        model, known, new = fitted(name)
        assert knn.explain(known, new.iloc[0], like=model).scale == scale


def test_a_known_row_as_the_query_is_hidden_and_the_table_is_not_blamed():
    model, known, _ = fitted("function")
    lesson = knn.explain(known, known[0].index[4], like=model)
    distances, _ = model[-1].kneighbors(model[:-1].transform(known[0][4:5]))
    assert list(lesson.to_frame().distance[:2]) == pytest.approx(distances[0][1:], rel=1e-4)
    assert "its own nearest neighbour" in lesson.model["reasons"][0]


def test_predict_and_tune_say_that_ties_can_make_the_model_differ():
    table = [[0], [4], [9]], [1, 0, 0]
    model = KNeighborsClassifier(2).fit(*table)
    said = " ".join(knn.predict(table, [[1], [8]], like=model).remarks)
    assert "a tie in 1 prediction" in said
    assert "answers 1 query differently" in said
    assert "scores can differ" in " ".join(knn.tune(table, like=model).notes)


def test_tune_scores_a_pipeline_as_it_scores_itself():
    model, known, new = fitted("components")
    tested = knn.tune(known, test=(new, KINDS[50:]), k=3, like=model)
    assert tested.scores[0]["accuracy"] == model.score(new, KINDS[50:])


def test_tune_never_tests_on_rows_that_a_step_has_learnt_from():
    model, known, new = fitted("components")
    test = new, KINDS[50:]
    for keywords in ({}, {"folds": 5}, {"split": 0.3}, {"folds": 5, "test": test}):
        with pytest.raises(knn.InputError, match=r"(?s)PCA.*test=\(X_valid, y_valid\)"):
            knn.tune(known, like=model, **keywords)
    with pytest.raises(knn.InputError, match="perhaps the test set too"):
        knn.tune(known, test=test, like=model.fit(MESSY[NUMBERS], KINDS))


def test_tune_fits_a_last_scaler_for_each_fold():
    model, known, new = fitted("function")
    expected = cross_val_score(model, *known, cv=LeaveOneOut()).mean()
    assert knn.tune(known, k=3, like=model).scores[0]["accuracy"] == expected
    model, known, new = fitted("constant column")
    assert knn.tune(known, folds=5, test=(new, KINDS[50:]), like=model).scale == "zscore"


def test_a_pyarrow_table_goes_through_the_pipeline():
    model, (rows, kinds), new = fitted("components")
    table, queries = (pa.Table.from_pandas(part, preserve_index=False) for part in (rows, new))
    assert knn.predict((table, kinds), queries, like=model).predictions == [*model.predict(new)]


def test_a_file_goes_through_the_pipeline_too(tmp_path):
    model, known, new = fitted("by column")
    pd.concat(known, axis=1).to_csv(tmp_path / "known.csv", index=False)
    lesson = knn.explain(tmp_path / "known.csv", new.iloc[0], like=model)
    distances, rows = model[-1].kneighbors(model[:-1].transform(new[:1]))
    nearest = lesson.to_frame().distance[:3].to_dict()
    assert nearest == pytest.approx(dict(zip(rows[0], distances[0], strict=True)))


def test_predict_answers_with_fewer_features_and_says_that_the_model_cannot():
    model = KNeighborsRegressor().fit(X, AMOUNTS)
    answers = knn.predict((X, AMOUNTS), X[:3, :2], features=[1, 2], like=model)
    narrower = KNeighborsRegressor().fit(X[:, :2], AMOUNTS)
    assert answers.predictions == pytest.approx(narrower.predict(X[:3, :2]))
    assert "can't answer these queries" in answers.remarks[-1]
