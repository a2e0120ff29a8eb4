"""Votes that differ from ours and are still right.

A student may settle a tie by another course's rule, or round the weights of a mean.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from operator import mul
from typing import cast

from knn_cli.core.method import Method, Ties
from knn_cli.core.ranking import Ranked, nearest_groups, rank
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.maths.exact import rounded, truncated
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import TIE, Prediction, Standard, Written
from knn_cli.weightings import UNIFORM

# Nobody adds up more weights than this by hand.
MOST_BY_HAND = 100
# Each way to pick among tied rows costs a whole vote, so a larger k tries fewer of them.
MOST_PICKED = 1000
# Rounding that moves a mean by more than this part of the targets was too early, however many
# places it kept: weights of 0.0014 and 0.0006 are both 0.001.
FAIR_DRIFT = Fraction(1, 100)


class Convention(StrEnum):
    SORTED = "sorted-list"
    SQUARED = "squared-distances"
    SIMILARITY = "similarities"
    SHARES = "hamming-shares"
    ROUNDED_FIGURES = "rounded-figures"
    SHARE = "ties-share"
    FIRST = "ties-first"
    ALL = "ties-all"
    OWN_PICK = "own-pick-of-tied-rows"
    TIED_VOTE = "other-tied-class"


# How a step is right: the conventions it took, which may be none at all. None if it is wrong.
Way = list[Convention] | None


@frozen
class FairVotes:
    """The neighbours and the answers that can rightly come of one working's distances."""

    working: Working
    standard: Standard
    takes_any_tie_rule: bool

    def way_to_neighbours(self, chosen: frozenset[int]) -> Way:
        """A row whose weight is 0 has no vote, so it may be among the `chosen` or not."""
        method, ranking = self.working.method, self.working.ranking
        for weights in dict.fromkeys([method.weights, UNIFORM]):
            for vote, way in self._under_each_tie_rule(replace(method, weights=weights)):
                if chosen == {neighbour.row.index for neighbour in vote.neighbours}:
                    return way
        inside = [ranked.rank for ranked in ranking if ranked.row.index in chosen]
        outside = [ranked.rank for ranked in ranking if ranked.row.index not in chosen]
        are_k = len(chosen) == len(inside) == method.k
        is_nearest = are_k and max(inside) <= min(outside, default=max(inside))
        return [Convention.OWN_PICK] if is_nearest and self.takes_any_tie_rule else None

    def way_to_answer(
        self, answer: Prediction, chosen: frozenset[int] | None, *, only_chosen: bool = False
    ) -> Way:
        """With `only_chosen`, it has to come from the neighbours that the student named."""
        working = self.working
        votes = list(self._under_each_tie_rule(working.method))
        if chosen:
            is_right_pick = self.way_to_neighbours(chosen) is not None
            if only_chosen and not (is_right_pick and len(chosen) > working.method.k):
                votes.clear()
            # Rows that share the last place don't get a whole vote each, if the sheet says so.
            if (self.takes_any_tie_rule or not votes) and (theirs := voted_by(working, chosen)):
                votes.insert(0, (theirs, []))
        elif self.takes_any_tie_rule and working.decision.distance_tie:
            votes += [(vote, [Convention.OWN_PICK]) for vote in _each_pick(working, answer)]
        for vote, way in votes:
            if _agrees(answer, vote, self.standard):
                return way
        for vote, way in votes:
            if answer in vote.decision.leaders and not self.standard.is_stated:
                return [*way, Convention.TIED_VOTE]
        return None

    def _under_each_tie_rule(self, method: Method) -> Iterator[tuple[Working, list[Convention]]]:
        """The rule that was asked for comes first. It needs naming only where rows really tie."""
        asked = self.working.revote(method)
        if asked.decision.distance_tie and self.takes_any_tie_rule:
            for rule in dict.fromkeys([method.ties, *Ties]):
                yield asked.revote(replace(method, ties=rule)), [Convention[rule.name]]
        else:
            yield asked, []


def _among(working: Working, voters: Sequence[Ranked]) -> Working:
    ranking = rank((voter.row, voter.measurement) for voter in voters)
    return replace(working, ranking=ranking).revote(replace(working.method, k=len(ranking)))


def voted_by(working: Working, chosen: frozenset[int]) -> Working | None:
    """The vote of just these rows, unless none of them has a distance."""
    voters = [ranked for ranked in working.ranking if ranked.row.index in chosen]
    return _among(working, voters) if voters else None


def _each_pick(working: Working, answer: Prediction) -> Iterator[Working]:
    """Ways to fill the last places from the tied rows, starting with those that suit the answer."""
    k = working.method.k
    *nearer, last = nearest_groups(working.ranking, k)
    seated = [ranked for group in nearer for ranked in group]
    tied = sorted(last, key=lambda ranked: ranked.row.target != answer)
    for pick in islice(combinations(tied, k - len(seated)), max(MOST_PICKED // k, 1)):
        yield _among(working, [*seated, *pick])


def _agrees(answer: Prediction, working: Working, standard: Standard) -> bool:
    decision = working.decision
    if answer is TIE:
        # A sheet says how a tied vote is settled, so there it has to be.
        return decision.vote_tie and not standard.is_stated
    if not isinstance(answer, Written):
        return answer == decision.prediction
    mean = cast(Fraction, decision.prediction)
    if answer.is_right_for(mean, standard.stated_places):
        return True
    if working.method.weights == UNIFORM:
        return False
    size = max(abs(cast(Fraction, neighbour.row.target)) for neighbour in working.neighbours)
    if not standard.is_stated and abs(answer.value - mean) > size * FAIR_DRIFT:
        return False
    return (standard.is_stated or not answer.is_coarse) and any(
        answer.is_right_for(rough, standard.stated_places)
        for places in standard.carried
        for rough in rounded_means(working, places)
    )


def rounded_means(working: Working, places: int) -> Iterator[Fraction]:
    """The weighted mean, with any of its distances, their squares, weights and products rounded."""
    neighbours = working.neighbours
    if len(neighbours) > MOST_BY_HAND:
        return
    targets = [cast(Fraction, neighbour.row.target) for neighbour in neighbours]
    shares = [neighbour.share for neighbour in neighbours]
    for shorten in (partial(rounded, places=places), partial(truncated, places=places)):
        distances = [shorten(neighbour.measurement.distance) for neighbour in neighbours]
        squares = [Measurement(shorten(distance**2), (), Fraction(2)) for distance in distances]
        weighings = [[neighbour.weight for neighbour in neighbours]]
        for measurements in ([*map(Measurement, distances)], squares):
            if all(measurement.total for measurement in measurements):
                weighings.append(working.weighting.weigh(measurements))
        weighings += [[*map(shorten, weights)] for weights in weighings]
        for weights in weighings:
            votes = [*map(mul, weights, shares)]
            if total := sum(votes):
                products = [*map(mul, votes, targets)]
                yield sum(products) / total
                yield sum(map(shorten, products)) / total
