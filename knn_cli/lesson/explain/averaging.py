"""The step that averages, for regression."""

from fractions import Fraction
from operator import mul, truediv
from typing import cast

from knn_cli.columns import NumberColumn
from knn_cli.core.method import Weights
from knn_cli.lesson.blocks import (
    Formula,
    Paragraph,
    Spoiler,
    Step,
)
from knn_cli.lesson.explain.weighing import weights_table
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.numerals import (
    Numeral,
    as_share,
    in_column,
    sign_of,
    write_finely,
    write_operands,
)


def mean_step(sheet: Sheet, target: NumberColumn) -> Step:
    working = sheet.working
    weighted = working.method.weights is not Weights.UNIFORM
    intro = f"{target.name} is a number, so the neighbours don't vote: we take their mean."
    blocks = [Paragraph(intro), *weights_table(sheet), Spoiler([_mean(sheet, target)])]
    return Step("vote", "Weighted average" if weighted else "Average", blocks)


def _mean(sheet: Sheet, target: NumberColumn) -> Formula:
    working, shown, digits = sheet.working, sheet.neighbours, sheet.detail.digits
    targets = [target[neighbour.row.index] for neighbour in shown]
    votes = [neighbour.vote for neighbour in shown]
    total, divided_by = write_operands([working.weighted_sum, working.votes_cast], truediv, digits)
    more = ["..."] * (len(shown) < len(working.neighbours))
    if working.method.weights is Weights.UNIFORM:
        weights, divisor = [Numeral(as_share(vote)) for vote in votes], divided_by.text
    else:
        weights = write_operands(
            votes, lambda *ws: Fraction(sum(map(mul, ws, targets)), sum(ws)), digits
        )
        divisor = f"({' + '.join([weight.text for weight in weights] + more)})"
    values = (in_column(target, neighbour.row.index).bracketed for neighbour in shown)
    terms = [
        f"{w.text} × " * (w.text != "1") + value for w, value in zip(weights, values, strict=True)
    ]
    result = write_finely(cast(Fraction, working.decision.prediction), digits)
    return Formula(
        "mean",
        [
            f"{sign_of(weights)} ({' + '.join(terms + more)}) / {divisor}",
            f"{sign_of([total, divided_by])} {total.text} / {divided_by.text}",
            f"{result.sign} {result.text}",
        ],
    )
