"""What would change the answer: the same query, with one choice changed at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.experiments.evidence import is_evidence
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.refusals import check_method
from knn_cli.scales import SCALES
from knn_cli.search.single import answer
from knn_cli.weightings import WEIGHTINGS, Gaussian

# OLD
CHOICES: dict[str, Sequence[object]] = {
    "scale": [*SCALES.values()],
    "metric": [*METRICS.values()],
    "weights": [*WEIGHTINGS.values()],
}

# Beyond this many bandwidths, a Gaussian weight is about 1% of a vote or less.
GAUSSIAN_REACH = 3


@dataclass(frozen=True)
class Variant:
    """It `counts` unless it is the base, or was bound to agree with the base or another variant."""

    setting: str
    working: Working
    counts: bool

    @property
    def choice(self) -> object:
        return getattr(self.working.method, self.setting)


@dataclass(frozen=True)
class Comparison:
    base: Working
    variants: Sequence[Variant]

    def of(self, setting: str) -> list[Variant]:
        return [variant for variant in self.variants if variant.setting == setting]

    def changes(self, variant: Variant) -> bool:
        return variant.working.decision.prediction != self.base.decision.prediction

    def is_base(self, variant: Variant) -> bool:
        return variant.working.method == self.base.method


def vary(dataset: Dataset, query: Point, method: Method, ks: Sequence[int]) -> Comparison:
    """`method.k` is one of `ks`."""
    widest = answer(dataset, query, replace(method, k=max(ks)))
    base = widest.revote(method)
    tried = [
        *(("k", base.revote(replace(method, k=k))) for k in ks),
        *_remeasured(base, "scale", _scalings(method)),
        *_remeasured(base, "metric", _metrics(dataset, method)),
        *(("weights", base.revote(other)) for other in _weightings(base)),
    ]
    variants: list[Variant] = []
    for setting, working in tried:
        earlier = [variant.working for variant in variants if variant.counts]
        variants.append(Variant(setting, working, is_evidence(working, base, earlier)))
    return Comparison(base, variants)


def _scalings(method: Method) -> list[Method]:
    return [replace(method, scale=scale) for scale in SCALES.values()]


def _metrics(dataset: Dataset, method: Method) -> Iterator[Method]:
    for name, metric in METRICS.items():
        if name == method.metric.name:
            yield method
        elif method.metric.diet is not Diet.DISTANCES and not metric.misfit(dataset):
            yield replace(method, metric=metric)


def _weightings(base: Working) -> Iterator[Method]:
    method = base.method
    # A bandwidth is in the units of the distances, so the usual one fits only some tables.
    is_near = base.neighbours[-1].measurement.distance <= GAUSSIAN_REACH
    for name, weights in WEIGHTINGS.items():
        if name == method.weights.name:
            yield method
        elif not weights.refusal(method.metric) and (is_near or not isinstance(weights, Gaussian)):
            yield replace(method, weights=weights)


def _remeasured(
    base: Working, setting: str, methods: Iterable[Method]
) -> Iterator[tuple[str, Working]]:
    for method in methods:
        try:
            check_method(base.dataset, method)
            working = base if method == base.method else answer(base.dataset, base.query, method)
        except InputError:
            continue  # It doesn't suit this table, or this query.
        if working is base or not _all_tie(working):
            yield setting, working


def _all_tie(working: Working) -> bool:
    """A way of measuring that can't tell any two rows apart says nothing about the answer."""
    return len(working.ranking) == len(working.dataset) > 1 and working.ranking[-1].rank == 1
