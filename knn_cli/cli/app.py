"""The `knn` program: its list of commands, and how one that stops is run again with a fix."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer import _completion_shared
from typer.core import TyperGroup, _TyperParameter

from knn_cli import __version__
from knn_cli.cli.streams import Pipes, ask, discard, has_keyboard, writing_output
from knn_cli.errors import Fix, InputError, as_flag, flag_words
from knn_cli.render.characters import visible
from knn_cli.words import listed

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
# Each fix is chosen with one key.
FIX_KEYS = "123456789"
STOP_KEYS = ("q", "Q", "\r", "\n", "\x1b", "")
INTRODUCTION = """\
K-nearest neighbours, worked out the way you would by hand.

Examples:
  knn explain fitness
  knn explain data.csv --query 160,60 --k 3
  cat data.csv | knn explain --query 160,60
"""


def _refuse_powershell() -> None:
    """Typer's installer would let PowerShell run any script from then on, without asking."""
    if _completion_shared._get_shell_name() in ("powershell", "pwsh"):
        raise InputError(
            "In PowerShell, add the completions to your profile yourself, so that its execution "
            "policy stays as it is:\n"
            "  knn --show-completion | Add-Content $PROFILE"
        )


class _AsTyped:
    """We check every value ourselves. Typer would load pydantic for it, a third of a small run."""

    def coerce(self, value: object, **_: object) -> object:
        return value


_TyperParameter.get_runtime_param = _AsTyped  # type: ignore[assignment]


class Commands(TyperGroup):
    """Loads only the command that is run, which keeps every start quick."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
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
            module = "homework" if cmd_name in ("check", "practice") else "commands"
            return getattr(import_module(f"knn_cli.cli.{module}"), cmd_name)()
        if ctx.resilient_parsing:
            return None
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
    with Pipes() as pipes:
        while True:
            try:
                return _run_once(arguments, pipes)
            except InputError as error:
                if (fix := _stop(error, arguments, pipes)) is None:
                    return 2
            print(f"\nRunning: {visible(amended(arguments, fix))}\n", file=sys.stderr)
            arguments = with_fix(arguments, fix)
            pipes.rewind()


def _run_once(arguments: list[str], pipes: Pipes) -> int:
    shared = (arguments, partial(amended, arguments), pipes)
    try:
        return int(app(arguments, prog_name="knn", standalone_mode=False, obj=shared) or 0)
    except typer.TyperException as error:
        command = f" {arguments[0]}" if arguments and arguments[0] in COMMANDS else ""
        message = f'{error.format_message()}\n"knn{command} -h" lists the options.'
        raise InputError(message) from None
    except MemoryError:
        message = "There isn't enough memory for this. Use fewer rows, or a smaller k."
        raise InputError(message) from None
    except typer.Abort:
        return 130


# Stops


def _stop(error: InputError, arguments: Sequence[str], pipes: Pipes) -> Fix | None:
    """Says what went wrong, and gives the fix that a person at the keyboard chose, if any."""
    message = error.spelt(as_flag)
    commands = [amended(arguments, fix) for fix in error.fixes]
    if not (commands and has_keyboard(table_was_piped=pipes.stdin is not None)):
        _report(message, commands)
        return None
    from knn_cli.reading.query.own_rows import MissingQueryError

    try:
        if isinstance(error, MissingQueryError):
            typed = ask(f"Type the new row's {listed(error.features)}, such as {error.example}")
            return {"query": typed or error.example}
        fixes = dict(zip(FIX_KEYS, error.fixes, strict=False))
        _report(message, [f"[{key}] {line}" for key, line in zip(fixes, commands, strict=False)])
        keys = listed(list(fixes), "or", most=len(fixes))
        print(f"Press {keys} to go on, or q to stop.", file=sys.stderr, flush=True)
        # Any other key is ignored, since a slip of the finger would lose a pasted table.
        while (key := typer.getchar()) not in (*fixes, *STOP_KEYS):
            pass
        return fixes.get(key)
    except EOFError:
        print(file=sys.stderr)
        return None


def _report(message: str, commands: Sequence[str]) -> None:
    # Loaded only now, so that a run that shows no lesson can do without Rich.
    from knn_cli.lesson.blocks import Command, Paragraph, Span, Tone
    from knn_cli.render.terminal.screen import Terminal

    first, *others = message.split("\n")
    blocks: list[Paragraph | Command] = [Paragraph((Span("Error: ", Tone.WRONG), first))]
    blocks += [Command(line[2:]) if line.startswith("  ") else Paragraph(line) for line in others]
    blocks += map(Command, commands)
    terminal = Terminal.on(sys.stderr)
    try:
        terminal.print(line for block in blocks for line in terminal.block(block))
    except OSError:
        discard(sys.stderr)  # With nowhere to tell it, the exit status has to do.


# The user's command with a fix applied, written so that their shell runs it as printed


SHORT_NAMES = {"--k": "-k", "--output": "-o"}
# Bare in sh, cmd and PowerShell alike. PowerShell cuts a word such as -a.b in two.
PLAIN = re.compile(r"(?!-[^-\d].*[.:]|,)[\w+=:,./-]+(?<!,)")
# What double quotes don't stop sh or PowerShell from expanding.
EXPANDS = re.compile(r"\$[\w{(?$^:]|`")


def amended(arguments: Sequence[str], fix: Fix) -> str:
    return " ".join(map(quoted, ["knn", *with_fix(arguments, fix)]))


def with_fix(arguments: Sequence[str], fix: Fix) -> list[str]:
    """A list of values repeats its option, and None takes the option away."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    kept, added = list(arguments[:end]), []
    for keyword, wanted in fix.items():
        (name,) = flag_words(keyword, None)
        # Each --order is about its own column, so the others stay.
        if name != "--order":
            kept = _without(kept, name, takes_value=str(wanted) not in ("True", "False"))
        for value in wanted if isinstance(wanted, list | tuple) else [wanted]:
            if value is not None:
                added += flag_words(keyword, str(value))
    return [*kept, *added, *arguments[end:]]


def _without(arguments: list[str], name: str, *, takes_value: bool) -> list[str]:
    names = {name, SHORT_NAMES.get(name, name)}
    return [
        word
        for previous, word in pairwise(["", *arguments])
        if word.partition("=")[0] not in names and not (takes_value and previous in names)
    ]


def quoted(word: str) -> str:
    """Double quotes are the only ones that all three shells share."""
    if os.name == "nt":
        return _for_windows(word)
    if PLAIN.fullmatch(word):
        return word
    return shlex.quote(word) if re.search(r'[$`"\\!]', word) else f'"{word}"'


def _for_windows(word: str) -> str:
    if PLAIN.fullmatch(word.replace("\\", "/")):
        return word
    # No one spelling of $name suits both shells. Only cmd sets PROMPT.
    if EXPANDS.search(word) and "PROMPT" not in os.environ:
        return "'" + word.replace("'", "''") + "'"
    # Backslashes count as escapes just before a quote.
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'
