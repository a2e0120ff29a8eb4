"""Writing a file in the format of its name, without ever losing one."""

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from knn_cli.api.values import one_of
from knn_cli.errors import InputError, quote
from knn_cli.words import listed

ENDINGS = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".json": "json",
    ".csv": "csv",
    ".png": "png",
    ".svg": "svg",
    ".pdf": "pdf",
}


def format_for(path: Path | None, format: str | None, formats: Sequence[str]) -> str:
    """The format that is named, or else that of the file's ending, or else the first."""
    if format is not None:
        return one_of("format", ENDINGS.get(f".{format}", format), formats)
    if path is None or not path.suffix:
        return formats[0]
    endings = {ending: name for ending, name in ENDINGS.items() if name in formats}
    if path.suffix.casefold() not in endings:
        raise InputError(
            f"This command can't write a {quote(path.suffix)} file. "
            f"End the file's name with {listed(list(endings), 'or', most=len(endings))}."
        )
    return endings[path.suffix.casefold()]


def refuse_to_replace(path: Path, inputs: Iterable[str]) -> None:
    """An input of `-` is standard input, which may have been redirected from a file."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not os.path.isdir(path.parent):
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another place.")
    for source in inputs:
        with suppress(OSError, ValueError):
            read = os.fstat(0) if source == "-" else os.stat(source)
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat()):
                raise InputError(f"{path} is an input, and would be replaced. Choose another name.")


def write_file(path: Path, content: str | bytes) -> None:
    """The old file stays as it was until the new one is whole."""
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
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
