"""The lesson as slides: full screen in a terminal, or as a web page."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from knn_cli.api.common import Data, Progress, Query, Whole
from knn_cli.api.common.question import problem_of, question_of
from knn_cli.api.common.result import Interface, Result
from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.query.typed import read_query


class Presentation(NamedTuple):
    """The `notes` on how the table was read are told to the teacher, and stay off the slides."""

    notes: Sequence[str]
    what_if: WhatIf

    def as_web_page(self, interface: Interface, ascii: bool, progress: Progress | None) -> Result:
        from knn_cli.present.deck import deck

        interface.tell(self.notes)
        page = deck(self.what_if, progress)
        content = page.encode("ascii" if ascii else "utf-8", "xmlcharrefreplace")
        return Result(lambda: Lesson("", []), formats=["html"], own={"html": lambda: content})

    def run_in_browser(self, interface: Interface, announce: Callable[[str], None]) -> None:
        """Serves the slides until Ctrl-C. `announce` is given their address."""
        from knn_cli.present.live import Live, Server

        interface.tell(self.notes)
        with Server(Live(self.what_if)) as server, suppress(KeyboardInterrupt):
            announce(server.address)
            import_module("numpy")  # While the browser opens, so that no key waits for it.
            server.serve_forever()

    def run_in_terminal(self, interface: Interface, ascii: bool) -> int:
        """Takes over the screen until the teacher quits, and gives the exit status."""
        from knn_cli.present.app import Projector  # Textual is slow to load.

        interface.tell(self.notes)
        projector = Projector(self.what_if, ascii)
        projector.run()
        return projector.return_code or 0


def present(
    data: Data, query: Query | None = None, k: Whole | None = None, **options: Any
) -> Presentation:
    """Works out the question that the slides open with."""
    question = question_of(data, query, k, **options)
    problem, sheet = question.problem, question.sheet()
    whole = sheet.dataset
    if problem.truth is not None:  # The query is a row, which `tune` would test with the rest.
        with suppress(InputError):
            tuned = problem_of(problem.table, None, needs_query=False, needs_target=True).dataset
            if sheet.distances_are_given or tuned.feature_names == sheet.dataset.feature_names:
                whole = tuned
    return Presentation(problem.notes, WhatIf.about(sheet, whole, partial(read_query, problem)))
