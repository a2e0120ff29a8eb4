"""How much each neighbour counts, when nearer rows count for more."""

from fractions import Fraction

from knn_cli.core.choosing import Neighbour
from knn_cli.lesson.blocks import Block, Cell, Paragraph, Table
from knn_cli.lesson.explain.neighbours import more_neighbours
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import DISTANCE, Numeral, times
from knn_cli.maths.numerals import as_share, write_finely, write_operands
from knn_cli.metrics.metric import Measurement
from knn_cli.weightings import UNIFORM, VANISHED

# Beyond this, a shared vote is easier to read as a decimal than as a fraction.
FINEST_SHARE = 100
NEXT_TO_NOTHING = Numeral("0", exact=False)


def write_vote(sheet: Sheet, vote: Fraction) -> Numeral:
    if sheet.working.method.weights == UNIFORM and vote.denominator <= FINEST_SHARE:
        return Numeral(as_share(vote))
    return NEXT_TO_NOTHING if 0 < vote < VANISHED else write_finely(vote, sheet.detail.digits)


def weights_table(sheet: Sheet) -> list[Block]:
    weighting, shared = sheet.working.weighting, sheet.working.has_shared_places
    if weighting.written(DISTANCE) is None:
        return []

    def cells(one: Neighbour) -> list[Cell]:
        weight = write_vote(sheet, one.weight)
        (distance,) = write_operands(
            [one.measurement.distance_to_the(weighting.power)],
            lambda rounded: weighting.weight(Measurement(rounded, (), Fraction(weighting.power))),
            sheet.detail.digits,
        )
        row = [one.row.name, *sheet.target_cell(one.row), weight.cell(weighting.written(distance))]
        if shared:
            row.append(write_vote(sheet, one.vote).cell(times(weight, Numeral(str(one.share)))))
        return row

    headers = ["Neighbour", *sheet.target_header, "Weight"]
    if shared:
        headers.append("Times its share")
    table = Table(headers, [*map(cells, sheet.neighbours)])
    return [Paragraph(weighting.recipe), table, *more_neighbours(sheet)]
