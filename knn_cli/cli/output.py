"""Where a result goes, and in what format. Each format's writer is loaded only when it is used."""

import io
import shutil
import sys
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from knn_cli.cli.command import Group, option
from knn_cli.cli.files import refuse_to_replace, write_file
from knn_cli.cli.values import one_of
from knn_cli.errors import InputError, quote
from knn_cli.render.characters import visible
from knn_cli.words import listed

if TYPE_CHECKING:
    from knn_cli.lesson.blocks import Lesson

LESSON_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
}
FILE_WIDTH = 80

OutputFile = Annotated[
    str | None,
    option(
        "-o",
        "--output",
        value="FILE",
        group="Showing",
        help="Write to a file, in the format of its ending.",
    ),
]
Ascii = Annotated[bool, option("--ascii", group="Showing", help="Use no special characters.")]


def format_option(endings: Mapping[str, str]) -> object:
    formats = list(dict.fromkeys(endings.values()))
    help = listed([f"{formats[0]} (default)", *formats[1:]], "or")
    return option("--format", value="NAME", group="Showing", choices=formats, help=f"{help}.")


class Output(NamedTuple):
    format: str
    path: Path | None = None
    ascii: bool = False

    @classmethod
    def choose(
        cls, endings: Mapping[str, str], format: str | None, file: str | None, ascii: bool = False
    ) -> "Output":
        """The first of `endings` is the default format."""
        path = None if file in (None, "-") else Path(file or "")
        formats = list(dict.fromkeys(endings.values()))
        if format is not None:
            return cls(
                one_of("--format", {"md": "markdown"}.get(format, format), formats), path, ascii
            )
        if path and path.suffix and path.suffix.casefold() not in endings:
            raise InputError(
                f"This command can't write a {quote(path.suffix)} file. "
                f"End the file's name with {listed(list(endings), 'or')}."
            )
        return cls(endings.get(path.suffix.casefold() if path else "", formats[0]), path, ascii)

    @property
    def is_screen(self) -> bool:
        return self.format == "text" and self.path is None

    def protect(self, *inputs: str | None) -> None:
        """Called before any work, so that a refusal comes at once."""
        if self.path:
            refuse_to_replace(self.path, inputs)

    def show(self, lesson: Callable[[], "Lesson"], record: Callable[[], object] = dict) -> None:
        if self.format == "json":
            self.write_json(record())
        elif self.format == "markdown":
            from knn_cli.render.markdown import markdown

            self.write(markdown(lesson(), ascii=self.ascii))
        elif self.format == "html":
            from knn_cli.render.html import html

            self.write(
                html(lesson()).encode("ascii" if self.ascii else "utf-8", "xmlcharrefreplace")
            )
        else:
            from knn_cli.render.terminal.screen import Terminal

            if self.path:
                text = io.StringIO()
                Terminal.on(text, FILE_WIDTH, ascii=self.ascii, coloured=False).show(lesson())
                self.write(text.getvalue())
            else:
                Terminal.on(sys.stdout, ascii=self.ascii).show(lesson())

    def write_json(self, record: object) -> None:
        from knn_cli.render.json import as_json

        self.write(as_json(record, ascii=self.ascii))

    def write(self, content: str | bytes) -> None:
        if self.path:
            write_file(
                self.path,
                content.encode(errors="backslashreplace") if isinstance(content, str) else content,
            )
            tell(f"Wrote {self.path}")
        elif isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)


def tell(text: str) -> None:
    """A remark on stderr, where it stays out of the results."""
    width = shutil.get_terminal_size().columns
    lines = textwrap.fill(visible(text), width, break_long_words=False, break_on_hyphens=False)
    print(lines, file=sys.stderr)


def _lesson_output(
    format: Annotated[str | None, format_option(LESSON_FORMATS)] = None,
    output: OutputFile = None,
    ascii: Ascii = False,
) -> Output:
    return Output.choose(LESSON_FORMATS, format, output, ascii)


LessonOutput = Annotated[Output, Group(_lesson_output)]
