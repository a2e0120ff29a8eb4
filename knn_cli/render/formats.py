"""The list of formats. A lesson goes to its format's writer, and JSON and CSV are written here."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from knn_cli.errors import InputError
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.figure import Figure
from knn_cli.render.characters import ACTIVE, visible

LONGEST_STEM = 60
LARGEST_FLOAT = 10**300
# A spreadsheet would run a cell that starts like a formula. A signed number is harmless.
HARMLESS = r"\s*[+-]([\d.,]*\d\.?([eE][+-]?\d+)?%?)?\s*\Z"
FORMULA = re.compile(rf"(?!{HARMLESS})(\s*[=+\-@＝＋－＠]|[\t\r])")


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


def as_csv(header: Sequence[str], columns: Sequence[Sequence[str]], *, for_terminal: bool) -> str:
    """Safe to open in a spreadsheet."""
    headed = zip(header, columns, strict=True)
    safe = [_safe([name, *cells], for_terminal) for name, cells in headed]
    plain = "\n".join(map(",".join, zip(*safe, strict=True))) + "\n"
    # Joining is several times faster than the csv module, and enough if no cell needs quotes.
    if '"' not in plain and plain.count(",") + plain.count("\n") == len(safe) * len(safe[0]):
        return plain
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(zip(*safe, strict=True))
    return text.getvalue()


def _safe(cells: list[str], for_terminal: bool) -> list[str]:
    """One look at the whole column spares most columns a look at each cell."""
    whole = "".join(cells)
    if for_terminal and not whole.isprintable():
        cells = [visible(cell) for cell in cells]
    if any(sign in whole for sign in "=+-@＝＋－＠\t\r"):
        return [f"'{cell}" if FORMULA.match(cell) else cell for cell in cells]
    return cells


def as_texts(column: Sequence[object]) -> list[str]:
    """Most added columns hold only a few different values, so each is written only once."""

    def text(value: object) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return "" if value is None else value if isinstance(value, str) else f"{value:.15g}"

    texts = {value: text(value) for value in set(column)}
    return [*map(texts.__getitem__, column)]


@frozen
class Answered:
    """A table of queries with their predictions.

    A query that couldn't be answered has None in each added column. If they were asked for,
    `shares` holds each class's share of the vote.
    """

    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    predictions: Sequence[str | float | None]
    ties: Sequence[bool | None]
    shares: Mapping[str, Sequence[float | None]]

    @property
    def added(self) -> dict[str, Sequence[object]]:
        shares = {f"probability_{label}": column for label, column in self.shares.items()}
        return {"prediction": self.predictions, "tie": self.ties, **shares}

    def as_csv(self, for_terminal: bool) -> str:
        added = self.added
        header = self._renamed([*added]) if added.keys() & self.header else self.header
        columns = [*self.columns, *map(as_texts, added.values())]
        return as_csv([*header, *added], columns, for_terminal=for_terminal)

    def as_records(self) -> list[dict[str, object]]:
        added: dict[str, Sequence[object]] = {"prediction": self.predictions, "tie": self.ties}
        if self.shares:
            added["probabilities"] = [
                None if None in shares else dict(zip(self.shares, shares, strict=True))
                for shares in zip(*self.shares.values(), strict=True)
            ]
        keys, columns = [*self._renamed([*added]), *added], [*self.columns, *added.values()]
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

    def _renamed(self, added: Sequence[str]) -> list[str]:
        """A name that is taken gets a number, so that no column hides another."""
        keys: dict[str, None] = {}
        for name in self.header:
            key, copy = name, 1
            while key in keys or key in added:
                key, copy = f"{name}.{copy}", copy + 1
            keys[key] = None
        return [*keys]
