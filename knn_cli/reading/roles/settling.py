"""What each column is for: the row names, the target and the features.

Options come first. The rules settle what those leave open, or stop and name the option that would.
"""

from collections.abc import Sequence
from typing import NamedTuple

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.cells.table import Table
from knn_cli.reading.query.typed_values import is_far_outside
from knn_cli.reading.roles.clues import Clues, could_name_rows, counts_up
from knn_cli.reading.roles.features import find_features
from knn_cli.reading.roles.names import is_named_like_target
from knn_cli.reading.roles.target import find_target, which_target
from knn_cli.reading.roles.task import likely_task
from knn_cli.words import listed


class Roles(NamedTuple):
    names: Field | None
    target: Field | None
    features: list[Field]
    target_is_guess: bool = False


def find_roles(clues: Clues) -> Roles:
    target, is_guess = find_target(clues)
    names = clues.row_names(target)
    features = clues.stated_features or find_features(clues, target, names)
    if target in features:
        raise InputError(
            f"{target.name} is the target, so it can't be a feature too. "
            "Leave it out of the features and the query, or choose another --target."
        )
    return Roles(None if names in features else names, target, features, is_guess)


def settle_roles(clues: Clues) -> Roles:
    """The roles, unless the target was a guess and the values point to another."""
    roles = find_roles(clues)
    first, last = roles.features[0], roles.target
    is_open = roles.target_is_guess and not clues.stated_features
    if last and is_open and _points_to_first(clues, roles.features, last):
        opening = f"The target could be the first column, {first.name}, or the last, {last.name}."
        raise which_target(clues, opening, [first, last])
    return roles


def _points_to_first(clues: Clues, features: list[Field], last: Field) -> bool:
    """Many classic files put the class first, which moves every value of a query along by one."""
    table, shifted = clues.table, [*features[1:], last]
    if not all(field.holds_numbers for field in (*features, last)):
        return False
    try:
        # With one feature, a query that is merely far out says nothing about the target.
        if clues.values and len(features) > 1:
            as_guessed, as_shifted = (_misfits(table, f, clues.values) for f in (features, shifted))
            if as_guessed or as_shifted:
                return 2 * as_shifted < as_guessed
        if table.has_header or likely_task(table, features[0]) is not Task.CLASSIFICATION:
            return False
        return likely_task(table, last) is Task.REGRESSION or last.is_constant
    except InputError:
        return False  # A faulty cell is reported when its column is read.


def _misfits(table: Table, fields: list[Field], values: Sequence[str]) -> int:
    pairs = zip(fields, map(read_number, values), strict=True)
    return sum(n is not None and is_far_outside(table.numbers(field), n) for field, n in pairs)


def role_notes(clues: Clues, roles: Roles) -> list[str]:
    """What was guessed or passed over, so that no column is dropped without a word."""
    notes, table, names = [], clues.table, roles.names
    if not table.has_header and table.options.header is None:
        notes.append("There is no header, so the columns are called col1, col2 and so on.")
    first = table.fields[0]
    if first in roles.features and not (clues.values or clues.stated_features) and counts_up(first):
        notes.append(
            f"{first.name} counts up, and is a feature. If it only numbers the rows, use --id."
        )
    if names and table.options.id is None and _could_be_measured(names):
        label = names.name if names.header else "The first column"
        notes.append(f"{label} names the rows and is not a feature.")
    if roles.target is None and not table.options.no_target:
        notes.append("The query has a value for every column, so the rows are only ranked.")
    if roles.target and not clues.stated_target and not is_named_like_target(roles.target.name):
        notes += _doubts_about(roles.target, table)
    used = {names, roles.target, *roles.features}
    if ignored := [field.name for field in table.fields if field not in used]:
        verb = "is" if len(ignored) == 1 else "are"
        hint = "" if clues.stated_features else " --features chooses the columns."
        notes.append(f"{listed(ignored)} {verb} ignored.{hint}")
    return notes


def _could_be_measured(names: Field) -> bool:
    """Such as 5'6", which is no number that we can read, but is not much like a name either."""
    return names.holds_numbers or any(cell[0].isdigit() for cell in names.sample[:3])


def _doubts_about(target: Field, table: Table) -> list[str]:
    if rivals := [field.name for field in table.fields if is_named_like_target(field.name)]:
        return [f"To predict {listed(rivals, 'or')} instead, use --target."]
    if len(table) > 3 and could_name_rows(target):
        return [f"{target.name} is different in every row. If it only names them, use --id."]
    if len(table) > 3 and target.is_constant:
        return [f"{target.name} is the same in every row. To predict another column, use --target."]
    return []
