"""Where we depart from Typer: how a command's words are parsed, and how its help is laid out."""

import os
import re
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

from knn_cli.errors import InputError, quote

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
            name for one in self.params if not getattr(one, "is_flag", True) for name in one.opts
        }
        args = [
            f" {word}" if NEGATIVE.match(word) and previous not in valued else word
            for previous, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Examples first, then the options under the names of their groups."""
        arguments = [one for one in self.params if isinstance(one, TyperArgument)]
        groups = {"Arguments": [(one.metavar or "", one.help or "") for one in arguments]}
        for one in self.params:
            if isinstance(one, TyperOption) and one.rich_help_panel:
                names = f"{', '.join([*one.opts, *one.secondary_opts])} {one.metavar or ''}"
                groups.setdefault(one.rich_help_panel, []).append((names, one.help or ""))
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
    for one in parameters:
        if one.opts[0] in LISTS and not one.multiple and sum(map(names.count, one.opts)) > 1:
            raise InputError(f"{one.opts[0]} is given twice. Give it once, with all its values.")
