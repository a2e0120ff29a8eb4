"""The step that measures: the formula, one row in full, and then every row."""

from collections.abc import Callable, Sequence

from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson.blocks import Block, Cell, Choice, Paragraph, Step, Table, code, quiet
from knn_cli.lesson.explain.differences import TermTables, in_terms
from knn_cli.lesson.explain.scaled_values import ranges_table
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet
from knn_cli.words import listed


def distances_step(sheet: Sheet) -> Step:
    example = [] if sheet.distances_are_given else worked(sheet, _example(sheet))
    blocks = [*introduction(sheet), *example, *every_row(sheet)]
    return Step("distances", "Distance to every row", blocks)


def introduction(sheet: Sheet) -> list[Block]:
    """How the distance is worked out, in words and as a formula."""
    metric = sheet.working.method.metric
    if notation := in_terms(sheet):
        tables = TermTables(sheet, notation)
        told, formulas = tables.recipe(), [tables.formula()]
    else:
        told, formulas = [metric.recipe], metric.formulas(sheet.shown(sheet.nearest[0]))
    if sheet.has_gaps and not sheet.distances_are_given:
        told.append(metric.gap_rule)
    elif sheet.distances_are_given and sheet.query_name in sheet.dataset.feature_names:
        told.append(f"Read them from the column headed {sheet.query_name}.")
    ranges = ranges_table(sheet) if metric.own_scale else []
    return [Paragraph(" ".join(told)), *ranges, *formulas]


def worked(sheet: Sheet, ranked: Ranked, *, briefly: bool = False) -> list[Block]:
    """One row's values put into the formula, and each step from there to its distance."""
    metric = in_terms(sheet) or sheet.working.method.metric
    return [*metric.worked(sheet.shown(ranked), briefly=briefly)]


def every_row(sheet: Sheet) -> list[Block]:
    def stacked() -> list[Block]:
        example = _example(sheet)
        others = (ranked for ranked in sheet.in_file_order if ranked is not example)
        return [block for ranked in others for block in worked(sheet, ranked, briefly=True)]

    if sheet.distances_are_given:
        return [*_left_out(sheet), _table(sheet, with_values=False)]
    return [*_left_out(sheet), Choice([*_layouts(sheet), stacked])]


def _example(sheet: Sheet) -> Ranked:
    """The first row, unless another can show what a gap does."""
    rows = sheet.in_file_order
    return next((ranked for ranked in rows if None in ranked.row.point), rows[0])


def _layouts(sheet: Sheet) -> list[Callable[[], Sequence[Block]]]:
    if notation := in_terms(sheet):
        return TermTables(sheet, notation).layouts()
    return [lambda: [_table(sheet, with_values=True)], lambda: [_table(sheet, with_values=False)]]


def _table(sheet: Sheet, *, with_values: bool) -> Table:
    rows: list[list[Cell]] = []
    for ranked in sheet.in_file_order:
        figures = sheet.working.method.metric.figures(sheet.shown(ranked))
        values = sheet.value_cells(sheet.values(ranked.row)) if with_values else []
        results = (figure.cell() for figure in (*figures.values(), sheet.distance(ranked)))
        rows.append([ranked.row.name, *values, *results])
    features = sheet.dataset.feature_names if with_values else []
    last = f"Distance to {sheet.query_name}" if sheet.distances_are_given else "Distance"
    return Table([sheet.dataset.name_header, *features, *figures, last], rows)


def _left_out(sheet: Sheet) -> list[Block]:
    dataset, ranking = sheet.dataset, sheet.working.ranking
    total, shown = len(dataset), len(sheet.nearest)
    if shown == total:
        return []
    if shown == len(ranking) < sheet.detail.rows_wanted(total) and total - shown <= SMALL_TABLE:
        measured = {ranked.row.index for ranked in ranking}
        names = listed([dataset.name(index) for index in range(total) if index not in measured])
        why = f"Gaps leave too little to compare with {sheet.query_name}"
        return [Paragraph(f"{why}, so there is no distance for {names}.")]
    done = "are in the table" if sheet.distances_are_given else "were computed"
    counts = f"All {total:,} distances {done}. Here are the nearest {shown:,}; "
    more = (
        quiet(f"{counts}{total - shown:,} are left out ("),
        code(setting("rows")),
        quiet(" shows more)."),
    )
    return [Paragraph(more)]
