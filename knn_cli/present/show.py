"""Where the class is in the lesson: which step, and which page of it."""

from knn_cli.lesson.blocks import Step
from knn_cli.present.pages import Page, Pager, unspoilt
from knn_cli.present.what_if import WhatIf


class Show:
    def __init__(self, what_if: WhatIf, pager: Pager) -> None:
        self.what_if, self.pager = what_if, pager
        self.steps = unspoilt(what_if.lesson)
        self.go_to(0)

    @property
    def step(self) -> Step:
        return self.steps[self.step_index]

    @property
    def page(self) -> Page:
        return self.pages[self.page_index]

    def go_to(self, step: int, page: int = 0) -> None:
        """Only this step is laid out, which keeps every key quick. -1 is the last."""
        self.step_index = step % len(self.steps)
        self.pages = self.pager.pages(self.step)
        self.page_index = min(page, len(self.pages) - 1) % len(self.pages)

    def forward(self) -> None:
        if self.page_index + 1 < len(self.pages):
            self.page_index += 1
        elif self.step_index + 1 < len(self.steps):
            self.go_to(self.step_index + 1)

    def back(self) -> None:
        if self.page_index:
            self.page_index -= 1
        elif self.step_index:
            self.go_to(self.step_index - 1, page=-1)

    def change(self, what_if: WhatIf | None = None, pager: Pager | None = None) -> None:
        """Another question or another window size, without losing the place."""
        earlier = [step.kind for step in self.steps[: self.step_index + 1]]
        was_on_diagram = _has_diagram(self.page)
        was_at_end = 0 < self.page_index == len(self.pages) - 1
        self.what_if, self.pager = what_if or self.what_if, pager or self.pager
        self.steps = unspoilt(self.what_if.lesson)
        # A step that is gone, such as scaling, gives way to the one before it, never a later one.
        kinds = [step.kind for step in self.steps]
        step = next(kinds.index(kind) for kind in reversed(earlier) if kind in kinds)
        self.go_to(step, -1 if was_at_end else self.page_index)
        if was_on_diagram:
            diagrams = (at for at, page in enumerate(self.pages) if _has_diagram(page))
            self.page_index = next(diagrams, self.page_index)

    def click(self, column: int, row: int) -> None:
        if 0 <= row < len(self.page):
            _, drawing, row_in_drawing = self.page[row]
            if found := drawing and drawing.spot_at(column, row_in_drawing):
                self.change(self.what_if.with_query_at(*found))


def _has_diagram(page: Page) -> bool:
    return any(line.drawing for line in page)
