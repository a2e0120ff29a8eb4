"""What only a real process shows: pipes, code pages and terminals."""

import io
import os
import re
import subprocess
import sys
import time

import pytest

from knn_cli import __version__
from knn_cli.cli import streams
from knn_cli.cli.app import COMMANDS

PIPED = "knn datasets fitness | knn"


def test_knn_alone_leads_with_examples(knn):
    shown = knn("")
    assert shown.status == 0
    assert shown.out.index("knn explain fitness") < shown.out.index("Commands")
    assert knn("--version").out == f"knn {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_is_ascii_and_has_examples(knn, command):
    shown = knn(f"{command} -h").out
    assert shown.isascii()
    assert f"Examples:\n  knn {command}" in shown


@pytest.mark.parametrize(
    "line", ["explain iris --rows all", "explain iris --format json", "datasets iris", "-h"]
)
def test_a_closed_pipe_is_silent(program, line):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*program, *line.split()], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_windows_code_page_still_gets_the_signs(program):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*program, "explain", "fitness"], capture_output=True, env=environment)
    assert "√(ΔHeight²" in done.stdout.decode()


def test_the_shell_completes_options_and_their_values(program):
    def completions(words):
        environment = {
            "_KNN_COMPLETE": "complete_bash",
            "COMP_WORDS": words,
            "COMP_CWORD": str(len(words.split()) - 1),
        }
        return subprocess.check_output(program, env=os.environ | environment, text=True).split()

    assert completions("knn expl") == ["explain"]
    assert completions("knn explain --metric man") == ["manhattan"]


def test_with_no_terminal_step_prints_everything(knn):
    assert knn("explain fitness --step").out == knn("explain fitness").out


def test_step_waits_for_a_key_after_a_piped_table(on_terminal):
    shown = on_terminal(
        f"{PIPED} explain --query 160,60 --step", ("Press a key", " "), ("Press a key", "q")
    )
    assert "Distance to every row" in shown.out
    assert "Sort, nearest first" not in shown.out


def test_on_a_terminal_a_missing_table_gives_help_and_a_missing_query_is_asked_for(on_terminal):
    assert "Examples:" in on_terminal("knn explain").out
    assert "2.236" in on_terminal(f"{PIPED} explain", ("Height and Weight", "170,74\n")).out


def test_no_color_means_no_colour(on_terminal):
    colour = re.compile(r"\x1b\[[\d;]*38;")
    assert colour.search(on_terminal("knn explain fitness").out)
    assert not colour.search(on_terminal("NO_COLOR=1 knn explain fitness").out)


def test_present_takes_keys_after_a_piped_table_and_restores_the_terminal(on_terminal):
    shown = on_terminal(
        f"{PIPED} present --query 160,60", ("Step 1/6", "\x1b[F"), ("2 of 3 votes", "q")
    )
    assert shown.status == 0
    assert "\x1b[?1049l" in shown.out


def test_check_asks_for_what_is_missing(on_terminal):
    shown = on_terminal(
        "knn check fitness --distances P1=5", ("prediction:", "Fat\n"), ("prediction:", "Unfit\n")
    )
    assert shown.status == 1
    assert "Fit or Unfit" in shown.out


def test_a_quiz_hints_gives_another_try_and_keeps_score(on_terminal, knn):
    options = "practice --seed 3 --count 1"
    exercise = knn(f"{options} --format json").json["exercises"][0]
    (qx, qy), (_, x1, y1, _), (_, x2, y2, _) = exercise["query"], *exercise["rows"][:2]
    first, second = (x1 - qx) ** 2 + (y1 - qy) ** 2, (x2 - qx) ** 2 + (y2 - qy) ** 2
    replies = [
        ("1: ", f"{first}\n"),
        ("1: ", f"sqrt({first})\n"),
        ("2: ", f"{second**0.5}\n"),
        ("3: ", "\n"),
        ("4: ", "q\n"),
    ]
    shown = re.sub(r"\x1b\[[\d;]*m", "", on_terminal(f"knn {options}", *replies).out)
    assert "Take the root" in shown
    assert "Score: 1 of 3 right first time, and 1 more after a hint." in shown


def test_present_loses_no_key_that_is_typed_quickly(on_terminal):
    shown = on_terminal("knn present fitness", ("Step 1/6", "e170,74\r"), ("(170, 74)", "q"))
    assert shown.status == 0


def test_long_work_shows_progress(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(streams, "PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", screen := Screen())
    monkeypatch.setenv("TERM", "xterm")
    with streams.progress_bar("Testing") as report:
        report(1, 4)
        deadline = time.monotonic() + 20
        while "25%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.02)
    assert "25%" in screen.getvalue()


def test_no_progress_is_drawn_over_a_table_that_is_still_coming(on_terminal):
    shown = on_terminal("(sleep 2; echo 1,a; echo 2,b) | knn explain --query 1 --k 1")
    assert (shown.status, "Working" in shown.out) == (0, False)
