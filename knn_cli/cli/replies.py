"""Reading what a student types: numbers, rows and answers."""

import re
from collections.abc import Callable
from decimal import Decimal

from knn_cli.core.dataset import Dataset
from knn_cli.core.exact import square_root
from knn_cli.errors import InputError, quote
from knn_cli.practice.attempt import Written
from knn_cli.reading.labels import label_key
from knn_cli.reading.numbers import read_number
from knn_cli.words import counted, listed

NUMBER = re.compile(
    r"[≈~=]?\s*(?P<root>√|sqrt)?\s*\(?\s*(?P<number>[-+−]?[\d.,]+(e[-+]?\d+)?)\s*\)?", re.I
)


def read_written(text: str) -> Written:
    """`9.43`, `9,43`, `≈ 9.43` or `√89`."""
    found = NUMBER.fullmatch(text.strip())
    digits = found["number"].replace("−", "-") if found else ""
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise InputError(
            f"The comma in {quote(text)} can be read two ways. Leave it out, or use a point."
        )
    digits = digits.replace(",", "." if digits.count(",") == 1 and "." not in digits else "")
    value = read_number(digits) if digits.count(".") <= 1 else None
    if not found or value is None or (found["root"] and value < 0):
        raise InputError(f"{quote(text)} is not a number. Write it like 5, 9.43 or sqrt(89).")
    if found["root"]:
        return Written(text.strip(), square_root(value), None)
    return Written(digits, value, max(-int(Decimal(digits).as_tuple().exponent), 0))


def read_distances(text: str, dataset: Dataset) -> dict[int, Written]:
    """One for each row, in row order, or any of them by name: `P1=5,P3=13`."""
    parts = _parts(re.sub(r"\s*=\s*", "=", text))
    named = [part.rpartition("=") for part in parts]
    if parts and all(name for name, _, _ in named):
        find = _row_finder(dataset)
        distances = {find(name): read_written(value) for name, _, value in named}
        if len(distances) < len(parts):
            raise InputError("A row is given two distances. Give each row one.")
        return distances
    if len(parts) != len(dataset):
        raise InputError(
            f"The table has {counted(len(dataset), 'row')}, "
            f"and you gave {counted(len(parts), 'distance')}. "
            f"Give one for each row in order, or name each one, as in {dataset.name(0)}=5."
        )
    return dict(enumerate(map(read_written, parts)))


def read_rows(text: str, dataset: Dataset) -> frozenset[int]:
    if not (parts := _parts(text)):
        raise InputError(f"Name the rows, as in {dataset.name(0)}.")
    try:
        return frozenset([_row_finder(dataset)(text)])  # One name may have a space in it.
    except InputError:
        return frozenset(map(_row_finder(dataset), parts))


def read_answer(text: str, dataset: Dataset) -> str | Written:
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
    raise InputError(f"{quote(text)} is not a class here. Answer {listed(dataset.classes, 'or')}.")


def _parts(text: str) -> list[str]:
    """Semicolons come first, because they leave commas free to be decimal commas."""
    separator = next((one for one in ";," if one in text), None)
    return [part.strip() for part in text.split(separator) if part.strip()]


def _row_finder(dataset: Dataset) -> Callable[[str], int]:
    """A row goes by its name, or else by its number."""
    named: dict[str, list[int]] = {}
    for index in range(len(dataset)):
        named.setdefault(dataset.name(index).casefold(), []).append(index)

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
