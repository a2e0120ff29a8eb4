"""Step 5, decide: the neighbours vote for a class, or their numbers are averaged."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

from knn_cli.columns import Value
from knn_cli.core.choosing import Neighbour
from knn_cli.core.dataset import Dataset
from knn_cli.frozen import frozen
from knn_cli.maths.exact import COMPARED, ZERO, Approximation

T = TypeVar("T")


@frozen
class Decision:
    """`leaders` are the classes with most votes. Regression has a prediction and no votes."""

    prediction: Value | None
    distance_tie: bool
    votes: Mapping[str, Fraction] | None = None
    leaders: tuple[str, ...] = ()

    @property
    def vote_tie(self) -> bool:
        return len(self.leaders) > 1


def decide(dataset: Dataset, neighbours: Sequence[Neighbour]) -> Decision:
    distance_tie = neighbours[-1].is_tied
    if dataset.target is None:
        return Decision(None, distance_tie)
    if not dataset.classes:
        return Decision(weighted_sum(neighbours) / votes_cast(neighbours), distance_tie)
    votes = tally(dataset.classes, neighbours)
    leaders = leaders_of(votes, neighbours)
    return Decision(leaders[0], distance_tie, votes, leaders)


def ballots(neighbours: Sequence[Neighbour]) -> list[tuple[Value | None, Fraction]]:
    """Targets with their votes. Rows that are equally far and say the same are counted together."""
    alike: dict[tuple[int, Value | None], list[Neighbour]] = {}
    for neighbour in neighbours:
        alike.setdefault((neighbour.rank, neighbour.row.target), []).append(neighbour)
    return [(target, len(group) * group[0].vote) for (_, target), group in alike.items()]


def tally(classes: Sequence[str], neighbours: Sequence[Neighbour]) -> dict[str, Fraction]:
    votes = dict.fromkeys(classes, ZERO)
    for label, vote in ballots(neighbours):
        votes[str(label)] += vote
    return votes


def leaders_of(votes: Mapping[str, Fraction], neighbours: Sequence[Neighbour]) -> tuple[str, ...]:
    """The classes with most votes, winner first."""
    enough = max(votes.values()) - _rounding_in(neighbours)
    leaders = [label for label, total in votes.items() if total >= enough]
    nearest_rank = {str(one.row.target): one.rank for one in reversed(neighbours)}
    return by_nearest_member(leaders, nearest_rank)


def by_nearest_member(by_name: Iterable[T], nearest_rank: Mapping[T, int]) -> tuple[T, ...]:
    """The rule for a tied vote. Classes whose members are equally near stay in order of name."""
    return tuple(sorted(by_name, key=lambda label: nearest_rank[label]))


def _rounding_in(neighbours: Sequence[Neighbour]) -> Fraction:
    """Irrational totals are equal if they differ by next to nothing, even beside the least vote."""
    votes = [vote for _, vote in ballots(neighbours)]
    is_exact = not any(isinstance(vote, Approximation) for vote in votes)
    return ZERO if is_exact else min(votes) / Fraction(10**COMPARED.prec)


def votes_cast(neighbours: Sequence[Neighbour]) -> Fraction:
    return sum((vote for _, vote in ballots(neighbours)), ZERO)


def weighted_sum(neighbours: Sequence[Neighbour]) -> Fraction:
    parts = [vote * Fraction(target or 0) for target, vote in ballots(neighbours)]
    total = sum(parts, ZERO)
    # Irrational parts that cancel leave only their rounding behind.
    is_rounding = abs(total) < max(map(abs, parts)) / 10**COMPARED.prec
    return ZERO if isinstance(total, Approximation) and is_rounding else total
