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
            one["version"],
            one["topic"],
            one["rows"],
            one["query"],
            [part["prediction"] for part in one["parts"]],
        ]
        for one in exercises
    ] == SEEDS[options]
