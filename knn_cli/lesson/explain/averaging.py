"""The step that averages, for regression."""

from fractions import Fraction
from operator import mul, truediv

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import target_of
from knn_cli.lesson.blocks import Formula, Paragraph, Spoiler, Step
from knn_cli.lesson.explain.weighing import NEXT_TO_NOTHING, weights_table
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import DOTS, UNITY, Expression, Numeral, Over, Word, plus, times
from knn_cli.maths.numerals import as_share, in_column, write_finely, write_operands
from knn_cli.weightings import UNIFORM, VANISHED


def mean_step(sheet: Sheet, target: NumberColumn) -> Step:
    intro = f"{target.name} is a number, so the neighbours don't vote: we take their mean."
    blocks = [Paragraph(intro), *weights_table(sheet), Spoiler([mean_formula(sheet)])]
    title = "Average" if sheet.working.method.weights == UNIFORM else "Weighted average"
    return Step("vote", title, blocks)


def mean_formula(sheet: Sheet) -> Formula:
    target = target_of(sheet.dataset)
    working, shown, digits = sheet.working, sheet.neighbours, sheet.detail.digits
    targets = [Fraction(target[neighbour.row.index]) for neighbour in shown]
    votes = [neighbour.vote for neighbour in shown]
    total, divided_by = write_operands([working.weighted_sum, working.votes_cast], truediv, digits)
    more = [DOTS] if len(shown) < len(working.neighbours) else []
    divisor: Expression = divided_by
    if working.method.weights == UNIFORM:
        weights = [Numeral(as_share(vote)) for vote in votes]
    else:
        weights = write_operands(
            votes, lambda *ws: Fraction(sum(map(mul, ws, targets)), sum(ws)), digits
        )
        weights = [
            NEXT_TO_NOTHING if vote < VANISHED else weight
            for vote, weight in zip(votes, weights, strict=True)
        ]
        divisor = plus([*weights, *more])
    values = (in_column(target, neighbour.row.index) for neighbour in shown)
    terms = [
        value if weight == UNITY else times(weight, value)
        for weight, value in zip(weights, values, strict=True)
    ]
    result = write_finely(working.weighted_sum / working.votes_cast, digits)
    summed = Over(plus([*terms, *more]), divisor)
    steps: list[Expression] = [summed, Over(total, divided_by), result]
    return Formula(Word("mean"), list(dict.fromkeys(steps)))
