"""Choosing a reading: which column names the rows, which is the target, and which are features.

The few readings that the table and the options allow are listed, and tested against the query.
The one that fits is taken. If none does, or the choice is real, the reader stops.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import pairwise
from typing import NamedTuple

from knn_cli.errors import Fix, InputError, setting
from knn_cli.reading.cells import labels
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import DecimalMark, counts_up, read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.roles.clues import FEW_ROWS, Clues, misfits
from knn_cli.reading.roles.distance_tables import check_one_column
from knn_cli.reading.roles.names import Heading
from knn_cli.reading.roles.target import doubting_target, likely_targets, usual_targets
from knn_cli.words import counted, listed


class Roles(NamedTuple):
    """What each column is for, and the `clues` that this was decided from.

    `own_name_at` is where a query such as `Zoe,160,60` has its name among its values.
    """

    names: Field | None
    target: Field | None
    features: list[Field]
    clues: Clues
    target_is_last: bool = False
    target_is_from_query: bool = False
    own_name_at: int | None = None

    @property
    def target_is_guess(self) -> bool:
        """Text at the end is nearly always the target. Numbers there may be anything."""
        return self.target_is_last and self.target is not None and self.target.holds_numbers

    def row_name(self, row: int) -> str:
        return (self.names.cells[row] if self.names else "") or f"P{row + 1}"

    def is_marked(self, row: int) -> bool:
        return self.target is not None and labels.is_question_mark(self.target.cells[row])


class Preference(IntEnum):
    """Which of the readings that fit equally well is taken. The last kind is only ever offered."""

    USUAL = auto()
    WITH_A_CODE = auto()
    OTHER_TARGET = auto()
    NO_TARGET = auto()
    OFFERED = auto()


class Reading(NamedTuple):
    """`columns` has a column for each of the query's values."""

    preference: Preference
    target: Field | None
    columns: list[Field]
    misfits: int = 0


def find_roles(clues: Clues) -> Roles:
    _check_header(clues.table)
    targets, stop = usual_targets(clues)
    if clues.values is not None and not clues.stated_features:
        reading = _best_reading(clues, clues.values, targets, stop)
        is_from_query = stop is not None or reading.target not in targets
        return _roles(clues, reading.target, reading.columns, is_from_query)
    if stop:
        raise stop
    roles = _roles(clues, targets[0], clues.stated_features or _usual_columns(clues, targets[0]))
    if clues.has_one_distance:
        check_one_column(clues.table, roles.features)
    if not clues.stated_features:
        _check_not_codes(clues.table, roles.features)
        if roles.target and roles.target_is_guess and _runs_across(clues.table):
            raise InputError(
                "Each line looks more like a feature than like a row. If the lines are the rows, "
                f"name the target with {setting('target')}.",
                {"target": clues.table.option_for(roles.target)},
            )
    return roles


def _roles(
    clues: Clues, target: Field | None, columns: list[Field], is_from_query: bool = False
) -> Roles:
    if target in columns:
        raise InputError(
            f"{target} is the target, so it can't be a feature too. "
            f"Leave it out of the features and the query, or choose another {setting('target')}."
        )
    place = _place_of_own_name(clues, target, columns)
    features = [field for at, field in enumerate(columns) if at != place]
    is_last = not is_from_query and clues.is_taken_as_last(target)
    names = clues.row_names(target, features)
    return Roles(names, target, features, clues, is_last, is_from_query, place)


def _place_of_own_name(clues: Clues, target: Field | None, columns: list[Field]) -> int | None:
    names = clues.row_names(target)
    if not clues.values or len(columns) < 2 or names not in columns or names in clues.ids:
        return None
    return columns.index(names) if clues.holds_names(names) else None


# Listing the readings


def _column_sets(clues: Clues, target: Field | None) -> list[list[Field]]:
    """The sets of columns that a query could have values for, likeliest first, with no ids."""
    with_text = [field for field in clues.describing if field is not target]
    numbers = [field for field in with_text if clues.is_measured_unasked(field)]
    # In a few rows, a text feature can be all different and pass for names.
    names, left_out = clues.row_names(target), {target, *filter(clues.holds_names, clues.naming)}
    unnamed = [field for field in clues.usable if field not in left_out and field is not names]
    sets = [numbers, with_text, unnamed]
    before = [[f for f in s if f.index < target.index] for s in sets] if target else []
    named = [sorted([*columns, names]) for columns in sets[::-1] if names and names in clues.usable]
    return [list(columns) for columns in dict.fromkeys(map(tuple, sets + before + named))]


def _usual_columns(clues: Clues, target: Field | None) -> list[Field]:
    if columns := next(filter(None, _column_sets(clues, target)), None):
        return columns
    raise InputError(
        "The table has no column to measure distances with. It needs a feature and a target, "
        f"with commas, tabs or spaces between them.\n{clues.table.outline()}"
    )


def _targets(clues: Clues, usual: Sequence[Field | None]) -> dict[Field | None, Preference]:
    """Besides the usual ones, a query can choose the last column, or else a column of classes."""
    targets = dict.fromkeys(usual, Preference.USUAL)
    if clues.stated_target or clues.table.options.no_target:
        return targets
    last = clues.last_column
    for field in likely_targets(clues):
        is_open = field.holds_numbers if field is last else not usual and field.could_be_classes
        is_taken = is_open and field in clues.describing
        targets.setdefault(field, Preference.OTHER_TARGET if is_taken else Preference.OFFERED)
    if clues.can_go_without_target:
        targets.setdefault(None, Preference.NO_TARGET)
    return targets


def _readings(clues: Clues, usual: Sequence[Field | None]) -> Iterator[Reading]:
    """A column that looks like an id is tried both out of the features and among them."""
    for target, preference in _targets(clues, usual).items():
        sets = _column_sets(clues, target)
        if target not in usual:
            # Only a query with a value for each of the other columns can change the target.
            needed = {*clues.describing, clues.last_column} - {target}
            sets = [columns for columns in sets if needed.issubset(columns)]
        yield from (Reading(preference, target, columns) for columns in sets)
        ids = [field for field in clues.ids if field not in (target, clues.stated_names)]
        codes = [field for field in ids if field in clues.codes]
        for added in dict.fromkeys(map(tuple, filter(None, [codes, *zip(codes[:4]), ids]))):
            is_taken = target in usual and set(added) <= set(codes)
            rank = Preference.WITH_A_CODE if is_taken else Preference.OFFERED
            yield from (Reading(rank, target, sorted([*columns, *added])) for columns in sets)


# Testing them against the query


def _best_reading(
    clues: Clues, values: Sequence[str], usual: Sequence[Field | None], stop: InputError | None
) -> Reading:
    fitting = []
    for reading in filter(None, (_tested(clues, r, values) for r in _readings(clues, usual))):
        if reading.preference is Preference.USUAL and not reading.misfits and not stop:
            return reading  # Nothing can beat it, so a large table is spared the other tests.
        fitting.append(reading)
    fitting.sort(key=lambda reading: (reading.misfits, reading.preference))
    best = next((r for r in fitting if r.preference is not Preference.OFFERED), None)
    if best is None:
        if stop:
            lead = "" if fitting else "The query doesn't fit the table's usual columns. "
            raise InputError(lead + stop.message, *stop.fixes)
        return _without_a_fit(clues, values, usual[0], fitting)
    rivals = [reading for reading in fitting if _is_rival(reading, best)]
    if not rivals:
        return best
    if stop:
        raise stop
    raise InputError(
        f"The query would usually be read as {_described(best)}, but its values fit "
        f"{_described(rivals[0])} {'better' if rivals[0].misfits < best.misfits else 'as well'}. "
        f"Say which with {setting('target')} and {setting('features')}.",
        *(_as_fix(clues, reading) for reading in [*rivals, best]),
    )


def _tested(clues: Clues, reading: Reading, values: Sequence[str]) -> Reading | None:
    """With its count of misfits, or None if the values can't be for its columns."""
    table, columns, preference = clues.table, reading.columns, reading.preference
    count = misfits(table, columns, values)
    if count is None:
        return None
    if (place := _place_of_own_name(clues, reading.target, columns)) is not None:
        # A new name is no misfit, unless it is a class.
        if not (reading.target and values[place] in reading.target.sample):
            count -= misfits(table, [columns[place]], [values[place]]) or 0
    elif preference is Preference.NO_TARGET and clues.row_names(clues.last_column) in columns:
        return None
    if preference is Preference.NO_TARGET:
        # A ?, or a word that no row has, at the end is more likely a guess at the answer.
        is_word = not columns[-1].holds_numbers
        if labels.is_missing(values[-1]) or (is_word and misfits(table, columns[-1:], values[-1:])):
            return None
    # Changing a column's role takes proof: half the values must fit, or all for a new target.
    allowed = {Preference.WITH_A_CODE: len(values) // 2, Preference.OTHER_TARGET: 0}
    if count > allowed.get(preference, count):
        preference = Preference.OFFERED
    return Reading(preference, reading.target, columns, count)


def _is_rival(reading: Reading, best: Reading) -> bool:
    """It fits much better, or just as well with nothing to choose between them."""
    if reading.preference is Preference.OFFERED:
        # With one value, a query that is merely far out says nothing about the columns.
        return 2 * reading.misfits < best.misfits and len(best.columns) > 1
    is_level = (reading.misfits, reading.preference) == (best.misfits, best.preference)
    has_other_code = best.preference is Preference.WITH_A_CODE and reading.columns != best.columns
    return is_level and (reading.target is not best.target or has_other_code)


def _described(reading: Reading) -> str:
    names = listed(reading.columns, most=6)
    return f"{names} (to predict {reading.target})" if reading.target else names


def _as_fix(clues: Clues, reading: Reading) -> Fix:
    option_for, target = clues.table.option_for, reading.target
    fix: Fix = {"target": option_for(target)} if target else {"no_target": True}
    has_id = any(field in clues.ids for field in reading.columns)
    return {**fix, "features": option_for(*reading.columns)} if has_id else fix


def _without_a_fit(
    clues: Clues, values: Sequence[str], target: Field | None, offered: list[Reading]
) -> Reading:
    """The usual reading, if it has the query's length: reading the values names the wrong one."""
    table = clues.table
    features, sets = _usual_columns(clues, target), _column_sets(clues, target)
    ids = [f for r in offered[:1] if r.target is target for f in r.columns if f in clues.ids]
    for columns in sets:
        if not ids and len(columns) == len(values) and clues.row_names(target) not in columns:
            return Reading(Preference.USUAL, target, columns)
    advice = (
        f"{listed(ids)} is taken to name the rows. If it is a feature, say so with"
        if ids
        else f"Give one value for each, or choose the columns with {setting('target')} and"
    )
    with doubting_target(clues, target, clues.is_taken_as_last(target)):
        raise InputError(
            f"{wrong_length(features, values)} {advice} {setting('features')}.\n{table.outline()}",
            *(_as_fix(clues, r) for r in offered if not set(clues.ids).isdisjoint(r.columns)),
            *_fixes_for_length(table, sets, values),
        )


def _fixes_for_length(
    table: InputTable, sets: list[list[Field]], values: Sequence[str]
) -> Iterator[Fix]:
    """Too many values may be decimal commas, or a row with its ?. Too few are for some columns."""
    features = next(filter(None, sets))
    if len(values) == 2 * len(features) and DecimalMark.COMMA in table.marks_shown:
        yield {"query": ",".join(map(".".join, zip(values[::2], values[1::2], strict=True)))}
    if len(values) == len(features) + 1 and labels.is_missing(values[-1]):
        yield {"query": ",".join(values[:-1])}
    parts = [_first_that_fit(table, s, values, leeway) for leeway in (1, 0) for s in sets[:2]]
    parts.append(_first_that_fit(table, features[::-1], values[::-1], leeway=1)[::-1])
    whole = [part for part in parts if 1 < len(values) == len(part)]
    # A column of widely spread numbers fits nearly anything, so its range itself must decide.
    outside = {tuple(part): misfits(table, part, values, leeway=0) or 0 for part in whole}
    for columns, count in outside.items():
        if count == min(outside.values()):
            yield {"features": table.option_for(*columns)}


def _first_that_fit(
    table: InputTable, columns: list[Field], values: Sequence[str], leeway: int
) -> list[Field]:
    """For each value in turn, the next column that it fits."""
    found: list[Field] = []
    for field in columns:
        if len(found) < len(values) and misfits(table, [field], [values[len(found)]], leeway) == 0:
            found.append(field)
    return found


def wrong_length(features: Sequence[Field], values: Sequence[str]) -> str:
    names = listed(features, most=12)
    return (
        f"The query has {counted(len(values), 'value')}, "
        f"but the table has {counted(len(features), 'feature')}: {names}."
    )


# Tables that can be taken in two ways, whatever the query


def _check_header(table: InputTable) -> None:
    *others, last = table.fields
    if table.options.header is not None or last.content or len(others) < 2:
        return
    if last.heading.means_target or last.holds_numbers:
        return
    if table.has_header:
        # `Red,Small,Cherry` may be a row of a rare class, and `Fever,Cough,Illness` a header.
        is_unclear = all(not f.holds_numbers and f.header in f.sample for f in others)
        doubt = "The words in the first line also appear lower down, so it may not be a header."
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
    if not table.could_be_on_its_side or not all(field.holds_numbers for field in others):
        return False
    if first.cells[-1].casefold() == "y" or any(Heading(cell).means_target for cell in first.cells):
        return True
    lines = ([read_number(field.cells[row]) for field in others] for row in range(len(table)))
    values = ([value for value in line if value is not None] for line in lines)
    ranges = sorted((min(line), max(line)) for line in values if line)
    is_no_chance = len(ranges) > 2 and len(others) > 3
    return is_no_chance and all(lower[1] < upper[0] for lower, upper in pairwise(ranges))


def _check_not_codes(table: InputTable, features: list[Field]) -> None:
    first = features[0]
    if first.index or first.header is not None or first.purpose or len(features) < 2:
        return
    # Amounts of money are long too, but round.
    codes = [c for c in first.sample if re.fullmatch(r"\d{6,}", c) and not c.endswith("00")]
    is_whole = all(map(str.isdigit, first.sample))
    if is_whole and 2 * len(codes) > len(first.sample) > 3 and first.is_nearly_unique:
        raise InputError(
            f"The first column has no header, and long numbers such as {first.sample[0]} that are "
            f"nearly all different. If they name the rows, use {setting('id')}; if they are a "
            f"feature, use {setting('features')}.",
            {"id": table.option_for(first)},
            {"features": table.option_for(*features)},
        )
