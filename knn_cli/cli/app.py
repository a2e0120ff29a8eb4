"""The `knn` program: its list of commands, and how it ends when something is wrong."""

from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from knn_cli import __version__
from knn_cli.cli.failure import report
from knn_cli.cli.parsing import keep_values_as_typed
from knn_cli.cli.streams import writing_output
from knn_cli.errors import InputError, as_flag

COMMANDS = {
    "explain": "The hand calculation for one query",
    "distance": "One distance between two points, worked out",
    "present": "The same lesson full screen, for a projector",
    "compare": "What would change the answer: k, scaling, metric, weights",
    "plot": "The neighbourhood and the decision regions",
    "tune": "Choose k by testing on rows whose answer is known",
    "predict": "Many queries, CSV in and out",
    "check": "Find the slip in your own working",
    "practice": "Fresh exercises: a quiz, or a worksheet with its key",
    "mark": "Mark a class's answers, with feedback for each student",
    "learn": "Terms and misconceptions, each with a command to try",
    "datasets": "List the bundled tables, or print one as CSV",
}
INTRODUCTION = """\
K-nearest neighbours, worked out the way you would by hand.

Examples:
  knn explain fitness
  knn explain data.csv --query 160,60 --k 3
  cat data.csv | knn explain --query 160,60
"""


def _refuse_powershell() -> None:
    """Typer's installer would let PowerShell run any script from then on, without asking."""
    from typer._completion_shared import _get_shell_name

    if _get_shell_name() in ("powershell", "pwsh"):
        raise InputError(
            "In PowerShell, add the completions to your profile yourself, so that its execution "
            "policy stays as it is:\n"
            "  knn --show-completion | Add-Content $PROFILE"
        )


class Commands(TyperGroup):
    """Loads only the command that is run, which keeps every start quick."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        keep_values_as_typed(self.get_params(ctx))
        if args[:1] == ["--install-completion"]:
            _refuse_powershell()
        with writing_output():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with writing_output():
            return super().invoke(ctx)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in COMMANDS:
            return getattr(import_module(f"knn_cli.cli.{cmd_name}"), cmd_name).built()
        if ctx.resilient_parsing:
            return None
        from difflib import get_close_matches

        if close := get_close_matches(cmd_name, COMMANDS, n=1):
            raise InputError(f'No such command "{cmd_name}". Did you mean "{close[0]}"?')
        raise InputError(f'No such command "{cmd_name}". For a table, start with "knn explain".')

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(INTRODUCTION)
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))
        formatter.write(
            '\n"knn COMMAND -h" lists its options.'
            "\nAlso: --version, --install-completion, --show-completion.\n"
        )


app = typer.Typer(
    cls=Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def knn(
    context: typer.Context, version: Annotated[bool, typer.Option("--version")] = False
) -> None:
    if version:
        print(f"knn {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def run(arguments: list[str]) -> int:
    """Runs a command line, and gives its exit status."""
    try:
        return int(app(arguments, prog_name="knn", standalone_mode=False, obj=arguments) or 0)
    except InputError as error:
        report(error.spelt(as_flag), arguments, error.fixes)
    except typer.TyperException as error:
        command = f" {arguments[0]}" if arguments and arguments[0] in COMMANDS else ""
        report(f'{error.format_message()}\n"knn{command} -h" lists the options.', arguments)
    except MemoryError:
        report("There isn't enough memory for this. Use fewer rows, or a smaller k.", arguments)
    except typer.Abort:
        return 130
    return 2
