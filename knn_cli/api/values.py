"""The values of options, as text or from Python. Every message says what is allowed."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeVar

from knn_cli.api.keywords import Whole, Wholes
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.frames import is_list
from knn_cli.words import counted, listed

T = TypeVar("T", bound=str)
WHOLE = re.compile(r"\s*[+-]?\d{1,18}\s*")
RANGE = re.compile(r"(\d{1,9})(?:-|\.\.|:)(\d{1,9})")
# What textbooks call some of the choices.
ALSO_CALLED = {
    **dict.fromkeys(["l1", "cityblock", "taxicab"], "manhattan"),
    **dict.fromkeys(["supremum", "linf", "max"], "chebyshev"),
    **dict.fromkeys(["standard", "standardize", "standardise", "z"], "zscore"),
    **dict.fromkeys(["normalize", "normalise", "range"], "minmax"),
    **dict.fromkeys(["1/d", "inverse"], "distance"),
    **{"l2": "euclidean", "pearson": "correlation", "1/d^2": "distance-squared"},
}


def one_of(keyword: str, value: object, choices: Iterable[T]) -> T:
    """Forgiving of case and hyphens, so `Min-Max` is `minmax`."""
    spellings = {choice.replace("-", ""): choice for choice in choices}
    bare = re.sub(r"[-_ ]", "", str(value).casefold())
    if found := spellings.get(bare):
        return found
    allowed = listed([*spellings.values()], "or", most=len(spellings))
    meant = [{keyword: one} for one in spellings.values() if one == ALSO_CALLED.get(bare)]
    raise InputError(f"{setting(keyword)} can be {allowed}, not {quote(str(value))}.", *meant)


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
    return ",".join(map(str, value)) if is_list(value) else str(value)


def number_in(value: object) -> Fraction | None:
    """A decimal, or one over another: `1/3`. A float is the decimal that it prints as."""
    top, slash, bottom = str(value).partition("/")
    above, below = read_number(top), read_number(bottom if slash else "1")
    return above / below if above is not None and below else None


def one_k(value: Whole, rows: int, why: str = "") -> int:
    """`why` says where the limit comes from, if it isn't the size of the table."""
    if not why and re.search(r"\d\s*(,|;|-|\.\.)\s*\d", as_text(value)):
        raise InputError(
            f"This takes one k, not {quote(as_text(value))}. explain and compare take several."
        )
    return whole("k", value, 1, rows, why or f" (the table has {counted(rows, 'usable row')})")


def several_ks(value: Wholes, rows: int, most: int, why: str = "") -> list[int]:
    """`1,3,5`, `1-9`, or a mixture."""
    ks: set[int] = set()
    for part in re.split(r"[,;\s]+", as_text(value).strip(",; ")):
        span = RANGE.fullmatch(part)
        ends = [one_k(end, rows, why) for end in (span.groups() if span else [part])]
        ks.update(range(min(ends), max(ends) + 1)[: most + 1])
    if len(ks) > most:
        raise InputError(
            f"{setting('k')} can list at most {most} values here. "
            f"Choose fewer, as in {setting('k', '1,5,25')}."
        )
    return sorted(ks)
