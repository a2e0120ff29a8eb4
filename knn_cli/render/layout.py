"""Settling a lesson's open choices for a page of a given width."""

from collections.abc import Iterable, Iterator, Sequence

from knn_cli.lesson.blocks import Block, Choice, Plain, Spoiler, Table
from knn_cli.render.terminal.pen import Pen
from knn_cli.render.terminal.tables import Grid


def laid_out(blocks: Iterable[Block], width: int, pen: Pen) -> Iterator[Plain]:
    for block in blocks:
        if isinstance(block, Choice):
            yield from laid_out(_first_that_fits(block, width, pen), width, pen)
        elif isinstance(block, Spoiler):
            yield from laid_out(block.blocks, width, pen)
        else:
            yield block


def _first_that_fits(choice: Choice, width: int, pen: Pen) -> Sequence[Block]:
    for layout in choice.layouts[:-1]:
        blocks = layout()
        if all(Grid(block, pen).fits(width) for block in blocks if isinstance(block, Table)):
            return blocks
    return choice.layouts[-1]()
