"""A student's prediction, or their score for leave-one-out."""

import re
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.practice.attempt import TIE, Prediction
from knn_cli.practice.replies.one_number import read_written
from knn_cli.reading.cells.spellings import label_key, with_hyphens
from knn_cli.words import listed

NEGATIONS = {"not", "no", "non", "isn't"}


def read_score(text: str, rows: int) -> int:
    """How many rows were right: `4`, `4 of 6`, `4/6`, `67%` or `0.67`."""
    text = text.strip()
    if count := re.fullmatch(rf"(\d{{1,3}})(?: *(?:/|(?:out )?of) *{rows})?", text.casefold()):
        return int(count[1])
    share, whole = read_written(text.removesuffix("%")), 100 if text.endswith("%") else 1
    for right in range(rows + 1):
        if share.matches(Fraction(right * whole, rows)):
            return right
    raise InputError(f"{quote(text)} is no share of {rows} rows. Write it like 3 of {rows}.")


def read_answer(text: str, dataset: Dataset) -> Prediction:
    """A class may have more words or fewer than in the table: `Iris Setosa` is `Setosa`."""
    if dataset.target is None:
        raise InputError(
            f"This table has no target, so there is no answer to mark. Use {setting('neighbours')}."
        )
    if not dataset.classes:
        return read_written(text)
    for same in (str, label_key):
        for label in dataset.classes:
            if same(label) == same(text.strip()):
                return label
    words = _words(text)
    if words & {"tie", "tied", "draw"} and not words & NEGATIONS:
        return TIE
    close = [label for label in dataset.classes if _one_within_other(words, _words(label))]
    if len(close) == 1 and not (words ^ _words(close[0])) & NEGATIONS:
        return close[0]
    raise InputError(f"{quote(text)} is not a class here. Answer {listed(dataset.classes, 'or')}.")


def _one_within_other(first: set[str], second: set[str]) -> bool:
    return bool(first and second) and (first <= second or second <= first)


def _words(text: str) -> set[str]:
    """A hyphen parts two words, but is kept at either end of one: the grade A- is not A."""
    spaced = re.sub(r"(?<=\w)-(?=\w)", " ", with_hyphens(text.casefold()))
    return set(re.findall(r'[^\s_"“”]+', spaced))
