import math
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from knn_cli.practice.exercises import USUAL_TURN, Theme
from knn_cli.practice.invention import Level, Plan, invent


def by_hand(working, k, scaled=False):
    """The distances and the k nearest targets, in plain floats."""
    dataset = working.dataset
    *points, query = [[float(v) for v in p] for p in (*map(dataset.point, range(6)), working.query)]
    spans = [max(column) - min(column) if scaled else 1 for column in zip(*points, strict=True)]
    distances = [
        math.hypot(*((a - b) / s for a, b, s in zip(p, query, spans, strict=True))) for p in points
    ]
    return distances, [
        dataset.target[row] for row in sorted(range(6), key=distances.__getitem__)[:k]
    ]


@pytest.mark.parametrize("level", Level)
@pytest.mark.parametrize("topic", USUAL_TURN)
def test_an_exercise_shows_its_topic_and_its_key_is_right(topic, level):
    for seed in range(20):
        answers = []
        for part in invent(Plan(topic, level), Random(seed), seed).parts:
            distances, targets = by_hand(part, part.method.k, scaled=part.method.scale != "none")
            assert len({round(distance, 2) for distance in distances}) == 6
            if level is Level.EASY and part.method.scale == "none":
                assert all(math.isclose(distance, round(distance)) for distance in distances)
            assert all(value > 0 for row in range(6) for value in part.dataset.point(row))
            tally = Counter(targets).most_common()
            assert topic is Theme.REGRESSION or ([n for _, n in tally] == [2, 2]) == (
                topic is Theme.TIE
            )
            answers.append(sum(targets) / 3 if topic is Theme.REGRESSION else tally[0][0])
            assert part.decision.prediction == answers[-1]
        assert len(set(answers)) == (2 if topic in (Theme.K, Theme.UNITS) else 1)


def test_the_key_is_what_explain_gives(knn):
    for exercise in knn("practice --level hard --count 10 --seed 1 --format json").json[
        "exercises"
    ]:
        table = "\n".join(
            ",".join(map(str, row)) for row in [exercise["columns"], *exercise["rows"]]
        )
        for part in exercise["parts"]:
            query = ",".join(map(str, exercise["query"]))
            task = "regression" if part["votes"] is None else "classification"
            explained = knn(
                f"explain --query {query} --k {part['k']} --scale {part['scale']} "
                f"--task {task} --format json",
                table,
            ).json
            assert (explained["prediction"], explained["ranking"]) == (
                part["prediction"],
                part["ranking"],
            )


def test_the_same_seed_gives_the_same_bytes(knn):
    for name, seed in (("a", 7), ("b", 7), ("c", 8)):
        knn(f"practice --seed {seed} -o {name}.html")
    a, b, c = (Path(f"{name}.html").read_text(encoding="utf-8") for name in "abc")
    assert a == b != c
    assert "Seed 7." in a


def test_versions_differ_and_the_key_can_be_kept_apart(knn):
    exercises = knn("practice --seed 1 --count 1 --versions 30 --format json").json["exercises"]
    assert len({str(exercise["rows"]) for exercise in exercises}) == 30
    knn("practice --seed 1 -o sheet.md --key key.md")
    assert "Prediction" not in Path("sheet.md").read_text(encoding="utf-8")
    assert "Prediction" in Path("key.md").read_text(encoding="utf-8")


def test_an_exercise_from_a_users_table_hides_its_query(knn):
    exercise = knn("practice fitness --count 1 --seed 2 --format json").json["exercises"][0]
    assert len(exercise["rows"]) == 5
    assert exercise["query"] not in [row[1:3] for row in exercise["rows"]]
