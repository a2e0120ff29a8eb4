"""A query as it is typed: `160,60`, `160 60`, `5,1; 3,5` or `height=160,weight=60`."""

import csv
import re
from collections.abc import Collection

from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen
from knn_cli.reading.cells.fields import two_readings
from knn_cli.reading.cells.numbers import (
    DecimalMark,
    Form,
    form_of,
    is_bare_number,
    shape_of,
)
from knn_cli.reading.roles.names import check_once_each, find_column


@frozen
class Typed:
    """The values, still as text, and their names if they were given any."""

    values: list[str]
    names: list[str] | None = None


def split_query(text: str, keeps_gaps: bool = False) -> Typed:
    text = " ".join(text.replace("，", ",").split()).replace(" ,", ",")
    if bracketed := re.fullmatch(r"(?:\w+ ?=? ?(?=.*[,;]))?(\([^()]*\)|\[[^\[\]]*\])", text):
        text = bracketed[1][1:-1].strip()
    if not text.strip(",; "):
        example = setting("query", "160,60")
        raise InputError(f"The query is empty. Give a value for each feature, like {example}.")
    if keeps_gaps and text.endswith((",", ";")) and "=" not in text:
        text += "?"
    parts = [part.strip() for part in _parts(text)]
    named = [re.fullmatch(r"(.*[^<>=\s])\s*=\s*(.*)", part) for part in parts]
    pairs = [(match[1], match[2].strip('"')) for match in named if match]
    if not pairs:
        return Typed(parts)
    if len(pairs) < len(parts):
        raise InputError(f"The query {quote(text)} names only some values. Name all or none.")
    return Typed([value for _, value in pairs], [name for name, _ in pairs])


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
    point, comma = (form_of(shape_of(text), mark) for mark in DecimalMark)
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
