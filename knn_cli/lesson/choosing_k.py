"""The lesson on choosing k: the test, its scores, and the best k row by row."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import cast

from knn_cli.columns import Value
from knn_cli.core.choosing import Neighbour
from knn_cli.core.dataset import target_of
from knn_cli.errors import setting
from knn_cli.experiments.splits import Folds, OneSplit, TestRows
from knn_cli.experiments.tuning import Evaluation, Tuning
from knn_cli.experiments.units import Ranges
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Block, Cell, Items, Paragraph, Step, Table, aside, strong
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE, in_words, reading
from knn_cli.lesson.explain.scaling import SCALE_THEM, drowning_out
from knn_cli.lesson.explain.voting import tally_text, totals_of, verdict_on
from knn_cli.lesson.figure import class_name
from knn_cli.lesson.scores import Scoreboard, by_class
from knn_cli.lesson.sheet import SMALL_TABLE, Detail, Sheet, outcome
from knn_cli.maths.exact import ZERO, square_root
from knn_cli.maths.expression import Expression, Formula, Numeral, Over, Root, Word, plus, squared
from knn_cli.maths.numerals import write_finely, write_float
from knn_cli.weightings import UNIFORM
from knn_cli.words import counted, listed, mention

MOST_MISTAKES = 5
MOST_WORKED = 1_000
MOST_VOTE_COLUMNS = 3


def tuning_lesson(
    tuning: Tuning, detail: Detail, notes: Sequence[str], lopsided: Ranges | None
) -> blocks.Lesson:
    board = Scoreboard(tuning, detail.digits, detail.rows)
    # The rows and classes that are looked into are those of the last test.
    last = Scoreboard(tuning.final, detail.digits) if tuning.final else board
    evaluation = last.evaluation
    known, at = evaluation.trial.known, f"at k = {evaluation.best_k:,}"
    steps = [Step("test", "The test", [Paragraph(_test(tuning)), reading(known, notes)])]
    if len(tuning.evaluation.scores) == 1:
        scores = [Step("scores", "The score", [*board.tables(), *map(Paragraph, board.meaning())])]
    else:
        chart = [board.chart()] if detail.plot else []
        scores = [
            Step("scores", f"The {board.measure} for each k", [*chart, *board.tables()]),
            Step("meaning", "What the scores say", [Items(board.meaning())]),
        ]
    if tuning.final:
        scores.append(Step("final", f"The final test, {at}", _final_test(last)))
        at = f"on the test set {at}"
    row_by_row = _row_by_row(last, detail, at)
    # A lone score is the sum of its rows, so they come first.
    steps += [*scores, *row_by_row] if scores[1:] else [*row_by_row, *scores]
    if evaluation.labels:
        content = by_class(evaluation.confusion, known) if evaluation.confusion else []
        content += _untested(evaluation)
        if not row_by_row:
            content += _mistakes_in_a_line(evaluation)
        steps += [Step("confusion", f"Class by class, {at}", content)] if content else []
    if lopsided:
        told = Paragraph(f"{drowning_out(lopsided)} Try scaling them:")
        steps.append(Step("units", "Units check", [told, blocks.Command(SCALE_THEM)]))
    return blocks.Lesson("Choosing k", [*steps, Step("answer", "", [_answer(board)])])


def _test(tuning: Tuning) -> str:
    trial, method = tuning.evaluation.trial, tuning.evaluation.method
    rows, tested = counted(len(trial.known), "row"), counted(len(trial.tested), "row")
    match tuning.split:
        case TestRows():
            test = f"Use the {rows} as the training set, and {tested} as the test set"
        case OneSplit(seed=seed):
            test = f"Pick {tested} at random (seed {seed}) as the test set, "
            test += f"and train on the other {len(trial.known):,}"
        case Folds(count, seed):
            test = f"Split the {rows} at random into {count} folds (seed {seed}). "
            test += "Test on each fold in turn, and train on the others"
        case _:
            test = f"Leave one out: test on each of the {rows} in turn, and train on the others"
    target = mention(target_of(trial.known).name)
    test += f". Predict {target}, and compare with the actual value. Method: {in_words(method)}."
    if method.is_scaled:
        test += " The scaling is worked out from the training rows only."
    if not (final := tuning.final):
        return test
    kept = counted(len(final.evaluation.trial.tested), "row")
    if isinstance(final.split, OneSplit):
        kept += f", picked at random (seed {final.split.seed}),"
    first = f"Put the test set of {kept} aside until k is chosen."
    return f"{first} The rest is the training set. {test}"


def _final_test(board: Scoreboard) -> list[Block]:
    trial = board.evaluation.trial
    told = (
        f"Now predict the {counted(len(trial.tested), 'test row')} from all {len(trial.known):,} "
        f"training rows. The score is {board.in_full(board.evaluation.best)}."
    )
    fair = "These rows had no part in choosing k, so this is the score to report."
    said = [board.leak_warning()] if board.tuning.copies else [fair, board.against_baseline()]
    return [Paragraph(told), Items(said)]


def _untested(evaluation: Evaluation) -> list[Block]:
    tested = set(evaluation.truths)
    names = [class_name(name) for at, name in enumerate(evaluation.labels) if at not in tested]
    if not names:
        return []
    who, them = ("Classes {} were", "them") if names[1:] else ("Class {} was", "it")
    why = f"No test row belongs to {them}, so we can't tell how well KNN finds {them}."
    return [Paragraph(f"{who.format(listed(names))} not tested. {why}")]


def _row_by_row(board: Scoreboard, detail: Detail, at: str) -> list[Step]:
    evaluation = board.evaluation
    if len(evaluation.trial.tested) <= min(detail.rows or SMALL_TABLE, MOST_WORKED):
        return [Step("held-out", f"Row by row, {at}", _by_hand(board, detail))]
    if evaluation.confusion and detail.rows is None:
        return []
    title = "The rows it gets wrong" if evaluation.labels else "The largest errors"
    return [Step("held-out", f"{title}, {at}", _mistakes(board, detail))]


def _by_hand(board: Scoreboard, detail: Detail) -> list[Block]:
    """The test as a hand calculation: each row's neighbours and prediction, then the error."""
    evaluation, tested = board.evaluation, board.evaluation.trial.tested
    sheets = [
        Sheet(evaluation.working_for(row.index), detail, row.name, row.target)
        for row in map(tested.row, range(len(tested)))
    ]
    # Distances give way where there is no room, unless the votes are worked out from them.
    with_distances = (True, False) if evaluation.method.weights == UNIFORM else (True,)
    in_columns = (True, False) if 0 < len(evaluation.labels) <= MOST_VOTE_COLUMNS else (False,)
    layouts = [partial(_table, sheets, *way) for way in product(with_distances, in_columns)]
    total = [board.formula()] if evaluation.labels else _mse(sheets, detail.digits)
    return [blocks.Choice(layouts), *_tie_notes(sheets), *total]


def _table(sheets: Sequence[Sheet], with_distances: bool, votes_in_columns: bool) -> list[Block]:
    rows = []
    for sheet in sheets:
        truth, names = _value(sheet, sheet.truth), _neighbours(sheet, with_distances)
        results = _results(sheet, votes_in_columns)
        rows.append([sheet.query_name, truth, names, *results.values()])
    neighbours = "Neighbours (distance)" if with_distances else "Neighbours"
    return [Table([sheet.dataset.name_header, "Actual", neighbours, *results], rows)]


def _results(sheet: Sheet, votes_in_columns: bool) -> dict[str | Expression, Cell]:
    """The cells of one row that come after its neighbours, by their headers."""
    working, digits = sheet.working, sheet.detail.digits
    if not sheet.dataset.classes:
        return {
            "Prediction": _value(sheet, working.decision.prediction),
            "Error": _value(sheet, _error(sheet)),
            squared(Word("Error")): _value(sheet, _error(sheet) ** 2),
        }
    judged = sheet.prediction, ": ", verdict_on(sheet)
    if not votes_in_columns:
        return {"Votes": tally_text(working, digits), "Prediction": judged}
    totals = totals_of(working, digits).items()
    votes = [(f"Votes {class_name(label)}", total.cell()) for label, total in totals]
    return dict([*votes, ("Prediction", judged)])


def _error(sheet: Sheet) -> Fraction:
    return cast(Fraction, sheet.working.decision.prediction) - cast(Fraction, sheet.truth)


def _value(sheet: Sheet, value: Value | None) -> Cell:
    if isinstance(value, Fraction):
        return write_finely(value, sheet.detail.digits).cell()
    return sheet.outcome(value)


def _neighbours(sheet: Sheet, with_distances: bool) -> str:
    def named(neighbour: Neighbour) -> str:
        distance = f" ({sheet.distance(neighbour).marked})" if with_distances else ""
        return neighbour.row.name + distance

    neighbours = sheet.working.neighbours
    shown = neighbours[:SMALL_TABLE]
    names = [named(neighbour) for neighbour in shown if neighbour.share == 1]
    if sharing := [named(neighbour) for neighbour in shown if neighbour.share != 1]:
        names.append(f"[{', '.join(sharing)}]")
    if more := len(neighbours) - len(shown):
        names.append(f"and {more:,} more")
    return ", ".join(names)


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


def _tie_notes(sheets: Sequence[Sheet]) -> list[Paragraph]:
    workings, notes = [sheet.working for sheet in sheets], []
    if any(working.has_shared_places for working in workings):
        notes.append("Rows in [ ] are equally far away, so they share the remaining places.")
    elif any(working.decision.distance_tie for working in workings):
        notes.append(f"In a distance tie, {TIE_RULES[workings[0].method.ties]}.")
    if any(working.decision.vote_tie for working in workings):
        notes.append(TIED_VOTE_RULE)
    return aside(*notes)


def _mistakes(board: Scoreboard, detail: Detail) -> list[Block]:
    evaluation, tested = board.evaluation, board.evaluation.trial.tested
    if not (wrong := evaluation.mistakes(detail.rows or MOST_MISTAKES)):
        return [Paragraph("None: every row is predicted exactly.")]

    def cell(value: float) -> Cell:
        if evaluation.labels:
            return outcome(evaluation.trial.known, evaluation.labels[int(value)], detail.digits)
        return write_float(value, detail.digits).cell()

    truths, guesses = evaluation.truths, evaluation.predictions
    rows = [[tested.name(index), cell(truths[index]), cell(guesses[index])] for index in wrong]
    table = Table([tested.name_header, "Actual", "Prediction"], rows)
    if not evaluation.labels:
        return [table, board.formula()]
    more = evaluation.best.wrong - len(wrong)
    return [table, *aside(f"... and {counted(more, 'more row')}." if more else "")]


def _mistakes_in_a_line(evaluation: Evaluation) -> list[Block]:
    names = [*map(evaluation.trial.tested.name, evaluation.mistakes(MOST_MISTAKES))]
    if more := evaluation.best.wrong - len(names):
        names.append(f"{more:,} more ({setting('rows', 'all')} shows them)")
    return [Paragraph(f"Wrong: {listed(names)}.")] if names else []


def _answer(board: Scoreboard) -> Answer:
    evaluation = board.evaluation
    k, score = f"{evaluation.best_k:,}", board.in_full(evaluation.best)
    if final := board.tuning.final:
        rows = "rows it was trained on" if final.hides_nothing else "the test set"
        score = f"{board.in_full(final.evaluation.best)} on {rows}"
    elif board.tuning.hides_nothing:
        return Answer(f"Training score at k = {k}", strong(score))
    if len(evaluation.scores) == 1:
        return Answer(f"Score at k = {k}", strong(score))
    return Answer("Best k", strong(k), f", with {score}")
