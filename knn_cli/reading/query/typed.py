"""A point as it is typed: `160,60`, `160 60`, `5,1; 3,5`, `height=160` or `height: 160`."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, Value
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells import numbers
from knn_cli.reading.cells.fields import Field, two_readings
from knn_cli.reading.cells.labels import YES_OR_NO, is_gap, is_missing, number_for, unknown_word
from knn_cli.reading.cells.numbers import DecimalMark, Form, form_of, is_bare_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem, far_outside_remark, spelled_as, unit_divisor
from knn_cli.reading.roles.clues import is_far_outside
from knn_cli.reading.roles.distance_tables import negative_distance
from knn_cli.reading.roles.names import check_once_each, columns_called, find_column
from knn_cli.reading.roles.readings import wrong_length
from knn_cli.reading.settings import MOST_COLUMNS
from knn_cli.words import counted, listed, mention

# Any colon but the one in a time such as 9:00.
_NAMING_COLON = re.compile(r"(?!(?:(?<=\b\d)|(?<=\b\d\d)):\d) ?: ?")


@frozen
class Typed:
    """The values, still as text, and their names if they were given any."""

    values: list[str]
    names: list[str] | None = None


def split_query(text: str | Typed, keeps_gaps: bool = False, headers: Sequence[str] = ()) -> Typed:
    """With a table's `headers`, a colon names a value only if it follows one of them."""
    if isinstance(text, Typed):
        return text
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


def _typed_form(text: str, marks: Collection[DecimalMark]) -> Form | None:
    """A typed point is decimal. A comma that could be either follows the table's `marks`."""
    point, comma = (form_of(text, mark) for mark in DecimalMark)
    if not (point and comma and "," in text):
        return point or comma
    if len(marks) != 1:
        raise two_readings("In the query, ", text)
    return point if DecimalMark.POINT in marks else comma


def _in_order_of(names: list[str], typed: Typed) -> list[str]:
    """The values, put in the order of these features if they are named."""
    if typed.names is None:
        return typed.values
    places = [find_column(names, name) for name in typed.names]
    check_once_each(names, places)
    return [value for _, value in sorted(zip(places, typed.values, strict=True))]


# Reading it against the table's features


def check_length(fields: Sequence[Field], typed: Typed) -> None:
    if len(typed.values) != len(fields):
        raise InputError(f"{wrong_length(fields, typed.values)} Give one value for each.")


def read_query(problem: Problem, query: str | Typed) -> Point:
    """A query for the features that `problem` has."""
    table, fields = problem.table, problem.roles.features
    typed = split_query(query, table.options.keeps_gaps, table.names)
    check_length(fields, typed)
    if typed.names:
        typed = Typed(typed.values, [table.find(name).name for name in typed.names])
    texts = _in_order_of(problem.dataset.feature_names, typed)
    features = zip(fields, problem.dataset.features, texts, strict=True)
    point = tuple(_read_value(table, field, column, text) for field, column, text in features)
    for field, text, value in zip(fields, texts, point, strict=True):
        if value is None and (problem.diet is Diet.DISTANCES or not table.options.keeps_gaps):
            raise InputError(
                f"In the query, {quote(text)} leaves {field} missing. Give a value, or measure "
                f"on the other features with {setting('missing', 'skip')}.",
                {"missing": "skip"},
            )
        if problem.diet is Diet.DISTANCES and isinstance(value, Fraction) and value < 0:
            raise negative_distance(f"In the query, {field}", text)
    if all(value is None for value in point):
        raise InputError("The query has no values. Give a value for at least one feature.")
    _check_words_are_known(problem.dataset.features, point)
    return point


def _check_words_are_known(features: Sequence[Column], point: Point) -> None:
    """One new word among other values is a new kind of row. More are a sign of a mistake."""
    pairs = zip(features, point, strict=True)
    words = [(c, word) for c, word in pairs if isinstance(c, TextColumn) and isinstance(word, str)]
    new = [(column, word) for column, word in words if word not in column.labels]
    if 2 * len(new) > len(words) and (len(new) > 1 or len(point) == 1):
        lacked = listed([f"{quote(word)} for {mention(c.name)}" for c, word in new], "or", 4)
        column = new[0][0]
        raise InputError(
            f"No row has {lacked}. Check the spelling and the order of the query's values. "
            f"{mention(column.name)} can be {listed(column.labels, 'or')}."
        )


def _read_value(table: InputTable, field: Field, column: Column, text: str) -> Value | None:
    if isinstance(column, TextColumn):
        return _read_label(column, text, table.options.exact_labels)
    words = table.vocabulary(field)
    if is_gap(text) and text not in words:
        return None
    if column.words or (words and not form_of(text)):
        return counted_word(f"In the query, {field}", text, words)
    grouped = form_of(text, DecimalMark.COMMA) if table.groups_with_points else None
    form = grouped or _typed_form(text, table.marks_shown)
    if form and (divisor := unit_divisor(field, column, form.unit)):
        return numbers.value_of(text, form) / divisor
    wanted = "a plain number" if form and not field.unit else "a number"
    raise InputError(
        f"In the query, {quote(text)} does not fit {field}, which needs {wanted} "
        f"like {next(iter(field.sample), '1')}."
    )


def counted_word(place: str, text: str, words: Mapping[str, int]) -> Fraction:
    if (number := number_for(text, words)) is None:
        raise unknown_word(place, text, words)
    return Fraction(number)


def _read_label(column: TextColumn, text: str, exact: bool) -> str | None:
    label = spelled_as(column, [text], exact)[text]
    if label in column.labels:
        return label
    # M beside Male and Female would differ from both, and nobody would mean that.
    is_initial = any(len(known) > 2 and known[0].upper() == text.upper() for known in column.labels)
    if is_initial or (is_bare_number(label) and not any(map(is_bare_number, column.labels))):
        raise InputError(
            f"In the query, {quote(text)} does not fit {mention(column.name)}, which holds text: "
            f"{listed(column.labels, 'or')}."
        )
    return None if is_missing(text) else label


def written_point(features: Sequence[Column], point: Point) -> str:
    """As it can be typed for a query."""
    return ",".join(map(_written, features, point))


def _written(column: Column, value: Value | None) -> str:
    if value is None:
        return "?"
    if isinstance(column, NumberColumn):
        value = next((word for word, number in column.words.items() if number == value), value)
    if isinstance(value, Fraction):
        text = numbers.in_full(value)
        # An extra 0 keeps 5.125 from passing for thousands.
        return f"{text}0" if "." in text and form_of(text, DecimalMark.COMMA) else text
    return '"' + value.replace('"', '""') + '"' if set(value) & set(',"') else value


def query_notes(problem: Problem) -> list[str]:
    if problem.query is None or problem.diet is Diet.DISTANCES:
        return []
    notes = []
    for column, value in zip(problem.dataset.features, problem.query, strict=True):
        if isinstance(column, TextColumn):
            if value is not None and value not in column.labels:
                notes.append(f"No row has {quote(str(value))} for {mention(column.name)}.")
        elif isinstance(value, Fraction) and is_far_outside(column, value):
            notes.append(f"The query's {far_outside_remark(column, value)}")
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more of the query's values are unlike any in the table."]
    return notes


# Two points to measure between, with no table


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
    left, right = split_query(first, keep_gaps), split_query(second, keep_gaps)
    if diet is Diet.YES_OR_NO:
        left, right = _as_flags(left), _as_flags(right)
    noun, fix = "value", "Give both a value for each feature, like 150,45 158,50."
    are_texts = isinstance(first, str) and isinstance(second, str)
    if are_texts and _are_strings(left, right, by_character):
        left, right = (Typed(list("".join(point.values))) for point in (left, right))
        noun, fix = "character", "They are compared one by one, so give both the same number."
    if len(left.values) != len(right.values):
        raise InputError(
            f"The first point has {counted(len(left.values), noun)} and the second has "
            f"{len(right.values)}. {fix}"
        )
    if len(left.values) > MOST_COLUMNS:
        raise InputError(f"A point can have at most {counted(MOST_COLUMNS, noun)}.")
    matched = _in_order_of(left.names, right) if left.names else right.values
    texts = zip(left.values, matched, strict=True)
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
    if keep_gaps and is_missing(first):
        return None, None if is_missing(second) else _read_pair(second, second, marks, False)[0]
    if keep_gaps and is_missing(second):
        return _read_pair(first, first, marks, False)[0], None
    for text in (first, second):
        if is_missing(text) or text.casefold().lstrip("+-") in ("inf", "infinity"):
            raise InputError(f"{quote(text)} is not a value. Give each feature a number or a word.")
    left, right = _typed_form(first, marks), _typed_form(second, marks)
    if left and right and left.unit == right.unit:
        return numbers.value_of(first, left), numbers.value_of(second, right)
    if any(form and not form.unit for form in (left, right)) or (left and right):
        raise InputError(
            f"{quote(first)} can't be compared with {quote(second)}. "
            "Give two numbers in the same unit, or two words."
        )
    return _words(first, second)


def _words(first: str, second: str) -> tuple[Value | None, Value | None]:
    return first, first if first.casefold() == second.casefold() else second
