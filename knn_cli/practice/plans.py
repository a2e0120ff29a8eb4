"""What an invented exercise is to be: its methods, and the kind of table that suits them."""

from collections.abc import Sequence
from dataclasses import field, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property

from knn_cli.core.method import DEFAULT_K, Method
from knn_cli.frozen import frozen
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.exercises import ROWS, USUAL_TURN, Theme
from knn_cli.practice.stories import Quantity, Story, stories_of
from knn_cli.scales import MINMAX, NO_SCALING
from knn_cli.weightings import UNIFORM, Inverse

LARGEST_K, LARGEST_K_LEFT_OUT = 9, 5


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


@frozen
class Plan:
    """What is asked of an exercise. With no `k`, the theme has its own."""

    theme: Theme
    level: Difficulty = Difficulty.EASY
    method: Method = field(default_factory=Method)
    k: int | None = None

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        """One for each part."""
        own_k = {Theme.TIE: 4, Theme.LEAVE_ONE_OUT: 1}.get(self.theme, DEFAULT_K)
        method = replace(self.method, k=self.k or own_k)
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
            return f"units don't sway {method.metric.title} in that way"
        if self.theme is Theme.UNITS and _fades_fast(method):
            return "these weights vanish at the distances that large units give"
        if self.theme is Theme.LEAVE_ONE_OUT and method.metric.diet is Diet.DISTANCES:
            return "it measures from each row in turn"
        if self.theme is Theme.LEAVE_ONE_OUT and method.k > LARGEST_K_LEFT_OUT:
            return f"with a k above {LARGEST_K_LEFT_OUT}, it is too long to do by hand"
        return None

    @cached_property
    def stories(self) -> Sequence[Story]:
        method = self.methods[-1]
        metric = method.metric
        if metric.diet is Diet.DISTANCES:
            return stories_of("measured_already")
        if metric.diet is Diet.YES_OR_NO or metric.compares_characters:
            return stories_of("checklists")
        if self.theme is Theme.UNITS:
            return stories_of("lopsided")
        if method.is_scaled and (metric.is_length or metric.diet is Diet.MIXED):
            return stories_of("everyday")
        return stories_of("everyday" if metric.is_length and not _fades_fast(method) else "ratings")

    def features_of(self, story: Story) -> tuple[Quantity, ...]:
        metric = self.method.metric
        if story.values and not metric.is_length:
            return story.features
        few, many = (1, 2) if self.theme is Theme.LEAVE_ONE_OUT and not story.values else (2, 4)
        return story.features[: many if self.level is Difficulty.HARD else few]


def _fades_fast(method: Method) -> bool:
    """Whether an everyday distance, of 10, has a weight too small to work with."""
    return method.weights.weight(Measurement(Fraction(10))) < Fraction(1, 1000)
