"""Tables that hold the distances already: in one column, or in a column for each row."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

from knn_cli.columns import NumberColumn, as_list
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import ZERO
from knn_cli.metrics.diet import Diet
from knn_cli.reading.cells.fields import Cells, Field
from knn_cli.reading.cells.labels import is_gap, label_key
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.settings import MOST_COLUMNS
from knn_cli.words import counted, listed

# Programs that work in binary write matrices whose halves differ in the last digits.
_AGREEING_DIGITS = 12
# Their diagonals can be out by more, since a square root halves the digits that are right.
_NOISE = Fraction(1, 10**7)
_TURN_ROUND = "Turn each into a distance, such as 1 minus the similarity."


class Matrix(NamedTuple):
    """`columns` has each row's own column, in the order of the rows. A query may have none."""

    names: Field | None
    columns: dict[int, Field]


def find_matrix(table: InputTable) -> Matrix | None:
    """Unasked, only headers that are the rows' names and a diagonal of zeros prove a matrix."""
    options = table.options
    is_asked = options.diet is Diet.DISTANCES
    is_open = is_asked or options.diet is Diet.NUMBERS
    if not is_open or options.features is not None or len(table) > 2 * MOST_COLUMNS:
        return None
    matrix = _by_name(table) or (_by_position(table) if is_asked else None)
    if matrix is None:
        return None
    diagonal = {row: _on_diagonal(field, row) for row, field in matrix.columns.items()}
    if set(diagonal.values()) == {1}:
        raise InputError(
            "The matrix has 1 all down its diagonal, so it holds similarities and not distances. "
            + _TURN_ROUND
        )
    odd = [row for row, value in diagonal.items() if value != 0]
    if 2 * len(odd) >= len(diagonal) and not is_asked:
        return None
    if odd:
        field = matrix.columns[odd[0]]
        raise InputError(
            f"{field.place(odd[0])}: a row's distance from itself must be 0, "
            f"not {quote(field.cells[odd[0]])}."
        )
    _check_square(table, matrix)
    return matrix


def _on_diagonal(field: Field, row: int) -> Fraction | None:
    """The cell's number, less the noise that arithmetic in floats leaves on a 0 or a 1."""
    value = ZERO if is_gap(field.cells[row]) else read_number(field.cells[row])
    if value is None or value.denominator == 1:
        return value
    largest = max(abs(read_number(cell) or ZERO) for cell in field.sample[:20])
    return Fraction(round(value)) if abs(value - round(value)) <= _NOISE * largest else value


def _by_name(table: InputTable) -> Matrix | None:
    if not table.has_header or 2 * len(table.fields) < len(table):
        return None
    names = table.fields[0] if table.options.id is None else table.find(table.options.id)
    others = [field for field in table.fields if field is not names]
    # Capitals may be all that tells two rows apart, so an exact header comes first.
    called = {label_key(f.name): f for f in others} | {f.name: f for f in others}
    found = (called.get(name) or called.get(label_key(name)) for name in names.cells)
    columns = {row: field for row, field in enumerate(found) if field}
    is_most = len(columns) > max(1, len(table) / 2)
    are_distinct = len(set(columns.values())) == len(columns)
    return Matrix(names, columns) if is_most and are_distinct else None


def _by_position(table: InputTable) -> Matrix | None:
    """As many number columns side by side as there are rows, with one value down the diagonal."""
    size, fields = len(table), table.fields
    for start in range(min(3, len(fields) - size + 1) if size > 1 else 0):
        square = fields[start : start + size]
        diagonal = {_on_diagonal(field, row) for row, field in enumerate(square)}
        if diagonal in ({0}, {1}):
            names = fields[0] if start and fields[0].is_nearly_unique else None
            if names is None and table.has_header:
                names = Field(-1, "Row", "", Cells([f.name for f in square]), fields[0].lines)
            return Matrix(names, dict(enumerate(square)))
    return None


def _check_square(table: InputTable, matrix: Matrix) -> None:
    """A row with no column of its own must be a query, with its target still to be found."""
    square = set(matrix.columns.values())
    others = [field for field in table.fields if field not in square]
    unanswered = set().union(*(table.gaps(field) for field in others))
    for row in range(len(table)):
        if matrix.names and row not in matrix.columns and row not in unanswered:
            raise InputError(
                f"The table is a matrix of distances, but {quote(matrix.names.cells[row])}, on "
                f"{table.lines_of([row])}, has no column. Give each row a column with its name."
            )


def matrix_columns(table: InputTable, matrix: Matrix) -> list[NumberColumn]:
    """With a triangle mirrored, and a gap where a row meets its own column."""
    read = [table.numbers(field) for field in matrix.columns.values()]
    # Noise on the diagonal must not lengthen all the other numbers.
    written = zip(matrix.columns, (as_list(column.places) for column in read), strict=True)
    places = max(max([0, *counts[:own], *counts[own + 1 :]]) for own, counts in written)
    steps = {row: _in_steps(c, places) for row, c in zip(matrix.columns, read, strict=True)}
    _blank_a_triangle_of_zeros(steps)
    for own, field in matrix.columns.items():
        for row in range(len(table)):
            if row != own:
                _settle_cell(steps, field, row, own)
    return [
        NumberColumn(
            field.name,
            [step or 0 for step in steps[own]],
            [places] * len(table),
            [row != own for row in range(len(table))],
        )
        for own, field in matrix.columns.items()
    ]


def _in_steps(column: NumberColumn, places: int) -> list[int | None]:
    up, down = 10**places, 10**column.most_places
    filled = [True] * len(column) if column.filled is None else as_list(column.filled)
    pairs = zip(as_list(column.steps), filled, strict=True)
    return [step * up // down if is_filled else None for step, is_filled in pairs]


def _blank_a_triangle_of_zeros(steps: dict[int, list[int | None]]) -> None:
    """Some programs pad the unused half with zeros."""
    rows = list(steps)
    for order in (rows, rows[::-1]):
        if len(rows) > 2 and all(steps[own][row] == 0 for row, own in combinations(order, 2)):
            for row, own in combinations(order, 2):
                steps[own][row] = None
            return


def _settle_cell(steps: dict[int, list[int | None]], field: Field, row: int, own: int) -> None:
    here, mirror = steps[own][row], steps[row][own] if row in steps else None
    if here is not None and here < 0:
        raise negative_distance(field.place(row), field.cells[row])
    if mirror is None:
        if here is None:
            raise InputError(
                f"{field.place(row)}: the distance is missing. "
                "Fill in the whole matrix, or the whole of one triangle."
            )
    elif here is None or abs(here - mirror) * 10**_AGREEING_DIGITS <= here:
        steps[own][row] = mirror
    elif mirror >= 0:
        raise InputError(
            f"The matrix is not symmetric. {field.place(row)} has {quote(field.cells[row])}, and "
            f"line {field.lines[own]} has another distance for the same two rows. Make them agree."
        )


def negative_distance(place: str, text: str) -> InputError:
    return InputError(f"{place}: {quote(text)} is negative, and a distance never is.")


def columns_named_like_distance(table: InputTable) -> list[Field]:
    return [f for f in table.fields if f.holds_numbers and f.heading.means_distance]


def check_one_column(table: InputTable, features: Sequence[Field]) -> None:
    """Without a matrix, the one feature holds each row's distance from the query."""
    if len(features) > 1:
        raise InputError(
            f"{setting('metric', 'given')} needs one column of distances, or a square matrix with "
            f"0 down its diagonal. This table has {counted(len(table), 'row')}, and the columns "
            f"{listed(features)}. "
            f"Choose one with {setting('features')}.",
            *({"features": table.option_for(field)} for field in features[:4]),
        )
    (field,) = features
    if not field.holds_numbers:
        raise InputError(f"{field} holds text, so it can't be the distances.")
    if field.heading.means_similarity:
        raise InputError(f"{field} holds similarities, and not distances. {_TURN_ROUND}")
    check_not_negative(table, field)


def check_not_negative(table: InputTable, field: Field) -> None:
    column = table.numbers(field)
    if column.range[0] < 0:
        row = next(row for row in range(len(column)) if column.digits[row] < 0)
        raise negative_distance(field.place(row), field.cells[row])
