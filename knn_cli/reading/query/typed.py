"""A query as it is typed: `160,60`, `160 60`, `5,1; 3,5`, `height=160` or `height: 160`."""

import csv
import re
from collections.abc import Collection, Sequence

from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen
from knn_cli.reading.cells.fields import two_readings
from knn_cli.reading.cells.numbers import DecimalMark, Form, form_of, is_bare_number
from knn_cli.reading.roles.names import check_once_each, columns_called, find_column

# Any colon but the one in a time such as 9:00.
_NAMING_COLON = re.compile(r"(?!(?:(?<=\b\d)|(?<=\b\d\d)):\d) ?: ?")


@frozen
class Typed:
    """The values, still as text, and their names if they were given any."""

    values: list[str]
    names: list[str] | None = None


def split_query(text: str, keeps_gaps: bool = False, headers: Sequence[str] = ()) -> Typed:
    """With a table's `headers`, a colon names a value only if it follows one of them."""
    text = " ".join(text.replace("，", ",").split()).replace(" ,", ",")
    if bracketed := re.fullmatch(r"(?:\w+ ?=? ?(?=.*[,;]))?(\([^()]*\)|\[[^\[\]]*\])", text):
        text = bracketed[1][1:-1].strip()
    if braced := re.fullmatch(r"\{(.*[:=].*)\}", text):
        text = braced[1].strip()
    if not text.strip(",; "):
        example = setting("query", "160,60")
        raise InputError(f"The query is empty. Give a value for each feature, like {example}.")
    if "=" not in text and ":" in text:
        parts = _parts(_NAMING_COLON.sub("=", text))
        pairs = _named_values(parts)
        has_header = any(columns_called(headers, name) for name in pairs.names or ())
        if has_header or (not headers and len(pairs.values) == len(parts)):
            return _all_named(text, parts)
    if keeps_gaps and text.endswith((",", ";")) and "=" not in text:
        text += "?"
    parts = [part.strip() for part in _parts(text)]
    return _all_named(text, parts) if _named_values(parts).names else Typed(parts)


def _named_values(parts: list[str]) -> Typed:
    found = [re.fullmatch(r"(.*[^<>=\s])\s*=\s*(.*)", part.strip()) for part in parts]
    pairs = [[re.sub(r"""^(["'])(.*)\1$""", r"\2", s) for s in m.groups()] for m in found if m]
    return Typed([value for _, value in pairs], [name for name, _ in pairs])


def _all_named(text: str, parts: list[str]) -> Typed:
    named = _named_values(parts)
    if len(named.values) < len(parts):
        raise InputError(f"The query {quote(text)} names only some values. Name all or none.")
    return named


def _parts(text: str) -> list[str]:
    if ";" in text:
        return _split(text.removesuffix(";"), ";")
    words = text.split()
    if len(words) > 1 and all(is_bare_number(w) or re.fullmatch("[^=,]+=.*[^,]", w) for w in words):
        return words
    if "=" in text and not re.search(r"(^|,)\s*[<>]=", text):
        # A comma between digits belongs to the value, as in width=5,1.
        return re.split(r",(?!\d+(?:,|$))", text.removesuffix(","))
    return _split(text.removesuffix(","), "," if "," in text else " ")


def _split(text: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError("A value in the query is too long.") from None


def typed_form(text: str, marks: Collection[DecimalMark]) -> Form | None:
    """A typed point is decimal. A comma that could be either follows the table's `marks`."""
    point, comma = (form_of(text, mark) for mark in DecimalMark)
    if not (point and comma and "," in text):
        return point or comma
    if len(marks) != 1:
        raise two_readings("In the query, ", text)
    return point if DecimalMark.POINT in marks else comma


def in_order_of(names: list[str], typed: Typed) -> list[str]:
    """The values, put in the order of these features if they are named."""
    if typed.names is None:
        return typed.values
    places = [find_column(names, name) for name in typed.names]
    check_once_each(names, places)
    return [value for _, value in sorted(zip(places, typed.values, strict=True))]
