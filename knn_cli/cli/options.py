"""The options that commands share, and how a function and its options become a command.

Defaults and checks are in `api/`.
"""

import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from keyword import iskeyword
from typing import Annotated, Any, NamedTuple

import typer

from knn_cli.api.common.options import DECIMALS, MISSING, Repeated
from knn_cli.cli.output import Output
from knn_cli.cli.parsing import RARE, Parser
from knn_cli.core.dataset import Task
from knn_cli.core.method import Ties
from knn_cli.errors import InputError
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import SCALES
from knn_cli.weightings import WEIGHTINGS
from knn_cli.words import listed


class Option(NamedTuple):
    """`names` are `--k -k`, or an argument's keyword. With no `value` to take, it is a switch.

    A file that `is_read` is one that the output must never replace.
    """

    names: str
    value: str
    help: str
    group: str = "Options"
    choices: Sequence[str] = ()
    repeats: bool = False
    is_read: bool = False
    is_needed: bool = False

    @property
    def keyword(self) -> str:
        name = max(self.names.split(), key=len).partition("/")[0].lstrip("-").replace("-", "_")
        return f"{name}_" if iskeyword(name) else name


def _choice(name: str, choices: Iterable[str], help: str) -> Option:
    first, *others = choices
    listing = f"{help}: {first} (default), {', '.join(others)}."
    return Option(name, "NAME", listing, "Method", [first, *others])


DATA = Option("data", "DATA", "A file, a bundled table's name, or - for piped input.", is_read=True)
QUERY = Option(
    "--query",
    "VALUES",
    "The new row: 160,60, height=160,weight=60 or a row's name.",
    "Question",
    repeats=True,
)
K = Option("--k -k", "N", "How many neighbours vote (default 3).", "Question")
KS = Option("--k -k", "LIST", "The values of k: 1,3,5 or a range, 1-9.", "Question")

METRIC = _choice("--metric", METRICS, "The distance")
POWER = Option("--p", "P", "Minkowski's power, 1 to 10 (default 3).", RARE)
DECIMAL = Option(
    "--decimal", "MARK", "point or comma, if the numbers could be read either way.", RARE, DECIMALS
)
GAPS = Option(
    "--missing", "RULE", "drop rows with gaps (default), or skip just the gaps.", RARE, MISSING
)
# One for each of the library's Options but `like`.
SHARED = (
    METRIC,
    _choice("--scale", SCALES, "Feature scaling"),
    _choice("--weights", WEIGHTINGS, "A vote's weight"),
    _choice("--ties", Ties, "If rows tie for k-th nearest"),
    Option("--target", "COL", "The column to predict: its header or position.", "Reading"),
    Option("--id", "COL", "The column that names the rows.", "Reading"),
    Option("--features", "A,B", "The columns to measure with.", "Reading"),
    Option("--task", "NAME", "classification or regression.", "Reading", [*Task]),
    POWER,
    Option("--bandwidth", "H", "The width of Gaussian weights (default 1).", RARE),
    Option("--scale-by", "LIST", "Your divisor or range: Age=2,Pay=10..90.", RARE, repeats=True),
    Option("--feature-weights", "LIST", "Make a feature count more: Age=2.", RARE, repeats=True),
    Option("--order", "COL=LIST", "Count words as 1, 2, 3: Size=S,M,L.", RARE, repeats=True),
    GAPS,
    Option("--transpose", "", "Swap the table's rows and columns.", RARE),
    Option("--no-target", "", "Only rank the rows.", RARE),
    Option("--header/--no-header", "", "Whether the first row names the columns.", RARE),
    Option("--sheet", "NAME", "The sheet of a workbook.", RARE),
    DECIMAL,
    Option("--encoding", "NAME", "Such as utf-8 or cp1252.", RARE),
    Option("--exact-labels", "", "Keep Fit and FIT apart, and read NA as a label.", RARE),
)

DIGITS = Option("--digits", "N", "Decimal places for rounded numbers (default 3).", "Showing")
ROWS = Option("--rows", "N|all", "How many rows to show.", "Showing")
NO_PLOT = Option("--no-plot", "", "Leave out the picture.", "Showing")
AXES = Option("--axes", "A,B", "The two features to draw.", "Showing")


def output_options(formats: Sequence[str]) -> list[Option]:
    options = []
    if len(formats) > 1:
        names = listed([f"{formats[0]} (default)", *formats[1:]], "or", most=len(formats))
        where = "Write to a file. Its ending chooses the format."
        options.append(Option("--format", "NAME", f"{names}.", "Showing", formats))
        options.append(Option("-o --output", "FILE", where, "Showing"))
    if "text" in formats:
        options.append(Option("--ascii", "", "Use no special characters.", "Showing"))
    return options


# Commands


class Subcommand(NamedTuple):
    """`function` gets an Output, then the options that were given and no others, by keyword."""

    function: Callable[..., None]
    options: Sequence[Option]
    formats: Sequence[str]
    places_own_output: bool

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
        callback.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        help = inspect.getdoc(self.function)
        single.command(self.function.__name__, cls=Parser, help=help)(callback)
        return typer.main.get_command(single)

    def _run(self, context: typer.Context, given: dict[str, Any]) -> None:
        arguments, pipes = context.obj
        if DATA in self.options and "data" not in given:
            if sys.stdin.isatty():
                print(context.get_help())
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
        output = Output(arguments, pipes, ascii=ascii, inputs=list(inputs.values()))
        file, format = given.pop("output", None), given.pop("format", None)
        if self.places_own_output:
            self.function(output, file, format, **given)
        else:
            self.function(output.to(file, self.formats, format), **given)


def command(
    *options: Option, formats: Sequence[str] = ("text",), places_own_output: bool = False
) -> Callable[[Callable[..., None]], Subcommand]:
    """The docstring is the help. With several `formats`, the command gets --format and -o.

    A command that `places_own_output` gets the values of those two, just after its Output.
    """
    return lambda function: Subcommand(function, options, formats, places_own_output)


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
