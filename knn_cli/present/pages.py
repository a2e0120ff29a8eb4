"""Cutting a step into screenfuls. Nothing is cropped: what doesn't fit goes on the next page."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Answer, Block, Lesson, Plain, Spoiler, Step, Table
from knn_cli.lesson.figure import Figure
from knn_cli.present.banner import banner
from knn_cli.render.terminal.diagram import Drawing, draw
from knn_cli.render.terminal.pen import Line, plain
from knn_cli.render.terminal.screen import Terminal, belong_together

# A figure shares a page only if it still gets this many lines.
ROOM_FOR_A_FIGURE = 22


class PageLine(NamedTuple):
    """A line of a diagram knows which one, so that a click can find its spot."""

    line: Line
    drawing: Drawing | None = None
    row: int = 0


Page = list[PageLine]


def unspoilt(lesson: Lesson) -> list[Step]:
    """The steps, with all that gives the answer away moved to the last one."""
    *steps, last = lesson.steps
    spoilers = [block for step in steps for block in step.blocks if isinstance(block, Spoiler)]
    kept = [
        replace(step, blocks=[b for b in step.blocks if not isinstance(b, Spoiler)])
        for step in steps
    ]
    return [*kept, replace(last, title="The answer", blocks=[*last.blocks, *spoilers])]


@frozen
class Pager:
    terminal: Terminal
    height: int

    def pages(self, step: Step) -> list[Page]:
        """Each piece that is revealed adds a page: the last one again, with more on it."""
        shown: list[Page] = []
        for piece in step.one_by_one() or [step.blocks]:
            shown += self._continue(shown[-1] if shown else [], piece)
        return shown

    def _continue(self, page: Page, blocks: Sequence[Block]) -> list[Page]:
        pages, previous = [list(page)], None
        for block in self.terminal.plain_blocks(blocks):
            gap = bool(pages[-1]) and not (previous and belong_together(previous, block))
            lines = self._lines(block, self.height - len(pages[-1]) - gap)
            if len(pages[-1]) + gap + len(lines) <= self.height:
                pages[-1] += [PageLine([])] * gap + lines
            else:
                pages += self._cut(block, lines)
            previous = block
        return [one for one in pages if one and one != page]

    def _lines(self, block: Plain, room: int) -> Page:
        terminal = self.terminal
        if isinstance(block, Figure):
            height = room if room >= ROOM_FOR_A_FIGURE else self.height
            drawing = draw(block, terminal.pen, terminal.width, height)
            return [PageLine(line, drawing, row) for row, line in enumerate(drawing.lines)]
        large = (
            banner(block.value, terminal.pen, terminal.width, self.height - 4)
            if isinstance(block, Answer)
            else []
        )
        return [PageLine(line) for line in [*large, *terminal.block(block)]]

    def _cut(self, block: Plain, lines: Page) -> Iterator[Page]:
        """A table that runs over has its header on every page."""
        header = _header_height(one.line for one in lines) if isinstance(block, Table) else 0
        header = header if 2 * header < self.height else 0
        count = math.ceil((len(lines) - header) / (self.height - header))
        size = math.ceil((len(lines) - header) / count)
        for start in range(header, len(lines), size):
            yield lines[:header] + lines[start : start + size]


def _header_height(lines: Iterable[Line]) -> int:
    rules = (at + 1 for at, line in enumerate(lines) if set(plain(line).strip()) <= set("─┼-+"))
    return next(rules, 0)
