"""What is to be searched, and how any part of it is handed to the core. NumPy isn't needed here."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import compress, islice
from threading import Event
from typing import NamedTuple

from knn_cli.columns import Column, NumberColumn, Summary, as_list, pick, value_at
from knn_cli.core.choosing import choose
from knn_cli.core.dataset import Dataset, Point, Row
from knn_cli.core.measuring import THE_QUERY, UnmeasurableError, measure_rows
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranking
from knn_cli.core.scaling import fit_feature, fit_scaling
from knn_cli.core.vote import decide, votes_cast
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Measurement
from knn_cli.scales import NO_SCALING, FeatureScale, OwnDivisor, OwnRange, Scaling

Progress = Callable[[int, int], None]

# The differences that the core works out in the time that NumPy takes to load, and how many
# times longer that is than getting going once it is loaded.
DIFFERENCES_PER_IMPORT = 4_000
IMPORT_OVER_START = 30
# How many times dearer a difference is if the core takes a root for each.
WITH_ROOTS = 4
REMEMBERED_FITS = 4096
# What a query gets for its class when it has too little in common with every row.
NO_CLASS = -1


class Outcome(NamedTuple):
    """A mean or the place of a class, whether there was a tie, and each class's share."""

    value: float
    tie: bool
    shares: list[float]


class Folds:
    """Each fold is hidden from its own rows, and from their scaling. They are numbered from 0."""

    def __init__(self, dataset: Dataset, method: Method, folds: Sequence[int]) -> None:
        self.method = method
        numbers = {fold: number for number, fold in enumerate(dict.fromkeys(folds))}
        self.of_row = [numbers[fold] for fold in folds]
        self.count = len(numbers)
        self.leaves_one_out = self.count == len(folds)
        # The features whose scaling depends on which rows are known, by their places.
        self.refitted = {
            place: feature
            for place, feature in enumerate(dataset.features)
            if isinstance(feature, NumberColumn)
            and (scale := method.scale_of(feature)) != NO_SCALING
            and type(scale) not in (OwnDivisor, OwnRange)
        }
        self._fit = lru_cache(REMEMBERED_FITS)(self._fit_without)
        self._sorted: dict[int, list[int]] = {}

    @cached_property
    def members(self) -> list[list[int]]:
        members: list[list[int]] = [[] for _ in range(self.count)]
        for row, fold in enumerate(self.of_row):
            members[fold].append(row)
        return members

    def fit(self, place: int, fold: int) -> FeatureScale:
        """The scale of one of the `refitted` features, without this fold."""
        rows = [fold] if self.leaves_one_out else self.members[fold]
        return self._fit(place, tuple(sorted(_steps_at(self.refitted[place], rows))))

    def _fit_without(self, place: int, hidden: tuple[int, ...]) -> FeatureScale:
        feature = self.refitted[place]
        whole = feature.summary
        rising: Iterable[int] = whole.lowest
        falling: Iterable[int] = whole.highest
        if len(hidden) > 1:
            # A summary keeps two values from each end, and this fold might hide both.
            if place not in self._sorted:
                self._sorted[place] = sorted(_steps_at(feature, range(len(feature))))
            rising, falling = self._sorted[place], reversed(self._sorted[place])
        lowest, highest = (
            [*(Counter(islice(end, len(hidden) + 2)) - Counter(hidden)).elements()][:2]
            for end in (rising, falling)
        )
        rest = Summary(
            whole.rows - len(hidden),
            whole.total - sum(hidden),
            whole.squares - sum(steps * steps for steps in hidden),
            lowest,
            highest,
            whole.unit,
        )
        return fit_feature(feature, self.method, rest)


def _steps_at(feature: NumberColumn, rows: Sequence[int]) -> list[int]:
    """Without the gaps."""
    steps = as_list(pick(feature.steps, rows))
    return steps if feature.filled is None else [*compress(steps, pick(feature.filled, rows))]


@frozen_by_identity
class Job:
    """`ks` are in rising order. With `folds`, query i is row i, and its fold must not vote."""

    dataset: Dataset
    queries: Sequence[Column]
    method: Method
    ks: Sequence[int]
    folds: Folds | None = None
    wants_shares: bool = False
    # Only the main thread hears Ctrl-C, so the others look here.
    cancelled: Event = field(default_factory=Event)

    def __len__(self) -> int:
        return len(self.queries[0])

    @property
    def k(self) -> int:
        return self.ks[-1]

    @property
    def is_large(self) -> bool:
        """Whether NumPy can help, and would save more time than it takes to load."""
        # A row costs about two differences more than it has features, and a vote about ten.
        differences = len(self) * (len(self.dataset) * (len(self.queries) + 2) + 10 * len(self.ks))
        metric = self.method.metric
        is_centred = metric.geometry is Geometry.CENTRED_ANGLE
        if metric.exponent.denominator > 1 or (is_centred and self.method.is_scaled):
            differences *= WITH_ROOTS
        if "numpy" in sys.modules:
            differences *= IMPORT_OVER_START
        return metric.geometry is not None and differences > DIFFERENCES_PER_IMPORT

    @cached_property
    def scaling(self) -> Scaling:
        """Fitted on every row."""
        return fit_scaling(self.dataset, self.method)

    def scaling_for(self, query: int) -> Scaling:
        if self.folds is None:
            return self.scaling
        fold = self.folds.of_row[query]
        return tuple(
            self.folds.fit(place, fold) if place in self.folds.refitted else scale
            for place, scale in enumerate(self.scaling)
        )

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise KeyboardInterrupt

    def point(self, query: int) -> Point:
        return tuple(value_at(column, query) for column in self.queries)

    def measure(self, query: int, rows: Iterable[Row]) -> list[tuple[Row, Measurement]]:
        """Exactly. A row that gaps leave no distance is passed over."""
        self.stop_if_cancelled()
        try:
            return [*measure_rows(rows, self.point(query), self.scaling_for(query), self.method)]
        except UnmeasurableError as error:
            name = THE_QUERY if len(self) == 1 else f"Query {query + 1}"
            if self.folds:
                name = f"Row {self.dataset.name(query)}"
            raise error.calling_the_query(name) from None

    def vote(self, ranking: Ranking, k: int) -> Outcome:
        """Exactly."""
        classes = self.dataset.classes
        if not ranking:
            return Outcome(NO_CLASS if classes else float("nan"), False, [0.0] * len(classes))
        neighbours = choose(ranking, replace(self.method, k=k))
        decision = decide(self.dataset, neighbours)
        tie = decision.distance_tie or decision.vote_tie
        if decision.votes is None:
            return Outcome(float(decision.prediction or Fraction(0)), tie, [])
        shares = []
        if self.wants_shares:
            cast = votes_cast(neighbours)
            shares = [float(votes / cast) for votes in decision.votes.values()]
        return Outcome(classes.index(str(decision.prediction)), tie, shares)
