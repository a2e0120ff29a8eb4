"""A class, from its roster to its feedback. All the students are invented."""

import csv
import json
from pathlib import Path

import pytest

from knn_cli.api.common import files as folders

SLIPS = [
    None,
    "no-root",
    "dropped-term",
    "other-metric",
    "negative-square",
    "unscaled",
    "not-divided",
]


def table_in(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_planted_slips_are_found_again(knn, set_class, fill_in):
    key = set_class("name\n" + "".join(f"Student {n}\n" for n in range(1, 15)), "--seed 1")
    fill_in(key, "hw/answers.csv", lambda version: SLIPS[version % 7])
    marked = knn("mark hw/key.json hw/answers.csv --feedback pages --format json").json
    assert {slip: marked["slips"][slip] for slip in SLIPS[1:]} == dict.fromkeys(SLIPS[1:], 2)
    for student in marked["students"]:
        slip = SLIPS[student["version"] % 7]
        # A slip costs its own steps, and whatever follows from it still earns its mark.
        lost = {
            part["first_wrong_step"] for part in student["parts"] if part["mark"] < part["out_of"]
        }
        assert lost == {None: set(), "not-divided": {"answer"}}.get(slip, {"distances"})
    page = Path("pages/01-Student-1-feedback.html").read_text(encoding="utf-8")
    assert "the root is never taken" in page
    assert "14 of 20" in page


def test_only_the_key_holds_the_seed(set_class):
    seed = set_class("name\nAnn\nBo\n")["seed"]
    holders = [
        path.name for path in Path("hw").rglob("*.*") if str(seed).encode() in path.read_bytes()
    ]
    assert seed > 10**14
    assert sorted(holders) == ["key.html", "key.json"]


@pytest.mark.parametrize(
    ("roster", "students"),
    [
        ("Ann Lee\nBo\n", ["Ann Lee", "Bo"]),
        ("Student\nLee, Ann\nBo\nRay, Cy\nLam, Di\n", ["Lee, Ann", "Bo", "Ray, Cy", "Lam, Di"]),
        ("Class 9B\n\nNo;Surname;First name\n1;Lee;Ann\n2; Ray ;Bo\n", ["Ann Lee", "Bo Ray"]),
        ("ID,Name,Mark\n1,Max,3\n2,Total,3\n,,\n", ["Max", "Total"]),
        ("Student ID,Group\n007,a\n012,b\n", ["007", "012"]),
    ],
)
def test_rosters_are_read_as_registers_keep_them(set_class, roster, students):
    assert [exercise["student"] for exercise in set_class(roster)["exercises"]] == students


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        ("name\nAnn Lee\nBo\nann  lee\n", "lines 2 and 4"),
        ("name\n", "no students"),
        ("a,b\nc,d\n", "Which column"),
    ],
)
def test_a_doubtful_roster_stops_before_anything_is_written(knn, roster, words):
    result = knn("practice --class - -o hw", roster)
    assert (result.status, words in result.words, Path("hw").exists()) == (2, True, False)


def test_a_name_is_never_a_path_or_a_formula(knn, set_class, fill_in):
    names = ["../../up", "/tmp/top", "=1+1", "CON", "<b>Bo</b>", "é" * 300]
    key = set_class("\n".join(["name,group", *(f"{name},a" for name in names)]))
    fill_in(key, "hw/answers.csv")
    knn("mark hw/key.json hw/answers.csv -o marks.csv --feedback pages")
    assert len([*Path("hw/sheets").iterdir()]) == len([*Path("pages").iterdir()]) == 6
    marks = table_in("marks.csv")
    assert [(row["student"], row["mark"]) for row in marks][2] == ("'=1+1", "3")
    assert "<b>Bo" not in next(Path("pages").glob("5-*")).read_text(encoding="utf-8")


def test_an_earlier_set_is_never_overwritten(knn, set_class):
    set_class("name\nAnn\n")
    before = {path: path.read_bytes() for path in Path("hw").rglob("*.*")}
    assert "never overwritten" in knn("practice --class roster.csv -o hw --format md").words
    for kept in ("hw/key.json", "hw/answers.csv"):
        assert knn(f"mark hw/key.json hw/answers.csv -o {kept}").status == 2
    assert {path: path.read_bytes() for path in Path("hw").rglob("*.*")} == before


def test_a_failed_run_leaves_nothing_behind(knn, monkeypatch):
    def write_until_full(path, content):
        if path.name == "key.json":
            raise OSError(28, "No space left on device")
        path.write_text("written")

    monkeypatch.setattr(folders, "write_file", write_until_full)
    result = knn("practice --class - -o hw --count 1", "name\nAnn\n")
    assert (result.status, "No space" in result.words, [*Path().iterdir()]) == (2, True, [])


def test_a_forms_export_is_marked(knn, set_class):
    key = set_class("name\nAnn Lee\nBo Ray\nCy\nDi\n")
    right = [exercise["parts"][0]["prediction"] for exercise in key["exercises"]]
    form = (
        "ID,Name,Student,Q1 Prediction?,1 answer [Score],1. Neighbors\n"
        f"1,anonymous,BO  RAY,no idea,,\n2,anonymous,annlee,{right[0].upper()},,???\n"
        f"3,anonymous,bo ray,{right[1]},,\n4,anonymous,Cy,,,\n"
    )
    marked = knn("mark hw/key.json - --format json", form).json
    assert [
        (student["student"], student["mark"], student["out_of"]) for student in marked["students"]
    ] == [
        ("Ann Lee", 1, 2),
        ("Bo Ray", 1, 2),
        ("Cy", None, 2),
        ("Di", None, 2),
    ]
    told = knn("mark hw/key.json -", form).words
    assert "Bo Ray: Answered on lines 2 and 4. The latest counts, which is line 4." in told
    assert "Ann Lee: Can't be read, so no mark: 1 neighbours" in told


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        ("student,1 answer\nAnn Lea,x\n", "Did you mean Ann Lee?"),
        ("student,version,1 answer\nBo,1,x\n", "Bo was given version 2"),
        ("student,1 answer\n,x\n", "whose sheet"),
        ("student,1 distances\nBo,1,2,3,4,5,6\n", "more cells than the header"),
        ("student,2 answer\nBo,x\n", "2a answer or 2b answer"),
        ("student,1 answer,1 prediction\nBo,x,x\n", "Two columns"),
        ("when,1 answer\nnow,x\n", "student or version"),
        ("student,mark\nBo,3\n", "headed like a step"),
    ],
)
def test_answers_that_would_be_marked_wrongly_stop(knn, set_class, answers, words):
    set_class("name\nAnn Lee\nBo\n", "--count 2")
    result = knn("mark hw/key.json - --feedback pages", answers)
    assert (result.status, Path("pages").exists()) == (2, False)
    assert words in result.words


def test_students_who_share_a_version_are_each_marked(knn):
    knn("practice fitness --query 160,60 --key key.json")
    marked = knn("mark key.json - --format json", "name,1 answer\nAnn,Fit\nBo,Unfit\n").json
    assert [(student["student"], student["mark"]) for student in marked["students"]] == [
        ("Ann", 1),
        ("Bo", 0),
    ]


@pytest.mark.parametrize(
    ("options", "neighbours", "answer", "verdicts"),
    [
        ("--k 2", "P1 P2 P3 P4", "a", ["right", "right"]),
        ("--k 2", "P1 P2", "b", ["wrong", "wrong"]),
        ("--k 3 --ties first", "P1 P2 P3", "b", ["right", "right"]),
        ("--k 3 --ties first", "P1 P3 P4", "a", ["wrong", "follows"]),
        ("--k 4", "P1 P2 P3 P4", "tie", ["right", "wrong"]),
        ("--k 4", "P1 P2 P3 P4", "b", ["right", "wrong"]),
    ],
)
def test_the_sheets_tie_rule_is_the_only_one(knn, options, neighbours, answer, verdicts):
    tied = "x,label\n1,a\n2,b\n-2,b\n2,a\n9,b\n"
    assert "A tied vote goes to" in knn(f"practice - --query 0 {options} --key k.json", tied).words
    answers = f"version,1 neighbours,1 answer\n1,{neighbours},{answer}\n"
    part = knn("mark k.json - --format json", answers).json["students"][0]["parts"][0]
    assert [part["neighbours"], part["answer"]] == verdicts


def test_a_leave_one_out_score_may_follow_from_the_students_own_answers(knn):
    knn("practice --topic leave-one-out --count 1 --seed 3 --key key.json")
    rows = json.loads(Path("key.json").read_text(encoding="utf-8"))["exercises"][0]["rows"]
    nearest = [min((b for b in rows if b != a), key=lambda b: abs(b[1] - a[1])) for a in rows]
    score = sum(a[-1] == b[-1] for a, b in zip(rows, nearest, strict=True))
    lines = [
        ["name", *(f"1{letter} answer" for letter in "abcdef"), "1 score"],
        ["Ann", *(row[-1] for row in nearest), f"{score / 6:.0%}"],
        ["Bo", *(row[-1] for row in rows), "6 of 6"],
        ["Cy", *(row[-1] for row in nearest), "6"],
    ]
    marked = knn(
        "mark key.json - --feedback pages --format json", "\n".join(map(",".join, lines))
    ).json
    assert [(student["mark"], student["parts"][-1]["score"]) for student in marked["students"]] == [
        (7, "right"),
        (score + 1, "follows"),
        (6, "wrong"),
    ]


@pytest.mark.parametrize(("cells", "values"), [(";", ", "), (",", ";"), ("\t", ","), (",", "  ")])
def test_a_list_in_a_cell_is_not_taken_for_the_tables_separator(knn, cells, values):
    knn("practice fitness --query 160,60 --versions 3 --key key.json")
    distances = values.join(["5", "10", "13", "15", "17", "20"])
    lines = [["version", "1 distances"], *([version, distances] for version in "123")]
    marked = knn("mark key.json - --format json", "\n".join(map(cells.join, lines))).json
    assert [student["mark"] for student in marked["students"]] == [1, 1, 1]


def test_a_name_is_found_as_its_owner_types_it(knn, set_class):
    set_class("name\nMüller, Zoë\nO'Brien, Seán\nLi Wang\nWang Li\n")
    header = "Email,What is your name?,Q1. Your answer,Give the distances for 1\n"
    rows = "a,zoe muller,x,\nb,Sean O\u2019Brien,x,\nc,wang li,x,\n"
    marked = knn("mark hw/key.json - --format json", header + rows).json
    assert [student["mark"] for student in marked["students"]] == [0, 0, None, 0]
    assert "Give the distances for 1" in marked["notes"][0]
    assert knn("mark hw/key.json -", header + "c,Li-Wang,x,\n").status == 2


def test_a_repeated_run_keeps_the_key_to_sheets_that_cannot_be_made_again(knn):
    line = "practice --count 1 -o sheet.md --key key.json"
    knn(line)
    before = [Path(name).read_bytes() for name in ("sheet.md", "key.json")]
    assert knn(line).status == 2
    assert [Path(name).read_bytes() for name in ("sheet.md", "key.json")] == before
    assert knn(f"{line} --seed 1").status == 2
    assert knn("practice --count 1 -o key.json").status == 2
    assert knn(f"{line} --seed {json.loads(before[1])['seed']}").status == 0
    assert [Path(name).read_bytes() for name in ("sheet.md", "key.json")] == before


def test_a_key_is_kept_even_if_its_seed_was_typed(knn):
    assert [knn(f"practice --count 1 --key k.json --seed {n}").status for n in (1, 2)] == [0, 2]
    assert json.loads(Path("k.json").read_text(encoding="utf-8"))["seed"] == 1


@pytest.mark.parametrize("name", ["key.json", "key.html", "answers.csv"])
def test_no_command_replaces_a_file_of_a_set(knn, set_class, name):
    set_class("name\nAnn\n", "--count 1 --seed 1")
    Path("late.csv").write_text("student,1 answer\nAnn,x\n")
    assert "never replaced" in knn(f"mark hw/key.json late.csv -o hw/{name}").words
    assert knn("mark hw/key.json late.csv -o hw/marks.csv").status == 0


@pytest.mark.parametrize(
    "roster",
    [
        'Student,ID\n    Points Possible,\nAnn Lee,1\nTotal Eclipse,2\n"Student, Test",3\n',
        "Name,Form\nAnn Lee,7\nTotal Eclipse,7\nTotal: 2,\n",
        "Legal Surname,Legal Forename\nLee,Ann\nEclipse,Total\n",
    ],
)
def test_a_roster_as_a_school_system_exports_it(set_class, roster):
    students = [exercise["student"] for exercise in set_class(roster)["exercises"]]
    assert students == ["Ann Lee", "Total Eclipse"]


def test_the_key_to_another_homework_is_suspected(knn, set_class, fill_in):
    fill_in(set_class("name\nAnn\nBo\nCy\n", "--seed 1"), "hw/answers.csv")
    knn("practice --class roster.csv -o other --seed 2")
    assert "another homework" in knn("mark other/key.json hw/answers.csv").words
    assert "another homework" not in knn("mark hw/key.json hw/answers.csv").words


def test_a_thinner_second_try_is_pointed_out(knn, set_class):
    set_class("name\nAnn\n")
    header = "student,Exercise 1: What are the neighbours?,1 answer"
    Path("form.csv").write_text(f"{header}\nAnn,a,b\nAnn,,b\n")
    assert "though it answers fewer steps" in knn("mark hw/key.json form.csv").words


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--scale zscore", "divides by n."),
        ("--scale zscore-sample", "divides by n - 1."),
        ("--metric gower", "training rows only"),
        ("--feature-weights Height=2", "part of the sum by its weight"),
    ],
)
def test_a_sheet_states_what_its_marks_depend_on(knn, options, words):
    assert words in knn(f"practice fitness --count 1 --key key.json {options}").words


def test_each_weight_times_its_target_may_be_rounded_to_the_stated_places(knn):
    table = "x,y\n14.422,13.8\n14,15.6\n17.263,16.1\n30,9.5\n"
    line = "practice - --query 0 --weights distance --count 1 --key key.json"
    assert "needs 3 decimal places" in knn(line, table).words
    # (0.952 + 1.108 + 0.934) / (0.069 + 0.071 + 0.058), where the true mean is 15.118.
    marked = knn("mark key.json - --format json", "name,1 answer\nAnn,15.121\nBo,15.14\n").json
    assert [student["mark"] for student in marked["students"]] == [1, 0]


def test_namesakes_may_be_named_as_the_sheet_prints_them(knn):
    table = "Name,x,c\nAnn Lee,1,a\nBo,2,a\nAnn Lee,3,b\nCy,9,b\n"
    assert "Ann Lee #3" in knn("practice - --id Name --query 0 --key key.json", table).words
    answers = 'name,1 neighbours\nDi,"Ann Lee #1, Bo, Ann Lee #3"\n'
    assert knn("mark key.json - --format json", answers).json["students"][0]["mark"] == 1
