"""The one error that users are meant to see."""

import re
from collections.abc import Callable, Mapping

# Options by their keyword, with their values: {"scale": "minmax"} or {"exact_labels": True}.
Fix = Mapping[str, object]

# Unicode keeps these two characters for a program's own use, so they are in nobody's text.
_MENTION = re.compile("\ufdd0([a-z_]+)(?:=([^\ufdd1]*))?\ufdd1")


def setting(keyword: str, value: object = None) -> str:
    """An option, for use inside a message. Each interface spells it in its own way."""
    return f"\ufdd0{keyword}\ufdd1" if value is None else f"\ufdd0{keyword}={value}\ufdd1"


def _in_python(keyword: str, value: str | None) -> str:
    if value is None:
        return f"{keyword}="
    is_literal = value in ("True", "False") or re.fullmatch(r"-?[\d.]+", value)
    return f"{keyword}={value if is_literal else repr(value)}"


class InputError(Exception):
    """Input that can't be used. The message names the cause, the place and the fix.

    Each of `fixes` settles the matter when it is added to the options that were given.
    """

    def __init__(self, message: str, *fixes: Fix) -> None:
        super().__init__(message, *fixes)
        self.message, self.fixes = message, fixes

    def spelt(self, spell: Callable[[str, str | None], str]) -> str:
        """The message, with each `setting` in it written by `spell(keyword, value)`."""
        return _MENTION.sub(lambda found: spell(found[1], found[2]), self.message)

    def __str__(self) -> str:
        fixes = (", ".join(f"{key}={value!r}" for key, value in fix.items()) for fix in self.fixes)
        return "\n".join([self.spelt(_in_python), *(f"Try: {fix}" for fix in fixes)])


def quote(text: str, limit: int = 40) -> str:
    """A user's text as it appears in a message: in quotes, and cut short if it is long."""
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}..."'
