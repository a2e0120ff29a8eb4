import math

import pytest

from knn_cli.cli import homework


@pytest.fixture
def sit(knn, monkeypatch):
    """Takes a quiz with these replies, and gives what was shown."""

    def run(options, replies):
        waiting = iter(replies)
        monkeypatch.setattr(homework, "has_keyboard", lambda **_: True)
        monkeypatch.setattr(homework, "ask", lambda _: next(waiting, "q"))
        return knn(f"practice {options}").words

    return run


def two_places(number):
    return math.floor(number * 100 + 0.500001) / 100


@pytest.mark.parametrize("squares_too", [False, True])
@pytest.mark.parametrize("seed", range(1, 9))
def test_two_decimal_places_are_enough_all_the_way(knn, sit, seed, squares_too):
    options = f"--topic units --count 1 --seed {seed}"
    exercise = knn(f"practice {options} --format json").json["exercises"][0]
    rows = exercise["rows"]
    raw = [*(row[1:3] for row in rows), exercise["query"]]
    ends = [(min(column), max(column)) for column in zip(*raw[:-1], strict=True)]
    scaled = [
        [two_places((v - a) / (b - a)) for v, (a, b) in zip(p, ends, strict=True)] for p in raw
    ]
    shorten = two_places if squares_too else float
    replies = []
    for *points, query in (raw, scaled):
        squares = ([shorten((a - b) ** 2) for a, b in zip(p, query, strict=True)] for p in points)
        distances = [two_places(math.sqrt(sum(terms))) for terms in squares]
        nearest = sorted(range(6), key=distances.__getitem__)[:3]
        votes = [rows[row][-1] for row in nearest]
        names = "{}, {} and {}".format(*(rows[row][0].lower() for row in nearest))
        replies += [
            *(f"{distance:.2f}" for distance in distances),
            names,
            max(votes, key=votes.count),
        ]
    assert "16 of 16 right first time" in sit(options, replies)


def test_a_slip_gets_a_hint_and_nonsense_costs_no_try(sit):
    shown = sit("fitness --query 160,60", ["what", "25", "5", "10"])
    assert "the root is never taken" in shown
    assert "1 of 2 right first time, and 1 more after a hint" in shown


def test_a_tied_vote_has_to_be_settled(sit):
    replies = [*[""] * 7, "tie", "Unfit"]
    assert sit("fitness --query 160,60 --k 6", replies).count("Not quite") == 2


def test_leave_one_out_asks_for_each_row_and_then_the_score(knn, sit):
    options = "--topic leave-one-out --count 1 --seed 4"
    rows = knn(f"practice {options} --format json").json["exercises"][0]["rows"]
    nearest = [min((b for b in rows if b != a), key=lambda b: abs(b[1] - a[1])) for a in rows]
    score = sum(a[-1] == b[-1] for a, b in zip(rows, nearest, strict=True))
    replies = [*(cell for row in nearest for cell in (row[0], row[-1])), f"{score}/6"]
    assert "13 of 13 right first time" in sit(options, replies)


@pytest.mark.parametrize("plea", ["?", "help", "Hint"])
def test_asking_for_help_gives_the_method_and_costs_no_try(sit, plea):
    shown = sit("fitness --query 160,60", [plea, "5"])
    assert shown.count("square each difference") == 2
    assert "1 of 1 right first time." in shown


def test_the_distances_are_given_once_they_have_been_right_twice(knn, sit):
    options = "--topic classify --count 4 --seed 2"
    exercises = knn(f"practice {options} --format json").json["exercises"]
    sets = [[f"{math.dist(r[1:-1], it['query']):.2f}" for r in it["rows"]] for it in exercises]
    sets[0][0] = ""
    shown = sit(options, [reply for own in sets[:3] for reply in (*own, "", "")])
    before, after = shown.split("Exercise 4 of 4")
    assert "here they are" not in before
    assert f"here they are. D1: {float(sets[3][0]):g}," in after
