"""The words of a command line: how they are parsed, and how they are written out with a fix.

Parsing and the layout of help are where we depart from Typer.
"""

import os
import re
import shlex
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

from knn_cli.errors import Fix, InputError, flag_words, quote

LISTS = (
    "--query",
    "--k",
    "-k",
    "--distances",
    "--neighbours",
    "--features",
    "--axes",
    "--order",
    "--scale-by",
    "--feature-weights",
)
HELP_COLUMN = 25
# The group of options that help puts below the rest.
RARE = "Less common"
NEGATIVE = re.compile(r"-[\d.]")


class _AsTyped:
    def coerce(self, value: object, **_: object) -> object:
        return value


def keep_values_as_typed(parameters: Sequence[Any]) -> None:
    """We check every value ourselves. Typer would load pydantic for it, a third of a small run."""
    for parameter in parameters:
        parameter.get_runtime_param = _AsTyped


class Parser(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        keep_values_as_typed(self.get_params(ctx))
        if not ctx.resilient_parsing:
            _refuse_split_lists(args)
            _refuse_repeats(args, self.params)
        # A point such as -1,2 is no option, and the parser keeps a word that starts with a space.
        valued = {
            name
            for option in self.params
            if not getattr(option, "is_flag", True)
            for name in option.opts
        }
        args = [
            f" {word}" if NEGATIVE.match(word) and previous not in valued else word
            for previous, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Examples first, then the options under the names of their groups."""
        arguments = [argument for argument in self.params if isinstance(argument, TyperArgument)]
        groups = {
            "Arguments": [(argument.metavar or "", argument.help or "") for argument in arguments]
        }
        for option in self.params:
            if isinstance(option, TyperOption) and option.rich_help_panel:
                names = (
                    f"{', '.join([*option.opts, *option.secondary_opts])} {option.metavar or ''}"
                )
                groups.setdefault(option.rich_help_panel, []).append((names, option.help or ""))
        usage = " ".join([ctx.command_path, *(name for name, _ in groups["Arguments"])])
        formatter.write(f"{self.help}\n\nUsage: {usage} [OPTIONS]\n")
        for group, records in sorted(groups.items(), key=lambda group: group[0] == RARE):
            if records:
                formatter.write(f"\n{group}:\n")
            for names, help in records:
                lines = textwrap.wrap(
                    help, max(formatter.width - HELP_COLUMN, 20), break_on_hyphens=False
                )
                start = f"  {names.strip()} ".ljust(HELP_COLUMN)
                formatter.write(start + f"\n{' ' * HELP_COLUMN}".join(lines) + "\n")


def _refuse_split_lists(words: list[str]) -> None:
    """`--query 160, 60` reaches us as two words, and the second would pass for a file."""
    for name, value, after in zip(words, words[1:], words[2:], strict=False):
        stray = re.match(r",|-?\.?\d", after) or (value.endswith((",", ";")) and after[:1] != "-")
        if (
            name in LISTS
            and stray
            and not (os.path.exists(after) or re.search(r"\.[a-z]+$", after))
        ):
            whole = f"{value.strip(',;([')},{after.strip(',;)]')}"
            raise InputError(
                f"A space cuts {name} short, and leaves {quote(after)} over. Write its values "
                f"with no spaces, as in {name} {whole}, or put quotes around them."
            )


def _refuse_repeats(words: list[str], parameters: Sequence[Any]) -> None:
    """Typer would keep the last list, and drop the others without a word."""
    names = [word.partition("=")[0] for word in words]
    for option in parameters:
        if (
            option.opts[0] in LISTS
            and not option.multiple
            and sum(map(names.count, option.opts)) > 1
        ):
            raise InputError(f"{option.opts[0]} is given twice. Give it once, with all its values.")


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
    names = {name, SHORT_NAMES.get(name)} - {None}
    return [
        word
        for previous, word in zip([None, *arguments], arguments, strict=False)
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
