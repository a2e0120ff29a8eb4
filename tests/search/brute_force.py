"""KNN as plainly as it can be written, sharing no code with the package, to compare against."""

from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from itertools import takewhile
from math import isqrt
from statistics import mean


class NoDirection(Exception):
    pass


@cache
def raised(number, exponent):
    if exponent.denominator == 1:
        return number**exponent.numerator
    if exponent.denominator == 2:
        top, bottom = (number**exponent.numerator).as_integer_ratio()
        return Fraction(isqrt(top * bottom * 10**120), bottom * 10**60)
    with localcontext(prec=60):
        base = Decimal(number.numerator) / number.denominator
        return Fraction(base ** (Decimal(exponent.numerator) / exponent.denominator))


def rounded(number):
    with localcontext(prec=40):
        return Fraction(Decimal(number.numerator) / number.denominator)


def fit(column, scale):
    """The centre, and what a squared difference is multiplied by."""
    if scale == "none" or isinstance(column[0], str):
        return 0, Fraction(1)
    if scale == "minmax":
        centre, spread = min(column), (max(column) - min(column)) ** 2
    else:
        centre = mean(column)
        divisor = max(1, len(column) - (scale == "zscore-sample"))
        spread = sum((value - centre) ** 2 for value in column) / divisor
    return centre, 1 / spread if spread else Fraction(0)


def measure(row, query, fits, method):
    """A number to rank by, and a function that gives the distance."""
    if method.metric.name == "cosine":

        def dot(a, b):
            return sum((x - c) * (y - c) * w for x, y, (c, w) in zip(a, b, fits, strict=True))

        if not (lengths := dot(row, row) * dot(query, query)):
            raise NoDirection
        signed = dot(row, query) * abs(dot(row, query)) / lengths
        return -signed, lambda: 1 - raised(abs(signed), Fraction(1, 2)) * (-1 if signed < 0 else 1)
    if method.metric.name == "hamming":
        count = Fraction(sum(x != y for x, y in zip(row, query, strict=True)))
        return count, lambda: count
    gaps = [
        Fraction(x != y) if isinstance(x, str) else abs(x - y)
        for x, y in zip(row, query, strict=True)
    ]
    squares = [gap**2 * weight for gap, (_, weight) in zip(gaps, fits, strict=True)]
    p = Fraction(
        {"euclidean": 2, "minkowski": getattr(method.metric, "p", 0)}.get(method.metric.name, 1)
    )
    terms = [raised(square, p / 2) for square in squares]
    total = max(terms) if method.metric.name == "chebyshev" else sum(terms)
    irrational = p.denominator > 1 or (p % 2 == 1 and method.scale.name.startswith("zscore"))
    return rounded(total) if irrational else total, lambda: raised(total, 1 / p)


def rank(points, queries, method):
    """For each query: every row's (key, index, distance), nearest first."""
    fits = [fit(column, method.scale.name) for column in zip(*points, strict=True)]
    rankings = []
    for query in queries:
        known = {point: measure(point, query, fits, method) for point in set(points)}
        rankings.append(sorted((known[p][0], at, known[p][1]) for at, p in enumerate(points)))
    return rankings


def decide(ranking, targets, method):
    """The prediction, and whether there was a tie of either kind."""
    k, last = method.k, ranking[method.k - 1][0]
    near = list(takewhile(lambda row: row[0] <= last, ranking))
    tied = sum(key == last for key, _, _ in near)
    places = k - (len(near) - tied)
    share = Fraction(places, tied) if method.ties == "share" else 1
    exponent = {"uniform": 0, "distance": 1, "distance-squared": 2}[method.weights.name]
    at_zero = exponent and near[0][2]() == 0
    tie = tied > places and not (at_zero and last != near[0][0])
    votes = []
    for key, index, distance in near[:k] if method.ties == "first" else near:
        weight = (
            int(key == near[0][0]) if at_zero else 1 / distance() ** exponent if exponent else 1
        )
        votes.append((key, targets[index], Fraction(weight) * (share if key == last else 1)))
    if not isinstance(targets[0], str):
        total = sum(target * vote for _, target, vote in votes)
        return total / sum(vote for *_, vote in votes), tie
    tally = {
        label: rounded(sum(vote for _, target, vote in votes if target == label))
        for _, label, _ in votes
    }
    leaders = {label for label, total in tally.items() if total == max(tally.values())}
    winner = min((key, target) for key, target, _ in votes if target in leaders)[1]
    return winner, tie or len(leaders) > 1
