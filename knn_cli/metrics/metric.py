"""What every metric has: its arithmetic, what it refuses, and how it is written down."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

from knn_cli.columns import Value
from knn_cli.core.dataset import Dataset, Point
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE, power, settle
from knn_cli.maths.expression import DISTANCE, Atom, Expression, Formula, Numeral, Word, call
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import FeatureScale, Scale, Scaling


@frozen
class Measurement:
    """A distance is its `total` to the power 1 / `exponent`.

    For Euclidean distance the terms are the squared differences, and the total is their sum.
    """

    total: Fraction
    terms: tuple[Fraction, ...] = ()
    exponent: Fraction = ONE

    @cached_property
    def key(self) -> Fraction:
        """What rows are ranked by. The root would keep the order but lose the exactness."""
        return settle(self.total)

    @cached_property
    def distance(self) -> Fraction:
        return self.distance_to_the(1)

    def distance_to_the(self, exponent: int) -> Fraction:
        return power(self.total, exponent / self.exponent)


class Pair(NamedTuple):
    """A feature that both the row and the query have, with its place among all the features."""

    place: int
    row: Value
    query: Value
    scale: FeatureScale

    @property
    def difference(self) -> Fraction:
        """row - query, before scaling. Text is either the same (0) or different (1)."""
        if isinstance(self.row, str) or isinstance(self.query, str):
            return Fraction(self.row != self.query)
        return self.row - self.query

    @property
    def scaled(self) -> tuple[Fraction, Fraction]:
        """Both values, for a metric that refuses text."""
        return self.scale.apply(Fraction(self.row)), self.scale.apply(Fraction(self.query))


def pair_up(row: Point, query: Point, scaling: Scaling) -> list[Pair]:
    return [
        Pair(place, ours, theirs, scale)
        for place, (ours, theirs, scale) in enumerate(zip(row, query, scaling, strict=True))
        if ours is not None and theirs is not None
    ]


@frozen
class Shown:
    """One row and the query as they are printed: `row` and `query` have a value for each pair."""

    row_name: Word
    query_name: Word
    row: Sequence[Atom]
    query: Sequence[Atom]
    pairs: Sequence[Pair]
    scaling: Scaling
    table_has_gaps: bool
    measurement: Measurement
    distance: Numeral
    write: Callable[[Fraction], Numeral]
    # To the places of the distance, so that a subtraction from 1 can be checked.
    write_like_distance: Callable[[Fraction], Numeral]

    @property
    def head(self) -> Expression:
        return call(DISTANCE, self.row_name, self.query_name)


@frozen
class Metric:
    """A new metric needs a `name` and `between`. The rest makes it clearer, safer or faster."""

    name: ClassVar[str]
    diet: ClassVar[Diet] = Diet.NUMBERS
    # With none, every row is measured in full: right, but slow on a large table.
    geometry: ClassVar[Geometry | None] = None
    # Whether it grows with each difference, in the features' own units.
    is_length: ClassVar[bool] = False
    # What the triangle between two points shows, if it shows this distance.
    triangle: ClassVar[str] = ""
    # Whether a lone word or string of bits is a point, with a feature for each character.
    compares_characters: ClassVar[bool] = False
    gap_rule: ClassVar[str] = "Only the features that both have are used."
    # What 1 - distance is called, if that is a similarity.
    similarity: ClassVar[str] = ""
    # The scaling that it always uses, and the reason, for a user who asks for another.
    own_scale: ClassVar[Scale | None] = None
    why_own_scale: ClassVar[str] = ""
    # Why a point can't be measured even against itself. "once it is scaled" may go in the {}.
    flaw: ClassVar[str] = "can't be measured{}."

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        return f"{self.name.title()} distance"

    @property
    def exponent(self) -> Fraction:
        return ONE

    def measure(self, row: Point, query: Point, scaling: Scaling) -> Measurement | None:
        """On the features that both have. None if those give no distance."""
        pairs = pair_up(row, query, scaling)
        return self.between(pairs, scaling) if pairs else None

    def between(self, pairs: Sequence[Pair], scaling: Scaling) -> Measurement | None:
        raise NotImplementedError

    def refusal(self, dataset: Dataset) -> str | None:
        """Why this table can't be measured so, as a full sentence."""
        return None

    def query_refusal(self, query: Point) -> str | None:
        return None

    def misfit(self, dataset: Dataset) -> str | None:
        """In a few words, why it isn't worth trying on this table unless someone asks."""
        return "not for this table" if self.refusal(dataset) else None

    @property
    def recipe(self) -> str:
        """How to work it out, for a 14-year-old."""
        return f"{self.title}."

    def formulas(self, shown: Shown) -> list[Formula]:
        """The general rule, and any figure of the query's that every row needs."""
        return []

    def worked(self, shown: Shown, *, briefly: bool = False) -> list[Formula]:
        """This row's values put into the rule, and each step from there to the distance."""
        return [Formula(shown.head, [shown.distance])]

    def figures(self, shown: Shown) -> dict[str | Expression, Numeral]:
        """This row's results on the way to its distance, by their headers in the table."""
        return {}
