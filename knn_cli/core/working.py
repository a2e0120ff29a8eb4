"""The whole of KNN for one query: scale, measure, sort, choose k, vote."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from knn_cli.core.choosing import Neighbour, choose
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.measuring import THE_QUERY, UnmeasurableError, measure_rows
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranking, nearest_groups, rank
from knn_cli.core.scaling import fit_scaling
from knn_cli.core.vote import Decision, decide, votes_cast, weighted_sum
from knn_cli.errors import InputError
from knn_cli.frozen import frozen
from knn_cli.scales import Scaling
from knn_cli.weightings import Weighting


def work_out(
    dataset: Dataset, query: Point, method: Method, shortlist: Iterable[int] | None = None
) -> "Working":
    """A `shortlist` names the only rows that can be near, to save measuring a large table."""
    if not 1 <= method.k <= len(dataset):
        raise InputError(f"k must be from 1 to {len(dataset):,}, the number of training rows.")
    scaling = fit_scaling(dataset, method)
    rows = map(dataset.row, range(len(dataset)) if shortlist is None else shortlist)
    ranking = rank(measure_rows(rows, query, scaling, method))
    if not ranking:
        why = "has too little in common with any training row to be measured. Fill in more of it."
        raise UnmeasurableError(THE_QUERY, why)
    neighbours = choose(ranking, method)
    decision = decide(dataset, neighbours)
    return Working(dataset, query, method, scaling, ranking, neighbours, decision)


@frozen
class Working:
    """Everything that was worked out. The answer is read from here, so it can't disagree."""

    dataset: Dataset
    query: Point
    method: Method
    scaling: Scaling
    ranking: Ranking
    neighbours: tuple[Neighbour, ...]
    decision: Decision

    def revote(self, method: Method) -> "Working":
        """The same distances under another k, weighting or tie rule."""
        neighbours = choose(self.ranking, method)
        decision = decide(self.dataset, neighbours)
        return replace(self, method=method, neighbours=neighbours, decision=decision)

    @property
    def weighting(self) -> Weighting:
        """The rule that weighed these neighbours, which an exact match can change."""
        return self.method.weights.given_nearest(self.ranking[0].measurement)

    @cached_property
    def votes_cast(self) -> Fraction:
        return votes_cast(self.neighbours)

    @cached_property
    def weighted_sum(self) -> Fraction:
        """For regression: what the mean divides by the votes cast."""
        return weighted_sum(self.neighbours)

    @property
    def has_shared_places(self) -> bool:
        return self.neighbours[-1].share != 1

    @property
    def nearest_leaders(self) -> list[Neighbour]:
        """The neighbours that settle a tied vote: the nearest members of the tied classes."""
        members = [one for one in self.neighbours if one.row.target in self.decision.leaders]
        return [member for member in members if member.rank == members[0].rank]

    @property
    def tied_for_last_place(self) -> Ranking:
        return nearest_groups(self.ranking, self.method.k)[-1] if self.decision.distance_tie else ()
