"""Reaching the keyboard, even after the table has used up standard input."""

import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from knn_cli.api.keywords import Options
from knn_cli.api.question import table_of
from knn_cli.cli.progress import progress_bar
from knn_cli.reading.problem import MissingQueryError
from knn_cli.render.characters import visible
from knn_cli.words import listed

T = TypeVar("T")


def has_keyboard(*, table_was_piped: bool) -> bool:
    """Whether a person is watching and can type. If so, standard input is now their terminal."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return False
    if sys.stdin.isatty():
        return True
    if not table_was_piped:
        return False
    try:
        # Textual reads descriptor 0 itself, so a new `sys.stdin` alone would not do.
        os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    except OSError:
        return False
    sys.stdin = open(0, closefd=False, errors="replace")  # noqa: SIM115
    return True


def ask(question: str) -> str:
    return input(f"{visible(question)}: ").strip()


def asking_for_query(
    job: Callable[..., T], data: str, options: dict[str, Any], *, reports: bool = False
) -> T:
    """Does the job, and asks for its query if there is no other way to know it."""

    def work(**query: str) -> T:
        with progress_bar("Working") as progress:
            return job(table, **options | query | ({"progress": progress} if reports else {}))

    with progress_bar("Reading", data):
        table = table_of(data, cast(Options, options))  # A pipe can be read only once.
    try:
        return work()
    except MissingQueryError as missing:
        if not has_keyboard(table_was_piped=data == "-"):
            raise
        typed = ask(f"Type the new row's {listed(missing.features)}, such as {missing.example}")
        return work(query=typed or missing.example)
