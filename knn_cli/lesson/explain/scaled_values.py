"""The step that scales: each column's min and max, or mean and SD, and the scaled values."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Number,
    Paragraph,
    Step,
    Table,
    aside,
    strong,
)
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import Atom, Numeral, Over, Word, in_brackets, minus, sign_of
from knn_cli.maths.numerals import like_column, typed, write_finely, write_operands
from knn_cli.scales import NO_SCALING, FeatureScale, Scale
from knn_cli.words import listed


class _Fitted(NamedTuple):
    place: int
    feature: NumberColumn
    scale: Scale
    fit: FeatureScale


def scaling_step(sheet: Sheet) -> Step:
    working, features = sheet.working, sheet.dataset.features
    numbers = [
        _Fitted(place, feature, working.method.scale_of(feature), working.scaling[place])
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
        why = "A constant column can't tell rows apart, so it is scaled to 0 and adds nothing"
        blocks.append(Paragraph(f"{why}: {listed(constant)}."))
    if plain := [column.feature.name for column in numbers if column.scale == NO_SCALING]:
        blocks.append(Paragraph(f"Not scaled: {listed(plain)}."))
    if any(isinstance(feature, TextColumn) for feature in features):
        blocks.append(Paragraph("Text features are not scaled."))
    scaled = {column.place for column in columns}
    blocks.append(Choice([lambda: [_values_table(sheet, scaled)], lambda: _values_stacked(sheet)]))
    values = (value for ranked in sheet.nearest for value in sheet.values(ranked.row))
    if sign_of(*sheet.query_values, *values) == "≈":
        rounding = "Numbers are rounded only for printing, so your last digit may differ a little."
        blocks += aside(rounding)
    return Step("scaling", "Scale the features", blocks)


def _figures(sheet: Sheet, columns: Sequence[_Fitted]) -> list[Block]:
    """For columns that are scaled in the same way: the rule, their figures, and an example."""
    scale, rows = columns[0].scale, []
    for column in columns:
        figures = column.scale.figures(column.feature.summary)
        written = (_written(sheet, column, figure) for figure in figures.values())
        cells: list[Cell] = [column.feature.name, *(numeral.cell() for numeral in written)]
        rows.append(cells)
    recipe = scale.recipe.format(rows=f"{len(sheet.dataset):,}", query=sheet.query_name)
    if any(column.feature.summary.rows < len(sheet.dataset) for column in columns):
        recipe += " Gaps don't count."
    varying = [column for column in columns if column.fit.spread_squared]
    examples = [column for column in varying if sheet.working.query[column.place] is not None]
    return [
        Paragraph(recipe or f"Use {scale.title}."),
        *scale.formulas(),
        Table(["Feature", *figures], rows),
        *(_example(sheet, column) for column in examples[:2]),
    ]


def _written(sheet: Sheet, column: _Fitted, figure: Fraction) -> Numeral:
    """A figure that is as exact as the column's cells is written like them."""
    feature, fit = column.feature, column.fit
    if (figure * 10**feature.most_places).denominator == 1:
        like_cells = like_column(feature, figure)
        return like_cells if isinstance(like_cells, Numeral) else typed(figure)
    if figure in (fit.centre, fit.spread):
        return _centre_and_spread(sheet, column)[figure != fit.centre]
    return write_finely(figure, sheet.detail.digits)


def _centre_and_spread(sheet: Sheet, column: _Fitted) -> list[Numeral]:
    """With the digits that it takes to scale the query by hand."""
    value = Fraction(sheet.working.query[column.place] or 0)
    return write_operands(
        [column.fit.centre, column.fit.spread],
        lambda centre, spread: (value - centre) / (spread or 1),
        sheet.detail.digits,
    )


def _example(sheet: Sheet, column: _Fitted) -> Formula:
    value = sheet.query_cells[column.place]
    if isinstance(value, Word):
        value = typed(Fraction(sheet.working.query[column.place] or 0))
    centre, spread = _centre_and_spread(sheet, column)
    has_centre = len(column.scale.figures(column.feature.summary)) > 1
    division = Over(minus(value, centre) if has_centre else value, spread)
    name = Word(f"{sheet.query_name}'s {column.feature.name}")
    return Formula(name, [division, sheet.query_values[column.place]])


def _values_table(sheet: Sheet, scaled: set[int]) -> Table:
    def line(name: Cell, before: list[Atom], after: list[Atom]) -> list[Cell]:
        cells = sheet.value_cells(after)
        for place in scaled:
            if isinstance(after[place], Numeral):
                cells[place] = Number(after[place].text, "→", before[place])
        return [name, *cells]

    rows = [line(strong(sheet.query_name), sheet.query_cells, sheet.query_values)]
    for row in (ranked.row for ranked in sheet.in_file_order):
        rows.append(line(row.name, sheet.cells(row), sheet.values(row)))
    return Table([sheet.dataset.name_header, *sheet.dataset.feature_names], rows, rule_after=1)


def _values_stacked(sheet: Sheet) -> list[Block]:
    points = [(sheet.query_name, sheet.query_values)]
    points += [(ranked.row.name, sheet.values(ranked.row)) for ranked in sheet.in_file_order]
    return [Formula(Word(name), [in_brackets(values)]) for name, values in points]


def ranges_table(sheet: Sheet) -> list[Block]:
    """Each feature's range, for a metric such as Gower's that divides by it inside the sum."""
    method = sheet.method
    rows: list[list[Cell]] = []
    for feature, fit in zip(sheet.dataset.features, sheet.working.scaling, strict=True):
        if isinstance(feature, NumberColumn) and method.is_scaled and feature.summary.rows:
            *ends, _ = map(typed, method.scale_of(feature).figures(feature.summary).values())
            working = minus(ends[1], ends[0]) if ends else None
            rows.append([feature.name, typed(fit.spread).cell(working)])
    return [Table(["Feature", "Range"], rows)] if rows else []
