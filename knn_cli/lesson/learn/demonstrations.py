"""Figures that a topic works out on the spot."""

from collections.abc import Sequence

from knn_cli.experiments.curse import Haze, K
from knn_cli.lesson.blocks import Bar, Block, Cell, Number, Paragraph, Table
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import DISTANCE, Word, call
from knn_cli.maths.numerals import percent


def units_example(unscaled: Sequence[Sheet], scaled: Sequence[Sheet]) -> list[Block]:
    """The kilogram and gram rankings side by side, and then both again once they are scaled."""

    def side_by_side(sheets: Sequence[Sheet]) -> Table:
        headers = [f"With {sheet.dataset.feature_names[-1]}" for sheet in sheets]
        columns = [
            [one.distance(r).cell(call(DISTANCE, Word(r.row.name))) for r in one.nearest]
            for one in sheets
        ]
        rows = enumerate(zip(*columns, strict=True), start=1)
        return Table(["Rank", *headers], [[Number(str(rank)), *cells] for rank, cells in rows])

    return [
        side_by_side(unscaled),
        Paragraph("Only the unit changed, and the order flipped. After min-max scaling it can't:"),
        side_by_side(scaled),
    ]


def noise_example(hazes: Sequence[Haze]) -> list[Block]:
    def line(haze: Haze) -> list[Cell]:
        nearest, farthest = round(haze.nearest), round(haze.farthest)
        numbers = [Number(str(one)) for one in (haze.noise_features, nearest, farthest)]
        ratio = Number(f"{farthest / nearest:.1f}", "≈")
        return [*numbers, ratio, Number(percent(haze.accuracy)), Bar(haze.accuracy)]

    headers = ["Noise features", "Nearest", "Farthest", "Ratio", "Accuracy", ""]
    told = (
        "The distances are from a row to its nearest and farthest rows, on average. Accuracy "
        f"is by leave-one-out at k = {K}. With enough noise, the nearest row is hardly nearer "
        "than the farthest, and KNN is little better than tossing a coin."
    )
    return [Table(headers, [*map(line, hazes)]), Paragraph(told)]
