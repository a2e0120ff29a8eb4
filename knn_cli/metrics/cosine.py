"""Direction alone, whatever the size: 1 - P·Q / (|P| × |Q|)."""

from collections.abc import Sequence
from fractions import Fraction

from knn_cli.maths.exact import ZERO, square_root
from knn_cli.maths.expression import (
    DISTANCE,
    UNITY,
    Chain,
    Expression,
    Formula,
    Numeral,
    Over,
    Root,
    Symbol,
    Word,
    minus,
    plus,
    times,
    unsigned,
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

ROW = Symbol("P")


class Cosine(DirectionMetric):
    name, title, geometry, similarity = "cosine", "cosine distance", Geometry.ANGLE, "similarity"
    flaw = "is all zero{}, so it has no direction for cosine distance to compare."
    recipe = (
        "Cosine distance compares directions and ignores size. Multiply the matching values and "
        "add them (the dot product), then divide by the two lengths. "
        "A similarity of 1 means the very same direction."
    )

    def between(self, pairs: Sequence[Pair], scaling: Scaling) -> Angle | None:
        products, row_squared, query_squared = [], ZERO, ZERO
        for _, row, query, scale in pairs:
            # Scaling both factors at once needs only the variance, which is exact.
            ours, theirs = Fraction(row) - scale.centre, Fraction(query) - scale.centre
            products.append(ours * theirs * scale.stretch_squared)
            row_squared += ours * ours * scale.stretch_squared
            query_squared += theirs * theirs * scale.stretch_squared
        if not (row_squared and query_squared):
            return None
        dot = sum(products, ZERO)
        return Angle(dot, tuple(products), self.exponent, row_squared, query_squared)

    def formulas(self, shown: Shown) -> list[Formula]:
        query = shown.query_name
        similarity = Over(Chain("·", (ROW, query)), times(unsigned(ROW), unsigned(query)))
        rule = Formula(DISTANCE, [minus(UNITY, Word("similarity")), minus(UNITY, similarity)])
        return [rule] if shown.table_has_gaps else [rule, _query_length(shown)]

    def worked(self, shown: Shown, *, briefly: bool = False) -> list[Formula]:
        angle = angle_of(shown)
        dot = [written_products(shown.row, shown.query), shown.write(angle.total)]
        if not briefly:
            dot.insert(1, plus(map(shown.write, angle.terms)))
        lengths = [_length(shown, shown.row_name, shown.row, angle.row_length_squared)]
        if shown.table_has_gaps:
            lengths.append(_query_length(shown))
        return [
            Formula(Chain("·", (shown.row_name, shown.query_name)), dot),
            *lengths,
            from_similarity(shown, written_similarity(shown)),
        ]

    def figures(self, shown: Shown) -> dict[str | Expression, Numeral]:
        angle, query = angle_of(shown), shown.query_name
        figures: dict[str | Expression, Numeral] = {
            Chain("·", (ROW, query)): shown.write(angle.total),
            unsigned(ROW): shown.write(square_root(angle.row_length_squared)),
        }
        if shown.table_has_gaps:
            figures[unsigned(query)] = shown.write(square_root(angle.query_length_squared))
        return figures | {"Similarity": shown.write_like_distance(angle.similarity)}


def _query_length(shown: Shown) -> Formula:
    return _length(shown, shown.query_name, shown.query, angle_of(shown).query_length_squared)


def _length(shown: Shown, name: Word, values: Sequence[Expression], square: Fraction) -> Formula:
    steps = [written_length(values), Root(shown.write(square)), shown.write(square_root(square))]
    return Formula(unsigned(name), steps)


METRIC = Cosine()
