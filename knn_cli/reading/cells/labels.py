"""Which texts are the same label, which are no label, and which count as numbers (S, M, L)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.numbers import LimitError, read_number
from knn_cli.words import listed

_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null"}
# These are classes in some tables, so they are gaps only among numbers.
_DASHES = {"-", "--", "–", "—", "."}
_INVISIBLE = re.compile(r"[\u200b\u200e\u200f\u2060\ufeff\xad]|\x1b\[[0-9;]*m")
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t", "✓", "✔"), 1)
YES_OR_NO |= dict.fromkeys(("no", "n", "false", "f", "✗", "✘"), 0)


def is_missing(cell: str) -> bool:
    return not cell or cell.casefold() in _MISSING or is_question_mark(cell)


def is_question_mark(cell: str) -> bool:
    return bool(cell) and not cell.strip("?？")


def is_gap(cell: str) -> bool:
    """Missing, in a column of numbers."""
    return is_missing(cell) or cell in _DASHES


def missing_labels(texts: Collection[str], exact: bool) -> set[str]:
    """No program writes a gap as `Na` or `Nan`, and `NA` among codes like `EU` is a code too."""
    missing = {text for text in texts if is_missing(text)}
    if exact:
        return {text for text in missing if not text or is_question_mark(text)}
    others = [text for text in texts if text not in missing]
    if not missing or all(text.casefold() in ("yes", "no") for text in others):
        return missing
    words = {text for text in missing if text.isalpha() and text.istitle()}
    for code, pattern in (("NA", "[A-Z]{2}"), ("na", "[a-z]{2}")):
        if all(re.fullmatch(pattern, text) for text in others):
            words.add(code)
    return missing - words


def _tidied(text: str) -> str:
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).split())
    # What is printed as a minus sign or a dash is typed as a hyphen.
    text = text.replace("−", "-").replace("–", "-")
    return text.removesuffix(".") if len(text) > 2 and text[-2].isalpha() else text


def label_key(text: str) -> Value:
    """What the spellings of one label share: `1` and `1.0`, or `Fit` and `FIT`."""
    try:
        number = read_number(text)
    except LimitError:
        number = None
    return _tidied(text).casefold() if number is None else number


def merge_spellings(counts: Mapping[str, int], column: str) -> dict[str, str]:
    """The label of each text: the commonest of the spellings that share its key."""
    groups = defaultdict(list)
    for text in counts:
        groups[label_key(text)].append(text)
    label_of: dict[str, str] = {}
    for key, spellings in groups.items():
        if isinstance(key, str) and len(spellings) > 1:
            _check_not_codes(sorted(spellings), column)
        spellings.sort(key=lambda text: (-counts[text], len(text), not text.istitle(), text))
        label_of |= dict.fromkeys(spellings, spellings[0])
    return label_of


def _check_not_codes(spellings: list[str], column: str) -> None:
    """In short codes such as the genotypes `Aa` and `AaBb`, capitals carry meaning."""
    texts = set(map(_tidied, spellings))
    is_short = all(len(text) <= 2 and text.casefold() not in ("no", "ok") for text in texts)
    is_paired = all(re.fullmatch(r"(?:([a-z])\1)+", text.casefold()) for text in texts)
    if len(texts) > 1 and (is_short or is_paired):
        raise InputError(
            f"{column} has {listed([quote(text) for text in spellings])}, which differ only in "
            "capitals. If they are one label, spell them alike; if not, use "
            f"{setting('exact_labels', True)}.",
            {"exact_labels": True},
        )


def yes_or_no_words(texts: Collection[str]) -> dict[str, int]:
    """Empty unless every text is such a word."""
    numbers = {text: YES_OR_NO.get(str(label_key(text)), -1) for text in sorted(texts)}
    return {} if -1 in numbers.values() else numbers


def number_for(text: str, words: Mapping[str, int]) -> int | None:
    """A word's number, however it is spelt. The number itself will do too."""
    if text in words:
        return words[text]
    by_key = {label_key(str(number)): number for number in words.values()}
    by_key |= {label_key(word): number for word, number in words.items()}
    return by_key.get(label_key(text))


def unknown_word(place: str, text: str, words: Mapping[str, int]) -> InputError:
    if words is YES_OR_NO:
        return InputError(f"{place}: {quote(text)} is neither yes nor no, nor 1 or 0.")
    return InputError(
        f"{place}: {quote(text)} is not in the order {listed(list(words), most=12)}. "
        f"Correct the word, or add it to {setting('order')}."
    )
