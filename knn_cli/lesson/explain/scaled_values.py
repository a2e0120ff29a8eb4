"""The step that scales: each column's figures, and the scaled values."""

from fractions import Fraction
from typing import cast

from knn_cli.columns import NumberColumn
from knn_cli.core.method import Scale
from knn_cli.core.scaling import FeatureScale
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Number,
    Paragraph,
    Step,
    Table,
    quiet,
    strong,
)
from knn_cli.lesson.sheet import Sheet, point_text
from knn_cli.maths.numerals import Numeral, like_column, sign_of, write_finely, write_operands
from knn_cli.words import listed


def scaling_step(sheet: Sheet) -> Step:
    columns = [
        (position, feature, sheet.working.scaling[position])
        for position, feature in enumerate(sheet.dataset.features)
        if isinstance(feature, NumberColumn)
    ]
    if not columns:
        nothing = Paragraph("Every feature is text, so there is nothing to scale.")
        return Step("scaling", "Scale the features", [nothing])
    figures = _min_max_figures if sheet.working.method.scale is Scale.MINMAX else _z_figures
    blocks = figures(sheet, [(feature, scale) for _, feature, scale in columns])
    varying = [(at, feature, scale) for at, feature, scale in columns if scale.spread_squared]
    blocks += [_example(sheet, *column) for column in varying[:2]]
    if constant := [feature.name for _, feature, scale in columns if not scale.spread_squared]:
        why = "A constant column can't tell rows apart, so it is scaled to 0 and adds nothing"
        blocks.append(Paragraph(f"{why}: {listed(constant)}."))
    if len(columns) < len(sheet.dataset.features):
        blocks.append(Paragraph("Text features are not scaled."))
    blocks.append(Choice([lambda: [_values_table(sheet)], lambda: _values_stacked(sheet)]))
    rounding = "Numbers are rounded only for printing, so your last digit may differ a little."
    return Step("scaling", "Scale the features", [*blocks, Paragraph(quiet(rounding))])


def _min_max_figures(sheet: Sheet, columns: list[tuple[NumberColumn, FeatureScale]]) -> list[Block]:
    rows: list[list[Cell]] = [
        [feature.name, *(like_column(feature, n).cell() for n in (*feature.range, scale.spread))]
        for feature, scale in columns
    ]
    return [
        Paragraph(
            "Min-max scaling makes each feature run from 0 to 1, so that none wins because of "
            f"its units. The figures come from the known rows, never from {sheet.query_name}."
        ),
        Formula("scaled", ["= (value - min) / (max - min)"]),
        Table(["Feature", "Min", "Max", "Max - min"], rows),
    ]


def _z_figures(sheet: Sheet, columns: list[tuple[NumberColumn, FeatureScale]]) -> list[Block]:
    divisor = "(n - 1)" if sheet.working.method.scale is Scale.ZSCORE_SAMPLE else "n"

    def cells(feature: NumberColumn, scale: FeatureScale) -> list[Cell]:
        mean, deviation = _figures(sheet, feature, scale)
        squares = (feature.summary.scatter, scale.spread_squared)
        between = [write_finely(square, sheet.detail.digits) for square in squares]
        return [feature.name, *(figure.cell() for figure in (mean, *between, deviation))]

    return [
        Paragraph(
            "A z-score counts standard deviations (SD) from the mean, so that no feature wins "
            f"because of its units. The figures come from the n = {len(sheet.dataset):,} known "
            f"rows, never from {sheet.query_name}."
        ),
        Formula("scaled", ["= (value - mean) / SD"]),
        Formula("SD", ["= √(variance)", f"= √(Σ(value - mean)² / {divisor})"]),
        Table(
            ["Feature", "Mean", "Σ(value - mean)²", "Variance", "SD"],
            [cells(*column) for column in columns],
        ),
    ]


def _figures(sheet: Sheet, feature: NumberColumn, scale: FeatureScale) -> list[Numeral]:
    """The centre and the spread, with the digits that it takes to scale the query by hand."""
    value = cast(Fraction, sheet.working.query[sheet.dataset.features.index(feature)])
    return write_operands(
        [scale.centre, scale.spread],
        lambda centre, spread: (value - centre) / (spread or 1),
        sheet.detail.digits,
    )


def _example(sheet: Sheet, position: int, feature: NumberColumn, scale: FeatureScale) -> Formula:
    value, result = sheet.query_cells[position], sheet.query_values[position]
    centre, spread = _figures(sheet, feature, scale)
    return Formula(
        f"{sheet.query_name}'s {feature.name}",
        [
            f"{sign_of([centre, spread])} ({value.text} - {centre.bracketed}) / {spread.text}",
            f"{result.sign} {result.text}",
        ],
    )


def _values_table(sheet: Sheet) -> Table:
    def cells(before: list[Numeral], after: list[Numeral]) -> list[Cell]:
        return [
            Number(new.text, f"{old.text} →") if isinstance(feature, NumberColumn) else old.text
            for feature, old, new in zip(sheet.dataset.features, before, after, strict=True)
        ]

    rows = [ranked.row for ranked in sheet.in_file_order]
    return Table(
        [sheet.dataset.name_header, *sheet.dataset.feature_names],
        [
            [strong(sheet.query_name), *cells(sheet.query_cells, sheet.query_values)],
            *([row.name, *cells(sheet.cells(row), sheet.values(row))] for row in rows),
        ],
        rule_after=1,
    )


def _values_stacked(sheet: Sheet) -> list[Block]:
    points = [(sheet.query_name, sheet.query_values)]
    points += [(ranked.row.name, sheet.values(ranked.row)) for ranked in sheet.in_file_order]
    return [Formula(name, [f"{sign_of(values)} {point_text(values)}"]) for name, values in points]
