"""Whether two rows rise and fall together: 1 - Pearson's r, over the features."""

from collections.abc import Sequence
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.maths.exact import ZERO, settle
from knn_cli.maths.expression import (
    DISTANCE,
    UNITY,
    Expression,
    Formula,
    Numeral,
    Over,
    Root,
    Run,
    Symbol,
    Word,
    call,
    in_brackets,
    minus,
    plus,
    squared,
    times,
)
from knn_cli.metrics.directions import (
    Angle,
    DirectionMetric,
    angle_of,
    from_similarity,
    written_length,
    written_products,
    written_similarity,
)
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Pair, Shown
from knn_cli.scales import Scaling

P, Q, R, SIGMA = map(Symbol, "pqrΣ")
PRODUCTS = Run((SIGMA, P, Q))
ROW_SQUARES, QUERY_SQUARES = Run((SIGMA, squared(P))), Run((SIGMA, squared(Q)))


class Correlation(DirectionMetric):
    name, title = "correlation", "correlation distance"
    geometry, similarity = Geometry.CENTRED_ANGLE, "correlation"
    flaw = "has the same value for every feature{}, so its correlation can't be worked out."
    recipe = (
        "Correlation distance asks whether two rows rise and fall together. Subtract the row's "
        "mean from its values to get p, and do the same for the query to get q. "
        "Pearson's r is 1 if they move together, and -1 if they move in opposite directions."
    )

    def between(self, pairs: Sequence[Pair], scaling: Scaling) -> Angle | None:
        row, query = zip(*(pair.scaled for pair in pairs), strict=True)
        if any(len(set(map(settle, values))) == 1 for values in (row, query)):
            return None
        ours, theirs = _centred(row), _centred(query)
        products = tuple(p * q for p, q in zip(ours, theirs, strict=True))
        squares = [sum((value * value for value in values), ZERO) for values in (ours, theirs)]
        return Angle(sum(products, ZERO), products, self.exponent, *squares)

    def misfit(self, dataset: Dataset) -> str | None:
        """Two features always give an r of 1 or -1."""
        return super().misfit(dataset) or (
            None if len(dataset.features) > 2 else "too few features"
        )

    def formulas(self, shown: Shown) -> list[Formula]:
        r = Over(PRODUCTS, times(Root(ROW_SQUARES), Root(QUERY_SQUARES)))
        return [Formula(DISTANCE, [minus(UNITY, R), minus(UNITY, r)])]

    def worked(self, shown: Shown, *, briefly: bool = False) -> list[Formula]:
        row, query = zip(*(pair.scaled for pair in shown.pairs), strict=True)
        ours, theirs = ([*map(shown.write, _centred(values))] for values in (row, query))
        r = Over(written_products(ours, theirs), times(*map(written_length, (ours, theirs))))
        result = shown.write_like_distance(angle_of(shown).similarity)
        return [
            _mean(shown.row_name, shown.row, shown.write(_mean_of(row))),
            Formula(P, [in_brackets(ours)]),
            _mean(shown.query_name, shown.query, shown.write(_mean_of(query))),
            Formula(Q, [in_brackets(theirs)]),
            Formula(R, [r, written_similarity(shown), result]),
            from_similarity(shown),
        ]

    def figures(self, shown: Shown) -> dict[str | Expression, Numeral]:
        angle = angle_of(shown)
        return {
            "Mean": shown.write(_mean_of([pair.scaled[0] for pair in shown.pairs])),
            PRODUCTS: shown.write(angle.total),
            ROW_SQUARES: shown.write(angle.row_length_squared),
            QUERY_SQUARES: shown.write(angle.query_length_squared),
            R: shown.write_like_distance(angle.similarity),
        }


def _mean_of(values: Sequence[Fraction]) -> Fraction:
    return sum(values, ZERO) / len(values)


def _centred(values: Sequence[Fraction]) -> list[Fraction]:
    mean = _mean_of(values)
    return [value - mean for value in values]


def _mean(name: Word, values: Sequence[Expression], mean: Numeral) -> Formula:
    return Formula(call(Word("mean"), name), [Over(plus(values), Numeral(str(len(values)))), mean])


METRIC = Correlation()
