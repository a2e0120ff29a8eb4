"""Weka's ARFF files: rows of values, under declarations that give each column's name and type."""

import re
from dataclasses import replace
from typing import NamedTuple

from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.fields import Content, Field, Purpose
from knn_cli.reading.cells.numbers import DecimalMark
from knn_cli.reading.grid.extent import Extent
from knn_cli.reading.grid.splitting import Dialect, Position
from knn_cli.words import listed

_OPENING = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*+@relation\b", re.IGNORECASE)
_DATA = re.compile(rb"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
# Commas and white space separate alike. A % outside quotes starts a comment.
_TOKEN = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|(%.*)|([{}'"]|[^\s,{}'"%]+)""")
_UNUSUAL = rb"""'"% \t{"""
_UNUSUAL_LINE = re.compile(rb"^[^\n%s]*+[%s].*" % (_UNUSUAL, _UNUSUAL), re.M)
_ESCAPED = {"n": " ", "r": " ", "t": " "}


class Attribute(NamedTuple):
    """`labels` are those of a nominal attribute, whose `kind` is the brace that opens them."""

    name: str
    kind: str
    labels: list[str]


def read_arff(data: bytes) -> tuple[Extent, list[Attribute]] | None:
    """The text with its rows as plain CSV, each still on its line. None if it is not ARFF."""
    if not _OPENING.match(data):
        return None
    marker = _DATA.search(data)
    head = data[: marker.end()] if marker else b""
    attributes = [
        Attribute(words[1], words[2].casefold(), words[3:-1])
        for words in map(_tokens, re.findall(r"(?im)^[ \t]*@attribute\b.*", head.decode()))
        if len(words) > 2
    ]
    if not attributes:
        raise InputError("This ARFF file needs @attribute lines, then @data and the rows.")
    if any(attribute.kind == "relational" for attribute in attributes):
        raise InputError("This ARFF file has a table in each row. Save it with plain attributes.")
    start, rows = Position(len(head), head.count(b"\n") + 1), data[len(head) :]
    if re.search(rb"[%s]" % _UNUSUAL, rows):
        data = head + _UNUSUAL_LINE.sub(_as_csv, rows)
    names = [attribute.name for attribute in attributes]
    return Extent(data, Dialect(","), len(names), names, start, len(data)), attributes


def _tokens(line: str) -> list[str]:
    tokens = []
    for single, double, comment, bare in _TOKEN.findall(line):
        if bare in ("'", '"'):
            raise InputError(f"A quote is opened and not closed in {quote(line.strip(), 60)}.")
        if not comment:
            tokens.append(
                bare or re.sub(r"\\(.)", lambda m: _ESCAPED.get(m[1], m[1]), single + double)
            )
    return tokens


def _as_csv(line: re.Match[bytes]) -> bytes:
    text = line[0].decode()
    if any(bare == "{" for *_, bare in _TOKEN.findall(text)):
        raise InputError(
            "This is sparse or weighted ARFF, with values in braces. Save it as dense ARFF or CSV."
        )
    return ",".join('"' + token.replace('"', '""') + '"' for token in _tokens(text)).encode()


def with_declared_types(fields: list[Field], attributes: list[Attribute]) -> list[Field]:
    """As in Weka, every number and every nominal attribute is used, and the last is the class."""
    named = [field for field in fields if field.heading.means_target]
    target = named[0] if len(named) == 1 else fields[-1]
    typed = []
    for field, attribute in zip(fields, attributes, strict=False):
        purpose = Purpose.TARGET if field is target else Purpose.FEATURE
        if attribute.kind in ("numeric", "real", "integer"):
            field = replace(field, content=Content.AMOUNTS, purpose=purpose, mark=DecimalMark.POINT)
        elif attribute.kind == "{":
            _check_labels(field, attribute.labels)
            field = replace(field, content=Content.TEXT, purpose=purpose, is_exact=True)
        else:
            field = replace(field, content=Content.TEXT)
        typed.append(field)
    return typed


def _check_labels(field: Field, labels: list[str]) -> None:
    if strays := field.cells.text_counts.keys() - {"?", "", *map(str.strip, labels)}:
        row = field.cells.rows_holding(strays)[0]
        raise InputError(
            f"{field.place(row)}: {quote(field.cells[row])} is not one of the declared values, "
            f"{listed(labels)}. Correct it, or add it to the @attribute line."
        )
