import math
import random
import statistics
from fractions import Fraction

import pytest

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import work_out
from knn_cli.metrics.catalogue import METRICS
from knn_cli.practice.attempt import Attempt
from knn_cli.practice.marking import mark
from knn_cli.practice.replies import read_written
from knn_cli.scales import SCALES
from knn_cli.weightings import WEIGHTINGS

TIED = "x,label\n1,a\n2,b\n-2,b\n2,a\n9,b\n"


def table(seed, **method):
    draw = random.Random(seed)
    *points, query = [[draw.randrange(10, 990) / 10 for _ in range(3)] for _ in range(7)]
    columns = tuple(column_of(f"f{n}", [Fraction(str(p[n])) for p in points]) for n in range(3))
    dataset = Dataset(columns, column_of("label", list("ababab")), range(1, 7))
    return (
        points,
        query,
        work_out(dataset, tuple(Fraction(str(v)) for v in query), Method(**method)),
    )


def kind_of(working, number):
    slip = (
        mark(working, Attempt({0: read_written(f"{number:.4f}")}), shortcuts=False)
        .distances[0]
        .slip
    )
    return slip and slip.kind


@pytest.mark.parametrize("seed", range(100))
def test_each_slip_is_named(seed):
    points, query, working = table(seed)
    gaps = [a - b for a, b in zip(points[0], query, strict=True)]
    slips = {
        "no-root": sum(gap**2 for gap in gaps),
        "dropped-term": math.hypot(*gaps[1:]),
        "not-squared": sum(map(abs, gaps)),
        "negative-square": math.sqrt(abs(sum(gap * abs(gap) for gap in gaps))),
        "doubled": math.sqrt(sum(2 * abs(gap) for gap in gaps)),
        "other-row": math.dist(points[3], query),
        "unknown": math.hypot(*gaps) + 0.4321,
    }
    real = {kind: n for kind, n in slips.items() if abs(n - math.hypot(*gaps)) > 0.001}
    assert {kind: kind_of(working, number) for kind, number in real.items()} == {
        kind: kind for kind in real
    }


@pytest.mark.parametrize("seed", range(100))
def test_each_slip_in_scaling_is_named(seed):
    points, query, working = table(seed, scale=SCALES["zscore"])

    def z(point, deviation=statistics.pstdev):
        columns = zip(point, zip(*points, strict=True), strict=True)
        return [(value - statistics.mean(column)) / deviation(column) for value, column in columns]

    slips = {
        "unscaled": math.dist(points[0], query),
        "unscaled-query": math.dist(z(points[0]), query),
        "other-sd": math.dist(z(points[0], statistics.stdev), z(query, statistics.stdev)),
        "early-rounding": math.dist(*([round(v, 1) for v in z(p)] for p in (points[0], query))),
    }
    real = {
        kind: n for kind, n in slips.items() if abs(n - math.dist(z(points[0]), z(query))) > 0.003
    }
    assert {kind: kind_of(working, number) for kind, number in real.items()} == {
        kind: kind for kind in real
    }


@pytest.mark.parametrize("seed", range(200))
def test_right_working_is_never_marked_wrong(seed):
    draw = random.Random(seed)
    power = draw.choice((1, 2))
    metric = {1: METRICS["manhattan"], 2: METRICS["euclidean"]}[power]
    points, query, working = table(
        seed, metric=metric, weights=draw.choice([*[*WEIGHTINGS.values()][:3]])
    )
    totals = [
        sum(
            abs(Fraction(str(a)) - Fraction(str(b))) ** power for a, b in zip(p, query, strict=True)
        )
        for p in points
    ]
    values = totals if draw.random() < 0.3 or power == 1 else map(math.sqrt, totals)

    def as_written(value):
        places = draw.randrange(value < 1, 5)
        steps = int(value * 10**places + draw.choice((0, Fraction(1, 2))))
        return read_written(f"{steps / 10**places:.{places}f}")

    nearest = frozenset(sorted(range(6), key=totals.__getitem__)[:3])
    attempt = Attempt(
        dict(enumerate(map(as_written, values))), nearest, working.decision.prediction
    )
    assert mark(working, attempt).first_wrong_step is None


def test_later_steps_get_credit_for_following_from_a_slip(knn):
    line = "check fitness --distances 5,100,13,150,17,20 --neighbours P1,P3,P5 --answer Unfit"
    result = knn(f"{line} --format json")
    assert (result.status, result.json["neighbours"], result.json["answer"]) == (
        1,
        "follows",
        "follows",
    )
    assert "The first wrong step is the distance to P2. What you did after" in knn(line).words


@pytest.mark.parametrize(
    ("working", "conventions"),
    [
        ("--k 3 --neighbours P1,P2,P3 --answer b", ["ties-first"]),
        ("--k 3 --neighbours P1,P3,P4 --answer a", ["own-pick-of-tied-rows"]),
        ("--k 4 --answer b", ["other-tied-class"]),
        ("--k 3 --neighbours 'P1 P2 P3 P4' --answer A", ["ties-share"]),
        ("--k 2 --answer b", ["ties-first", "other-tied-class"]),
        ("--k 4 --answer tie", []),
    ],
)
def test_another_tie_rule_is_accepted_and_named(knn, working, conventions):
    result = knn(f"check --query 0 {working} --format json", TIED).json
    assert (result["correct"], result["conventions"]) == (True, conventions)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("fitness --distances P2=100,P3=169", 0),
        ("fitness --distances P1=5,P2=100", 1),
        ("flowers --distances 'P1=0,42; p2 = sqrt(0.03)'", 0),
        ("flowers --distances P1=0.43", 1),
        ("fitness --neighbours P1,P2", 1),
        ("sprint --answer 14.2", 0),
        ("sprint --answer 14.3", 1),
        ("sprint --answer 42.6/3", 0),
        ("fitness --answer tie", 1),
        ("fitness --k 6 --answer 'not a tie'", 2),
        ("flowers --answer 'Iris Setosa'", 0),
        ("fitness --answer 'not fit'", 2),
        ("fitness --query 170,74 --distances 'P6=2√2,P3=5,39'", 0),
        ("fitness --query 170,74 --k 1 --distances P5=2,P6=2 --neighbours P6", 1),
        ("fitness --scale minmax --distances P6=1,P1=0", 1),
        ("fitness --scale zscore --distances P3=1.592", 0),
        ("flowers --distances 0.173,0.424,3.558,4.080,4.106,5.222", 0),
        ("fitness --metric hamming --query 163,60 --distances P1=0.5,P2=1", 0),
    ],
)
def test_the_exit_status_says_right_or_wrong(knn, line, status):
    assert knn(f"check {line}").status == status


def test_a_lucky_answer_gets_no_follow_through_credit(knn):
    shown = knn("check fitness --distances 5,10,13,15,1,2 --answer Fit").words
    assert "doesn't follow from your own working" in shown
    assert "right for your own numbers" not in shown


def test_any_pick_among_tied_rows_may_give_the_answer(knn):
    tied = "x,y,label\n1,0,A\n0,1,B\n-1,0,B\n0,-1,C\n3,3,D\n"
    statuses = [knn(f"check --query 0,0 --k 1 --answer {one}", tied).status for one in "ABCD"]
    assert statuses == [0, 0, 0, 1]


def test_the_wrong_metric_is_not_taken_for_the_wrong_row(knn):
    result = knn("check fitness --metric manhattan --distances 5,-14,13,15,17,20 --format json")
    assert [slip["kind"] for slip in result.json["slips"]] == [
        "other-metric",
        "kept-sign",
        *["other-metric"] * 4,
    ]


@pytest.mark.parametrize(
    ("options", "kind"),
    [("--answer 42.6", "not-divided"), ("--weights distance --answer 14.20", "unweighted")],
)
def test_slips_in_a_mean_are_named(knn, options, kind):
    assert knn(f"check sprint {options} --format json").json["answer_slip"] == kind
