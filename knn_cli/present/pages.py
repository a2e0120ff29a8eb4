"""Fitting a slide to a screen. Nothing is cropped: what doesn't fit goes on the next page.

Sizes are in a terminal's characters. The deck has a Pager of its own, for type that is set.
"""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from knn_cli.api.common.result import Interface
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Block, Choice, Formula, Paragraph, Plain, Table, quiet, spans
from knn_cli.lesson.figure import Figure
from knn_cli.lesson.plane import Plane
from knn_cli.maths.expression import as_text
from knn_cli.render.terminal.pen import Line, width_of
from knn_cli.render.terminal.screen import Terminal, lines_of


class Extra(NamedTuple):
    """Blocks that are shown only if there is room for them.

    If there isn't, the smaller `or_else` is tried, and failing that `at_least` is shown. Earlier
    Extras get the room first, except that one that `gives_way` comes after all the others.
    """

    blocks: Sequence[Block]
    or_else: Sequence[Block] = ()
    gives_way: bool = False
    at_least: Sequence[Block] = ()


@frozen
class Slide:
    """The `picture` goes with the blocks wherever it fits, and a `chart` goes under them.

    A slide that `needs_picture` shows it with only its opening words, sooner than go without.
    """

    title: str
    blocks: Sequence[Block | Extra]
    picture: Figure | None = None
    plane: Plane | None = None
    needs_picture: bool = False
    chart: Figure | None = None


def notes_of(figure: Figure | None) -> Extra:
    """Among the text, because under the picture they would change its size from slide to slide."""
    return Extra([Paragraph(quiet(" ".join(figure.notes)))] if figure and figure.notes else [])


GUTTER = 2
NARROWEST_PICTURE = 26
CHART_LINES = 13
# The least height of a picture under the text, and its share of a taller screen.
NUMBER_LINE_BENEATH, PLANE_BENEATH = (9, 0.3), (12, 0.57)
# A header of three lines, and the rules. A table that takes more has had its cells wrapped.
TABLE_TRIMMINGS = 5
# The brackets, or else the sentence, round an option that is mentioned with no value.
ADVICE = re.compile(r" ?\([^()]*\ufdd0\w+\ufdd1[^()]*\)|[^.(]*\ufdd0\w+\ufdd1[^.]*\.?")


class Piece(NamedTuple):
    block: Plain
    lines: list[Line]


class Page(NamedTuple):
    """The text has `width` and `height`, and the picture has what is left beside or under it."""

    slide: Slide
    pieces: Sequence[Piece]
    picture: Figure | None
    width: int
    height: int


def _in_words(keyword: str, value: str | None) -> str:
    return f"{value} scaling" if keyword == "scale" else f'the rule "{value}"'


def _for_the_class(blocks: Iterable[Plain]) -> Iterator[Plain]:
    """The class types no commands, so advice about options goes, and a choice is put in words."""
    worded = Interface(_in_words).worded
    for block in blocks:
        parts = spans(block.text) if isinstance(block, Paragraph) else []
        rest, found = ADVICE.subn("", "".join(span.text for span in parts))
        if not found:
            yield worded(block)
        elif rest.strip():
            yield worded(Paragraph(quiet(rest.strip())))


class Pager(NamedTuple):
    width: int
    height: int
    ascii: bool = False

    def pages(self, slide: Slide) -> list[Page]:
        return [part for page in self._arranged(slide) for part in _cut_to_size(page)]

    def _arranged(self, slide: Slide) -> list[Page]:
        """The picture goes beside the text, or else beneath it. A number line prefers beneath."""
        if picture := slide.picture and replace(slide.picture, notes=()):
            ways = [self._beside, self._beneath]
            for way in ways if picture.panels[0].y_name else reversed(ways):
                # In a narrow column, tables may be cut into many more pages than they need.
                pages = way(slide, picture)
                if pages and (len(pages) <= 2 or len(pages) <= len(self._alone(slide))):
                    return pages
        if not (picture and slide.needs_picture):
            return self._alone(slide)
        opening = [*takewhile(lambda block: isinstance(block, Paragraph), slide.blocks)]
        # The notes tell how to read the picture, so they stay beside it.
        notes = notes_of(slide.picture)
        pictured = self._beside(replace(slide, blocks=[*opening, notes]), picture)
        rest = [block for block in slide.blocks[len(opening) :] if block != notes]
        if not pictured:  # The window is too narrow for anything to go beside a picture.
            return [*self._alone(slide), Page(slide, [], picture, self.width, 0)]
        others = self._alone(replace(slide, blocks=rest))
        return pictured + others if opening else others + pictured

    def _alone(self, slide: Slide) -> list[Page]:
        blank = Page(slide, [], None, self.width, self.height)
        return self._flow(blank, self._needed(slide, self.width))

    def _beside(self, slide: Slide, picture: Figure) -> list[Page]:
        """Only a few widths are tried, so that the picture seldom changes its size."""
        half = (self.width - GUTTER) // 2
        widest = self.width - GUTTER - max(NARROWEST_PICTURE, self.width // 3)
        for width in (half, (half + widest) // 2, widest) if half <= widest else ():
            needed = self._needed(slide, width)
            # In a narrow column, a choice of tables may give way to a long list of sums.
            keeps_tables = all(
                any(isinstance(piece.block, Table) for piece in pieces)
                for block, pieces in zip(slide.blocks, needed, strict=True)
                if isinstance(block, Choice)
            )
            if keeps_tables and all(_is_whole(piece, width) for piece in chain(*needed)):
                return self._flow(Page(slide, [], picture, width, self.height), needed)
        return []

    def _beneath(self, slide: Slide, picture: Figure) -> list[Page]:
        needed = self._needed(slide, self.width)
        least, share = PLANE_BENEATH if picture.panels[0].y_name else NUMBER_LINE_BENEATH
        height = self.height - max(least, round(self.height * share))
        if len(lines_of(chain(*needed))) > _room(slide, height):
            return []
        return self._flow(Page(slide, [], picture, self.width, height), needed)

    def _pieces(self, blocks: Sequence[Block], width: int) -> list[Piece]:
        terminal = Terminal.on(io.StringIO(), width, ascii=self.ascii)
        plain = _for_the_class(terminal.plain_blocks(blocks))
        return [Piece(block, terminal.block(block)) for block in plain]

    def _needed(self, slide: Slide, width: int) -> list[list[Piece]]:
        """The pieces of each block. Of an Extra, only those that must be shown."""
        return [
            self._pieces(block.at_least if isinstance(block, Extra) else [block], width)
            for block in slide.blocks
        ]

    def _flow(self, blank: Page, needed: list[list[Piece]]) -> list[Page]:
        """Extras go in only if they leave it all on one page."""
        slide, _, _, width, height = blank
        groups, room = [*needed], _room(slide, height)
        extras = {at: block for at, block in enumerate(slide.blocks) if isinstance(block, Extra)}
        for at in sorted(extras, key=lambda at: extras[at].gives_way):
            for blocks in extras[at].blocks, extras[at].or_else:
                groups[at] = self._pieces(blocks, width)
                is_whole = all(_is_whole(piece, width) for piece in groups[at])
                if groups[at] and is_whole and len(lines_of(chain(*groups))) <= room:
                    break
                groups[at] = needed[at]
        pages: list[list[Piece]] = [[]]
        for whole in chain(*groups):
            left = height - len(lines_of(pages[-1])) - 1 if pages[-1] else height
            for piece in self._cut(whole, width, height, left):
                if pages[-1] and len(lines_of([*pages[-1], piece])) > height:
                    pages.append([])
                pages[-1].append(piece)
        return [blank._replace(pieces=pieces) for pieces in pages]

    def _cut(self, piece: Piece, width: int, height: int, left: int) -> Iterator[Piece]:
        """A table that runs over is cut evenly between rows, and has its header on every page.

        It starts in the lines that are `left` on this page, if those are most of the page.
        """
        table, room = piece.block, left if 2 * left > height else height
        if not isinstance(table, Table) or len(piece.lines) <= room:
            yield piece
            return
        pages = math.ceil((len(piece.lines) - room) / max(height - TABLE_TRIMMINGS, 1)) + 1
        start, most = 0, math.ceil(len(table.rows) / pages)
        while start < len(table.rows):
            for end in range(start + most, start, -1):
                rule = table.rule_after - start if start < table.rule_after < end else 0
                rows = replace(table, rows=table.rows[start:end], rule_after=rule)
                (part,) = self._pieces([rows], width)
                if len(part.lines) <= room:
                    break
            yield part
            start, room = end, height


def _cut_to_size(page: Page) -> list[Page]:
    """A sum of many features may be longer than the screen, and a number may be wider."""
    whole = lines_of(page.pieces)
    lines = [part for line in whole for part in _folded(line, page.width)]
    if len(lines) == len(whole) <= page.height:
        return [page]
    parts = (lines[start : start + page.height] for start in range(0, len(lines), page.height))
    return [page._replace(pieces=[Piece(page.pieces[0].block, part)]) for part in parts]


def _folded(line: Line, width: int) -> Iterable[Line]:
    size = width_of(line)
    return Segment.divide(line, range(width, size + width, width)) if size > width else [line]


def _room(slide: Slide, height: int) -> int:
    return height - CHART_LINES if slide.chart else height


def _is_whole(piece: Piece, width: int) -> bool:
    """Whether it is read as easily here as on a wide page."""
    block, lines = piece
    if isinstance(block, Formula):
        return all(cell_len(as_text(step)) + 4 <= width for step in block.steps)
    if isinstance(block, Table) and len(lines) > len(block.rows) + TABLE_TRIMMINGS:
        return False
    return all(width_of(line) <= width for line in lines)
