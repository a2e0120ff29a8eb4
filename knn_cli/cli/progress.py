"""A progress bar for long work: on stderr, and on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

# Work that ends in fewer seconds than this needs no bar.
PATIENCE = 1.0
REDRAW = 0.1


@contextmanager
def progress_bar(doing: str, *sources: object) -> Iterator[Callable[[int, int], None] | None]:
    """It pulses until the work reports how far it is. None is drawn over a table being typed."""
    if not sys.stderr.isatty() or ("-" in sources and sys.stdin.isatty()):
        yield None
        return
    so_far, is_over = dict[str, int](), Event()
    drawer = Thread(target=_draw, args=(doing, so_far, is_over))
    drawer.start()
    try:
        yield lambda done, total: so_far.update(completed=done, total=total)
    finally:
        is_over.set()
        drawer.join()


def _draw(doing: str, so_far: dict[str, int], is_over: Event) -> None:
    if is_over.wait(PATIENCE):
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        while not is_over.wait(REDRAW):
            bar.update(task, completed=so_far.get("completed"), total=so_far.get("total"))
