"""A small job's votes, counted in plain Python at every k in one walk outward from the query."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from knn_cli.columns import NumberColumn, pick, whole_numbers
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
        weights = self.weights(tiers)
        called = [*self.count(tiers, weights)] if weights else [None] * len(self.job.ks)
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

    def weights(self, tiers: Sequence[Tier]) -> Sequence[float] | None:
        """Each tier's weight beside the nearest's, which is a whole 1. None if floats won't do."""
        weighting, nearest = self.job.method.weights, tiers[0].distance
        if weighting == UNIFORM or len(tiers) == 1:
            return [1] * len(tiers)
        weights = []
        for distance, _ in tiers:
            try:
                most, least = (
                    weighting.roughly(distance * (1 + error), nearest)
                    for error in (-TIER_ERROR, TIER_ERROR)
                )
            except ArithmeticError:
                return None
            if not (most and least and abs(most - least) < least * ACCURACY / 100):
                return None
            weights.append((most + least) / 2)
        return [1, *(weight / weights[0] for weight in weights[1:])]

    def count(self, tiers: Sequence[Tier], weights: Sequence[float]) -> Iterator[Outcome | None]:
        """The outcome at each k, or None where it is too close to call."""
        totals: dict[int, float] = {}
        nearest: dict[int, int] = {}
        cast: float = 0
        largest = before = done = 0
        ks = self.job.ks
        for tier, weight in zip(tiers, weights, strict=True):
            size, targets = len(tier.rows), pick(self.targets, tier.rows)
            if self.classes:
                nearest = dict.fromkeys(targets, before) | nearest
            else:
                largest = max(largest, *map(abs, targets))
            while done < len(ks) and ks[done] < before + size:
                seated, part, parts = self.seat(size, ks[done] - before)
                shared = {box: total * parts for box, total in totals.items()}
                self.add(shared, targets[:seated], weight * part)
                all_cast = cast * parts + weight * part * seated
                yield self.call(shared, all_cast, nearest, largest, is_tied=True)
                done += 1
            self.add(totals, targets, weight)
            cast, before = cast + weight * size, before + size
            while done < len(ks) and (ks[done] == before or tier is tiers[-1]):
                yield self.call(totals, cast, nearest, largest, is_tied=False)
                done += 1

    def add(self, totals: dict[int, float], targets: Sequence[int], vote: float) -> None:
        if self.classes:
            for box in targets:
                totals[box] = totals.get(box, 0) + vote
        else:
            totals[0] = totals.get(0, 0) + vote * sum(targets)

    def call(
        self,
        totals: dict[int, float],
        cast: float,
        nearest: dict[int, int],
        largest: int,
        is_tied: bool,
    ) -> Outcome | None:
        """Whole votes are exact. Floats need a clear lead, or targets that don't cancel."""
        doubt = 0 if isinstance(cast, int) else cast * ACCURACY
        if not self.classes:
            is_sure = abs(totals[0]) * ACCURACY >= doubt * largest / 100
            return Outcome(totals[0] / (cast * self.unit), is_tied) if is_sure else None
        enough = max(totals.values()) - doubt
        leaders: Sequence[int] = [box for box, total in totals.items() if total >= enough]
        if len(leaders) > 1:
            if doubt:
                return None
            leaders = by_nearest_member(sorted(leaders), nearest)
        boxes = range(len(self.classes) if self.job.wants_shares else 0)
        shares = [totals.get(box, 0) / cast for box in boxes]
        return Outcome(leaders[0], is_tied or len(leaders) > 1, shares)


def matches_vote_alone(weighting: Weighting) -> bool:
    return isinstance(weighting.given_nearest(Measurement(ZERO)), ExactMatches)
