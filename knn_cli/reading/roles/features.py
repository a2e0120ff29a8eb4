"""Which columns to measure with, when neither the options nor a named query says."""

from collections.abc import Sequence

from knn_cli.errors import Fix, InputError, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import is_missing, number_for, yes_or_no_words
from knn_cli.reading.cells.numbers import DecimalMark, is_bare_number, is_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.ids import FEW_ROWS
from knn_cli.reading.roles.names import is_named_like_a_row, is_named_like_remarks
from knn_cli.words import counted, listed


def fits(table: InputTable, fields: Sequence[Field], values: Sequence[str]) -> bool:
    """Text never fits a number column, nor a number a text column that doesn't hold it."""

    def fit(field: Field, value: str) -> bool:
        if is_missing(value) or number_for(value, table.vocabulary(field)) is not None:
            return True
        if field.holds_numbers:
            return is_number(value)
        is_flag = value in ("0", "1") and bool(yes_or_no_words(set(field.sample)))
        return is_flag or not is_bare_number(value) or value in field.cells.text_counts

    return len(fields) == len(values) and all(map(fit, fields, values))


def _feature_choices(clues: Clues, target: Field | None, names: Field | None) -> list[list[Field]]:
    """The sets of columns that a positional query could be for, likeliest first."""
    others = [field for field in clues.usable if field is not target]
    unnamed = [field for field in others if field is not names]
    usual = [
        field
        for field in unnamed
        if clues.is_measured_unasked(field)
        and (field.holds_numbers or not is_named_like_remarks(field.name))
    ]
    edge = target.index if target else 0
    choices = [
        usual,
        unnamed,
        [field for field in usual if field.index < edge],
        [field for field in unnamed if field.index < edge],
    ]
    # In a few rows, a text feature can be all different and pass for the rows' names.
    if not unnamed or fits(clues.table, others, clues.values or []):
        choices.append(others)
    return [choice for choice in choices if choice]


def query_fits(clues: Clues, target: Field) -> bool:
    choices = _feature_choices(clues, target, clues.row_names(target))
    return any(fits(clues.table, choice, clues.values or []) for choice in choices)


def place_of_own_name(clues: Clues, target: Field | None, features: list[Field]) -> int | None:
    """Where a query such as `Angelina,5,F` has its own name, under the column of names."""
    names = clues.row_names(target)
    if not clues.values or clues.stated_features or names not in features or len(features) < 2:
        return None
    place = features.index(names)
    # A few different colours are no proof of names: it takes the header, or many rows.
    are_names = len(clues.table) > FEW_ROWS or is_named_like_a_row(features[place].name)
    return place if are_names else None


def find_features(clues: Clues, target: Field | None, names: Field | None) -> list[Field]:
    table, choices, values = clues.table, _feature_choices(clues, target, names), clues.values
    if not choices:
        raise InputError(
            "The table has no column to measure distances with. It needs a feature and a target, "
            f"with commas, tabs or spaces between them.\n{table.outline()}"
        )
    if values is None:
        return choices[0]
    same_length = [choice for choice in choices if len(choice) == len(values)]
    if same_length:
        # If none fits, reading the values for the likeliest will say which one is wrong.
        return next((c for c in same_length if fits(table, c, values)), same_length[0])
    numbers = [field for field in table.fields if field.holds_numbers and field is not target]
    with_ids = sorted({*numbers, *choices[0]}, key=lambda field: field.index)
    if fits(table, with_ids, values):
        ids = listed([field.name for field in with_ids if field not in choices[0]])
        raise InputError(
            f"{wrong_length(choices[0], values)} {ids} is taken to name the rows. "
            f"If it is a feature, say so with {setting('features')}.",
            {"features": table.option_for(*with_ids)},
        )
    raise InputError(
        f"{wrong_length(choices[0], values)} Give one value for each, or choose the columns with "
        f"{setting('features')} and {setting('target')}.\n{table.outline()}",
        *(_fixes_for_length(table, choices[0], values) or _first_few(table, choices, values)),
    )


def _fixes_for_length(table: InputTable, features: list[Field], values: Sequence[str]) -> list[Fix]:
    """Twice too many values suggests decimal commas; one too few, an id or a year at one end.

    One too many may be the ? of a row that was copied whole.
    """
    if len(values) == 2 * len(features) and DecimalMark.COMMA in table.marks_shown:
        return [{"query": ",".join(map(".".join, zip(values[::2], values[1::2], strict=True)))}]
    if len(values) == len(features) + 1 and is_missing(values[-1]):
        return [{"query": ",".join(values[:-1])}]
    if 1 < len(values) == len(features) - 1:
        return [{"features": table.option_for(*rest)} for rest in (features[1:], features[:-1])]
    return []


def _first_few(table: InputTable, choices: list[list[Field]], values: Sequence[str]) -> list[Fix]:
    firsts = (choice[: len(values)] for choice in choices if len(values) > 1)
    fitting = next((one for one in firsts if fits(table, one, values)), None)
    return [{"features": table.option_for(*fitting)}] if fitting else []


def wrong_length(features: Sequence[Field], values: Sequence[str]) -> str:
    names = listed([field.name for field in features], most=12)
    return (
        f"The query has {counted(len(values), 'value')}, "
        f"but the table has {counted(len(features), 'feature')}: {names}."
    )
