"""Where a result goes, and in what format."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from knn_cli.api.common.files import check_destination, format_for, protect_homework
from knn_cli.api.common.result import Interface, Result
from knn_cli.cli.streams import Pipes, garbles_signs, progress_bar, tell
from knn_cli.errors import InputError

if TYPE_CHECKING:
    from knn_cli.render.terminal.screen import Terminal


class Output(NamedTuple):
    """The `format` is one of the command's `formats`, and the `path` is none of its `inputs`."""

    interface: Interface
    pipes: Pipes
    formats: Sequence[str]
    inputs: Sequence[str]
    ascii: bool
    format: str = "text"
    path: Path | None = None

    def to(self, file: str | None, format: str | None = None, *, is_key: bool = False) -> "Output":
        """Settled before any work, so that a refusal comes at once.

        A key may be written again just as it was, which is known only once it is made.
        """
        path = None if file is None or file == "-" else Path(file)
        format = format_for(path, format, self.formats)
        if format in ("png", "pdf") and not path and sys.stdout.isatty():
            fix = {"output": f"plot.{format}"}
            raise InputError("A picture can't be shown in a terminal.", fix)
        ascii = self.ascii or (path is None and garbles_signs())
        if path and not is_key:
            protect_homework(path)
        if path:
            check_destination(path, self.inputs)
        return self._replace(format=format, path=path, ascii=ascii)

    def reading_stdin(self) -> "Output":
        """For a command that finds a table piped in, though none of its arguments is `-`."""
        if self.path:
            check_destination(self.path, ["-"])
        return self._replace(inputs=[*self.inputs, self.pipes.kept("-")])

    def writes_to(self, file: str | Path | None) -> bool:
        return bool(file and self.path and Path(file).resolve() == self.path.resolve())

    @property
    def is_screen(self) -> bool:
        return self.format == "text" and self.path is None

    def terminal(self) -> "Terminal":
        from knn_cli.render.terminal.screen import Terminal

        return Terminal.on(sys.stdout, ascii=self.ascii)

    def show(self, result: Result) -> None:
        result.interface, result.inputs = self.interface, self.inputs
        if not result.is_lesson(self.format):
            tell(*result.remarks)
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
