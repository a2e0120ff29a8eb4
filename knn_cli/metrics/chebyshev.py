"""Only the largest difference counts: max |Δ|."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from knn_cli.maths.expression import Expression, Word, call
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric


class Chebyshev(TermMetric):
    name, geometry = "chebyshev", Geometry.LARGEST
    recipe = (
        "Chebyshev distance. Subtract, drop any minus signs, and keep only the largest difference."
    )
    triangle = "The distance is the longer of the two dashed sides."
    gap_rule = "If a value is missing, skip that feature."

    def gathered(self, terms: Iterable[Fraction]) -> Fraction:
        return max(terms)

    def evened(self, total: Fraction, used: Fraction, every: Fraction) -> Fraction:
        """Unlike a sum, the largest term doesn't grow in step with the number of features."""
        return total

    def written_gathered(self, terms: Sequence[Expression]) -> Expression:
        return call(Word("max"), *terms)

    def written_evened(self, total: Expression, used: Fraction, every: Fraction) -> Expression:
        return total


METRIC = Chebyshev()
