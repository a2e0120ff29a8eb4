import json
import math
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from knn_cli.metrics.catalogue import METRICS
from knn_cli.practice.exercises import USUAL_TURN, Theme
from knn_cli.practice.invention import Difficulty, Plan, invent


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


@pytest.mark.parametrize("level", Difficulty)
@pytest.mark.parametrize("topic", USUAL_TURN)
def test_an_exercise_shows_its_topic_and_its_key_is_right(topic, level):
    for seed in range(8):
        answers = []
        for part in invent(Plan(topic, level), Random(seed), seed).parts:
            distances, targets = by_hand(part, part.method.k, scaled=part.method.is_scaled)
            assert len({round(distance, 2) for distance in distances}) == 6
            if level is Difficulty.EASY and not part.method.is_scaled:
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
    assert "Answer:" not in Path("sheet.md").read_text(encoding="utf-8")
    assert "Answer:" in Path("key.md").read_text(encoding="utf-8")


def test_an_exercise_from_a_users_table_hides_its_query(knn):
    exercise = knn("practice fitness --count 1 --seed 2 --format json").json["exercises"][0]
    assert len(exercise["rows"]) == 5
    assert exercise["query"] not in [row[1:3] for row in exercise["rows"]]


@pytest.mark.parametrize(
    "options",
    [
        *(f"--metric {name}" for name in METRICS),
        "--k 1",
        "--k 9 --count 2",
        "--weights gaussian --count 3",
        "--weights similarity --metric jaccard",
        "--topic weights --weights distance-squared --k 5 --count 1",
    ],
)
def test_invented_exercises_take_a_method(knn, options):
    exercises = knn(f"practice --seed 1 {options} --format json").json["exercises"]
    words = options.split()
    asked = dict(zip(words[::2], words[1::2], strict=True))
    part = exercises[0]["parts"][-1]
    for name in {"k", "metric", "weights"} & {option[2:] for option in asked}:
        assert str(part[name]) == asked[f"--{name}"]
    assert not any(part["distance_tie"] for exercise in exercises for part in exercise["parts"])


def test_weights_change_the_answer_in_their_topic(knn):
    for exercise in knn("practice --topic weights --count 3 --seed 2 --format json").json[
        "exercises"
    ]:
        nearest = sorted(
            (math.dist(row[1:3], exercise["query"]), row[3]) for row in exercise["rows"]
        )[:3]
        (first, winner), (second, loser), (third, other) = nearest
        assert loser == other != winner
        assert 1 / first > 1 / second + 1 / third
        assert [part["prediction"] for part in exercise["parts"]] == [loser, winner]


@pytest.mark.parametrize("options", ["tie --k 3", "weights --k 1", "units --metric cosine"])
def test_a_topic_that_the_method_rules_out_is_refused(knn, options):
    result = knn(f"practice --topic {options}")
    assert (result.status, "doesn't suit" in result.words) == (2, True)


def test_a_sheet_with_its_key_apart_hides_a_seed_too_large_to_guess(knn):
    sheet = knn("practice --count 1 --key key.json").out
    seed = json.loads(Path("key.json").read_text(encoding="utf-8"))["seed"]
    assert seed > 10**14
    assert str(seed) not in sheet
    assert knn("practice --seed 5 --count 1 --key key.md --format json").json["seed"] is None


def test_a_small_table_says_how_few_exercises_it_gave(knn):
    line = "--count 1 --seed 1 --format json --versions 40"
    assert "only 6 different exercises among the 40" in knn(f"practice fitness {line}").words
    assert not knn(f"practice iris {line}").err


def test_a_classs_key_is_a_grid_unless_its_working_is_asked_for(knn):
    for name, worked in (("grid", ""), ("full", "--worked")):
        knn(f"practice --versions 3 --count 2 --seed 1 {worked} --key {name}.txt")
    grid, full = (Path(f"{name}.txt").read_text(encoding="utf-8") for name in ("grid", "full"))
    assert len(grid.splitlines()) < 30
    assert (grid.count("Key to exercise"), full.count("Key to exercise")) == (0, 6)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_five_exercises_fit_two_pages(knn):
    knn("practice --seed 1 -o sheet.tex --key key.json")
    run = ["pdflatex", "-interaction=nonstopmode", "sheet.tex"]
    log = subprocess.run(run, capture_output=True, text=True, errors="replace", check=True).stdout
    assert "(2 pages" in log
