"""Which columns to measure with, when neither --features nor a named query says."""

from collections.abc import Sequence

from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import Mark, is_bare_number, is_number
from knn_cli.reading.cells.table import Table
from knn_cli.reading.roles.clues import Clues
from knn_cli.words import counted, listed


def fits(fields: Sequence[Field], values: Sequence[str]) -> bool:
    """Text never fits a number column, nor a number a text column that doesn't hold it."""
    return len(fields) == len(values) and all(
        is_number(value)
        if field.holds_numbers
        else not is_bare_number(value) or value in field.cells.text_counts
        for field, value in zip(fields, values, strict=True)
    )


def _feature_choices(clues: Clues, target: Field | None, names: Field | None) -> list[list[Field]]:
    """The sets of columns that a positional query could be for, likeliest first."""
    others = [field for field in clues.usable if field is not target]
    unnamed = [field for field in others if field is not names]
    numbers = [field for field in unnamed if field.holds_numbers]
    edge = target.index if target else 0
    choices = [
        numbers,
        unnamed,
        [field for field in numbers if field.index < edge],
        [field for field in unnamed if field.index < edge],
    ]
    # In a few rows, a text feature can be all different and pass for the rows' names.
    if not unnamed or fits(others, clues.values or []):
        choices.append(others)
    return [choice for choice in choices if choice]


def find_features(clues: Clues, target: Field | None, names: Field | None) -> list[Field]:
    choices, values = _feature_choices(clues, target, names), clues.values
    if not choices:
        raise InputError(
            "The table has no column to measure distances with. It needs a feature and a target, "
            f"with commas, tabs or spaces between them.\n{clues.table.outline()}"
        )
    if values is None:
        return choices[0]
    same_length = [choice for choice in choices if len(choice) == len(values)]
    if same_length:
        # If none fits, reading the values for the likeliest will say which one is wrong.
        return next((choice for choice in same_length if fits(choice, values)), same_length[0])
    if names and names.holds_numbers and fits(with_names := [names, *choices[0]], values):
        raise InputError(
            f"{wrong_length(choices[0], values)} {names.name} is taken to name the rows. "
            "If it is a feature, say so with --features.",
            {"features": clues.table.option_for(*with_names)},
        )
    raise InputError(
        f"{wrong_length(choices[0], values)} Give one value for each, or choose the columns with "
        f"--features and --target.\n{clues.table.outline()}",
        *_fixes_for_length(clues.table, choices[0], values),
    )


def _fixes_for_length(
    table: Table, features: list[Field], values: Sequence[str]
) -> list[list[str]]:
    """Twice too many values suggests decimal commas; one too few, an id or a year at one end."""
    if len(values) == 2 * len(features) and Mark.COMMA in table.marks_shown:
        return [{"query": ",".join(map(".".join, zip(values[::2], values[1::2], strict=True)))}]
    if 1 < len(values) == len(features) - 1:
        return [{"features": table.option_for(*rest)} for rest in (features[1:], features[:-1])]
    return []


def wrong_length(features: Sequence[Field], values: Sequence[str]) -> str:
    names = listed([field.name for field in features], most=12)
    return (
        f"The query has {counted(len(values), 'value')}, "
        f"but the table has {counted(len(features), 'feature')}: {names}."
    )
