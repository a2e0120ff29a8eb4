"""Which column to predict, when the options do not say."""

from collections.abc import Callable, Sequence

from knn_cli.errors import Fix, InputError, setting
from knn_cli.reading.cells.fields import SAMPLE, Field, Purpose
from knn_cli.reading.cells.labels import is_missing, label_key
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.features import fits, query_fits
from knn_cli.reading.roles.ids import FEW_ROWS
from knn_cli.reading.roles.names import (
    is_named_like_remarks,
    is_named_like_target,
    mentions_a_target,
)
from knn_cli.words import listed


def _named_like_target(clues: Clues) -> Field | None:
    named = _all_named_like_target(clues)
    return named[-1] if len(named) == 1 or clues.usable[-1] in named else None


def _last_if_text(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or last.holds_numbers or _is_mostly_blank(last):
        return None
    return None if _is_unlike_classes(last) and _all_named_like_target(clues) else last


def _is_unlike_classes(field: Field) -> bool:
    return field.is_nearly_unique or field.is_constant or is_named_like_remarks(field.name)


def _last_if_the_only_flag(clues: Clues) -> Field | None:
    """A column of 0 and 1, where no other is one, and no header plainly names the classes."""
    *others, last = clues.usable
    if last not in clues.candidates or not _is_flag(last) or any(map(_is_flag, others)):
        return None
    # A category or a numbered class, such as a school's, is often a feature.
    named = (field for field in _all_named_like_target(clues) if not field.holds_numbers)
    return None if any("category" not in field.name.casefold() for field in named) else last


def _left_by_features(clues: Clues) -> Field | None:
    names = clues.row_names(target=None)
    left = [field for field in clues.candidates if field is not names]
    return left[0] if clues.stated_features and len(left) == 1 else None


# Each of these is a sign of the target, so they must not disagree.
TARGET_RULES: list[Callable[[Clues], Field | None]] = [
    _named_like_target,
    _last_if_text,
    _last_if_the_only_flag,
]


def find_target(clues: Clues) -> tuple[Field | None, bool]:
    """The target, and whether it was taken for being last."""
    if clues.table.options.no_target:
        if clues.stated_target or clues.needs_target or clues.table.options.task:
            raise InputError(
                f"This needs a target to predict, so {setting('no_target', True)} can't be used."
            )
        return None, False
    if clues.stated_target:
        return clues.stated_target, False
    if _query_covers_all(clues):
        return None, False
    if not clues.candidates:
        raise InputError(f"No column is left to be the target. Name one with {setting('target')}.")
    found = list(dict.fromkeys(field for rule in TARGET_RULES if (field := rule(clues))))
    if len(found) > 1:
        found = [field for field in found if query_fits(clues, field)] or found
    if len(found) > 1:
        opening = f"The target could be {listed([field.name for field in found], 'or')}."
        raise which_target(clues, opening, found)
    target = found[0] if found else _left_by_features(clues) or _last_if_unrivalled(clues)
    if target is None:
        raise which_target(clues, "It isn't clear which column to predict.", likely_targets(clues))
    is_for_being_last = target not in (_named_like_target(clues), _left_by_features(clues))
    if is_for_being_last:
        _check_not_names(clues, target)
    return target, is_for_being_last


def _last_if_unrivalled(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or not last.holds_numbers or _all_named_like_target(clues):
        return None
    rivals = [f for f in clues.candidates if _could_be_labels(f) and not clues.table.words(f)]
    return last if _is_flag(last) or not rivals else None


def _query_covers_all(clues: Clues) -> bool:
    """Then there is nothing left to predict, and the rows are only ranked."""
    if clues.needs_target or clues.table.options.task or _all_named_like_target(clues):
        return False
    names = clues.row_names(target=clues.usable[-1] if clues.usable else None)
    others = [field for field in clues.usable if field is not names]
    if clues.stated_features:
        return set(others) <= set(clues.stated_features)
    if clues.values is None:
        return all(field.purpose is Purpose.FEATURE for field in others)
    if not clues.values or is_missing(clues.values[-1]):
        return False
    if not fits(clues.table, others, clues.values):
        return False
    last = others[-1]
    is_counted = last.holds_numbers or bool(clues.table.order.get(last))
    return is_counted or label_key(clues.values[-1]) in map(label_key, last.sample)


def _all_named_like_target(clues: Clues) -> list[Field]:
    """A `y` is the target only if it holds text: in numbers it is as likely a coordinate."""
    return [
        field
        for field in clues.candidates
        if is_named_like_target(field.name)
        or (field.name in ("y", "Y") and not field.holds_numbers)
    ]


def _is_flag(field: Field) -> bool:
    return field.holds_numbers and all(read_number(cell) in (0, 1) for cell in set(field.sample))


def _is_mostly_blank(field: Field) -> bool:
    cells = list(field.cells.spread(SAMPLE))
    return 2 * cells.count("") > len(cells)


def _could_be_labels(field: Field) -> bool:
    return not (field.holds_numbers or field.is_nearly_unique)


def _check_not_names(clues: Clues, target: Field) -> None:
    is_varied = len(clues.table) > FEW_ROWS and 2 * len(set(target.sample)) > len(target.sample)
    if not target.holds_numbers and (is_varied or _has_a_rival(clues, target)):
        others = [field for field in likely_targets(clues) if field is not target]
        opening = f"The last column, {target.name}, looks more like names or notes than classes."
        raise which_target(clues, opening, [*others[:3], target])


def _has_a_rival(clues: Clues, last: Field) -> bool:
    """Other words that do repeat as classes do, and that the query leaves to be predicted."""
    if not _is_unlike_classes(last) or "?" in last.cells.spread(SAMPLE):
        return False
    rivals = (one for one in clues.candidates if not (one.holds_numbers or _is_unlike_classes(one)))
    return any(not clues.values or query_fits(clues, one) for one in rivals)


def likely_targets(clues: Clues) -> list[Field]:
    """Those that a ? or a header hints at, the last, repeating text, then the end numbers."""
    named = [field for field in clues.candidates if mentions_a_target(field.name)]
    if len(clues.table) <= FEW_ROWS:
        named = [field for field in clues.candidates if "?" in field.cells] + named
    last = [field for field in clues.candidates[-1:] if not _is_mostly_blank(field)]
    texts = [field for field in clues.candidates if _could_be_labels(field)]
    numbers = [field for field in clues.candidates if field.holds_numbers]
    return list(dict.fromkeys(named[:3] + last + texts[:6] + numbers[-1:] + numbers[:1]))


def target_fixes(clues: Clues, choices: Sequence[Field]) -> list[Fix]:
    return [{"target": clues.table.option_for(field)} for field in choices]


def which_target(clues: Clues, opening: str, choices: Sequence[Field]) -> InputError:
    return InputError(
        f"{opening} Name the target with {setting('target')}.\n{clues.table.outline()}",
        *target_fixes(clues, choices),
        {"no_target": True},
    )


def taken_for_being_last(target: Field) -> str:
    return f"{target.name} is taken as the target because it is the last column."
