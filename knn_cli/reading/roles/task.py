"""Whether a target holds classes to vote on or amounts to average."""

from collections.abc import Iterable
from fractions import Fraction

from knn_cli.core.dataset import Task
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.fields import Content, Field
from knn_cli.reading.cells.labels import is_gap
from knn_cli.reading.cells.numbers import DecimalMark, number_in
from knn_cli.reading.cells.table import InputTable

MOST_CLASSES = 10


def find_task(table: InputTable, target: Field) -> Task:
    stated = table.options.task
    if target in table.order and stated is None:
        raise InputError(
            f"{target.name} is the target, and {setting('order')} makes numbers of its words. "
            f"Say with {setting('task')} whether to average those or to vote on the words.",
            *({"task": task.value} for task in Task),
        )
    if stated is Task.REGRESSION and not (target.holds_numbers or target in table.order):
        example = quote(next(iter(target.sample), ""))
        raise InputError(
            f"{target.name} holds text such as {example}, which can't be averaged. "
            f"Leave out {setting('task')}, or choose a number column with {setting('target')}."
        )
    task = stated or likely_task(table, target)
    if task is None:
        raise InputError(
            f"{target.name} holds whole numbers that could be classes to vote on or amounts to "
            f"average. Say which with {setting('task')}.",
            *({"task": task.value} for task in Task),
        )
    return task


def likely_task(table: InputTable, target: Field) -> Task | None:
    """None where it could be either."""
    if not target.holds_numbers:
        return Task.CLASSIFICATION
    table.numbers(target)  # A stray cell must stop the reading before it can sway the choice.
    mark = table.mark(target)
    if (
        target.content is Content.AMOUNTS
        or len(_values(target.sample, mark)) > 2 * MOST_CLASSES + 1
    ):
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


def _values(cells: Iterable[str], mark: DecimalMark) -> set[Fraction]:
    return {value for cell in set(cells) if (value := number_in(cell, mark)) is not None}
