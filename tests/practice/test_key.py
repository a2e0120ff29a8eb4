import json
from pathlib import Path

import pytest

from knn_cli.api.common.key import read_key
from knn_cli.api.practice import draw

MIXED = """name,size,age,pay,town,label
A,S,30,50.5,Ely,x
B,L,20,10,Ayr,y
C,M,?,90,Ely,x
D,M,41,33,?,y
A,L,55,71,Ayr,x
F,S,28,64,Ely,y
G,S,37,12,Ayr,y
H,L,62,45,Ely,x
"""
BITS = "a,b,c,d,price\nyes,no,no,yes,3.5\nno,no,yes,yes,9\nyes,yes,no,no,4\nyes,yes,yes,no,7.25\n"
MATRIX = ",A,B,C,D,label\nA,0,1,4,2,x\nB,1,0,3,5,y\nC,4,3,0,6,x\nD,2,5,6,0,y\n"
COLUMN = "name,distance,label\nA,1.5,x\nB,3,y\nC,2,y\nD,7,x\n"


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (MIXED, {"metric": "gower", "weights": "similarity", "feature_weights": "age=1/3"}),
        (MIXED, {"order": ["size=S,M,L"], "missing": "skip", "scale": "zscore", "p": "1.5"}),
        (
            MIXED,
            {
                "scale_by": "age=7,pay=0..99",
                "bandwidth": "sqrt(2)",
                "ties": "all",
                "query": "B",
                "id": "name",
            },
        ),
        (MIXED, {"features": "age,pay", "metric": "cosine", "weights": "distance"}),
        (BITS, {"metric": "jaccard", "task": "regression", "k": 2}),
        (MATRIX, {"k": 2}),
        (COLUMN, {"metric": "given"}),
        (None, {"topic": "leave-one-out,weights", "metric": "correlation"}),
    ],
)
def test_the_key_alone_gives_the_same_working(knn, rows, options):
    data = rows and "table.csv"
    Path("table.csv").write_text(rows or "")
    homework = draw(data, count=3, seed=1, **options)
    homework.result().save("key.json")
    assert "Exercise 1" in homework.result().content("text")

    def workings(version):
        parts = [part for exercise in version.exercises for part in exercise.parts]
        measured = [[(ranked.row, ranked.measurement) for ranked in part.ranking] for part in parts]
        return measured, [(part.method, part.decision.prediction) for part in parts]

    assert workings(read_key("key.json")[0]) == workings(homework.versions[0])
    part = "1" if data else "1a"
    nonsense = f"version,{part} neighbours,{part} answer\n1,#2,?\n"
    knn("mark key.json - --feedback pages", nonsense)
    assert "can't be read" in Path("pages/1-feedback.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda key: key.update(format=2), "Upgrade"),
        (lambda key: key.pop("exercises"), "not a key"),
        (lambda key: key["exercises"].clear(), "no exercises"),
        (lambda key: key["exercises"][0]["rows"][0].pop(), "damaged"),
        (lambda key: key["exercises"][0]["parts"].clear(), "damaged"),
        (lambda key: key["exercises"][0]["parts"][0].update(metric="mine"), "damaged"),
        (lambda key: key["exercises"][0].update(query=[9999, 0]), "doesn't give its solution"),
    ],
)
def test_a_spoilt_key_is_refused(knn, spoil, words):
    key = knn("practice --seed 1 --count 1 --format json").json
    spoil(key)
    Path("key.json").write_text(json.dumps(key))
    result = knn("mark key.json -", "version,1 answer\n1,x\n")
    assert (result.status, words in result.words) == (2, True)
