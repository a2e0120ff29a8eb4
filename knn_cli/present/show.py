"""Where the class is in the lesson: which chapter, which of its slides, and which page of that."""

from dataclasses import replace

from knn_cli.errors import InputError
from knn_cli.present.pages import Page, Pager
from knn_cli.present.storyboard import MOST_ROWS_CHARTED, PLAYGROUND, Storyboard, has_curves
from knn_cli.present.views import views_of
from knn_cli.present.what_if import CATALOGUES, WhatIf

SETTINGS = {setting[0]: setting for setting in CATALOGUES}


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

    @property
    def position(self) -> str:
        places = [
            ("Step", self.chapter_index, len(self.chapters)),
            ("slide", self.slide_index, len(self.slides)),
            ("page", self.page_index, len(self.pages)),
        ]
        return ", ".join(f"{name} {at + 1}/{count}" for name, at, count in places if count > 1)

    def go_to(self, chapter: int, slide: int = 0, page: int = 0) -> None:
        """-1 is the last of each."""
        self.chapter_index = chapter % len(self.chapters)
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
                self.forward() if key == "→" else self.back()
            case "home" | "end":
                self.go_to(0 if key == "home" else -1)
            case "+" | "-":
                self.ask(what_if.with_k(what_if.method.k + (1 if key == "+" else -1)))
            case "r" | "c":
                self._switch("regions" if key == "r" else "curves")
            case "0":
                self.ask(what_if.afresh())
            case _ if key in SETTINGS:
                self.ask(what_if.with_next(SETTINGS[key]))
            case _:
                return False
        return True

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
            kept = (self.chapters.index(name) for name in earlier if name in self.chapters)
            self.go_to(max(kept), -1)

    def ask(self, what_if: WhatIf, *, is_dragging: bool = False) -> None:
        """Changes the question. The axes grow if Q has left them, but never under the pointer."""
        if not (is_dragging or views_of(what_if).holds_query):
            what_if = replace(what_if, anchor=what_if.query)
        self.change(what_if)

    def _switch(self, layer: str) -> None:
        """Turns the playground's regions or curves on or off."""
        what_if = self.what_if
        if layer == "regions" and not self.storyboard.views.has_regions:
            raise InputError("This picture has no regions to shade.")
        if layer == "curves" and not has_curves(what_if.sheet):
            raise InputError(
                "The error curves need a column to predict, and the distances between all the "
                f"rows of a table that has 3 to {MOST_ROWS_CHARTED:,} of them."
            )
        if self.chapter != PLAYGROUND:
            raise InputError(f"The {layer} are on the last screen. Press End to go there.")
        self.change(replace(what_if, **{layer: not getattr(what_if, layer)}))  # type: ignore[arg-type]
