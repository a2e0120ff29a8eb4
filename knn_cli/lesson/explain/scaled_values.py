"""The step that scales: each column's min and max, or mean and SD, and the scaled values."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Paragraph,
    Step,
    Table,
    aside,
    strong,
)
from knn_cli.lesson.explain.wide import in_parts, listed_features
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import Numeral, Over, Word, in_brackets, minus, sign_of
from knn_cli.maths.numerals import like_column, typed, write_finely, write_operands
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING, FeatureScale, Scale
from knn_cli.words import listed, mention

SHORTCUT = (
    "The next step takes a shortcut that gives the same distances: "
    "it subtracts the two values first, and then divides the difference."
)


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
        why = "A feature that is the same in every row can't tell them apart, so it is scaled to 0"
        blocks.append(Paragraph(f"{why}: {listed(constant, most=8)}."))
    if plain := [column.feature.name for column in numbers if column.scale == NO_SCALING]:
        blocks.append(Paragraph(f"Not scaled: {listed(plain, most=8)}."))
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
    scale, rows = columns[0].scale, []
    shown = _in_the_working(sheet, columns) if sheet.is_wide else columns
    for column in shown:
        figures = column.scale.figures(column.feature.summary)
        if sheet.is_wide and len(shown) > 1:
            names = [*figures]  # A long list has only the centre and the spread.
            figures = {name: figures[name] for name in (names[0], names[-1])}
        written = (_written(sheet, column, figure) for figure in figures.values())
        cells: list[Cell] = [column.feature.name, *(numeral.cell() for numeral in written)]
        rows.append(cells)
    recipe = scale.recipe.format(rows=f"{len(sheet.dataset):,}", query=sheet.query_name)
    if any(column.feature.summary.rows < len(sheet.dataset) for column in columns):
        recipe += " Missing values are skipped."
    examples = [column for column in shown if _is_example(sheet, column)]
    return [
        Paragraph(recipe or f"Use {scale.title}."),
        *scale.formulas(),
        Table(["Feature", *figures], rows, mixed_units=sheet.is_wide),
        *(_example(sheet, column) for column in examples[:2]),
    ]


def _written(sheet: Sheet, column: _Fitted, figure: Fraction) -> Numeral:
    """A figure that is as exact as the column's cells is written like them."""
    feature, fit = column.feature, column.fit
    if (figure * 10**feature.most_places).denominator == 1:
        like_cells = sheet.shortened(column.place, like_column(feature, figure))
        return like_cells if isinstance(like_cells, Numeral) else typed(figure)
    if figure in (fit.centre, fit.spread):
        return _centre_and_spread(sheet, column)[figure != fit.centre]
    return write_finely(sheet.as_known(figure), sheet.detail.digits)


def _centre_and_spread(sheet: Sheet, column: _Fitted) -> list[Numeral]:
    """With the digits that it takes to scale the query by hand."""
    value = Fraction(sheet.working.query[column.place] or 0)
    return write_operands(
        [*map(sheet.as_known, (column.fit.centre, column.fit.spread))],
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
    name = Word(f"{sheet.query_name}'s {mention(column.feature.name)}")
    return Formula(name, [division, sheet.query_values[column.place]])


def _values_table(sheet: Sheet) -> Choice:
    rows = [ranked.row for ranked in sheet.in_file_order]
    names, features = [row.name for row in rows], sheet.dataset.feature_names
    points = [sheet.scaled_cells(sheet.query_cells, sheet.query_values)]
    points += [sheet.scaled_cells(sheet.cells(row), sheet.values(row)) for row in rows]
    labels: list[Cell] = [strong(sheet.query_name), *names]
    lines = [[label, *point] for label, point in zip(labels, points, strict=True)]
    across = Table([sheet.dataset.name_header, *features], lines, rule_after=1)
    if sheet.has_short_rows:
        values = [sheet.query_values, *map(sheet.values, rows)]
        named = zip([sheet.query_name, *names], values, strict=True)
        stacked = [Formula(Word(name), [in_brackets(point)]) for name, point in named]
        return Choice([lambda: [across], lambda: stacked])
    down = [*zip(features, *points, strict=True)]
    downwards = Table(["Feature", sheet.query_name, *names], down, mixed_units=True)
    return Choice([lambda: [across], lambda: [in_parts(downwards, 1)]])


def _in_the_working(sheet: Sheet, columns: Sequence[_Fitted]) -> Sequence[_Fitted]:
    """Those of a wide table whose figures are shown. Differences get theirs line by line."""
    if isinstance(sheet.method.metric, TermMetric):
        return [max(columns, key=partial(_is_example, sheet))]
    places = listed_features(sheet, sheet.nearest[0])
    return [column for column in columns if column.place in places] or columns[:1]


def _is_example(sheet: Sheet, column: _Fitted) -> bool:
    return bool(column.fit.spread_squared) and sheet.working.query[column.place] is not None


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
