"""Fresh exercises. Tables are drawn at random until one really shows its topic."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from random import Random

from knn_cli.columns import Column, TextColumn, Value, column_of
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working, work_out
from knn_cli.experiments.units import dominance
from knn_cli.practice.settings import LOPSIDED, SETTINGS, Feature, Setting
from knn_cli.scales import MINMAX

ROWS = 6
# The two short sides of right-angled triangles whose three sides are whole numbers.
TRIPLES = [
    (a, b)
    for a in range(3, 150)
    for b in range(3, 25)
    if math.isqrt(a * a + b * b) ** 2 == a * a + b * b
]


class Topic(StrEnum):
    CLASSIFY = "classify"
    K = "k"
    TIE = "tie"
    UNITS = "units"
    REGRESSION = "regression"


class Level(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


@dataclass(frozen=True)
class Exercise:
    """One table and query, worked out once for each part. A user's own table has no topic."""

    topic: Topic | None
    story: str
    parts: tuple[Working, ...]
    truth: Value | None = None

    def measures_afresh(self, part: int) -> bool:
        return part == 0 or self.parts[part].scaling != self.parts[part - 1].scaling


def _answers_differ(first: Working, second: Working) -> bool:
    return first.decision.prediction != second.decision.prediction


def _is_a_trap(raw: Working, scaled: Working) -> bool:
    measured = (ranked.measurement for ranked in raw.ranking)
    return _answers_differ(raw, scaled) and bool(dominance(raw.dataset, measured))


def _is_contested(working: Working) -> bool:
    return len({neighbour.row.target for neighbour in working.neighbours}) > 1


# For each topic: the method of each part, and what the workings must show.
PLANS: dict[Topic, tuple[tuple[Method, ...], Callable[..., bool]]] = {
    Topic.CLASSIFY: ((Method(k=3),), _is_contested),
    Topic.K: ((Method(k=1), Method(k=3)), _answers_differ),
    Topic.TIE: ((Method(k=4),), lambda working: working.decision.vote_tie),
    Topic.UNITS: ((Method(k=3), Method(k=3, scale=MINMAX)), _is_a_trap),
    Topic.REGRESSION: ((Method(k=3),), _is_contested),
}


def invent(topic: Topic, level: Level, random: Random, turn: int = 0) -> Exercise:
    """Counting `turn` up goes round the settings, so that a sheet doesn't repeat one."""
    settings = LOPSIDED if topic is Topic.UNITS else SETTINGS
    setting, (methods, shows_topic) = settings[turn % len(settings)], PLANS[topic]
    while True:
        dataset, query = _table(setting, level, topic, random)
        parts = tuple(work_out(dataset, query, method) for method in methods)
        if shows_topic(*parts) and all(map(_is_clear_cut, parts)):
            return Exercise(topic, setting.story, parts)


def from_table(dataset: Dataset, method: Method, random: Random, query: Point | None) -> Exercise:
    """A few of a user's rows. With no query, one more row is hidden to be the query."""
    hides = query is None
    order = random.sample(range(len(dataset)), min(max(ROWS, method.k + 2) + hides, len(dataset)))
    story = "These are " + ("your rows." if len(order) == len(dataset) else "some of your rows.")
    truth = None
    if query is None:
        hidden = dataset.row(order.pop())
        query, truth = hidden.point, hidden.target
    return Exercise(None, story, (work_out(dataset.take(sorted(order)), query, method),), truth)


def _is_clear_cut(working: Working) -> bool:
    """No two rows tie, even for a student who keeps only two decimal places."""
    distances = [ranked.measurement.distance for ranked in working.ranking]
    gaps = (far - near for near, far in pairwise([Fraction(0), *distances]))
    return min(gaps) > Fraction(2, 100)


def _table(setting: Setting, level: Level, topic: Topic, random: Random) -> tuple[Dataset, Point]:
    features = setting.features[: None if level is Level.HARD else 2]
    step = Fraction(1, 1 if level is Level.EASY else 10)
    query = [feature.usual + _within(3, _step_of(feature, step), random) for feature in features]
    offsets = [_offset(features, level, step, random) for _ in range(ROWS)]
    columns = [
        column_of(feature.name, [query[at] + offset[at] for offset in offsets])
        for at, feature in enumerate(features)
    ]
    scores = [_score(features, offset, random) for offset in offsets]
    names = [f"{setting.thing[0]}{number + 1}" for number in range(ROWS)]
    target = (
        _amounts(setting.amount, scores)
        if setting.amount and topic is Topic.REGRESSION
        else _classes(setting, scores)
    )
    return Dataset(tuple(columns), target, range(1, ROWS + 1), names, setting.thing), tuple(query)


def _step_of(feature: Feature, step: Fraction) -> Fraction:
    return Fraction(1) if feature.counted else step


def _within(reach: int, step: Fraction, random: Random) -> Fraction:
    return random.randint(-int(reach / step), int(reach / step)) * step


def _offset(
    features: tuple[Feature, ...], level: Level, step: Fraction, random: Random
) -> list[Fraction]:
    """How far a row lies from the query along each feature."""
    if level is not Level.EASY:
        return [_within(feature.reach, _step_of(feature, step), random) for feature in features]
    wide, narrow = features
    sides = [(a, b) for a, b in TRIPLES if a <= wide.reach and b <= narrow.reach]
    # Few triples are long and thin, so some rows lie straight along an axis instead.
    sides += [(random.randint(1, wide.reach), 0)] * (len(sides) // 3 if wide.reach > 100 else 1)
    return [Fraction(side * random.choice((-1, 1))) for side in random.choice(sides)]


def _score(features: tuple[Feature, ...], offset: list[Fraction], random: Random) -> float:
    """From about -1 to 1: how strongly the row's features point to a high target."""
    pulls = [
        one.trend * gap / one.reach for one, gap in zip(features, offset, strict=True) if one.trend
    ]
    return float(sum(pulls) / len(pulls)) + random.uniform(-0.15, 0.15)


def _classes(setting: Setting, scores: list[float]) -> Column:
    labels = tuple(sorted(setting.classes))
    return TextColumn(
        setting.target, [labels.index(setting.classes[score > 0]) for score in scores], labels
    )


def _amounts(amount: Feature, scores: list[float]) -> Column:
    return column_of(
        amount.name, [Fraction(round(amount.usual + amount.reach * score)) for score in scores]
    )
