"""For numbers and text together: the mean of |Δ| / range, with 0 or 1 for text."""

from fractions import Fraction

from knn_cli.columns import TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.maths.expression import Expression, Numeral, Over, unsigned
from knn_cli.maths.numerals import typed
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import MINMAX, FeatureScale


class Gower(TermMetric):
    name, geometry, diet = "gower", Geometry.MEAN, Diet.MIXED
    is_length, similarity = False, "similarity"
    own_scale = MINMAX
    why_own_scale = "Gower distance divides by each feature's range, so no other scaling is used."
    recipe = (
        "Gower distance. Divide each difference by its feature's range (max - min), so that every "
        "feature counts equally. Then take the mean."
    )
    gap_rule = "If a value is missing, skip that feature and take the mean of the rest."

    def evened(self, total: Fraction, used: Fraction, every: Fraction) -> Fraction:
        return total / used

    def misfit(self, dataset: Dataset) -> str | None:
        if any(isinstance(one, TextColumn) or one.filled is not None for one in dataset.features):
            return None
        return "for text or gaps"

    def written_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        if is_text:
            return difference
        return Over(unsigned(difference), typed(scale.spread)) if scale.spread else Numeral("0")

    def written_evened(self, total: Expression, used: Fraction, every: Fraction) -> Expression:
        return Over(total, typed(used))


METRIC = Gower()
