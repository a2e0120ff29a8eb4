"""Points written in brackets, as on a sheet or in a program: `A1 (2, 10)` or `((170, 57), W)`."""

import re
from dataclasses import replace
from typing import NamedTuple

from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Cells, Field, Purpose, named_fields
from knn_cli.reading.cells.numbers import is_bare_number, is_number
from knn_cli.reading.grid.extent import notes_on_left_out
from knn_cli.reading.grid.splitting import TRIAL_RECORDS
from knn_cli.words import counted

_TRIAL_BYTES = 20_000
_GROUP = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")
_PUNCTUATION = re.compile(r"""-+>|=>|[→⇒()\[\]{},;:=|\t"'`•]|\s{2,}|^\s*[-*]\s(?=.*\w)|\band\b""")
# These only announce the label that follows.
_ANNOUNCEMENT = re.compile(r"^(?:class|label|y\d*)(?:\s+|$)", re.IGNORECASE)
MOST_WORDS = 3


class Bracketed(NamedTuple):
    line: int
    name: str
    values: list[str]
    label: str


def read_brackets(data: bytes) -> tuple[list[Field], list[str]] | None:
    """The columns, and notes on other lines. None unless most lines are points."""
    head = data[:_TRIAL_BYTES].decode(errors="ignore").split("\n")[:TRIAL_RECORDS]
    found = [_points_in(line, 0) for line in head if re.search(r"\w", line)]
    if sum(map(len, found)) < max(2, found.count([])):
        return None
    lines = dict(enumerate(data.decode().split("\n"), 1))
    are_groups = any(_is_group(line) for line in head)
    points = [p for n, line in lines.items() for p in _points_in(line, n, are_groups)]
    used = {point.line for point in points}
    others = {
        n: text.strip() for n, text in lines.items() if n not in used and re.search(r"\w", text)
    }
    above = [text for n, text in others.items() if n < points[0].line]
    below = [text for n, text in others.items() if n > points[-1].line]
    _check_alike(
        points, {n: text for n, text in others.items() if points[0].line < n < points[-1].line}
    )
    has_names, has_labels = any(p.name for p in points), any(p.label for p in points)
    header = _header_in(above[-1], points[0], has_names, has_labels) if above else None
    notes = notes_on_left_out(above[:-1] if header else above, below)
    wanted = slice(0 if has_names else 1, None if has_labels else -1)
    rows = [[point.name, *point.values, point.label][wanted] for point in points]
    # In `A1 (2, 10)` the 10 is a coordinate, however last it is.
    are_coordinates = has_names and not has_labels and all(map(is_number, points[0].values))
    values = [Purpose.FEATURE if are_coordinates else None for _ in points[0].values]
    purposes = [None if header else Purpose.NAMES, *values, None][wanted]
    columns = [Cells(column) for column in zip(*rows, strict=True)]
    names = (header or _usual_header(points))[wanted]
    fields = named_fields(columns, names, [point.line for point in points], mark=None)
    return [replace(f, purpose=p) for f, p in zip(fields, purposes, strict=False)], notes


def _values(inside: str) -> list[str]:
    separator = ";" if ";" in inside else "," if "," in inside else None
    return [value.strip(" \t'\"") for value in inside.strip(" ,").split(separator)]


def _split(line: str) -> tuple[list[list[str]], list[list[str]]]:
    """The points' values, and the words before, between and after the points."""
    groups = [(match, _values(match[1] or match[2] or "")) for match in _GROUP.finditer(line)]
    groups = [
        (m, values) for m, values in groups if len(values) > 1 and any(map(is_bare_number, values))
    ]
    edges = [0, *(edge for match, _ in groups for edge in match.span()), len(line)]
    between = [_words(line[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [values for _, values in groups], between


def _words(text: str) -> list[str]:
    return [word for part in _PUNCTUATION.split(text) if (word := part.strip().removesuffix("."))]


def _is_group(line: str) -> bool:
    """`Class A: (1, 2), (2, 3)` gives its points a label."""
    points, (before, *after) = _split(line)
    return len(points) > 1 and len(before) == 1 and not any(after) and "[" not in line.split("(")[0]


def _points_in(line: str, number: int, are_groups: bool = False) -> list[Bracketed]:
    """Each has at most a name before it and a label after it. A line with more is no such line."""
    points, between = _split(line)
    if not points or any(len(word.split()) > MOST_WORDS for words in between for word in words):
        return []
    if re.match(r"\s*\w+\s*=\s*(?:[\w.]+\()?\[\s*[(\[]", line):
        between[0] = []  # data = [(1, 2), ... names the whole list.
    if (are_groups or _is_group(line)) and len(between[0]) == 1 and not any(between[1:]):
        label = _ANNOUNCEMENT.sub("", between[0][0])
        is_query = len(points) == 1 and re.fullmatch(r"(?i)q|(query|new|test)( point)?", label)
        return [Bracketed(number, "", values, "?" if is_query else label) for values in points]
    has_labels = bool(between[-1]) or any(len(words) > 1 for words in between[1:])
    names, labels = [between[0]], []
    for place, words in enumerate(between[1:], 1):
        if len(words) > 1 and _ANNOUNCEMENT.fullmatch(words[0]):
            words = words[1:]
        ends_line = place == len(points)
        cut = len(words) if ends_line else 1 if has_labels else 0
        labels.append(words[:cut])
        names.append(words[cut:])
    if any(len(words) > 1 for words in names + labels):
        return []
    return [
        Bracketed(number, "".join(name), values, _ANNOUNCEMENT.sub("", "".join(label)))
        for name, values, label in zip(names, points, labels, strict=False)
    ]


def _check_alike(points: list[Bracketed], strays: dict[int, str]) -> None:
    first = points[0]
    for line, text in strays.items():
        raise InputError(
            f"Line {line} is not a point like the lines around it: {quote(text, 60)}. "
            "Write it as they are written, or remove it."
        )
    has_labels = any(point.label for point in points)
    for point in points:
        if len(point.values) != len(first.values):
            raise InputError(
                f"Line {point.line} has a point with {counted(len(point.values), 'value')}, where "
                f"the first has {len(first.values)}. Give each point the same features."
            )
        if bool(point.name) != bool(first.name) and not has_labels:
            raise InputError(
                f"Line {point.line} is not written like line {first.line}. "
                "Write each point with its label, like (2, 10) Red."
            )


def _header_in(line: str, point: Bracketed, has_names: bool, has_labels: bool) -> list[str] | None:
    """`Point (Height, Weight) Class`, or `Point  Position  Class` with one name for the values."""
    width, words = len(point.values), _words(line)
    for cells in (words, " ".join(words).split()):
        cells = cells if has_names else ["", *cells]
        cells = cells if has_labels else [*cells, ""]
        if len(cells) == width + 2 and len(words) > 1 and not any(map(is_number, cells)):
            return cells
    if len(words) > 1 and len(words) == has_names + 1 + has_labels:
        return [words[0], *_numbered(width), words[-1]]
    return None


def _usual_header(points: list[Bracketed]) -> list[str]:
    names = _numbered(len(points[0].values))
    ends_in_words = not any(is_number(p.values[-1]) for p in points)
    if ends_in_words and not any(point.label for point in points):
        names[-1] = "Label"
    return ["Point", *names, "Label"]


def _numbered(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]
