"""The shapes of distance that the search knows how to go fast in."""

from enum import Enum, auto


class Geometry(Enum):
    """Δ is a scaled difference, w a feature's weight, and p the metric's `exponent`.

    Text differs by 0 or 1. With gaps, only the features that both points have are used.
    """

    # (Σ w|Δ|^p)^(1/p). With gaps, the sum is multiplied by Σw of all / Σw of those used.
    POWERS = auto()
    # Σ w|Δ| / Σw of those used.
    MEAN = auto()
    # The largest w|Δ|.
    LARGEST = auto()
    # POWERS with p = 1, where numbers too differ by 0 or 1.
    MISMATCHES = auto()
    # 1 - the cosine of the angle between the scaled points.
    ANGLE = auto()
    # The same, once each point has lost its own mean.
    CENTRED_ANGLE = auto()
    # 1 - both / either on 0s and 1s, and 0 for two empty points.
    OVERLAP = auto()
    # One point's value in the column where the other has its only gap.
    LISTED = auto()
