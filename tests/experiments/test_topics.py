import re
from pathlib import Path

import pytest

from knn_cli.experiments.curse import add_noise, haystack
from knn_cli.lesson.learn import find_topic, topics
from knn_cli.metrics.catalogue import METRICS
from knn_cli.reading.source import bundled_tables

# What each topic's command must print, for its claim to be true.
SHOWS = {
    "knn": ["Fit, with 2 of 3 votes"],
    "training-set": ["Student,Height,Weight,Category"],
    "feature": ["Features: Petal Length and Petal Width."],
    "k": ["3 Fit, 3 Unfit │ ● Fit vote tie"],
    "neighbour": ["Fit │ nobody", "P5, P6, P3"],
    "majority-voting": ["Fit, with 3 of 5 votes"],
    "ties": ["have 3 each", "The nearest is P1"],
    "classification": ["Virginica │ nobody", "Prediction: ● Setosa"],
    "regression": ["Prediction: 14.2"],
    "prediction": ["Setosa is firm"],
    "weighted-voting": ["Fit, with a weight of"],
    "probability": ["Faulty, with 3 of 5 votes"],
    "lazy-learner": ["All 150 distances were computed"],
    "hyperparameter": ["House changes"],
    "distance": ["Distance: 8"],
    "euclidean-distance": ["√(8² + 5²)", "√89"],
    "manhattan-distance": ["3 + 4", "Distance: 7"],
    "chebyshev-distance": ["max(3, 4)", "Distance: 4"],
    "minkowski-distance": ["Distance: ≈ 4.498"],
    "cosine-distance": ["Distance: 0"],
    "hamming-distance": ["Distance: 3"],
    "jaccard-distance": ["1 - 2 / 5", "Distance: 0.6"],
    "correlation-distance": ["Distance: 0"],
    "gower-distance": ["Coat, Home, Age and Weight", "Fig"],
    "given-distances": ["nothing to work out", "1 │ Elm │ 9"],
    "feature-scaling": ["Prediction: ▲ House"],
    "text-features": ["1 │ Gus │ 0"],
    "imputation": ["Bo", "Jet", "(3 + 5) / 2", "Prediction: 4"],
    "outlier": ["P107 │ 1 virginica", "versicolor changes"],
    "dimensionality": ["noise20"],
    "decision-boundary": ["k = 1:", "k = 7:"],
    "voronoi-cell": ["Voronoi", "Fit"],
    "overfitting": ["0.0% wrong on the training rows but 27.3% wrong", "That is overfitting"],
    "underfitting": ["5 Gentoo │ ■ Gentoo", "Adelie changes"],
    "bias-and-variance": ["k = 1:", "k = 12:", "Sales"],
    "test-set": ["Pick 45 rows", "the other 105"],
    "cross-validation": ["test on each of the 6 rows", "2/6"],
    "training-error": ["1 │ 41/150 ≈ 27.3% │ 0/150", "Best k: 7"],
    "confusion-matrix": [
        "setosa │ 50 │ 0 │ 0",
        "versicolor │ 0 │",
        "virginica │ 0 │",
        "145 of 150",
    ],
    "imbalance": ["92.0% accurate, and finds 3 of those 10"],
    "model": ["Q = (155, 70)"],
    "bigger-k": ["Best k: 5", "k = 125 is too large, with 38.7% wrong", "has 38.7% wrong"],
    "units": ["Weight(g) drowns out", ">99.9%"],
    "best-k": ["Best k:"],
}


@pytest.mark.parametrize("topic", topics(), ids=lambda topic: topic.name)
def test_each_topics_command_shows_its_point(knn, topic):
    shown = knn(topic.command.removeprefix("knn "))
    assert shown.status == 0
    assert [words for words in SHOWS[topic.name] if words not in shown.words] == []


def test_a_topic_gives_its_command(knn):
    assert "knn tune motors" in knn("learn imbalance").out


@pytest.mark.parametrize("name", METRICS)
def test_each_metric_has_a_topic(name):
    assert find_topic(name).name.startswith(name)


def test_noise_closes_up_the_distances_and_spoils_the_accuracy():
    hazes = add_noise()
    ratios = [haze.farthest / haze.nearest for haze in hazes]
    accuracies = [haze.accuracy for haze in hazes]
    assert ratios == sorted(ratios, reverse=True)
    assert accuracies == sorted(accuracies, reverse=True)
    assert ratios[0] > 10 and ratios[-1] < 1.2
    assert accuracies[0] > 0.9 and accuracies[-1] < 0.65


def test_the_haystack_table_gives_the_demonstrations_figures(knn):
    made = haystack(20)
    lines = [",".join(map(str, [*made.point(row), made.target[row]])) for row in range(len(made))]
    assert knn("datasets haystack").out.splitlines()[1:] == lines
    shown = knn("learn dimensionality").words
    for noise, features in ((20, ""), (0, "--features x,y")):
        accuracy = knn(f"tune haystack --k 5 {features} --format json").json["scores"][0][
            "accuracy"
        ]
        assert re.search(rf" {noise} │ \d+ │ \d+ │ ≈ +[\d.]+ │ {accuracy:.1%}", shown)


def test_a_large_k_is_biased_at_both_ends_and_k_1_copies_each_day(knn):
    def predicted(k):
        return [
            row["prediction"]
            for row in knn(
                f"predict icecream - --k {k} --format json", "Temperature\n13\n37\n"
            ).json
        ]

    assert predicted(1) == [17, 122]
    cold, hot = predicted(12)
    assert cold > 48 and hot < 102


def test_an_odd_row_of_the_river_loses_its_island_as_k_grows(knn):
    scores = knn("tune river --k 1,7 --format json").json["scores"]
    assert [score["training_accuracy"] == 1 for score in scores] == [True, False]


@pytest.mark.parametrize("name", bundled_tables())
def test_each_bundled_table_runs_with_its_own_example(knn, name):
    assert knn(f"explain {name} --format json").json["k"] == bundled_tables()[name].k


def test_the_best_k_really_moves_with_the_scaling(knn):
    best = [
        knn(f"tune iris --scale {scale} --format json").json["best_k"]
        for scale in ("none", "zscore")
    ]
    assert best[0] != best[1]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("lazy", "lazy-learner"),
        ("K Value", "k"),
        ("Neighbor", "neighbour"),
        ("Euclidean Distance", "euclidean-distance"),
        ("overfiting", "overfitting"),
        ("scaling", "feature-scaling"),
        ("voting", "majority-voting"),
        ("test", "test-set"),
        ("weighted", "weighted-voting"),
        ("weights", "weighted-voting"),
        ("features", "feature"),
        ("training data", "training-set"),
        ("cross validation", "cross-validation"),
        ("curse of dimensionality", "dimensionality"),
        ("bias", "bias-and-variance"),
        ("Voronoi", "voronoi-cell"),
        ("confusion", "confusion-matrix"),
    ],
)
def test_a_near_miss_finds_its_topic(typed, name):
    assert find_topic(typed).name == name


@pytest.mark.parametrize(
    ("typed", "names"),
    [("train", ["training-set", "training-error"]), ("fitting", ["overfitting", "underfitting"])],
)
def test_a_word_that_fits_several_topics_lists_them(knn, typed, names):
    result = knn(f"learn {typed}")
    assert result.status == 2
    assert re.findall(r"knn learn (\S+)", result.err) == names


def test_a_topic_can_be_written_to_a_file(knn):
    knn("learn overfitting -o topic.md")
    assert "## Overfitting" in Path("topic.md").read_text(encoding="utf-8")


def test_units_shows_the_flip_and_its_cure(knn):
    shown = knn("learn units").words
    assert "1 │ d(B) ≈ 15.033 │ d(A) ≈ 1000.200" in shown
    assert "1 │ d(B) ≈ 0.939 │ d(B) ≈ 0.939" in shown
