"""A small job's votes, counted in plain Python at every k in one walk outward from the query."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from knn_cli.columns import NumberColumn, whole_numbers
from knn_cli.core.choosing import seat
from knn_cli.core.dataset import target_of
from knn_cli.core.vote import by_nearest_member
from knn_cli.maths.exact import ZERO
from knn_cli.metrics.metric import Measurement
from knn_cli.search.job import Job
from knn_cli.search.recount import Ballot, Outcome, Recount
from knn_cli.search.ruler import TIER_ERROR, Tier
from knn_cli.weightings import UNIFORM, ExactMatches, Weighting

# A float mean, or share of a vote, is only used if it is sure to this part of itself.
ACCURACY = 1e-9
# What a query gets for its class when it has too little in common with every row.
NO_CLASS = -1

Totals = dict[int, float]


class Poll:
    def __init__(self, job: Job) -> None:
        self.job, self.classes = job, job.dataset.classes
        target = target_of(job.dataset)
        self.targets = whole_numbers(target)
        self.unit = 10**target.most_places if isinstance(target, NumberColumn) else 1
        self.matches_vote_alone = matches_vote_alone(job.method.weights)
        self.seat = cache(self._seat)

    def _seat(self, rows: int, places: int) -> tuple[int, int, int]:
        """How many rows vote, the parts of a vote that each gets, and the parts in a whole one."""
        seated, share = seat(rows, places, self.job.method.ties)
        return seated, share.numerator, share.denominator

    def outcomes(self, query: int, nearest_first: Iterable[Tier]) -> list[Outcome]:
        """One for each k."""
        tiers = self.voters(nearest_first)
        if not tiers:
            nothing = NO_CLASS if self.classes else math.nan
            return [Outcome(nothing, False, [0.0] * len(self.classes))] * len(self.job.ks)
        called = [*self.count(tiers, self.weights(tiers))]
        if all(called):
            return [*filter(None, called)]
        recount = Recount(self.job, query, [[*map(self.ballot, tier.rows)] for tier in tiers])
        return [outcome or recount.at(k) for outcome, k in zip(called, self.job.ks, strict=True)]

    def voters(self, nearest_first: Iterable[Tier]) -> list[Tier]:
        tiers, places_left = [], self.job.k
        for tier in nearest_first:
            tiers.append(tier)
            places_left -= len(tier.rows)
            if places_left <= 0 or (self.matches_vote_alone and tier.distance == 0):
                break
        return tiers

    def ballot(self, row: int) -> Ballot:
        target = self.targets[row]
        return Ballot(row, 1, target, 1) if self.classes else Ballot(row, 1, 0, target)

    def weights(self, tiers: Sequence[Tier]) -> list[tuple[float, float]]:
        """Each tier's weight beside the nearest's, and how wrong it may be. NaN if unknown."""
        weighting, nearest = self.job.method.weights, tiers[0].distance
        if weighting == UNIFORM:
            return [(1, 0)] * len(tiers)
        try:
            rough = [rough_weight(weighting, far, far * TIER_ERROR, nearest) for far, _ in tiers]
            return [(1, 0), *(beside(rough[0], one, TIER_ERROR) for one in rough[1:])]
        except ArithmeticError:
            return [(1, 0)] + [(math.nan, math.nan)] * (len(tiers) - 1)

    def count(
        self, tiers: Sequence[Tier], weights: Sequence[tuple[float, float]]
    ) -> Iterator[Outcome | None]:
        """The outcome at each k, or None where it is too close to call."""
        totals: Totals = {}
        nearest: dict[int, int] = {}
        cast: float = 0
        doubt: float = 0
        largest = before = done = 0
        ks = self.job.ks
        for tier, (weight, error) in zip(tiers, weights, strict=True):
            size, targets = len(tier.rows), [self.targets[row] for row in tier.rows]
            if self.classes:
                for box in targets:
                    nearest.setdefault(box, before)
            else:
                largest = max(largest, *map(abs, targets))
            if error:
                doubt += error * size + cast * TIER_ERROR
            while done < len(ks) and ks[done] < before + size:
                seated, part, parts = self.seat(size, ks[done] - before)
                shared = {box: total * parts for box, total in totals.items()}
                self.add(shared, targets[:seated], weight * part)
                all_cast = cast * parts + weight * part * seated
                outcome = self.call(shared, all_cast, doubt * parts, nearest, largest)
                # Rows that have no vote have nothing to tie for, and only the core can tell.
                is_sure = weight > error or not self.job.wants_ties
                yield outcome._replace(tie=True) if outcome and is_sure else None
                done += 1
            self.add(totals, targets, weight)
            cast, before = cast + weight * size, before + size
            while done < len(ks) and (ks[done] == before or tier is tiers[-1]):
                yield self.call(totals, cast, doubt, nearest, largest)
                done += 1

    def add(self, totals: Totals, targets: Sequence[int], vote: float) -> None:
        if self.classes:
            for box in targets:
                totals[box] = totals.get(box, 0) + vote
        else:
            totals[0] = totals.get(0, 0) + vote * sum(targets)

    def call(
        self, totals: Totals, cast: float, doubt: float, nearest: dict[int, int], largest: int
    ) -> Outcome | None:
        """Whole votes are exact. Floats need a clear lead, or targets that don't cancel."""
        if not self.classes:
            is_sure = doubt * largest <= ACCURACY * abs(totals[0])
            return Outcome(totals[0] / (cast * self.unit)) if is_sure else None
        enough = max(totals.values()) - 2 * doubt
        leaders: Sequence[int] = [box for box, total in totals.items() if total >= enough]
        if len(leaders) != 1:
            if doubt:
                return None
            leaders = by_nearest_member(sorted(leaders), nearest)
        if not self.job.wants_shares:
            return Outcome(leaders[0], len(leaders) > 1)
        shares = [totals.get(box, 0) / cast for box in range(len(self.classes))]
        return Outcome(leaders[0], len(leaders) > 1, shares) if doubt <= ACCURACY * cast else None


def rough_weight(weighting: Weighting, distance: Any, error: Any, nearest: Any) -> tuple[Any, Any]:
    """A weight and its error, from a distance and its own. Like `beside`, it takes arrays too."""
    spots = (abs(distance - error), distance, distance + error)
    most, weight, least = (weighting.roughly(spot, nearest) for spot in spots)
    if most is None or weight is None or least is None:
        return distance * math.nan, distance * math.nan
    return weight, abs(most - weight) + abs(weight - least)


def beside(first: tuple[Any, Any], rough: tuple[Any, Any], rounding: float) -> tuple[Any, Any]:
    """As a part of the first. It is never quite certain: even a float's 0 may break a tie."""
    weight = rough[0] / first[0]
    error = (rough[1] + weight * first[1]) / first[0]
    return weight, error + weight * rounding + sys.float_info.min


def matches_vote_alone(weighting: Weighting) -> bool:
    return isinstance(weighting.given_nearest(Measurement(ZERO)), ExactMatches)
