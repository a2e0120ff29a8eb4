"""Fresh exercises: a worksheet and its key, or a folder of them for a class."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from knn_cli.api import drawing
from knn_cli.api.class_set import class_folder, write_set
from knn_cli.api.detail import DIGITS, detail_of
from knn_cli.api.files import refuse_to_replace
from knn_cli.api.handouts import Homework
from knn_cli.api.keywords import Data, File, Names, Options, Progress, Query, Whole, job
from knn_cli.api.question import reading_of
from knn_cli.api.result import Result
from knn_cli.api.values import whole
from knn_cli.errors import InputError, setting
from knn_cli.practice.roster import read_roster
from knn_cli.reading.grid.separators import read_grid

# Below this, a student could find a seed by trying them all.
GUESSABLE = 10**9


@job
def practice(
    data: Data | None = None,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    topic: Names | None = None,
    level: str | None = None,
    count: Whole = 5,
    seed: Whole | None = None,
    versions: Whole | None = None,
    key: File | None = None,
    class_: File | Sequence[str] | None = None,
    output: File | None = None,
    format: str | None = None,
    worked: bool = False,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Result:
    """A worksheet of fresh exercises. Its key follows it, or goes to the file `key`.

    With `class_`, a roster or a list of names, it writes the whole set into the folder `output`,
    and gives the key.

    >>> len(practice(count=2, seed=7).exercises)
    2
    """
    if class_ is None and (output or format):
        raise InputError(f"output and format are for {setting('class_')}. Use the result's save().")
    folder = None if class_ is None else class_folder(output, format, key)
    homework = draw(
        data,
        query,
        k,
        topic=topic,
        level=level,
        count=count,
        seed=seed,
        versions=versions,
        class_=class_,
        worked=worked,
        digits=digits,
        progress=progress,
        is_secret=key is not None,
        **options,
    )
    remarks = write_set(homework, *folder, progress=progress) if folder else []
    result = homework.result(questions=not folder, key=key is None)
    for remark in (*homework.remarks, *remarks):
        result.voice.remark(result.voice.say(remark))
    if key is not None:
        if isinstance(data, str | os.PathLike):
            refuse_to_replace(Path(key), [os.fspath(data)])
        refuse_earlier_key(Path(key), seed)
        homework.result(questions=False).save(key)
        result.inputs = [os.path.abspath(key)]
    return result


def draw(
    data: Data | None = None,
    query: Query | None = None,
    k: Whole | None = None,
    *,
    topic: Names | None = None,
    level: str | None = None,
    count: Whole = 5,
    seed: Whole | None = None,
    versions: Whole | None = None,
    class_: File | Sequence[str] | None = None,
    worked: bool = False,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
    is_secret: bool = False,
    **options: Unpack[Options],
) -> Homework:
    detail, is_secret = detail_of(digits), is_secret or class_ is not None
    number = drawing.seed_of(seed, is_secret=is_secret)
    students: Sequence[str | None]
    remarks: list[str]
    if class_ is None:
        students, remarks = [None] * whole("versions", versions or 1, 1, drawing.MOST_VERSIONS), []
    elif versions is not None:
        raise InputError(
            f"{setting('class_')} makes a version for each student. "
            f"Leave out {setting('versions')}."
        )
    else:
        # These are for the user's table if there is one, and otherwise for the roster.
        reading: Options = {}
        if data is None:
            reading = {
                "sheet": options.pop("sheet", None),
                "encoding": options.pop("encoding", None),
            }
        students, remarks = _students(class_, reading)
    if data is None and query is not None:
        raise InputError(
            f"Invented exercises set their own query. "
            f"Leave out {setting('query')}, or give a table."
        )
    if data is not None and (topic or level):
        raise InputError(
            f"{setting('topic')} and {setting('level')} are for invented tables. "
            "Leave them out, or the table."
        )
    source = (
        drawing.invented(topic, level, k, number, options)
        if data is None
        else drawing.own_table(data, query, k, options)
    )
    drawn = drawing.versions_from(source, count, students, number, progress)
    remarks += drawing.repeats(drawn)
    if is_secret and source.read:
        remarks.append(source.read)
    if is_secret and number < GUESSABLE:
        remarks.append(
            "A student could find so small a seed by trying them all, and then make the key. "
            f"Leave out {setting('seed')} for one that can't be guessed."
        )
    return Homework(drawn, number, is_secret, source, remarks, detail, worked)


def _students(roster: File | Sequence[str], reading: Options) -> tuple[list[str], list[str]]:
    if isinstance(roster, str | os.PathLike):
        return read_roster(*read_grid(os.fspath(roster), reading_of(reading)))
    if hasattr(roster, "columns") or isinstance(roster, Mapping):
        raise InputError(f"{setting('class_')} takes a file or names. Give the column of names.")
    return read_roster("The class", [*enumerate([str(name)] for name in ("student", *roster))])


def refuse_earlier_key(path: Path | None, seed: Whole | None, *, is_key: bool = True) -> None:
    """A command with no seed makes other exercises each time, and only its key has the seed."""
    earlier = path.read_bytes() if path and os.path.isfile(path) else b""
    secret = re.search(rb'[Ss]eed"?:? (\d{16})\b', earlier)
    if (is_key and earlier and seed is None) or (secret and secret[1].decode() != str(seed)):
        raise InputError(
            f"{path} is already there, and may be the only key to sheets that were handed out. "
            "Choose another name, or delete it."
        )
