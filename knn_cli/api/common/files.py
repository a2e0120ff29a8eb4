"""Writing files and folders, without ever losing one."""

import os
import re
import shlex
import stat
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from knn_cli.api.common.options import one_of
from knn_cli.errors import InputError, quote
from knn_cli.render.formats import ENDINGS
from knn_cli.words import listed


def format_for(path: Path | None, format: str | None, formats: Sequence[str]) -> str:
    """The format that is named, or else that of the file's ending, or else the first."""
    if format is not None:
        return one_of("format", ENDINGS.get(f".{format}", format), formats)
    if path is None or not path.suffix:
        return formats[0]
    endings = {ending: name for ending, name in ENDINGS.items() if name in formats}
    if path.suffix.casefold() == ".docx" and "markdown" in formats:
        raise InputError(_through_pandoc(path))
    if path.suffix.casefold() not in endings:
        raise InputError(
            f"This can't be written as a {quote(path.suffix)} file. "
            f"End the file's name with {listed(list(endings), 'or', most=len(endings))}."
        )
    return endings[path.suffix.casefold()]


def _through_pandoc(path: Path) -> str:
    """pandoc has to be told where the pictures are, and would take -a.md for an option."""
    names = map(str, (path.with_suffix(".md"), path, path.parent))
    words = [f"./{name}" if name.startswith("-") else name for name in names]
    page, docx, folder = (f'"{word}"' if os.name == "nt" else shlex.quote(word) for word in words)
    command = f"pandoc {page} -o {docx}" + f" --resource-path {folder}" * (words[2] != ".")
    return f"For a Word file, write {page} instead, and then convert it:\n  {command}"


def check_destination(path: Path, inputs: Iterable[str]) -> None:
    """An input of `-` is standard input, which may have been redirected from a file."""
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give the name of a file.")
    _check_parent(path)
    for source in inputs:
        with suppress(OSError, ValueError):
            read = os.fstat(0) if source == "-" else os.stat(source)
            if stat.S_ISREG(read.st_mode) and os.path.samestat(read, path.stat()):
                raise InputError(f"{path} is an input, and would be replaced. Choose another name.")


def check_folder(folder: Path) -> None:
    """Asked before any work, so that a refusal comes at once."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    _check_parent(folder)


def _check_parent(path: Path) -> None:
    if not os.path.isdir(path.parent):
        raise InputError(f"There is no folder {path.parent}. Make it, or choose another place.")


def write_file(path: Path, content: str | bytes, side_files: Mapping[str, bytes] = {}) -> None:
    """The old file stays as it was until the new one is whole."""
    if isinstance(content, str):
        # Without a byte order mark, Excel reads a CSV file in the local code page.
        needs_mark = path.suffix.casefold() == ".csv" and not content.isascii()
        content = content.encode("utf-8-sig" if needs_mark else "utf-8", "backslashreplace")
    protect_homework(path, content)
    try:
        # Each is named after its content, so one that is there already is left as it is.
        for name, side_content in side_files.items():
            (path.parent / name).parent.mkdir(exist_ok=True)
            if not os.path.lexists(path.parent / name):
                write_file(path.parent / name, side_content)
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


def write_folder(folder: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Nothing is put in its place until every file is whole."""
    is_new = not os.path.isdir(folder)
    try:
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".knn-", dir=folder) as draft:
            for name, content in files:
                protect_homework(folder / name)
                Path(draft, name).parent.mkdir(exist_ok=True)
                write_file(Path(draft, name), content)
            for made in list(Path(draft).iterdir()):
                made.replace(folder / made.name)
    except OSError as error:
        raise InputError(f"Can't write in {folder}: {error.strerror}. Choose another.") from None
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # This only succeeds if nothing was written.


# Homework, which no output replaces


# A key or a table of answers shows what it is well within this many bytes.
START = 1 << 18
# A worksheet that is followed by its key has this too. Its seed is on the students' pages, so it
# can be made again, and it is not protected.
QUESTIONS = r"Exercise 1:"
WRITTEN_KEY = (r"Seed\s+\d+\.", r"Key to exercise 1\b|Distances and neighbours")
# The students' copy has neither a seed nor a solution.
JSON_KEY = (
    r'\A\W*\{\s*"',
    r'"exercises"\s*:\s*\[',
    r'"parts"\s*:\s*\[',
    r'"rows"\s*:\s*\[',
    r'"seed"\s*:\s*\d|"ranking"\s*:',
)
# A header that says whose row it is, and has a column for a step, such as `2a answer`.
ANSWERS = (
    r"(?i)student|name|version|e-?mail",
    r"(?i)[,;\t][^,;\t]*\d[^,;\t]*\b(answer|prediction|distances|neighbou?rs)\b",
)
# The headers that `mark` and `predict` write.
OUR_TABLES = r",mark,out_of,|,prediction,tie\b"


def protect_homework(path: Path, content: bytes | None = None) -> None:
    """Refuses to replace a key, or a class's answers or sheets beside one.

    Writing the very same `content` again loses nothing, and is allowed.
    """
    if not (start := _start_of(path)):
        return
    if _is_key(start):
        if content is not None and path.read_bytes() == content:
            return
        holds = "a practice key"
    elif not ((holds := _class_work(path, start)) and _lies_beside_a_key(path)):
        return
    raise InputError(
        f"{path} holds {holds}, so it is never replaced. Choose another name, or delete it first."
    )


def _start_of(path: Path) -> str:
    """Only ASCII is looked for, so with its zero bytes gone even UTF-16 needs no decoding."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(START).replace(b"\0", b"").decode("ascii", "ignore")
    return ""


def _has_all(text: str, patterns: Iterable[str]) -> bool:
    return all(re.search(pattern, text) for pattern in patterns)


def _is_key(start: str) -> bool:
    is_written_key = _has_all(start, WRITTEN_KEY) and not re.search(QUESTIONS, start)
    return is_written_key or _has_all(start, JSON_KEY)


def _class_work(path: Path, start: str) -> str:
    """What the file would be, if it lay beside a key. For most files, nothing."""
    # A title or two may stand above the header.
    lines = [line[:2000] for line in start.splitlines()[:4]]
    if re.search(OUR_TABLES, start.partition("\n")[0]):
        return ""
    # A workbook is compressed, and a teacher may have changed the headers, so the name counts too.
    is_named = re.fullmatch(r"(?i)answers\.(csv|xlsx?|ods)", path.name)
    if is_named or any(_has_all(line, ANSWERS) for line in lines):
        return "the students' answers"
    return "the students' sheets" if path.stem.casefold() == "all-sheets" else ""


def _lies_beside_a_key(path: Path) -> bool:
    folders = {path.parent.resolve(), path.resolve().parent}
    return any(_is_key(_start_of(other)) for folder in folders for other in folder.glob("*"))
