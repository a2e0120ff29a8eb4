"""A query as it is typed: `160,60`, `160 60`, `5,1; 3,5` or `height=160,weight=60`."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass

from knn_cli.columns import Value
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import two_readings
from knn_cli.reading.cells.numbers import Form, Mark, form_of, is_bare_number, shape_of, value_of
from knn_cli.reading.cells.spellings import is_missing
from knn_cli.reading.limits import MOST_CHARACTERS
from knn_cli.reading.roles.names import check_once_each, find_column
from knn_cli.words import counted


@dataclass(frozen=True)
class Typed:
    """The values, still as text, and their names if they were given any."""

    values: list[str]
    names: list[str] | None = None


def split_query(text: str) -> Typed:
    text = " ".join(text.replace("，", ",").split()).replace(" ,", ",")
    if re.fullmatch(r"\([^()]*\)|\[[^\[\]]*\]", text):
        text = text[1:-1].strip()
    if not text.strip(",; "):
        raise InputError("The query is empty. Give a value for each feature, like --query 160,60.")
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
        raise InputError(f"A query value is over {MOST_CHARACTERS:,} characters long.") from None


def typed_form(text: str, marks: Collection[Mark]) -> Form | None:
    """A typed point is decimal. A comma that could be either follows the table's `marks`."""
    point, comma = (form_of(shape_of(text), mark) for mark in Mark)
    if not (point and comma and "," in text):
        return point or comma
    if len(marks) != 1:
        raise two_readings("In the query, ", text)
    return point if Mark.POINT in marks else comma


def read_points(
    first: str, second: str, decimal: str | None
) -> tuple[list[str] | None, Point, Point]:
    """Two points with no table: their feature names, if they have any, and their values."""
    one, other = split_query(first), split_query(second)
    if len(one.values) != len(other.values):
        raise InputError(
            f"The first point has {counted(len(one.values), 'value')} and the second has "
            f"{len(other.values)}. Give both a value for each feature, like 150,45 158,50."
        )
    texts = in_order_of(one.names, other) if one.names else other.values
    marks = [Mark(decimal)] if decimal else []
    pairs = [_read_pair(a, b, marks) for a, b in zip(one.values, texts, strict=True)]
    return one.names or other.names, tuple(a for a, _ in pairs), tuple(b for _, b in pairs)


def in_order_of(names: list[str], typed: Typed) -> list[str]:
    """The values, put in the order of these features if they are named."""
    if typed.names is None:
        return typed.values
    places = [find_column(names, name) for name in typed.names]
    check_once_each(names, places)
    return [value for _, value in sorted(zip(places, typed.values, strict=True))]


def _read_pair(first: str, second: str, marks: list[Mark]) -> tuple[Value, Value]:
    for text in (first, second):
        if is_missing(text) or text.casefold().lstrip("+-") in ("inf", "infinity"):
            raise InputError(f"{quote(text)} is not a value. Give each feature a number or a word.")
    one, other = typed_form(first, marks), typed_form(second, marks)
    if one and other and one.unit == other.unit:
        return value_of(first, one), value_of(second, other)
    if any(form and not form.unit for form in (one, other)) or (one and other):
        raise InputError(
            f"{quote(first)} can't be compared with {quote(second)}. "
            "Give two numbers in the same unit, or two words."
        )
    return first, first if first.casefold() == second.casefold() else second
