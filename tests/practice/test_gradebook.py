"""Fair marks, from a school's roster back to its gradebook. All the students are invented."""

import csv
import json
import math
import random
from operator import ne
from pathlib import Path

import pytest

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Email task (51),Current Score
    Points Possible,,,,,10,(read only)
"Lee, Ann",4101,007,alee@school.example,9B,9,90
"Lee, Ann",4102,012,alee2@school.example,9B,4,40
"=Ray, Bo",4103,013,bray@school.example,9C,7,70
"Student, Test",4199,,8c1f,9B,,
"""


def table_in(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def as_text(rows):
    return "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)


def students(knn, answers, key="hw/key.json"):
    return knn(f"mark {key} - --format json", answers).json["students"]


def marks(knn, answers, key="hw/key.json"):
    return [student["mark"] for student in students(knn, answers, key)]


def distances_in(exercise):
    return " ".join(f"{math.dist(row[1:-1], exercise['query']):.2f}" for row in exercise["rows"])


@pytest.fixture
def right(set_class):
    """The right answer of each student in the Canvas roster."""
    return [exercise["parts"][0]["prediction"] for exercise in set_class(CANVAS)["exercises"]]


def test_the_gradebook_has_the_rosters_ids_as_they_came(knn, right):
    form = f"Email Address,1 answer\nBRay@school.example,x\nalee2@school.example,{right[1]}\n"
    knn("mark hw/key.json - --gradebook week3.csv --feedback pages", form)
    assert table_in("week3.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "KNN week3"],
        ["Lee, Ann", "4101", "007", "alee@school.example", "9B", ""],
        ["Lee, Ann", "4102", "012", "alee2@school.example", "9B", "1"],
        ["'=Ray, Bo", "4103", "013", "bray@school.example", "9C", "0"],
    ]
    for page in (*Path().glob("hw/sheets/2-*"), *Path().glob("pages/2-*")):
        text = page.read_text(encoding="utf-8")
        assert "Lee, Ann (4102)" in text
        assert not any(other in text for other in ("(4101)", "Ray, Bo", "@school"))


def test_a_students_json_sheet_has_no_roster(set_class):
    set_class(CANVAS, "--count 1 --format json")
    assert not any("@school" in path.read_text() for path in Path().glob("hw/*sheets/*"))
    assert "@school" not in Path("hw/all-sheets.json").read_text()


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        ("attempt", "9", "10"),
        ("Timestamp", "2026/09/02 11:00:00 AM GMT+1", "2026/09/02 1:00:00 PM GMT+1"),
        ("Timestamp", "30/09/2026 10:00", "01/10/2026 09:00"),
        ("Timestamp", "9/30/2026 10:00", "10/1/2026 9:00"),
        ("Completed", "30 September 2026  9:00 PM", "1 October 2026  8:00 AM"),
        ("Completed", "-", "1 October 2026  8:00 AM"),
    ],
)
def test_the_later_try_counts_wherever_it_stands(knn, right, header, old, new):
    tries = [["Ann Lee", 7, new, right[0]], ["Ann Lee", 7, old, "x"]]
    for rows in (tries, tries[::-1]):
        table = as_text([["name", "sis_id", header, "48213: 1 answer"], *rows])
        assert marks(knn, table) == [1, None, None]


def test_a_moodle_responses_file_is_marked(knn, set_class):
    roster = "First name,Last name,ID number,Email address\nAnn,Lee,,a@b.example\nBo,Ray,,b@b.x\n"
    answer = set_class(roster)["exercises"][0]["parts"][0]["prediction"]
    who = "Last name,First name,Email address"
    plain = f"{who},Response 1,Response 2,Response 3\nLee,Annie,a@b.example,-,-,{answer}\n"
    assert marks(knn, f"{plain}Overall average,,,,,\n") == [1, None]
    assert "be read" not in knn("mark hw/key.json -", plain).words
    titled = f"{who},Question 1,Response 1\nLee,Ann,a@b.example,1 answer,{answer}\n"
    assert marks(knn, titled) == [1, None]
    assert "question text" in knn("mark hw/key.json -", f"{who},Response 1\nLee,Ann,,x\n").words


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("Ann Lee,", "2 students are called"),
        ("=Ray Bo,4101", "another student's id"),
        ("Bo,4101", "another student's id"),
        ("Bobby,4101", 'but the name "Bobby"'),
    ],
)
def test_a_row_that_could_be_two_students_is_pointed_out(knn, right, row, words):
    assert words in knn("mark hw/key.json -", f"name,ID,1 answer\n{row},x\n").words


def test_the_blank_table_tells_namesakes_apart(knn, set_class, fill_in):
    fill_in(set_class(CANVAS), "hw/answers.csv")
    assert marks(knn, Path("hw/answers.csv").read_text(encoding="utf-8")) == [3, 3, 3]


@pytest.mark.parametrize(
    "form", ["Name,Partner email,1 answer\nAnn,b@b.example", "Name,Partner's name,1 answer\nAnn,Bo"]
)
def test_a_partner_does_not_get_the_mark(knn, set_class, form):
    set_class("Name,Email\nAnn,a@b.example\nBo,b@b.example\n")
    assert marks(knn, f"{form},x\n") == [0, None]
    assert knn("mark hw/key.json -", f"{form.replace('Ann', 'Anne')},x\n").status == 2


def test_a_forms_own_count_is_no_students_id(knn, set_class):
    set_class("ID,Name\n1,Ann\n2,Bo\n3,Cy\n")
    assert marks(knn, "ID,Name,1 answer\n1,Cy,x\n2,Bo,x\n") == [None, 0, 0]


@pytest.mark.parametrize(
    ("roster", "names"),
    [
        ("Last Name,First Name,Email\nDate,,\nPoints,,\nDate,Kimi,k@b.example\n", ["Kimi Date"]),
        ("Name,ID\nDate,71\nMax,72\nTotal,2\n", ["Date", "Max"]),
        ("Name\nTest Student\nTess Student\nTotal\n", ["Tess Student"]),
    ],
)
def test_only_people_get_sheets(set_class, roster, names):
    assert [exercise["student"] for exercise in set_class(roster)["exercises"]] == names


def test_a_files_name_keeps_its_vowel_signs(set_class):
    set_class("name\nप्रिया शर्मा\n")
    assert [path.name for path in Path("hw/sheets").iterdir()] == ["1-प्रिया-शर्मा.html"]


@pytest.mark.parametrize("name", ["hw/key.json", "hw/answers.csv", "form.csv", "roster.csv"])
def test_a_gradebook_replaces_only_a_gradebook(knn, right, name):
    Path("form.csv").write_text("ID,1 answer\n4101,x\n")
    before, line = Path(name).read_bytes(), "mark hw/key.json form.csv --gradebook"
    assert (knn(f"{line} {name}").status, Path(name).read_bytes()) == (2, before)
    assert [knn(f"{line} é.csv{more}").status for more in ("", "", " -o é.csv")] == [0, 0, 2]


def test_marking_again_removes_only_its_own_pages(knn, set_class):
    set_class("name\nAnn\nBo\nCy\n")
    line = "mark hw/key.json - --feedback pages"
    knn(line, "name,1 answer\nAnn,x\nBo,x\nCy,x\n")
    Path("pages/kept-feedback.html").write_bytes(Path("pages/2-Bo-feedback.html").read_bytes())
    with Path("pages/3-Cy-feedback.html").open("a") as page:
        page.write("See me.")
    knn(line, "name,1 answer\nAnn,x\n")
    left = sorted(path.name.removesuffix("-feedback.html") for path in Path("pages").iterdir())
    assert left == ["1-Ann", "3-Cy", "kept"]


# For fitness the distances are 5, 10, 13, 15, 17 and 20. P1, P2 and P4 are Fit.
@pytest.mark.parametrize(
    ("steps", "cells", "mark"),
    [
        ("distances neighbours answer", ["9.1 8.1 7.1 3.1 2.1 1.1", "P4 P5 P6", "Unfit"], 0),
        ("distances neighbours answer", ["5 10 13 3.1 2.1 1.1", "P4 P5 P6", "Unfit"], 2),
        ("distances neighbours answer", ["5 10 7.1 3.1 2.1 1.1", "P4 P5 P6", "Unfit"], 0),
        ("distances neighbours answer", ["25 100 169 225 289 400", "P1 P3 P5", "Unfit"], 1),
        ("distances neighbours answer", ["", "P1 P3 P5", "Unfit"], 0),
        ("neighbours answer", ["P1 P3 P5", "Unfit"], 1),
        ("neighbours answer", ["P3 P5 P6", "Unfit"], 0),
        ("neighbours answer", ["P3", "Unfit"], 0),
    ],
)
def test_following_through_needs_real_work(knn, steps, cells, mark):
    knn("practice fitness --query 160,60 --key key.json")
    table = as_text([["version", *(f"1 {step}" for step in steps.split())], [1, *cells]])
    (student,) = students(knn, table, "key.json")
    assert (student["mark"], student["parts"][0]["answer"]) == (mark, "follows")


def test_a_sheet_takes_no_round_figure(knn):
    knn("practice - --query 0 --count 1 --key key.json", "x,y\n1,900\n2,915\n3,931\n9,5\n")
    table = "name,1 answer\nAnn,915.33\nBo,915.3\nCy,920\n"
    assert marks(knn, table, "key.json") == [1, 1, 0]


def test_numbers_from_another_sheet_are_named_to_the_teacher_only(knn, set_class):
    names = [f"Pupil {letter}" for letter in "ABCDEFGHIJKL"]
    exercises = set_class("\n".join(["name", *names]), "--count 1 --seed 5 --level medium")[
        "exercises"
    ]
    rows = [[name, distances_in(exercises[1])] for name in names[:2]]
    rows += [[name, "1 2 3 4 5 6"] for name in names[2:4]]
    table = as_text([["name", "1 distances"], *rows])
    told = knn("mark hw/key.json - -o marks.csv --feedback pages", table).words
    assert "Pupil A: The distances in 1 fit the sheet of Pupil B." in told
    assert [row[-1] for row in table_in("marks.csv")[1:5]] == ["Pupil B", "", "", ""]
    assert "Pupil B" not in next(Path("pages").glob("01-*")).read_text(encoding="utf-8")


def test_small_counts_that_fit_another_sheet_prove_nothing(knn):
    knn("practice --metric hamming --versions 30 --count 1 --seed 1 --key key.json")
    draw = random.Random(1)
    rows = [[n + 1, " ".join(draw.choices("1234", k=6))] for n in range(30)]
    other = json.loads(Path("key.json").read_text(encoding="utf-8"))["exercises"][1]
    counts = (sum(map(ne, row[1:-1], other["query"])) for row in other["rows"])
    rows[0][1] = " ".join(map(str, counts))
    marked = students(knn, as_text([["version", "1 distances"], *rows]), "key.json")
    assert not any(student["fits_sheet_of"] for student in marked)


def test_a_worksheet_says_when_it_holds_its_key(knn):
    assert "--key" in knn("practice --count 1 -o sheet.md").err
    assert "--key" not in knn("practice --count 1 -o sheet.md --key key.json").err
