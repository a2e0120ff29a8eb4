"""The straight line between two points: √(Σ Δ²)."""

from fractions import Fraction

from knn_cli.maths.expression import Expression, Root, squared
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import FeatureScale


class Euclidean(TermMetric):
    name, geometry = "euclidean", Geometry.POWERS
    exponent = Fraction(2)
    recipe = (
        "Euclidean distance. "
        "Subtract, square each difference, add the squares, and take the square root."
    )
    triangle = (
        "The differences are the two short sides of a right-angled triangle. "
        "The distance is its long side: this is Pythagoras' theorem."
    )

    def written_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        return squared(difference)

    def written_root(self, total: Expression) -> Expression:
        return Root(total)


METRIC = Euclidean()
