"""The standard streams: output that can't be written, remarks, progress, and the keyboard."""

import errno
import io
import os
import shutil
import stat
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread
from typing import IO

import typer

from knn_cli.errors import InputError, as_flag, spelt
from knn_cli.render.characters import visible

UTF8_CODE_PAGE = 65001


class _Closed(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, _: object) -> int:
        raise OSError(errno.EBADF, "Standard output is closed")


def prepare_streams() -> None:
    """Python gives None for a stream that was closed, and would then drop results in silence."""
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    if sys.stdout is None:
        sys.stdout = io.TextIOWrapper(_Closed(), write_through=True)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows code page has no √ or Δ.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_pipe(stream: IO[str]) -> bool:
    """Windows' pipes claim to be seekable, so only the kind of file tells."""
    with suppress(OSError):
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    return False


def garbles_signs() -> bool:
    """PowerShell decodes what is piped with the console's code page, whatever was written."""
    if sys.platform == "win32" and is_pipe(sys.stdout):
        import ctypes

        return ctypes.windll.kernel32.GetConsoleOutputCP() not in (0, UTF8_CODE_PAGE)
    return False


@contextmanager
def writing_output() -> Iterator[None]:
    """A reader that has seen enough, such as `head`, is no failure. A full disk is one."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        is_windows_pipe = os.name == "nt" and is_pipe(sys.stdout)
        discard(sys.stdout)
        if isinstance(error, BrokenPipeError) or (is_windows_pipe and error.errno == errno.EINVAL):
            raise typer.Exit from None
        what = f"use {error.filename}" if error.filename else "write the output"
        raise InputError(f"Can't {what}: {error.strerror or error}.") from None


def discard(stream: IO[str]) -> None:
    """Python would otherwise complain when it flushes again at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(*remarks: str) -> None:
    """On stderr, where they stay out of the results."""
    width = shutil.get_terminal_size().columns
    wrapper = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False)
    for remark in remarks:
        print(wrapper.fill(visible(spelt(remark, as_flag))), file=sys.stderr)


# The keyboard, and input that can be read only once


def _is_watched() -> bool:
    """Whether the output goes to a terminal, and this isn't a job in its background."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return False
    if sys.platform == "win32":
        return True
    try:
        return os.tcgetpgrp(sys.stderr.fileno()) == os.getpgrp()
    except OSError:
        return True  # The terminal doesn't control this process, so there is no background.


def has_keyboard(*, table_was_piped: bool) -> bool:
    """Whether a person is watching and can type. If so, standard input is now their terminal."""
    if not _is_watched():
        return False
    if sys.stdin.isatty():
        return True
    if not table_was_piped:
        return False
    try:
        if not os.isatty(0):
            # Textual reads descriptor 0 itself, so a new `sys.stdin` alone would not do.
            os.dup2(os.open("/dev/tty", os.O_RDWR), 0)
    except OSError:
        return False
    sys.stdin = open(0, closefd=False, errors="replace")  # noqa: SIM115
    return True


def ask(question: str) -> str:
    return input(f"{visible(question)}: ").strip()


class Pipes(ExitStack):
    """What was piped in, kept so that a command can be run again after a stop.

    Reading it first also keeps a progress bar from drawing over a table that is being typed.
    Both matter only on a terminal, so elsewhere nothing is kept.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stdin: bytes | None = None
        self._copies: dict[str, str] = {}

    def kept(self, source: str) -> str:
        """A source that gives the same bytes in every run."""
        is_stream = os.path.exists(source) and not (os.path.isfile(source) or os.path.isdir(source))
        if not ((source == "-" or is_stream) and sys.stderr.isatty()):
            return source
        from knn_cli.reading.source import read_bytes

        if source == "-":
            if self.stdin is None:
                self.stdin = read_bytes(source)
            self.rewind()
            return source
        if source not in self._copies:
            from tempfile import NamedTemporaryFile

            # A named pipe, such as the shell's <(...). Its copy is deleted on the way out.
            copy = self.enter_context(NamedTemporaryFile(prefix="knn-pipe-"))  # noqa: SIM115
            copy.write(read_bytes(source))
            copy.flush()
            self._copies[source] = copy.name
        return self._copies[source]

    def rewind(self) -> None:
        if self.stdin is not None:
            sys.stdin = io.TextIOWrapper(io.BytesIO(self.stdin))


# A progress bar for long work: on stderr, and on a terminal only


# Work that ends in fewer seconds than this needs no bar.
PATIENCE = 1.0
REDRAW = 0.1


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None] | None]:
    """It pulses until the work reports how far it is."""
    if not sys.stderr.isatty():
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
        bar.console.show_cursor()  # Ctrl-Z would otherwise leave the shell without one.
        task = bar.add_task(doing, total=None)
        while not is_over.wait(REDRAW):
            bar.update(task, completed=so_far.get("completed"), total=so_far.get("total"))
