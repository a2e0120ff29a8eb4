"""A vote that floats can't call goes to the core, with like ballots bundled to save time."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, cast

from knn_cli.columns import NumberColumn, Value
from knn_cli.core.choosing import Neighbour, seat, weigh
from knn_cli.core.dataset import Row, target_of
from knn_cli.core.vote import decide, votes_cast
from knn_cli.metrics.metric import Measurement
from knn_cli.search.job import Job


class Ballot(NamedTuple):
    """`rows` equally distant rows, like `row`, put an `amount` into a `box`.

    To classify, the box is their class and each row puts in 1. For regression there is one box,
    and each row puts in its target, counted in steps.
    """

    row: int
    rows: int
    box: int
    amount: int


class Outcome(NamedTuple):
    """A mean or the place of a class, whether there was a tie, and each class's share."""

    value: float
    tie: bool = False
    shares: Sequence[float] = ()


class Recount:
    """`tiers` are one query's equally distant ballots, nearest first and then in file order."""

    def __init__(self, job: Job, query: int, tiers: Sequence[Sequence[Ballot]]) -> None:
        self.job, self.query, self.tiers = job, query, tiers
        self.measurements: list[Measurement] = []

    @cached_property
    def target_unit(self) -> int:
        target = target_of(self.job.dataset)
        return 10**target.most_places if isinstance(target, NumberColumn) else 1

    def at(self, k: int) -> Outcome:
        dataset = self.job.dataset
        neighbours = self.neighbours(k)
        decision = decide(dataset, neighbours)
        tie = decision.distance_tie or decision.vote_tie
        if decision.votes is None:
            return Outcome(float(cast(Fraction, decision.prediction)), tie)
        votes, whole = decision.votes.values(), votes_cast(neighbours)
        shares = [float(part / whole) for part in votes] if self.job.wants_shares else []
        return Outcome(dataset.classes.index(str(decision.prediction)), tie, shares)

    def neighbours(self, k: int) -> list[Neighbour]:
        """As `core.choosing.choose` would give, but with one neighbour for a tier's whole box."""
        sizes: list[int] = []
        while len(sizes) < len(self.tiers) and sum(sizes) < k:
            sizes.append(sum(ballot.rows for ballot in self.tiers[len(sizes)]))
        distances = self.measured(len(sizes))
        weights = weigh(distances, self.job.method)
        neighbours, rank = [], 1
        for tier, size, distance, weight in zip(
            self.tiers, sizes, distances, weights, strict=False
        ):
            places_left = k - rank + 1
            seated, share = seat(size, places_left, self.job.method.ties)
            if weight:
                neighbours += [
                    Neighbour(rank, voter, distance, share * rows, weight, size > places_left)
                    for voter, rows in self.bundled(tier[:seated])
                ]
            rank += size
        return neighbours

    def measured(self, tiers: int) -> list[Measurement]:
        job = self.job
        if waiting := self.tiers[len(self.measurements) : tiers]:
            query, scaling = job.point(self.query), job.scaling_for(self.query)
            points = (job.dataset.point(tier[0].row) for tier in waiting)
            found = (job.method.metric.measure(point, query, scaling) for point in points)
            self.measurements += filter(None, found)
        return self.measurements[:tiers]

    def bundled(self, ballots: Sequence[Ballot]) -> list[tuple[Row, int]]:
        """For each box, a row with its class or its mean target, and how many rows that is."""
        rows, amounts = Counter[int](), Counter[int]()
        for ballot in ballots:
            rows[ballot.box] += ballot.rows
            amounts[ballot.box] += ballot.amount
        classes = self.job.dataset.classes

        def target(box: int) -> Value:
            return classes[box] if classes else Fraction(amounts[box], rows[box] * self.target_unit)

        return [(Row(0, 0, "", (), target(box)), count) for box, count in rows.items()]
