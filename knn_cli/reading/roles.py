"""What each column is for: the row names, the target and the features.

Options come first. The rules here settle whatever they leave open, or stop and say which option
would.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from knn_cli.errors import InputError
from knn_cli.reading.fields import SAMPLE, Field
from knn_cli.reading.labels import label_key
from knn_cli.reading.names import (
    check_once_each,
    find_columns,
    is_named_like_counter,
    is_named_like_id,
    is_named_like_target,
)
from knn_cli.reading.numbers import Mark, is_bare_number, is_number, read_number
from knn_cli.reading.query import Typed
from knn_cli.reading.table import Table
from knn_cli.words import counted, listed

# Up to this many rows, a table is small enough for coincidences: a count, or all-different labels.
FEW_ROWS = 20


@dataclass(frozen=True)
class Clues:
    """`values` are a positional query's; `named` are the columns that a named query gives."""

    table: Table
    values: Sequence[str] | None = None
    named: Sequence[Field] | None = None
    needs_target: bool = False

    @cached_property
    def stated_target(self) -> Field | None:
        target = self.table.options.target
        return None if target is None else self.table.find(target)

    @cached_property
    def stated_features(self) -> list[Field]:
        features = self.table.options.features
        if features is None:
            return sorted(self.named or [], key=lambda field: field.index)
        return [self.table.fields[i] for i in find_columns(self.table.names, features)]

    @cached_property
    def id(self) -> Field | None:
        if self.table.options.id is not None:
            return self.table.find(self.table.options.id)
        first = self.table.fields[0]
        if (
            first is self.stated_target
            or first in self.stated_features
            or len(self.table.fields) < 2
        ):
            return None
        headed = first.header is not None and (
            is_named_like_id(first.header) or is_named_like_counter(first.header)
        )
        return first if headed or (len(self.table.fields) > 2 and _counts_rows(first)) else None

    @cached_property
    def usable(self) -> list[Field]:
        """The columns that could be a feature or the target."""
        return [
            field
            for field in self.table.fields
            if field is not self.id
            and (
                is_named_like_target(field.name)
                or not (field.is_empty or is_named_like_id(field.name))
            )
        ]

    @cached_property
    def candidates(self) -> list[Field]:
        """The columns that could be the target."""
        return [field for field in self.usable if field not in self.stated_features]

    def row_names(self, target: Field | None) -> Field | None:
        texts = (f for f in self.table.fields if f is not target and f not in self.stated_features)
        return self.id or next((f for f in texts if _could_name_rows(f)), None)


@dataclass(frozen=True)
class Roles:
    names: Field | None
    target: Field | None
    features: list[Field]
    target_is_guess: bool = False


def clues_from(table: Table, typed: Typed | None, needs_target: bool) -> Clues:
    if typed is None or typed.names is None:
        return Clues(table, typed.values if typed else None, None, needs_target)
    named = [table.find(name) for name in typed.names]
    check_once_each(table.names, [field.index for field in named])
    return Clues(table, None, named, needs_target)


def find_roles(clues: Clues) -> Roles:
    target, is_guess = _find_target(clues)
    names = clues.row_names(target)
    features = clues.stated_features or _find_features(clues, target, names)
    if target in features:
        raise InputError(
            f"{target.name} is the target, so it can't be a feature too. "
            "Leave it out of the features and the query, or choose another --target."
        )
    return Roles(None if names in features else names, target, features, is_guess)


def _counts_rows(field: Field) -> bool:
    cells = field.cells
    return len(cells) > FEW_ROWS and any(
        all(cells[row] == str(row + first) for row in (*range(FEW_ROWS), len(cells) - 1))
        for first in (0, 1)
    )


def _could_name_rows(field: Field) -> bool:
    return is_named_like_id(field.name) or (not field.holds_numbers and field.is_nearly_unique)


# The target


def _last_if_text(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or last.holds_numbers:
        return None
    is_remarks = 2 * sum(not cell for cell in last.cells.spread(SAMPLE)) > min(
        len(last.cells), SAMPLE
    )
    is_names = last.is_nearly_unique and _named_like_target(clues)
    return None if is_remarks or is_names else last


def _named_like_target(clues: Clues) -> Field | None:
    named = [field for field in clues.candidates if is_named_like_target(field.name)]
    return named[0] if len(named) == 1 else None


def _left_by_features(clues: Clues) -> Field | None:
    left = [field for field in clues.candidates if field is not clues.row_names(None)]
    return left[0] if clues.stated_features and len(left) == 1 else None


def _last_if_unrivalled(clues: Clues) -> Field | None:
    last = clues.usable[-1]
    if last not in clues.candidates or not last.holds_numbers:
        return None
    is_yes_or_no = all(read_number(cell) in (0, 1) for cell in set(last.sample))
    return last if is_yes_or_no or not any(map(_could_be_labels, clues.candidates)) else None


def _could_be_labels(field: Field) -> bool:
    return not (field.holds_numbers or field.is_nearly_unique)


TARGET_RULES: list[Callable[[Clues], Field | None]] = [
    _last_if_text,
    _named_like_target,
    _left_by_features,
    _last_if_unrivalled,
]


def _find_target(clues: Clues) -> tuple[Field | None, bool]:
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
    if (
        clues.needs_target
        or clues.table.options.task
        or any(is_named_like_target(f.name) for f in clues.candidates)
    ):
        return False
    names = clues.row_names(target=clues.usable[-1] if clues.usable else None)
    others = [field for field in clues.usable if field is not names]
    if clues.stated_features:
        return all(field in clues.stated_features for field in others)
    if clues.values is None or not fits(others, clues.values):
        return False
    last = others[-1]
    return last.holds_numbers or label_key(clues.values[-1]) in map(label_key, last.sample)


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
    fixes = [["--target", clues.table.option_for(field)] for field in choices[:4]]
    if not clues.needs_target:
        fixes.append(["--no-target"])
    return InputError(
        f"{opening} Name the target with --target.\n{show_columns(clues.table)}", *fixes
    )


def show_columns(table: Table, most: int = 16) -> str:
    lines = [
        f"{field.index + 1:>3}  {field.name[:30]}: {', '.join(cell[:14] for cell in field.cells[:3])}"
        for field in table.fields
    ]
    if len(lines) > most:
        lines[most - 4 : -3] = ["     ..."]
    return "\n".join(["The columns, with their first values:", *lines])


# The features


def fits(fields: Sequence[Field], values: Sequence[str]) -> bool:
    """Text never fits a number column, nor a number a text column that doesn't hold it."""
    return len(fields) == len(values) and all(
        is_number(value)
        if field.holds_numbers
        else not is_bare_number(value) or value in field.cells.text_counts
        for field, value in zip(fields, values, strict=True)
    )


def _feature_choices(clues: Clues, target: Field | None, names: Field | None) -> list[list[Field]]:
    """The sets of columns that a positional query could be for, likeliest first."""
    others = [field for field in clues.usable if field is not target]
    unnamed = [field for field in others if field is not names]
    numbers = [field for field in unnamed if field.holds_numbers]
    edge = target.index if target else 0
    choices = [
        numbers,
        unnamed,
        [field for field in numbers if field.index < edge],
        [field for field in unnamed if field.index < edge],
    ]
    # In a few rows, a text feature can be all different and pass for the rows' names.
    if not unnamed or fits(others, clues.values or []):
        choices.append(others)
    return [choice for choice in choices if choice]


def _find_features(clues: Clues, target: Field | None, names: Field | None) -> list[Field]:
    choices, values = _feature_choices(clues, target, names), clues.values
    if not choices:
        raise InputError(
            "The table has no column to measure distances with. It needs a feature and a target, "
            f"with commas, tabs or spaces between them.\n{show_columns(clues.table)}"
        )
    if values is None:
        return choices[0]
    same_length = [choice for choice in choices if len(choice) == len(values)]
    if same_length:
        # If none fits, reading the values for the likeliest will say which one is wrong.
        return next((choice for choice in same_length if fits(choice, values)), same_length[0])
    raise InputError(
        f"{wrong_length(choices[0], values)} Give one value for each, or choose the columns with "
        f"--features and --target.\n{show_columns(clues.table)}",
        *_fixes_for_length(clues.table, choices[0], values),
    )


def _fixes_for_length(
    table: Table, features: list[Field], values: Sequence[str]
) -> list[list[str]]:
    """Twice too many values suggests decimal commas; one too few, an id or a year at one end."""
    if len(values) == 2 * len(features) and Mark.COMMA in table.marks_shown:
        return [["--query", ",".join(map(".".join, zip(values[::2], values[1::2], strict=True)))]]
    if 1 < len(values) == len(features) - 1:
        return [["--features", table.option_for(*rest)] for rest in (features[1:], features[:-1])]
    return []


def wrong_length(features: Sequence[Field], values: Sequence[str]) -> str:
    names = listed([field.name for field in features], most=12)
    return (
        f"The query has {counted(len(values), 'value')}, "
        f"but the table has {counted(len(features), 'feature')}: {names}."
    )


def role_notes(clues: Clues, roles: Roles) -> list[str]:
    """What was guessed or passed over, so that no column is dropped without a word."""
    notes, table, names = [], clues.table, roles.names
    if not table.has_header and table.options.header is None:
        notes.append("There is no header, so the columns are called col1, col2 and so on.")
    if names and names.holds_numbers and table.options.id is None:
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


def _doubts_about(target: Field, table: Table) -> list[str]:
    if rivals := [field.name for field in table.fields if is_named_like_target(field.name)]:
        return [f"To predict {listed(rivals, 'or')} instead, use --target."]
    if len(table) > 3 and _could_name_rows(target):
        return [f"{target.name} is different in every row. If it only names them, use --id."]
    return []
