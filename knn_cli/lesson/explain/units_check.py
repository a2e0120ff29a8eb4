"""The units check: the user's own numbers show one feature drowning out the rest."""

from collections.abc import Callable
from functools import partial

from knn_cli.columns import Column, NumberColumn
from knn_cli.errors import setting
from knn_cli.experiments.units import Ranges, UnitsCheck
from knn_cli.lesson.blocks import Bar, Cell, Number, Paragraph, Spoiler, Step, Table, code, notice
from knn_cli.lesson.sheet import MOST_ACROSS, Sheet, names_of, who_shares
from knn_cli.maths.exact import ZERO
from knn_cli.maths.expression import Atom, Numeral, Word, raised
from knn_cli.maths.numerals import like_column, percent, typed
from knn_cli.words import counted, mention

SCALE_THEM = setting("scale", "minmax")


def units_step(sheet: Sheet, check: UnitsCheck) -> Step:
    ranges = check.ranges
    finding = (
        notice(f"{mention(ranges.widest_first[0].name)} drowns out the other features."),
        " Its values are so spread out that the others hardly change a distance. Compare the "
        "most that each feature can add:",
    )
    once_scaled = Spoiler([_once_scaled(sheet, check)])
    return Step("units", "Units check", [Paragraph(finding), _table(sheet, ranges), once_scaled])


def _once_scaled(sheet: Sheet, check: UnitsCheck) -> Paragraph:
    before, after = sheet.working, check.scaled
    old, new = ({voter.row.index for voter in working.neighbours} for working in (before, after))
    names = names_of(after.neighbours) + who_shares(after)
    nearest = "the same rows are nearest" if old == new else f"the nearest would be {names}"
    opening = ("With ", code(SCALE_THEM), f", {nearest}")
    if after.decision.prediction is None:
        return Paragraph((*opening, "."))
    answer = sheet.outcome(after.decision.prediction)
    if after.decision.prediction == before.decision.prediction:
        return Paragraph((*opening, ", and the answer stays ", answer, "."))
    return Paragraph((*opening, ", and ", notice("the answer changes"), " to ", answer, "."))


def _table(sheet: Sheet, ranges: Ranges) -> Table:
    is_raised = ranges.exponent != 1
    term = raised(Word("Range"), typed(ranges.exponent)) if is_raised else Word("Range")
    rows: list[list[Cell]] = []
    terms, shares, places = ranges.terms, ranges.shares, [*range(len(ranges.features))]
    if sheet.is_wide:
        places.sort(key=shares.__getitem__, reverse=True)
    listing = max(sheet.detail.rows or 0, MOST_ACROSS)
    for place in places[:listing]:
        feature, share = ranges.features[place], shares[place]
        width = sheet.shortened(place, typed(ranges.widths[place]))
        working = raised(width, typed(ranges.exponent)) if is_raised else None
        ends = _ends(feature, partial(sheet.shortened, place))
        largest_term, bar = sheet.write(terms[place]).cell(working), Bar(float(share))
        rows.append([feature.name, ends, largest_term, bar, Number(percent(share))])
    if others := places[listing:]:
        total, share = (sum((each[at] for at in others), ZERO) for each in (terms, shares))
        cells = sheet.write(total).cell(), Bar(float(share)), Number(percent(share))
        rows.append([counted(len(others), "other"), "", *cells])
    return Table(["Feature", "Runs from", term, "", "Share"], rows, mixed_units=sheet.is_wide)


def _ends(feature: Column, shortened: Callable[[Atom], Atom] = lambda end: end) -> str:
    if not isinstance(feature, NumberColumn):
        return "text"
    ends = (shortened(like_column(feature, end)) for end in feature.range)
    return " to ".join(end.marked if isinstance(end, Numeral) else end.text for end in ends)


def drowning_out(ranges: Ranges) -> str:
    """The finding in one sentence, for commands that have no room for the table."""
    widest, second = ranges.widest_first[:2]
    first_name, second_name = mention(widest.name), mention(second.name)
    how = "is text, which differs by at most 1"
    if isinstance(second, NumberColumn):
        how = f"only from {_ends(second)}"
    rest = "the other features" if len(ranges.features) > 2 else second_name
    return f"{first_name} drowns out {rest}: it runs from {_ends(widest)}, and {second_name} {how}."


def units_warning(ranges: Ranges) -> str:
    return f"Units check: {drowning_out(ranges)} Try {SCALE_THEM}."
