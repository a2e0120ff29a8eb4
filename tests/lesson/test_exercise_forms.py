"""The working for each way that an exercise is set. Each expected line was worked out by hand."""

import re

import pytest
from rich.cells import cell_len

VISITS = "Name,A,B,C,Buys\nV1,yes,yes,no,Yes\nV2,no,no,no,No\nV3,yes,no,yes,No\n"
RATINGS = "Name,A,B,C,D\nU1,1,2,6,4\nU2,5,4,0,1\nU3,2,5,5,3\n"
MIXED = "Name,Pay,Team,Class\nA,10,red,X\nB,50,blue,Y\nC,?,red,Y\n"
GAPS = "Name,x,y,z,Class\nA,1,,4,X\nB,2,2,2,Y\nC,,7,,Y\n"
SIZES = "Name,Size,Age,Class\nA,S,3,X\nB,L,5,Y\nC,M,9,Y\n"
MATRIX = ",A,B,C,Class\nA,0,2,7,X\nB,2,0,4,X\nC,7,4,0,Y\n"
SIGNS = "x,y\n1,+\n3,-\n9,-\n"

CASES = [
    (VISITS, "--query yes,no,no --metric jaccard", "d(V1, Q) = 1 - 1 / 2 = 0.5"),
    (VISITS, "--query no,no,no --metric jaccard", "V2 │ 0 │ 0 │ 0 │ 0 │ 0 │ 1 │ 0"),
    (RATINGS, "--query 1,2,3 --task regression --metric correlation", "p = (-2, -1, 3)"),
    (RATINGS, "--query 1,2,3 --task regression --metric correlation", "5 / (√14 × √2) ≈ 0.945"),
    (MIXED, "--query 20,red --metric gower", "Pay │ 50 - 10 = 40"),
    (MIXED, "--query 20,red --metric gower", "0.25 / 2 = 0.125"),
    (MIXED, "--query 20,red --metric gower --feature-weights Pay=3", "3.25 / 4 = 0.8125"),
    (MIXED, "--query 20,red --metric gower --scale-by Pay=0..100", "Pay │ 100 - 0 = 100"),
    (GAPS, "--query 0,0,0 --missing skip", "√(3/2 × (1 + 16)) = √25.5 ≈ 5.050"),
    (GAPS, "--query 0,0,0 --missing skip --metric manhattan", "3/2 × 5 = 7.5"),
    (GAPS, "--query 0,?,0 --missing skip", "there is no distance for C"),
    (SIZES, "--query M,4 --order Size=S,M,L", "count S = 1, M = 2, L = 3"),
    (SIZES, "--query M,4 --order Size=S,M,L", "√((1 - 2)² + (3 - 4)²)"),
    (SIZES, "--query M,4 --order Size=S,M,L --scale minmax", "Q's Size = (2 - 1) / 2 = 0.5"),
    (SIZES, "--query M,4 --scale-by Age=2", "Q's Age = 4 / 2 = 2"),
    (SIZES, "--query M,4 --scale-by Age=0..10", "Q's Age = (4 - 0) / 10 = 0.4"),
    (SIZES, "--query M,4 --feature-weights Age=3", "√(1² + 3 × (-1)²) = √(1 + 3) = √4 = 2"),
    (SIZES, "--query M,4 --weights gaussian --bandwidth 2", "exp(-2 / 8) ≈ 0.779"),
    (MATRIX, "--query C --k 1", "C is actually Y, so the prediction is wrong."),
    (SIGNS, "--query 2 --k 2", '"+" and "-" have 1 each'),
]


@pytest.mark.parametrize(("table", "options", "working"), CASES)
def test_the_working_is_shown(knn, table, options, working):
    assert working in knn(f"explain {options}", table, columns=120).words


@pytest.mark.parametrize(("table", "options"), dict.fromkeys(case[:2] for case in CASES))
@pytest.mark.parametrize("columns", [40, 80])
def test_the_working_fits_the_screen_in_ascii(knn, table, options, columns):
    shown = knn(f"explain {options} --ascii", table, columns=columns).out
    assert "Prediction" in shown
    assert shown.isascii()
    assert max(map(cell_len, shown.splitlines())) <= columns


def test_several_values_of_k_share_one_set_of_distances(knn):
    shown = knn("explain fitness --k 1,3,6").words
    assert shown.count("Distance to every row") == 1
    assert re.findall(r"with (\d of \d) vote", shown) == ["1 of 1", "2 of 3", "3 of 6"]


def test_several_queries_end_with_all_their_answers(knn):
    answers = knn("explain fitness --query 160,60 --query P3").words.partition("The answers")[2]
    assert re.search(r"P1, P2 and P3 │ ● Fit .* P5, P6 and P1 │ ▲ Unfit │ ▲ Unfit │ right", answers)


def test_a_hidden_rows_error_is_told(knn):
    assert (
        "so the prediction is 5 too low"
        in knn("explain --query P1 --k 1", "x,y\n1,9.5\n2,4.5\n").words
    )


@pytest.mark.parametrize(
    ("table", "options", "reason"),
    [
        (SIZES, "--query M,4 --metric jaccard", "Size"),
        (VISITS, "--query 2,0,0 --metric jaccard", "2|query"),
        (RATINGS, "--query 2,2,2 --task regression --metric correlation", "the same value"),
        (RATINGS, "--query 1,2,3 --task regression --metric cosine --feature-weights A=2", "term"),
        (SIZES, "--query M,4 --weights similarity", "such as cosine"),
        (SIZES, "--query M,4 --scale-by Size=2", "Size is text"),
        (SIZES, "--query M,4 --feature-weights Size=0,Age=0", "weight of 0"),
        (MATRIX, "--query C --scale zscore", "no features to scale"),
    ],
)
def test_a_senseless_combination_is_refused_with_its_reason(knn, table, options, reason):
    refused = knn(f"explain {options}", table)
    assert refused.status == 2
    assert re.search(reason, refused.words)
