"""Any power p: (Σ |Δ|^p)^(1/p). Manhattan distance has p = 1, and Euclidean has p = 2."""

from fractions import Fraction

from knn_cli.frozen import frozen
from knn_cli.maths.expression import UNITY, Expression, Over, raised, unsigned
from knn_cli.maths.numerals import typed
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import FeatureScale


@frozen
class Minkowski(TermMetric):
    p: Fraction = Fraction(3)

    name, geometry = "minkowski", Geometry.POWERS

    @property
    def exponent(self) -> Fraction:
        return self.p

    @property
    def title(self) -> str:
        return f"Minkowski distance with p = {typed(self.p).text}"

    @property
    def recipe(self) -> str:
        p = typed(self.p).text
        return (
            "Minkowski distance. Subtract, drop any minus signs, raise each difference to the "
            f"power p = {p}, add, and raise the sum to the power 1/{p}."
        )

    def written_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        return raised(unsigned(difference), typed(self.p))

    def written_root(self, total: Expression) -> Expression:
        return raised(total, Over(UNITY, typed(self.p), small=True))


METRIC = Minkowski()
