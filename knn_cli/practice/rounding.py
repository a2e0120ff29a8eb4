"""What a distance or a mean comes to when figures are rounded along the way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import mul
from typing import cast

from knn_cli.core.working import Working
from knn_cli.maths.exact import ONE, rounded, square_root, truncated
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.metric import Measurement, Pair
from knn_cli.metrics.terms import TermMetric
from knn_cli.practice.attempt import Written
from knn_cli.practice.slips import Redo
from knn_cli.scales import FeatureScale

# Rounding that moves a distance by more than this part of it is nothing a person would have done.
WORST_ROUNDING = Fraction(1, 4)
# Nobody adds up more weights than this by hand.
MOST_BY_HAND = 100

Shorten = Callable[[Fraction], Fraction]
# What was rounded, and the result.
Results = Iterator[tuple[str, Measurement]]


def _ways_to_shorten(places: int) -> dict[str, Shorten]:
    return {way.__name__: partial(way, places=places) for way in (rounded, truncated)}


def rounded_distances(redo: Redo, places: int, wanted: Fraction, written: Written) -> Results:
    """None are worked out if `wanted`, the distance that was `written`, is out of their reach."""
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


def on_rounded_values(redo: Redo, places: int) -> Redo | None:
    pairs = _short_values(redo.scaled_pairs, partial(rounded, places=places))
    measurement = redo.metric.between(pairs, redo.scaling)
    return Redo(redo.working, redo.row, measurement, pairs) if measurement else None


def _short_values(pairs: Sequence[Pair], shorten: Shorten) -> list[Pair]:
    return [
        Pair(place, row, query, scale)
        if isinstance(row, str) or isinstance(query, str)
        else Pair(place, shorten(row), shorten(query), scale)
        for place, row, query, scale in pairs
    ]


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


def _rounded_at_last(redo: Redo, measurement: Measurement, shorten: Shorten) -> Results:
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
    squares = [Measurement(shorten(one * one), (), Fraction(2)) for one in distances]
    for measurements in ([*map(Measurement, distances)], squares):
        if all(one.total for one in measurements):
            yield working.weighting.weigh(measurements)
