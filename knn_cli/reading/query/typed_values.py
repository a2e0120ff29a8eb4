"""Reading values against the known columns that they are for: a query's, or a second table's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.columns import Column, NumberColumn, TextColumn, Value, as_list
from knn_cli.core.dataset import Point
from knn_cli.errors import InputError, quote, setting
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells import labels, numbers
from knn_cli.reading.cells.fields import Field, StrayError
from knn_cli.reading.cells.numbers import DecimalMark, form_of, in_full, is_bare_number, value_of
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.known_rows import Problem, Selection
from knn_cli.reading.query.typed import Typed, in_order_of, typed_form
from knn_cli.reading.roles.distance_tables import check_not_negative, negative_distance
from knn_cli.reading.roles.readings import is_far_outside, wrong_length
from knn_cli.words import counted, listed, mention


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
    if labels.is_gap(text) and text not in words:
        return None
    if column.words or (words and not form_of(text)):
        return counted_word(f"In the query, {field}", text, words)
    grouped = form_of(text, DecimalMark.COMMA) if table.groups_with_points else None
    form = grouped or typed_form(text, table.marks_shown)
    if form and _accepts_unit(field, form.unit):
        return value_of(text, form)
    if form and form.unit == "%" and _holds_fractions(field, column):
        return value_of(text, form) / 100
    wanted = "a plain number" if form and not field.unit else "a number"
    raise InputError(
        f"In the query, {quote(text)} does not fit {field}, which needs {wanted} "
        f"like {next(iter(field.sample), '1')}."
    )


def counted_word(place: str, text: str, words: Mapping[str, int]) -> Fraction:
    if (number := labels.number_for(text, words)) is None:
        raise labels.unknown_word(place, text, words)
    return Fraction(number)


def _accepts_unit(field: Field, unit: str) -> bool:
    """No unit, or the one that the column's cells or header give."""
    return unit in ("", field.unit, *map(numbers.plain_unit, field.heading.words[1:]))


def _holds_fractions(field: Field, column: NumberColumn) -> bool:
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
    return None if labels.is_missing(text) else label


def spelled_as(column: TextColumn, texts: Collection[str], exact: bool) -> dict[str, str]:
    """Each text as the column spells it, if the column has it. Y, true and 1 all spell Yes."""
    if exact:
        return {text: text for text in texts}
    key, known = labels.label_key, set(column.labels)
    by_key = {key(label): label for label in column.labels}
    for label, number in labels.yes_or_no_words(column.labels).items():
        for word in (str(number), *(word for word, n in labels.YES_OR_NO.items() if n == number)):
            by_key.setdefault(key(word), label)
    return {text: text if text in known else by_key.get(key(text), text) for text in texts}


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
        return f"{text}0" if "." in text and form_of(text, DecimalMark.COMMA) else text
    return '"' + value.replace('"', '""') + '"' if set(value) & set(',"') else value


# A second table's columns


def read_like(problem: Problem, selection: Selection) -> tuple[Column, ...]:
    """The selected columns, with the kinds, names and spellings of the first table's."""
    dataset, roles = problem.dataset, problem.roles
    models, ours = [*dataset.features, dataset.target], [*roles.features, roles.target]
    columns: list[Column] = []
    for model, known, field in zip(models, ours, selection.fields, strict=False):
        if isinstance(model, TextColumn):
            columns.append(replace(_labels_like(model, field, selection), name=model.name))
        elif known and model is not None:
            words = problem.table.vocabulary(known)
            if model.words or (words and not field.holds_numbers):
                column = selection.counted_words(field, words)
            else:
                column = _numbers_like(model, known, field, selection)
            columns.append(replace(column, name=model.name, words=model.words))
    if problem.diet is Diet.DISTANCES:
        for field in selection.fields[: len(dataset.features)]:
            check_not_negative(selection.table, field)
    else:
        _note_far_rows(dataset.features, columns, selection)
    return tuple(columns)


def _labels_like(model: TextColumn, field: Field, selection: Selection) -> TextColumn:
    label_of = spelled_as(model, selection.texts(field), selection.table.options.exact_labels)
    if new := [quote(label) for label in sorted(set(label_of.values()) - set(model.labels))]:
        selection.notes.append(f"No training row has {listed(new, 'or', 4)} for {field}.")
    return selection.labelled(field, label_of)


def _numbers_like(model: NumberColumn, known: Field, field: Field, rows: Selection) -> NumberColumn:
    try:
        column = rows.numbers(field)
    except StrayError as error:
        raise InputError(f"{error.message} Fix the cell, or leave it blank.") from None
    ours, theirs = (f.unit or f.heading.unit for f in (known, field))
    if ours and theirs and ours != theirs:
        raise InputError(
            f"{field} is in {theirs}, and the training set's {known} is in {ours}. "
            "Convert the values, so that both tables use one unit."
        )
    if _accepts_unit(known, field.unit):
        return column
    if field.unit == "%" and _holds_fractions(known, model):
        places = [count + 2 for count in as_list(column.places)]
        return NumberColumn(column.name, as_list(column.digits), places, column.filled)
    raise InputError(
        f"{field} is in {field.unit}, but the training set gives no unit. "
        "Convert the values if need be, and leave the unit out."
    )


# Remarks on values that are unlike the table's


def query_notes(problem: Problem) -> list[str]:
    if problem.query is None or problem.diet is Diet.DISTANCES:
        return []
    notes = []
    for column, value in zip(problem.dataset.features, problem.query, strict=True):
        if isinstance(column, TextColumn):
            if value is not None and value not in column.labels:
                notes.append(f"No row has {quote(str(value))} for {mention(column.name)}.")
        elif isinstance(value, Fraction) and is_far_outside(column, value):
            notes.append(f"The query's {_far_outside(column, value)}")
    if len(notes) > 3:
        notes[2:] = [f"{len(notes) - 2} more of the query's values are unlike any in the table."]
    return notes


def _note_far_rows(models: Sequence[Column], columns: list[Column], selection: Selection) -> None:
    """One remark for all the rows, with the first value as its example."""
    examples: dict[int, str] = {}
    for model, column in zip(models, columns, strict=False):
        if isinstance(model, NumberColumn) and isinstance(column, NumberColumn):
            rows = _rows_far_outside(model, column)
            example = _far_outside(model, column[rows[0]]) if rows else ""
            examples = dict.fromkeys(rows, example) | examples
    if examples:
        first, *others = (int(selection.rows[row]) for row in sorted(examples))
        note = f"On {selection.table.lines_of([first])}, {examples[min(examples)]}"
        if others:
            more = counted(len(others), "more row has", "more rows have")
            note += f" {more} such values: {selection.table.lines_of(others)}."
        selection.notes.append(note)


def _rows_far_outside(model: NumberColumn, column: NumberColumn) -> list[int]:
    if not any(is_far_outside(model, end) for end in column.range):
        return []
    steps, unit, filled = as_list(column.steps), 10**column.most_places, column.filled
    far = {step for step in set(steps) if is_far_outside(model, Fraction(step, unit))}
    return [at for at, step in enumerate(steps) if step in far and (filled is None or filled[at])]


def _far_outside(column: NumberColumn, value: Fraction) -> str:
    lowest, highest = map(in_full, column.range)
    return (
        f"{mention(column.name)}, {in_full(value)}, is far outside the table's range of {lowest} "
        f"to {highest}. Check its unit and the order of the values."
    )
