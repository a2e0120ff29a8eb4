"""How many features differ."""

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.maths.expression import Expression
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING, FeatureScale

# Whole numbers within this span may be codes or ratings. Others are measurements.
WIDEST_CODES = 10


class Hamming(TermMetric):
    name, geometry = "hamming", Geometry.MISMATCHES
    is_length, only_compares, compares_characters = False, True, True
    own_scale = NO_SCALING
    why_own_scale = "Scaling is skipped, because it can't change whether two values are the same."
    recipe = "Hamming distance. Count the features that differ. It doesn't matter by how much."

    def misfit(self, dataset: Dataset) -> str | None:
        """Measurements are hardly ever exactly equal, so every row would tie."""
        numbers = [one for one in dataset.features if isinstance(one, NumberColumn)]
        if any(one.most_places or one.range[1] - one.range[0] > WIDEST_CODES for one in numbers):
            return "not for measurements"
        return None

    def written_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        return difference


METRIC = Hamming()
