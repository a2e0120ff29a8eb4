"""Where the class is in the lesson: which chapter, which of its slides, and which page of that."""

from dataclasses import replace

from knn_cli.errors import InputError
from knn_cli.present.pages import Page, Pager
from knn_cli.present.storyboard import MOST_ROWS_CHARTED, PLAYGROUND, Storyboard
from knn_cli.present.views import views_of
from knn_cli.present.what_if import SETTINGS, WhatIf


class Show:
    """Only the slide that is showing is laid out, which keeps every key quick."""

    def __init__(self, what_if: WhatIf, pager: Pager) -> None:
        self._open(what_if, pager)
        self._go_to(0)

    def _open(self, what_if: WhatIf, pager: Pager) -> None:
        self.what_if, self.pager = what_if, pager
        self.storyboard = Storyboard(what_if, pager.height)
        self.chapters = [*self.storyboard.chapters]

    @property
    def page(self) -> Page:
        return self.pages[self.page_index]

    @property
    def position(self) -> str:
        places = [
            ("Step", self.chapter_index, len(self.chapters)),
            ("slide", self.slide_index, len(self.slides)),
            ("page", self.page_index, len(self.pages)),
        ]
        return ", ".join(f"{name} {at + 1}/{count}" for name, at, count in places if count > 1)

    def _go_to(self, chapter: int, slide: int = 0, page: int = 0) -> None:
        """-1 is the last of each."""
        self.chapter_index, self.chapter = chapter % len(self.chapters), self.chapters[chapter]
        self.slides = self.storyboard.chapters[self.chapter]()
        self._turn_to(slide, page)

    def _turn_to(self, slide: int, page: int) -> None:
        self.slide_index = min(slide, len(self.slides) - 1) % len(self.slides)
        self.pages = self.pager.pages(self.slides[self.slide_index])
        self.page_index = min(page, len(self.pages) - 1) % len(self.pages)

    def press(self, key: str) -> bool:
        """Acts on a key that the terminal and the browser share, and says whether it is one."""
        what_if = self.what_if
        match key:
            case "→" | "←":
                self._turn(1 if key == "→" else -1)
            case "home" | "end":
                self._go_to(0 if key == "home" else -1)
            case "+" | "-":
                self.ask(what_if.with_k(what_if.method.k + (1 if key == "+" else -1)))
            case "r" if not self.storyboard.views.has_regions:
                raise InputError("This picture has no regions to shade.")
            case "c" if not self.storyboard.has_curves:
                raise InputError(
                    "The error curves need a column to predict, and the distances between all the "
                    f"rows of a table that has 3 to {MOST_ROWS_CHARTED:,} of them."
                )
            case "r" | "c" if self.chapter != PLAYGROUND:
                layer = "regions" if key == "r" else "curves"
                raise InputError(f"The {layer} are on the last screen. Press End to go there.")
            case "r":
                self.change(replace(what_if, regions=not what_if.regions))
            case "c":
                self.change(replace(what_if, curves=not what_if.curves))
            case "0":
                self.ask(WhatIf.about(what_if.first, what_if.whole))
            case _ if key in SETTINGS:
                self.ask(what_if.with_next(SETTINGS[key]))
            case _:
                return False
        return True

    def _turn(self, way: int) -> None:
        """One page on for 1, or one back for -1."""
        nearest = 0 if way > 0 else -1
        if 0 <= self.page_index + way < len(self.pages):
            self.page_index += way
        elif 0 <= self.slide_index + way < len(self.slides):
            self._turn_to(self.slide_index + way, nearest)
        elif 0 <= self.chapter_index + way < len(self.chapters):
            self._go_to(self.chapter_index + way, nearest, nearest)

    def change(self, what_if: WhatIf | None = None, pager: Pager | None = None) -> None:
        """Another question or another window size, without losing the place."""
        earlier = self.chapters[: self.chapter_index]
        self._open(what_if or self.what_if, pager or self.pager)
        if self.chapter in self.chapters:
            self._go_to(self.chapters.index(self.chapter), self.slide_index, self.page_index)
        else:
            # A chapter that is gone gives way to the one before it, which spoils nothing.
            self._go_to(max(at for at, name in enumerate(self.chapters) if name in earlier), -1)

    def ask(self, what_if: WhatIf, *, is_dragging: bool = False) -> None:
        """Changes the question. The axes grow if Q has left them, but never under the pointer."""
        if not (is_dragging or views_of(what_if).holds_query):
            what_if = replace(what_if, anchor=what_if.query)
        self.change(what_if)
