"""Which column to predict, when --target does not say."""

from collections.abc import Callable, Sequence

from knn_cli.errors import InputError
from knn_cli.reading.cells.fields import SAMPLE, Field
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.cells.spellings import label_key
from knn_cli.reading.roles.clues import FEW_ROWS, Clues
from knn_cli.reading.roles.features import fits
from knn_cli.reading.roles.names import is_named_like_remarks, is_named_like_target


def _last_if_text(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or last.holds_numbers or _is_mostly_blank(last):
        return None
    is_unlike_classes = (
        last.is_nearly_unique or last.is_constant or is_named_like_remarks(last.name)
    )
    return None if is_unlike_classes and _named_like_target(clues) else last


def _named_like_target(clues: Clues) -> Field | None:
    named = [field for field in clues.candidates if is_named_like_target(field.name)]
    return named[0] if len(named) == 1 else None


def _left_by_features(clues: Clues) -> Field | None:
    names = clues.row_names(target=None)
    left = [field for field in clues.candidates if field is not names]
    return left[0] if clues.stated_features and len(left) == 1 else None


def _last_if_unrivalled(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or not last.holds_numbers:
        return None
    is_yes_or_no = all(read_number(cell) in (0, 1) for cell in set(last.sample))
    return last if is_yes_or_no or not any(map(_could_be_labels, clues.candidates)) else None


TARGET_RULES: list[Callable[[Clues], Field | None]] = [
    _last_if_text,
    _named_like_target,
    _left_by_features,
    _last_if_unrivalled,
]


def find_target(clues: Clues) -> tuple[Field | None, bool]:
    """The target, and whether it is only a guess."""
    if clues.table.options.no_target:
        if clues.stated_target or clues.needs_target or clues.table.options.task:
            raise InputError("This needs a target to predict, so --no-target can't be used.")
        return None, False
    if clues.stated_target:
        return clues.stated_target, False
    if _query_covers_all(clues):
        return None, False
    if not clues.candidates:
        raise InputError("No column is left to be the target. Name one with --target.")
    for rule in TARGET_RULES:
        if target := rule(clues):
            if rule is _last_if_text:
                _check_not_names(clues, target)
            return target, rule is _last_if_unrivalled
    raise which_target(clues, "It isn't clear which column to predict.", _likely_targets(clues))


def _query_covers_all(clues: Clues) -> bool:
    """Then there is nothing left to predict, and the rows are only ranked."""
    wants_target = clues.needs_target or clues.table.options.task
    if wants_target or any(is_named_like_target(field.name) for field in clues.candidates):
        return False
    names = clues.row_names(target=clues.usable[-1] if clues.usable else None)
    others = [field for field in clues.usable if field is not names]
    if clues.stated_features:
        return all(field in clues.stated_features for field in others)
    if clues.values is None or not fits(others, clues.values):
        return False
    last = others[-1]
    return last.holds_numbers or label_key(clues.values[-1]) in map(label_key, last.sample)


def _is_mostly_blank(field: Field) -> bool:
    cells = list(field.cells.spread(SAMPLE))
    return 2 * cells.count("") > len(cells)


def _could_be_labels(field: Field) -> bool:
    return not (field.holds_numbers or field.is_nearly_unique)


def _check_not_names(clues: Clues, target: Field) -> None:
    if len(clues.table) > FEW_ROWS and 2 * len(set(target.sample)) > len(target.sample):
        others = [field for field in _likely_targets(clues) if field is not target]
        opening = f"The last column, {target.name}, looks more like names than classes."
        raise which_target(clues, opening, [*others[:3], target])


def _likely_targets(clues: Clues) -> list[Field]:
    """Columns named like a target, then repeating text, then the numbers at either end."""
    named = [field for field in clues.candidates if is_named_like_target(field.name)]
    texts = [field for field in clues.candidates if _could_be_labels(field)]
    numbers = [field for field in clues.candidates if field.holds_numbers]
    ends = [field for field in numbers if field in (numbers[0], numbers[-1])]
    return list(dict.fromkeys(named + texts + ends))


def which_target(clues: Clues, opening: str, choices: Sequence[Field]) -> InputError:
    fixes = [{"target": clues.table.option_for(field)} for field in choices[:4]]
    if not clues.needs_target:
        fixes.append({"no_target": True})
    return InputError(f"{opening} Name the target with --target.\n{clues.table.outline()}", *fixes)
