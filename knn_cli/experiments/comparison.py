"""What would change the answer: the same query, with one choice changed at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.errors import InputError
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.metric import Metric
from knn_cli.metrics.refusals import check_method
from knn_cli.scales import SCALES, Scale
from knn_cli.weightings import WEIGHTINGS, Weighting

# The settings of a Method that are worth trying one after another.
CHOICES: dict[str, Sequence[Any]] = {
    "scale": [*SCALES.values()],
    "metric": [*METRICS.values()],
    "weights": [*WEIGHTINGS.values()],
}


@dataclass(frozen=True)
class Variant:
    """There is no working where this choice makes no sense for the table."""

    setting: str
    choice: Scale | Metric | Weighting
    working: Working | None


@dataclass(frozen=True)
class Comparison:
    base: Working
    by_k: tuple[Working, ...]
    variants: tuple[Variant, ...]

    def changes(self, working: Working) -> bool:
        return working.decision.prediction != self.base.decision.prediction

    @property
    def others(self) -> list[Working]:
        """Every working but the base."""
        workings = [*self.by_k, *(variant.working for variant in self.variants)]
        return [one for one in workings if one and one.method != self.base.method]


def compare(solve: Callable[[Method], Working], method: Method, ks: Sequence[int]) -> Comparison:
    """`method.k` is one of `ks`."""
    widest = solve(replace(method, k=max(ks)))
    by_k = tuple(widest.revote(replace(method, k=k)) for k in ks)
    base = by_k[ks.index(method.k)]
    return Comparison(base, by_k, tuple(_variants(solve, base)))


def _variants(solve: Callable[[Method], Working], base: Working) -> Iterator[Variant]:
    for setting, choices in CHOICES.items():
        for choice in choices:
            yield Variant(
                setting, choice, _solved(solve, base, replace(base.method, **{setting: choice}))
            )


def _solved(solve: Callable[[Method], Working], base: Working, method: Method) -> Working | None:
    if method.metric != base.method.metric and method.metric.misfit(base.dataset):
        return None
    try:
        check_method(base.dataset, method)
        if replace(method, weights=base.method.weights) == base.method:
            return base.revote(method)
        return solve(method)
    except InputError:
        return None
