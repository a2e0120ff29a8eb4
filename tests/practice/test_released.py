"""What earlier releases gave: class.json is from 0.3.0, the rest from 0.1.0. Never remake them."""

import json
import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
SEEDS = json.loads((RELEASED / "seeds.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("options", SEEDS)
def test_a_seed_keeps_its_exercises(knn, options):
    shutil.copy(RELEASED / "own.csv", ".")
    exercises = knn(f"practice {options} --format json").json["exercises"]
    assert [
        [
            exercise["version"],
            exercise["topic"],
            exercise["rows"],
            exercise["query"],
            [part["prediction"] for part in exercise["parts"]],
        ]
        for exercise in exercises
    ] == SEEDS[options]


@pytest.mark.parametrize("name", ["invented.json", "own.json"])
def test_a_released_key_opens_and_its_own_solutions_get_full_marks(knn, name):
    shutil.copy(RELEASED / name, "key.json")
    sheets = {}
    for exercise in json.loads(Path("key.json").read_text(encoding="utf-8"))["exercises"]:
        sheets.setdefault(exercise["version"], []).append(exercise["parts"][-1])
    letters = {2: "b", 4: "b"} if name == "invented.json" else {}
    rows = []
    for version, parts in sheets.items():
        rows.append({"version": version})
        for number, part in enumerate(parts, start=1):
            label = f"{number}{letters.get(number, '')}"
            distances = (f"{ranked['name']}={ranked['distance']:.3f}" for ranked in part["ranking"])
            if label != "2b":
                rows[-1][f"{label} distances"] = " ".join(distances)
            rows[-1][f"{label} neighbours"] = " ".join(f"#{row}" for row in part["neighbours"])
            answer = part["prediction"]
            rows[-1][f"{label} answer"] = answer if part["votes"] else f"{answer:.2f}"
    table = "\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)])
    marked = knn("mark key.json - --format json", table).json["students"]
    assert [student["mark"] for student in marked] == [len(rows[0]) - 1] * len(rows)
    assert all(part["correct"] for student in marked for part in student["parts"])


def test_a_class_key_without_ids_is_marked_and_its_gradebook_says_what_is_missing(knn):
    shutil.copy(RELEASED / "class.json", "key.json")
    first = json.loads(Path("key.json").read_text(encoding="utf-8"))["exercises"][0]
    answers = f"name,1 answer\nAnn Lee,{first['parts'][0]['prediction']}\n"
    assert "has only names" in knn("mark key.json - --gradebook week.csv", answers).words
    assert Path("week.csv").read_text() == 'Student,KNN week\n"Lee, Ann",1\nBo Ray,\n'
    assert "no ids or emails" in knn("mark key.json -", "email,1 answer\na@b.example,x\n").words


def test_a_seed_keeps_each_students_exercises(set_class):
    roster = 'Student,ID\n  Points Possible,\n"Lee, Ann",007\nBo Ray,012\n"Student, Test",099\n'
    released = json.loads((RELEASED / "class.json").read_text(encoding="utf-8"))
    assert set_class(roster, "--count 1 --seed 30")["exercises"] == released["exercises"]
