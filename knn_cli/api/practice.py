"""Fresh exercises: a worksheet and its key, or a folder of them for a class."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from random import Random, SystemRandom
from typing import NamedTuple, ParamSpec, Unpack, cast

from knn_cli.api.common import DIGITS, Data, File, Names, Progress, Query, Whole
from knn_cli.api.common.files import check_destination, check_folder, format_for, write_folder
from knn_cli.api.common.job import job
from knn_cli.api.common.key import key_record
from knn_cli.api.common.options import Options, as_text, method_of, one_of, reading_of, whole
from knn_cli.api.common.question import method_for, problem_of, table_of
from knn_cli.api.common.result import LESSON_FORMATS, Result, detail_of
from knn_cli.errors import InputError, setting
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Lesson, Step
from knn_cli.lesson.exercises import grid_steps, question_steps, worked_steps
from knn_cli.lesson.explain.question import reading_in_full
from knn_cli.lesson.sheet import Detail
from knn_cli.metrics.diet import Diet
from knn_cli.practice.answer_table import headings_of
from knn_cli.practice.exercises import USUAL_TURN, Exercise, Theme, Version, from_table
from knn_cli.practice.invention import LARGEST_K, Difficulty, Plan, invent
from knn_cli.practice.roster import file_stem, read_roster
from knn_cli.reading.source import read_grid
from knn_cli.render.formats import ENDINGS, FORMATS, as_csv
from knn_cli.words import counted

P = ParamSpec("P")
MOST_EXERCISES, MOST_VERSIONS, MOST_IN_ALL = 50, 1000, 5000
# Too many to try, and still whole numbers to any program that reads JSON.
SECRET_SEEDS = range(10**15, 2**53)
# The options that need no table of the user's own.
FOR_INVENTED = {"metric", "p", "scale", "weights", "bandwidth", "ties"}
# Below this, a student could find a seed by trying them all.
GUESSABLE = 10**9
# What a class's folder holds, less the endings.
SET_FILES = ("sheets", "all-sheets", "key", "answers")


class Source(NamedTuple):
    """`make` gives exercise number n of a sheet, from these random numbers.

    `about` is for students too, and how a table was `read` only for whoever has the key.
    """

    make: Callable[[int, Random], Exercise]
    about: str = ""
    read: str = ""
    has_fixed_query: bool = False


@frozen
class Homework:
    """Every version's exercises. A seed that `is_secret` is kept off the students' sheets.

    A class's set has a `folder` and a `format`, and any other may have a `key_file`.
    """

    versions: Sequence[Version]
    seed: int
    is_secret: bool
    source: Source
    remarks: Sequence[str]
    detail: Detail
    is_worked: bool
    folder: Path | None
    format: str
    key_file: File | None

    @property
    def stamp(self) -> str:
        return f"Seed {self.seed}. {self.source.about or self.source.read}"

    def result(self, *, questions: bool = True, key: bool = True) -> Result:
        def lesson() -> Lesson:
            steps: list[Step] = []
            for first, *others in self._pages(questions, key):
                steps += [replace(first, new_page=bool(steps)), *others]
            title = f"K-nearest neighbours: {'practice' if questions else 'key'}"
            return Lesson(title, steps, numbered=False)

        seed = self.seed if key or not self.is_secret else None
        return Result(lesson, lambda: key_record(seed, self.versions, solved=key))

    def write_set(self, progress: Progress | None, ascii: bool = False) -> list[str]:
        """Fills a class's folder with a sheet for each student, the key, and a table for answers.

        Gives any remarks on the files.
        """
        folder, versions, remarks = cast(Path, self.folder), self.versions, list[str]()

        def file(stem: str, result: Result, format: str = self.format) -> tuple[str, str | bytes]:
            return stem + FORMATS[format].endings[0], result.as_page(format, remarks, ascii=ascii)

        def files() -> Iterator[tuple[str, str | bytes]]:
            for version in versions:
                stem = file_stem(version.number, len(versions), version.student)
                yield file(f"sheets/{stem}", replace(self, versions=[version]).result(key=False))
                if progress:
                    progress(version.number, len(versions))
            yield file("all-sheets", self.result(key=False))
            for format in dict.fromkeys([self.format, "json"]):
                yield file("key", self.result(questions=False), format)
            header = ["student", *map(str, headings_of(*versions))]
            names, blank = [version.name for version in versions], [""] * len(versions)
            columns = [names] + [blank] * (len(header) - 1)
            yield "answers.csv", as_csv(header, columns, for_terminal=False)
            _refuse_earlier_set(folder)  # Another run may have finished in the meantime.

        write_folder(folder, files())
        return remarks

    def _label(self, version: Version, stamp: str) -> str:
        is_only = len(self.versions) == 1 and not version.student
        return stamp if is_only else f"Version {version.number}. {stamp}".strip()

    def _pages(self, questions: bool, key: bool) -> Iterator[list[Step]]:
        """Keys come after every student's questions."""
        if questions:
            stamp = self.source.about if self.is_secret else self.stamp
            for version in self.versions:
                yield question_steps(version, self._label(version, stamp), self.detail)
        if key and len(self.versions) > 1:
            yield grid_steps(self.versions, self.stamp, self.detail)
        if key and (len(self.versions) == 1 or self.is_worked):
            for version in self.versions:
                yield worked_steps(version, self._label(version, self.stamp), self.detail)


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
    key: File | None = None,
    class_: File | Sequence[str] | None = None,
    output: File | None = None,
    format: str | None = None,
    worked: bool = False,
    digits: Whole = DIGITS,
    progress: Progress | None = None,
    **options: Unpack[Options],
) -> Homework:
    """Checks the options and draws the exercises. Nothing is written yet."""
    if class_ is None and (output or format):
        raise InputError(f"output and format are for {setting('class_')}. Use the result's save().")
    folder = None if class_ is None else _class_folder(output, key)
    format = format_for(None, format or "html", LESSON_FORMATS)
    if key is not None and isinstance(data, str | os.PathLike):
        check_destination(Path(key), [os.fspath(data)])
    detail, is_secret = detail_of(digits), key is not None or class_ is not None
    if seed is None:
        seed = SystemRandom().choice(SECRET_SEEDS if is_secret else range(1, 10_000))
    seed = whole("seed", seed, 0)
    # With no table of the user's own, these two say how to read the roster.
    reading = Options()
    if class_ is not None and data is None:
        reading = Options(sheet=options.pop("sheet", None), encoding=options.pop("encoding", None))
    students, remarks = _students(class_, versions, reading)
    if data is None:
        given = {"query": query is not None, **options}
        if others := [name for name, value in given.items() if value and name not in FOR_INVENTED]:
            raise InputError(
                f"{setting(others[0])} is for a table of your own. Leave it out, or give a table."
            )
        source = _invented(topic, level, k, seed, options)
    elif topic or level:
        raise InputError(
            f"{setting('topic')} and {setting('level')} are for invented tables. "
            "Leave them out to use your own."
        )
    else:
        source = _own_table(data, query, k, options)
    drawn = _versions(source, count, students, seed, progress)
    remarks += _repeats(drawn)
    if is_secret and source.read:
        remarks.append(source.read)
    if is_secret and seed < GUESSABLE:
        remarks.append(
            "This seed is so small that a student could guess it, and then make the key. "
            f"Leave out {setting('seed')} for one that can't be guessed."
        )
    return Homework(drawn, seed, is_secret, source, remarks, detail, worked, folder, format, key)


def _and_write(draw: Callable[P, Homework]) -> Callable[P, Result]:
    """The library's function takes the arguments of `draw`, which are declared only there."""

    @wraps(draw, assigned=())
    def practice(*values: P.args, **keywords: P.kwargs) -> Result:
        """A worksheet of fresh exercises. Its key follows it, or goes to the file `key`.

        With `class_`, a roster or a list of names, it writes the whole set into the folder
        `output`, and gives the key.

        >>> len(practice(count=2, seed=7).exercises)
        2
        """
        homework = draw(*values, **keywords)
        folder, key_file = homework.folder, homework.key_file
        progress = cast(Progress | None, keywords.get("progress"))
        remarks = homework.write_set(progress) if folder else []
        result = homework.result(questions=not folder, key=key_file is None)
        result.interface.tell([*homework.remarks, *remarks])
        if key_file is not None:
            homework.result(questions=False).save(key_file)
            result.inputs = [os.path.abspath(key_file)]
        return result

    practice.__qualname__ = practice.__name__
    return practice


practice = job(_and_write(draw))


# Drawing the exercises


def _students(
    roster: File | Sequence[str] | None, versions: Whole | None, reading: Options
) -> tuple[Sequence[Version], list[str]]:
    """Each sheet, still without its exercises, and any remarks on the roster."""
    if roster is None:
        sheets = whole("versions", versions or 1, 1, MOST_VERSIONS)
        return [Version(number + 1, ()) for number in range(sheets)], []
    if versions is not None:
        raise InputError(
            f"{setting('class_')} makes a version for each student. "
            f"Leave out {setting('versions')}."
        )
    if isinstance(roster, str | os.PathLike):
        return read_roster(*read_grid(os.fspath(roster), reading_of(reading)))
    if hasattr(roster, "columns") or isinstance(roster, Mapping):
        raise InputError(f"{setting('class_')} takes a file or names. Give the column of names.")
    return read_roster("The class", [*enumerate([str(name)] for name in ("student", *roster))])


def _invented(
    topic: Names | None, level: str | None, k: Whole | None, seed: int, options: Options
) -> Source:
    method, chosen = method_of(options), one_of("level", level or Difficulty.EASY, Difficulty)
    if reason := method.weights.refusal(method.metric):
        raise InputError(reason, {"metric": "cosine"}, {"weights": "distance"})
    given_k = None if k is None else whole("k", k, 1, LARGEST_K, " for invented exercises")
    themes = [one_of("topic", name, Theme) for name in as_text(topic or USUAL_TURN).split(",")]
    plans = [Plan(theme, chosen, method, given_k) for theme in themes]
    for plan in plans:
        if topic and plan.obstacle:
            raise InputError(f"The topic {plan.theme} doesn't suit this method: {plan.obstacle}.")
    plans = [plan for plan in plans if not plan.obstacle]
    return Source(
        lambda at, random: invent(plans[at % len(plans)], random, seed + at),
        f"Level: {chosen}. All the figures are invented.",
    )


def _own_table(data: Data, query: Query | None, k: Whole | None, options: Options) -> Source:
    problem = problem_of(table_of(data, options), query, needs_query=False, needs_target=True)
    dataset, method = problem.dataset, method_for(problem, options, k)
    # One column of distances is to one query, so no row of it can be hidden.
    is_one_column = method.metric.diet is Diet.DISTANCES and len(dataset.features) == 1
    point, truth = (None, None) if query is None else (problem.query, problem.truth)
    if is_one_column:
        point = (None,)
    if point is None and len(dataset) < 2:
        raise InputError(
            f"This table has only one row, so none can be hidden. Give {setting('query')}."
        )
    if point is None and method.k == len(dataset):
        if k:
            raise InputError(
                f"One row is hidden as the query, so {setting('k')} can be at most {method.k - 1}."
            )
        method = replace(method, k=method.k - 1)
    return Source(
        lambda _, random: from_table(dataset, method, random, point, truth),
        read=reading_in_full(dataset, problem.notes),
        has_fixed_query=point is not None,
    )


def _versions(
    source: Source, count: Whole, students: Sequence[Version], seed: int, progress: Progress | None
) -> list[Version]:
    exercises = whole("count", count, 1, MOST_EXERCISES)
    if len(students) > MOST_VERSIONS or exercises * len(students) > MOST_IN_ALL:
        raise InputError(
            f"That is {counted(len(students), 'sheet')} of {counted(exercises, 'exercise')}. "
            f"The limits are {MOST_VERSIONS:,} sheets, and {MOST_IN_ALL:,} exercises in all."
        )
    versions = []
    for sheet, student in enumerate(students):
        drawn = [source.make(at, Random(f"{seed}/{sheet}/{at}")) for at in range(exercises)]
        if source.has_fixed_query:
            # A table that is used whole, with one query, makes only one exercise.
            drawn = list({tuple(exercise.table.numbers): exercise for exercise in drawn}.values())
        versions.append(replace(student, exercises=drawn))
        if progress:
            progress(sheet + 1, len(students))
    return versions


def _repeats(versions: Sequence[Version]) -> list[str]:
    """A remark, if a user's table is too small to give every exercise numbers of its own."""
    exercises = (exercise for version in versions for exercise in version.exercises)
    drawn = [exercise for exercise in exercises if exercise.theme is None]
    different = len({(tuple(exercise.table.numbers), exercise.query) for exercise in drawn})
    if different == len(drawn):
        return []
    return [
        f"This table gave only {counted(different, 'different exercise')} among the "
        f"{len(drawn):,} that were set, so some are the same. A longer table gives more."
    ]


# A class's folder


def _class_folder(output: File | None, key: File | None) -> Path:
    if key is not None:
        raise InputError(f"{setting('class_')} writes its own key. Leave out {setting('key')}.")
    folder = Path(output or "-")
    if folder.name == "-" or folder.suffix.casefold() in (*ENDINGS, ".docx"):
        raise InputError(
            f"A class's sheets go in a folder, and {setting('format')} chooses their kind.",
            {"output": "homework"},
        )
    check_folder(folder)
    _refuse_earlier_set(folder)
    return folder


def _refuse_earlier_set(folder: Path) -> None:
    for path in folder.glob("*"):
        if path.stem.casefold() in SET_FILES:
            raise InputError(
                f"{folder} already has {path.name}, and an earlier set is never overwritten. "
                "Choose a new folder."
            )
