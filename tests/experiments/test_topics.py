import pytest

from knn_cli.lesson.learn.topics import find_topic, topics

# What each topic's command must print, for its claim to be true.
SHOWS = {
    "knn": ["Fit, with 2 of 3 votes"],
    "training-data": ["Student,Height,Weight,Category"],
    "test-data": ["hide each of the 6 rows"],
    "k": ["3 Fit, 3 Unfit │ ● Fit vote tie"],
    "neighbour": ["Fit │ nobody", "P5, P6, P3"],
    "distance": ["Distance: 8"],
    "euclidean-distance": ["√(8² + 5²)", "√89"],
    "feature": ["Features: Petal Length and Petal Width."],
    "classification": ["Virginica │ nobody", "Prediction: ● Setosa"],
    "majority-voting": ["Fit, with 3 of 5 votes"],
    "prediction": ["Setosa is firm"],
    "feature-scaling": ["Prediction: ▲ House"],
    "lazy-learner": ["All 150 distances were computed"],
    "hyperparameter": ["House changes"],
    "overfitting": ["k = 1 ", "k = 25 "],
    "underfitting": ["5 Gentoo │ ■ Gentoo", "Adelie changes"],
    "outlier": ["P107 │ 1 virginica", "versicolor changes"],
    "ties": ["have 3 each", "The nearest is P1"],
    "regression": ["Prediction: 14.2"],
    "model": ["Q = (155, 70)"],
    "bigger-k": ["Too large: k = 1", "That is underfitting"],
    "units": ["Weight(g) supplies >99.9%"],
    "best-k": ["Best k:"],
}


@pytest.mark.parametrize("topic", topics(), ids=lambda topic: topic.name)
def test_each_topics_command_shows_its_point(knn, topic):
    assert topic.command in knn(f"learn {topic.name}").out
    shown = knn(topic.command.removeprefix("knn "))
    assert [words for words in SHOWS[topic.name] if words not in shown.words] == []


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
        ("test", "test-data"),
    ],
)
def test_a_near_miss_finds_its_topic(typed, name):
    assert find_topic(typed).name == name


def test_units_shows_the_flip_and_its_cure(knn):
    shown = knn("learn units").words
    assert "1 │ d(B) ≈ 15.033 │ d(A) ≈ 1000.200" in shown
    assert "1 │ d(B) ≈ 0.939 │ d(B) ≈ 0.939" in shown
