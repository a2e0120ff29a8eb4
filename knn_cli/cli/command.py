"""A function and a list of options, as a Typer command."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple

import typer

from knn_cli.api.keywords import Repeated
from knn_cli.cli.options import DATA, Option, output_options
from knn_cli.cli.output import Output
from knn_cli.cli.parsing import Parser
from knn_cli.errors import InputError


class Subcommand(NamedTuple):
    """`function` gets an Output, then the options that were given and no others, by keyword."""

    function: Callable[..., None]
    options: Sequence[Option]
    formats: Sequence[str]

    def built(self) -> Any:
        def callback(context: typer.Context, **values: Any) -> None:
            given = {
                key: Repeated(value) if isinstance(value, list | tuple) else value
                for key, value in values.items()
                if value not in (None, [], ())
            }
            self._run(context, given)

        context = inspect.Parameter(
            "context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context
        )
        parameters = [context, *map(_parameter, [*self.options, *output_options(self.formats)])]
        callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        callback.__annotations__ = {one.name: one.annotation for one in parameters}
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        help = inspect.getdoc(self.function)
        single.command(self.function.__name__, cls=Parser, help=help)(callback)
        return typer.main.get_command(single)

    def _run(self, context: typer.Context, given: dict[str, Any]) -> None:
        if DATA in self.options and "data" not in given:
            if sys.stdin.isatty():
                print(context.get_help())
                raise typer.Exit(2 if context.obj[1:] else 0)
            given["data"] = "-"
        inputs = [
            given[one.keyword] for one in self.options if one.is_read and one.keyword in given
        ]
        if inputs.count("-") > 1:
            raise InputError(
                "Only one of the two tables can be piped in. Give the other as a file."
            )
        format, file, ascii = (given.pop(name, None) for name in ("format", "output", "ascii"))
        output = Output(context.obj, ascii=bool(ascii), inputs=inputs)
        if any(one.makes_folder and one.keyword in given for one in self.options):
            self.function(output, **given, folder=file, format=format)
        else:
            self.function(output.to(file, self.formats, format), **given)


def command(
    *options: Option, formats: Sequence[str] = ("text",)
) -> Callable[[Callable[..., None]], Subcommand]:
    """The docstring is the help. With several `formats`, the command gets --format and -o."""
    return lambda function: Subcommand(function, options, formats)


def _parameter(option: Option) -> inspect.Parameter:
    kind: Any = list[str] if option.repeats else str if option.value else bool
    shared: dict[str, Any] = {
        "metavar": option.value or None,
        "help": option.help,
        "show_default": False,
        "autocompletion": (lambda: list(option.choices)) if option.choices else None,
    }
    is_flag = option.names.startswith("-")
    info = (
        typer.Option(*option.names.split(), rich_help_panel=option.group, **shared)
        if is_flag
        else typer.Argument(**shared)
    )
    return inspect.Parameter(
        option.keyword,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if option.is_needed else None,
        annotation=Annotated[kind | None, info],
    )
