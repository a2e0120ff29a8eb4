"""The values of options, as text or from Python. Every message says what is allowed."""

import re
from collections.abc import Iterable
from typing import TypeVar

from knn_cli.api.keywords import Whole, Wholes
from knn_cli.errors import InputError, quote, setting
from knn_cli.words import counted, listed

T = TypeVar("T", bound=str)
WHOLE = re.compile(r"\s*[+-]?\d{1,18}\s*")
RANGE = re.compile(r"(\d{1,9})(?:-|\.\.|:)(\d{1,9})")


def one_of(keyword: str, value: object, choices: Iterable[T]) -> T:
    """Forgiving of case and hyphens, so `Min-Max` is `minmax`."""
    spellings = {choice.replace("-", ""): choice for choice in choices}
    if found := spellings.get(re.sub(r"[-_ ]", "", str(value).casefold())):
        return found
    allowed = listed([*spellings.values()], "or", most=len(spellings))
    raise InputError(f"{setting(keyword)} can be {allowed}, not {quote(str(value))}.")


def whole(keyword: str, value: Whole, least: int, most: int | None = None, why: str = "") -> int:
    text = str(value)
    if WHOLE.fullmatch(text) and least <= int(text) <= (int(text) if most is None else most):
        return int(text)
    allowed = f"of {least} or more" if most is None else f"from {least} to {most}"
    raise InputError(
        f"{setting(keyword)} must be a whole number {allowed}{why}, not {quote(text)}."
    )


def as_text(value: object) -> str:
    """A list as it would be typed: [1, 3, 5] is `1,3,5`."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


def one_k(value: Whole, rows: int) -> int:
    return whole("k", value, 1, rows, f" (the table has {counted(rows, 'usable row')})")


def several_ks(value: Wholes, rows: int, most: int) -> list[int]:
    """`1,3,5`, `1-9`, or a mixture."""
    ks: set[int] = set()
    for part in re.split(r"[,;\s]+", as_text(value).strip(",; ")):
        span = RANGE.fullmatch(part)
        ends = [one_k(end, rows) for end in (span.groups() if span else [part])]
        ks.update(range(min(ends), max(ends) + 1)[: most + 1])
    if len(ks) > most:
        raise InputError(
            f"{setting('k')} can list at most {most} values here. "
            f"Choose fewer, as in {setting('k', '1,5,25')}."
        )
    return sorted(ks)
