"""A progress bar for long work: on stderr, and on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# Work that ends sooner than this needs no bar.
PATIENCE = 0.4


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started = bar.add_task(doing), time.monotonic()
    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if not bar.live.is_started and time.monotonic() - started > PATIENCE:
                stack.enter_context(bar)

        yield report
