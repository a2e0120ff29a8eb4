"""Writing a file without ever losing one."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from knn_cli.errors import InputError


def refuse_to_replace(path: Path, inputs: Iterable[str | None]) -> None:
    """An input of None or `-` is standard input, which may have been redirected from a file."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not os.path.isdir(path.parent):
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another place.")
    for source in inputs:
        with suppress(OSError):
            read = os.fstat(0) if source in (None, "-") else os.stat(source or "")
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat()):
                raise InputError(f"{path} is an input, and would be replaced. Choose another name.")


def write_file(path: Path, content: bytes) -> None:
    """The old file stays as it was until the new one is whole."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A device or a pipe, which can't be replaced.
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".knn-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                os.close(os.open(path, os.O_WRONLY))  # A read-only file is refused here.
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
