"""Reaching the keyboard, even after the table has used up standard input."""

import os
import sys

from knn_cli.render.characters import visible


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
