"""The whole of KNN for one query: scale, measure, sort, choose k, vote."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import cast

from knn_cli.columns import TextColumn, Value
from knn_cli.core import vote
from knn_cli.core.dataset import Dataset, Point, Row
from knn_cli.core.method import Method, Weights
from knn_cli.core.metrics import ZERO, Measurement, NoDirectionError, measure
from knn_cli.core.ranking import Ranked, Ranking, nearest_groups, rank
from knn_cli.core.scaling import Scaling, fit_scaling

ONE = Fraction(1)


@dataclass(frozen=True)
class Neighbour(Ranked):
    """A row that votes. Its share is below 1 only when it is tied for the k-th place."""

    share: Fraction
    weight: Fraction

    @property
    def vote(self) -> Fraction:
        return self.share * self.weight


@dataclass(frozen=True)
class Decision:
    """`leaders` are the classes with most votes. Regression has a prediction and no votes."""

    prediction: Value | None
    distance_tie: bool
    votes: Mapping[str, Fraction] | None = None
    leaders: tuple[str, ...] = ()

    @property
    def vote_tie(self) -> bool:
        return len(self.leaders) > 1


@dataclass(frozen=True)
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
        neighbours, decision = (
            choose(self.ranking, method),
            decide(self.dataset, self.ranking, method),
        )
        return replace(self, method=method, neighbours=neighbours, decision=decision)

    @cached_property
    def votes_cast(self) -> Fraction:
        return sum((neighbour.vote for neighbour in self.neighbours), ZERO)

    @cached_property
    def weighted_sum(self) -> Fraction:
        """For regression: what the mean divides by the votes cast."""
        return sum((one.vote * cast(Fraction, one.row.target) for one in self.neighbours), ZERO)

    @property
    def has_exact_match(self) -> bool:
        return self.ranking[0].measurement.distance == 0

    @property
    def has_shared_places(self) -> bool:
        return any(neighbour.share != 1 for neighbour in self.neighbours)

    @property
    def nearest_leaders(self) -> list[Neighbour]:
        """The neighbours that settle a tied vote: the nearest members of the tied classes."""
        members = [one for one in self.neighbours if one.row.target in self.decision.leaders]
        return [member for member in members if member.rank == members[0].rank]

    @property
    def tied_for_last_place(self) -> Ranking:
        return nearest_groups(self.ranking, self.method.k)[-1] if self.decision.distance_tie else ()


def work_out(
    dataset: Dataset, query: Point, method: Method, shortlist: Iterable[int] | None = None
) -> Working:
    """A `shortlist` names the only rows that can be near, to save measuring a large table."""
    scaling = fit_scaling(dataset, method.scale_in_use)
    rows = map(dataset.row, range(len(dataset)) if shortlist is None else shortlist)
    ranking = rank(measure_rows(rows, query, scaling, method))
    neighbours = choose(ranking, method)
    decision = decide(dataset, ranking, method)
    return Working(dataset, query, method, scaling, ranking, neighbours, decision)


def measure_rows(
    rows: Iterable[Row], query: Point, scaling: Scaling, method: Method
) -> Iterator[tuple[Row, Measurement]]:
    known: dict[Point, Measurement] = {}
    for row in rows:
        try:
            found = known.get(row.point) or measure(row.point, query, scaling, method)
        except NoDirectionError as error:
            raise NoDirectionError(is_query=error.is_query, name=row.name) from None
        yield row, known.setdefault(row.point, found)


def choose(ranking: Ranking, method: Method) -> tuple[Neighbour, ...]:
    """The rows that vote: the k nearest, and any that the tie rule lets in."""
    groups, shares = nearest_groups(ranking, method.k), shares_of(ranking, method)
    return tuple(
        Neighbour(one.rank, one.row, one.measurement, shares[one.row.index], weight)
        for group, weight in zip(groups, weights_of(groups, method.weights), strict=True)
        for one in group
        if weight and one.row.index in shares
    )


def shares_of(ranking: Ranking, method: Method) -> dict[int, Fraction]:
    """How much of a place each row gets. A vote in which each row backs itself shows that."""
    unweighted = replace(method, weights=Weights.UNIFORM)
    totals, _, parts, _ = count(ranking, unweighted, lambda row: (row.index, 1))
    return {index: Fraction(total, parts) for index, total in totals.items()}


def decide(dataset: Dataset, ranking: Ranking, method: Method) -> Decision:
    if isinstance(dataset.target, TextColumn):
        return _take_vote(dataset.target, ranking, method)
    tally = count(ranking, method, lambda row: (0, row.target or 0))
    *_, distance_tie = tally
    return Decision(None if dataset.target is None else vote.mean(tally, ONE), distance_tie)


def _take_vote(target: TextColumn, ranking: Ranking, method: Method) -> Decision:
    tally = count(ranking, method, lambda row: (int(target.codes[row.index]), 1))
    totals, _, parts, distance_tie = tally
    votes = {label: ONE * totals.get(code, 0) / parts for code, label in enumerate(target.labels)}
    leaders = tuple(target.labels[code] for code in vote.leaders(tally))
    return Decision(target.labels[vote.winner(tally)], distance_tie, votes, leaders)


def count(ranking: Ranking, method: Method, ballot: Callable[[Row], vote.Ballot]) -> vote.Tally:
    near = nearest_groups(ranking, method.k)
    groups = [
        (weight, len(group), [ballot(ranked.row) for ranked in group])
        for group, weight in zip(near, weights_of(near, method.weights), strict=True)
    ]
    return next(vote.sweep(groups, [method.k], method.ties))


def weights_of(groups: list[Ranking], weights: Weights) -> list[vote.Amount]:
    if weights is Weights.UNIFORM:
        return [1] * len(groups)
    return vote.weigh([group[0].measurement.distance_to_the(weights.exponent) for group in groups])
