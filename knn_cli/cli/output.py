"""Where a result goes, and in what format."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from knn_cli.api.files import format_for, refuse_to_replace
from knn_cli.api.result import Result
from knn_cli.api.voice import Voice
from knn_cli.cli.progress import progress_bar
from knn_cli.cli.shells import amended
from knn_cli.cli.streams import garbles_signs
from knn_cli.errors import InputError, as_flag, spelt
from knn_cli.render.characters import visible

if TYPE_CHECKING:
    from knn_cli.render.terminal.screen import Terminal


class Output(NamedTuple):
    arguments: Sequence[str]
    format: str = "text"
    path: Path | None = None
    ascii: bool = False
    inputs: Sequence[str] = ()

    def to(self, file: str | None, formats: Sequence[str], format: str | None = None) -> "Output":
        """Settled before any work, so that a refusal comes at once."""
        path = None if file is None or file == "-" else Path(file)
        format = format_for(path, format, formats)
        if format in ("png", "pdf") and not path and sys.stdout.isatty():
            raise InputError(
                "A picture can't be shown in a terminal.", {"output": f"plot.{format}"}
            )
        ascii = self.ascii or (path is None and garbles_signs())
        return self._replace(format=format, path=path, ascii=ascii).protecting()

    def protecting(self, *inputs: str) -> "Output":
        output = self._replace(inputs=[*self.inputs, *inputs])
        if output.path:
            refuse_to_replace(output.path, output.inputs)
        return output

    @property
    def is_screen(self) -> bool:
        return self.format == "text" and self.path is None

    @property
    def voice(self) -> Voice:
        return Voice(as_flag, lambda fix: amended(self.arguments, fix), tell)

    def terminal(self) -> "Terminal":
        from knn_cli.render.terminal.screen import Terminal

        return Terminal.on(sys.stdout, ascii=self.ascii)

    def show(self, result: Result) -> None:
        result.voice, result.inputs = self.voice, self.inputs
        if not result.is_lesson(self.format):
            for remark in result.remarks:
                tell(remark)
        if self.path:
            with progress_bar("Writing"):
                result.save(self.path, self.format, ascii=self.ascii)
            tell(f"Wrote {self.path}")
        elif self.is_screen:
            terminal = self.terminal()
            with progress_bar("Laying out"):
                steps = [*terminal.steps(result.lesson)]
            terminal.print(line for lines in steps for line in lines)
        else:
            with progress_bar("Writing"):
                content = result.content(self.format, ascii=self.ascii)
            if isinstance(content, str):
                sys.stdout.write(content)
            else:
                sys.stdout.buffer.write(content)


def tell(text: str) -> None:
    """A remark on stderr, where it stays out of the results."""
    width = shutil.get_terminal_size().columns
    said = visible(spelt(text, as_flag))
    print(
        textwrap.fill(said, width, break_long_words=False, break_on_hyphens=False), file=sys.stderr
    )
