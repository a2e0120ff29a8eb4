"""The options for how much is shown, in what format and where, and the showing itself."""

import io
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from knn_cli.cli.command import Group, option
from knn_cli.cli.files import refuse_to_replace, write_file
from knn_cli.cli.values import one_of, whole
from knn_cli.errors import InputError, quote
from knn_cli.lesson.blocks import Lesson, Paragraph, quiet
from knn_cli.lesson.sheet import Detail
from knn_cli.render.pen import Pen
from knn_cli.render.terminal import Terminal, console_for
from knn_cli.words import listed

LESSON_FORMATS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
}
MOST_DIGITS = 30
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
Digits = Annotated[
    str,
    option("--digits", value="N", group="Showing", help="Decimal places for rounded numbers (3)."),
]
Axes = Annotated[
    str | None, option("--axes", value="A,B", group="Showing", help="The two features to draw.")
]
NoPlot = Annotated[bool, option("--no-plot", group="Showing", help="Leave out the picture.")]


def digits_only(digits: Digits = "3") -> Detail:
    return Detail(whole("--digits", digits, 0, MOST_DIGITS))


def _detail(
    detail: Annotated[Detail, Group(digits_only)],
    rows: Annotated[
        str | None, option("--rows", value="N|all", group="Showing", help="How many rows to show.")
    ] = None,
    no_plot: NoPlot = False,
) -> Detail:
    if rows is not None:
        every = rows.casefold() == "all"
        detail = replace(
            detail, rows=sys.maxsize if every else whole("--rows", rows, 1, why=", or all")
        )
    return replace(detail, plot=not no_plot)


DigitsOnly = Annotated[Detail, Group(digits_only)]
WholeDetail = Annotated[Detail, Group(_detail)]


@dataclass(frozen=True)
class Output:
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
                f"End the name after -o with {listed(list(endings), 'or')}."
            )
        return cls(endings.get(path.suffix.casefold() if path else "", formats[0]), path, ascii)

    def protect(self, *inputs: str | None) -> None:
        """Called before any work, so that a refusal comes at once."""
        if self.path:
            refuse_to_replace(self.path, inputs)

    @property
    def terminal(self) -> Terminal:
        return Terminal(console_for(), Pen(self.ascii))

    def show(self, lesson: Callable[[], Lesson], record: Callable[[], object] = dict) -> None:
        """Each format's writer is loaded only when it is used."""
        if self.format == "json":
            from knn_cli.render.records import as_json

            self.write(as_json(record(), ascii=self.ascii))
        elif self.format == "markdown":
            from knn_cli.render.markdown import markdown

            self.write(markdown(lesson(), Pen(self.ascii)))
        elif self.format == "html":
            from knn_cli.render.html import html

            self.write(html(lesson()))
        elif self.path:
            text = io.StringIO()
            Terminal(console_for(text, FILE_WIDTH, plain=True), Pen(self.ascii)).show(lesson())
            self.write(text.getvalue())
        else:
            self.terminal.show(lesson())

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
    terminal = Terminal(console_for(sys.stderr))
    terminal.print(terminal.block(Paragraph(quiet(text))))


def _lesson_output(
    format: Annotated[
        str | None,
        option(
            "--format",
            value="NAME",
            group="Showing",
            choices=["text", "markdown", "html", "json"],
            help="text (default), markdown, html or json.",
        ),
    ] = None,
    output: OutputFile = None,
    ascii: Ascii = False,
) -> Output:
    return Output.choose(LESSON_FORMATS, format, output, ascii)


LessonOutput = Annotated[Output, Group(_lesson_output)]
