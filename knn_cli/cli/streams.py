"""Standard output, when it is closed, full, or a pipe that its reader has left."""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

import typer

from knn_cli.errors import InputError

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
        has_left = isinstance(error, BrokenPipeError) or (
            error.errno == errno.EINVAL and os.name == "nt" and is_pipe(sys.stdout)
        )
        discard(sys.stdout)
        if has_left:
            raise typer.Exit from None
        what = f"use {error.filename}" if error.filename else "write the output"
        raise InputError(f"Can't {what}: {error.strerror or error}.") from None


def discard(stream: IO[str]) -> None:
    """Python would otherwise complain when it flushes again at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
