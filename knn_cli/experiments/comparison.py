"""What would change the answer: the same query, with one choice changed at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.experiments.evidence import is_evidence
from knn_cli.frozen import frozen
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.refusals import check_method
from knn_cli.scales import SCALES
from knn_cli.search.job import Progress
from knn_cli.search.single import answer
from knn_cli.weightings import WEIGHTINGS, Gaussian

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
        earlier = [variant.working for variant in variants if variant.counts]
        variants.append(Variant(setting, working, is_evidence(working, base, earlier)))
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
