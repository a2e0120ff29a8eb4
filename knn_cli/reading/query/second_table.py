"""A second table, read against the first: queries to answer, or rows to test on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from knn_cli.columns import NumberColumn, pick
from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Field
from knn_cli.reading.cells.labels import label_key
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.cells.table import InputTable, split_table
from knn_cli.reading.known_rows import Problem, Selection, build_problem, read_like
from knn_cli.reading.problem import with_tried_fixes
from knn_cli.reading.query.own_rows import own_problems
from knn_cli.reading.query.typed import query_notes
from knn_cli.reading.roles.clues import (
    Clues,
    counts_rows,
    is_far_outside,
    is_id,
    is_unlike,
    misfits,
)
from knn_cli.reading.roles.names import bare_name, columns_called, did_you_mean, resembles
from knn_cli.reading.roles.readings import Roles, find_roles
from knn_cli.reading.settings import ReadingOptions
from knn_cli.reading.source import SheetError, read_text
from knn_cli.words import counted, listed


@frozen_by_identity
class SecondTable:
    """`dataset` holds only the `complete` rows, which are given as indexes among all the rows."""

    table: InputTable
    header: list[str]
    dataset: Dataset
    complete: Sequence[int]
    notes: tuple[str, ...]


def read_queries(table: InputTable, source: str | InputTable) -> tuple[Problem, SecondTable]:
    """The known rows, with the features that the queries choose, and the queries."""
    with _about(source):
        other = _read_beside(table, source, every_row=True)

    def read(table: InputTable, _: str | None) -> tuple[Problem, SecondTable]:
        problem = build_problem(_roles_for(Clues(table, needs_target=True), other))
        return problem, _read_against(problem, other, source, is_test=False)

    return with_tried_fixes(read, table, lambda found: _misfits(*found))


def _misfits(problem: Problem, queries: SecondTable) -> int:
    """The features in which every query is far out."""
    return sum(
        all(is_far_outside(model, end) for end in column.range)
        for model, column in zip(problem.dataset.features, queries.dataset.features, strict=True)
        if isinstance(model, NumberColumn) and isinstance(column, NumberColumn) and len(column)
    )


def read_test(table: InputTable, source: str | InputTable) -> tuple[Problem, SecondTable]:
    """The training set, and the rows to test on, which have the same features and target."""
    with _about(source):
        other = _read_beside(table, source, every_row=False)

    def read(table: InputTable, _: str | None) -> Problem:
        return own_problems(_usual_roles(Clues(table, needs_target=True), other), most=0)[0]

    problem = with_tried_fixes(read, table, lambda found: len(query_notes(found)))
    return problem, _read_against(problem, other, source, is_test=True)


def _read_against(
    problem: Problem, other: InputTable, source: str | InputTable, *, is_test: bool
) -> SecondTable:
    """A test set must have the target too. Queries needn't, and each one keeps its place."""
    table, roles, count = problem.table, problem.roles, len(problem.roles.features)
    other = _under_options_of(problem, other, every_row=not is_test)
    ours = [*roles.features, roles.target] if is_test and roles.target else roles.features
    with _about(source):
        theirs, notes = _match_columns(table, ours, roles.target, other)
        selection = Selection(other, theirs[:count], theirs[-1] if is_test else None)
        if is_test:
            selection.check_not_empty()
        columns = read_like(problem, selection)
    names = _counterpart(table, other, roles.names) if is_test and roles.names else None
    dataset = Dataset(
        tuple(columns[:count]),
        columns[-1] if is_test else None,
        selection.row_numbers,
        pick(names.cells, selection.rows) if names else None,
        problem.dataset.name_header,
    )
    name_of = {field: known.name for field, known in zip(theirs, ours, strict=True)}
    header = [name_of.get(f, f.name) if f.header is None else f.header for f in other.fields]
    place = "In the test set" if is_test else "In the queries"
    said = tuple(f"{place}: {note}" for note in other.notes + notes + selection.notes)
    return SecondTable(other, header, dataset, selection.rows, said)


@contextmanager
def _about(source: str | InputTable) -> Iterator[None]:
    """With two tables in play, an error must say which one it means."""
    try:
        yield
    except InputError as error:
        name = source.name if isinstance(source, InputTable) else source
        name = "the input" if name == "-" else name
        message = error.message if name in error.message else f"In {name}: {error.message}"
        raise InputError(message, *error.fixes) from None


def _under_options_of(problem: Problem, other: InputTable, every_row: bool) -> InputTable:
    """Where its own numbers leave the decimal mark open, the first table's settles it."""
    table, given = problem.table, problem.table.options
    if problem.diet is Diet.DISTANCES and len(problem.roles.features) == 1:
        raise InputError(
            "One column holds the distances from one query, so there can be no table of others. "
            "Give a matrix of distances, or the rows' features."
        )
    decimal = given.decimal
    is_shown = table.marks_shown == {DecimalMark.POINT} or table.groups_with_points
    if decimal is None and is_shown and not other.marks_shown:
        decimal = next(iter(table.marks_shown))
    keep_gaps = given.keeps_gaps and problem.diet is not Diet.DISTANCES
    options = ReadingOptions(decimal=decimal, exact_labels=given.exact_labels, keep_gaps=keep_gaps)
    return replace(other, options=replace(options, every_row=every_row))


def _read_beside(table: InputTable, source: str | InputTable, every_row: bool) -> InputTable:
    """Options about characters hold for both files; those about columns are the first file's."""
    if isinstance(source, InputTable):
        return source
    given = table.options
    options = ReadingOptions(
        decimal=given.decimal,
        encoding=given.encoding,
        exact_labels=given.exact_labels,
        every_row=every_row,
    )
    try:
        text = read_text(source, options)
    except SheetError:
        raise InputError(
            f"{source} has several tables, and {setting('sheet')} is for the training set. "
            "Save the sheet you need as a file of its own."
        ) from None
    headless = replace(options, header=False)
    try:
        other = split_table(text, options)
    except InputError:
        # One line of words is a header with no rows, unless the words are this table's values.
        with suppress(InputError):
            other = split_table(text, headless)
            if _holds_values_of(table, [field.cells[0] for field in other.fields]):
                return other
        raise
    is_named = any(_counterpart(table, other, field) for field in table.fields)
    if other.has_header and not is_named and _holds_values_of(table, other.names):
        return split_table(text, headless)
    return other


def _holds_values_of(table: InputTable, cells: Sequence[str]) -> bool:
    texts = (cell for field in table.fields if not field.holds_numbers for cell in field.sample)
    labels = set(map(label_key, set(texts)))
    return any(not isinstance(key, str) or key in labels for key in map(label_key, cells))


def _counterpart(table: InputTable, other: InputTable, field: Field) -> Field | None:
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


# The reading that it fits


def _roles_for(plain: Clues, queries: InputTable) -> Roles:
    """A file of queries picks the features as a typed query does: by name, or by fitting them.

    `plain` are the table's clues without a query.
    """
    if plain.stated_features:
        return find_roles(plain)
    found = ((f, _counterpart(plain.table, queries, f)) for f in [*plain.usable, *plain.codes])
    matches = {known: theirs for known, theirs in found if theirs}
    has_headers = any(field not in plain.naming for field in matches)
    roles = _by_headers(plain, queries, matches) if has_headers else _by_values(plain, queries)
    return roles or _usual_roles(plain, queries)


def _usual_roles(plain: Clues, other: InputTable) -> Roles:
    """The table's own, plus any column of 1, 2, 3... that the other shows to be a feature."""
    table, roles = plain.table, find_roles(plain)
    counts = [f for f in plain.codes if f is not roles.target and counts_rows(table, f)]
    if plain.stated_features or not counts:
        return roles
    shared = [(field, theirs) for field in counts if (theirs := _counterpart(table, other, field))]
    measured = [field for field, theirs in shared if _is_measured(plain, field, theirs, None)]
    if not measured:
        return roles
    features = sorted([*roles.features, *measured])
    return roles._replace(features=features, names=plain.row_names(roles.target, features))


def _roles_if_clear(clues: Clues) -> Roles | None:
    with suppress(InputError):
        return find_roles(clues)
    return None


def _by_values(plain: Clues, queries: InputTable) -> Roles | None:
    """The first query stands for them all."""
    table, first = plain.table, queries.fields[0]
    is_numbered = table.fields[0] in plain.ids and _numbers_queries(table.fields[0], first)
    for fields in (_without_ids(queries), queries.fields):
        values = [next(iter(f.sample), "0") for f in fields if not (is_numbered and f is first)]
        roles = _roles_if_clear(replace(plain, values=values))
        if roles is None or (count := misfits(table, roles.features, values)) is None:
            continue
        # A new name among the queries is the query's own name, and no value to measure with.
        if not (count and any(field in plain.naming for field in roles.features)):
            return roles
    return None


def _by_headers(plain: Clues, queries: InputTable, matches: dict[Field, Field]) -> Roles | None:
    usual = _roles_if_clear(plain)
    lacks_feature = usual is not None and any(field not in matches for field in usual.features)
    has_answers = (
        usual and usual.target in matches and not (usual.target_is_guess and lacks_feature)
    )
    codes = [f for f in plain.codes if f in matches and _is_measured(plain, f, matches[f], usual)]
    strangers = set(_without_ids(queries)) - set(matches.values())
    # A misspelt header must be reported, not taken as a wish to drop that feature.
    if usual and (has_answers or (lacks_feature and any(f.holds_numbers for f in strangers))):
        return _roles_if_clear(replace(plain, named=[*usual.features, *codes])) if codes else None
    shared = [
        f for f in plain.usable if f in matches and not _is_name_or_note(plain, f, matches[f])
    ]
    roles = _roles_if_clear(replace(plain, named=[*shared, *codes]))
    # Queries that come with their classes would leave a last column of names to be predicted.
    last = roles.target if roles and not usual else None
    return None if last and (last.heading.means_row or last.heading.means_remarks) else roles


def _is_name_or_note(plain: Clues, known: Field, theirs: Field) -> bool:
    """Notes aren't measured, nor is text that differs in every row, unless the queries share it."""
    if known not in plain.naming:
        return known.holds_notes
    return plain.holds_names(known) or plain.naming == [known] or _are_all_new(known, theirs)


def _are_all_new(known: Field, theirs: Field) -> bool:
    return not any(cell in known.cells.text_counts for cell in theirs.sample)


def _is_measured(plain: Clues, known: Field, theirs: Field, usual: Roles | None) -> bool:
    """Whether a count or a code that the queries have too is a feature, by what they put in it."""
    table, is_count = plain.table, counts_rows(plain.table, known)
    is_serial = _numbers_queries(known, theirs) or (is_count and _runs_on(known, theirs))
    if is_serial or not theirs.sample:
        return False
    is_new_count = is_count and theirs.sample != known.sample[:1]
    if not known.is_nearly_unique or is_new_count or known.heading.means_amount:
        return theirs.holds_numbers == known.holds_numbers
    is_same_list = len(theirs.sample) > 1 and theirs.sample == known.sample
    if usual is None or is_same_list or (known.heading.means_id and _are_all_new(known, theirs)):
        return False
    features = sorted([known, *usual.features])
    raise InputError(
        f"{known} looks like an id, but the queries have it too. If it is a feature, say so "
        f"with {setting('features')}; if it only names the rows, use {setting('id')}.",
        {"features": table.option_for(*features)},
        {"id": table.option_for(known)},
    )


def _numbers_queries(known: Field, theirs: Field) -> bool:
    """The queries are numbered on from the last known row, or from the start again."""
    cells = [known.cells[0], known.cells[-1], theirs.cells[-1], *theirs.cells[:9]]
    if not (numbers := _serials(known, cells)):
        return False
    first, last, end, *early = numbers
    start, count = early[0], len(theirs.cells)
    counts_up = end - start == count - 1 and early == sorted(set(early))
    return counts_up and (start == last + 1 or (count > 1 and not first < start <= last))


def _runs_on(known: Field, theirs: Field) -> bool:
    """A count that goes on past the last known row, even if rows were deleted or moved."""
    serials = _serials(known, [known.cells[-1], *theirs.sample])
    if len(serials) < 2:
        return False
    last, *numbers = serials
    are_new = min(numbers) > last and len(set(numbers)) == len(numbers)
    # Queries at 13, 15 and 17 are new too, but a serial number skips few of its values.
    return are_new and len(numbers) >= 0.75 * (max(numbers) - last)


def _serials(known: Field, cells: list[str]) -> list[int]:
    """The cells as serial numbers, or none if they or the known column's header rule that out."""
    texts = [cell.removesuffix(".") for cell in cells]
    are_whole = all(text.isdecimal() and len(text) < 20 for text in texts)
    return [int(text) for text in texts] if are_whole and not known.heading.means_amount else []


def _without_ids(table: InputTable) -> list[Field]:
    return [field for field in table.fields if not is_id(field)]


# Which of its columns stands for which known one


def _match_columns(
    table: InputTable, ours: list[Field], target: Field | None, other: InputTable
) -> tuple[list[Field], list[str]]:
    """The other table's column for each of `ours`: by header, or else by position."""
    by_name = [_counterpart(table, other, field) for field in ours]
    found = [field for field in by_name if field]
    if len(set(found)) == len(ours):
        return found, []
    needed = listed(ours, most=12)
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
    for known, field in zip(ours, theirs, strict=True):
        _check_not_misplaced(table, known, field)
    return theirs, [f"The columns are taken by position, as {needed}."] if other.has_header else []


def _check_not_misplaced(table: InputTable, known: Field, field: Field) -> None:
    if not (field.header and table.has_header) or resembles(field.name, known.name):
        return
    for other in table.fields:
        if resembles(field.name, other.name):
            raise InputError(
                f"{field} is where the training set has {known}, but its header is more "
                f"like {other}. Give the columns the same headers in both tables."
            )


def _by_position(
    table: InputTable, ours: list[Field], target: Field | None, other: InputTable
) -> list[Field] | None:
    """The other table may repeat the whole table or the used columns, with or without the target.

    Where several of these have its number of columns, the one that its values fit best is taken.
    """
    used = sorted(ours) if target in ours else ours
    answered = sorted({*ours, target or ours[0]})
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


def _is_unlike(table: InputTable, known: Field, theirs: Field) -> bool:
    if not theirs.sample:
        return False
    if not (known.holds_numbers and theirs.holds_numbers):
        return known.holds_numbers != theirs.holds_numbers
    return is_unlike(table, known, theirs.sample[0])
