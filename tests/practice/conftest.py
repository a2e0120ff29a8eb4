"""An invented student, who works a key's exercises in plain floats and may make one slip."""

import csv
import json
import math
from collections import Counter
from pathlib import Path

import pytest

WAYS = {
    None: lambda gaps: math.hypot(*gaps),
    "no-root": lambda gaps: sum(gap**2 for gap in gaps),
    "dropped-term": lambda gaps: math.hypot(*gaps[1:]),
    "other-metric": lambda gaps: sum(map(abs, gaps)),
    "negative-square": lambda gaps: math.sqrt(abs(sum(gap * abs(gap) for gap in gaps))),
    "doubled": lambda gaps: math.sqrt(sum(2 * abs(gap) for gap in gaps)),
}


def _work(exercise, part, slip):
    """The cells for one part, with scaled values carried to two places as the sheet allows."""
    names = [row[0] for row in exercise["rows"]]
    *points, query = [*(row[1:-1] for row in exercise["rows"]), exercise["query"]]
    if part["scale"] == "minmax" and slip != "unscaled":
        ends = [(min(column), max(column)) for column in zip(*points, strict=True)]
        *points, query = [
            [
                math.floor((v - a) / (b - a) * 100 + 0.500001) / 100
                for v, (a, b) in zip(p, ends, strict=True)
            ]
            for p in (*points, query)
        ]
    measure = WAYS.get(slip, WAYS[None])
    distances = [round(measure([a - b for a, b in zip(p, query, strict=True)]), 2) for p in points]
    nearest = sorted(range(len(names)), key=distances.__getitem__)[: part["k"]]
    targets = [exercise["rows"][row][-1] for row in nearest]
    if isinstance(targets[0], str):
        answer = Counter(targets).most_common(1)[0][0]
    else:
        answer = round(sum(targets) / (1 if slip == "not-divided" else len(targets)), 2)
    return {
        "distances": ", ".join(f"{distance:g}" for distance in distances),
        "neighbours": " ".join(names[row] for row in nearest),
        "answer": answer,
    }


@pytest.fixture
def set_class(knn):
    def run(roster, options="--count 1"):
        Path("roster.csv").write_text(roster, encoding="utf-8")
        result = knn(f"practice --class roster.csv -o hw {options}")
        assert result.status == 0, result.err
        return json.loads(Path("hw/key.json").read_text(encoding="utf-8"))

    return run


@pytest.fixture
def fill_in():
    def fill(key, blank, slip_of=lambda version: None):
        """Fills in the blank answer table at this path."""
        with Path(blank).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        for version, row in enumerate(rows, start=1):
            own = [exercise for exercise in key["exercises"] if exercise["version"] == version]
            for number, exercise in enumerate(own, start=1):
                for letter, part in zip("ab", exercise["parts"], strict=False):
                    name = f"{number}{letter if len(exercise['parts']) > 1 else ''}"
                    for step, cell in _work(exercise, part, slip_of(version)).items():
                        if f"{name} {step}" in row:
                            row[f"{name} {step}"] = cell
        with Path(blank).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)

    return fill
