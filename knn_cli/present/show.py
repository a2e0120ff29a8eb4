"""Where the class is in the lesson: which chapter, which of its slides, and which page of that."""

from collections.abc import Iterable, Iterator

from rich.segment import Segment

from knn_cli.present.pages import Page, Pager, Piece
from knn_cli.present.storyboard import Storyboard
from knn_cli.present.what_if import WhatIf
from knn_cli.render.terminal.pen import Line, width_of
from knn_cli.render.terminal.screen import lines_of


class Show:
    """Only the slide that is showing is laid out, which keeps every key quick."""

    def __init__(self, what_if: WhatIf, pager: Pager) -> None:
        self.storyboard, self.pager = Storyboard(what_if, pager.height), pager
        self.go_to(0)

    @property
    def what_if(self) -> WhatIf:
        return self.storyboard.what_if

    @property
    def chapters(self) -> list[str]:
        return [*self.storyboard.chapters]

    @property
    def chapter(self) -> str:
        return self.chapters[self.chapter_index]

    @property
    def page(self) -> Page:
        return self.pages[self.page_index]

    def go_to(self, chapter: int, slide: int = 0, page: int = 0) -> None:
        """-1 is the last of each."""
        self.chapter_index = chapter % len(self.chapters)
        self.slides = self.storyboard.chapters[self.chapter]()
        self._turn_to(slide, page)

    def _turn_to(self, slide: int, page: int) -> None:
        self.slide_index = min(slide, len(self.slides) - 1) % len(self.slides)
        pages = self.pager.pages(self.slides[self.slide_index])
        self.pages = [part for whole in pages for part in _cut_to_size(whole)]
        self.page_index = min(page, len(self.pages) - 1) % len(self.pages)

    def forward(self) -> None:
        if self.page_index + 1 < len(self.pages):
            self.page_index += 1
        elif self.slide_index + 1 < len(self.slides):
            self._turn_to(self.slide_index + 1, 0)
        elif self.chapter_index + 1 < len(self.chapters):
            self.go_to(self.chapter_index + 1)

    def back(self) -> None:
        if self.page_index:
            self.page_index -= 1
        elif self.slide_index:
            self._turn_to(self.slide_index - 1, -1)
        elif self.chapter_index:
            self.go_to(self.chapter_index - 1, -1, -1)

    def change(self, what_if: WhatIf | None = None, pager: Pager | None = None) -> None:
        """Another question or another window size, without losing the place."""
        *earlier, current = self.chapters[: self.chapter_index + 1]
        self.pager = pager or self.pager
        self.storyboard = Storyboard(what_if or self.what_if, self.pager.height)
        if current in self.chapters:
            self.go_to(self.chapters.index(current), self.slide_index, self.page_index)
        else:
            # A chapter that is gone gives way to the one before it, which spoils nothing.
            self.go_to(
                max(self.chapters.index(name) for name in earlier if name in self.chapters), -1
            )


def _cut_to_size(page: Page) -> Iterator[Page]:
    """A sum of many features may be longer than the screen, and a number may be wider."""
    whole = lines_of(page.pieces)
    lines = [part for line in whole for part in _folded(line, page.width)]
    if len(lines) == len(whole) <= page.height:
        yield page
        return
    for start in range(0, len(lines), page.height):
        piece = Piece(page.pieces[0].block, lines[start : start + page.height])
        yield page._replace(pieces=[piece])


def _folded(line: Line, width: int) -> Iterable[Line]:
    size = width_of(line)
    return Segment.divide(line, range(width, size + width, width)) if size > width else [line]
