"""The step that scales the features, and the units check, which shows when that is needed."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from knn_cli.columns import Column, NumberColumn, TextColumn
from knn_cli.errors import setting
from knn_cli.experiments.units import Ranges, UnitsCheck
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Bar, Block, Cell, Choice, Number, Paragraph, Step, Table, notice
from knn_cli.lesson.explain.wide import listed_features
from knn_cli.lesson.sheet import MOST_ACROSS, Sheet, neighbours_named
from knn_cli.maths import expression
from knn_cli.maths.exact import ZERO
from knn_cli.maths.expression import Atom, Formula, Numeral, Over, Word, minus, raised, sign_of
from knn_cli.maths.numerals import like_column, percent, typed, write_finely, write_operands
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING
from knn_cli.words import counted, listed, mention

SCALE_THEM = setting("scale", "minmax")
SHORTCUT = (
    "The next step takes a shortcut that gives the same distances: "
    "it subtracts the two values first, and then divides the difference."
)


class _ScaledFeature:
    """A feature that holds numbers, with the figures that scale it."""

    def __init__(self, sheet: Sheet, place: int, feature: NumberColumn) -> None:
        self.sheet, self.place, self.feature = sheet, place, feature
        self.scale, self.fit = sheet.method.scale_of(feature), sheet.working.scaling[place]
        self.query_value = Fraction(sheet.working.query[place] or 0)
        self.is_example = bool(self.fit.spread_squared) and sheet.working.query[place] is not None

    def written(self, figure: Fraction) -> Numeral:
        """A figure that is as exact as the column's cells is written like them."""
        if (figure * 10**self.feature.most_places).denominator == 1:
            like_cells = self.sheet.shortened(self.place, like_column(self.feature, figure))
            return like_cells if isinstance(like_cells, Numeral) else typed(figure)
        if figure in (self.fit.centre, self.fit.spread):
            return self._centre_and_spread()[figure != self.fit.centre]
        return write_finely(self.sheet.as_known(figure), self.sheet.detail.digits)

    def example(self) -> Formula:
        """The query's value, scaled."""
        sheet, cell = self.sheet, self.sheet.query_cells[self.place]
        value = typed(self.query_value) if isinstance(cell, Word) else cell
        centre, spread = self._centre_and_spread()
        has_centre = len(self.scale.figures(self.feature.summary)) > 1
        division = Over(minus(value, centre) if has_centre else value, spread)
        name = Word(f"{sheet.query_name}'s {mention(self.feature.name)}")
        return Formula(name, [division, sheet.query_values[self.place]])

    def _centre_and_spread(self) -> list[Numeral]:
        """With the digits that it takes to scale the query by hand."""
        return write_operands(
            [*map(self.sheet.as_known, (self.fit.centre, self.fit.spread))],
            lambda centre, spread: (self.query_value - centre) / (spread or 1),
            self.sheet.detail.digits,
        )


def scaling_step(sheet: Sheet) -> Step:
    features = sheet.dataset.features
    numbers = [
        _ScaledFeature(sheet, place, feature)
        for place, feature in enumerate(features)
        if isinstance(feature, NumberColumn) and feature.summary.rows
    ]
    if not (columns := [column for column in numbers if column.scale != NO_SCALING]):
        nothing = Paragraph("Every feature is text, so there is nothing to scale.")
        return Step("scaling", "Scale the features", [nothing])
    content: list[Block] = []
    for name in dict.fromkeys(column.scale.name for column in columns):
        content += _figures(sheet, [column for column in columns if column.scale.name == name])
    if constant := [column.feature.name for column in columns if not column.fit.spread_squared]:
        why = "A feature that is the same in every row can't tell them apart, so it is scaled to 0"
        content.append(Paragraph(f"{why}: {listed(constant)}."))
    if plain := [column.feature.name for column in numbers if column.scale == NO_SCALING]:
        content.append(Paragraph(f"Not scaled: {listed(plain)}."))
    if any(isinstance(feature, TextColumn) for feature in features):
        content.append(Paragraph("Text features are not scaled."))
    if not sheet.is_wide:
        content.append(_values_table(sheet))
    elif isinstance(sheet.method.metric, TermMetric):
        content.append(Paragraph(SHORTCUT))
    rows = sheet.nearest[:1] if sheet.is_wide else sheet.nearest
    values = (value for ranked in rows for value in sheet.values(ranked.row))
    if sign_of(*sheet.query_values, *values) == "≈":
        rounding = "Numbers are rounded only for printing, so your last digit may differ a little."
        content += blocks.aside(rounding)
    return Step("scaling", "Scale the features", content)


def _figures(sheet: Sheet, columns: Sequence[_ScaledFeature]) -> list[Block]:
    """For columns that are scaled in the same way: the rule, their figures, and an example."""
    scale, shown = columns[0].scale, columns
    if sheet.is_wide and isinstance(sheet.method.metric, TermMetric):
        # The working gives each difference its figure, line by line, so one example is enough.
        shown = [max(columns, key=lambda column: column.is_example)]
    elif sheet.is_wide:
        places = listed_features(sheet, sheet.nearest[0])
        shown = [column for column in columns if column.place in places] or columns[:1]
    rows: list[list[Cell]] = []
    for column in shown:
        figures = column.scale.figures(column.feature.summary)
        if sheet.is_wide and len(shown) > 1:
            names = [*figures]  # A long list has only the centre and the spread.
            figures = {name: figures[name] for name in (names[0], names[-1])}
        cells = (column.written(figure).cell() for figure in figures.values())
        rows.append([column.feature.name, *cells])
    recipe = scale.recipe.format(rows=f"{len(sheet.dataset):,}", query=sheet.query_name)
    if any(column.feature.summary.rows < len(sheet.dataset) for column in columns):
        recipe += " Missing values are skipped."
    table = Table(["Feature", *figures], rows, mixed_units=sheet.is_wide)
    examples = map(_ScaledFeature.example, [column for column in shown if column.is_example][:2])
    return [Paragraph(recipe or f"Use {scale.title}."), *scale.formulas(), table, *examples]


def _values_table(sheet: Sheet) -> Choice:
    rows, features = [ranked.row for ranked in sheet.in_file_order], sheet.dataset.feature_names
    names = [sheet.query_name, *(row.name for row in rows)]
    values = [sheet.query_values, *map(sheet.values, rows)]
    points = [*map(sheet.scaled_cells, [sheet.query_cells, *map(sheet.cells, rows)], values)]
    labels: list[Cell] = [blocks.strong(sheet.query_name), *names[1:]]
    lines = [[label, *point] for label, point in zip(labels, points, strict=True)]
    across = Table([sheet.dataset.name_header, *features], lines, rule_after=1)
    if sheet.has_short_rows:
        named = zip(names, values, strict=True)
        stacked = [Formula(Word(name), [expression.in_brackets(point)]) for name, point in named]
        return Choice([lambda: [across], lambda: stacked])
    down = Table(["Feature", *names], [*zip(features, *points, strict=True)], mixed_units=True)
    return Choice([lambda: [across], lambda: [down.in_parts(1)]])


# The units check: the user's own numbers show one feature drowning out the rest.


def units_step(sheet: Sheet, check: UnitsCheck) -> Step:
    ranges = check.ranges
    finding = (
        notice(f"{mention(ranges.widest_first[0].name)} drowns out the other features."),
        " Its values are so spread out that the others hardly change a distance. Compare the "
        "most that each feature can add:",
    )
    once_scaled = blocks.Spoiler([_once_scaled(sheet, check)])
    return Step("units", "Units check", [Paragraph(finding), _table(sheet, ranges), once_scaled])


def _once_scaled(sheet: Sheet, check: UnitsCheck) -> Paragraph:
    before, after = sheet.working, check.scaled
    old, new = ({voter.row.index for voter in working.neighbours} for working in (before, after))
    names = neighbours_named(after)
    nearest = "the same rows are nearest" if old == new else f"the nearest would be {names}"
    opening = ("With ", blocks.code(SCALE_THEM), f", {nearest}")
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
