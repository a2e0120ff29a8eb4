import random

import pytest

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.experiments.units import lopsided_ranges


def dominant(*columns):
    features = tuple(column_of(f"x{place}", values) for place, values in enumerate(columns))
    ranges = lopsided_ranges(Dataset(features, None, range(len(columns[0]))), Method())
    return ranges and ranges.dominant.name


def test_the_shares_come_from_the_ranges_whatever_the_query(knn):
    # Penguins' four ranges, read from the table.
    squares = [27.5**2, 8.4**2, 59**2, 3600**2]
    for query in ("47,18,195,3700", "1,1,1,4200"):
        check = knn(f"explain penguins --query {query} --format json").json["units_check"]
        assert [*check["shares"].values()] == pytest.approx([s / sum(squares) for s in squares])


def test_the_lesson_shows_its_sums(knn):
    assert "400000 to 900000 │ 500000² = 250000000000" in knn("explain income").words
    assert "0 to 3 │ 3 │" in knn("explain income --metric manhattan").words


@pytest.mark.parametrize("rows", [4, 6, 50])
@pytest.mark.parametrize("far", [99999, -99999])
def test_one_far_value_does_not_set_it_off(rows, far):
    even = [*range(rows)]
    assert dominant([far, *even[1:]], even) is None
    assert dominant([far, *[5] * (rows - 1)], even) is None


def test_a_few_far_values_among_many_do_not_set_it_off():
    assert dominant([9999] * 4 + [*range(96)], [*range(100)]) is None


def test_a_far_value_does_not_excuse_a_feature_that_dominates_anyway():
    assert dominant([*range(8)], [10**9, *range(1000, 8000, 1000)]) == "x1"


def test_a_rare_yes_can_be_drowned_out_but_a_constant_cannot():
    pay = [*range(0, 10000, 100)]
    assert dominant(pay, [1] * 3 + [0] * 97) == "x0"
    assert dominant(pay, [7] * 100) is None


def test_a_gap_is_not_a_zero():
    assert dominant([None, 1000, 1001, 1002, 1003], [0, 1, 2, 3, 4]) is None


@pytest.mark.parametrize(("stretch", "far", "warns"), [(1, 99999, False), (100, 50, True)])
def test_a_large_table_is_judged_alike(knn, stretch, far, warns):
    draw = random.Random(0).randint
    rows = "".join(
        f"{draw(0, 99) * stretch}.5,{draw(0, 99)},{'ab'[n % 2]}\n" for n in range(60_000)
    )
    record = knn("explain --query 5,5 --format json", f"x,y,label\n{far},1,a\n{rows}").json
    assert bool(record["units_check"]) is warns


@pytest.mark.parametrize(
    "option",
    ["--scale zscore", "--metric cosine", "--scale-by Income=9", "--feature-weights Income=2"],
)
def test_it_leaves_a_chosen_balance_alone(knn, option):
    assert knn(f"explain income {option} --format json").json["units_check"] is None


def test_the_warning_reaches_predict_and_tune(knn):
    finding = (
        "Income drowns out Siblings: it runs from 400000 to 900000, and Siblings only from 0 to 3."
    )
    predicted = knn("predict income -", "Income,Siblings\n600000,3\n")
    assert f"{finding} Try --scale minmax." in predicted.words
    assert "drowns" not in predicted.out
    tuned = knn("tune income --scale none --k-max 3").words
    assert f"{finding} Try scaling them: knn tune income --k-max 3 --scale minmax" in tuned
