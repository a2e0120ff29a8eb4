"""What release 0.1.0 gave. The files in released/ were written by it, and must never be remade."""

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
