import math
import random
from fractions import Fraction
from itertools import product

import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.measuring import UnmeasurableError
from knn_cli.core.method import Method, Ties
from knn_cli.core.working import work_out
from knn_cli.errors import InputError
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import MINMAX, NO_SCALING, SCALES
from knn_cli.weightings import UNIFORM, WEIGHTINGS, Gaussian


def value(cell):
    return cell if cell is None or isinstance(cell, str) else Fraction(str(cell))


def work(rows, query, **method):
    """The last cell of each row is its target."""
    *features, target = map(column_of, "abcdefgh", zip(*rows, strict=True))
    dataset = Dataset(tuple(features), target, range(1, len(rows) + 1))
    return work_out(dataset, tuple(map(value, query)), Method(**method))


def distances(working):
    return [
        ranked.measurement.distance for ranked in sorted(working.ranking, key=lambda r: r.row.index)
    ]


FITNESS = [
    (163, 64, "Fit"),
    (154, 52, "Fit"),
    (165, 72, "Unfit"),
    (151, 72, "Fit"),
    (168, 75, "Unfit"),
    (172, 76, "Unfit"),
]


def test_the_fitness_lesson_has_whole_distances():
    assert distances(work(FITNESS, (160, 60))) == [5, 10, 13, 15, 17, 20]


@pytest.mark.parametrize(("k", "fit", "unfit"), [(1, 1, 0), (3, 2, 1), (5, 3, 2), (6, 3, 3)])
def test_the_fitness_lessons_table_of_k(k, fit, unfit):
    decision = work(FITNESS, (160, 60), k=k).decision
    assert decision.votes == {"Fit": fit, "Unfit": unfit}
    assert (decision.prediction, decision.vote_tie) == ("Fit", k == 6)


def test_decimals_subtract_as_on_paper():
    measurement = work([(5.1, 3.5, "a")], (5.0, 3.1), k=1).ranking[0].measurement
    assert measurement.terms == (Fraction("0.01"), Fraction("0.16"))
    assert measurement.total == Fraction("0.17")


def test_squares_that_differ_in_the_fifteenth_digit_are_not_merged():
    working = work([(10**7, 2, "far"), (10**7, 1, "near")], (0, 0), k=1)
    assert (working.decision.prediction, working.decision.distance_tie) == ("near", False)


@pytest.mark.parametrize(
    ("ties", "votes"),
    [
        (Ties.SHARE, {"a": Fraction(4, 3), "b": Fraction(2, 3)}),
        (Ties.FIRST, {"a": 1, "b": 1}),
        (Ties.ALL, {"a": 2, "b": 2}),
    ],
)
def test_three_rows_tied_for_one_place(ties, votes):
    decision = work([(1, "a"), (2, "b"), (-2, "b"), (2, "a")], (0,), k=2, ties=ties).decision
    assert (decision.votes, decision.distance_tie) == (votes, True)


def test_a_tied_vote_goes_to_the_nearest_member_and_then_by_name():
    assert work([(2, "a"), (1, "b")], (0,), k=2).decision.prediction == "b"
    assert work([(1, "b"), (-1, "a")], (0,), k=2).decision.prediction == "a"


def test_a_half_ties_with_a_third_and_a_sixth():
    rows = [(2, "b"), (3, "a"), (6, "a")]
    decision = work(rows, (0,), k=3, weights=WEIGHTINGS["distance"]).decision
    assert (decision.vote_tie, decision.prediction) == (True, "b")


def test_irrational_weights_tie_too():
    # 1/√2 = 1/√18 + 1/√18 + 1/√18
    rows = [(1, 1, "b"), (3, 3, "a"), (-3, 3, "a"), (3, -3, "a")]
    assert work(rows, (0, 0), k=4, weights=WEIGHTINGS["distance"]).decision.vote_tie


def test_irrational_weights_can_cancel_in_a_mean():
    # 3/√2 - 9/√18 = 0
    working = work([(1, 1, 3), (3, 3, -9)], (0, 0), k=2, weights=WEIGHTINGS["distance"])
    assert working.decision.prediction == 0


def test_rows_at_distance_zero_vote_alone():
    rows = [(1, 10), (1, 20), (2, 99)]
    assert work(rows, (1,), k=3, weights=WEIGHTINGS["distance"]).decision.prediction == 15


def test_text_differs_by_one_and_a_constant_column_by_nothing():
    rows = [("red", 7, 0, "a"), ("blue", 7, 4, "b")]
    assert distances(work(rows, ("red", 99, 4), k=1, scale=MINMAX)) == [1, 1]


def test_sample_z_scores_divide_by_one_fewer():
    rows = [(0, "a"), (2, "a"), (4, "b")]
    assert distances(work(rows, (0,), scale=SCALES["zscore-sample"])) == [0, 1, 2]


def test_hamming_counts_mismatches():
    rows = [(1, "x", 5, "a"), (9, "y", 5, "b")]
    assert distances(work(rows, (1, "y", 6), k=1, metric=METRICS["hamming"])) == [2, 2]


def test_cosine_refuses_a_query_that_is_all_zero():
    with pytest.raises(UnmeasurableError):
        work(FITNESS, (0, 0), metric=METRICS["cosine"])


@pytest.mark.parametrize("k", [0, -1, 7])
def test_a_k_that_the_rows_cannot_fill_is_refused(k):
    with pytest.raises(InputError, match="from 1 to 6"):
        work(FITNESS, (160, 60), k=k)


def test_gaussian_weights_follow_their_formula():
    working = work([(4, 6), (7, 4), (0, 1)], (5,), k=2, weights=Gaussian(Fraction(2)))
    near, far = math.exp(-1 / 4), math.exp(-4 / 4)
    assert [float(neighbour.weight) for neighbour in working.neighbours] == pytest.approx(
        [near, far]
    )
    assert float(working.decision.prediction) == pytest.approx((6 * near + 4 * far) / (near + far))


@pytest.mark.parametrize("offset", [0, 10**6])
def test_a_vanishing_gaussian_weight_still_breaks_a_tie(offset):
    tied = [(offset + 1, "a"), (-offset - 1, "b")]
    beyond = [(offset + 5000, "b"), (offset + 6000, "a"), (offset + 6000, "a")]
    decision = work(tied + beyond, (0,), k=5, weights=Gaussian()).decision
    assert (decision.prediction, decision.vote_tie) == ("b", False)


def test_a_similarity_of_zero_or_less_has_no_vote():
    method = {"metric": METRICS["cosine"], "weights": WEIGHTINGS["similarity"], "k": 3}
    working = work([(3, 4, 10), (0, 1, 99), (-1, 0, 99)], (1, 0), **method)
    assert [neighbour.weight for neighbour in working.neighbours] == [Fraction(3, 5)]
    assert working.decision.prediction == 10


def test_neighbours_with_no_similarity_at_all_count_equally():
    method = {"metric": METRICS["cosine"], "weights": WEIGHTINGS["similarity"], "k": 2}
    assert work([(0, 1, 10), (-1, 0, 20)], (1, 0), **method).decision.prediction == 15


def test_a_row_with_nothing_in_common_is_passed_over():
    working = work([(None, 1, "a"), (9, 1, "b")], (0, None), k=2)
    assert [ranked.row.name for ranked in working.ranking] == ["P2"]
    with pytest.raises(UnmeasurableError, match="too little in common"):
        work([(None, 1, "a"), (None, 2, "b")], (0, None), k=1)


def test_an_irrational_feature_that_adds_nothing_splits_no_tie():
    rows = [(1, "x", "a"), (None, "x", "b"), (2, "y", "a"), (5, "y", "a")]
    method = {"metric": METRICS["chebyshev"], "feature_weights": (("b", Fraction(1, 3)),)}
    assert work(rows, (1, "z"), k=1, scale=SCALES["zscore"], **method).decision.distance_tie


def test_gaps_are_left_out_of_the_scaling():
    rows = [(10, 0, "a"), (None, 0, "a"), (30, 0, "b")]
    assert work(rows, (15, 0), scale=MINMAX).scaling[0].apply(Fraction(15)) == Fraction(1, 4)


SCALERS = {NO_SCALING: [], MINMAX: [MinMaxScaler()], SCALES["zscore"]: [StandardScaler()]}
LENGTHS = [METRICS[name] for name in ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine")]


@pytest.mark.parametrize(("metric", "scale"), list(product(LENGTHS, SCALERS)))
@pytest.mark.parametrize("weights", [UNIFORM, WEIGHTINGS["distance"]])
def test_agrees_with_scikit_learn_away_from_ties(metric, scale, weights):
    draw = random.Random(f"{metric}{scale}{weights}")
    *points, query = [[round(draw.uniform(-9, 9) * n, 4) for n in (1, 7, 30)] for _ in range(26)]
    settings = {"metric": str(metric), "weights": str(weights), "p": 3, "algorithm": "brute"}
    for model, targets in (
        (KNeighborsClassifier, [draw.choice("ab") for _ in points]),
        (KNeighborsRegressor, [draw.randrange(100) for _ in points]),
    ):
        pipeline = make_pipeline(*SCALERS[scale], model(5, **settings)).fit(points, targets)
        rows = [(*point, target) for point, target in zip(points, targets, strict=True)]
        ours = work(
            rows, query, k=5, metric=metric, scale=scale, weights=weights
        ).decision.prediction
        theirs = pipeline.predict([query])[0]
        assert ours == theirs if isinstance(ours, str) else math.isclose(ours, theirs)


def tie_heavy(seed):
    draw = random.Random(seed)
    rows = [(draw.randint(1, 4), draw.randint(1, 4), draw.choice("abc")) for _ in range(12)]
    method = {
        "k": draw.randint(1, 12),
        "metric": draw.choice(LENGTHS[:4]),
        "weights": draw.choice([*WEIGHTINGS.values()][:4]),
    }
    return draw, rows, (draw.randint(1, 4), draw.randint(1, 4)), method


@pytest.mark.parametrize("seed", range(60))
def test_the_order_of_rows_and_features_changes_nothing(seed):
    draw, rows, query, method = tie_heavy(seed)
    method["scale"] = draw.choice([*SCALES.values()])
    before = work(rows, query, **method).decision
    shuffled = [(y, x, label) for x, y, label in draw.sample(rows, len(rows))]
    after = work(shuffled, query[::-1], **method).decision
    assert (after.prediction, after.leaders) == (before.prediction, before.leaders)


@pytest.mark.parametrize("seed", range(60))
def test_a_change_of_unit_changes_nothing_once_scaled(seed):
    draw, rows, (x, y), method = tie_heavy(seed)
    method["scale"] = draw.choice([*SCALES.values()][1:])
    before = work(rows, (x, y), **method)
    after = work([(a, b * 1000 + 7, c) for a, b, c in rows], (x, y * 1000 + 7), **method)
    assert [(ranked.rank, ranked.row.index) for ranked in after.ranking] == [
        (ranked.rank, ranked.row.index) for ranked in before.ranking
    ]
    assert after.decision.prediction == before.decision.prediction


@pytest.mark.parametrize("seed", range(60))
def test_unweighted_votes_add_up_to_k(seed):
    _, rows, query, method = tie_heavy(seed)
    working = work(rows, query, **method | {"weights": UNIFORM})
    assert sum(working.decision.votes.values()) == working.votes_cast == method["k"]
