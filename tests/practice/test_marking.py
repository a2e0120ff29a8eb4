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
from knn_cli.practice import marking
from knn_cli.practice.attempt import Attempt, Standard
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
    attempt = Attempt({0: read_written(f"{number:.4f}")})
    slip = mark(working, attempt, Standard(stated_places=3)).distances[0].slip
    return slip and slip.kind


@pytest.mark.parametrize("seed", range(25))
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


@pytest.mark.parametrize("seed", range(25))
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


@pytest.mark.parametrize("seed", range(60))
def test_right_working_is_never_marked_wrong(seed):
    draw = random.Random(seed)
    power = draw.choice((1, 2))
    metric = {1: METRICS["manhattan"], 2: METRICS["euclidean"]}[power]
    points, query, working = table(
        seed, metric=metric, weights=draw.choice([*WEIGHTINGS.values()][:3])
    )
    totals = [
        sum(
            abs(Fraction(str(a)) - Fraction(str(b))) ** power for a, b in zip(p, query, strict=True)
        )
        for p in points
    ]
    values = totals if draw.random() < 0.3 or power == 1 else map(math.sqrt, totals)

    def as_written(value):
        places = draw.randrange(0 if value >= 100 else 1 if value >= 1 else 3, 5)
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
    statuses = [knn(f"check --query 0,0 --k 1 --answer {letter}", tied).status for letter in "ABCD"]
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


def slips_in(result):
    return [slip["kind"] for slip in result.json["slips"]]


@pytest.mark.parametrize(
    ("point", "written", "kind"),
    [
        ("1,1", "1.4", None),
        ("1,1", "sqrt(2)", None),
        ("1,1", "1", "too-coarse"),
        ("10,3", "10", "too-coarse"),  # Leaving out y gives 10 as well.
        ("10,3", "10.4", None),
        ("10,0.1", "10", None),  # 10.00, without its zeros.
        ("0.3,0.3", "0.4", "too-coarse"),
        ("0.3,0.3", "0.42", None),
        ("0.03,0.03", "0.04", "too-coarse"),
        ("100,70", "122", None),
        ("1000,700", "1200", None),
        ("120,35", "120", "dropped-term"),  # 125 cut short, but more likely y left out.
    ],
)
def test_a_value_needs_two_digits_and_a_decimal_place(knn, point, written, kind):
    rows = f"x,y,label\n{point},a\n5000,5000,b\n"
    result = knn(f"check --query 0,0 --k 1 --distances P1={written} --format json", rows)
    assert slips_in(result) == ([kind] if kind else [])


@pytest.mark.parametrize(
    ("distances", "kinds"),
    [
        ("7,14,17,21,23,28", ["other-metric"] * 6),
        ("7,10,13,15,17,20", ["not-squared"]),
        ("5,10,12,7.94,17,20", ["dropped-term", "negative-square"]),
        ("17,10,13,15,5,20", ["other-row"] * 2),
        ("20,10,13,15,17,20", ["unknown"]),  # P6 is too far down the table to be misread.
        ("7,11.31,14.14,18.73,19.19,20", ["unknown"] * 5),  # So the 7 is chance.
        ("4,13,18,19,14,22", ["unknown"] * 6),
    ],
)
def test_the_whole_attempt_is_explained_before_any_one_value(knn, distances, kinds):
    assert slips_in(knn(f"check fitness --distances {distances} --format json")) == kinds


def test_guesses_are_seldom_given_a_story():
    draw, named = random.Random(1), 0
    for seed in range(30):
        working = table(seed)[2]
        guesses = {row: read_written(str(draw.randrange(100, 1200) / 10)) for row in range(6)}
        kinds = {wrong.slip.kind for wrong in mark(working, Attempt(guesses)).slips}
        named += kinds != {"unknown"}
    assert named == 0


def test_manhattan_working_is_not_taken_for_squared_distances(knn):
    counts = "a,b,c,label\n3,0,0,x\n1,1,0,y\n1,1,1,x\n0,1,1,y\n"
    line = "check --query 0,0,0 --format json --distances"
    assert knn(f"{line} 9,2,3,2", counts).json["conventions"] == ["squared-distances"]
    assert slips_in(knn(f"{line} 3,2,3,2", counts)) == ["other-metric"] * 3


# Distances 1, 2 and 4, so the weights 1/d are 1, 0.5 and 0.25.
WEIGHED = "x,y,label\n1,10.5,a\n2,20,b\n4,60,b\n9,0,a\n"


@pytest.mark.parametrize(
    ("answer", "verdict", "kind"),
    [
        ("20.29", "right", None),
        ("20", "wrong", "too-coarse"),
        ("35.5", "wrong", "not-divided"),
        ("11.83", "wrong", "divided-by-k"),
        ("30.17", "wrong", "unweighted"),
        ("14.67", "wrong", "other-weights"),
        ("21.39", "wrong", "early-rounding"),  # (10.5 + 0.5 × 20 + 0.3 × 60) / 1.8
        ("25.1", "wrong", None),
    ],
)
def test_slips_in_a_weighted_mean_are_named(knn, answer, verdict, kind):
    line = "check --query 0 --features x --target y --weights distance --format json"
    result = knn(f"{line} --answer {answer}", WEIGHED).json
    assert (result["answer"], result["answer_slip"]) == (verdict, kind)


@pytest.mark.parametrize(
    ("options", "kind"),
    [("--weights distance --answer b", "unweighted"), ("--answer a", None), ("--answer b", None)],
)
def test_a_vote_is_unweighted_only_where_weights_were_asked_for(knn, options, kind):
    line = f"check --query 0 --features x --target label {options} --format json"
    assert knn(line, WEIGHED).json["answer_slip"] == kind


@pytest.mark.parametrize(
    "working",
    [
        "--neighbours 'p3, p2 and p1'",
        "--neighbours '{P1 & P2 & P3}'",
        "--neighbours '1 2 3.'",
        "--neighbours '(a) P1, (b) P2 (c) P3'",
        "--distances '5 10 13 15 17 20'",
        "--distances '[5,0, 10,0, 13,0, 15, 17 and 20]'",
        "--distances '5;10;13,0;15;17;20'",
        "--distances 'P1: 5, P2: 10'",
        "--distances 'P1=5,0 P2=10'",
        "--distances 'd(P1, Q) = 5, d(Q,P2)=10, D(p3) = 13'",
        "--distances 5,-,13,?,17,20",
        "--distances 'P1 5, P2 10,0 and P3 13'",
        "--distances 'P1 - 5; P2-10'",
        "--distances 'd(P1, Q) = √25 = 5, d(P2,Q) = √(36 + 64) = 10'",
        "--distances '5\N{FULLWIDTH COMMA}10\N{FULLWIDTH COMMA}13, 15, 17, 20'",
        "--neighbours 'P1 (5), P2 = 10, P3: 13'",
        "--answer '\"Fit\"'",
    ],
)
def test_lists_are_read_as_people_write_them(knn, working):
    assert knn(f"check fitness {working}").status == 0


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (str(100 / 3), 0),
        ("33.333333343333336", 1),
        ("(24 + 41 + 35) / 3 = 33.33", 0),
        ("33.33 tomatoes", 0),
        ("33.3...", 0),
        ("33.33 thousand", 2),
        ("33.33 or 35", 2),
    ],
)
def test_a_mean_may_be_pasted_or_come_with_its_working(knn, answer, status):
    table = "x,y\n1,24\n2,41\n3,35\n9,50\n"
    line = f"check - --task regression --query 0 --answer '{answer}'"
    assert knn(line, table).status == status


@pytest.mark.parametrize("distances", ["P1=5, P9=10", "P1 5 P9=10", "P1 5, P1 5", "P9 5, P1 5"])
def test_a_doubtful_list_gets_no_verdict(knn, distances):
    assert knn(f"check fitness --distances '{distances}'").status == 2


def test_a_hyphen_answers_for_a_printed_minus_sign(knn):
    signs = "x,label\n1,−\n2,−\n3,+\n9,+\n"
    assert knn("check --query 0 --answer=-", signs).status == 0
    assert knn("check --query 0 --answer +", signs).status == 1


def test_a_value_that_is_only_rounded_too_far_is_not_called_wrong(knn):
    shown = knn("check --query 0,0 --k 1 --distances 0.04", "x,y,label\n0.03,0.03,a\n").words
    assert "rounded too much" in shown
    assert "Keep more digits" in shown


def weighed(knn, table, weights, answer):
    line = f"check --query 0 --task regression --weights {weights} --format json --answer {answer}"
    result = knn(line, table).json
    return result["answer"], result["answer_slip"]


def test_each_weight_times_its_target_may_be_rounded(knn):
    # (0.952 + 1.108 + 0.934) / (0.069 + 0.071 + 0.058), where the true mean is 15.118.
    table = "x,y\n14.422,13.8\n14,15.6\n17.263,16.1\n30,1\n"
    assert weighed(knn, table, "distance", "15.121") == ("right", None)


def test_a_large_mean_is_not_right_for_being_near(knn):
    table = "x,y\n1,7000\n2,14000\n4,21000\n9,0\n"  # 19250 / 1.75 = 11000
    assert weighed(knn, table, "distance", "11001.5") == ("wrong", None)


@pytest.mark.parametrize(
    ("far", "answer", "kind"),
    [
        (40, "36.67", "unweighted"),  # Each 1/d² is 0.001 to three places.
        (50, "15.00", "early-rounding"),  # The last is 0.000.
    ],
)
def test_weights_that_round_away_are_not_right(knn, far, answer, kind):
    table = f"x,y\n27,10\n30,20\n{far},80\n99,0\n"
    assert weighed(knn, table, "distance-squared", answer) == ("wrong", kind)


def test_the_nearest_target_is_not_put_down_to_gaussian_weights(knn):
    table = "x,y\n5,10.5\n10,20\n14,80\n99,0\n"
    assert weighed(knn, table, "distance", "10.5") == ("wrong", None)


def test_rounding_is_not_both_faulted_and_forgiven(knn):
    table = "a,b,c\n25,40,n\n35,60,n\n45,80,y\n20,20,n\n52,18,y\n40,62,y\n"
    line = "check --query 33,52 --scale minmax --format json --distances"
    result = knn(f"{line} 0.320,0.143,0.583,0.662,0.807,0.264", table).json
    assert {slip["kind"] for slip in result["slips"]} == {"early-rounding"}
    assert result["conventions"] == []


@pytest.mark.parametrize(
    "working",
    [
        "--neighbours 'Ann Lee #1, Ed and Ann Lee #3'",
        "--distances 'Ann Lee #1=1, Ann Lee #3=3'",
        "--distances 'Ann Lee #1 1, Ann Lee #3 3'",
        "--answer '■ A-'",
        "--answer 'grade A−'",
    ],
)
def test_what_a_sheet_prints_may_be_copied(knn, working):
    table = "Name,x,Grade\nAnn Lee,1,A-\nEd,2,A-\nAnn Lee,3,A\nBo,9,A+\nCy,8,A\n"
    assert knn(f"check --query 0 --id Name {working}", table).status == 0


def test_rows_that_share_a_place_share_a_rounded_weight(knn):
    table = "x,y\n3,10\n6,20\n7,300\n-7,500\n"
    mean = (0.333 * 10 + 0.167 * 20 + 0.0715 * 800) / (0.333 + 0.167 + 0.143)
    assert weighed(knn, table, "distance", f"{mean:.3f}") == ("right", None)


def test_a_large_tie_is_not_voted_on_again_for_every_pick(knn, monkeypatch):
    votes, among = [], marking._among
    monkeypatch.setattr(marking, "_among", lambda *given: votes.append(1) or among(*given))
    table = "x,y\n" + "".join(f"{row // 100},{row}.5\n" for row in range(400))
    assert knn("check --query 0 --task regression --k 250 --answer 1.5", table).status == 1
    assert 0 < len(votes) < 20


@pytest.mark.parametrize(
    "named",
    [
        "P1 (Fit), P2 (Fit), P3 (Unfit)",
        "P1 Fit, P2 Fit, P3 Unfit",
        "P1 - Fit; P2 - Fit; P3 - Unfit",
        "1. P1 2. P2 3. P3",
        "4: P1, 5: P2, 6: P3",
        "P1, P2, P3 (k=3)",
        "The 3 nearest are P1, P2 and P3",
        "Student 1, Student 2, Student 3",
    ],
)
def test_neighbours_may_come_with_remarks(knn, named):
    assert knn(f"check fitness --neighbours '{named}'").status == 0


@pytest.mark.parametrize("named", ["P1, P2, not P3", "P3: 2 Fit, 1 Unfit", "P1 - 2, P3 - 1"])
def test_a_remark_that_could_change_the_meaning_is_not_passed_over(knn, named):
    assert knn(f"check fitness --neighbours '{named}'").status == 2


def test_a_count_is_not_a_neighbour(knn):
    assert knn("check fitness --neighbours 'The nearest 3: P1, P2'").status == 1


@pytest.mark.parametrize(
    ("named", "status"),
    [("The nearest are A, B, C", 0), ("Point A, Point B, Point C", 0), ("C - A", 2)],
)
def test_rows_may_be_named_like_classes(knn, named, status):
    table = "Point,x,y,Class\nA,1,1,A\nB,2,2,B\nC,5,5,A\nD,6,6,B\n"
    assert knn(f"check --query 0,0 --neighbours '{named}'", table).status == status


@pytest.mark.parametrize("distances", ["5,10,13,15,17,20,0", "P1=5, P2=10, Q=0"])
def test_the_query_may_be_given_its_own_distance(knn, distances):
    assert knn(f"check fitness --distances '{distances}'").status == 0
    assert knn(f"check fitness --distances '{distances[:-1]}7'").status == 2
    assert knn("check fitness --distances 5,10,13,15,17,20,0,0").status == 2


def test_rows_that_are_numbered_can_be_named_as_explain_names_them(knn):
    table = "No.,x,y,label\n1,3,4,a\n2,1,3,b\n3,0,2,a\n"
    line = "check --query 0,0 --distances 'd(2, Q) = √10 = 3.16, d(1, Q) = 5'"
    assert knn(line, table).status == 0


def test_one_number_for_every_row_is_no_slip(knn):
    slips = knn("check fitness --distances 13,13,13,13,13,13 --format json").json["slips"]
    assert {slip["kind"] for slip in slips} == {"unknown"}


def test_scaling_that_was_not_asked_for_is_named(knn):
    # Height spans 21 and Weight 24, so P1 is at √((3/21)² + (4/24)²).
    slips = knn("check fitness --distances P1=0.22,P2=0.44,P3=0.55 --format json").json["slips"]
    assert {slip["kind"] for slip in slips} == {"other-scale"}


def test_a_rounded_answer_is_shown_beside_the_true_one(knn):
    table = "Area,Price\n50,$200\n60,$250\n80,$310\n100,$400\n"
    assert (
        "right. The correct answer is ≈ 253.333"
        in knn("check --query 65 --answer $250", table).words
    )
