"""A student's list: its parts, and the rows that it names."""

import re

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote
from knn_cli.words import listed


def unwrapped(text: str) -> str:
    """A list without the brackets around it, or the full stop after it."""
    text = text.strip().removesuffix(".").replace("\N{FULLWIDTH COMMA}", ", ")
    return text[1:-1] if text[:1] + text[-1:] in ("()", "[]", "{}") else text


def parts_between(text: str, separator: str) -> list[str]:
    return [part.strip() for part in re.split(separator, text) if part.strip()]


class RowNames:
    """The rows that a text mentions. A row goes by its name, its number or both: `Ann #3`."""

    def __init__(self, dataset: Dataset, text: str) -> None:
        self.dataset = dataset
        self.named: dict[str, list[int]] = {}
        text = text.casefold()
        for index in range(len(dataset)):
            if (name := dataset.name(index).casefold()) in text:
                self.named.setdefault(name, []).append(index)
                if (in_full := f"{name} #{dataset.numbers[index]}") in text:
                    self.named[in_full] = [index]

    def __contains__(self, name: str) -> bool:
        return name.strip().casefold() in self.named

    def find(self, name: str) -> int:
        dataset, name = self.dataset, name.strip()
        found = self.named.get(name.casefold(), [])
        if len(found) != 1 and (number := name.lstrip("#")).isdecimal():
            found = [at for at, one in enumerate(dataset.numbers) if str(one) == number]
        if len(found) > 1:
            numbers = listed([f"#{dataset.numbers[index]}" for index in found], "or")
            raise InputError(
                f"Several rows are called {quote(name)}. Use the row's number: {numbers}."
            )
        if not found:
            names = listed([dataset.name(index) for index in range(min(len(dataset), 8))])
            raise InputError(f"No row is called {quote(name)}. Rows have names like {names}.")
        return found[0]
