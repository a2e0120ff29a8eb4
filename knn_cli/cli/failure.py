"""Telling the user what went wrong, and the command that would put it right."""

import sys
from collections.abc import Sequence

from knn_cli.cli.shells import amended
from knn_cli.cli.streams import discard
from knn_cli.errors import Fix


def report(message: str, arguments: Sequence[str], fixes: Sequence[Fix] = ()) -> None:
    # Loaded only now, so that a run that shows no lesson can do without Rich.
    from knn_cli.lesson.blocks import Command, Paragraph, Span, Tone
    from knn_cli.render.terminal.screen import Terminal

    first, *others = message.split("\n")
    blocks: list[Paragraph | Command] = [Paragraph((Span("Error: ", Tone.WRONG), first))]
    blocks += [Command(line[2:]) if line.startswith("  ") else Paragraph(line) for line in others]
    blocks += [Command(amended(arguments, fix)) for fix in fixes]
    terminal = Terminal.on(sys.stderr)
    try:
        terminal.print(line for block in blocks for line in terminal.block(block))
    except OSError:
        discard(sys.stderr)  # With nowhere to tell it, the exit status has to do.
