"""Sharing out work among copies of this process, which see its arrays without being sent them."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_work: Callable[[Any], Any]


def can_fork() -> bool:
    """Copying a process is safe only on Linux, and only while it has a single thread."""
    return sys.platform == "linux" and threading.active_count() == 1


def in_processes(work: Callable[[T], R], items: Iterable[T], processes: int) -> Iterator[R]:
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(processes, _start, (work,)) as pool:
        yield from pool.imap(_do, items)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Ctrl-C is for the first process to handle, by ending the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do(item: Any) -> Any:
    return _work(item)
