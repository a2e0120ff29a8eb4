"""From options to the exercises of each version."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from knn_cli.api.keywords import Data, Names, Options, Progress, Query, Whole
from knn_cli.api.method_options import method_for, method_of
from knn_cli.api.question import problem_of
from knn_cli.api.values import as_text, one_of, whole
from knn_cli.errors import InputError, setting
from knn_cli.lesson.explain.question import reading_in_full
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.refusals import check_method
from knn_cli.practice.exercises import USUAL_TURN, Exercise, Theme, Version, from_table
from knn_cli.practice.invention import LARGEST_K, Difficulty, Plan, invent
from knn_cli.words import counted

MOST_EXERCISES, MOST_VERSIONS, MOST_IN_ALL = 50, 1000, 5000
# Too many to try, and still whole numbers to any program that reads JSON.
SECRET_SEEDS = range(10**15, 2**53)
# The options that need no table of the user's own.
FOR_INVENTED = {"metric", "p", "scale", "weights", "bandwidth", "ties"}


class Source(NamedTuple):
    """`make` gives exercise number n of a sheet, from these random numbers.

    `about` is for students too, and how a table was `read` only for whoever has the key.
    """

    make: Callable[[int, Random], Exercise]
    about: str = ""
    read: str = ""
    has_fixed_query: bool = False


def seed_of(seed: Whole | None, *, is_secret: bool) -> int:
    if seed is not None:
        return whole("seed", seed, 0)
    return secrets.choice(SECRET_SEEDS if is_secret else range(1, 10_000))


def invented(
    topic: Names | None, level: str | None, k: Whole | None, seed: int, options: Options
) -> Source:
    if others := [name for name, value in options.items() if value and name not in FOR_INVENTED]:
        raise InputError(
            f"{setting(others[0])} is for a table of your own. Leave it out, or give a table."
        )
    method, chosen = method_of(options), one_of("level", level or Difficulty.EASY, Difficulty)
    if reason := method.weights.refusal(method.metric):
        raise InputError(reason, {"metric": "cosine"}, {"weights": "distance"})
    own_k = None if k is None else whole("k", k, 1, LARGEST_K, " for invented exercises")
    themes = [one_of("topic", one, Theme) for one in as_text(topic or USUAL_TURN).split(",")]
    plans = [Plan(theme, chosen, method, own_k) for theme in themes]
    for plan in plans:
        if topic and plan.obstacle:
            raise InputError(f"The topic {plan.theme} doesn't suit this method: {plan.obstacle}.")
    plans = [plan for plan in plans if not plan.obstacle]
    return Source(
        lambda at, random: invent(plans[at % len(plans)], random, seed + at),
        f"Level: {chosen}. All the figures are invented.",
    )


def own_table(data: Data, query: Query | None, k: Whole | None, options: Options) -> Source:
    problem = problem_of(data, query, options, needs_target=True)
    dataset, method = problem.dataset, method_for(problem, options, k)
    check_method(dataset, method)
    # One column of distances is to one query, so no row of it can be hidden.
    is_one_column = method.metric.diet is Diet.DISTANCES and len(dataset.features) == 1
    point = (None,) if is_one_column else None if query is None else problem.query
    if point is None and len(dataset) < 2:
        raise InputError(
            "With its one row hidden as the query, this table has none left. "
            f"Give {setting('query')}."
        )
    if point is None and method.k == len(dataset):
        if k:
            raise InputError(
                f"One row is hidden as the query, so {setting('k')} can be at most {method.k - 1}."
            )
        method = replace(method, k=method.k - 1)
    truth = None if query is None else problem.truth
    return Source(
        lambda _, random: from_table(dataset, method, random, point, truth),
        read=reading_in_full(dataset, problem.notes),
        has_fixed_query=point is not None,
    )


def versions_from(
    source: Source,
    count: Whole,
    students: Sequence[str | None],
    seed: int,
    progress: Progress | None,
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
            drawn = list({tuple(one.table.numbers): one for one in drawn}.values())
        versions.append(Version(sheet + 1, drawn, student))
        if progress:
            progress(sheet + 1, len(students))
    return versions


def repeats(versions: Sequence[Version]) -> list[str]:
    """A remark, if a user's table is too small to give every exercise numbers of its own."""
    drawn = [one for version in versions for one in version.exercises if one.theme is None]
    different = len({(tuple(one.table.numbers), one.query) for one in drawn})
    if different == len(drawn):
        return []
    return [
        f"This table gave only {counted(different, 'different exercise')} among the "
        f"{len(drawn):,} that were set, so some are the same. A longer table gives more."
    ]
