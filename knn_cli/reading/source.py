"""A file, a pipe or a bundled table as text, kept as UTF-8 bytes that NumPy can scan in place."""

import os
import re
import sys
from dataclasses import field, replace
from pathlib import Path
from typing import NamedTuple

from knn_cli.errors import InputError, quote, setting
from knn_cli.frozen import frozen
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.grid.splitting import Dialect, dialect_of_list, read_records
from knn_cli.reading.roles.names import did_you_mean
from knn_cli.reading.settings import MOST_BYTES, ReadingOptions

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DOCUMENT = re.compile(rb'\s*(%PDF|<!doctype|<html|<\?xml|\{\\rtf|\[?\s*\{\s*")', re.IGNORECASE)


class SheetError(InputError):
    """The workbook's sheet has to be chosen."""


class Bundled(NamedTuple):
    name: str
    description: str
    credit: str
    query: str
    k: int
    path: Path


@frozen
class LoadedText:
    """A source, read once. A sheet's cells are already split, so it has its `dialect`,
    and if it has number cells, their decimal `mark` is no guess.
    """

    name: str
    data: bytes = field(repr=False)
    notes: list[str]
    bundled: Bundled | None = None
    dialect: Dialect | None = None
    mark: DecimalMark | None = None
    # The same sheet as it would be with no row hidden, if any is.
    with_hidden_rows: bytes = field(default=b"", repr=False)


def read_text(source: str, options: ReadingOptions, *, as_typed: bool = False) -> LoadedText:
    """`as_typed` keeps a sheet's hidden cells, and leaves text that holds numbers alone."""
    is_file = source == "-" or os.path.isfile(source)
    if bundled := None if is_file else bundled_tables().get(source):
        return LoadedText(source, _tidy(bundled.path.read_bytes()), [], bundled)
    name, subject = ("the input", "The input") if source == "-" else (source, source)
    data = read_bytes(source)
    if data.startswith(_WORKBOOK_SIGNATURES):
        from knn_cli.reading.workbook import read_sheet

        return replace(read_sheet(data, options, subject, as_typed=as_typed), name=name)
    data, notes = _as_utf8(data, options.encoding, subject)
    data = _tidy(data)
    _refuse_other_formats(data[:5000], subject)
    return LoadedText(name, data, notes)


def read_grid(source: str, options: ReadingOptions) -> tuple[str, list[tuple[int, list[str]]]]:
    """The source's name, and each line that isn't empty: its number and its cells.

    This is for lists of people and their answers. A filter left on in a sheet must not cost a
    student their exercises or their marks, so hidden cells are read too. Hidden columns come last,
    so that a student goes by one that is shown.
    """
    text = read_text(source, options, as_typed=True)
    records = read_records(text.data, text.dialect or dialect_of_list(text.data))
    return text.name, [(record.start.line, record.cells) for record in records]


def bundled_tables() -> dict[str, Bundled]:
    import tomllib  # Most runs read a file, and never come here.

    package = Path(__file__).parents[1]
    # A wheel holds the tables inside the package; a checkout has them beside it.
    folder = (
        package / "datasets" if (package / "datasets").is_dir() else package.parent / "datasets"
    )
    index = tomllib.loads((folder / "index.toml").read_text(encoding="utf-8"))
    return {name: Bundled(name, path=folder / f"{name}.csv", **index[name]) for name in index}


def _refuse_other_formats(start: bytes, name: str) -> None:
    if _DOCUMENT.match(start[:1000]):
        raise not_a_table(name, "it holds a document, a web page or JSON")
    if re.search(rb"(?m)^ *\\begin\{tabular", start):
        raise InputError(f"{name} is LaTeX. Keep only the rows, with a comma for each &.")
    lists = re.findall(rb"(?m)^ *([\w.]+) *(?:<- *c\(|= *(?:np.array\()?\[)", start)
    if len(lists) > 1 and (b"<-" in start or {b"y", b"y_train", b"labels"} & {*lists}):
        raise InputError(
            f"{name} is code that lists its columns apart. Write one row on each line or, "
            "in Python, call knn_cli.explain((X, y), query)."
        )


def read_bytes(source: str) -> bytes:
    if os.path.isdir(source) and source != "-":
        raise InputError(f"{source} is a folder. Name a file that holds a table.")
    try:
        if source == "-":
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        else:
            check_size(os.stat(source).st_size, source)
            with open(source, "rb") as file:
                data = file.read(MOST_BYTES + 1)
    except (FileNotFoundError, ValueError):
        raise InputError(_no_such_file(source)) from None
    except OSError as error:
        raise InputError(f"{source} can't be read: {error.strerror}.") from None
    check_size(len(data), "The input" if source == "-" else source)
    return data


def check_size(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows or columns."
        )


def not_a_table(name: str, reason: str) -> InputError:
    return InputError(f"{name} is not a table: {reason}. Save the table as CSV, xlsx or ods.")


def _no_such_file(source: str) -> str:
    folder = os.path.dirname(source)
    try:
        nearby = [os.path.join(folder, name) for name in os.listdir(folder or ".")]
    except (OSError, ValueError):
        nearby = []
    hint = did_you_mean(source, [*bundled_tables(), *nearby[:2000]])
    return f"There is no file {source}.{hint} `knn datasets` lists the bundled tables."


def _as_utf8(data: bytes, encoding: str | None, name: str) -> tuple[bytes, list[str]]:
    """The text, and a note if the encoding had to be guessed."""
    codec = encoding or _detect(data, name)
    if codec == "ascii" and not encoding:
        return data, []  # It is UTF-8 already, and two more copies of a large table take time.
    try:
        text = data.decode(codec).lstrip("\ufeff")
    except UnicodeError:
        raise InputError(
            f"{name} is not {codec} text. Name its encoding with {setting('encoding')}."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"{quote(codec)} is not an encoding. "
            f"Give {setting('encoding')} one like utf-8 or cp1252."
        ) from None
    guessed = not (encoding or text.isascii() or codec.casefold().startswith("utf"))
    notes = [f"The text was read as {codec}. If letters look wrong, use {setting('encoding')}."]
    return text.encode(errors="replace"), notes if guessed else []


def _detect(data: bytes, name: str) -> str:
    import chardet

    found = chardet.detect(
        data,
        max_bytes=sys.maxsize,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        # Calling ASCII by a superset's name would have the whole file decoded twice, slowly.
        prefer_superset=False,
    )
    if found["encoding"] is not None:
        return found["encoding"]
    if found["mime_type"] in (None, "application/octet-stream"):
        raise not_a_table(name, f"it holds binary data (if it is text, use {setting('encoding')})")
    raise not_a_table(name, f"it holds {found['mime_type']} data")


def _tidy(text: bytes) -> bytes:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Fixed-width exports pad with NULs, and DOS ends a file with Ctrl-Z.
    return text.replace(b"\0", b"").removesuffix(b"\x1a")
