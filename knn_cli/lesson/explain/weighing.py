"""How much each neighbour counts, when nearer rows count for more."""

from fractions import Fraction

from knn_cli.core.method import Weights
from knn_cli.core.working import Neighbour
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Number,
    Paragraph,
    Table,
)
from knn_cli.lesson.choices import WEIGHT_FORMULAS
from knn_cli.lesson.explain.neighbours import more_neighbours
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.numerals import (
    Numeral,
    as_share,
    sign_of,
    write_finely,
    write_operands,
)


def write_vote(sheet: Sheet, vote: Fraction) -> Numeral:
    if sheet.working.method.weights is Weights.UNIFORM:
        return Numeral(as_share(vote))
    return write_finely(vote, sheet.detail.digits)


def weights_table(sheet: Sheet) -> list[Block]:
    weights = sheet.working.method.weights
    if weights is Weights.UNIFORM or sheet.working.has_exact_match:
        return []
    shared = sheet.working.has_shared_places

    def cells(one: Neighbour) -> list[Cell]:
        (distance,) = write_operands(
            [one.measurement.distance], lambda d: 1 / d**weights.exponent, sheet.detail.digits
        )
        weight = write_vote(sheet, one.weight)
        division = WEIGHT_FORMULAS[weights].replace("d", distance.text)
        return [
            one.row.name,
            *sheet.target_cell(one.row),
            Number(weight.text, f"{division} {sign_of([distance, weight])}"),
            *[write_vote(sheet, one.vote).cell(f"× {one.share}")] * shared,
        ]

    headers = ["Neighbour", *sheet.target_header, "Weight", *["Times its share"] * shared]
    return [
        Paragraph(f"Nearer rows count for more: each has a weight of {WEIGHT_FORMULAS[weights]}."),
        Table(headers, [*map(cells, sheet.neighbours)]),
        *more_neighbours(sheet),
    ]
