"""Exact distances in whole numbers, which Python handles far faster than Fractions.

A ruler gives each row a key. Keys put rows in the same order as the core's measurements do, and
are equal just when those are. The key of a distance of 1 is called `one`.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby
from typing import NamedTuple, cast

from knn_cli.core.measuring import UnmeasurableError, measure_rows
from knn_cli.core.ranking import nearest_groups, rank
from knn_cli.maths.exact import COMPARED
from knn_cli.scales import Scaling
from knn_cli.search.dimensions import Dimension
from knn_cli.search.job import Job

# A quotient gets this many bits more than keep its order, so that a float of it is accurate.
SPARE_BITS = 64
# A key with this many more or fewer bits than the key of distance 1 may not fit a float.
FLOAT_BITS = 300
# The relative error of a tier's distance.
TIER_ERROR = 1e-13

# Each row's key, or None if gaps leave it no distance, and `one`.
Keys = tuple[Sequence[int | None], int]


class Tier(NamedTuple):
    """Equally distant rows, in file order. The distance is NaN if a float can't hold it."""

    distance: float
    rows: list[int]


class Ruler(ABC):
    def __init__(self, job: Job, scaling: Scaling) -> None:
        self.job, self.scaling = job, scaling

    @abstractmethod
    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        """Nearest first, and at least as far as the k-th of `rows`, which are in rising order."""


class KeyRuler(Ruler):
    is_exact = True

    @abstractmethod
    def keys(self, query: int, rows: Sequence[int]) -> Keys: ...

    def distance(self, key: int, one: int) -> float:
        return key / one

    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        found, one = self.keys(query, rows)
        if self.job.has_gaps and None in found:
            rows = [row for row, key in zip(rows, found, strict=True) if key is not None]
            found = [key for key in found if key is not None]
        keys = cast(Sequence[int], found)
        places: Iterable[int] = range(len(keys))
        if len(keys) > 16 * self.job.k:
            last = heapq.nsmallest(self.job.k, keys)[-1]
            last += last >> SPARE_BITS  # Irrational keys can be tied without being the same.
            places = compress(places, map(last.__ge__, keys))

        def settled(place: int) -> object:
            return COMPARED.divide(keys[place], one)

        order = sorted(places, key=keys.__getitem__)
        for _, group in groupby(order, key=keys.__getitem__ if self.is_exact else settled):
            tied = sorted(group)
            key = keys[tied[0]]
            fits = not key or abs(key.bit_length() - one.bit_length()) < FLOAT_BITS
            yield Tier(self.distance(key, one) if fits else math.nan, [rows[at] for at in tied])

    def asked(self, query: int) -> list[tuple[int, Dimension, int]]:
        """The dimensions that the query has a value for: their places, themselves, the values."""
        return [
            (place, dimension, value)
            for place, dimension in enumerate(self.job.dimensions)
            if (value := dimension.of_query(query)) is not None
        ]


class CoreRuler(Ruler):
    """Any metric at all, measured by the core."""

    def tiers(self, query: int, rows: Sequence[int]) -> Iterator[Tier]:
        job = self.job
        known = map(job.dataset.row, rows)
        try:
            ranking = rank(measure_rows(known, job.point(query), self.scaling, job.method))
        except UnmeasurableError as error:
            raise error.calling_the_query(job.name(query)) from None
        for group in nearest_groups(ranking, job.k):
            distance = group[0].measurement.distance
            fits = not distance or 2**-FLOAT_BITS < distance < 2**FLOAT_BITS
            yield Tier(float(distance) if fits else math.nan, [one.row.index for one in group])
