import io
import json
import os
import shlex
import subprocess
import sys
from typing import NamedTuple

import pytest

from knn_cli.cli.app import run

# Each of these changes what a command prints, or hides a fault in how it prints.
UNUSUAL = ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "PYTHONUNBUFFERED", "PYTHONIOENCODING")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)

    @property
    def words(self):
        """Everything printed, with the line breaks and padding taken out."""
        return " ".join((self.out + self.err).split())


@pytest.fixture
def usual_environment(monkeypatch, tmp_path):
    for name in UNUSUAL:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def knn(usual_environment, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""

    def command(line, stdin="", columns=80):
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = run(shlex.split(line))
        return Result(status, *capsys.readouterr())

    return command


@pytest.fixture
def program(usual_environment, monkeypatch, request):
    """The words that start knn as a process of its own."""
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    return [sys.executable, "-m", "knn_cli"]


@pytest.fixture
def on_terminal(program):
    """Runs a shell line in a real pseudo-terminal, typing each reply once its cue has appeared."""
    pty = pytest.importorskip("pty")
    termios = pytest.importorskip("termios")
    import select

    def session(line, *exchanges):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        before = termios.tcgetattr(theirs)
        start = "import os, sys; os.login_tty(0); os.execvp('sh', ['sh', '-c', sys.argv[1]])"
        process = subprocess.Popen(
            [sys.executable, "-c", start, line.replace("knn ", f"{shlex.join(program)} ")],
            stdin=theirs,
            env=os.environ | {"TERM": "xterm-256color"},
        )
        seen, read_to, waiting = b"", 0, list(exchanges)
        try:
            for _ in range(3000):
                if select.select([ours], [], [], 0.02)[0]:
                    seen += os.read(ours, 65536)
                elif process.poll() is not None:
                    break
                elif waiting and waiting[0][0].encode() in seen[read_to:]:
                    read_to = len(seen)
                    os.write(ours, waiting.pop(0)[1].encode())
            assert not waiting, seen.decode(errors="replace")
            assert termios.tcgetattr(ours) == before, "the terminal was not restored"
            return Result(process.wait(5), seen.decode(errors="replace"), "")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)

    return session
