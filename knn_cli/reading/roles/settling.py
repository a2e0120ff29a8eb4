"""What each column is for: the row names, the target and the features.

Options come first. The rules settle what those leave open, or stop and name the option that would.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError, setting
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import is_question_mark
from knn_cli.reading.cells.numbers import counts_up, read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.query.far_out import is_far_outside
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.distance_tables import check_one_column
from knn_cli.reading.roles.features import find_features
from knn_cli.reading.roles.ids import FEW_ROWS, could_name_rows, counts_rows, holds_long_codes
from knn_cli.reading.roles.names import is_named_like_target, mentions_a_target
from knn_cli.reading.roles.target import (
    find_target,
    likely_targets,
    taken_for_being_last,
    target_fixes,
    which_target,
)
from knn_cli.reading.roles.task import likely_task
from knn_cli.reading.trying import could_be_on_its_side
from knn_cli.words import listed


class Roles(NamedTuple):
    names: Field | None
    target: Field | None
    features: list[Field]
    target_is_last: bool = False

    @property
    def target_is_guess(self) -> bool:
        """Text at the end is nearly always the target. Numbers there may be anything."""
        return self.target_is_last and self.target is not None and self.target.holds_numbers


def find_roles(clues: Clues) -> Roles:
    target, is_last = find_target(clues)
    names = clues.row_names(target)
    with doubting_target(clues, target, is_last):
        features = clues.stated_features or find_features(clues, target, names)
    if target in features:
        raise InputError(
            f"{target.name} is the target, so it can't be a feature too. "
            f"Leave it out of the features and the query, or choose another {setting('target')}."
        )
    return Roles(None if names in features else names, target, features, is_last)


@contextmanager
def doubting_target(clues: Clues, target: Field | None, is_last: bool) -> Iterator[None]:
    """A target that the user didn't name may be the cause of a stop, so others are offered."""
    try:
        yield
    except InputError as error:
        is_about_a_cell = any(fix.keys() & {"missing", "decimal"} for fix in error.fixes)
        if target is None or clues.stated_target or is_about_a_cell:
            raise
        if len(clues.table) <= FEW_ROWS and any(map(is_question_mark, target.cells)):
            raise  # The ? shows which column is wanted.
        first, *outline = error.message.split("\n")
        if is_last:
            first += f" {taken_for_being_last(target)}"
        others = target_fixes(clues, [f for f in likely_targets(clues) if f is not target])
        raise InputError("\n".join([first, *outline]), *error.fixes, *others) from None


def settle_roles(clues: Clues) -> Roles:
    """The roles, unless one was a guess and the values point another way."""
    _check_header(clues.table)
    roles = find_roles(clues)
    first, last = roles.features[0], roles.target
    if clues.diet is Diet.DISTANCES and not clues.matrix:
        check_one_column(clues.table, roles.features)
    if clues.stated_features:
        return roles
    if first.index == 0 and first.header is None and not (first.purpose or clues.values):
        _check_not_codes(clues.table, roles.features)
    if last and roles.target_is_guess and not clues.values and _runs_across(clues.table):
        raise InputError(
            "Each line looks more like a feature than like a row. If the lines are the rows, "
            f"name the target with {setting('target')}.",
            *target_fixes(clues, [last]),
        )
    if last and roles.target_is_guess and _points_to_first(clues, roles.features, last):
        opening = f"The target could be the first column, {first.name}, or the last, {last.name}."
        raise which_target(clues, opening, [first, last])
    return roles


def _check_header(table: InputTable) -> None:
    *others, last = table.fields
    if table.options.header is not None or last.content or len(others) < 2:
        return
    if is_named_like_target(last.name) or last.holds_numbers:
        return
    if table.has_header:
        # `Red,Small,Cherry` may be a row of a rare class, and `Fever,Cough,Illness` a header.
        is_unclear = all(not one.holds_numbers and one.header in one.sample for one in others)
        doubt = "The words of the first line come again in their columns, so it may be a row."
    else:
        is_unclear = _starts_like_a_header(others[0], others[1:], last)
        doubt = "The first line is unlike the others, so it may be a header."
    if is_unclear:
        raise InputError(
            f"{doubt} Say which with {setting('header', True)} or {setting('header', False)}.",
            {"header": True},
            {"header": False},
        )


def _starts_like_a_header(names: Field, features: list[Field], last: Field) -> bool:
    """Like `Zone,1,2,Kind`, over rows called A, B, C and classes that are never Kind."""
    word, *codes = names.cells[:FEW_ROWS]
    are_codes = len(codes) > 2 and all(re.fullmatch(r"[A-Za-z]\d*", code) for code in codes)
    if not (are_codes and word.isalpha() and len(word) > 2 and last.cells[0].isalpha()):
        return False
    numbers = [field.cells[0] for field in features]
    return len(numbers) > 1 and counts_up(numbers) and last.cells.text_counts[last.cells[0]] == 1


def _runs_across(table: InputTable) -> bool:
    """The first column has headers such as x and y, or each line keeps to a range of its own."""
    first, *others = table.fields
    if not could_be_on_its_side(table) or not all(field.holds_numbers for field in others):
        return False
    if first.cells[-1].casefold() == "y" or any(map(is_named_like_target, first.cells)):
        return True
    lines = ([read_number(field.cells[row]) for field in others] for row in range(len(table)))
    values = ([value for value in line if value is not None] for line in lines)
    ranges = sorted((min(line), max(line)) for line in values if line)
    is_no_chance = len(ranges) > 2 and len(others) > 3
    return is_no_chance and all(lower[1] < upper[0] for lower, upper in pairwise(ranges))


def _check_not_codes(table: InputTable, features: list[Field]) -> None:
    first = features[0]
    if len(features) > 1 and holds_long_codes(first):
        raise InputError(
            f"The first column has no header, and long numbers such as {first.sample[0]} that are "
            f"nearly all different. If they name the rows, use {setting('id')}; if they are a "
            f"feature, use {setting('features')}.",
            {"id": table.option_for(first)},
            {"features": table.option_for(*features)},
        )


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


def _misfits(table: InputTable, fields: list[Field], values: Sequence[str]) -> int:
    pairs = zip(fields, map(read_number, values), strict=True)
    return sum(n is not None and is_far_outside(table.numbers(field), n) for field, n in pairs)


def role_notes(clues: Clues, roles: Roles) -> list[str]:
    """What was guessed or passed over, so that no column is dropped without a word."""
    notes, table, names = [], clues.table, roles.names
    if not table.has_header and table.options.header is None:
        notes.append("There is no header, so the columns are called col1, col2 and so on.")
    first = table.fields[0]
    is_chosen = clues.values or clues.stated_features
    if first in roles.features and not is_chosen and counts_rows(table, first):
        notes.append(
            f"{first.name} counts up, and is a feature. "
            f"If it only numbers the rows, use {setting('id')}."
        )
    if clues.matrix and table.options.diet is not Diet.DISTANCES:
        notes.append("The headers are the rows' names, so the table holds their distances.")
    if names and table.options.id is None and not names.purpose and _could_be_measured(names):
        label = names.name if names.header else "The first column"
        notes.append(f"{label} names the rows and is not a feature.")
    if roles.target is None and not table.options.no_target:
        last = roles.features[-1]
        is_class = len(table) > FEW_ROWS and not last.is_nearly_unique and clues.named
        hint = f" To predict {last.name}, leave it out of the query." if is_class else ""
        notes.append(f"No column is left to predict, so the rows are only ranked.{hint}")
    if roles.target and roles.target_is_last and not table.bundled:
        notes.append(taken_for_being_last(roles.target) + _doubt_about(roles.target, table))
    used = {names, roles.target, *roles.features}
    if ignored := [field.name for field in table.fields if field not in used]:
        verb = "is" if len(ignored) == 1 else "are"
        hint = "" if clues.stated_features else f" {setting('features')} chooses the columns."
        notes.append(f"{listed(ignored)} {verb} ignored.{hint}")
    return notes


def _could_be_measured(names: Field) -> bool:
    """Such as 5'6", which is no number that we can read, but is not much like a name either."""
    return names.holds_numbers or any(cell[0].isdigit() for cell in names.sample[:3])


def _doubt_about(target: Field, table: InputTable) -> str:
    rivals = [f.name for f in table.fields if f is not target and mentions_a_target(f.name)]
    if rivals:
        return f" To predict {listed(rivals, 'or')} instead, use {setting('target')}."
    if len(table) > 3 and could_name_rows(target):
        return f" It is different in every row. If it only names them, use {setting('id')}."
    if len(table) > 3 and target.is_constant:
        return f" It is the same in every row. To predict another, use {setting('target')}."
    return ""
