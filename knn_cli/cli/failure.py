"""Telling the user what went wrong, and the command that would put it right."""

import os
import shlex
import sys
from collections.abc import Sequence

from knn_cli.errors import Fix, flag_words


def amended(arguments: Sequence[str], fix: Fix) -> str:
    """The user's command line with these options, in place of any earlier values for them."""
    options = [word for keyword, value in fix.items() for word in flag_words(keyword, str(value))]
    kept = list(arguments)
    for position, option in enumerate(options[:-1]):
        if option.startswith("--") and not options[position + 1].startswith("--"):
            kept = _without(kept, [option, "-k"] if option == "--k" else [option])
    words = ["knn", *kept, *options]
    if os.name == "nt":
        from subprocess import list2cmdline

        return list2cmdline(words)
    return shlex.join(words)


def _without(arguments: list[str], names: list[str]) -> list[str]:
    before = [None, *arguments]
    return [
        word
        for previous, word in zip(before, arguments, strict=False)
        if word.partition("=")[0] not in names and previous not in names
    ]


def report(message: str, arguments: Sequence[str], fixes: Sequence[Fix] = ()) -> None:
    # Loaded only now, so that a run that shows no lesson can do without Rich.
    from knn_cli.lesson.blocks import Command, Paragraph, Span, Tone
    from knn_cli.render.terminal.screen import Terminal

    first, *others = message.split("\n")
    blocks: list[Paragraph | Command] = [Paragraph((Span("Error: ", Tone.WRONG), first))]
    blocks += [Command(line[2:]) if line.startswith("  ") else Paragraph(line) for line in others]
    blocks += [Command(amended(arguments, fix)) for fix in fixes]
    terminal = Terminal.on(sys.stderr)
    terminal.print(line for block in blocks for line in terminal.block(block))
