"""No output replaces a key or its answers, and what only looks like them can be replaced."""

import json
import shutil
from pathlib import Path

import pytest

import knn_cli

ANSWERS = "student,1 distances,1 answer\nAnn,,Fit\n"


def is_refused(knn, line, name):
    before = Path(name).read_bytes()
    result = knn(line)
    assert Path(name).read_bytes() == before
    return result.status == 2 and "never replaced" in result.words


@pytest.mark.parametrize("ending", ["json", "html", "md", "tex", "txt"])
@pytest.mark.parametrize("versions", [1, 2])
def test_a_key_is_known_under_any_name_but_its_sheet_is_not_one(knn, ending, versions):
    line = f"practice --count 1 --seed 7 --versions {versions} -o sheet.{ending} --key k.{ending}"
    assert [knn(line).status, knn(line).status] == [0, 0]
    Path(f"k.{ending}").rename("notes.md")
    assert is_refused(knn, "distance 1 2 -o notes.md", "notes.md")
    assert knn(f"distance 1 2 -o sheet.{ending}").status == 0


def test_no_way_of_writing_replaces_a_key(knn):
    knn("practice --count 1 --seed 7 -o k.json")
    Path("link.json").symlink_to("k.json")
    for line in [
        "explain fitness -o link.json",
        "practice --count 1 --seed 8 -o k.json",
        "practice --count 2 --seed 7 --key k.json",
        "practice --count 1 --key other.json -o k.json",
    ]:
        assert is_refused(knn, line, "k.json"), line
    assert not Path("other.json").exists()
    with pytest.raises(knn_cli.InputError, match="practice key"):
        knn_cli.explain("fitness").save("k.json")
    with pytest.raises(knn_cli.InputError, match="practice key"):
        knn_cli.practice(count=1, key="k.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_key_that_another_program_saved_is_still_one(knn, encoding):
    key = knn("practice --count 1 --format json").json
    del key["format"]
    Path("k.json").write_text(json.dumps(key, sort_keys=True), encoding=encoding)
    assert is_refused(knn, "distance 1 2 -o k.json", "k.json")


def test_a_class_keeps_its_protection_when_the_sheets_are_moved(knn):
    knn("practice --class - -o hw --count 1", "name\nAnn\nBo\n")
    shutil.move("hw/sheets", "handed-out")
    Path("hw/key.json").rename("hw/week-1.json")
    Path("hw/9B.csv").write_text('Timestamp,Your name,"Q1. Prediction?"\nnow,Ann,Fit\n')
    for name in ["week-1.json", "key.html", "all-sheets.html", "answers.csv", "9B.csv"]:
        assert is_refused(knn, f"distance 1 2 --format text -o hw/{name}", f"hw/{name}"), name


@pytest.mark.parametrize(
    "line",
    [
        "explain fitness -o key.html",
        "explain fitness -o answers.txt",
        "tune fitness -o answers.json",
        "predict fitness new.csv -o answers.csv",
        "mark k.json form.csv -o marks.csv --feedback .",
        "mark k.json form.csv -o marks.json",
        "mark k.json form.csv -o marks.txt",
        "practice --count 1 -o worksheet.html",
    ],
)
def test_ordinary_output_beside_a_key_can_be_made_again(knn, line):
    knn("practice fitness --query 160,60 --key k.json")
    Path("form.csv").write_text(ANSWERS)
    Path("new.csv").write_text("Name,Height,Weight\nAnn,160,60\n")
    assert [knn(line).status, knn(line).status] == [0, 0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("key.json", '{"key": "C major"}'),
        ("key.json", '{"seed": 7, "exercises": [{"name": "squats", "parts": ["legs"]}]}'),
        ("key.md", "Key to exercise 1: plant the seeds.\n"),
        ("answers.csv", ANSWERS),
    ],
)
def test_a_name_alone_protects_nothing(knn, name, content):
    Path("sheets").mkdir()
    Path("key.json").write_text("{}")
    Path(name).write_text(content)
    assert knn(f"distance 1 2 --format text -o {name}").status == 0
    assert Path(name).read_text(encoding="utf-8-sig").startswith("How far")
