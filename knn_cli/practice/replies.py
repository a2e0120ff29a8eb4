"""Reading what a student types: numbers, rows and answers."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote
from knn_cli.maths.exact import square_root
from knn_cli.practice.attempt import TIE, Answer, Attempt, Written
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.cells.spellings import label_key
from knn_cli.words import counted, listed

NEGATIONS = {"not", "no", "non", "isn't"}
DIGITS = r"[\d.,]*\d\.?(?:e[-+]?\d+)?"
PLAIN = re.compile(rf"(?P<number>[-+]?{DIGITS}) ?(?:cm|mm|m|kg|g|s|units?)?")
ROOT = re.compile(rf"(?:(?P<times>{DIGITS}) ?\*? ?)?(?:√|sqrt) ?\(?(?P<number>{DIGITS})\)?")
FRACTION = re.compile(rf"(?P<number>-?{DIGITS}) ?/ ?(?P<divisor>{DIGITS})")


def read_written(text: str) -> Written:
    """`9.43`, `9,43`, `≈ 9.43 cm`, or left exact as `√89`, `2√2` or `42.6/3`."""
    tidy = text.casefold().replace("−", "-").lstrip("≈~= ").strip()
    if found := PLAIN.fullmatch(tidy):
        digits, value = _number(found["number"], text)
        return Written(digits, value, max(-int(Decimal(digits).as_tuple().exponent), 0))
    if found := ROOT.fullmatch(tidy):
        times, number = (_number(part or "1", text)[1] for part in found.group("times", "number"))
        return Written(tidy, square_root(times**2 * number), None)
    if (found := FRACTION.fullmatch(tidy)) and (divisor := _number(found["divisor"], text)[1]):
        return Written(tidy, _number(found["number"], text)[1] / divisor, None)
    raise _not_a_number(text)


def _number(digits: str, text: str) -> tuple[str, Fraction]:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(
            f"The comma in {quote(text)} can be read two ways. Leave it out, or use a point."
        )
    if digits.count(",") == 1 and "." not in digits:
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"[-+]?\d{1,3}(,\d{2,3})*,\d{3}(\.\d*)?", digits):
        digits = digits.replace(",", "")
    if "," in digits or digits.count(".") > 1 or (value := read_number(digits)) is None:
        raise _not_a_number(text)
    return digits, value


def _not_a_number(text: str) -> InputError:
    return InputError(f"{quote(text)} is not a number. Write it like 5, 9.43 or sqrt(89).")


def read_distances(text: str, dataset: Dataset) -> Attempt:
    """One for each row, in row order, or any of them by name: `P1=5,P3=13`."""
    if "=" in text:
        return Attempt(_named_distances(text, dataset))
    parts = _parts(text)
    if len(parts) != len(dataset):
        raise InputError(
            f"The table has {counted(len(dataset), 'row')}, "
            f"and you gave {counted(len(parts), 'distance')}. "
            f"Give one for each row in order, or name each one, as in {dataset.name(0)}=5."
        )
    return Attempt(dict(enumerate(map(read_written, parts))), is_unnamed=True)


def _named_distances(text: str, dataset: Dataset) -> dict[int, Written]:
    text = re.sub(r"\s*=\s*", "=", text.strip(",; "))
    # Only a comma that comes before a name ends a value, so a decimal comma stays in it.
    parts = re.split(r"[,;](?=[^,;=]*=)" if re.search("[,;]", text) else r"\s+(?=\S+=)", text)
    if text.count("=") == 1:
        parts = [text]
    find = _row_finder(dataset, text)
    distances = {
        find(name): read_written(value)
        for name, _, value in (part.rpartition("=") for part in parts)
    }
    if len(distances) < len(parts):
        raise InputError("A row is given two distances. Give each row one.")
    return distances


def read_rows(text: str, dataset: Dataset) -> frozenset[int]:
    if not (parts := _parts(text)):
        raise InputError(f"Name the rows, as in {dataset.name(0)}.")
    find = _row_finder(dataset, text)
    try:
        return frozenset([find(text)])  # One name may have a space in it.
    except InputError:
        return frozenset(map(find, parts))


def read_answer(text: str, dataset: Dataset) -> Answer:
    """A class may have more words or fewer than in the table: `Iris Setosa` is `Setosa`."""
    if dataset.target is None:
        raise InputError(
            "This table has no target, so there is no answer to mark. Use --neighbours."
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
    return set(re.findall(r"[^\s_-]+", text.casefold()))


def _parts(text: str) -> list[str]:
    """Semicolons come first, because they leave commas free to be decimal commas."""
    separator = next((one for one in ";," if one in text), None)
    return [part.strip() for part in text.split(separator) if part.strip()]


def _row_finder(dataset: Dataset, text: str) -> Callable[[str], int]:
    """For the rows that `text` mentions. A row goes by its name, or else by its number."""
    named: dict[str, list[int]] = {}
    text = text.casefold()
    for index in range(len(dataset)):
        if (name := dataset.name(index).casefold()) in text:
            named.setdefault(name, []).append(index)

    def find(name: str) -> int:
        found = named.get(name.strip().casefold(), [])
        if len(found) != 1 and name.strip().lstrip("#").isdecimal():
            found = [
                at for at, n in enumerate(dataset.numbers) if str(n) == name.strip().lstrip("#")
            ]
        if len(found) > 1:
            numbers = listed([f"#{dataset.numbers[index]}" for index in found], "or")
            raise InputError(
                f"Several rows are called {quote(name)}. Use the row's number: {numbers}."
            )
        if not found:
            names = listed([dataset.name(index) for index in range(min(len(dataset), 8))])
            raise InputError(f"No row is called {quote(name)}. Rows have names like {names}.")
        return found[0]

    return find
