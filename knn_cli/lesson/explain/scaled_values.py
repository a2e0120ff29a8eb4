"""The step that scales: each column's min and max, or mean and SD, and the scaled values."""

from collections.abc import Sequence
from fractions import Fraction

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.lesson.blocks import Block, Cell, Choice, Paragraph, Step, Table, aside, strong
from knn_cli.lesson.explain.wide import listed_features
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import Formula, Numeral, Over, Word, in_brackets, minus, sign_of
from knn_cli.maths.numerals import like_column, typed, write_finely, write_operands
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING
from knn_cli.words import listed, mention

SHORTCUT = (
    "The next step takes a shortcut that gives the same distances: "
    "it subtracts the two values first, and then divides the difference."
)


class _Fitted:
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
        _Fitted(sheet, place, feature)
        for place, feature in enumerate(features)
        if isinstance(feature, NumberColumn) and feature.summary.rows
    ]
    if not (columns := [column for column in numbers if column.scale != NO_SCALING]):
        nothing = Paragraph("Every feature is text, so there is nothing to scale.")
        return Step("scaling", "Scale the features", [nothing])
    blocks: list[Block] = []
    for name in dict.fromkeys(column.scale.name for column in columns):
        blocks += _figures(sheet, [column for column in columns if column.scale.name == name])
    if constant := [column.feature.name for column in columns if not column.fit.spread_squared]:
        why = "A feature that is the same in every row can't tell them apart, so it is scaled to 0"
        blocks.append(Paragraph(f"{why}: {listed(constant)}."))
    if plain := [column.feature.name for column in numbers if column.scale == NO_SCALING]:
        blocks.append(Paragraph(f"Not scaled: {listed(plain)}."))
    if any(isinstance(feature, TextColumn) for feature in features):
        blocks.append(Paragraph("Text features are not scaled."))
    if not sheet.is_wide:
        blocks.append(_values_table(sheet))
    elif isinstance(sheet.method.metric, TermMetric):
        blocks.append(Paragraph(SHORTCUT))
    rows = sheet.nearest[:1] if sheet.is_wide else sheet.nearest
    values = (value for ranked in rows for value in sheet.values(ranked.row))
    if sign_of(*sheet.query_values, *values) == "≈":
        rounding = "Numbers are rounded only for printing, so your last digit may differ a little."
        blocks += aside(rounding)
    return Step("scaling", "Scale the features", blocks)


def _figures(sheet: Sheet, columns: Sequence[_Fitted]) -> list[Block]:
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
    examples = map(_Fitted.example, [column for column in shown if column.is_example][:2])
    return [Paragraph(recipe or f"Use {scale.title}."), *scale.formulas(), table, *examples]


def _values_table(sheet: Sheet) -> Choice:
    rows, features = [ranked.row for ranked in sheet.in_file_order], sheet.dataset.feature_names
    names = [sheet.query_name, *(row.name for row in rows)]
    values = [sheet.query_values, *map(sheet.values, rows)]
    points = [*map(sheet.scaled_cells, [sheet.query_cells, *map(sheet.cells, rows)], values)]
    labels: list[Cell] = [strong(sheet.query_name), *names[1:]]
    lines = [[label, *point] for label, point in zip(labels, points, strict=True)]
    across = Table([sheet.dataset.name_header, *features], lines, rule_after=1)
    if sheet.has_short_rows:
        named = zip(names, values, strict=True)
        stacked = [Formula(Word(name), [in_brackets(point)]) for name, point in named]
        return Choice([lambda: [across], lambda: stacked])
    down = Table(["Feature", *names], [*zip(features, *points, strict=True)], mixed_units=True)
    return Choice([lambda: [across], lambda: [down.in_parts(1)]])


def ranges_table(sheet: Sheet) -> list[Block]:
    """Each feature's range, for a metric such as Gower's that divides by it inside the sum."""
    method = sheet.method
    rows: list[list[Cell]] = []
    for feature, fit in zip(sheet.dataset.features, sheet.scaling, strict=True):
        if isinstance(feature, NumberColumn) and method.is_scaled and feature.summary.rows:
            figures = method.scale_of(feature).figures(feature.summary).values()
            *ends, _ = map(typed, map(sheet.as_known, figures))
            working = minus(ends[1], ends[0]) if ends else None
            rows.append([feature.name, typed(fit.spread).cell(working)])
    return [Table(["Feature", "Range"], rows)] if rows else []
