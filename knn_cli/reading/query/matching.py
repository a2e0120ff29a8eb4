"""Which reading a file of queries fits, and which of its columns stands for which known one."""

from collections.abc import Sequence
from contextlib import suppress

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.query.far_out import is_unlike, misfits
from knn_cli.reading.roles.clues import Clues, counts_rows, is_id
from knn_cli.reading.roles.names import (
    bare_name,
    columns_called,
    did_you_mean,
    is_named_like_a_row,
    is_named_like_id,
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


def reading_for(table: InputTable, queries: InputTable) -> tuple[Clues, Roles]:
    """A file of queries picks the features as a typed query does: by name, or by fitting them."""
    plain = Clues(table, needs_target=True)
    if not plain.stated_features:
        found = ((f, counterpart(table, queries, f)) for f in [*plain.usable, *plain.codes])
        matches = {own: theirs for own, theirs in found if theirs}
        has_headers = any(field not in plain.naming for field in matches)
        clues = _by_headers(plain, queries, matches) if has_headers else _by_values(plain, queries)
        if clues and (roles := _roles_if_clear(clues)):
            return clues, roles
    return plain, find_roles(plain)


def _roles_if_clear(clues: Clues) -> Roles | None:
    with suppress(InputError):
        return find_roles(clues)
    return None


def _by_values(plain: Clues, queries: InputTable) -> Clues | None:
    """The first query stands for them all."""
    table, first = plain.table, queries.fields[0]
    is_numbered = table.fields[0] in plain.ids and _numbers_queries(table.fields[0], first)
    for fields in (_without_ids(queries), queries.fields):
        values = [next(iter(f.sample), "0") for f in fields if not (is_numbered and f is first)]
        clues = Clues(table, values, needs_target=True)
        roles = _roles_if_clear(clues)
        if roles is None or (count := misfits(table, roles.features, values)) is None:
            continue
        # A new name among the queries is the query's own name, and no value to measure with.
        if not (count and any(field in plain.naming for field in roles.features)):
            return clues
    return None


def _by_headers(plain: Clues, queries: InputTable, matches: dict[Field, Field]) -> Clues | None:
    usual = _roles_if_clear(plain)
    lacks_feature = usual is not None and any(field not in matches for field in usual.features)
    has_answers = (
        usual and usual.target in matches and not (usual.target_is_guess and lacks_feature)
    )
    codes = [f for f in plain.codes if f in matches and _is_measured(plain, f, matches[f], usual)]
    strangers = set(_without_ids(queries)) - set(matches.values())
    # A misspelt header must be reported, not taken as a wish to drop that feature.
    if usual and (has_answers or (lacks_feature and any(f.holds_numbers for f in strangers))):
        return Clues(plain.table, None, [*usual.features, *codes], True) if codes else None
    shared = [f for f in plain.usable if f in matches and not _only_names(plain, f, matches[f])]
    clues = Clues(plain.table, None, [*shared, *codes], needs_target=True)
    # Queries that come with their classes would leave a last column of names to be predicted.
    roles = None if usual else _roles_if_clear(clues)
    last = roles.target.name if roles and roles.target else ""
    return None if is_named_like_a_row(last) or is_named_like_remarks(last) else clues


def _only_names(plain: Clues, own: Field, theirs: Field) -> bool:
    """Text that differs in every row is asked for only if the queries share its words."""
    if own not in plain.naming:
        return False
    return plain.holds_names(own) or plain.naming == [own] or _are_all_new(own, theirs)


def _are_all_new(own: Field, theirs: Field) -> bool:
    return not any(cell in own.cells.text_counts for cell in theirs.sample)


def _is_measured(plain: Clues, own: Field, theirs: Field, usual: Roles | None) -> bool:
    """Whether a count or a code that the queries have too is a feature, by what they put in it."""
    table = plain.table
    if _numbers_queries(own, theirs) or not theirs.sample:
        return False
    if not own.is_nearly_unique or (counts_rows(table, own) and theirs.sample != own.sample[:1]):
        return theirs.holds_numbers == own.holds_numbers
    is_same_list = len(theirs.sample) > 1 and theirs.sample == own.sample
    if usual is None or is_same_list or (is_named_like_id(own.name) and _are_all_new(own, theirs)):
        return False
    features = sorted([own, *usual.features], key=lambda field: field.index)
    raise InputError(
        f"{own.name} looks like an id, but the queries have it too. If it is a feature, say so "
        f"with {setting('features')}; if it only names the rows, use {setting('id')}.",
        {"features": table.option_for(*features)},
        {"id": table.option_for(own)},
    )


def _numbers_queries(own: Field, theirs: Field) -> bool:
    """The queries are numbered on from the last known row, or from the start again."""
    first, last, start, end = own.cells[0], own.cells[-1], theirs.cells[0], theirs.cells[-1]
    cells = [cell.removesuffix(".") for cell in (first, last, start, end, *theirs.cells[:9])]
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    lowest, highest, opening, closing, *early = map(int, cells)
    count = len(theirs.cells)
    counts_up = closing - opening == count - 1 and early == sorted(set(early))
    return counts_up and (opening == highest + 1 or (count > 1 and not lowest < opening <= highest))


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
    unlike: dict[tuple[Field, ...], int] = {}
    for mine, theirs in pairings:
        if len(mine) == len(theirs) and all(field in mine for field in ours):
            reading = tuple(theirs[mine.index(field)] for field in ours)
            count = sum(_is_unlike(table, *pair) for pair in zip(mine, theirs, strict=True))
            unlike[reading] = min(count, unlike.get(reading, count))
    best = [reading for reading in unlike if unlike[reading] == min(unlike.values())]
    return list(best[0]) if len(best) == 1 else None


def _is_unlike(table: InputTable, own: Field, theirs: Field) -> bool:
    if not theirs.sample:
        return False
    if not (own.holds_numbers and theirs.holds_numbers):
        return own.holds_numbers != theirs.holds_numbers
    return is_unlike(table, own, theirs.sample[0])
