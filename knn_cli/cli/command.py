"""A function as a Typer command, with groups of options that are declared only once."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import typer

from knn_cli.cli.parsing import Command


class Group(NamedTuple):
    """Marks a parameter that `make` builds from options: `Annotated[Method, Group(method)]`."""

    make: Callable[..., object]


def option(
    *names: str, value: str = "", help: str, group: str = "Options", choices: Sequence[str] = ()
) -> Any:
    return typer.Option(
        *names,
        metavar=value or None,
        help=help,
        rich_help_panel=group,
        show_default=False,
        autocompletion=(lambda: list(dict.fromkeys(choices))) if choices else None,
    )


def build(function: Callable[..., None]) -> Any:
    def command(**values: Any) -> None:
        _call(function, values)

    parameters = _flattened(function)
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(function.__name__, cls=Command, help=inspect.getdoc(function))(command)
    return typer.main.get_command(single)


def _group_of(parameter: inspect.Parameter) -> Group | None:
    marks = getattr(parameter.annotation, "__metadata__", ())
    return next((mark for mark in marks if isinstance(mark, Group)), None)


def _flattened(function: Callable[..., object]) -> list[inspect.Parameter]:
    parameters = []
    for parameter in inspect.signature(function).parameters.values():
        group = _group_of(parameter)
        parameters += (
            _flattened(group.make) if group else [parameter.replace(kind=parameter.KEYWORD_ONLY)]
        )
    return parameters


def _call(function: Callable[..., object], values: dict[str, Any]) -> object:
    arguments = {
        name: _call(group.make, values) if (group := _group_of(parameter)) else values[name]
        for name, parameter in inspect.signature(function).parameters.items()
    }
    return function(**arguments)
