"""A lesson as lines for a terminal."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments

from knn_cli.frozen import frozen
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Block, Command, Formula, Items, Lesson, Paragraph, Plain, Tone
from knn_cli.render import palette
from knn_cli.render.formats import Document
from knn_cli.render.layout import FittedTable, laid_out
from knn_cli.render.terminal.diagram import draw
from knn_cli.render.terminal.pen import Line, Pen, indented, plain, styled

WIDEST_PROSE = 100
NARROWEST = 20
FILE_WIDTH = 80
FIGURE_HEIGHT = 23
SHORTEST_RULE, LONGEST_RULE = 10, 40


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with status 1, but a reader that has seen enough is no failure."""
        raise BrokenPipeError


@frozen
class Terminal:
    console: Console
    pen: Pen

    @classmethod
    def on(cls, file: IO[str], width: int | None = None, *, ascii: bool = False) -> "Terminal":
        """Rich leaves colour out where the file or the user doesn't want it."""
        # In a notebook, Rich would otherwise ignore the file and display the text itself.
        return cls(_Console(file=file, width=width, force_jupyter=False), Pen(ascii))

    @property
    def width(self) -> int:
        return max(self.console.width, NARROWEST)

    @property
    def indent(self) -> int:
        return 2 if self.width >= 60 else 0

    def print(self, lines: Iterable[Line]) -> None:
        segments = (part for line in lines for part in (*_trimmed(line), Segment.line()))
        self.console.print(Segments(Segment.simplify(segments)), crop=False, end="")

    def steps(self, lesson: Lesson) -> Iterator[list[Line]]:
        for position, (number, step) in enumerate(lesson.headed_steps()):
            gap: list[Line] = [[]] if position else []
            yield [*gap, *self.heading(number, step.title), *self.blocks(step.blocks)]

    def heading(self, number: str, title: str) -> list[Line]:
        lines = self.pen.wrap(f"{number}  {title}".strip(), self.width) if title else []
        return [[styled(part.text, f"bold {palette.ACCENT}") for part in line] for line in lines]

    def plain_blocks(self, content: Iterable[Block]) -> Iterator[Plain]:
        return laid_out(content, self.width - self.indent, self.pen)

    def blocks(self, content: Iterable[Block]) -> list[Line]:
        return lines_of((block, self.block(block)) for block in self.plain_blocks(content))

    def block(self, block: Plain) -> list[Line]:
        pen, inner, prose = self.pen, self.width - self.indent, min(self.width, WIDEST_PROSE)
        match block:
            case Paragraph(text):
                return pen.wrap(text, prose)
            case Items(texts):
                return [line for text in texts for line in _item(text, pen, prose)]
            case blocks.Answer():
                return pen.wrap(block.text, self.width)
            case Formula():
                return indented(pen.formula(block, inner), self.indent)
            case blocks.Table():
                return indented(FittedTable(block, pen).lines(inner), self.indent)
            case Command(text):
                return [[styled(f"  {pen.clean(text)}", palette.ACCENT)]]
            case blocks.Blanks(labels):
                return _blanks([f"{pen.clean(label)} " for label in labels], prose)
        return draw(block, pen, self.width, FIGURE_HEIGHT)


def _item(text: blocks.Text, pen: Pen, width: int) -> list[Line]:
    first, *others = pen.wrap(text, width - 2)
    return [[Segment("- " if pen.ascii else "• "), *first], *indented(others, 2)]


def _blanks(labels: Sequence[str], width: int) -> list[Line]:
    """As many abreast as leave room to write."""
    rule = (width + 2 - sum(map(cell_len, labels))) // len(labels) - 2
    if rule < SHORTEST_RULE and len(labels) > 1:
        half = (len(labels) + 1) // 2
        return [*_blanks(labels[:half], width), [], *_blanks(labels[half:], width)]
    rule = min(max(rule, SHORTEST_RULE), LONGEST_RULE)
    return [[Segment("  ".join(label + "_" * rule for label in labels))]]


def write(lesson: Lesson, document: Document) -> str:
    steps = Terminal.on(io.StringIO(), FILE_WIDTH, ascii=document.ascii).steps(lesson)
    return "".join(f"{plain(line)}\n" for lines in steps for line in lines)


def lines_of(pieces: Iterable[tuple[Plain, list[Line]]]) -> list[Line]:
    """Each block's lines under the last one's."""
    lines: list[Line] = []
    previous = None
    for block, more in pieces:
        if previous and not _belong_together(previous, block):
            lines.append([])
        lines += more
        previous = block
    return lines


def _belong_together(first: Plain, second: Plain) -> bool:
    """Whether no blank line goes between them."""
    if isinstance(first, Paragraph | Command) and isinstance(second, Paragraph):
        return blocks.spans(second.text)[0].tone is Tone.QUIET  # It is an aside on the first.
    if isinstance(first, Paragraph):
        return isinstance(second, Items | Formula | Command)
    return isinstance(first, Formula | Command) and type(first) is type(second)


def _trimmed(line: Line) -> Line:
    while line and not line[-1].text.strip():
        line = line[:-1]
    return [*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)] if line else line
