"""Which column is usually the one to predict, and whether it holds classes or amounts."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from knn_cli.core.dataset import Task
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.reading.cells.fields import SAMPLE, Content, Field, Purpose
from knn_cli.reading.cells.labels import is_gap
from knn_cli.reading.cells.numbers import DecimalMark, number_in, read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import FEW_ROWS, Clues
from knn_cli.reading.roles.names import (
    is_named_like_names,
    is_named_like_remarks,
    is_named_like_target,
    mentions_a_target,
)
from knn_cli.words import listed

MOST_CLASSES = 10


def usual_targets(clues: Clues) -> tuple[Sequence[Field | None], InputError | None]:
    """The one target that the options and the table point to, which may be None.

    If they point to several or to none, these come with the stop to make unless a query decides.
    """
    options = clues.table.options
    if options.no_target and (clues.stated_target or clues.needs_target or options.task):
        raise InputError(
            f"This needs a target to predict, so {setting('no_target', True)} can't be used."
        )
    if options.no_target or clues.stated_target or _all_are_features(clues):
        return [clues.stated_target], None
    if not clues.candidates:
        raise InputError(f"No column is left to be the target. Name one with {setting('target')}.")
    last = last_column(clues)
    signs = _signs_of_target(clues, last)
    if len(signs) > 1:
        doubt = f"The target could be {listed(signs, 'or')}."
        return signs, which_target(clues, doubt, signs)
    target = signs[0] if signs else _left_by_features(clues) or _last_if_unrivalled(clues, last)
    if target is None:
        return [], which_target(clues, "It isn't clear which column to predict.")
    return _last_or_its_rivals(clues, last) if is_taken_as_last(clues, target) else ([target], None)


def last_column(clues: Clues) -> Field:
    """Where there is a query, the names or comments that a form asks for last are passed over."""
    is_asked = clues.values is not None or clues.named is not None
    has_classes = any(map(could_be_classes, clues.candidates))

    def is_passed_over(field: Field) -> bool:
        if is_named_like_remarks(field.name):
            return field in clues.naming or "" in field.cells.spread(SAMPLE)
        return has_classes and is_named_like_names(field.name) and field in clues.naming

    others = (field for field in clues.usable[::-1] if not (is_asked and is_passed_over(field)))
    return next(others, clues.usable[-1])


def can_go_without_target(clues: Clues) -> bool:
    is_wanted = clues.needs_target or clues.table.options.task or clues.stated_target
    return bool(clues.usable) and not is_wanted and not _named_like_target(clues)


def _all_are_features(clues: Clues) -> bool:
    if not can_go_without_target(clues):
        return False
    columns = {*clues.describing, last_column(clues)}
    if clues.stated_features:
        return columns <= set(clues.stated_features)
    return clues.values is None and all(field.purpose is Purpose.FEATURE for field in columns)


def _signs_of_target(clues: Clues, last: Field) -> list[Field]:
    """A header that says so, and a last column of text or the only one of 0s and 1s."""
    named = _named_like_target(clues)
    signs = named[-1:] if len(named) == 1 or last in named else []
    if last in signs or last not in clues.candidates:
        return signs
    if last.holds_numbers:
        # A category or a numbered class, such as a school's, is often a feature.
        is_outranked = any(not (f.holds_numbers or "category" in f.name.casefold()) for f in named)
        is_sign = _is_flag(last) and not is_outranked and sum(map(_is_flag, clues.usable)) == 1
    else:
        is_sign = not _is_mostly_blank(last) and not (named and _is_unlike_classes(last))
    return [*signs, last] if is_sign else signs


def _named_like_target(clues: Clues) -> list[Field]:
    """A `y` is the target only if it holds text: in numbers it is as likely a coordinate."""
    return [
        field
        for field in clues.candidates
        if is_named_like_target(field.name)
        or (field.name in ("y", "Y") and not field.holds_numbers)
    ]


def _left_by_features(clues: Clues) -> Field | None:
    left = [field for field in clues.candidates if field not in clues.naming] or clues.candidates
    return left[0] if clues.stated_features and len(left) == 1 else None


def _last_if_unrivalled(clues: Clues, last: Field) -> Field | None:
    if last not in clues.candidates or not last.holds_numbers or _named_like_target(clues):
        return None
    rivals = [f for f in clues.candidates if could_be_classes(f) and not clues.table.words(f)]
    return last if _is_flag(last) or not rivals else None


def is_taken_as_last(clues: Clues, target: Field | None) -> bool:
    if target is None or clues.stated_target or target is not last_column(clues):
        return False
    return target not in (*_named_like_target(clues), _left_by_features(clues))


def _last_or_its_rivals(clues: Clues, last: Field) -> tuple[list[Field], InputError | None]:
    """Being last is a weak sign, which names or notes there, or classes elsewhere, put in doubt."""
    if last.holds_numbers:
        first = clues.usable[0]
        doubt = f"The target could be the first column, {first}, or the last, {last}."
        if _has_classes_first(clues, first, last):
            return [first, last], which_target(clues, doubt, [first, last])
        return [last], None
    if len(clues.table) > FEW_ROWS and 2 * len(set(last.sample)) > len(last.sample):
        targets = []
    else:
        rivals = [f for f in clues.candidates if not (f.holds_numbers or _is_unlike_classes(f))]
        if not (rivals and _is_unlike_classes(last)) or "?" in last.cells.spread(SAMPLE):
            return [last], None
        targets = [*rivals, last]
    others = [field for field in likely_targets(clues) if field is not last]
    doubt = f"The last column, {last}, looks more like names or notes than classes."
    return targets, which_target(clues, doubt, [*others[:3], last])


def _has_classes_first(clues: Clues, first: Field, last: Field) -> bool:
    """Many classic files have no header, and put the class first."""
    table = clues.table
    if table.has_header or clues.stated_features or first is last or not first.holds_numbers:
        return False
    try:
        is_class = _likely_task(table, first) is Task.CLASSIFICATION
        return is_class and (_likely_task(table, last) is Task.REGRESSION or last.is_constant)
    except InputError:
        return False  # A faulty cell is reported when its column is read.


def _is_flag(field: Field) -> bool:
    return field.holds_numbers and all(read_number(cell) in (0, 1) for cell in set(field.sample))


def _is_mostly_blank(field: Field) -> bool:
    cells = list(field.cells.spread(SAMPLE))
    return 2 * cells.count("") > len(cells)


def could_be_classes(field: Field) -> bool:
    return not (field.holds_numbers or field.is_nearly_unique)


def _is_unlike_classes(field: Field) -> bool:
    return field.is_nearly_unique or field.is_constant or is_named_like_remarks(field.name)


def likely_targets(clues: Clues) -> list[Field]:
    """Those that a ? or a header hints at, the last, repeating text, then the end numbers."""
    named = [field for field in clues.candidates if mentions_a_target(field.name)]
    if len(clues.table) <= FEW_ROWS:
        named = [field for field in clues.candidates if "?" in field.cells] + named
    last = [field for field in clues.candidates[-1:] if not _is_mostly_blank(field)]
    texts = [field for field in clues.candidates if could_be_classes(field)]
    numbers = [field for field in clues.candidates if field.holds_numbers]
    return list(dict.fromkeys(named[:3] + last + texts[:6] + numbers[-1:] + numbers[:1]))


def target_fixes(clues: Clues, choices: Iterable[Field]) -> list[Fix]:
    return [{"target": clues.table.option_for(field)} for field in choices]


def which_target(clues: Clues, doubt: str, choices: Sequence[Field] = ()) -> InputError:
    return InputError(
        f"{doubt} Name the target with {setting('target')}.\n{clues.table.outline()}",
        *target_fixes(clues, choices or likely_targets(clues)),
        {"no_target": True},
    )


def taken_for_being_last(target: Field) -> str:
    return f"The target is {target}, because it is the last column."


def find_task(table: InputTable, target: Field) -> Task:
    stated = table.options.task
    if target in table.order and stated is None:
        raise InputError(
            f"{target} is the target, and {setting('order')} turns its words into numbers. "
            f"Use {setting('task')} to say whether to average the numbers or vote on the words.",
            *({"task": task.value} for task in Task),
        )
    if stated is Task.REGRESSION and not (target.holds_numbers or target in table.order):
        example = quote(next(iter(target.sample), ""))
        raise InputError(
            f"{target} holds text such as {example}, which can't be averaged. "
            f"Leave out {setting('task')}, or choose a number column with {setting('target')}."
        )
    task = stated or _likely_task(table, target)
    if task is None:
        raise InputError(
            f"{target} holds whole numbers. They could be classes to vote on (classification) or "
            f"amounts to average (regression). Say which with {setting('task')}.",
            *({"task": task.value} for task in Task),
        )
    return task


def _likely_task(table: InputTable, target: Field) -> Task | None:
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
