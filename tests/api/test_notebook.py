"""In a notebook: results know the user's rows, lead back to pandas, and survive being untrusted."""

import pickle
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import knn_cli as knn

# The lesson's six people. From (160, 60) they are 5, 10, 13, 15, 17 and 20 away.
PEOPLE = pd.DataFrame(
    {
        "Height": [163, 154, 165, 151, 168, 172],
        "Weight": [64, 52, 72, 72, 75, 76],
        "Fit": np.array([1, 1, 0, 1, 0, 0], "int8"),
    },
    index=[170, 3, 138, 1, 163, 0],
)
X, Y = PEOPLE[["Height", "Weight"]], PEOPLE["Fit"]
QUERY = [160, 60]


def said(result):
    return " ".join(str(result).split())


# The index


@pytest.mark.parametrize("table", [PEOPLE, (X, Y), (X.to_numpy(), Y)])
def test_the_index_names_the_rows(table):
    assert [row["name"] for row in knn.explain(table, QUERY).ranking[:3]] == ["170", "3", "138"]
    assert knn.explain(table, 138).query == knn.explain(table, "138").query == [165, 72]


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-01-05", periods=6),
        pd.MultiIndex.from_product([[*"ab"], [1, 2, 3]]),
        pd.Index(np.arange(6) + 0.5),
    ],
)
def test_any_label_of_the_index_can_be_the_query(index):
    assert knn.explain((X.set_axis(index), Y), index[2]).query == [165, 72]
    assert knn.explain((X.set_axis(index), Y), (1, 2)).query == [1, 2]


def test_only_the_default_index_leaves_the_rows_unnamed():
    assert knn.explain(PEOPLE.reset_index(drop=True), QUERY).ranking[0]["name"] == "P1"
    assert knn.explain(PEOPLE.reset_index(drop=True)[1:], QUERY).ranking[0]["name"] == "1"


def test_an_unnamed_index_takes_no_columns_position():
    assert knn.explain(PEOPLE, [60], features=[2], target=3).features == ["Weight"]


def test_messages_use_the_index_too():
    assert "left out: index 138" in said(knn.explain(PEOPLE.replace(165, np.nan), QUERY))
    with pytest.raises(knn.InputError, match="Index 138, Height: inf"):
        knn.explain(PEOPLE.replace(165, np.inf), QUERY)
    assert re.search(r"\b170\b", said(knn.tune((X[2:], Y[2:]), test=(X[:2], Y[:2]), k=1)))


# Back to pandas


def test_the_ranking_is_a_frame():
    expected = pd.DataFrame(
        {
            "rank": [1, 2, 3, 4, 5, 6],
            "distance": [5.0, 10, 13, 15, 17, 20],
            "target": Y,
            "vote": [1.0, 1, 1, 0, 0, 0],
        }
    )
    pd.testing.assert_frame_equal(knn.explain(PEOPLE[::-1], QUERY, k=3).to_frame(), expected)
    several = knn.explain(PEOPLE, QUERY, k=[1, 3]).to_frame()
    assert several.groupby("k").vote.sum().to_dict() == {1: 1, 3: 3}


@pytest.mark.parametrize("kind", ["int8", "bool", "float32", "category", "Int64", "str"])
def test_predictions_keep_the_index_and_the_targets_type(kind):
    target = Y.astype(kind)
    answers = knn.predict((X, target), X, k=1, probabilities=True, task="classification")
    frame = answers.to_frame()
    pd.testing.assert_series_equal(frame.prediction, target, check_names=False)
    assert list(frame.iloc[0, 1:]) == [False, 0, 1]


def test_a_query_with_no_answer_keeps_its_place_in_the_frame():
    frame = knn.predict((X, Y), X.replace(154, np.nan), k=1).to_frame()
    assert frame.prediction.isna().to_dict() == {name: name == 3 for name in X.index}


def test_scores_are_a_frame_by_k():
    tuned = knn.tune(PEOPLE, k=[1, 3])
    assert tuned.to_frame().accuracy.to_dict() == {s["k"]: s["accuracy"] for s in tuned.scores}


def test_every_attribute_has_the_classes_as_the_table_has_them():
    lesson = knn.explain(PEOPLE, QUERY, k=3)
    assert (lesson.votes[lesson.prediction], lesson.ranking[0]["target"]) == (2, 1)
    assert lesson.target == "Fit"
    assert knn.predict(PEOPLE, [QUERY], k=1, probabilities=True).probabilities == [{0: 0, 1: 1}]
    assert knn.tune(PEOPLE).confusion["labels"] == [0, 1]


def test_truth_ends_the_lesson_as_a_named_row_does():
    assert said(knn.explain(PEOPLE, QUERY, k=3, truth=0)).endswith("the prediction is wrong.")
    assert knn.explain(PEOPLE, X[:2], truth=Y[:2]).truth == [1, 1]
    amounts = knn.explain((X, [1.5, 2.5, 9, 9, 9, 9]), QUERY, k=2, truth=1.25)
    assert "0.75 too high" in said(amounts)
    with pytest.raises(knn.InputError, match="Fit is 0 or 1"):
        knn.explain(PEOPLE, QUERY, truth="yes")


# A row of the frame as the query


def test_a_row_keeps_a_feature_that_happens_to_count_and_loses_its_numeric_label():
    frame = pd.DataFrame(
        {"Hours": range(1, 31), "Sleep": [6, 8, 7] * 10, "Mark": range(40, 100, 2)}
    )
    for row in (frame.iloc[3], frame.iloc[[3]], frame.iloc[3].to_dict()):
        lesson = knn.explain(frame, row, k=1)
        assert (lesson.features, lesson.prediction) == (["Hours", "Sleep"], 46)


def test_a_row_is_no_distance_from_itself_whatever_its_types():
    frame = pd.DataFrame({"a": np.array([5.1, 0.3], "float32"), "b": [1.1, 2.0]})
    dated = frame.assign(day=pd.to_datetime(["2024-01-05", "2024-03-01"]))
    for rows in (frame, dated):
        for query in (rows.iloc[0], rows[:1], rows.to_numpy()[0], rows.iloc[0].to_dict()):
            assert knn.explain((rows, ["u", "v"]), query, k=1).ranking[0]["distance"] == 0


def test_a_frame_of_one_row_is_a_point():
    assert knn.distance(X[:1], X[1:2]).distance == 15


def test_a_float_is_not_padded_to_the_places_of_its_column():
    text = said(knn.explain(([[7.22], [1.123456]], [*"ab"]), [7.5], k=1))
    assert "7.22 " in text
    assert "7.220" not in text


# Other kinds of table


def test_a_masked_value_is_a_gap():
    rows = np.ma.masked_equal([[1.0, 1], [-9, 2], [5, 5]], -9)
    assert knn.explain((rows, [*"abc"]), [-9, 2], k=1).prediction == "a"
    assert knn.explain((rows.data, np.ma.masked_equal([7, 0, 8], 0)), [1, 1]).rows_skipped == 1
    assert knn.predict((rows, [*"abc"]), rows, k=1).predictions == ["a", None, "c"]
    with pytest.raises(knn.InputError, match="missing='skip'"):
        knn.explain((rows, [*"abc"]), rows[1])


def test_a_multiindex_and_a_pyarrow_table_are_read():
    frame = PEOPLE.set_index([pd.Index([*"aabbcc"]), PEOPLE.index]).rename_axis([0, 1])
    frame.columns = pd.MultiIndex.from_product([["body"], frame.columns])
    assert knn.explain(frame, frame.iloc[[1]], k=1).to_frame().index[0] == ("a", 3)
    table = pa.Table.from_pandas(PEOPLE, preserve_index=False)
    assert knn.explain(table, table.slice(1, 1), k=1).ranking[0]["name"] == "P2"
    assert knn.predict((table.drop(["Fit"]), table["Fit"]), table, k=1).predictions == list(Y)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: knn.explain((X.astype("timedelta64[s]"), Y), QUERY), "total_seconds"),
        (lambda: knn.explain(PEOPLE, [1, np.timedelta64(1, "D")]), "total_seconds"),
        (lambda: knn.explain((X * 1j, Y), QUERY), "complex"),
        (lambda: knn.explain(PEOPLE, QUERY, n_neighbors=3), "called k"),
        (lambda: knn.tune(PEOPLE, cv=3), "called folds"),
        (lambda: knn.explain(X, Y), r"\(\(X, y\)"),
        (lambda: knn.explain(X, Y, query=QUERY), r"\(\(X, y\)"),
        (lambda: knn.predict(X, Y, X), r"\(\(X, y\)"),
        (lambda: knn.tune(X.to_numpy(), list(Y)), r"\(\(X, y\)"),
        (lambda: knn.tune(X=X, y=Y), r"\(\(X, y\)"),
        (lambda: knn.plot(PEOPLE, k=[1, 3], ax=Figure().subplots()), "2 matplotlib Axes"),
        (lambda: knn.distance(X, X), "one row"),
        (lambda: knn.explain((X, Y[:2]), QUERY), "X has 6 rows, but y has 2"),
        (lambda: knn.explain(PEOPLE, pd.Timestamp("2024")), "1 value"),
        (lambda: knn.compare(PEOPLE, QUERY).to_frame(), "to_dict"),
    ],
)
def test_what_cannot_be_used_says_what_to_write(call, says):
    with pytest.raises(knn.InputError, match=says):
        call()


def test_errors_and_remarks_hold_no_markers_and_no_frames():
    with pytest.raises(knn.InputError) as raised:
        knn.explain(PEOPLE, [160, None])
    error = pickle.loads(pickle.dumps(raised.value))
    assert error._render_traceback_() == [f"InputError: {raised.value}"]
    remarks = knn.predict(PEOPLE, [QUERY]).remarks
    assert "task='regression'" in remarks[0]
    assert (repr(error) + repr(remarks) + repr(error.args)).count("ufdd") == 0


# The caller's Axes


def test_a_plot_is_drawn_in_the_units_of_the_data_even_when_scaled():
    ax = Figure().subplots()
    knn.plot(PEOPLE, QUERY, k=3, scale="zscore", ax=ax)
    *classes, ringed, query = (points.get_offsets().round(9).tolist() for points in ax.collections)
    assert sorted(spot for spots in classes for spot in spots) == sorted(X.to_numpy().tolist())
    assert (len(ringed), query, ax.get_xlabel()) == (3, [QUERY], "Height")


def test_a_slice_through_the_query_says_so_and_rings_its_neighbours():
    ax = Figure().subplots()
    knn.plot("iris", [6, 3, 4.8, 1.7], k=1, ax=ax)
    assert "held at Q's values" in ax.get_title()
    assert [len(points.get_offsets()) for points in ax.collections[-2:]] == [1, 1]


def test_a_ring_covers_every_row_but_the_neighbours():
    ax = Figure().subplots()
    knn.plot(([[0, 0], [0.01, 0], [9, 9]], [*"aba"]), [-1, 0], k=1, ax=ax)
    rings = ax.collections[-2]
    above = [p.get_offsets().tolist() for p in ax.collections if p.zorder > rings.zorder]
    assert rings.get_facecolor()[0, 3] == 1
    assert sorted(spot for spots in above for spot in spots) == [[-1, 0], [0, 0]]


def test_a_query_whose_target_is_the_height_gets_no_cross():
    ax = Figure().subplots()
    knn.plot(([[1], [2], [4]], [1.5, 2.5, 9.5]), [3], k=2, bare=True, ax=ax)
    assert 3 not in [x for points in ax.collections for x, _ in points.get_offsets()]
    assert "Q" in [text.get_text() for text in ax.texts]


def test_the_regions_lie_under_their_rows():
    ax = Figure().subplots()
    knn.plot(PEOPLE, k=1, ax=ax)
    (image,) = ax.images
    (left, right, bottom, top), pixels = image.get_extent(), image.get_array()
    for points in ax.collections:
        for x, y in points.get_offsets():
            shares = np.array([(top - y) / (top - bottom), (x - left) / (right - left)])
            row, column = (shares * len(pixels)).astype(int)
            assert list(pixels[row, column, :3]) == list(points.get_facecolor()[0, :3])


def test_tune_draws_its_errors_by_k():
    ax = Figure().subplots()
    scores = knn.tune(PEOPLE, ax=ax).to_frame()
    drawn = [line.get_xydata() for line in ax.lines if len(line.get_xdata()) == len(scores)]
    assert any(np.allclose(spots, (100 * scores.error).reset_index()) for spots in drawn)


# Untrusted


class Untrusted(HTMLParser):
    """What JupyterLab's sanitiser leaves to be read: it drops other tags, but keeps their text."""

    BLOCKS = ("div", "section", "p", "h2", "ul", "li", "pre", "figure", "figcaption", "td", "th")
    TAGS = (*BLOCKS, "span", "b", "bdi", "code", "img", "table", "thead", "tr")
    ATTRIBUTES = ("class", "style", "hidden", "src", "alt")

    def __init__(self, result):
        super().__init__()
        self.text, self.dropped, self.images, self.open = "", set(), [], []
        self.feed(result._repr_html_())
        self.text = " ".join(self.text.replace("−", "-").split())

    def handle_starttag(self, tag, attributes):
        if tag in self.TAGS:
            assert set(dict(attributes)) <= set(self.ATTRIBUTES)
        else:
            self.dropped.add(tag)
        if tag == "img":
            self.images.append(dict(attributes))
        else:
            self.open.append(tag == "style" or dict(attributes).get("hidden"))
        self.text += " ¦ " if tag in ("td", "th") else " " * (tag in self.BLOCKS)

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_data(self, text):
        self.text += "" if any(self.open) else text


def test_untrusted_the_answer_comes_first_and_the_working_is_still_true():
    page = Untrusted(knn.explain("fitness"))
    assert page.text.startswith("Prediction: ● Fit, with 2 of 3 votes 1 The question")
    assert "= √((163 - 160)^2 + (64 - 60)^2) = √(3^2 + 4^2) = √(9 + 16) = √25 = 5" in page.text
    assert "{" not in page.text
    assert all(tag == "style" or tag.startswith("m") for tag in page.dropped)
    assert page.images[0]["src"].startswith("data:image/svg+xml;base64,")
    assert "Height" in page.images[0]["alt"]


@pytest.mark.parametrize(
    "keywords",
    [
        {"scale": "minmax", "weights": "distance"},
        {"scale": "zscore", "weights": "distance-squared"},
        {"metric": "cosine"},
        {"p": 1.5},
        {"p": 3, "weights": "gaussian"},
    ],
)
def test_untrusted_each_sum_can_still_be_worked_out(keywords):
    text = Untrusted(knn.explain("sprint", digits=6, **keywords)).text
    sums = re.findall(r"(?<=[=≈] )([-+×/^√()\d. ]+) [=≈] (-?[\d.]+)(?![\d.]*( [-+×/]|[/^]))", text)
    assert len(sums) >= 2
    for working, result, _ in sums:
        python = re.sub(r"√([\d.]+)", r"√(\1)", working).replace("×", "*").replace("^", "**")
        value = eval(python.replace("√", "root"), {"root": np.sqrt})
        assert value == pytest.approx(float(result), rel=1e-3, abs=1e-5), working


def test_a_worksheets_answers_do_not_come_first():
    assert Untrusted(knn.practice(count=1, seed=7)).text.startswith("Name")
