"""Step 4, choose: which rows get a vote, and how much of one."""

from collections.abc import Sequence
from fractions import Fraction

from knn_cli.core.method import Method, Ties
from knn_cli.core.ranking import Ranked, Ranking, nearest_groups
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE
from knn_cli.metrics.metric import Measurement


@frozen
class Neighbour(Ranked):
    """A row that votes. Its share is below 1 only when it `is_tied` for the k-th place."""

    share: Fraction
    weight: Fraction
    is_tied: bool

    @property
    def vote(self) -> Fraction:
        return self.share * self.weight


def choose(ranking: Ranking, method: Method) -> tuple[Neighbour, ...]:
    """The k nearest, and any that the tie rule lets in. A row with no weight has no vote."""
    groups = nearest_groups(ranking, method.k)
    weights = weigh([group[0].measurement for group in groups], method)
    neighbours = []
    for group, weight in zip(groups, weights, strict=True):
        places_left = method.k - group[0].rank + 1
        is_tied = len(group) > places_left
        seated, share = seat(len(group), places_left, method.ties)
        if weight:
            neighbours += [
                Neighbour(one.rank, one.row, one.measurement, share, weight, is_tied)
                for one in group[:seated]
            ]
    return tuple(neighbours)


def weigh(nearest_first: Sequence[Measurement], method: Method) -> list[Fraction]:
    return method.weights.given_nearest(nearest_first[0]).weigh(nearest_first)


def seat(rows: int, places: int, ties: Ties) -> tuple[int, Fraction]:
    """For equally distant rows: how many of them vote, and the share of a vote that each gets."""
    if rows <= places or ties is Ties.ALL:
        return rows, ONE
    if ties is Ties.FIRST:
        return places, ONE
    return rows, Fraction(places, rows)
