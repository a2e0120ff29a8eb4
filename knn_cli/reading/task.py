"""What a target's values say: classes to vote on, amounts to average, or the wrong column."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError, quote
from knn_cli.reading.fields import Field
from knn_cli.reading.labels import is_gap
from knn_cli.reading.numbers import Mark, form_of, read_number, shape_of, value_of
from knn_cli.reading.roles import Clues, Roles, find_roles, which_target
from knn_cli.reading.table import Table
from knn_cli.reading.values import is_far_outside

MOST_CLASSES = 10


def find_task(table: Table, target: Field) -> Task:
    stated = table.options.task
    if stated is Task.REGRESSION and not target.holds_numbers:
        example = quote(next(iter(target.sample), ""))
        raise InputError(
            f"{target.name} holds text such as {example}, which can't be averaged. "
            "Leave out --task, or choose a number column with --target."
        )
    task = stated or likely_task(table, target)
    if task is None:
        raise InputError(
            f"{target.name} holds whole numbers that could be classes to vote on or amounts to "
            "average. Say which with --task.",
            *(["--task", task.value] for task in Task),
        )
    return task


def likely_task(table: Table, target: Field) -> Task | None:
    """None where it could be either."""
    if not target.holds_numbers:
        return Task.CLASSIFICATION
    table.numbers(target)  # A stray cell must stop the reading before it can sway the choice.
    mark = table.mark(target)
    if len(_values(target.sample, mark)) > 2 * MOST_CLASSES + 1:
        return Task.REGRESSION
    counts = target.cells.text_counts
    values = _values(counts, mark)
    if any(value.denominator > 1 for value in values):
        return Task.REGRESSION
    small = all(abs(value) <= MOST_CLASSES for value in values)
    repeat = 2 * len(values) <= sum(count for text, count in counts.items() if not is_gap(text))
    if small and (len(values) == 2 or repeat):
        return Task.CLASSIFICATION
    return None if small or (repeat and len(values) <= MOST_CLASSES) else Task.REGRESSION


def _values(cells: Iterable[str], mark: Mark) -> set[Fraction]:
    return {value_of(cell, form) for cell in set(cells) if (form := form_of(shape_of(cell), mark))}


def settle_roles(clues: Clues) -> Roles:
    """The roles, unless the target was a guess and the values point to another."""
    roles = find_roles(clues)
    first, last = roles.features[0], roles.target
    if (
        last
        and roles.target_is_guess
        and not clues.stated_features
        and _points_to_first(clues, roles.features, last)
    ):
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
        return likely_task(table, last) is Task.REGRESSION or len(set(last.sample)) == 1
    except InputError:
        return False  # A faulty cell is reported when its column is read.


def _misfits(table: Table, fields: list[Field], values: Sequence[str]) -> int:
    pairs = zip(fields, map(read_number, values), strict=True)
    return sum(n is not None and is_far_outside(table.numbers(field), n) for field, n in pairs)
