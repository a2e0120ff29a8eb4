import json
import shutil
import subprocess
import sys

import pytest

from knn_cli.cli import app

WORDS = [
    *("160,60", "-1.5,2", "1.50,007", "Pay=10..90", "my data.csv", "sqrt(2)", "5,1;3,5", "it's"),
    *("Price ($)", "$HOME", "a&b|c", "<=30", 'say "hi"', "50%", "#3", "@x", "~", "a,", "é*", "{a}"),
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.mark.parametrize(
    ("shell", "write"),
    [("sh", app.quoted), ("pwsh", app.quoted), ("pwsh", app._for_windows)],
)
def test_each_word_reaches_the_program_as_it_was(shell, write, monkeypatch):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    monkeypatch.delenv("PROMPT", raising=False)
    line = " ".join([sys.executable, "-c", *map(write, [ECHO, *WORDS])])
    assert json.loads(subprocess.check_output([shell, "-c", line])) == WORDS


@pytest.mark.parametrize(
    ("typed", "fix", "expected"),
    [
        ("explain t -k 9 --scale=none", {"k": 3, "scale": "minmax"}, "t --k 3 --scale minmax"),
        ("explain t --query 1 --query 2", {"query": "1"}, "t --query 1"),
        ("explain t", {"query": ["1", "2"]}, "t --query 1 --query 2"),
        ("explain --header t", {"header": False}, "t --no-header"),
        ("explain t --p 3", {"p": None}, "t"),
        ("explain t --order a=S,L", {"order": "b=1,2"}, "t --order a=S,L --order b=1,2"),
        ("explain -- -t", {"transpose": True}, "--transpose -- -t"),
    ],
)
def test_a_fix_takes_the_place_of_what_was_typed(typed, fix, expected):
    assert app.amended(typed.split(), fix) == f"knn explain {expected}"
