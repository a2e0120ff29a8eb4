"""A stop suggests only fixes that have been tried and fit, with whatever more each one needed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from knn_cli.core.dataset import Task
from knn_cli.errors import Fix, InputError, setting
from knn_cli.metrics.catalogue import METRICS
from knn_cli.reading.cells.fields import StrayError
from knn_cli.reading.cells.table import InputTable, split_table

T = TypeVar("T")
# Reads a table, given the query that a fix offers in place of the user's.
Attempt = Callable[[InputTable, str | None], T]

MOST_FIXES = 6
MOST_STEPS = 3
_TURNED: Fix = {"transpose": True}
# Choosing the columns a second time would make nearly any fix work, and mean nothing.
_CHOICES_OF_COLUMNS = {"target", "no_target", "features", "metric"}


def with_tried_fixes(read: Attempt[T], table: InputTable, misfits: Callable[[T], int]) -> T:
    """`misfits` counts the query's values that are unlike the table's, once it is read."""
    try:
        return read(table, None)
    except InputError as error:
        fixes = [fix for at, fix in enumerate(error.fixes) if fix not in error.fixes[:at]]
        found = (done for fix in fixes for done in islice(_completed(read, table, fix), 2))
        tried = _best_fits((fix, misfits(result)) for fix, result in islice(found, MOST_FIXES))
        turns = _completed(read, table, _TURNED) if could_be_on_its_side(table) else ()
        turned = _best_fits((fix, misfits(result)) for fix, result in islice(turns, 2))
        if any("query" not in fix for fix in tried):
            # As it stands the table has its query, and turned it would need one made up.
            turned = [fix for fix in turned if "query" not in fix]
        if turned:
            first, *outline = error.message.split("\n")
            hint = f"If the table runs across the page, use {setting('transpose', True)}."
            error.message = "\n".join([f"{first} {hint}", *outline])
        error.fixes = (*turned, *tried)
        raise


def _best_fits(tried: Iterable[tuple[Fix, int]]) -> list[Fix]:
    """A value that is far out however the table is read counts against none of the fixes."""
    counts = list(tried)
    fewest = min((count for fix, count in counts if "query" not in fix), default=0)
    return [fix for fix, count in counts if count <= fewest or "query" in fix]


def could_be_on_its_side(table: InputTable) -> bool:
    """At least as wide as it is long, with words down its first column to be the headers."""
    if table.text is None or table.options.transpose or table.fields[0].holds_numbers:
        return False
    return len(table.fields) >= max(4, len(table)) and table.fields[0].is_nearly_unique


def _completed(
    read: Attempt[T], table: InputTable, fix: Fix, steps: int = 1
) -> Iterator[tuple[Fix, T]]:
    """The fix if it works, or else with the fixes for the stops that come after it."""
    try:
        result = read(_amended(table, fix), str(fix["query"]) if "query" in fix else None)
    except InputError as error:
        for more in error.fixes if steps < MOST_STEPS else ():
            chooses_again = all(step.keys() & _CHOICES_OF_COLUMNS for step in (fix, more))
            if isinstance(error, StrayError) or not (chooses_again or more.keys() & fix.keys()):
                yield from _completed(read, table, {**fix, **more}, steps + 1)
    else:
        yield fix, result


def _amended(table: InputTable, fix: Fix) -> InputTable:
    changes: dict[str, Any] = {key: fix[key] for key in fix.keys() - {"query", "metric", "missing"}}
    if "task" in fix:
        changes["task"] = Task(str(fix["task"]))
    if "metric" in fix:
        metric = METRICS[str(fix["metric"])]
        changes |= {"diet": metric.diet, "refusal": metric.refusal}
    if "missing" in fix:
        changes["keep_gaps"] = True
    options = replace(table.options, **changes)
    if table.text and fix.keys() & {"transpose", "header"}:
        return split_table(table.text, options)
    return replace(table, options=options)
