"""From a query's neighbours to its prediction at each k, by the rules in `core.vote`."""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from knn_cli.core import vote
from knn_cli.core.dataset import NumberColumn, as_list, pick
from knn_cli.core.evaluation import target_of
from knn_cli.core.method import Scale
from knn_cli.core.metrics import measure
from knn_cli.search.job import Job
from knn_cli.search.ruler import Ruler, ruler_for

# With float weights, a lead of less than this part of all the votes is too close to call.
CLOSE_VOTE = 1e-8
# A mean this much smaller than its targets has lost digits where their signs cancel.
CLOSE_TO_ZERO = 1e-3

# The class's code or the mean at each k, and whether the last k met a tie of either kind.
Outcome = tuple[list[Any], bool]


class Neighbourhood(NamedTuple):
    """Groups of equally distant rows, nearest first. `rows` names one row of each group."""

    query: int
    rows: Sequence[int]
    distances: Sequence[float]
    sizes: Sequence[int]
    ballots: Sequence[Sequence[vote.Ballot]]


class Answers(NamedTuple):
    """Every query's outcome. `values` holds the first query at each k, then the second, ..."""

    values: "array[Any]"
    ties: list[bool]


class Poll:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.ks, self.ties, self.exponent = job.ks, job.method.ties, job.method.weights.exponent
        self.target = target_of(job.dataset)
        self.unit = 10**self.target.most_places if isinstance(self.target, NumberColumn) else 0

    def no_answers(self) -> Answers:
        return Answers(array("d" if self.unit else "i"), [])

    @cached_property
    def ruler(self) -> Ruler:
        return ruler_for(self.job, self.job.scaling)

    def ballots_of(self, rows: Sequence[int]) -> list[vote.Ballot]:
        if isinstance(self.target, NumberColumn):
            return [(0, steps) for steps in as_list(pick(self.target.steps, rows))]
        return [(code, 1) for code in as_list(pick(self.target.codes, rows))]

    def measure(
        self, query: int, rows: Sequence[int], counts: Sequence[int], ballots: Sequence[vote.Ballot]
    ) -> Neighbourhood:
        """Rank these rows exactly. Each one stands for `counts` rows, with one joint ballot."""
        refit = self.job.leave_one_out and self.job.method.scale_in_use is not Scale.NONE
        ruler = ruler_for(self.job, self.job.scaling_for(query)) if refit else self.ruler
        groups = []
        seated = 0
        for distance, places in ruler.levels(query, rows):
            size = sum([counts[place] for place in places])
            groups.append((rows[places[0]], distance, size, [ballots[place] for place in places]))
            if (seated := seated + size) >= self.job.k:
                break
        return Neighbourhood(query, *zip(*groups, strict=True))

    def outcome(self, near: Neighbourhood) -> Outcome:
        if not self.exponent or near.distances[0] == 0:
            weights = vote.weigh(near.distances) if self.exponent else repeat(1)
            return self.count(zip(weights, near.sizes, near.ballots, strict=False), self.ks)
        return self.count_with_floats(near)

    def count(self, groups: Any, ks: Sequence[int]) -> Outcome:
        """The outcome when the weights are exact."""
        tallies = vote.sweep(groups, ks, self.ties)
        if self.unit:
            means = [float(vote.mean(last := tally, self.unit)) for tally in tallies]
            return means, last[3]
        winners = [vote.winner(last := tally) for tally in tallies]
        return winners, last[3] or len(vote.leaders(last)) > 1

    def count_with_floats(self, near: Neighbourhood) -> Outcome:
        """Float weights settle nearly every vote. The close calls are counted again, exactly."""
        nearest = near.distances[0]
        weights = vote.weigh([(distance / nearest) ** self.exponent for distance in near.distances])
        # A whole weight keeps the count exact for as long as only the nearest group votes.
        weights[0] = 1
        values: list[Any] = []
        close = []
        is_clear = self.mean_is_clear(near) if self.unit else _lead_is_clear
        groups = zip(weights, near.sizes, near.ballots, strict=True)
        for tally in vote.sweep(groups, self.ks, self.ties):
            if type(tally[1]) is float and not is_clear(tally):
                close.append(len(values))
            values.append(vote.mean(tally, self.unit) if self.unit else vote.winner(tally))
        tie = tally[3] or (not self.unit and len(vote.leaders(tally)) > 1)
        if close:
            ks = [self.ks[place] for place in close]
            exact, exact_tie = self.count(self.exact_groups(near, ks[-1]), ks)
            for place, value in zip(close, exact, strict=True):
                values[place] = value
            tie = exact_tie if ks[-1] == self.job.k else tie
        return values, tie

    def mean_is_clear(self, near: Neighbourhood) -> Any:
        least = CLOSE_TO_ZERO * max([0] + [-amount for g in near.ballots for _, amount in g])
        return lambda tally: abs(tally[0][0]) >= least * tally[1]

    def exact_groups(self, near: Neighbourhood, k: int) -> list[vote.Group]:
        job = self.job
        query, scaling = job.point(near.query), job.scaling_for(near.query)
        distances: list[Fraction] = []
        seated = 0
        for row, size in zip(near.rows, near.sizes, strict=True):
            if seated < k:
                measurement = measure(job.dataset.point(row), query, scaling, job.method)
                distances.append(measurement.distance_to_the(self.exponent))
            seated += size
        return list(zip(vote.weigh(distances), near.sizes, near.ballots, strict=False))


def _lead_is_clear(tally: vote.Tally) -> bool:
    *_, second, first = 0, *sorted(tally[0].values())
    return bool(first - second > CLOSE_VOTE * tally[1])
