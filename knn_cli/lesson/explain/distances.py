"""The step that measures: the formula, one row in full, and then every row."""

from knn_cli.core.method import Metric
from knn_cli.lesson.blocks import Block, Choice, Paragraph, Step, code, quiet
from knn_cli.lesson.explain.angles import AngleWriter
from knn_cli.lesson.explain.differences import DifferenceWriter
from knn_cli.lesson.sheet import Sheet

REVEALED_ONE_BY_ONE = 8


def writer_for(sheet: Sheet) -> AngleWriter | DifferenceWriter:
    is_cosine = sheet.working.method.metric is Metric.COSINE
    return AngleWriter(sheet) if is_cosine else DifferenceWriter(sheet)


def distances_step(sheet: Sheet) -> Step:
    written, rows = writer_for(sheet), sheet.in_file_order

    def stacked() -> list[Block]:
        return [block for ranked in rows[1:] for block in written.worked(ranked, briefly=True)]

    def one_by_one() -> list[list[Block]]:
        few = rows if len(sheet.dataset) <= REVEALED_ONE_BY_ONE else rows[:3]
        return [written.introduction(), *map(written.worked, few), every_row]

    every_row = [*_left_out(sheet), Choice([*written.layouts(), stacked])]
    blocks = [*written.introduction(), *written.worked(rows[0]), *every_row]
    return Step("distances", "Distance to every row", blocks, one_by_one)


def _left_out(sheet: Sheet) -> list[Block]:
    total, shown = len(sheet.dataset), len(sheet.nearest)
    if shown == total:
        return []
    counts = f"All {total:,} distances were computed. Here are the nearest {shown:,}; "
    return [
        Paragraph(
            (
                quiet(f"{counts}{total - shown:,} are left out ("),
                code("--rows"),
                quiet(" shows more)."),
            )
        )
    ]
