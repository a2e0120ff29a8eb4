"""Round numbers to mark along an axis."""

import math
from decimal import Decimal

from knn_cli.lesson.figure import Words
from knn_cli.render.labels import shortened


def ticks(low: float, high: float, most: int, words: Words = (), *, whole: bool = False) -> Words:
    """Multiples of 1, 2 or 5 times a power of ten, with their labels. Or the axis's own words."""
    if words:
        return [(place, shortened(word)) for place, word in words if low <= place <= high]
    least = max((high - low) / max(most, 1), 1 if whole else 0)
    power = math.floor(math.log10(least))
    steps = (Decimal(size).scaleb(power).normalize() for size in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least * 0.999)
    counts = range(math.ceil(low / float(step)), math.floor(high / float(step)) + 1)
    if whole:  # What is counted, as k is, starts at 1.
        counts = range(max(counts.start, 1), counts.stop)
    # One tick alone gives an axis no scale.
    if len(counts) < 2 and most < 8:
        return ticks(low, high, most + 1, whole=whole)
    form = "f" if abs(power) < 9 else "g"
    return [(float(count * step), format(count * step, form) if count else "0") for count in counts]
