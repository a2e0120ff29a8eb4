"""From a query's neighbours to its prediction at each k, by the rules in `core.vote`."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from typing import Any, NamedTuple, TypeAlias

from knn_cli.columns import NumberColumn, as_list, pick
from knn_cli.core.dataset import target_of
from knn_cli.scales import NO_SCALING
from knn_cli.search import sweep as vote
from knn_cli.search.job import Job
from knn_cli.search.ruler import Ruler, ruler_for

# With float weights, a lead of less than this part of all the votes is too close to call.
CLOSE_VOTE = 1e-8
# A mean this much smaller than its targets has lost digits where their signs cancel.
CLOSE_TO_ZERO = 1e-3
# Up to this k, the same pattern of classes comes up often enough to be worth remembering.
REMEMBERED_K = 15

# Class codes or means, packed tightly because there is one for every query at every k.
Values: TypeAlias = "array[Any]"
# A query's value at each k, and whether the last k met a tie of either kind.
Outcome = tuple[list[Any], bool]
Ballots = tuple[vote.Ballot, ...]


class Neighbourhood(NamedTuple):
    """Groups of equally distant rows, nearest first. `rows` names one row of each group."""

    query: int
    rows: Sequence[int]
    distances: Sequence[float]
    sizes: tuple[int, ...]
    ballots: tuple[Ballots, ...]


class Answers(NamedTuple):
    """Every query's outcome. `values` holds the first query at each k, then the second, ..."""

    values: Values
    ties: list[bool]

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for values, tie in outcomes:
            self.values.fromlist(values)
            self.ties.append(tie)


class Poll:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.ks, self.ties, self.exponent = (
            job.ks,
            job.method.ties,
            getattr(job.method.weights, "exponent", 0),
        )
        self.target = target_of(job.dataset)
        self.averages = isinstance(self.target, NumberColumn)
        self.unit = 10**self.target.most_places if isinstance(self.target, NumberColumn) else 1
        remember = lru_cache(1 << 14 if job.k <= REMEMBERED_K and not self.averages else 0)
        self.count_evenly = remember(self._count_evenly)

    def no_answers(self) -> Answers:
        return Answers(array("d" if self.averages else "i"), [])

    def ballots_of(self, rows: Sequence[int]) -> list[vote.Ballot]:
        if isinstance(self.target, NumberColumn):
            return [(0, steps) for steps in as_list(pick(self.target.steps, rows))]
        return [(code, 1) for code in as_list(pick(self.target.codes, rows))]

    @cached_property
    def ruler(self) -> Ruler:
        return ruler_for(self.job, self.job.scaling)

    def measure(
        self, query: int, rows: Sequence[int], counts: Sequence[int], ballots: Sequence[vote.Ballot]
    ) -> Neighbourhood:
        """Rank these rows exactly. Each one stands for `counts` rows, with one joint ballot."""
        refit = self.job.leave_one_out and self.job.method.scale_in_use != NO_SCALING
        ruler = ruler_for(self.job, self.job.scaling_for(query)) if refit else self.ruler
        groups = []
        seated = 0
        for distance, places in ruler.levels(query, rows):
            size = sum(map(counts.__getitem__, places))
            groups.append(
                (rows[places[0]], distance, size, tuple(map(ballots.__getitem__, places)))
            )
            if (seated := seated + size) >= self.job.k:
                break
        return Neighbourhood(query, *zip(*groups, strict=True))

    def outcome(self, near: Neighbourhood) -> Outcome:
        if not self.exponent:
            return self.count_evenly(near.sizes, near.ballots)
        if near.distances[0] == 0:
            return self.count(_groups(vote.weigh(near.distances), near), self.ks)
        return self.count_with_floats(near)

    def _count_evenly(self, sizes: tuple[int, ...], ballots: tuple[Ballots, ...]) -> Outcome:
        return self.count(zip(repeat(1), sizes, ballots, strict=False), self.ks)

    def count(self, groups: Iterable[vote.Group], ks: Sequence[int]) -> Outcome:
        """The outcome when the weights are exact."""
        tallies = vote.sweep(groups, ks, self.ties)
        if self.averages:
            means = [float(vote.mean(last := tally, self.unit)) for tally in tallies]
            return means, self.is_tied(last)
        return [vote.winner(last := tally) for tally in tallies], self.is_tied(last)

    def count_with_floats(self, near: Neighbourhood) -> Outcome:
        """Float weights settle nearly every vote. The close calls are counted again, exactly."""
        nearest = near.distances[0]
        weights = vote.weigh([(distance / nearest) ** self.exponent for distance in near.distances])
        # A whole weight keeps the count exact for as long as only the nearest group votes.
        weights[0] = 1
        margin = self.margin(near)
        values: list[Any] = []
        close = []
        for tally in vote.sweep(_groups(weights, near), self.ks, self.ties):
            totals, cast, _, _ = tally
            if type(cast) is float and not _lead(totals) >= margin * cast:
                close.append(len(values))
            values.append(vote.mean(tally, self.unit) if self.averages else vote.winner(tally))
        tie = self.is_tied(tally)
        if close:
            ks = [self.ks[place] for place in close]
            exact, exact_tie = self.count(self.exact_groups(near, ks[-1]), ks)
            for place, value in zip(close, exact, strict=True):
                values[place] = value
            tie = exact_tie if ks[-1] == self.job.k else tie
        return values, tie

    def margin(self, near: Neighbourhood) -> float:
        """The lead, for each vote cast, that rounding can't account for."""
        if not self.averages:
            return CLOSE_VOTE
        lowest: int = min(amount for ballots in near.ballots for _, amount in ballots)
        return CLOSE_TO_ZERO * -min(lowest, 0)

    def is_tied(self, tally: vote.Tally) -> bool:
        return tally[3] or len(vote.leaders(tally)) > 1

    def exact_groups(self, near: Neighbourhood, k: int) -> Iterable[vote.Group]:
        """The groups that reach into the first k places, weighed by the core."""
        job = self.job
        rows = near.rows[: bisect_left(list(accumulate(near.sizes)), k) + 1]
        query, scaling = job.point(near.query), job.scaling_for(near.query)
        measured = (
            job.method.metric.measure(job.dataset.point(row), query, scaling) for row in rows
        )
        return _groups(
            vote.weigh([one.distance_to_the(self.exponent) for one in measured if one]), near
        )


def _groups(weights: Sequence[vote.Amount], near: Neighbourhood) -> Iterable[vote.Group]:
    return zip(weights, near.sizes, near.ballots, strict=False)


def _lead(totals: vote.Totals) -> vote.Amount:
    """How far the largest total is from the next, or from 0 if it is the only one."""
    ordered = sorted(totals.values())
    return ordered[-1] - ordered[-2] if len(ordered) > 1 else abs(ordered[0])
