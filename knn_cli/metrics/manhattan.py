"""A walk along city streets: Σ |Δ|."""

from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.terms import TermMetric


class Manhattan(TermMetric):
    name, geometry = "manhattan", Geometry.POWERS
    recipe = "Manhattan distance. Subtract, drop any minus signs, and add."
    triangle = "The distance is the walk along the two dashed sides."


METRIC = Manhattan()
