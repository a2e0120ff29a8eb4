"""The one list of formats, and the way from a lesson to a file in any of them."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.figure import Figure
from knn_cli.render.characters import ACTIVE

LONGEST_STEM = 60
LARGEST_FLOAT = 10**300


class Format(NamedTuple):
    """The `writer` is a module with `write(lesson, document) -> str`, loaded when it is used.

    A format with no writer doesn't hold a lesson: it is a record, a table or a picture.
    """

    endings: tuple[str, ...]
    writer: str | None = None


FORMATS = {
    "text": Format((".txt",), "knn_cli.render.terminal.screen"),
    "markdown": Format((".md", ".markdown"), "knn_cli.render.markdown"),
    "html": Format((".html", ".htm"), "knn_cli.render.html"),
    "latex": Format((".tex",), "knn_cli.render.latex"),
    **{name: Format((f".{name}",)) for name in ("json", "csv", "png", "svg", "pdf")},
}
WRITTEN_FORMATS = tuple(name for name, format in FORMATS.items() if format.writer)
ENDINGS = {ending: name for name, format in FORMATS.items() for ending in format.endings}


@dataclass
class Document:
    """A lesson in one format.

    `stem` is its file's name less the ending. With none, it can have no files beside it.
    `side_files` are those files, by their relative paths. `remarks` are for whoever asked for it.
    """

    ascii: bool = False
    stem: str | None = None
    text: str = ""
    side_files: dict[str, bytes] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def attach(self, figure: Figure, kind: str) -> str | None:
        """Saves a picture beside the document, and gives its path. None if that can't be done.

        The file is named after its content, so one that has the name never needs replacing.
        """
        if self.stem is None:
            return None
        from hashlib import sha256

        from knn_cli.render.picture.saving import picture

        try:
            content = picture(replace(figure, notes=()), "", kind)  # The writer sets the notes.
        except InputError as error:
            self.remarks.append(f"A picture is drawn in text. {error.message}")
            return None
        # These characters need no quoting in any format.
        words = re.findall("[A-Za-z0-9]+", self.stem[:LONGEST_STEM])
        path = f"{'-'.join([*words, 'pictures'])}/{sha256(content).hexdigest()[:12]}.{kind}"
        self.side_files[path] = content
        return path


def written(
    lesson: Lesson, format: str, *, ascii: bool = False, stem: str | None = None
) -> Document:
    document = Document(ascii, stem)
    document.text = import_module(str(FORMATS[format].writer)).write(lesson, document)
    return document


def template(path: str) -> str:
    """One of the package's files of CSS, JavaScript or LaTeX."""
    return (Path(__file__).parents[1] / path).read_text(encoding="utf-8")


def as_json(record: object, *, ascii: bool = False) -> str:
    """A list of records gets one line for each, so that a million of them stay manageable."""
    import json  # A lesson on the screen does without it.

    if isinstance(record, list):
        encode = json.JSONEncoder(default=_number, ensure_ascii=ascii).encode
        text = "[\n" + ",\n".join(map(encode, record)) + "\n]"
    else:
        text = json.dumps(record, default=_number, ensure_ascii=ascii, indent=2)
    if not text.replace("\n", "").isprintable():
        text = re.sub(f"(?!\n){ACTIVE}", lambda found: f"\\u{ord(found[0]):04x}", text)
    return text + "\n"


def _number(number: Fraction) -> int | float:
    """A whole number has no limit in JSON, so one too large for a float is written as that."""
    is_whole = number.denominator == 1 or abs(number) > LARGEST_FLOAT
    return round(number) if is_whole else float(number)
