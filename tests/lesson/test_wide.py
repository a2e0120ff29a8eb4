"""Tables with more features than fit across the page, held to NumPy and SciPy."""

import re

import numpy as np
import pytest
from rich.cells import cell_len
from scipy.spatial import distance
from sklearn.datasets import load_diabetes, load_wine

WINE = load_wine()
NUMBER = r"-?\d+(?:\.\d+)?"


def csv(x, y, names=None):
    names = names or [f"f{place}" for place in range(len(x[0]))]
    lines = [[*names, "target"], *([*row, label] for row, label in zip(x, y, strict=True))]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def wine(rows=slice(None, None, 4)):
    return csv(WINE.data[rows].tolist(), WINE.target_names[WINE.target[rows]])


def step(shown, title):
    return re.search(rf"^\d+  [^\n]*{title}.*?(?=^\d+  |\Z)", shown.out, re.M | re.S)[0]


def lines_of(text):
    """The numbers on each feature's line, by the feature's place."""
    found = re.findall(r"^ *f(\d+) (.*)$", text, re.M)
    return {int(place): [*map(float, re.findall(NUMBER, rest))] for place, rest in found}


def test_each_line_of_the_nearest_row_can_be_redone_from_its_printed_numbers(knn):
    shown = knn("explain --query P1 --scale zscore", wine())
    working, known = step(shown, "Distance to every row"), WINE.data[::4][1:]
    lines = lines_of(working)
    assert [*lines] == [*range(13)]
    for place, (query, row, sd, difference, term) in lines.items():
        assert query == WINE.data[0][place]
        assert sd == pytest.approx(known[:, place].std(), rel=0.01)
        assert difference == pytest.approx((row - query) / sd, abs=0.001)
        assert term == pytest.approx(difference**2, abs=0.003)
    nearest = distance.cdist(WINE.data[:1], known, "seuclidean", V=known.var(axis=0)).min()
    assert f"√{nearest**2:.3f} ≈ {nearest:.3f}" in working


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def centred(rows):
    return rows - rows.mean(axis=-1, keepdims=True)


PARTS = {
    "euclidean": lambda p, q: (p - q) ** 2,
    "manhattan": lambda p, q: abs(p - q),
    "chebyshev": lambda p, q: abs(p - q) * (abs(p - q) == abs(p - q).max(axis=1, keepdims=True)),
    "cosine": lambda p, q: (unit(p) - unit(q)) ** 2 / 2,
    "correlation": lambda p, q: (unit(centred(p)) - unit(centred(q))) ** 2 / 2,
}


@pytest.mark.parametrize("metric", PARTS)
def test_the_largest_shares_of_the_neighbours_distances_come_first(knn, metric):
    x = WINE.data[::4]
    query, known = np.split((x - x[1:].mean(axis=0)) / x[1:].std(axis=0), [1])
    distances = distance.cdist(query, known, metric.replace("manhattan", "cityblock"))[0]
    nearest = np.argsort(distances)[:3]
    parts = PARTS[metric](known[nearest], query)
    assert parts.sum(axis=1) ** (0.5 if metric == "euclidean" else 1) == pytest.approx(
        distances[nearest]
    )
    shares = 100 * parts.sum(axis=0) / parts.sum()

    shown = knn(f"explain --query P1 --scale zscore --metric {metric}", wine())
    lines = lines_of(step(shown, "beside its neighbours"))
    assert [*lines] == [*np.argsort(-shares)[: len(lines)]]
    assert shares[[*lines]].sum() > 50
    for place, (share, *values) in lines.items():
        assert share == pytest.approx(shares[place], abs=0.051)
        assert values == [x[0][place], *x[1:][nearest, place]]


def test_of_very_many_features_the_rest_are_added_up_in_one_line(knn):
    table = csv([[*range(60)], [100] * 60], "ab")
    command = f"explain --query {','.join(['0'] * 60)} --k 1 --metric manhattan"
    shown = knn(command, table)
    assert [*lines_of(step(shown, "Distance to every row"))] == [*range(59, 39, -1)]
    assert re.search(rf"40 others[ │]+{sum(range(40))}\n", shown.out)
    assert re.search(rf"Sum[ │]+{sum(range(60))}\n", shown.out)
    assert len(lines_of(step(knn(f"{command} --rows all", table), "Distance to every"))) == 60


def test_rows_gives_the_terms_of_more_rows(knn):
    assert "value's term" not in knn("explain --query P1", wine()).out
    assert "value's term" in knn("explain --query P1 --rows 4", wine()).out


def test_the_question_lists_no_bare_numbers(knn):
    assert "14.23" not in step(knn("explain --query P1", wine()), "The question")


@pytest.mark.parametrize("features", [2, 10])
@pytest.mark.parametrize(
    "options", ["", "--scale minmax", "--scale zscore --metric cosine", "--metric gower"]
)
def test_long_inputs_are_rounded_but_not_in_json(knn, features, options):
    x = load_diabetes().data[:30, -features:]
    table = csv(x.tolist(), np.sqrt(np.arange(30) + 0.5).tolist())
    shown = knn(f"explain --query P1 {options}", table).out
    assert f"{x[0][-1]:.5f}"[:-1] in shown
    assert not re.search(r"[1-9]\d{8}", shown)
    assert knn(f"explain --query P1 {options} --format json", table).json["query"] == [*x[0]]


def test_rounding_an_input_hides_no_difference(knn):
    table = "x,y,target\n51.5073509123,0,a\n51.5073581234,0,b\n12.123456789,9,b\n"
    shown = knn("explain --query 51.5073521987,0 --k 1", table).words
    assert "(51.5073509 - 51.5073522)" in shown


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize(
    "options",
    [
        "--metric gower",
        "--metric hamming --missing skip --k 9",
        "--missing skip --scale minmax --feature-weights f1=2 --query P3 --k 1,3",
    ],
)
def test_gaps_and_text_run_down_the_page_too(knn, options, columns):
    x = [
        [row % 3, row * 2, "red" if row % 2 else "blue", *range(row, row + 5)] for row in range(20)
    ]
    x[0][4] = x[1][5] = ""
    shown = knn(f"explain --query P1 {options}", csv(x, "ab" * 10), columns=columns)
    assert "beside its neighbours" in shown.out
    assert max(map(cell_len, shown.out.splitlines())) <= columns


def test_a_neighbour_that_equals_the_query_has_no_shares(knn):
    shown = knn("explain --query 1,2,3,4,5,6,7 --k 1", csv([range(1, 8), range(7)], "ab"))
    assert "No feature stands out" in shown.out


def test_the_units_check_lists_only_the_widest_features(knn):
    check = step(knn("explain --query P1", wine()), "Units check")
    assert next(iter(lines_of(check))) == 12
    assert "7 others" in check


@pytest.mark.parametrize("format", ["markdown", "latex", "html"])
def test_on_paper_a_feature_keeps_its_whole_line(knn, format):
    names = [f"a_rather_long_name_{place:02}" for place in range(13)]
    table = csv(WINE.data[::4].tolist(), WINE.target[::4], names)
    shown = knn(f"explain --query P1 --scale zscore --format {format} --no-plot", table).out
    assert len(re.findall(r"\bSum\b", shown)) == 1
