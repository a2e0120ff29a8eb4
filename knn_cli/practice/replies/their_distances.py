"""A student's distances, in row order or by name."""

import re
from collections.abc import Sequence
from contextlib import suppress

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError
from knn_cli.practice.attempt import Attempt, Written
from knn_cli.practice.replies.lists import RowNames, parts_between, unwrapped
from knn_cli.practice.replies.one_number import read_written
from knn_cli.reading.cells.spellings import is_gap
from knn_cli.words import counted

# A sheet has Q as its table's last row, so some fill in its distance too.
OWN_DISTANCE = r"(?i)(?<=[\d)])[,;\s]+(q\s*[=:]?\s*)?0(\.0*)?$"
# Semicolons come first, because they leave commas free to be decimal commas.
BETWEEN_NUMBERS = (r"[;\n]", r",?\s+and\s+|,\s+", r",|\sand\s", r"\s")


def read_distances(text: str, dataset: Dataset) -> Attempt:
    """One for each row, in row order, or any of them by name: `P1=5,P3=13`."""
    text = unwrapped(text)
    try:
        return _distances_in(text, dataset)
    except InputError:
        with suppress(InputError):
            return _distances_in(re.sub(OWN_DISTANCE, "", text), dataset)
        raise


def _distances_in(text: str, dataset: Dataset) -> Attempt:
    try:
        if "=" in text or ":" in text:
            named = text if "=" in text else text.replace(":", "=")
            return Attempt(_named_distances(named, dataset))
        return _listed_distances(text, dataset)
    except InputError:
        if distances := _distances_after_names(text, dataset):
            return Attempt(distances)
        raise


def _distances_after_names(text: str, dataset: Dataset) -> dict[int, Written]:
    """As working is laid out: `P1 5`, `P1 - 5` or `d(P1, Q) = √25 = 5`. Empty if it isn't."""
    rows = RowNames(dataset, text)
    names = "|".join(map(re.escape, sorted(rows.named, key=len, reverse=True)))
    label = rf"(?<![\w.])(?:d\((?:q, ?)?)?({names})(?:(?:, ?q)?\))?(?:[-:=]|\s+-\s|\s)"
    if not re.search(r"[^\W\d]", names):
        # A name that is a number can be told from the distances only inside d( ).
        label = rf"d\((?:q, ?)?({names})(?:, ?q)?\) ?[:=]"
    start, *parts = re.split(label, text.casefold())
    values = [part.strip().removesuffix(" and").strip(":,; ") for part in parts[1::2]]
    # A separator inside a value comes before a name that no row has.
    if start or re.search(r"[;\n]|,(?!\d)", " ".join(values)):
        return {}
    distances = dict(zip(map(rows.find, parts[::2]), map(read_written, values), strict=True))
    return distances if len(distances) == len(values) else {}


def _listed_distances(text: str, dataset: Dataset) -> Attempt:
    splits = [parts_between(text, separator) for separator in BETWEEN_NUMBERS]
    refusal = None
    for parts in splits:
        if len(parts) == len(dataset):
            try:
                return Attempt(_in_row_order(parts), is_unnamed=True)
            except InputError as error:
                refusal = refusal or error
    given = next((len(parts) for parts in splits if len(parts) > 1), len(splits[0]))
    raise refusal or InputError(
        f"You gave {counted(given, 'distance')} for {counted(len(dataset), 'known row')}. "
        f"Give one for each in order, or name each one, as in {dataset.name(0)}=5."
    )


def _in_row_order(parts: Sequence[str]) -> dict[int, Written]:
    """A dash or a ? passes over a row."""
    return {at: read_written(part) for at, part in enumerate(parts) if not is_gap(part)}


def _named_distances(text: str, dataset: Dataset) -> dict[int, Written]:
    text = re.sub(r"\s*=\s*", "=", text.strip(",; ")).replace("\n", ";")
    if text.count("=") == 1:
        parts = [text]
    elif re.search(r"[,;](?!\d+\s)[^,;=]*=", text):
        # Only a comma that comes before a name ends a value, so a decimal comma stays in it.
        parts = re.split(r"[,;]+(?=[^,;=]*=)", text)
    else:
        parts = re.split(r"\s+(?=\S+=)", text)
    rows = RowNames(dataset, text)
    distances = {
        rows.find(name): read_written(value)
        for name, _, value in (part.rpartition("=") for part in parts)
    }
    if len(distances) < len(parts):
        raise InputError("A row is given two distances. Give each row one.")
    return distances
