"""The key: `practice`'s JSON, which teachers keep and `mark` reads.

Every later release must open what an earlier one wrote, so fields are only ever added.
docs/homework.md has the format.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import starmap
from typing import Any, cast

from knn_cli.api.common.options import Options, method_of, whole
from knn_cli.api.common.result import Record, decision_record, method_record, ranked_record
from knn_cli.columns import Column, NumberColumn, Value, column_of
from knn_cli.core.dataset import Dataset, target_of
from knn_cli.core.method import Method
from knn_cli.errors import InputError, quote, setting
from knn_cli.metrics.refusals import check_method
from knn_cli.practice.exercises import NO_STORY, Exercise, Theme, Version
from knn_cli.reading.cells.numbers import read_number
from knn_cli.reading.source import read_bytes

FORMAT = 1


def key_record(seed: int | None, versions: Sequence[Version], *, solved: bool = True) -> Record:
    """With no solutions it is the students' copy."""
    exercises = [
        _exercise_record(version, exercise, solved)
        for version in versions
        for exercise in version.exercises
    ]
    record: Record = {"format": FORMAT, "seed": seed, "exercises": exercises}
    if solved and versions[0].identity:
        record["roster"] = [
            {"version": version.number, "identity": version.identity, "tag": version.tag}
            for version in versions
        ]
    return record


def _exercise_record(version: Version, exercise: Exercise, solved: bool) -> Record:
    table = exercise.table
    record: Record = {
        "version": version.number,
        "student": version.student,
        "topic": exercise.theme,
        "columns": [table.name_header, *table.feature_names, target_of(table).name],
        "rows": [[row.name, *row.point, row.target] for row in map(table.row, range(len(table)))],
        "numbers": [*map(int, table.numbers)],
        "query": exercise.query,
        "parts": [method_record(method) for method in exercise.methods],
    }
    numeric = (feature for feature in table.features if isinstance(feature, NumberColumn))
    if words := {feature.name: dict(feature.words) for feature in numeric if feature.words}:
        record["words"] = words
    if solved:
        for part, working in zip(record["parts"], exercise.parts, strict=True):
            part |= {"ranking": [*map(ranked_record, working.ranking)], **decision_record(working)}
    return record


def read_key(source: str) -> list[Version]:
    """Each exercise is worked out afresh, from its table, its query and its methods."""
    name = "The input" if source == "-" else source
    data = read_bytes(source)
    try:
        key = json.loads(data, parse_float=Decimal)
        stored, format = key["exercises"], key.get("format", 1)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{name} is not a key. Give the key.json that practice wrote with {setting('class_')}, "
            f"or with {setting('key', 'key.json')}."
        ) from None
    if format != FORMAT:
        raise InputError(
            f"{name} is a key in format {quote(str(format))}, and this knn reads format {FORMAT}. "
            "Upgrade knn."
        )
    try:
        return _versions(stored, key.get("roster", ()))
    except InputError as error:
        raise InputError(f"The key in {name} is damaged. {error.message}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError):
        raise InputError(f"The key in {name} is damaged: an exercise in it is not whole.") from None


def _versions(stored: Sequence[Record], roster: Sequence[Record]) -> list[Version]:
    by_number: dict[int, list[Record]] = {}
    for record in stored:
        by_number.setdefault(int(record["version"]), []).append(record)
    if not by_number:
        raise InputError("It has no exercises.")
    versions = {}
    for number, records in by_number.items():
        student = records[0].get("student")
        versions[number] = Version(number, [*map(_exercise, records)], student and str(student))
    for entry in roster:
        if version := versions.get(entry["version"]):
            identity = {header: str(cell) for header, cell in entry["identity"].items()}
            versions[version.number] = replace(version, identity=identity, tag=str(entry["tag"]))
    return [*versions.values()]


def _exercise(record: Record) -> Exercise:
    name_header, *headers = map(str, record["columns"])
    names, *cells = zip(*record["rows"], strict=True)
    words = [record.get("words", {}).get(header, {}) for header in headers]
    *features, target = starmap(_column, zip(headers, cells, words, strict=True))
    # Keys from before "numbers" have them only in the ranking.
    ranked = sorted(entry["row"] for entry in record["parts"][0].get("ranking", ()))
    numbers = record.get("numbers") or ranked or range(1, len(names) + 1)
    table = Dataset(tuple(features), target, [*map(int, numbers)], [*map(str, names)], name_header)
    exercise = Exercise(
        None if record["topic"] is None else Theme(record["topic"]),
        NO_STORY,
        table,
        None if record["query"] is None else tuple(map(_value, record["query"])),
        tuple(_method(part, table) for part in record["parts"]),
    )
    for part, working in zip(record["parts"], exercise.parts, strict=True):
        voters = [neighbour.row.number for neighbour in working.neighbours]
        if part.get("neighbours", voters) != voters:
            raise InputError(f"In version {record['version']}, a table doesn't give its solution.")
    return exercise


def _value(stored: Any) -> Value | None:
    if stored is None or isinstance(stored, str):
        return stored
    if (number := read_number(str(stored))) is None:
        raise ValueError(stored)
    return number


def _column(name: str, stored: Sequence[Any], words: Mapping[str, int]) -> Column:
    column = column_of(name, [*map(_value, stored)])
    return replace(column, words=words) if isinstance(column, NumberColumn) else column


def _method(part: Record, table: Dataset) -> Method:
    method = replace(method_of(cast(Options, part)), k=whole("k", part["k"], 1))
    check_method(table, method)
    return method
