"""Fresh exercises. Tables are drawn at random until one really shows its theme.

A seed must keep the exercises that a release gave it. So, for the usual methods, nothing here may
change which random numbers are drawn, in what order, or which tables are kept.
"""

import math
import tomllib
from collections.abc import Sequence
from dataclasses import field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cache, cached_property
from itertools import count, pairwise, product
from operator import add, sub, truediv
from pathlib import Path
from random import Random
from typing import NamedTuple

from knn_cli.columns import Column, TextColumn, column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import DEFAULT_K, Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError, setting
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.exercises import ROWS, USUAL_TURN, Exercise, Theme
from knn_cli.scales import MINMAX, NO_SCALING
from knn_cli.weightings import UNIFORM, Inverse

LARGEST_K, LARGEST_K_LEFT_OUT = 9, 5

# Some methods can hardly make two parts disagree. After this many draws, a split vote will do.
FUSSY_DRAWS, MOST_DRAWS = 500, 5000
# Distances this far apart stay in order for a student who keeps only two decimal places.
CLEAR_GAP = Fraction(2, 100)
# Values are drawn as whole numbers of tenths, which is much quicker than as fractions.
TENTHS = 10


class Quantity(NamedTuple):
    """A feature, or a target that is a number.

    The query lies near `usual`, and the rows within `reach` of it. `trend` is 1 if a larger value
    raises the target, -1 if it lowers it, and 0 if it has no effect.
    """

    name: str
    usual: int = 0
    reach: int = 0
    trend: int = 1
    counted: bool = False


class Story(NamedTuple):
    """An everyday setting for an exercise. Their words and invented figures are in stories.toml.

    Rows that score high on the features get the second class, and a larger `amount`. With
    `values`, every cell is a whole number between those two, and the features' figures go unused.
    """

    thing: str
    opening: str
    features: Sequence[Quantity]
    target: str
    classes: Sequence[str]
    amount: Quantity | None = None
    values: tuple[int, int] | None = None


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


@frozen
class Plan:
    """What is asked of an exercise. With no `k`, the theme has its usual one."""

    theme: Theme
    level: Difficulty = Difficulty.EASY
    method: Method = field(default_factory=Method)
    k: int | None = None

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        """One for each part."""
        usual_k = {Theme.TIE: 4, Theme.LEAVE_ONE_OUT: 1}.get(self.theme, DEFAULT_K)
        method = replace(self.method, k=self.k or usual_k)
        match self.theme:
            case Theme.K:
                return replace(method, k=1), replace(method, k=max(method.k, DEFAULT_K))
            case Theme.UNITS:
                scale = MINMAX if method.scale == NO_SCALING else method.scale
                return replace(method, scale=NO_SCALING), replace(method, scale=scale)
            case Theme.WEIGHTS:
                weights = Inverse() if method.weights == UNIFORM else method.weights
                return replace(method, weights=UNIFORM), replace(method, weights=weights)
            case Theme.LEAVE_ONE_OUT:
                return (method,) * max(ROWS, method.k + 2)
        return (method,)

    @cached_property
    def is_usual(self) -> bool:
        return self.theme in USUAL_TURN and self.methods == Plan(self.theme).methods

    @property
    def rows(self) -> int:
        return max(ROWS, self.methods[-1].k + 2)

    @property
    def obstacle(self) -> str | None:
        """Why no table could show the theme."""
        method = self.methods[-1]
        if self.theme is Theme.TIE and (method.k % 2 or method.weights != UNIFORM):
            return "a vote between two classes ties only with an even k and equal votes"
        if self.theme in (Theme.K, Theme.WEIGHTS) and (self.k == 2 or method.k == 1):
            return "the nearest row can be outvoted only by two others, with a k of 3 or more"
        if self.theme is Theme.UNITS and not method.metric.is_length:
            return f"{method.metric.title} is not thrown off by large units"
        if self.theme is Theme.UNITS and _fades_fast(method):
            return "with large units, all of these weights would be nearly 0"
        if self.theme is Theme.LEAVE_ONE_OUT and method.metric.diet is Diet.DISTANCES:
            return "it needs the distances from every row, not only from Q"
        if self.theme is Theme.LEAVE_ONE_OUT and method.k > LARGEST_K_LEFT_OUT:
            return f"with a k above {LARGEST_K_LEFT_OUT}, it is too long to do by hand"
        return None

    @cached_property
    def stories(self) -> Sequence[Story]:
        method = self.methods[-1]
        metric = method.metric
        if metric.diet is Diet.DISTANCES:
            return _stories_of("measured_already")
        if metric.diet is Diet.YES_OR_NO or metric.compares_characters:
            return _stories_of("checklists")
        if self.theme is Theme.UNITS:
            return _stories_of("lopsided")
        if method.is_scaled and (metric.is_length or metric.diet is Diet.MIXED):
            return _stories_of("everyday")
        is_everyday = metric.is_length and not _fades_fast(method)
        return _stories_of("everyday" if is_everyday else "ratings")

    def features_of(self, story: Story) -> Sequence[Quantity]:
        if story.values and not self.method.metric.is_length:
            return story.features
        few, many = (1, 2) if self.theme is Theme.LEAVE_ONE_OUT and not story.values else (2, 4)
        return story.features[: many if self.level is Difficulty.HARD else few]


def invent(plan: Plan, random: Random, turn: int = 0) -> Exercise:
    """Counting `turn` up goes round the stories, so that a sheet doesn't repeat one."""
    story = plan.stories[turn % len(plan.stories)]
    # Every story is known to give the usual exercises sooner or later.
    for draw in count() if plan.is_usual else range(MOST_DRAWS):
        if not (exercise := _draw(story, plan, random)):
            continue
        try:
            parts = exercise.parts
        except InputError:
            continue  # Such as a row of equal ratings, which has no correlation with any other.
        split_will_do = draw >= FUSSY_DRAWS and not plan.is_usual and len(parts) == 2
        is_apt = _is_contested(parts[-1]) if split_will_do else _shows_its_theme(exercise)
        if is_apt and all(_is_clear_cut(part, plan) for part in parts):
            return exercise
    raise InputError(
        f"None of {MOST_DRAWS:,} invented tables made a clear {plan.theme} exercise with this "
        f"method. Change the method, or choose others with {setting('topic')}."
    )


def _draw(story: Story, plan: Plan, random: Random) -> Exercise | None:
    """None for a draw that is plainly no use, which spares working it out."""
    features = plan.features_of(story)
    if story.values:
        low, high = story.values
        query, *points = (
            [TENTHS * random.randint(low, high) for _ in features] for _ in range(plan.rows + 1)
        )
        features = [feature._replace(reach=(high - low + 1) // 2) for feature in features]
    else:
        query = [TENTHS * feature.usual + _within(3, feature, plan, random) for feature in features]
        points = [[*map(add, query, _offset(features, plan, random))] for _ in range(plan.rows)]
    lucks = [random.uniform(-0.15, 0.15) for _ in points]
    offsets = [tuple(map(sub, point, query)) for point in points]
    distinct = {sum(gap * gap for gap in offset) if plan.is_usual else offset for offset in offsets}
    if len(distinct) < plan.rows:
        return None

    scores = [_pull(features, offset) + luck for offset, luck in zip(offsets, lucks, strict=True)]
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
    point = (None,) if is_given else tuple(Fraction(value, TENTHS) for value in query)
    asked = None if plan.theme is Theme.LEAVE_ONE_OUT else point
    return Exercise(plan.theme, story.opening, table, asked, plan.methods)


def _within(reach: int, feature: Quantity, plan: Plan, random: Random) -> int:
    step = TENTHS if plan.level is Difficulty.EASY or feature.counted else 1
    return random.randint(-reach * TENTHS // step, reach * TENTHS // step) * step


def _offset(features: Sequence[Quantity], plan: Plan, random: Random) -> list[int]:
    """How far a row lies from the query, in each feature."""
    if plan.level is not Difficulty.EASY or len(features) != 2:
        return [_within(feature.reach, feature, plan, random) for feature in features]
    wide, narrow = (feature.reach for feature in features)
    sides = _triangles(wide, narrow)
    # Few triangles are long and thin, so some rows lie straight along an axis instead.
    straight = [(random.randint(1, wide), 0)] * (len(sides) // 3 if wide > 100 else 1)
    return [TENTHS * side * random.choice((-1, 1)) for side in random.choice(sides + straight)]


@cache
def _triangles(wide: int, narrow: int) -> list[tuple[int, int]]:
    """The two short sides of right-angled triangles whose three sides are whole numbers."""
    sides = product(range(3, min(wide, 149) + 1), range(3, min(narrow, 24) + 1))
    return [(a, b) for a, b in sides if math.isqrt(a * a + b * b) ** 2 == a * a + b * b]


def _pull(features: Sequence[Quantity], offset: Sequence[int]) -> float:
    """From about -1 to 1: how strongly a row's features point to a high target."""
    whole = math.prod(feature.reach for feature in features)
    gaps = zip(features, offset, strict=True)
    pulls = [feature.trend * gap * whole // feature.reach for feature, gap in gaps if feature.trend]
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
    codes = [labels.index(story.classes[score > 0]) for score in scores]
    return TextColumn(story.target, codes, labels)


def _is_contested(working: Working) -> bool:
    targets = {neighbour.row.target for neighbour in working.neighbours}
    return working.method.k == 1 or len(targets) > 1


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


def _fades_fast(method: Method) -> bool:
    """Whether an everyday distance, of 10, has a weight too small to work with."""
    return method.weights.weight(Measurement(Fraction(10))) < Fraction(1, 1000)


@cache
def _stories_of(group: str) -> list[Story]:
    groups = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))
    for entry in groups[group]:
        entry["features"] = [Quantity(**feature) for feature in entry["features"]]
        entry["amount"] = Quantity(**entry["amount"]) if "amount" in entry else None
    return [Story(**entry) for entry in groups[group]]
