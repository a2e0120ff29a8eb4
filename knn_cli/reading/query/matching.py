"""Which column of a second table stands for which of the first."""

from collections.abc import Sequence

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.query.far_out import is_far_outside
from knn_cli.reading.roles.clues import Clues
from knn_cli.reading.roles.features import fits
from knn_cli.reading.roles.ids import is_id
from knn_cli.reading.roles.names import (
    bare_name,
    columns_called,
    did_you_mean,
    is_named_like_a_row,
    is_named_like_remarks,
    resembles,
)
from knn_cli.reading.roles.settling import Roles, find_roles
from knn_cli.words import counted, listed


def counterpart(table: InputTable, other: InputTable, field: Field) -> Field | None:
    """The other table's column of the same name. Either header may leave out the unit."""
    if not other.has_header:
        return None
    found = columns_called(other.names, field.name) or [
        index
        for index, name in enumerate(other.names)
        if (columns_called(table.names, name) or columns_called(table.names, bare_name(name)))
        == [field.index]
    ]
    return other.fields[found[0]] if len(found) == 1 else None


def clues_from_queries(table: InputTable, queries: InputTable) -> Clues:
    """A file of queries picks the features as a typed query does: by name, or by fitting them."""
    plain = Clues(table, needs_target=True)
    if plain.stated_features:
        return plain
    matches = {field: counterpart(table, queries, field) for field in plain.usable}
    names = plain.row_names(target=None)
    shared = [field for field in matches if matches[field] and field is not names]
    if not shared:
        values = [next(iter(field.sample), "0") for field in _without_ids(queries)]
        by_fit = Clues(table, values=values, needs_target=True)
        roles = _roles_if_clear(by_fit)
        # A new name among the queries is the query's own name, and no value to measure with.
        pairs = zip(roles.features, values, strict=False) if roles else ()
        is_named = any(field is names and value not in field.sample for field, value in pairs)
        return by_fit if roles and fits(table, roles.features, values) and not is_named else plain
    if usual := _roles_if_clear(plain):
        lacks_feature = any(field not in shared for field in usual.features)
        strangers = [f for f in _without_ids(queries) if f not in matches.values()]
        has_answers = usual.target in shared and not (usual.target_is_guess and lacks_feature)
        # A misspelt header must be reported, not taken as a wish to drop that feature.
        if has_answers or (lacks_feature and any(field.holds_numbers for field in strangers)):
            return plain
    by_name = Clues(table, named=shared, needs_target=True)
    roles = _roles_if_clear(by_name)
    # Queries that come with their classes would leave a last column of names to be predicted.
    last = roles.target.name if roles and roles.target and not usual else ""
    is_in_doubt = is_named_like_a_row(last) or is_named_like_remarks(last)
    return by_name if roles and not is_in_doubt else plain


def _roles_if_clear(clues: Clues) -> Roles | None:
    try:
        return find_roles(clues)
    except InputError:
        return None


def _without_ids(table: InputTable) -> list[Field]:
    return [field for field in table.fields if not is_id(field)]


def match_columns(
    table: InputTable, ours: list[Field], target: Field | None, other: InputTable
) -> tuple[list[Field], list[str]]:
    """The other table's column for each of `ours`: by header, or else by position."""
    by_name = [counterpart(table, other, field) for field in ours]
    found = [field for field in by_name if field]
    if len(set(found)) == len(ours):
        return found, []
    needed = listed([field.name for field in ours], most=12)
    if found:
        lost = ours[by_name.index(None) if None in by_name else -1].name
        hint = did_you_mean(lost, [field.name for field in other.fields if field not in found])
        raise InputError(
            f"There is no column {quote(lost)}.{hint} It needs {needed}. "
            f"Rename or add the column, or choose others with {setting('features')}."
        )
    theirs = _by_position(table, ours, target, other)
    if theirs is None:
        if len(other.fields) == 1 and "," in (other.fields[0].header or ""):
            raise InputError(f"A line has too few or too many cells. Each needs {needed}.")
        raise InputError(
            f"It has {counted(len(other.fields), 'column')}, and no header says which are "
            f"{needed}. Add a header with those names.\n{other.outline()}"
        )
    for own, field in zip(ours, theirs, strict=True):
        _check_not_misplaced(table, own, field)
    return theirs, [f"The columns are taken by position, as {needed}."] if other.has_header else []


def _check_not_misplaced(table: InputTable, own: Field, field: Field) -> None:
    if not (field.header and table.has_header) or resembles(field.name, own.name):
        return
    for other in table.fields:
        if resembles(field.name, other.name):
            raise InputError(
                f"{field.name} stands where the known rows have {own.name}, but its header is more "
                f"like {other.name}. Give the columns the same headers in both tables."
            )


def _by_position(
    table: InputTable, ours: list[Field], target: Field | None, other: InputTable
) -> list[Field] | None:
    """The other table may repeat the whole table or the used columns, with or without the target.

    Where several of these have its number of columns, the one that its values fit best is taken.
    """
    used = sorted(ours, key=lambda field: field.index) if target in ours else ours
    answered = sorted({*ours, target or ours[0]}, key=lambda field: field.index)
    numbers = [field for field in _without_ids(other) if field.holds_numbers]
    pairings: list[tuple[Sequence[Field], Sequence[Field]]] = [
        (used, _without_ids(other)),
        (table.fields, other.fields),
        ([field for field in table.fields if field is not target], other.fields),
        (answered, _without_ids(other)),
        (used if all(field.holds_numbers for field in used) else [], numbers),
    ]
    misfits: dict[tuple[Field, ...], int] = {}
    for mine, theirs in pairings:
        if len(mine) == len(theirs) and all(field in mine for field in ours):
            reading = tuple(theirs[mine.index(field)] for field in ours)
            count = sum(_is_unlike(table, *pair) for pair in zip(mine, theirs, strict=True))
            misfits[reading] = min(count, misfits.get(reading, count))
    best = [reading for reading in misfits if misfits[reading] == min(misfits.values())]
    return list(best[0]) if len(best) == 1 else None


def _is_unlike(table: InputTable, own: Field, theirs: Field) -> bool:
    if not theirs.sample:
        return False
    if not (own.holds_numbers and theirs.holds_numbers):
        return own.holds_numbers != theirs.holds_numbers
    value = read_number(theirs.sample[0])
    try:
        return value is not None and is_far_outside(table.numbers(own), value)
    except InputError:
        return False  # A faulty cell is reported if its column is used.
