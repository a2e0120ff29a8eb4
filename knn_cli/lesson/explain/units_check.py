"""The units check: the user's own numbers show one feature drowning out the rest."""

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.experiments.units import Shares, UnitsCheck
from knn_cli.lesson.blocks import (
    Bar,
    Block,
    Cell,
    Number,
    Paragraph,
    Span,
    Spoiler,
    Step,
    Table,
    Text,
    code,
    notice,
)
from knn_cli.lesson.sheet import Sheet, outcome
from knn_cli.maths.numerals import like_column, percent
from knn_cli.words import listed


def units_step(sheet: Sheet, check: UnitsCheck) -> Step:
    blocks: list[Block] = [
        Paragraph(dominance_sentence(sheet.dataset, check.shares)),
        _shares_table(sheet.dataset, check.shares),
        Spoiler([Paragraph(_once_scaled(sheet, check))]),
    ]
    return Step("units", "Units check", blocks)


def dominance_sentence(dataset: Dataset, shares: Shares) -> tuple[str | Span, ...]:
    name = dataset.features[shares.largest].name
    sample = f" (on a sample of {shares.rows:,} rows)" * (shares.rows < len(dataset))
    return (
        notice(f"{name} supplies {percent(max(shares.of_feature))} of the distances"),
        f"{sample}. Its numbers are so spread out that the rest hardly count.",
    )


def _shares_table(dataset: Dataset, shares: Shares) -> Table:
    rows: list[list[Cell]] = []
    for feature, share in zip(dataset.features, shares.of_feature, strict=True):
        runs = "text"
        if isinstance(feature, NumberColumn):
            runs = " to ".join(like_column(feature, end).text for end in feature.range)
        rows.append([feature.name, runs, Bar(float(share)), Number(percent(share))])
    return Table(["Feature", "Runs from", "", "Share"], rows)


def _once_scaled(sheet: Sheet, check: UnitsCheck) -> Text:
    before, after = sheet.working, check.scaled
    names = listed([neighbour.row.name for neighbour in after.neighbours])
    same_rows = {one.row.index for one in before.neighbours} == {
        one.row.index for one in after.neighbours
    }
    nearest = "the same rows are nearest" if same_rows else f"the nearest would be {names}"
    opening = ("With ", code("--scale minmax"), f", {nearest}")
    if after.decision.prediction is None:
        return (*opening, ".")
    answer = outcome(sheet.dataset, after.decision.prediction, sheet.detail.digits)
    if after.decision.prediction == before.decision.prediction:
        return (*opening, ", and the answer stays ", answer, ".")
    return (*opening, ", and ", notice("the answer changes"), " to ", answer, ".")
