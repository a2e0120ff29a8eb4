"""Two points to measure between, with no table."""

import re
from fractions import Fraction

from knn_cli.columns import Value
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.labels import YES_OR_NO, is_missing
from knn_cli.reading.cells.numbers import DecimalMark, value_of
from knn_cli.reading.query.typed import Typed, in_order_of, split_query, typed_form
from knn_cli.reading.settings import MOST_COLUMNS
from knn_cli.words import counted


def read_points(
    first: str | Typed,
    second: str | Typed,
    decimal: str | None = None,
    *,
    by_character: bool = False,
    diet: Diet = Diet.NUMBERS,
    keep_gaps: bool = False,
) -> tuple[list[str] | None, Point, Point]:
    """Their feature names, if they have any, and their values.

    `by_character` takes two words, or two runs of digits, a character at a time.
    """
    keep_gaps = keep_gaps or diet is Diet.MIXED
    if diet is Diet.YES_OR_NO and all(re.fullmatch(r"\{.*\}", str(p)) for p in (first, second)):
        return _read_sets(str(first), str(second))
    left, right = (
        p if isinstance(p, Typed) else split_query(p, keep_gaps) for p in (first, second)
    )
    if diet is Diet.YES_OR_NO:
        left, right = _as_flags(left), _as_flags(right)
    noun, fix = "value", "Give both a value for each feature, like 150,45 158,50."
    if (
        isinstance(first, str)
        and isinstance(second, str)
        and _are_strings(left, right, by_character)
    ):
        left, right = (Typed(list("".join(point.values))) for point in (left, right))
        noun, fix = "character", "They are compared one by one, so give both the same number."
    if len(left.values) != len(right.values):
        raise InputError(
            f"The first point has {counted(len(left.values), noun)} and the second has "
            f"{len(right.values)}. {fix}"
        )
    if len(left.values) > MOST_COLUMNS:
        raise InputError(f"A point can have at most {counted(MOST_COLUMNS, noun)}.")
    texts = zip(
        left.values, in_order_of(left.names, right) if left.names else right.values, strict=True
    )
    marks = [DecimalMark(decimal)] if decimal else []
    if noun == "character":
        are_digits = "".join(left.values + right.values).isdecimal()
        pairs = [(Fraction(a), Fraction(b)) if are_digits else _words(a, b) for a, b in texts]
    else:
        pairs = [_read_pair(a, b, marks, keep_gaps) for a, b in texts]
    return left.names or right.names, tuple(a for a, _ in pairs), tuple(b for _, b in pairs)


def _read_sets(first: str, second: str) -> tuple[list[str], Point, Point]:
    """Each member of {a, b} or {b, c} is a feature, which a set has or hasn't."""
    sets = [re.findall(r"[^\s,'\"](?:[^,]*[^\s,'\"])?", text[1:-1]) for text in (first, second)]
    members = [*dict.fromkeys(sets[0] + sets[1])]
    if not 0 < len(members) <= MOST_COLUMNS or any(len(set(own)) < len(own) for own in sets):
        raise InputError(
            f"Braces hold a set: up to {MOST_COLUMNS:,} members, each named once, like {{a,b}}. "
            "Write a row of 0s and 1s without them."
        )
    left, right = (tuple(Fraction(member in own) for member in members) for own in map(set, sets))
    return members, left, right


def _as_flags(point: Typed) -> Typed:
    return Typed([str(YES_OR_NO.get(text.casefold(), text)) for text in point.values], point.names)


def _are_strings(left: Typed, right: Typed, by_character: bool) -> bool:
    """A leading zero proves a string of bits under any metric, even one typed in groups."""
    texts = [*left.values, *right.values]
    if left.names or right.names:
        return False
    if all(re.fullmatch("[01]{2,}", text) for text in texts) and any(t[0] == "0" for t in texts):
        return by_character or all(len(text) > 3 for text in texts)
    is_plain = all(re.fullmatch(r"\w+", text) for text in texts)
    return by_character and len(texts) == 2 and is_plain and len("".join(texts)) > 2


def _read_pair(
    first: str, second: str, marks: list[DecimalMark], keep_gaps: bool
) -> tuple[Value | None, Value | None]:
    if keep_gaps and (is_missing(first) or is_missing(second)):
        a, b = (
            None if is_missing(t) else _read_pair(t, t, marks, False)[0] for t in (first, second)
        )
        return a, b
    for text in (first, second):
        if is_missing(text) or text.casefold().lstrip("+-") in ("inf", "infinity"):
            raise InputError(f"{quote(text)} is not a value. Give each feature a number or a word.")
    left, right = typed_form(first, marks), typed_form(second, marks)
    if left and right and left.unit == right.unit:
        return value_of(first, left), value_of(second, right)
    if any(form and not form.unit for form in (left, right)) or (left and right):
        raise InputError(
            f"{quote(first)} can't be compared with {quote(second)}. "
            "Give two numbers in the same unit, or two words."
        )
    return _words(first, second)


def _words(first: str, second: str) -> tuple[Value | None, Value | None]:
    return first, first if first.casefold() == second.casefold() else second
