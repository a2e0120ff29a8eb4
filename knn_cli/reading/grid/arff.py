"""Weka's ARFF files: comma-separated rows, under declarations that name the columns."""

import re

from knn_cli.errors import InputError
from knn_cli.reading.grid.extent import Extent
from knn_cli.reading.grid.splitting import Dialect, Position

_OPENING = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*+@relation\b", re.IGNORECASE)
_DATA = re.compile(rb"^[ \t]*@data\b.*\n?", re.IGNORECASE | re.MULTILINE)
_ATTRIBUTE = re.compile(r"""^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))""", re.I | re.M)


def arff_extent(data: bytes) -> Extent | None:
    """None if the text is not ARFF."""
    if not _OPENING.match(data):
        return None
    marker = _DATA.search(data)
    head = data[: marker.end()].decode() if marker else ""
    names = ["".join(spellings) for spellings in _ATTRIBUTE.findall(head)]
    if not marker or not names:
        raise InputError("This ARFF file needs @attribute lines, then @data and the rows.")
    start = Position(marker.end(), head.count("\n") + 1)
    if re.compile(rb"^[ \t]*\{", re.MULTILINE).search(data, start.offset):
        raise InputError("This is sparse ARFF, with rows in braces. Save it as dense ARFF or CSV.")
    quote = "'" if data.find(b"'", start.offset) >= 0 else '"'
    return Extent(Dialect(",", quote, comment="%"), len(names), names, start, len(data))
