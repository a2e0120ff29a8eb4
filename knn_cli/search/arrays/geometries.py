"""The space that each geometry is searched in."""

from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.angles import AngleSpace
from knn_cli.search.arrays.lengths import LengthSpace
from knn_cli.search.arrays.overlaps import OverlapSpace
from knn_cli.search.arrays.space import FloatSpace

SPACES: dict[Geometry | None, type[FloatSpace]] = {
    Geometry.POWERS: LengthSpace,
    Geometry.MEAN: LengthSpace,
    Geometry.LARGEST: LengthSpace,
    Geometry.MISMATCHES: LengthSpace,
    Geometry.ANGLE: AngleSpace,
    Geometry.CENTRED_ANGLE: AngleSpace,
    Geometry.OVERLAP: OverlapSpace,
}
