"""What jobs share: their arguments' types, and these files. Each imports only those above it.

options        the shared keywords, and the method and reading that they make
files          writing files and folders, and what is never replaced
result         what a job gives, how much it shows, and the parts of its JSON
key            the stored key that `practice` writes and `mark` reads
question       a table, a query and a method that suit each other
scikit_learn   `like=`: the model's own answers
pipeline       `like=`: the model's method, and the steps before it, mirrored or run
job            the decorator that gives the library's functions their signatures
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

# A path, a bundled table's name, a frame, a list of rows or of dicts, or (X, y).
Data: TypeAlias = Any
Query: TypeAlias = str | float | Iterable[Any] | Mapping[Any, Any]
File: TypeAlias = str | os.PathLike[str]
Whole: TypeAlias = int | str
Wholes: TypeAlias = int | str | Iterable[int]
Names: TypeAlias = str | Sequence[str | int]
ByFeature: TypeAlias = str | Sequence[str] | Mapping[Any, Any]
# Called now and then with the work done and the work in all.
Progress: TypeAlias = Callable[[int, int], None]

DIGITS, MOST_DIGITS = 3, 30


class Repeated(tuple[str, ...]):
    """The texts of an option that was given more than once."""
