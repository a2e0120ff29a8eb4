"""A stop costs a person one key, and never keeps a script waiting."""

from pathlib import Path

import pytest

TABLE = "x,y,label\n1,2,a\n3,4,b\n"
# Two stops in a row: first the metric's name, and then the scaling's.
LINE = "knn explain {} --query 1,1 --k 1 --metric taxicab --scale standard"
CUE = "q to stop."


@pytest.fixture(autouse=True)
def table(usual_environment):
    Path("t.csv").write_text(TABLE)


@pytest.mark.parametrize(
    "line",
    [
        LINE.format("t.csv"),
        "cat t.csv | " + LINE.format(""),
        "mkfifo pipe; cat t.csv >pipe & " + LINE.format("pipe"),
    ],
)
def test_a_key_chooses_a_fix_and_the_run_goes_on(on_terminal, line):
    result = on_terminal(line, (CUE, "1"), (CUE, "1"))
    assert result.status == 0
    assert "--metric manhattan --scale zscore" in result.words.split("Running: knn")[2]
    assert "Prediction" in result.words


def test_each_fix_has_its_own_key_and_other_keys_do_nothing(on_terminal):
    line = "knn practice --weights similarity --count 1 -o sheet.json"
    assert on_terminal(line, ("Press 1 or 2", "x"), ("", "2")).status == 0
    assert '"weights": "distance"' in Path("sheet.json").read_text()


@pytest.mark.parametrize(("key", "status"), [("q", 2), ("\x04", 2), ("\x03", 130)])
def test_a_person_may_choose_none(on_terminal, key, status):
    assert on_terminal(LINE.format("t.csv"), (CUE, key)).status == status


@pytest.mark.parametrize("ending", ["</dev/null", ">out.txt", "& wait $!"])
def test_nothing_waits_where_nobody_is_at_the_keyboard(on_terminal, ending):
    result = on_terminal(f"set -m; {LINE.format('t.csv')} {ending}")
    assert (result.status, CUE in result.words) == (2, False)


def test_a_script_gets_commands_with_no_numbers(knn):
    result = knn("distance 1 2 --metric taxicab")
    assert result.status == 2
    assert result.err.endswith("\n  knn distance 1 2 --metric manhattan\n")
