"""The one error that users are meant to see, and how any text mentions an option."""

import re
from collections.abc import Callable, Mapping

# Options by their keyword, with their values: {"scale": "minmax"} or {"exact_labels": True}.
Fix = Mapping[str, object]
# Writes an option, given its keyword and perhaps a value.
Spell = Callable[[str, str | None], str]

# Unicode keeps these two characters for a program's own use, so they are in nobody's text.
_MENTION = re.compile("\ufdd0([a-z_]+)(?:=([^\ufdd1]*))?\ufdd1")


def setting(keyword: str, value: object = None) -> str:
    """An option, inside a message, a note or a lesson. Each interface spells it in its own way."""
    return f"\ufdd0{keyword}\ufdd1" if value is None else f"\ufdd0{keyword}={value}\ufdd1"


def settings_in(text: str) -> Fix:
    return dict(_MENTION.findall(text))


def spelt(text: str, spell: Spell) -> str:
    text = text.original if isinstance(text, Remark) else text
    return _MENTION.sub(lambda found: spell(found[1], found[2]), text)


class Remark(str):
    """A text that names its options as Python does, and that the command line can still respell."""

    original: str

    def __new__(cls, original: str) -> "Remark":
        remark = super().__new__(cls, spelt(original, as_keyword))
        remark.original = original
        return remark


def as_keyword(keyword: str, value: str | None) -> str:
    """`scale='minmax'`."""
    if value is None:
        return f"{keyword}="
    is_literal = value in ("True", "False") or re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", value)
    return f"{keyword}={value if is_literal else repr(value)}"


def as_keywords(fix: Fix) -> str:
    return ", ".join(
        as_keyword(keyword, value) if isinstance(value, str) else f"{keyword}={value!r}"
        for keyword, value in fix.items()
    )


def flag_words(keyword: str, value: str | None) -> list[str]:
    name = f"--{'no-' if value == 'False' else ''}{keyword.strip('_').replace('_', '-')}"
    return [name] if value in (None, "True", "False") else [name, str(value)]


def as_flag(keyword: str, value: str | None) -> str:
    """`--scale minmax`: for the command line, and for JSON, which is the same from everywhere."""
    return " ".join(flag_words(keyword, value))


class InputError(Exception):
    """Input that can't be used. The message names the cause, the place and the fix.

    Each of `fixes` settles the matter when it is added to the options that were given.
    """

    def __init__(self, message: str, *fixes: Fix) -> None:
        super().__init__(spelt(message, as_keyword), *fixes)
        self.message, self.fixes = message, fixes

    def spelt(self, spell: Spell) -> str:
        return spelt(self.message, spell)

    def __str__(self) -> str:
        fixes = (f"Try: {as_keywords(fix)}" for fix in self.fixes)
        return "\n".join([self.spelt(as_keyword), *fixes])

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows. The fault is in the input, so our own frames would not help."""
        return [f"InputError: {self}"]


def quote(text: str, limit: int = 40) -> str:
    """A user's text as it appears in a message: in quotes, and cut short if it is long."""
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}..."'
