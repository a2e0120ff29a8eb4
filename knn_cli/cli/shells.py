"""The user's command line with a fix applied, written so that their shell runs it as printed."""

import os
import re
import shlex
from collections.abc import Sequence

from knn_cli.errors import Fix, flag_words

SHORT_NAMES = {"--k": "-k", "--output": "-o"}
# Bare in sh, cmd and PowerShell alike. PowerShell cuts a word such as -a.b in two.
PLAIN = re.compile(r"(?!-[^-\d].*[.:]|,)[\w+=:,./-]+(?<!,)")
# What double quotes don't stop sh or PowerShell from expanding.
EXPANDS = re.compile(r"\$[\w{(?$^:]|`")


def amended(arguments: Sequence[str], fix: Fix) -> str:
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
    return " ".join(map(quoted, ["knn", *kept, *added, *arguments[end:]]))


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
