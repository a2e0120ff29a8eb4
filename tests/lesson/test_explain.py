import re
from itertools import product

import pytest
from rich.cells import cell_len

from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import SCALES
from knn_cli.weightings import WEIGHTINGS

IRIS_LESSON = "0.18 0.03 12.66 16.86 27.27 16.65 0.424 0.173 3.558 4.106 5.222 4.080"


def numbers_in(text):
    return set(re.findall(r"\d+(?:\.\d+)?", text))


def test_the_first_row_is_substituted_in_full(knn):
    shown = knn("explain fitness --query 160,60 --k 3")
    assert "√((163 - 160)² + (64 - 60)²) = √(3² + 4²) = √(9 + 16) = √25 = 5" in shown.out
    assert shown.out.endswith("Prediction: ● Fit, with 2 of 3 votes\n")


@pytest.mark.parametrize("columns", [30, 40, 60, 80, 200])
def test_the_iris_lessons_figures_survive_any_width(knn, columns):
    shown = knn("explain flowers", columns=columns).out
    assert numbers_in(IRIS_LESSON) <= numbers_in(shown)
    assert max(map(cell_len, shown.splitlines())) <= columns


def test_a_class_with_no_votes_is_in_the_tally(knn):
    assert re.search(r"Virginica +│ nobody +│ +│ +0", knn("explain flowers").out)


def test_thirty_features_lose_no_digit(knn):
    header = ",".join(f"f{n}" for n in range(30))
    rows = "".join(",".join([f"{1000 + row}.0625"] * 30) + ",a\n" for row in range(3))
    shown = knn(
        f"explain --query {','.join(['0'] * 30)}", f"{header},label\n{rows}", columns=40
    ).out
    # 1001.0625² is 1002126.12890625, and thirty of them add up to 30063783.8671875.
    assert {"1002126.12890625", "30063783.8671875"} <= numbers_in(shown)
    assert max(map(cell_len, shown.splitlines())) <= 40


@pytest.mark.parametrize(
    ("options", "working"),
    [
        ("--metric manhattan", "= |163 - 160| + |64 - 60| = |3| + |4| = 3 + 4 = 7"),
        ("--metric chebyshev", "= max(|3|, |4|) = max(3, 4) = 4"),
        ("--metric minkowski --p 3", "= (27 + 64)^(1/3) = 91^(1/3) ≈ 4.498"),
        ("--metric hamming", "= diff(163, 160) + diff(64, 60) = 1 + 1 = 2"),
        ("--metric cosine", "= 163 × 160 + 64 × 60 = 26080 + 3840 = 29920"),
        ("--scale minmax", "Q's Height = (160 - 151) / 21 ≈ 0.429"),
        ("--weights distance", "1/5 = 0.2"),
        ("--weights distance-squared", "1/10² = 0.01"),
    ],
)
def test_each_method_shows_its_own_working(knn, options, working):
    assert working in knn(f"explain fitness {options}").words


def test_regression_writes_out_the_mean(knn):
    assert "= (13.8 + 13.2 + 15.6) / 3 = 42.6 / 3 = 14.2" in knn("explain sprint").words


def test_a_distance_tie_names_the_rows_and_the_other_rules(knn):
    shown = knn("explain --query 0 --k 1", "x,label\n1,b\n-1,a\n5,a\n").words
    assert "P1 and P2 are equally far away (1)" in shown
    assert re.search(r"--ties first.*: ▲ b\..*--ties all.*: ● a", shown)
    assert "the data can't decide" in shown


def test_an_odd_k_is_suggested_only_where_it_helps(knn):
    assert "An odd k, such as 5" in knn("explain fitness --k 6").words
    three_way = knn("explain --query 0 --k 3", "x,label\n1,a\n2,b\n3,c\n").words
    assert "Vote tie" in three_way
    assert "odd k" not in three_way


def test_the_units_check_appears_only_when_one_feature_dominates(knn):
    assert "the answer changes to ▲ Gymnastics" in knn("explain units-grams").words
    assert "Units check" not in knn("explain units-kg").words
    assert "Units check" not in knn("explain fitness --metric chebyshev").words
    assert "Units check" not in knn("explain units-grams --scale minmax").words


def test_a_constant_column_is_named(knn):
    shown = knn("explain --query 1,9 --scale zscore", "x,flat,label\n1,7,a\n2,7,b\n").words
    assert "scaled to 0: flat" in shown


def test_a_large_table_says_what_is_left_out(knn):
    assert (
        "All 150 distances were computed. Here are the nearest 3; 147"
        in knn("explain iris --rows 3").words
    )
    assert len(knn("explain iris --rows all --format json").json["ranking"]) == 150


def test_a_table_with_no_target_is_only_ranked(knn):
    result = knn("explain --query 0,0 --k 1 --format json", "x,y\n3,4\n6,8\n").json
    assert (result["prediction"], result["votes"], result["neighbours"]) == (None, None, [1])
    assert knn("explain --query 0,0 --k 1", "x,y\n3,4\n6,8\n").out.endswith("Nearest: P1\n")


def test_the_boundary_is_drawn_only_when_every_feature_is(knn):
    assert "dotted diamond" in knn("explain fitness --metric manhattan").words
    assert "dotted" not in knn("explain iris --axes 3,4").words


def test_a_crowded_query_gets_a_close_up_with_every_label(knn):
    picture = (
        knn("explain fitness --query 170,74").out.partition("Close-up")[2].partition("Vote")[0]
    )
    assert all(label in picture for label in ("P5", "2.236", "P6", "2.828", "P3", "5.385"))


def test_a_picture_that_would_be_flat_is_stretched_and_says_so(knn):
    assert "Siblings axis is stretched" in knn("explain income").words


@pytest.mark.parametrize(("metric", "scale"), list(product([*METRICS][:6], SCALES.values())))
def test_ascii_is_ascii_for_every_method(knn, metric, scale):
    for table, weights in zip(
        ("fitness", "sprint", "flowers"), [*WEIGHTINGS.values()][:3], strict=True
    ):
        shown = knn(
            f"explain {table} --metric {metric} --scale {scale} --weights {weights} --ascii"
        )
        assert "Prediction" in shown.out
        assert shown.out.isascii()


@pytest.mark.parametrize(
    ("line", "working"),
    [
        ("150,45 158,50 --digits 2", "√(8² + 5²) = √(64 + 25) = √89 ≈ 9.43"),
        ("0,0,0 3,4,5 --p 3", "216^(1/3) = 6"),
        ("150 158", "|158 - 150| = |8| = 8"),
        ("-1,-2 2,2", "√((2 - (-1))² + (2 - (-2))²)"),
        ("red,1 blue,1 --metric hamming", "= 1 + 0 = 1"),
    ],
)
def test_one_distance_is_worked_out(knn, line, working):
    assert working in knn(f"distance {line}").words


@pytest.mark.parametrize(
    ("options", "table"),
    [
        (
            "--query 0.002,14 --scale zscore",
            "0.0011,11,1.5\n0.0034,12,2.5\n0.0023,17,9\n0.0049,9,4",
        ),
        ("--query 0,0 --weights distance", "1,1,250000\n0,3,410000\n3,2,390000\n9,9,500000"),
        ("--query 160,60 --weights distance --metric cosine", "163,64,1.5\n154,52,2\n165,72,7"),
    ],
)
def test_each_printed_division_can_be_redone_from_its_printed_numbers(knn, options, table):
    shown = knn(f"explain {options}", f"x,y,target\n{table}", columns=300).out
    lines = re.findall(
        r"[=≈│] (\([\d.]+ - [\d.]+\) / [\d.]+|[\d.]+ ?/ ?[\d.]+) ≈ +(-?[\d.]+)", shown
    )
    assert lines
    for division, result in lines:
        assert abs(eval(division) - float(result)) <= 10 ** -len(result.partition(".")[2])


def test_a_small_mean_keeps_its_digits(knn):
    assert (
        "Prediction: ≈ 0.00163"
        in knn("explain --query 0", "x,y\n1,0.0012\n2,0.0024\n3,0.0013\n").out
    )


def test_neighbours_beyond_the_rows_asked_for_are_still_told_apart(knn):
    shown = knn(
        "explain --query 0,0 --rows 1", "x,y,label\n100,0.1,a\n100,0.2,a\n100,0.3,b\n"
    ).words
    assert "≈ 100.0002" in shown


def test_weights_drop_no_neighbour_when_nothing_votes(knn):
    result = knn("explain --query 1,1 --k 2 --weights distance --format json", "x,y\n1,1\n2,2\n")
    assert result.json["neighbours"] == [1, 2]


def test_a_forms_questions_are_quoted_and_each_note_has_a_line(knn):
    form = "Timestamp,How long do you sleep?,Early riser?\n" + "".join(
        f"2026/10/01 9:00:0{hours},{hours}.5,{answer}\n"
        for hours, answer in enumerate(["No", "No", "Yes", "yes", "Yes"], 4)
    )
    lines = knn("explain --query 7", form).out.splitlines()
    assert lines[1].startswith('Predict "Early riser?" for Q')
    assert '• Feature: "How long do you sleep?".' in lines
    assert '• The target is "Early riser?", because it is the last column.' in lines
