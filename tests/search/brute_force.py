"""KNN as plainly as it can be written, sharing no code with the package, to compare against.

Metrics, scalings and weightings are looked up by name, so one that isn't known raises KeyError.
"""

from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from math import isqrt
from statistics import mean
from typing import NamedTuple

HALF = Fraction(1, 2)


class NoDirection(Exception):
    pass


class Fit(NamedTuple):
    """A feature's centre, what its squared differences are multiplied by, and its weight."""

    centre: Fraction
    square: Fraction
    weight: Fraction


@cache
def raised(number, exponent):
    if exponent.denominator == 1:
        return number**exponent.numerator
    if exponent.denominator == 2:
        top, bottom = (number**exponent.numerator).as_integer_ratio()
        return Fraction(isqrt(top * bottom * 10**160), bottom * 10**80)
    with localcontext(prec=60):
        return Fraction(decimal(number) ** decimal(exponent))


def decimal(number):
    return Decimal(number.numerator) / number.denominator


def rounded(number):
    with localcontext(prec=40):
        return Fraction(decimal(Fraction(number)))


def scatter(column):
    centre = mean(column)
    return sum((value - centre) ** 2 for value in column)


# Each gives the centre and the square of the spread.
SCALINGS = {
    "none": lambda column, scale: (0, 1),
    "minmax": lambda column, scale: (min(column), (max(column) - min(column)) ** 2),
    "zscore": lambda column, scale: (mean(column), scatter(column) / len(column)),
    "zscore-sample": lambda column, _: (mean(column), scatter(column) / max(len(column) - 1, 1)),
    "own-range": lambda column, scale: (scale.lowest, (scale.highest - scale.lowest) ** 2),
    "own-divisor": lambda column, scale: (0, scale.divisor**2),
    "largest": lambda column, scale: (0, max(map(abs, column)) ** 2),
}


def fit(name, column, method):
    column = [value for value in column if value is not None]
    weight = dict(method.feature_weights).get(name, Fraction(1))
    is_unscaled = method.metric.name in ("hamming", "jaccard", "given")
    if is_unscaled or not column or isinstance(column[0], str):
        return Fit(Fraction(0), Fraction(1), weight)
    scale = dict(method.own_scales).get(name)
    usual = "minmax" if method.metric.name == "gower" else method.scale.name
    centre, spread = SCALINGS[scale.name if scale else usual](column, scale)
    return Fit(centre, 1 / Fraction(spread) if spread else Fraction(0), weight)


def shared(row, query, fits):
    cells = zip(row, query, fits, strict=True)
    return [(x, y, fit) for x, y, fit in cells if x is not None and y is not None and fit.weight]


def by_terms(p=None, gather=sum, compares=False, divides=False):
    def measure(row, query, fits, method):
        exponent = Fraction(p or method.metric.p)
        if not (cells := shared(row, query, fits)):
            return None
        total = gather(
            fit.weight * (x != y)
            if compares or isinstance(x, str)
            else fit.weight * raised((x - y) ** 2 * fit.square, exponent / 2)
            for x, y, fit in cells
        )
        if gather is sum:
            total *= 1 if divides else sum(fit.weight for fit in fits)
            total /= sum(fit.weight for *_, fit in cells)
        has_roots = any(raised(fit.square, HALF) ** 2 != fit.square for fit in fits)
        is_irrational = exponent.denominator > 1 or (exponent % 2 == 1 and has_roots)
        return rounded(total) if is_irrational else total, lambda: raised(total, 1 / exponent)

    return measure


def from_products(dot, lengths, places=None):
    if not lengths:
        return None
    square = dot**2 / lengths if places is None else round(dot**2 / lengths, places)
    size = raised(square, HALF)
    return (-square, lambda: (1 - square) / (1 + size)) if dot > 0 else (square, lambda: 1 + size)


def cosine(row, query, fits, method):
    cells = [(x - fit.centre, y - fit.centre, fit.square) for x, y, fit in shared(row, query, fits)]
    lengths = sum(x * x * w for x, _, w in cells) * sum(y * y * w for _, y, w in cells)
    return from_products(sum(x * y * w for x, y, w in cells), lengths)


def correlation(row, query, fits, method):
    cells = shared(row, query, fits)
    xs, ys = (
        [(cell[side] - cell[2].centre) * raised(cell[2].square, HALF) for cell in cells]
        for side in (0, 1)
    )
    if any(len(set(map(rounded, values))) < 2 for values in (xs, ys)):
        return None
    dot = sum(x * y for x, y in zip(xs, ys, strict=True)) - sum(xs) * mean(ys)
    has_roots = any(raised(fit.square, HALF) ** 2 != fit.square for *_, fit in cells)
    return from_products(dot, scatter(xs) * scatter(ys), 40 if has_roots else None)


def jaccard(row, query, fits, method):
    if not (cells := shared(row, query, fits)):
        return None
    both, either = (sum(test((x, y)) for x, y, _ in cells) for test in (all, any))
    distance = 1 - Fraction(both, either) if either else Fraction(0)
    return distance, lambda: distance


def given(row, query, fits, method):
    distance = (row[query.index(None)] if None in query else query[row.index(None)]) or Fraction(0)
    return distance, lambda: distance


def canberra(row, query, fits, method):
    if not (cells := shared(row, query, fits)):
        return None
    distance = sum(abs(x - y) / (abs(x) + abs(y) or 1) for x, y, _ in cells)
    return distance, lambda: distance


# Each gives a number to rank by and a function that gives the distance, or None.
MEASURES = {
    "euclidean": by_terms(2),
    "manhattan": by_terms(1),
    "chebyshev": by_terms(1, max),
    "minkowski": by_terms(),
    "hamming": by_terms(1, compares=True),
    "gower": by_terms(1, divides=True),
    "cosine": cosine,
    "correlation": correlation,
    "jaccard": jaccard,
    "given": given,
    "canberra": canberra,
}


def rank(points, queries, method):
    """For each query: the (key, index, distance) of every row that has one, nearest first."""
    measure = MEASURES[method.metric.name]
    fits = [fit(f"x{at}", column, method) for at, column in enumerate(zip(*points, strict=True))]
    rankings = []
    for query in queries:
        known = {point: measure(point, query, fits, method) for point in set(points)}
        lost = [point for point, found in known.items() if not found]
        for point in [query, *lost] if lost else []:
            if None not in point and not measure(point, point, fits, method):
                raise NoDirection
        found = [(known[point], at) for at, point in enumerate(points) if known[point]]
        rankings.append(sorted((key, at, distance) for (key, distance), at in found))
    return rankings


def inverse(exponent):
    def weigh(distances, weighting):
        return [1 / d**exponent if distances[0] else Fraction(not d) for d in distances]

    return weigh


def gaussian(distances, weighting):
    """Beside the nearest. Weights too small for any number keep their order, and no more."""
    gains = [(d * d - distances[0] ** 2) / (2 * weighting.bandwidth_squared) for d in distances]
    deep = sorted({gain for gain in gains if gain > 600})
    gains = [Fraction(650 + 50 * deep.index(gain)) if gain > 600 else gain for gain in gains]
    with localcontext(prec=60):
        return [Fraction((-decimal(gain)).exp()) for gain in gains]


WEIGHTS = {
    "uniform": lambda distances, _: [1] * len(distances),
    "distance": inverse(1),
    "distance-squared": inverse(2),
    "gaussian": gaussian,
    "similarity": lambda distances, _: [
        max(1 - d, 0) if distances[0] < 1 else 1 for d in distances
    ],
    "softened": lambda distances, _: [1 / (1 + d) for d in distances],
}


def decide(ranking, targets, method):
    """The prediction, whether there was a tie of either kind, and each class's share."""
    if not ranking:
        return None, False, {}
    k = min(method.k, len(ranking))
    last = ranking[k - 1][0]
    near = [row for row in ranking if row[0] <= last]
    tied = sum(key == last for key, _, _ in near)
    places = k - (len(near) - tied)
    share = {"share": Fraction(places, tied), "first": 1, "all": 1}[method.ties]
    distances = {key: distance for key, _, distance in near}
    weights = WEIGHTS[method.weights.name]([find() for find in distances.values()], method.weights)
    weight_at = dict(zip(distances, weights, strict=True))
    tie = tied > places and weight_at[last] > 0
    votes = [
        (key, targets[index], Fraction(weight_at[key]) * (share if key == last else 1))
        for key, index, _ in (near[:k] if method.ties == "first" else near)
        if weight_at[key]
    ]
    cast = sum(vote for *_, vote in votes)
    if not isinstance(targets[0], str):
        return sum(target * vote for _, target, vote in votes) / cast, tie, {}
    tally = {label: sum(v for _, own, v in votes if own == label) for _, label, _ in votes}
    enough = max(tally.values()) - min(vote for *_, vote in votes) / 10**40
    leaders = {label for label, total in tally.items() if total >= enough}
    winner = min((key, target) for key, target, _ in votes if target in leaders)[1]
    return winner, tie or len(leaders) > 1, {label: tally[label] / cast for label in tally}
