"""Which column is usually the one to predict, and whether it holds classes or amounts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from knn_cli.core.dataset import Task
from knn_cli.errors import Fix, InputError, quote, setting
from knn_cli.reading.cells.fields import Content, Field, Purpose
from knn_cli.reading.cells.labels import is_gap, is_question_mark
from knn_cli.reading.cells.numbers import DecimalMark, number_in, read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import FEW_ROWS, Clues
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
    last = clues.last_column
    signs = _signs_of_target(clues, last)
    if len(signs) > 1:
        return signs, _which_target(clues, f"The target could be {listed(signs, 'or')}.", signs)
    target = signs[0] if signs else clues.left_by_features or _last_if_unrivalled(clues, last)
    if target is None:
        return [], _which_target(clues, "It isn't clear which column to predict.")
    return _last_or_its_rivals(clues, last) if clues.is_taken_as_last(target) else ([target], None)


def _all_are_features(clues: Clues) -> bool:
    if not clues.can_go_without_target:
        return False
    columns = {*clues.describing, clues.last_column}
    if clues.stated_features:
        return columns <= set(clues.stated_features)
    return clues.values is None and all(field.purpose is Purpose.FEATURE for field in columns)


def _signs_of_target(clues: Clues, last: Field) -> list[Field]:
    """A header that says so, and a last column of text or the only one of 0s and 1s."""
    named = clues.named_like_target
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


def _last_if_unrivalled(clues: Clues, last: Field) -> Field | None:
    if last not in clues.candidates or not last.holds_numbers or clues.named_like_target:
        return None
    rivals = [f for f in clues.candidates if f.could_be_classes and not clues.table.words(f)]
    return last if _is_flag(last) or not rivals else None


def _last_or_its_rivals(clues: Clues, last: Field) -> tuple[list[Field], InputError | None]:
    """Being last is a weak sign, which names or notes there, or classes elsewhere, put in doubt."""
    if last.holds_numbers:
        first = clues.usable[0]
        doubt = f"The target could be the first column, {first}, or the last, {last}."
        if _has_classes_first(clues, first, last):
            return [first, last], _which_target(clues, doubt, [first, last])
        return [last], None
    if len(clues.table) > FEW_ROWS and 2 * len(set(last.sample)) > len(last.sample):
        targets = []
    else:
        rivals = [f for f in clues.candidates if not (f.holds_numbers or _is_unlike_classes(f))]
        if not (rivals and _is_unlike_classes(last)) or "?" in last.spread:
            return [last], None
        targets = [*rivals, last]
    others = [field for field in likely_targets(clues) if field is not last]
    doubt = f"The last column, {last}, looks more like names or notes than classes."
    return targets, _which_target(clues, doubt, [*others[:3], last])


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
    return 2 * field.spread.count("") > len(field.spread)


def _is_unlike_classes(field: Field) -> bool:
    return field.is_nearly_unique or field.is_constant or field.heading.means_remarks


def likely_targets(clues: Clues) -> list[Field]:
    """Those that a ? or a header hints at, the last, repeating text, then the end numbers."""
    named = [field for field in clues.candidates if field.heading.mentions_target]
    if len(clues.table) <= FEW_ROWS:
        named = [field for field in clues.candidates if "?" in field.cells] + named
    last = [field for field in clues.candidates[-1:] if not _is_mostly_blank(field)]
    texts = [field for field in clues.candidates if field.could_be_classes]
    numbers = [field for field in clues.candidates if field.holds_numbers]
    return list(dict.fromkeys(named[:3] + last + texts[:6] + numbers[-1:] + numbers[:1]))


def target_fixes(clues: Clues, choices: Iterable[Field]) -> list[Fix]:
    return [{"target": clues.table.option_for(field)} for field in choices]


def _which_target(clues: Clues, doubt: str, choices: Sequence[Field] = ()) -> InputError:
    return InputError(
        f"{doubt} Name the target with {setting('target')}.\n{clues.table.outline()}",
        *target_fixes(clues, choices or likely_targets(clues)),
        {"no_target": True},
    )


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
    is_varied = len(_values(target.sample, mark)) > 2 * MOST_CLASSES + 1
    if is_varied or target.content is Content.AMOUNTS:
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
