"""Work that differs from ours and is still right.

A student may round along the way, leave out a root, or settle a tie by another course's rule.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from operator import mul, sub
from typing import NamedTuple, cast

from knn_cli.core.dataset import Row
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked, nearest_groups, rank
from knn_cli.core.working import Working
from knn_cli.maths.exact import ONE, power, rounded, square_root, truncated
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.metric import Measurement, Pair
from knn_cli.metrics.terms import TermMetric
from knn_cli.practice.attempt import TIE, Prediction, Standard, Written
from knn_cli.practice.slips import Mixups, Redo
from knn_cli.scales import FeatureScale
from knn_cli.weightings import UNIFORM

# Rounding that moves a distance by more than this part of it is nothing a person would have done.
WORST_ROUNDING = Fraction(1, 4)
# Nobody adds up more weights than this by hand.
MOST_BY_HAND = 100

# Rounding, or cutting short, to some number of places.
Shorten = Callable[[Fraction], Fraction]
# What was rounded, and the result.
Results = Iterator[tuple[str, Measurement]]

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


NO_SHORTCUT = Shortcut(None, lambda true: true.distance, lambda value: value)

# How a step is right: the conventions it took, which may be none at all. None if it is wrong.
Way = list[Convention] | None


def way_to_neighbours(chosen: frozenset[int], working: Working, standard: Standard) -> Way:
    """The conventions under which the `chosen` rows are the neighbours, or None if they aren't.

    A row whose weight is 0 has no vote, so it may be named or not.
    """
    for weights in dict.fromkeys([working.method.weights, UNIFORM]):
        weighed = replace(working, method=replace(working.method, weights=weights))
        for under_rule, conventions in _under_each_tie_rule(weighed, standard):
            if chosen == {neighbour.row.index for neighbour in under_rule.neighbours}:
                return conventions
    inside = [ranked.rank for ranked in working.ranking if ranked.row.index in chosen]
    outside = [ranked.rank for ranked in working.ranking if ranked.row.index not in chosen]
    are_k = len(chosen) == len(inside) == working.method.k
    is_nearest = are_k and max(inside) <= min(outside, default=max(inside))
    return [Convention.OWN_PICK] if is_nearest and standard.takes_any_tie_rule else None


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


def way_to_answer(
    answer: Prediction,
    working: Working,
    chosen: frozenset[int] | None,
    standard: Standard,
    *,
    only_chosen: bool = False,
) -> Way:
    """The conventions under which the answer is right, or None if it is wrong.

    With `only_chosen`, it has to come from the neighbours that the student named.
    """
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


def _among(working: Working, voters: Sequence[Ranked]) -> Working:
    ranking = rank((voter.row, voter.measurement) for voter in voters)
    return replace(working, ranking=ranking).revote(replace(working.method, k=len(ranking)))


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
    return (standard.is_stated or not answer.is_coarse) and any(
        answer.is_right_for(rough, standard.stated_places)
        for places in standard.carried
        for rough in rounded_means(working, places)
    )


def voted_by(working: Working, chosen: frozenset[int]) -> list[Working]:
    """The vote of just these rows, unless none of them has a distance."""
    voters = [ranked for ranked in working.ranking if ranked.row.index in chosen]
    return [_among(working, voters)] if voters else []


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
    fit_better = (mixups.fitted_by(metric, given) > len(short) for metric in mixups.metrics)
    return shortcut if is_throughout and not any(fit_better) else NO_SHORTCUT


def _shortcut_for(working: Working) -> Shortcut:
    metric, exponent = working.method.metric, working.ranking[0].measurement.exponent
    if metric.similarity:
        return Shortcut(Convention.SIMILARITY, lambda true: 1 - true.distance, partial(sub, ONE))
    if isinstance(metric, TermMetric) and metric.only_compares:
        every = sum(scale.weight for scale in working.scaling)
        return Shortcut(Convention.SHARES, lambda true: true.distance / every, partial(mul, every))
    if exponent == 1:
        return NO_SHORTCUT
    return Shortcut(
        Convention.SQUARED,
        lambda true: true.total if true.exponent == exponent else true.distance,
        lambda total: power(abs(total), 1 / exponent),
    )


def rounded_distances(redo: Redo, places: int, wanted: Fraction, written: Written) -> Results:
    """Each distance that rounding to `places` along the way could give, with what was rounded.

    There are none if the student's distance, `wanted`, is too far off for rounding to explain.
    """
    true, step = redo.right.distance, Fraction(1, 10**places)
    if redo.metric.is_length and redo.scaling == redo.unscaled and true >= 1:
        # Each feature can move it by a step or two. So can the student's own last digit.
        steps = 2 * sum(max(scale.weight, ONE) for scale in redo.scaling)
        reach = min(steps * step + Fraction(1, 10 ** (written.places or 1)), true * WORST_ROUNDING)
    else:
        # Rounding the squares of a small distance moves it by much more than it moves them.
        reach = max(true * WORST_ROUNDING, min(20 * step, Fraction(1, 5)))
    if abs(wanted - true) > reach:
        return
    for way, shorten in _ways_to_shorten(places).items():
        for first, measurement in _rounded_at_first(redo, shorten):
            for last, result in _rounded_at_last(redo, measurement, shorten):
                yield f"{first} and {last} {way} to {places}", result


def _ways_to_shorten(places: int) -> dict[str, Shorten]:
    return {way.__name__: partial(way, places=places) for way in (rounded, truncated)}


def _rounded_at_first(redo: Redo, shorten: Shorten) -> Results:
    """Before the terms are made: the scaled values, the means and spreads, or the differences."""
    yield "nothing", redo.right

    def figures(pair: Pair) -> Pair:
        scale = pair.scale
        spread = shorten(scale.spread)
        return pair._replace(scale=FeatureScale(shorten(scale.centre), spread**2, scale.weight))

    def difference(pair: Pair) -> Pair:
        gap = shorten(pair.scale.apply_to_difference(pair.difference))
        return Pair(pair.place, gap, Fraction(0), redo.unscaled[pair.place])

    ways = {"values": _short_values(redo.scaled_pairs, shorten)}
    is_scaled = redo.working.method.is_scaled
    if is_scaled and (roughly_scaled := [figures(pair) for pair in redo.pairs]) != redo.pairs:
        ways["figures"] = roughly_scaled
        ways["figures, values"] = _short_values(redo.scaled(roughly_scaled), shorten)
    if isinstance(redo.metric, TermMetric) and (is_scaled or ways["values"] != redo.pairs):
        ways["differences"] = [difference(pair) for pair in redo.pairs]
    for what, pairs in ways.items():
        if pairs != redo.pairs and (measurement := redo.metric.between(pairs, redo.scaling)):
            yield what, measurement


def _short_values(pairs: Sequence[Pair], shorten: Shorten) -> list[Pair]:
    return [
        Pair(place, row, query, scale)
        if isinstance(row, str) or isinstance(query, str)
        else Pair(place, shorten(row), shorten(query), scale)
        for place, row, query, scale in pairs
    ]


def _rounded_at_last(redo: Redo, measurement: Measurement, shorten: Shorten) -> Results:
    """After the terms are made: the terms, their sum, a similarity or the lengths."""
    yield "nothing", measurement
    terms = tuple(map(shorten, measurement.terms))
    if terms != measurement.terms and (result := redo.from_terms(terms)):
        yield "terms", result
    if measurement.exponent != 1 and (total := shorten(measurement.total)) != measurement.total:
        yield "sum", replace(measurement, total=total)
    if redo.metric.similarity:
        yield "similarity", Measurement(1 - shorten(1 - measurement.distance))
    if isinstance(measurement, Angle):
        squares = measurement.row_length_squared, measurement.query_length_squared
        row, query = (shorten(square_root(square)) for square in squares)
        if row and query:
            yield "lengths", Measurement(1 - measurement.total / (row * query))


def on_rounded_values(redo: Redo, places: int) -> Redo | None:
    """The same row, measured from scaled values that were rounded to `places`."""
    pairs = _short_values(redo.scaled_pairs, partial(rounded, places=places))
    measurement = redo.metric.between(pairs, redo.scaling)
    return Redo(redo.mixups, redo.row, measurement, pairs) if measurement else None


def rounded_means(working: Working, places: int) -> Iterator[Fraction]:
    """The weighted mean, with any of its distances, weights and products rounded."""
    if len(working.neighbours) > MOST_BY_HAND:
        return
    targets = [cast(Fraction, neighbour.row.target) for neighbour in working.neighbours]
    shares = [neighbour.share for neighbour in working.neighbours]
    for shorten in _ways_to_shorten(places).values():
        for unrounded in _weights_from_rounded(working, shorten):
            for weights in (unrounded, [*map(shorten, unrounded)]):
                votes = [*map(mul, weights, shares)]
                if total := sum(votes):
                    products = [*map(mul, votes, targets)]
                    yield sum(products) / total
                    yield sum(map(shorten, products)) / total


def _weights_from_rounded(working: Working, shorten: Shorten) -> Iterator[list[Fraction]]:
    """The true weights, then those from rounded distances, and from their rounded squares."""
    neighbours = working.neighbours
    yield [neighbour.weight for neighbour in neighbours]
    distances = [shorten(neighbour.measurement.distance) for neighbour in neighbours]
    squares = [Measurement(shorten(distance * distance), (), Fraction(2)) for distance in distances]
    for measurements in ([*map(Measurement, distances)], squares):
        if all(measurement.total for measurement in measurements):
            yield working.weighting.weigh(measurements)
