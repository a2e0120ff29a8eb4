"""Writing a file in the format of its name, without ever losing one."""

import os
import stat
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from knn_cli.api.values import one_of
from knn_cli.errors import InputError, quote
from knn_cli.render.formats import ENDINGS
from knn_cli.words import listed

# What a class's folder holds, less the endings. None of it is ever replaced.
SET_FILES = ("sheets", "all-sheets", "key", "answers")


def format_for(path: Path | None, format: str | None, formats: Sequence[str]) -> str:
    """The format that is named, or else that of the file's ending, or else the first."""
    if format is not None:
        return one_of("format", ENDINGS.get(f".{format}", format), formats)
    if path is None or not path.suffix:
        return formats[0]
    endings = {ending: name for ending, name in ENDINGS.items() if name in formats}
    if path.suffix.casefold() not in endings:
        raise InputError(
            f"This can't be written as a {quote(path.suffix)} file. "
            f"End the file's name with {listed(list(endings), 'or', most=len(endings))}."
        )
    return endings[path.suffix.casefold()]


def refuse_to_replace(path: Path, inputs: Iterable[str]) -> None:
    """An input of `-` is standard input, which may have been redirected from a file."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not os.path.isdir(path.parent):
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another place.")
    is_in_a_set = all(os.path.exists(path.parent / name) for name in ("sheets", "key.json"))
    if is_in_a_set and path.stem.casefold() in SET_FILES and os.path.exists(path):
        raise InputError(f"{path} belongs to a class's homework. Choose another name.")
    for source in inputs:
        with suppress(OSError, ValueError):
            read = os.fstat(0) if source == "-" else os.stat(source)
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat()):
                raise InputError(f"{path} is an input, and would be replaced. Choose another name.")


def write_file(path: Path, content: str | bytes) -> None:
    """The old file stays as it was until the new one is whole."""
    if isinstance(content, str):
        # Without a byte order mark, Excel reads a CSV file in the local code page.
        needs_mark = path.suffix.casefold() == ".csv" and not content.isascii()
        content = content.encode("utf-8-sig" if needs_mark else "utf-8", "backslashreplace")
    try:
        if (stream := _stream_at(path)) is None:
            _replace(Path(os.path.realpath(path)), content)
        else:
            with open(stream, "ab", closefd=stream is path) as file:
                file.write(content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from None


def can_have_side_files(path: Path) -> bool:
    with suppress(OSError):
        return _stream_at(path) is None
    return False


def write_side_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each is named after its content, so one that is there already is left as it is."""
    for name, content in files.items():
        path = folder / name
        try:
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"Can't make the folder {path.parent}: {error.strerror}.") from None
        if not os.path.lexists(path):
            write_file(path, content)


def _stream_at(path: Path) -> Path | int | None:
    """A device, a pipe or an open descriptor, which is added to: `-o /dev/stdout >> log`."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return path
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(found, os.fstat(descriptor)):
                return descriptor
    return path if os.path.realpath(path.parent) == os.path.realpath("/dev/fd") else None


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
