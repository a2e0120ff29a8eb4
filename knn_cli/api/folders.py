"""Writing a set of files into a folder: all of them, or none."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from knn_cli.api.files import write_file
from knn_cli.api.result import Result
from knn_cli.api.voice import Voice
from knn_cli.errors import InputError, as_flag
from knn_cli.render.formats import FORMATS


def ending_of(format: str) -> str:
    return FORMATS[format].endings[0]


def page(result: Result, format: str, remarks: list[str], *, ascii: bool = False) -> str | bytes:
    """One file of many. Whatever its writer has to say is added to `remarks`, once."""
    said: list[str] = []
    result.voice = Voice(as_flag, remark=said.append)
    content = result.content(format, ascii=ascii)
    remarks += [remark for remark in said if remark not in remarks]
    return content


def check_folder(folder: Path) -> None:
    """Asked before any work, so that a refusal comes at once."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    if not os.path.isdir(folder.parent):
        raise InputError(f"There is no folder {folder.parent}. Make it, or choose another place.")


def write_folder(folder: Path, files: Iterable[tuple[str, str | bytes]]) -> None:
    """Nothing is put in its place until every file is whole."""
    is_new = not os.path.isdir(folder)
    try:
        folder.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".knn-", dir=folder) as draft:
            for name, content in files:
                Path(draft, name).parent.mkdir(exist_ok=True)
                write_file(Path(draft, name), content)
            for made in list(Path(draft).iterdir()):
                made.replace(folder / made.name)
    except OSError as error:
        raise InputError(
            f"Can't write in {folder}: {error.strerror}. Choose another place."
        ) from None
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # This only succeeds if nothing was written.
