"""The rows that a student chose."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.practice.replies.lists import RowNames, parts_between, unwrapped

ITS_DISTANCE = r"(?<=\w) ?(?:\([\d.]+\)|[=:] ?[\d.]+)"
# A leave-one-out sheet prints its rows as `(f) P6`.
ITS_LETTER = r"\([a-z]\) "
# What people write around the rows that they name: `The 3 nearest are 1. P4, 2. P1 (k = 3)`.
ASIDES = (
    r"^(?:the )?(?:\d+ )?(?:(?:nearest|neighbou?rs?|rows?|are|is)\b ?)+"
    r"|\(?\bk ?= ?\d+\)?|(?<!\S)\d+[.):](?= ?[^\W\d])"
)
# From the surest to the least sure, since a name may hold an "and" or a space.
BETWEEN_ROWS = (r"[;\n]", ",", r"(?i)(?:^|\s)and\s|[&+/]", ITS_LETTER, ITS_DISTANCE, r"\s")


def read_rows(text: str, dataset: Dataset) -> frozenset[int]:
    """`P1,P2,P3`, `p1 p2 p3` or `P1, P2 and P3`. Each may have its class: `P1 (Fit)`."""
    try:
        return _rows_named(text, dataset)
    except InputError:
        bare = _without_asides(text, dataset)
        # Among remarks, a bare number may be a rank, a count or a class.
        numbers = re.findall(r"(?<![\w#.(])\d+(?![\w.])", re.sub(ITS_DISTANCE, "", bare))
        if all(number in RowNames(dataset, number) for number in numbers):
            with suppress(InputError):
                return _rows_named(bare, dataset)
        raise


def _without_asides(text: str, dataset: Dataset) -> str:
    header, rows = re.escape(dataset.name_header.rstrip(".")), RowNames(dataset, text)
    text = re.sub(rf"(?i)(?<!\w){header}\.? (?=(\d)?)", lambda one: "#" if one[1] else "", text)
    text = re.sub(ASIDES, " ", text, flags=re.IGNORECASE)
    classes = sorted(dataset.classes, key=len, reverse=True)
    if not classes or any(label in rows or label[0].isdigit() for label in classes):
        return text
    return re.sub(
        rf"(?i)([-–:] ?|\()?(?<!\w)({'|'.join(map(re.escape, classes))})(?!\w)\)?", " ", text
    )


def _rows_named(text: str, dataset: Dataset) -> frozenset[int]:
    rows = RowNames(dataset, text)

    def names(text: str, separators: Sequence[str]) -> Iterator[str]:
        if text in rows or not separators:
            yield text
        else:
            for part in parts_between(text, separators[0]):
                yield from names(part, separators[1:])

    chosen = frozenset(
        map(rows.find, names(text if text in rows else unwrapped(text), BETWEEN_ROWS))
    )
    if not chosen:
        raise InputError(f"Name the rows, as in {dataset.name(0)}.")
    return chosen
