"""Ways of working that aren't the one asked for, and are still right."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from itertools import combinations, islice
from typing import NamedTuple, cast

from knn_cli.core.choosing import choose
from knn_cli.core.method import Method, Ties
from knn_cli.core.ranking import Ranked, nearest_groups, rank
from knn_cli.core.vote import Decision, decide
from knn_cli.core.working import Working
from knn_cli.maths.exact import power
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import TIE, Answer, Written
from knn_cli.weightings import UNIFORM

MOST_PICKS = 200
# Weights carried to three places move their mean by about this part of it.
ROUNDED_WEIGHTS = Fraction(1, 5000)


class Convention(StrEnum):
    SORTED = "sorted-list"
    SQUARED = "squared-distances"
    SIMILARITY = "similarities"
    HAMMING_SHARE = "hamming-shares"
    ROUNDED_FIGURES = "rounded-figures"
    SHARE = "ties-share"
    FIRST = "ties-first"
    ALL = "ties-all"
    OWN_PICK = "own-pick-of-tied-rows"
    TIED_VOTE = "other-tied-class"


class Shortcut(NamedTuple):
    """Something that ranks the rows just as the distance does, and the way back from it."""

    convention: Convention
    value_of: Callable[[Measurement], Fraction]
    distance_from: Callable[[Fraction, Measurement], Fraction]


NO_ROOT = Shortcut(
    Convention.SQUARED,
    lambda one: one.total,
    lambda value, one: power(abs(value), 1 / one.exponent),
)
SHORTCUTS = {
    "cosine": Shortcut(
        Convention.SIMILARITY, lambda one: cast(Angle, one).similarity, lambda value, _: 1 - value
    ),
    "hamming": Shortcut(
        Convention.HAMMING_SHARE,
        lambda one: one.total / len(one.terms),
        lambda value, one: value * len(one.terms),
    ),
}

# How a step is right: the conventions it took, which may be none at all. None if it is wrong.
Way = list[Convention] | None


def shortcut_used(pairs: Sequence[tuple[Written, Measurement]], method: Method) -> Shortcut | None:
    """The metric's shortcut, if it was used throughout."""
    shortcut = SHORTCUTS.get(method.metric.name, NO_ROOT)
    short = {
        at for at, (written, true) in enumerate(pairs) if written.matches(shortcut.value_of(true))
    }
    full = {at for at, (written, true) in enumerate(pairs) if written.matches(true.distance)}
    # Some values, such as 0 and 1, fit both ways. None may fit only the full distance.
    return shortcut if full < short and 2 * len(short) > len(pairs) else None


def way_to_neighbours(chosen: frozenset[int], working: Working) -> Way:
    for under_rule, conventions in _under_each_tie_rule(working):
        if chosen == {neighbour.row.index for neighbour in under_rule.neighbours}:
            return conventions
    inside = [ranked.rank for ranked in working.ranking if ranked.row.index in chosen]
    outside = [ranked.rank for ranked in working.ranking if ranked.row.index not in chosen]
    if len(chosen) == working.method.k and all(max(inside) <= far for far in outside):
        return [Convention.OWN_PICK] * (max(inside) in outside)
    return None


def way_to_answer(
    answer: Answer, working: Working, chosen: frozenset[int] | None, *, only_chosen: bool = False
) -> Way:
    """With `only_chosen`, the answer has to come from the neighbours that the student named."""
    decisions = [(one.decision, conventions) for one, conventions in _under_each_tie_rule(working)]
    if chosen:
        own = _decided_by(working, [one for one in working.ranking if one.row.index in chosen])
        is_every_tied_row = len(chosen) > working.method.k and way_to_neighbours(chosen, working)
        if only_chosen and not is_every_tied_row:
            decisions.clear()
        decisions.insert(0, (own, []))
    else:
        decisions += [
            (_decided_by(working, pick), [Convention.OWN_PICK]) for pick in _picks(working, answer)
        ]
    for decision, conventions in decisions:
        if _agrees(answer, decision, working.method):
            return conventions
    for decision, conventions in decisions:
        if answer in decision.leaders:
            return [*conventions, Convention.TIED_VOTE]
    return None


def _under_each_tie_rule(working: Working) -> Iterator[tuple[Working, list[Convention]]]:
    """The rule that was asked for comes first. It needs naming only where rows really tie."""
    for rule in dict.fromkeys([working.method.ties, *Ties]):
        again = working.revote(replace(working.method, ties=rule))
        yield again, [Convention[rule.name]] * again.decision.distance_tie


def _picks(working: Working, answer: Answer) -> Iterator[list[Ranked]]:
    """Ways to fill the last places from the tied rows, starting with those that suit the answer."""
    *nearer, last = nearest_groups(working.ranking, working.method.k)
    seated = [ranked for group in nearer for ranked in group]
    tied = sorted(last, key=lambda ranked: ranked.row.target != answer)
    for pick in islice(combinations(tied, working.method.k - len(seated)), MOST_PICKS):
        yield [*seated, *pick]


def _decided_by(working: Working, voters: Sequence[Ranked]) -> Decision:
    ranking = rank((voter.row, voter.measurement) for voter in voters)
    return decide(working.dataset, choose(ranking, replace(working.method, k=len(ranking))))


def _agrees(answer: Answer, decision: Decision, method: Method) -> bool:
    if not isinstance(answer, Written):
        return decision.vote_tie if answer is TIE else answer == decision.prediction
    mean = cast(Fraction, decision.prediction)
    slack = 0 if method.weights == UNIFORM else abs(mean) * ROUNDED_WEIGHTS
    return answer.matches(mean) or abs(answer.value - mean) <= slack
