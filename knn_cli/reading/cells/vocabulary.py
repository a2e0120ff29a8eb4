"""Words that count as numbers: ordered ones such as S, M, L, and yes and no."""

from collections.abc import Collection, Mapping, Sequence

from knn_cli.errors import InputError, quote, setting
from knn_cli.reading.cells.spellings import label_key
from knn_cli.words import listed

YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t", "✓", "✔"), 1)
YES_OR_NO |= dict.fromkeys(("no", "n", "false", "f", "✗", "✘"), 0)


def ordered_words(column: str, words: Sequence[str]) -> dict[str, int]:
    numbers = {word.strip(): number for number, word in enumerate(words, 1)}
    if len(numbers) < max(2, len(words)) or "" in numbers:
        raise InputError(
            f"{setting('order')} needs the words of {column} from lowest to highest: "
            "at least two, each given once."
        )
    return numbers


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
