"""Rows that are tested in piles: each pile is hidden from its own rows, and from their scaling."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress

from knn_cli.columns import NumberColumn, Summary, as_list, pick
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_feature
from knn_cli.scales import NO_SCALING, FeatureScale, OwnDivisor, OwnRange

REMEMBERED_FITS = 4096


class Piles:
    """Row i is in pile `of_row[i]`. Piles are numbered from 0 here, whatever they were called."""

    def __init__(self, dataset: Dataset, method: Method, piles: Sequence[int]) -> None:
        self.dataset, self.method = dataset, method
        numbers = {pile: number for number, pile in enumerate(dict.fromkeys(piles))}
        self.of_row = [numbers[pile] for pile in piles]
        self.count = len(numbers)
        self.largest = 1 if self.count == len(piles) else max(Counter(piles).values())
        # The places of the features whose scaling depends on which rows are known.
        self.refitted = {
            place: feature
            for place, feature in enumerate(dataset.features)
            if isinstance(feature, NumberColumn)
            and (scale := method.scale_of(feature)) != NO_SCALING
            and type(scale) not in (OwnDivisor, OwnRange)
        }
        self._fit = lru_cache(REMEMBERED_FITS)(self._fit_without)
        self._extremes = cache(self._extremes_of)

    @cached_property
    def members(self) -> list[list[int]]:
        members: list[list[int]] = [[] for _ in range(self.count)]
        for row, pile in enumerate(self.of_row):
            members[pile].append(row)
        return members

    def others(self, pile: int) -> list[int]:
        if self.largest == 1:
            return [*range(pile), *range(pile + 1, self.count)]
        return [row for row, own in enumerate(self.of_row) if own != pile]

    def fit(self, place: int, pile: int) -> FeatureScale:
        """The scale of one of the `refitted` features, without this pile."""
        feature = self.refitted[place]
        rows = [pile] if self.largest == 1 else self.members[pile]
        hidden = _values(feature, rows)
        return self._fit(place, tuple(sorted(hidden)))

    def _fit_without(self, place: int, hidden: tuple[int, ...]) -> FeatureScale:
        feature = self.refitted[place]
        whole, gone = feature.summary, Counter(hidden)
        lowest, highest = ([*(end - gone).elements()][:2] for end in self._extremes(place))
        rest = Summary(
            whole.rows - len(hidden),
            whole.total - sum(hidden),
            whole.squares - sum(steps * steps for steps in hidden),
            lowest,
            highest,
            whole.unit,
        )
        return fit_feature(feature, self.method, rest)

    def _extremes_of(self, place: int) -> tuple[Counter[int], Counter[int]]:
        """So many values from each end that no pile can hide them all."""
        feature, deep = self.refitted[place], self.largest + 1
        if deep <= len(feature.summary.lowest):
            return Counter(feature.summary.lowest), Counter(feature.summary.highest)
        steps = _values(feature, None)
        return Counter(heapq.nsmallest(deep, steps)), Counter(heapq.nlargest(deep, steps))


def _values(feature: NumberColumn, rows: Sequence[int] | None) -> list[int]:
    """The steps of these rows, or of all of them, without the gaps."""
    steps = as_list(feature.steps if rows is None else pick(feature.steps, rows))
    if feature.filled is None:
        return steps
    return [*compress(steps, feature.filled if rows is None else pick(feature.filled, rows))]
