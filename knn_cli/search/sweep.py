"""The vote, with its rules for weights and for both kinds of tie. Every command uses these.

Each row casts a ballot: an amount, put into a box. To classify, the box is the row's class and
the amount is 1. For regression there is one box, and the amount is the row's target.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from knn_cli.core.method import Ties
from knn_cli.maths.exact import Approximation, settle

# An int or a Fraction. The search also tries floats, and redoes any close call exactly.
Amount: TypeAlias = Any
Ballot = tuple[int, Amount]
Totals = dict[int, Amount]
# Rows that are equally far from the query: their weight, how many they are, and their ballots
# in file order. Plain tuples, because choosing k goes through millions of them.
Group = tuple[Amount, int, Sequence[Ballot]]
# The totals, the weight of all the votes cast, how many parts make one vote, and whether rows
# were tied for the k-th place. Counting in parts keeps a shared vote a whole number.
Tally = tuple[Totals, Amount, int, bool]


def weigh(distances: Sequence[Amount]) -> list[Amount]:
    """1/d for each group, nearest first. Rows at distance 0 are the query, so they alone vote."""
    if distances[0] == 0:
        return [1] + [0] * (len(distances) - 1)
    return [1 / distance for distance in distances]


def sweep(groups: Iterable[Group], ks: Iterable[int], ties: Ties) -> Iterator[Tally]:
    """Walk outward from the query, yielding the tally at each k (in rising order).

    The totals keep growing as the walk goes on, so read each tally before asking for the next.
    """
    totals: Totals = {}
    cast = seated = 0
    wanted = iter(ks)
    k = next(wanted)
    for weight, size, ballots in groups:
        while k < seated + size:
            yield _break_tie(totals, cast, (weight, size, ballots), k - seated, ties)
            if not (k := next(wanted, 0)):
                return
        # Sorting enters equally near classes in order of name, which `winner` relies on.
        for box, amount in ballots if size == 1 else sorted(ballots):
            totals[box] = totals.get(box, 0) + weight * amount
        cast += weight * size
        seated += size
        if k == seated:
            yield totals, cast, 1, False
            if not (k := next(wanted, 0)):
                return


def _break_tie(totals: Totals, cast: Amount, tied: Group, places: int, ties: Ties) -> Tally:
    """The tally when the group has more rows than there are places left."""
    weight, size, ballots = tied
    if ties is Ties.SHARE:
        share, parts = places, size  # Each row gets places / size of a vote.
    else:
        share, parts = 1, 1
    if ties is Ties.FIRST:
        ballots, size = ballots[:places], places
    totals = {box: total * parts for box, total in totals.items()}
    for box, amount in sorted(ballots):
        totals[box] = totals.get(box, 0) + weight * share * amount
    is_tie = weight != 0  # Rows that have no vote anyway have nothing to tie for.
    return totals, cast * parts + weight * share * size, parts, is_tie


def comparable(tally: Tally) -> Totals:
    """The totals, with irrational ones rounded so that equal sums compare as equal."""
    totals, cast, _, _ = tally
    return _settled(totals) if type(cast) is Approximation else totals


def _settled(totals: Totals) -> Totals:
    return {box: settle(Approximation(total)) for box, total in totals.items()}


def winner(tally: Tally) -> int:
    """The class with most votes. A tie goes to the nearest member, then to the first by name.

    The first of equal totals stays ahead, and the sweep enters classes in just that order.
    """
    ahead = most = -1
    for box, total in comparable(tally).items():
        if total > most:
            ahead, most = box, total
    return ahead


def leaders(tally: Tally) -> list[int]:
    """Every class that has the most votes. More than one is a tied vote."""
    totals = comparable(tally)
    most = max(totals.values())
    return [box for box, total in totals.items() if total == most]


def mean(tally: Tally, unit: Amount) -> Amount:
    """The (weighted) mean of targets that were counted in steps of 1 / `unit`."""
    totals, cast, _, _ = tally
    return totals[0] / (cast * unit)
