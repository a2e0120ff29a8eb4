"""The units check: the user's own numbers show one feature drowning out the rest."""

from knn_cli.columns import Column, NumberColumn
from knn_cli.core.working import Working
from knn_cli.errors import setting
from knn_cli.experiments.units import Ranges, UnitsCheck
from knn_cli.lesson.blocks import (
    Bar,
    Cell,
    Number,
    Paragraph,
    Spoiler,
    Step,
    Table,
    Text,
    code,
    notice,
)
from knn_cli.lesson.sheet import Sheet, who_shares
from knn_cli.maths.expression import Word, raised
from knn_cli.maths.numerals import like_column, percent, typed
from knn_cli.words import listed

SCALE_THEM = setting("scale", "minmax")


def units_step(sheet: Sheet, check: UnitsCheck) -> Step:
    ranges = check.ranges
    finding = (
        notice(f"{ranges.widest_first[0].name} supplies {percent(max(ranges.shares))}"),
        " of the distance from one end of the table to the other. "
        "Its range is so wide that the rest hardly count.",
    )
    once_scaled = Spoiler([Paragraph(_once_scaled(sheet, check))])
    return Step("units", "Units check", [Paragraph(finding), _table(sheet, ranges), once_scaled])


def _once_scaled(sheet: Sheet, check: UnitsCheck) -> Text:
    before, after = sheet.working, check.scaled
    names = listed([neighbour.row.name for neighbour in after.neighbours]) + who_shares(after)
    same_rows = _indexes(before) == _indexes(after)
    nearest = "the same rows are nearest" if same_rows else f"the nearest would be {names}"
    opening = ("With ", code(SCALE_THEM), f", {nearest}")
    if after.decision.prediction is None:
        return (*opening, ".")
    answer = sheet.outcome(after.decision.prediction)
    if after.decision.prediction == before.decision.prediction:
        return (*opening, ", and the answer stays ", answer, ".")
    return (*opening, ", and ", notice("the answer changes"), " to ", answer, ".")


def _indexes(working: Working) -> set[int]:
    return {neighbour.row.index for neighbour in working.neighbours}


def _table(sheet: Sheet, ranges: Ranges) -> Table:
    is_raised = ranges.exponent != 1
    term = raised(Word("Range"), typed(ranges.exponent)) if is_raised else Word("Range")
    rows: list[list[Cell]] = []
    for feature, width, most, share in zip(
        ranges.features, ranges.widths, ranges.terms, ranges.shares, strict=True
    ):
        working = raised(typed(width), typed(ranges.exponent)) if is_raised else None
        largest_term, bar = sheet.write(most).cell(working), Bar(float(share))
        rows.append([feature.name, _ends(feature), largest_term, bar, Number(percent(share))])

    return Table(["Feature", "Runs from", term, "", "Share"], rows)


def _ends(feature: Column) -> str:
    if not isinstance(feature, NumberColumn):
        return "text"
    return " to ".join(like_column(feature, end).text for end in feature.range)


def drowning_out(ranges: Ranges) -> str:
    """The finding in one sentence, for commands that have no room for the table."""
    widest, second = ranges.widest_first[:2]
    other = f"{second.name} is text, which differs by at most 1"
    if isinstance(second, NumberColumn):
        other = f"{second.name} only from {_ends(second)}"
    rest = "the other features" if len(ranges.features) > 2 else second.name
    return f"{widest.name} drowns out {rest}: it runs from {_ends(widest)}, and {other}."


def units_warning(ranges: Ranges) -> str:
    return f"Units check: {drowning_out(ranges)} Try {SCALE_THEM}."
