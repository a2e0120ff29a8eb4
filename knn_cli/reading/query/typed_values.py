"""Reading a query's values against the features they are for."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, Value
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote, setting
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import (
    YES_OR_NO,
    is_gap,
    is_missing,
    label_key,
    number_for,
    unknown_word,
    yes_or_no_words,
)
from knn_cli.reading.cells.numbers import (
    DecimalMark,
    form_of,
    in_full,
    is_bare_number,
    is_number,
    plain_unit,
    shape_of,
    value_of,
)
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem
from knn_cli.reading.query.typed import Typed, in_order_of, typed_form
from knn_cli.reading.roles.distance_tables import negative_distance
from knn_cli.reading.roles.names import words_of
from knn_cli.reading.roles.readings import wrong_length
from knn_cli.words import listed, mention


def check_length(fields: Sequence[Field], typed: Typed) -> None:
    if len(typed.values) != len(fields):
        raise InputError(f"{wrong_length(fields, typed.values)} Give one value for each.")


def typed_point(problem: Problem, typed: Typed) -> Point:
    table, fields = problem.table, problem.roles.features
    check_length(fields, typed)
    if typed.names:
        typed = Typed(typed.values, [table.find(name).name for name in typed.names])
    texts = in_order_of(problem.dataset.feature_names, typed)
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
        lacked = listed([f"{quote(word)} for {mention(own.name)}" for own, word in new], "or", 4)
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
    if column.words or (words and not is_number(text)):
        return counted_word(f"In the query, {field}", text, words)
    grouped = form_of(shape_of(text), DecimalMark.COMMA) if table.groups_with_points else None
    form = grouped or typed_form(text, table.marks_shown)
    if form and accepts_unit(field, form.unit):
        return value_of(text, form)
    if form and form.unit == "%" and holds_fractions(field, column):
        return value_of(text, form) / 100
    wanted = "a plain number" if form and not field.unit else "a number"
    raise InputError(
        f"In the query, {quote(text)} does not fit {field}, which needs {wanted} "
        f"like {next(iter(field.sample), '1')}."
    )


def counted_word(place: str, text: str, words: Mapping[str, int]) -> Fraction:
    number = number_for(text, words)
    if number is None:
        raise unknown_word(place, text, words)
    return Fraction(number)


def accepts_unit(field: Field, unit: str) -> bool:
    """No unit, or the one that the column's cells or header give."""
    return unit in ("", field.unit, *map(plain_unit, words_of(field.name)[1:]))


def holds_fractions(field: Field, column: NumberColumn) -> bool:
    """A spreadsheet keeps 88% as 0.88. A share can pass the whole, but not by much."""
    return not field.unit and column.most_places > 0 and all(abs(end) < 2 for end in column.range)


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


def spelled_as(column: TextColumn, texts: Collection[str], exact: bool) -> dict[str, str]:
    """Each text as the column spells it, if the column has it. Y, true and 1 all spell Yes."""
    labels = set(column.labels)
    known = {} if exact else {label_key(label): label for label in column.labels}
    flags = {} if exact else yes_or_no_words(column.labels)
    for label, number in flags.items():
        for word in (str(number), *(word for word in YES_OR_NO if YES_OR_NO[word] == number)):
            known.setdefault(label_key(word), label)
    return {text: text if text in labels else known.get(label_key(text), text) for text in texts}


def written_point(features: Sequence[Column], point: Point) -> str:
    """As it can be typed for a query."""
    return ",".join(map(_written, features, point))


def _written(column: Column, value: Value | None) -> str:
    if value is None:
        return "?"
    if isinstance(column, NumberColumn):
        value = next((word for word, number in column.words.items() if number == value), value)
    if isinstance(value, Fraction):
        text = in_full(value)
        # An extra 0 keeps 5.125 from passing for thousands.
        return f"{text}0" if "." in text and form_of(shape_of(text), DecimalMark.COMMA) else text
    return '"' + value.replace('"', '""') + '"' if set(value) & set(',"') else value
