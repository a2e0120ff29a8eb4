"""For yes-or-no features, where only a yes says anything: 1 - both / either."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from knn_cli.columns import Column, NumberColumn
from knn_cli.core.dataset import Dataset, Point
from knn_cli.maths.exact import ZERO
from knn_cli.maths.expression import (
    DISTANCE,
    UNITY,
    Expression,
    Formula,
    Numeral,
    Over,
    Word,
    minus,
    plus,
    times,
)
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Measurement, Metric, Pair, Shown
from knn_cli.scales import NO_SCALING, Scaling

BOTH, EITHER = Word("both"), Word("either")


class Counts(NamedTuple):
    """How many features are 1 in both, in the row only, and in the query only."""

    both: int
    only_row: int
    only_query: int

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> "Counts":
        values = [(pair.row, pair.query) for pair in pairs]
        return cls(*(values.count((Fraction(a), Fraction(b))) for a, b in ("11", "10", "01")))

    @property
    def either(self) -> int:
        return sum(self)


class Jaccard(Metric):
    name, geometry, diet = "jaccard", Geometry.OVERLAP, Diet.YES_OR_NO
    similarity, compares_characters = "similarity", True
    own_scale = NO_SCALING
    why_own_scale = "Scaling is skipped, because Jaccard distance only counts the 1s."
    recipe = (
        "Jaccard distance. Count the features where both have a 1, and divide by the number where "
        "at least one has a 1. Subtract the result from 1."
    )

    def between(self, pairs: Sequence[Pair], scaling: Scaling) -> Measurement:
        counts = Counts.of(pairs)
        distance = 1 - Fraction(counts.both, counts.either) if counts.either else ZERO
        return Measurement(distance, tuple(Fraction(one.row == one.query == 1) for one in pairs))

    def refusal(self, dataset: Dataset) -> str | None:
        others = [feature.name for feature in dataset.features if not _is_yes_or_no(feature)]
        return _needs_yes_or_no(f"{others[0]} has") if others else None

    def query_refusal(self, query: Point) -> str | None:
        return None if {*query} <= {0, 1, None} else _needs_yes_or_no("the query has")

    def misfit(self, dataset: Dataset) -> str | None:
        return "only for 0s and 1s" if self.refusal(dataset) else None

    def formulas(self, shown: Shown) -> list[Formula]:
        steps = [minus(UNITY, Word("similarity")), minus(UNITY, Over(BOTH, EITHER))]
        return [Formula(DISTANCE, steps)]

    def worked(self, shown: Shown, *, briefly: bool = False) -> list[Formula]:
        counts = Counts.of(shown.pairs)
        both, only_row, only_query, either = (Numeral(str(n)) for n in (*counts, counts.either))
        only = [Word(f"only {name.text}") for name in (shown.row_name, shown.query_name)]
        # Two rows with no 1s at all are just alike.
        division = [minus(UNITY, Over(both, either))] if counts.either else []
        return [
            Formula(BOTH, [plus(map(times, shown.row, shown.query)), both]),
            Formula(EITHER, [plus([BOTH, *only]), plus([both, only_row, only_query]), either]),
            Formula(shown.head, [*division, shown.distance]),
        ]

    def figures(self, shown: Shown) -> dict[str | Expression, Numeral]:
        counts = Counts.of(shown.pairs)
        return {
            "Both": Numeral(str(counts.both)),
            "Either": Numeral(str(counts.either)),
            "Similarity": shown.write_like_distance(1 - shown.measurement.distance),
        }


def _is_yes_or_no(feature: Column) -> bool:
    if not isinstance(feature, NumberColumn):
        return False
    # Between 0 and 1, only those two are their own squares.
    summary = feature.summary
    is_within = feature.range[0] >= 0 and feature.range[1] <= 1
    return is_within and summary.squares == summary.total * summary.unit


def _needs_yes_or_no(who_has: str) -> str:
    return f"Jaccard distance needs 0 and 1, yes and no, or true and false, but {who_has} others."


METRIC = Jaccard()
