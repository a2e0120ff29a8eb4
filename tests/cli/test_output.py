"""Output that has nowhere to go, and output that goes somewhere unusual."""

import errno
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from knn_cli.cli import streams

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs sh and /dev/full")


@pytest.fixture
def shell(program):
    def run(line):
        line = line.replace("knn ", f"{shlex.join(program)} ")
        return subprocess.run(line, shell=True, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("knn explain fitness >/dev/full", "No space left"),
        ("knn datasets fitness >/dev/full", "No space left"),
        ("knn explain fitness -o /dev/full", "No space left"),
        ("knn explain fitness >&-", "closed"),
        ("knn -h >&-", "closed"),
        ("ln -s loop.md loop.md; knn explain fitness -o loop.md", "symbolic links"),
    ],
)
def test_output_that_cannot_be_written_is_one_message(shell, line, says):
    done = shell(line)
    assert done.returncode == 2
    assert says in " ".join(done.stderr.split())
    assert done.stderr.startswith("Error: ")
    assert len(done.stderr.splitlines()) <= 2


def test_a_file_is_written_with_the_streams_closed(shell):
    assert shell("knn explain fitness -o out.txt >&- 2>&- <&-").returncode == 0
    assert "2 of 3 votes" in Path("out.txt").read_text()


def test_an_error_that_cannot_be_told_still_has_its_status(shell):
    assert shell("knn explain nowhere 2>/dev/full").returncode == 2


@pytest.mark.parametrize("place", ["/dev/stdout >>", "/dev/fd/3 3>>"])
def test_a_log_is_added_to(shell, place):
    Path("log").write_text("earlier\n")
    shell(f"knn distance 1 4 -o {place}log")
    assert Path("log").read_text().startswith("earlier\nHow far")


def test_a_csv_file_with_accents_is_marked_for_excel(knn):
    Path("known.csv").write_text("x,y,label\n1,2,café\n9,9,tea\n", encoding="utf-8")
    knn("predict known.csv - --k 1 -o accent.csv", "x,y\n1,1\n")
    knn("predict known.csv - --k 1 -o plain.csv", "x,y\n8,8\n")
    assert Path("accent.csv").read_bytes().startswith(b"\xef\xbb\xbfx,y")
    assert Path("plain.csv").read_bytes().startswith(b"x,y")


def test_a_closed_pipe_on_windows_is_silent(monkeypatch):
    read, write = os.pipe()
    with open(read), open(write, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(os, "name", "nt")
        with pytest.raises(typer.Exit), streams.writing_output():
            raise OSError(errno.EINVAL, "Invalid argument")


def test_powershell_keeps_its_execution_policy(knn, monkeypatch):
    monkeypatch.setattr("typer._completion_shared._get_shell_name", lambda: "pwsh")
    refused = knn("--install-completion")
    assert refused.status == 2
    assert "knn --show-completion | Add-Content $PROFILE" in refused.err


def test_pictures_go_beside_a_file_and_never_beside_a_stream(shell):
    shell("knn explain fitness -o notes.md; knn explain fitness --format md -o /dev/stdout >log")
    (picture,) = Path().glob("*/*")
    assert f"({picture})" in Path("notes.md").read_text()
    assert "Prediction" in Path("log").read_text()
