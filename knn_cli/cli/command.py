"""How a function becomes a command: its options are parsed, and its result is sent somewhere."""

import inspect
import os
import re
import sys
import textwrap
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import typer
from typer._coercion import TypeDescriptor
from typer.core import TyperArgument, TyperCommand, TyperOption
from typer.models import OptionInfo

from knn_cli.api.common import Repeated
from knn_cli.api.common.files import check_destination, format_for, protect_homework
from knn_cli.api.common.result import FORMATS_OF, LESSON_FORMATS, Interface, Result
from knn_cli.cli.options import DATA, RARE, Option, output_options
from knn_cli.cli.streams import Pipes, garbles_signs, progress_bar, tell
from knn_cli.errors import InputError, as_flag, quote

if TYPE_CHECKING:
    from knn_cli.render.terminal.screen import Terminal

BY_FEATURE = ("--order", "--scale-by", "--feature-weights")
LISTS = ("--query", "--k", "-k", "--distances", "--neighbours", "--features", "--axes", *BY_FEATURE)
HELP_COLUMN = 25
NEGATIVE = re.compile(r"-[\d.]")
# Typer asks each option for a type. Ours reach `api/` just as they were typed.
TEXT = TypeDescriptor(str, str, OptionInfo())


class Output(NamedTuple):
    """Where a result goes. Its `format` is one of the `formats`, and its `path` is no input."""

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


class Subcommand(TyperCommand):
    """Calls `function` with an Output, and then only the options that were given, by keyword.

    Its docstring is the help. With `places_own_output`, it also gets --format and -o as options.
    """

    def __init__(
        self, options: Sequence[Option], function: Callable[..., None], places_own_output: bool
    ) -> None:
        self.function, self.places_own_output = function, places_own_output
        self.formats = FORMATS_OF.get(function.__name__, LESSON_FORMATS)
        self.options = [*options, *output_options(self.formats)]
        parameters = [*map(_parameter, self.options)]
        super().__init__(function.__name__, params=parameters, help=inspect.getdoc(function))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            _refuse_split_lists(args)
            _refuse_repeats(args, self.options)
        # A point such as -1,2 is no option, and the parser keeps a word that starts with a space.
        valued = {name for option in self.options if option.value for name in option.flags}
        args = [
            f" {word}" if NEGATIVE.match(word) and previous not in valued else word
            for previous, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> None:
        arguments, rerun, pipes = ctx.obj
        given: dict[str, Any] = {
            keyword: Repeated(value) if isinstance(value, list | tuple) else value
            for keyword, value in ctx.params.items()
            if value not in (None, [], ())
        }
        if DATA in self.options and "data" not in given:
            if sys.stdin.isatty():
                print(ctx.get_help())
                raise typer.Exit(2 if arguments[1:] else 0)
            given["data"] = "-"
        read = {option.keyword for option in self.options if option.is_read}
        inputs = {keyword: source for keyword, source in given.items() if keyword in read}
        if list(inputs.values()).count("-") > 1:
            raise InputError(
                "Only one of the two tables can be piped in. Give the other as a file."
            )
        given |= {keyword: pipes.kept(source) for keyword, source in inputs.items()}
        ascii = given.pop("ascii", False)
        interface = Interface(as_flag, rerun, tell)
        output = Output(interface, pipes, self.formats, [*inputs.values()], ascii)
        if not self.places_own_output:
            output = output.to(given.pop("output", None), given.pop("format", None))
        self.function(output, **given)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Examples first, then the options under the names of their groups."""
        groups: dict[str, list[Option]] = {}
        for option in sorted(self.options, key=lambda option: option.group == RARE):
            groups.setdefault(option.group, []).append(option)
        arguments = " ".join(argument.value for argument in groups["Arguments"])
        formatter.write(f"{self.help}\n\nUsage: {ctx.command_path} {arguments} [OPTIONS]\n")
        width = max(formatter.width - HELP_COLUMN, 20)
        for group, options in groups.items():
            formatter.write(f"\n{group}:\n")
            for option in options:
                names = f"{', '.join(option.flags)} {option.value}".strip()
                lines = textwrap.wrap(option.help, width, break_on_hyphens=False)
                start = f"  {names} ".ljust(HELP_COLUMN)
                formatter.write(start + f"\n{' ' * HELP_COLUMN}".join(lines) + "\n")


def command(*options: Option, places_own_output: bool = False) -> Callable[..., object]:
    """Turns a function into one that makes its Subcommand, so that only the one in use is made."""
    return lambda function: partial(Subcommand, options, function, places_own_output)


def _parameter(option: Option) -> Any:
    if not option.flags:
        return TyperArgument(
            param_decls=[option.keyword],
            type_descriptor=TEXT,
            required=option.is_needed,
            nargs=-1 if option.repeats else 1,
            metavar=option.value,
        )
    return TyperOption(
        param_decls=[option.keyword, *option.names.split()],
        type_descriptor=TEXT,
        is_flag=not option.value,
        multiple=option.repeats,
        help=option.help,
        autocompletion=lambda *_: option.choices,
    )


def _refuse_split_lists(words: list[str]) -> None:
    """`--query 160, 60` reaches us as two words, and the second would pass for a file."""
    for name, value, after in zip(words, words[1:], words[2:], strict=False):
        stray = re.match(r",|-?\.?\d", after) or (value.endswith((",", ";")) and after[:1] != "-")
        is_file = os.path.exists(after) or re.search(r"\.[a-z]+$", after)
        if name in LISTS and stray and not is_file:
            whole = f"{value.strip(',;([')},{after.strip(',;)]')}"
            raise InputError(
                f"A space cuts {name} short, and leaves {quote(after)} over. Write its values "
                f"with no spaces, as in {name} {whole}, or put quotes around them."
            )


def _refuse_repeats(words: list[str], options: Sequence[Option]) -> None:
    """Typer would keep the last list, and drop the others without a word."""
    names = [word.partition("=")[0] for word in words]
    for option in options:
        flags = option.flags
        if sum(map(names.count, flags)) > 1 and flags[0] in LISTS and not option.repeats:
            raise InputError(f"{flags[0]} is given twice. Give it once, with all its values.")
