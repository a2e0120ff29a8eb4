"""Each metric and option has slips of its own. The wrong numbers here are worked by hand."""

from fractions import Fraction
from math import sqrt

import pytest

from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Measurement, Metric

BITS = "name,a,b,c,d,e,f,g,label\nA,1,1,1,0,0,0,0,x\nB,0,0,0,1,1,1,1,y\nC,1,0,0,0,0,0,0,x\n"
RATED = "name,a,b,c,label\nA,1,2,6,x\nB,5,1,1,y\nC,2,2,3,x\n"
PEOPLE = "name,age,pay,town,label\nA,30,50,Ely,x\nB,20,10,Ayr,y\nC,60,90,Ely,x\n"
GAPS = "name,a,b,c,label\nA,4,?,7,x\nB,20,10,30,y\nC,9,9,9,x\n"
SIZES = "name,size,cost,label\nA,L,7,x\nB,S,30,y\nC,M,50,x\n"

# A table, the options, A's true distance, and what each slip makes of it.
CASES = [
    (
        BITS,
        "--query 1,1,0,1,1,0,0 --metric jaccard",
        3 / 5,
        {"similarity": 2 / 5, "zeros-counted": 3 / 7, "other-metric": 3},
    ),
    (
        RATED,
        "--query 2,4,3 --metric correlation",
        1 - 1 / sqrt(14 * 2),
        {"similarity": 1 / sqrt(28), "other-metric": 1 - 28 / sqrt(41 * 29), "not-divided": 1},
    ),
    (
        PEOPLE,
        "--query 24,20,Ayr --metric gower",
        (6 / 40 + 30 / 80 + 1) / 3,
        {"not-divided": 1.525, "similarity": 1 - 1.525 / 3, "unscaled": 37 / 3},
    ),
    (
        PEOPLE,
        "--query 24,20,Ayr --metric gower --feature-weights age=2",
        (12 / 40 + 30 / 80 + 1) / 4,
        {"weights-not-counted": 1.675 / 3, "no-feature-weights": 1.525 / 3},
    ),
    (
        PEOPLE,
        "--query 24,20 --features age,pay --scale-by age=2,pay=7.5",
        5,
        {"unscaled": sqrt(936), "other-scale": sqrt(0.15**2 + 0.375**2), "no-root": 25},
    ),
    (
        PEOPLE,
        "--query 24,20 --features age,pay --feature-weights age=3",
        sqrt(3 * 36 + 900),
        {"no-feature-weights": sqrt(936), "weight-in-power": sqrt(18**2 + 900)},
    ),
    (
        GAPS,
        "--query 1,2,3 --missing skip",
        sqrt(25 * 3 / 2),
        {"gaps-not-rescaled": 5, "gap-as-zero": sqrt(29)},
    ),
    (SIZES, "--query S,4 --order size=S,M,L", sqrt(4 + 9), {"order-ignored": sqrt(1 + 9)}),
    (PEOPLE, "--query B --features age,pay", sqrt(1700), {"no-root": 1700}),
]


def kinds(knn, rows, options, distances):
    line = f"check {options} --k 1 --distances {distances} --format json"
    return [slip["kind"] for slip in knn(line, rows).json["slips"]]


@pytest.mark.parametrize(("rows", "options", "true", "slips"), CASES)
def test_natural_slips_are_named_and_right_work_is_right(knn, rows, options, true, slips):
    assert kinds(knn, rows, options, f"A={true:.3f}") == []
    # A right value beside it shows that the slip is no shortcut used throughout.
    ranking = knn(f"explain {options} --k 1 --format json", rows).json["ranking"]
    beside = next(f"C={ranked['distance']:.4f}" for ranked in ranking if ranked["name"] == "C")
    found = {kind: kinds(knn, rows, options, f"A={n:.4f},{beside}") for kind, n in slips.items()}
    assert found == {kind: [kind] for kind in slips}
    for number in slips.values():
        shown = knn(f"check {options} --k 1 --distances A={number:.4f},{beside}", rows)
        assert "That is what you get if" in shown.words


def test_similarities_used_throughout_are_accepted(knn):
    line = "check --query 1,1,0,1,1,0,0 --metric jaccard --k 1 --distances 0.4,0.33,0.25"
    result = knn(f"{line} --neighbours A --answer x --format json", BITS).json
    assert (result["correct"], result["conventions"]) == (True, ["similarities"])


def test_given_distances_are_marked_on_the_choice_and_the_vote(knn):
    matrix = ",A,B,C,D,label\nA,0,1,4,2,x\nB,1,0,3,5,y\nC,4,3,0,6,x\nD,2,5,6,0,y\n"
    line = "check --query A --k 1 --format json"
    assert knn(f"{line} --distances 1,4,2 --neighbours B --answer y", matrix).json["correct"]
    assert knn(f"{line} --neighbours C --answer x", matrix).json["answer"] == "follows"


@pytest.mark.parametrize(
    ("weights", "right", "wrong"),
    [
        # Jaccard distances of 0.6 and 0.75, to targets of 10 and 36.
        ("similarity", (0.4 * 10 + 0.25 * 36) / 0.65, (0.6 * 10 + 0.75 * 36) / 1.35),
        ("gaussian", (0.8353 * 10 + 0.7548 * 36) / 1.5901, (10 / 0.6 + 36 / 0.75) / 3),
    ],
)
def test_means_with_other_weights(knn, weights, right, wrong):
    rows = "a,b,c,d,e,price\n1,1,1,0,0,10\n1,0,0,0,0,36\n0,0,1,0,0,99\n"
    line = f"check --query 1,1,0,1,1 --metric jaccard --weights {weights} --k 2 --task regression"
    results = [knn(f"{line} --answer {n:.2f} --format json", rows).json for n in (right, wrong)]
    assert [(result["correct"], result["answer_slip"]) for result in results] == [
        (True, None),
        (False, "other-weights"),
    ]


def test_a_metric_that_only_has_its_arithmetic_is_marked(knn, monkeypatch):
    class Canberra(Metric):
        name = "canberra"

        def between(self, pairs, scaling):
            terms = (abs(a - b) / (abs(a) + abs(b)) for a, b in (pair.scaled for pair in pairs))
            return Measurement(sum(terms, Fraction(0)))

    monkeypatch.setitem(METRICS, "canberra", Canberra())
    found = [
        kinds(knn, RATED, "--query 2,4,4 --metric canberra", f"A={number:.3f}")
        for number in (1 / 3 + 1 / 3 + 1 / 5, 1 / 3 + 1 / 3, 3, 0.777)
    ]
    assert found == [[], ["dropped-term"], ["other-metric"], ["unknown"]]
