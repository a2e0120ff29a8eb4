"""Fresh exercises. Tables are drawn at random until one really shows its theme.

A seed must keep the exercises that a release gave it. So, for the usual methods, nothing here may
change which random numbers are drawn, in what order, or which tables are kept.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import count, pairwise
from operator import truediv
from random import Random

from knn_cli.columns import Column, TextColumn, column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import DEFAULT_K
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.metrics.diet import Diet
from knn_cli.practice.exercises import Exercise, Theme
from knn_cli.practice.plans import Difficulty, Plan
from knn_cli.practice.stories import Quantity, Story
from knn_cli.weightings import UNIFORM

# Some methods can hardly make two parts disagree. After this many draws, a split vote will do.
FUSSY_DRAWS, MOST_DRAWS = 500, 5000
# Distances this far apart stay in order for a student who keeps only two decimal places.
CLEAR_GAP = Fraction(2, 100)
# Values are drawn as whole numbers of tenths, which is much quicker than as fractions.
TENTHS = 10


def invent(plan: Plan, random: Random, turn: int = 0) -> Exercise:
    """Counting `turn` up goes round the stories, so that a sheet doesn't repeat one."""
    story = plan.stories[turn % len(plan.stories)]
    # Every story is known to give the usual exercises sooner or later.
    for draw in count() if plan.is_usual else range(MOST_DRAWS):
        if not (drawn := _table(story, plan, random)):
            continue
        table, query = drawn
        has_query = plan.theme is not Theme.LEAVE_ONE_OUT
        exercise = Exercise(
            plan.theme, story.opening, table, query if has_query else None, plan.methods
        )
        try:
            parts = exercise.parts
        except InputError:
            continue  # Such as a row of equal ratings, which has no correlation with any other.
        will_do = draw >= FUSSY_DRAWS and not plan.is_usual and len(parts) == 2
        is_apt = _is_contested(parts[-1]) if will_do else _shows_its_theme(exercise)
        if is_apt and all(_is_clear_cut(part, plan) for part in parts):
            return exercise
    raise InputError(
        f"None of {MOST_DRAWS:,} invented tables made a clear {plan.theme} exercise with this "
        f"method. Change the method, or choose others with {setting('topic')}."
    )


def _shows_its_theme(exercise: Exercise) -> bool:
    first, last = exercise.parts[0], exercise.parts[-1]
    answers_differ = first.decision.prediction != last.decision.prediction
    match exercise.theme:
        case Theme.K | Theme.WEIGHTS:
            return answers_differ
        case Theme.UNITS:
            terms = [ranked.measurement.terms for ranked in first.ranking]
            totals = [sum(column) for column in zip(*terms, strict=True)]
            return answers_differ and 10 * max(totals) > 9 * sum(totals)
        case Theme.TIE:
            return first.decision.vote_tie
        case Theme.LEAVE_ONE_OUT:
            return len(exercise.parts) / 2 <= exercise.score() < len(exercise.parts)
    return _is_contested(first)


def _is_contested(working: Working) -> bool:
    return working.method.k == 1 or len({one.row.target for one in working.neighbours}) > 1


def _is_clear_cut(working: Working, plan: Plan) -> bool:
    """No tie, or near tie, that a student's rounding could tip."""
    distances = [ranked.measurement.distance for ranked in working.ranking]
    gaps = [far - near for near, far in pairwise([Fraction(0), *distances])]
    if plan.is_usual:
        return min(gaps) > CLEAR_GAP
    # Counts, and longer tables, can seldom keep every row apart: only the places that decide.
    decision, k = working.decision, working.method.k
    if len(working.neighbours) != k or min(gaps[0], gaps[k]) <= CLEAR_GAP:
        return False
    if working.method.weights == UNIFORM or decision.votes is None:
        return not decision.vote_tie or gaps[1] > CLEAR_GAP
    fewer, more = sorted(decision.votes.values())
    return 10 * fewer < 9 * more


def _table(story: Story, plan: Plan, random: Random) -> tuple[Dataset, Point] | None:
    """None for a draw that is plainly no use, which spares working it out."""
    features = plan.features_of(story)
    if story.values:
        query, *points = (
            [TENTHS * random.choice(story.values) for _ in features] for _ in range(plan.rows + 1)
        )
        reaches = [len(story.values) // 2] * len(features)
    else:
        query = [TENTHS * one.usual + _within(3, one, plan.level, random) for one in features]
        points = [_near(query, features, plan.level, random) for _ in range(plan.rows)]
        reaches = [feature.reach for feature in features]
    lucks = [random.uniform(-0.15, 0.15) for _ in points]
    offsets = [tuple(a - b for a, b in zip(point, query, strict=True)) for point in points]
    if (
        len({sum(gap * gap for gap in one) if plan.is_usual else one for one in offsets})
        < plan.rows
    ):
        return None

    scores = [
        _pull(features, reaches, one) + luck for one, luck in zip(offsets, lucks, strict=True)
    ]
    if plan.is_usual and plan.theme is Theme.UNITS and not _may_be_a_trap(offsets, scores):
        return None
    is_given = plan.method.metric.diet is Diet.DISTANCES
    if is_given:
        scores = [luck * 6 for luck in lucks]  # A distance says nothing of the target.
    columns = tuple(
        column_of(feature.name, [Fraction(point[at], TENTHS) for point in points])
        for at, feature in enumerate(features)
    )
    numbers = range(1, plan.rows + 1)
    names = [f"{story.thing[0]}{number}" for number in numbers]
    table = Dataset(columns, _target(story, plan.theme, scores), numbers, names, story.thing)
    return table, (None,) if is_given else tuple(Fraction(value, TENTHS) for value in query)


def _within(reach: int, feature: Quantity, level: Difficulty, random: Random) -> int:
    step = TENTHS if level is Difficulty.EASY or feature.counted else 1
    return random.randint(-reach * TENTHS // step, reach * TENTHS // step) * step


def _near(
    query: list[int], features: Sequence[Quantity], level: Difficulty, random: Random
) -> list[int]:
    if level is Difficulty.EASY and len(features) == 2:
        wide, narrow = features
        sides = _triangles(wide.reach, narrow.reach)
        # Few triangles are long and thin, so some rows lie straight along an axis instead.
        straight = [(random.randint(1, wide.reach), 0)] * (
            len(sides) // 3 if wide.reach > 100 else 1
        )
        offset = [
            TENTHS * side * random.choice((-1, 1)) for side in random.choice(sides + straight)
        ]
    else:
        offset = [_within(feature.reach, feature, level, random) for feature in features]
    return [value + gap for value, gap in zip(query, offset, strict=True)]


@cache
def _triangles(wide: int, narrow: int) -> list[tuple[int, int]]:
    """The two short sides of right-angled triangles whose three sides are whole numbers."""
    return [
        (a, b)
        for a in range(3, min(wide, 149) + 1)
        for b in range(3, min(narrow, 24) + 1)
        if math.isqrt(a * a + b * b) ** 2 == a * a + b * b
    ]


def _pull(features: Sequence[Quantity], reaches: Sequence[int], offset: Sequence[int]) -> float:
    """From about -1 to 1: how strongly a row's features point to a high target."""
    whole = math.prod(reaches)
    pulls = [
        feature.trend * gap * whole // reach
        for feature, reach, gap in zip(features, reaches, offset, strict=True)
        if feature.trend
    ]
    return sum(pulls) / (TENTHS * whole * len(pulls))


def _may_be_a_trap(offsets: Sequence[Sequence[int]], scores: Sequence[float]) -> bool:
    """A rough look, in floats, at whether scaling changes the vote. Most draws fail it."""
    spans = [max(column) - min(column) or 1 for column in zip(*offsets, strict=True)]

    def vote(divisors: Sequence[int]) -> bool:
        lengths = [math.hypot(*map(truediv, offset, divisors)) for offset in offsets]
        nearest = sorted(zip(lengths, scores, strict=True))[:DEFAULT_K]
        return 2 * sum(score > 0 for _, score in nearest) > DEFAULT_K

    return vote(spans) != vote([1] * len(spans))


def _target(story: Story, theme: Theme, scores: list[float]) -> Column:
    if (amount := story.amount) and theme is Theme.REGRESSION:
        amounts = [max(round(amount.usual + amount.reach * score), 0) for score in scores]
        return column_of(amount.name, amounts)
    labels = tuple(sorted(story.classes))
    return TextColumn(
        story.target, [labels.index(story.classes[one > 0]) for one in scores], labels
    )
