"""The values of options, checked here so that every message says what is allowed."""

import re
from collections.abc import Iterable
from typing import TypeVar

from knn_cli.errors import InputError, quote
from knn_cli.words import counted, listed

T = TypeVar("T", bound=str)
WHOLE = re.compile(r"\s*[+-]?\d{1,18}\s*")
RANGE = re.compile(r"(\d{1,9})(?:-|\.\.|:)(\d{1,9})")


def one_of(name: str, text: str, choices: Iterable[T]) -> T:
    """Forgiving of case and hyphens, so `Min-Max` is `minmax`."""
    spellings = {choice.replace("-", ""): choice for choice in choices}
    if found := spellings.get(re.sub(r"[-_ ]", "", text.casefold())):
        return found
    raise InputError(f"{name} can be {listed([*spellings.values()], 'or')}, not {quote(text)}.")


def whole(name: str, text: str, least: int, most: int | None = None, why: str = "") -> int:
    if WHOLE.fullmatch(text) and least <= int(text) <= (int(text) if most is None else most):
        return int(text)
    allowed = f"of {least} or more" if most is None else f"from {least} to {most}"
    raise InputError(f"{name} must be a whole number {allowed}{why}, not {quote(text)}.")


def one_k(text: str, rows: int) -> int:
    return whole("--k", text, 1, rows, f" (the table has {counted(rows, 'usable row')})")


def several_ks(text: str, rows: int, most: int) -> list[int]:
    """`1,3,5`, `1-9`, or a mixture."""
    ks: set[int] = set()
    for part in re.split(r"[,;\s]+", text.strip(",; ")):
        span = RANGE.fullmatch(part)
        ends = [one_k(end, rows) for end in (span.groups() if span else [part])]
        ks.update(range(min(ends), max(ends) + 1)[: most + 1])
    if len(ks) > most:
        raise InputError(
            f"--k can list at most {most} values here. Choose fewer, as in --k 1,5,25."
        )
    return sorted(ks)
