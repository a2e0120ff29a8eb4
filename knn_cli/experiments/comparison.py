"""What would change the answer: the same query, with one choice changed at a time."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from knn_cli.columns import Column, TextColumn
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.experiments.units import width_of
from knn_cli.frozen import frozen
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.refusals import check_method
from knn_cli.scales import SCALES
from knn_cli.search.job import Progress
from knn_cli.search.single import answer, expect_answers
from knn_cli.weightings import UNIFORM, WEIGHTINGS, Gaussian

BY_DIFFERENCES = (Geometry.POWERS, Geometry.MEAN, Geometry.LARGEST, Geometry.MISMATCHES)


def _bound_to_agree(first: Working, second: Working) -> bool:
    """Whether two workings give one answer, and their methods left them no way to differ."""
    # Roots are rounded, far below a float's last digit.
    answers = (each.decision.prediction for each in (first, second))
    if len({float(said) if isinstance(said, Fraction) else said for said in answers}) > 1:
        return False
    ours, theirs = first.method, second.method
    if ours == theirs:
        return True
    if replace(ours, k=theirs.k) == theirs:
        fewer, more = sorted(len(each.neighbours) for each in (first, second))
        # A second neighbour can at most tie with the first, and the nearer one wins a tie.
        is_second = (fewer, more) == (1, 2) and bool(first.dataset.classes)
        is_shared = first.has_shared_places or second.has_shared_places
        return is_second or (fewer == more and not is_shared)
    if replace(ours, weights=theirs.weights) == theirs:
        near = max(first.neighbours, second.neighbours, key=len)
        ranks, targets = {voter.rank for voter in near}, {voter.row.target for voter in near}
        return len(ranks) == 1 or len(targets) == 1
    if (ours.k, ours.weights) != (theirs.k, theirs.weights):
        return False
    if ours.k == len(first.dataset) and ours.weights == UNIFORM and not first.decision.vote_tie:
        return True  # Every row has an equal vote, so it doesn't matter which are near.
    voters = [{voter.row.index for voter in each.neighbours} for each in (first, second)]
    return voters[0] == voters[1] and _ordering(first) == _ordering(second)


def _ordering(working: Working) -> Hashable:
    """Equal for two ways of measuring that put the rows in the same order for any query."""
    metric = working.method.metric
    scales = zip(working.dataset.features, working.scaling, strict=True)
    varying = {feature: scale for feature, scale in scales if width_of(feature)}
    # Stretching every feature alike changes the distances but not their order.
    stretches = [scale.stretch_squared for scale in varying.values()]
    largest = max(stretches, default=1)
    proportions = tuple(stretch / largest for stretch in stretches)
    if metric.geometry not in BY_DIFFERENCES:
        return metric, proportions, tuple(scale.centre for scale in varying.values())
    only_compares = metric.geometry is Geometry.MISMATCHES
    same_or_not = all(map(_differs_by_0_or_1, varying))
    if len(varying) < 2 and (same_or_not or not only_compares):
        return "the one difference"
    takes_largest = metric.geometry is Geometry.LARGEST
    if same_or_not and set(proportions) == {1}:
        return takes_largest  # Any power of 0 or 1 is itself.
    return takes_largest, only_compares, metric.exponent, proportions


def _differs_by_0_or_1(feature: Column) -> bool:
    return isinstance(feature, TextColumn) or (feature.most_places == 0 and width_of(feature) == 1)


# Beyond this many bandwidths, a Gaussian weight is about 1% of a vote or less.
GAUSSIAN_REACH = 3

Posed = tuple[Dataset, Point]


@frozen
class Variant:
    """It `counts` unless it is the base, or was bound to agree with the base or another variant."""

    setting: str
    working: Working
    counts: bool

    @property
    def choice(self) -> object:
        return getattr(self.working.method, self.setting)


@frozen
class Comparison:
    base: Working
    variants: Sequence[Variant]

    def of(self, setting: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.setting == setting]

    def changes(self, variant: Variant) -> bool:
        return variant.working.decision.prediction != self.base.decision.prediction

    def is_base(self, variant: Variant) -> bool:
        return variant.working.method == self.base.method


def vary(
    dataset: Dataset,
    query: Point,
    method: Method,
    ks: Sequence[int],
    as_flags: Posed | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """`method.k` is one of `ks`. `as_flags` is the question with yes and no read as 1 and 0."""
    expect_answers(dataset, len(SCALES) + len(METRICS))
    base = answer(dataset, query, replace(method, k=max(ks))).revote(method)
    tried = [("k", base.revote(replace(method, k=k))) for k in ks]
    ways = [*_ways_to_measure(method, (dataset, query), as_flags)]
    for done, (setting, posed, other) in enumerate(ways, start=1):
        if working := _remeasured(base, posed, other):
            tried.append((setting, working))
        if progress:
            progress(done, len(ways))
    tried += [("weights", base.revote(other)) for other in _weightings(base)]

    variants: list[Variant] = []
    for setting, working in tried:
        earlier = [base, *(variant.working for variant in variants if variant.counts)]
        is_foregone = any(_bound_to_agree(other, working) for other in earlier)
        variants.append(Variant(setting, working, len(dataset.classes) != 1 and not is_foregone))
    return Comparison(base, variants)


def _ways_to_measure(
    method: Method, posed: Posed, as_flags: Posed | None
) -> Iterator[tuple[str, Posed, Method]]:
    for scale in SCALES.values():
        yield "scale", posed, replace(method, scale=scale)
    for name, metric in METRICS.items():
        dataset, query = as_flags if as_flags and metric.diet is Diet.YES_OR_NO else posed
        if name == method.metric.name:
            yield "metric", posed, method
        elif method.metric.diet is not Diet.DISTANCES and not metric.misfit(dataset):
            yield "metric", (dataset, query), replace(method, metric=metric)


def _weightings(base: Working) -> Iterator[Method]:
    method = base.method
    # A bandwidth is in the units of the distances, so the usual one fits only some tables.
    is_near = base.neighbours[-1].measurement.distance <= GAUSSIAN_REACH
    for name, weights in WEIGHTINGS.items():
        if name == method.weights.name:
            yield method
        elif not weights.refusal(method.metric) and (is_near or not isinstance(weights, Gaussian)):
            yield replace(method, weights=weights)


def _remeasured(base: Working, posed: Posed, method: Method) -> Working | None:
    """None if the method doesn't suit the table or the query, or can't tell any two rows apart."""
    if method == base.method:
        return base
    dataset, query = posed
    try:
        check_method(dataset, method)
        working = answer(dataset, query, method)
    except InputError:
        return None
    all_tie = len(working.ranking) == len(dataset) > 1 and working.ranking[-1].rank == 1
    return None if all_tie else working
