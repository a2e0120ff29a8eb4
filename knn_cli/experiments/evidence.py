"""An answer is firm only if it survives changes that could have altered it."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.columns import Column, TextColumn
from knn_cli.core.working import Working
from knn_cli.experiments.units import width_of
from knn_cli.metrics.geometry import Geometry
from knn_cli.weightings import UNIFORM

BY_DIFFERENCES = (Geometry.POWERS, Geometry.MEAN, Geometry.LARGEST, Geometry.MISMATCHES)


def is_evidence(working: Working, base: Working, earlier: Sequence[Working]) -> bool:
    """`working` differs from `base` in one setting, and so does each of the `earlier` ones."""
    if len(base.dataset.classes) == 1:
        return False
    agreeing = (one for one in (base, *earlier) if _agree(one, working))
    return not any(_bound_to_agree(one, working) for one in agreeing)


def _agree(first: Working, second: Working) -> bool:
    ours, theirs = first.decision.prediction, second.decision.prediction
    if isinstance(ours, Fraction) and isinstance(theirs, Fraction):
        return float(ours) == float(theirs)  # Roots are rounded, far below a float's last digit.
    return ours == theirs


def _bound_to_agree(first: Working, second: Working) -> bool:
    ours, theirs = first.method, second.method
    if ours == theirs:
        return True
    if replace(ours, k=theirs.k) == theirs:
        fewer, more = sorted(len(each.neighbours) for each in (first, second))
        # A second neighbour can at most tie with the first, and the nearer one wins a tie.
        is_second = (fewer, more) == (1, 2) and bool(first.dataset.classes)
        return is_second or (
            fewer == more and not (first.has_shared_places or second.has_shared_places)
        )
    if replace(ours, weights=theirs.weights) == theirs:
        near = max(first.neighbours, second.neighbours, key=len)
        return len({one.rank for one in near}) == 1 or len({one.row.target for one in near}) == 1
    if (ours.k, ours.weights) != (theirs.k, theirs.weights):
        return False
    if ours.k == len(first.dataset) and ours.weights == UNIFORM and not first.decision.vote_tie:
        return True  # Every row has an equal vote, so it doesn't matter which are near.
    voters = [{one.row.index for one in each.neighbours} for each in (first, second)]
    return voters[0] == voters[1] and _ordering(first) == _ordering(second)


def _ordering(working: Working) -> Hashable:
    """Equal for two ways of measuring that put the rows in the same order for any query."""
    metric = working.method.metric
    varying = [
        (feature, scale)
        for feature, scale in zip(working.dataset.features, working.scaling, strict=True)
        if width_of(feature)
    ]
    # Stretching every feature alike changes the distances but not their order.
    stretches = [scale.stretch_squared for _, scale in varying]
    proportions = tuple(stretch / max(stretches) for stretch in stretches)
    if metric.geometry not in BY_DIFFERENCES:
        return metric, proportions, tuple(scale.centre for _, scale in varying)
    only_compares = metric.geometry is Geometry.MISMATCHES
    same_or_not = all(_differs_by_0_or_1(feature) for feature, _ in varying)
    if len(varying) < 2 and (same_or_not or not only_compares):
        return "the one difference"
    takes_largest = metric.geometry is Geometry.LARGEST
    if same_or_not and set(proportions) == {1}:
        return takes_largest  # Any power of 0 or 1 is itself.
    return takes_largest, only_compares, metric.exponent, proportions


def _differs_by_0_or_1(feature: Column) -> bool:
    return isinstance(feature, TextColumn) or (feature.most_places == 0 and width_of(feature) == 1)
