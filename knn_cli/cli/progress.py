"""A progress bar for long work: on stderr, and on a terminal only."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

# Work that ends in fewer seconds than this needs no bar.
PATIENCE = 1.0
REDRAW = 0.1


@contextmanager
def progress_bar(doing: str, *sources: str) -> Iterator[Callable[[int, int], None] | None]:
    """It pulses until the work reports how far it is.

    A source that is no file may still be being typed, so then it waits for the first report.
    """
    if not sys.stderr.isatty():
        yield None
        return
    is_typed = any(
        one == "-" or (os.path.exists(one) and not os.path.isfile(one)) for one in sources
    )
    so_far, is_over = dict[str, int](), Event()
    drawer = Thread(target=_draw, args=(doing, so_far, is_over, is_typed))
    drawer.start()
    try:
        yield lambda done, total: so_far.update(completed=done, total=total)
    finally:
        is_over.set()
        drawer.join()


def _draw(doing: str, so_far: dict[str, int], is_over: Event, is_typed: bool) -> None:
    is_over.wait(PATIENCE)
    while is_typed and not (so_far or is_over.wait(REDRAW)):
        pass
    if is_over.is_set():
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        bar.console.show_cursor()  # Ctrl-Z would otherwise leave the shell without one.
        task = bar.add_task(doing, total=None)
        while not is_over.wait(REDRAW):
            bar.update(task, completed=so_far.get("completed"), total=so_far.get("total"))
