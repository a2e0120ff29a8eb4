"""Ways of working that aren't the one asked for, and are still right."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple, cast

from knn_cli.core.dataset import Row
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked, nearest_groups, rank
from knn_cli.core.working import Working
from knn_cli.maths.exact import power
from knn_cli.metrics.metric import Measurement
from knn_cli.metrics.terms import TermMetric
from knn_cli.practice.attempt import TIE, Prediction, Standard, Written
from knn_cli.practice.rounding import rounded_means
from knn_cli.practice.slips import Mixups
from knn_cli.weightings import UNIFORM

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


class Shortcut(NamedTuple):
    """Something that ranks the rows just as the distance does, and the way back from it."""

    convention: Convention | None
    value_of: Callable[[Measurement], Fraction]
    distance_from: Callable[[Fraction], Fraction]


NO_SHORTCUT = Shortcut(None, lambda one: one.distance, lambda value: value)

# How a step is right: the conventions it took, which may be none at all. None if it is wrong.
Way = list[Convention] | None


def _shortcut_for(working: Working) -> Shortcut:
    metric, exponent = working.method.metric, working.ranking[0].measurement.exponent
    if metric.similarity:
        return Shortcut(
            Convention.SIMILARITY, lambda one: 1 - one.distance, lambda value: 1 - value
        )
    if isinstance(metric, TermMetric) and metric.only_compares:
        every = sum(scale.weight for scale in working.scaling)
        return Shortcut(Convention.SHARES, lambda one: one.distance / every, lambda it: it * every)
    if exponent == 1:
        return NO_SHORTCUT
    return Shortcut(
        Convention.SQUARED,
        lambda one: one.total if one.exponent == exponent else one.distance,
        lambda value: power(abs(value), 1 / exponent),
    )


def shortcut_used(
    given: Mapping[Row, Written], true: Mapping[Row, Measurement], mixups: Mixups
) -> Shortcut:
    """The metric's shortcut, if it was used throughout and no other metric fits better."""

    def fitting(way: Shortcut) -> set[Row]:
        return {row for row, written in given.items() if written.matches(way.value_of(true[row]))}

    shortcut = _shortcut_for(mixups.working)
    short = fitting(shortcut)
    # Some values, such as 0 and 1, fit both ways. None may fit only the full distance.
    is_throughout = fitting(NO_SHORTCUT) < short and 2 * len(short) > len(given)
    if is_throughout and all(mixups.fitted_by(one, given) <= len(short) for one in mixups.metrics):
        return shortcut
    return NO_SHORTCUT


def way_to_neighbours(chosen: frozenset[int], working: Working, standard: Standard) -> Way:
    """A row that its weight leaves without a vote may be named or not."""
    for weights in dict.fromkeys([working.method.weights, UNIFORM]):
        weighed = replace(working, method=replace(working.method, weights=weights))
        for under_rule, conventions in _under_each_tie_rule(weighed, standard):
            if chosen == {neighbour.row.index for neighbour in under_rule.neighbours}:
                return conventions
    inside = [ranked.rank for ranked in working.ranking if ranked.row.index in chosen]
    outside = [ranked.rank for ranked in working.ranking if ranked.row.index not in chosen]
    is_nearest = len(chosen) == len(inside) == working.method.k and max(inside) <= min(
        outside, default=max(inside)
    )
    return [Convention.OWN_PICK] if is_nearest and standard.takes_any_tie_rule else None


def way_to_answer(
    answer: Prediction,
    working: Working,
    chosen: frozenset[int] | None,
    standard: Standard,
    *,
    only_chosen: bool = False,
) -> Way:
    """With `only_chosen`, the answer has to come from the neighbours that the student named."""
    votes = list(_under_each_tie_rule(working, standard))
    if chosen:
        is_right_pick = way_to_neighbours(chosen, working, standard) is not None
        if only_chosen and not (is_right_pick and len(chosen) > working.method.k):
            votes.clear()
        # Rows that share the last place don't get a whole vote each, if the sheet says so.
        if standard.takes_any_tie_rule or not votes:
            votes[:0] = [(own, []) for own in voted_by(working, chosen)]
    elif standard.takes_any_tie_rule and working.decision.distance_tie:
        votes += [
            (_among(working, pick), [Convention.OWN_PICK]) for pick in _picks(working, answer)
        ]
    for vote, conventions in votes:
        if _agrees(answer, vote, standard):
            return conventions
    for vote, conventions in votes:
        if answer in vote.decision.leaders and not standard.is_stated:
            return [*conventions, Convention.TIED_VOTE]
    return None


def voted_by(working: Working, chosen: frozenset[int]) -> list[Working]:
    """The vote of just these rows, unless none of them has a distance."""
    voters = [ranked for ranked in working.ranking if ranked.row.index in chosen]
    return [_among(working, voters)] if voters else []


def _among(working: Working, voters: Sequence[Ranked]) -> Working:
    ranking = rank((voter.row, voter.measurement) for voter in voters)
    return replace(working, ranking=ranking).revote(replace(working.method, k=len(ranking)))


def _under_each_tie_rule(
    working: Working, standard: Standard
) -> Iterator[tuple[Working, list[Convention]]]:
    """The rule that was asked for comes first. It needs naming only where rows really tie."""
    asked = working.revote(working.method)
    if not (asked.decision.distance_tie and standard.takes_any_tie_rule):
        yield asked, []
        return
    for rule in dict.fromkeys([working.method.ties, *Ties]):
        yield working.revote(replace(working.method, ties=rule)), [Convention[rule.name]]


def _picks(working: Working, answer: Prediction) -> Iterator[list[Ranked]]:
    """Ways to fill the last places from the tied rows, starting with those that suit the answer."""
    *nearer, last = nearest_groups(working.ranking, working.method.k)
    seated = [ranked for group in nearer for ranked in group]
    tied = sorted(last, key=lambda ranked: ranked.row.target != answer)
    k = working.method.k
    for pick in islice(combinations(tied, k - len(seated)), max(MOST_PICKED // k, 1)):
        yield [*seated, *pick]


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
    return any(
        answer.is_right_for(rough, standard.stated_places) and not answer.is_coarse
        for places in standard.carried
        for rough in rounded_means(working, places)
    )
