"""The table holds the distances already, so there is nothing to work out."""

from fractions import Fraction

from knn_cli.core.dataset import Dataset, Point
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Measurement, Metric
from knn_cli.scales import NO_SCALING, Scaling


class Given(Metric):
    """Each feature is a column of distances to one point, and that point has its gap there.

    A single column is the distances to the query. A matrix has a column for each row.
    """

    name, title = "given", "the given distances"
    geometry, diet, own_scale = Geometry.LISTED, Diet.DISTANCES, NO_SCALING
    recipe = "The table gives the distances, so there is nothing to work out."

    def measure(self, row: Point, query: Point, scaling: Scaling) -> Measurement | None:
        for point, other in ((query, row), (row, query)):
            for value, distance in zip(point, other, strict=True):
                if value is None:
                    return Measurement(Fraction(distance or 0))
        return None

    def misfit(self, dataset: Dataset) -> str | None:
        return "only for a table of distances"


METRIC = Given()
