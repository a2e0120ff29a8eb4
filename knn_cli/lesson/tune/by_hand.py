"""The test as a hand calculation: each row's neighbours and prediction, and then the error."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import cast

from knn_cli.columns import Value
from knn_cli.core.choosing import Neighbour
from knn_cli.experiments.evaluation import Evaluation
from knn_cli.lesson.blocks import Block, Cell, Choice, Formula, Paragraph, Table, quiet
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE
from knn_cli.lesson.explain.voting import tally_text, totals_of, verdict_on
from knn_cli.lesson.pictures.plane import class_name
from knn_cli.lesson.sheet import SMALL_TABLE, Detail, Sheet, outcome
from knn_cli.lesson.tune.scores import as_fraction, as_percentage
from knn_cli.maths.exact import ZERO, square_root
from knn_cli.maths.expression import Expression, Numeral, Over, Root, Word, plus, squared
from knn_cli.maths.numerals import write_finely
from knn_cli.weightings import UNIFORM

MOST_VOTE_COLUMNS = 3

# The cells of one row that come after its neighbours, by their headers.
Results = Callable[[Sheet], dict[str | Expression, Cell]]


def by_hand(evaluation: Evaluation, detail: Detail) -> list[Block]:
    tested = evaluation.trial.tested
    sheets = [
        Sheet(evaluation.working_for(row.index), detail, row.name, row.target)
        for row in map(tested.row, range(len(tested)))
    ]
    results: list[Results] = [_mean]
    if evaluation.labels:
        few = len(evaluation.labels) <= MOST_VOTE_COLUMNS
        results = [_column_a_class, _tally] if few else [_tally]
    # Distances give way where there is no room, unless the votes are worked out from them.
    distances = (True, False) if evaluation.method.weights == UNIFORM else (True,)
    layouts = [partial(_table, sheets, one, shown) for shown in distances for one in results]
    total = _error_rate(evaluation) if evaluation.labels else _mse(sheets, detail.digits)
    return [Choice(layouts), *_tie_notes(sheets), *total]


def _table(sheets: Sequence[Sheet], results: Results, with_distances: bool) -> list[Block]:
    rows = [
        [
            one.query_name,
            _value(one, one.truth),
            _neighbours(one, with_distances),
            *results(one).values(),
        ]
        for one in sheets
    ]
    neighbours = "Neighbours (distance)" if with_distances else "Neighbours"
    return [Table([sheets[0].dataset.name_header, "Truth", neighbours, *results(sheets[0])], rows)]


def _value(sheet: Sheet, value: Value | None) -> Cell:
    if isinstance(value, Fraction):
        return write_finely(value, sheet.detail.digits).cell()
    return outcome(sheet.dataset, str(value), sheet.detail.digits)


def _neighbours(sheet: Sheet, with_distances: bool) -> str:
    def named(one: Neighbour) -> str:
        return f"{one.row.name} ({sheet.distance(one).marked})" if with_distances else one.row.name

    neighbours = sheet.working.neighbours
    shown = neighbours[:SMALL_TABLE]
    names = [named(one) for one in shown if one.share == 1]
    if sharing := [named(one) for one in shown if one.share != 1]:
        names.append(f"[{', '.join(sharing)}]")
    if more := len(neighbours) - len(shown):
        names.append(f"and {more:,} more")
    return ", ".join(names)


def _column_a_class(sheet: Sheet) -> dict[str | Expression, Cell]:
    totals = totals_of(sheet.working, sheet.detail.digits)
    votes: dict[str | Expression, Cell] = {
        f"Votes {class_name(label)}": total.cell() for label, total in totals.items()
    }
    return votes | {"Prediction": _verdict(sheet)}


def _tally(sheet: Sheet) -> dict[str | Expression, Cell]:
    return {"Votes": tally_text(sheet.working, sheet.detail.digits), "Prediction": _verdict(sheet)}


def _verdict(sheet: Sheet) -> Cell:
    prediction = outcome(sheet.dataset, str(sheet.working.decision.prediction), sheet.detail.digits)
    return prediction, ": ", verdict_on(sheet)


def _mean(sheet: Sheet) -> dict[str | Expression, Cell]:
    error = _error(sheet)
    return {
        "Prediction": _value(sheet, sheet.working.decision.prediction),
        "Error": _value(sheet, error),
        squared(Word("Error")): _value(sheet, error * error),
    }


def _error(sheet: Sheet) -> Fraction:
    return cast(Fraction, sheet.working.decision.prediction) - cast(Fraction, sheet.truth)


def _error_rate(evaluation: Evaluation) -> list[Formula]:
    wrong, rows = evaluation.best.wrong, evaluation.best.rows
    rule = Over(Word("wrong"), Word("tested"), small=True)
    steps: list[Expression] = [rule, as_fraction(wrong, rows), as_percentage(Fraction(wrong, rows))]
    return [Formula(Word("error"), steps)]


def _mse(sheets: Sequence[Sheet], digits: int) -> list[Formula]:
    write, count = partial(write_finely, digits=digits), Numeral(str(len(sheets)))
    squares = [error * error for error in map(_error, sheets)]
    total = sum(squares, ZERO)
    mse = total / len(squares)
    steps: list[Expression] = [Over(write(total), count), write(mse)]
    if 1 < len(squares) <= SMALL_TABLE:
        steps.insert(0, Over(plus(map(write, squares)), count))
    root = Formula(Word("RMSE"), [Root(Word("MSE")), write(square_root(mse))])
    return [Formula(Word("MSE"), steps), root]


def _tie_notes(sheets: Sequence[Sheet]) -> list[Block]:
    workings, notes = [sheet.working for sheet in sheets], []
    if any(working.has_shared_places for working in workings):
        notes.append("Rows in [ ] are equally far away, and share the places that are left.")
    elif any(working.decision.distance_tie for working in workings):
        notes.append(f"In a tie for the last place, {TIE_RULES[workings[0].method.ties]}.")
    if any(working.decision.vote_tie for working in workings):
        notes.append(TIED_VOTE_RULE)
    return [Paragraph(quiet(" ".join(notes)))] if notes else []
