"""What would change the answer: the same query, with one choice changed at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import CHOICES, Method, Metric, Scale, Weights
from knn_cli.core.metrics import NoDirectionError, has_directions
from knn_cli.core.working import Working

# Whole numbers within this span may be codes or ratings. Others are measurements.
WIDEST_CODES = 10


@dataclass(frozen=True)
class Variant:
    """There is no working where this choice makes no sense for the table."""

    setting: str
    choice: Scale | Metric | Weights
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
    if replace(method, weights=base.method.weights) == base.method:
        return base.revote(method)
    if method.metric is not base.method.metric and not _suits(base.dataset, method.metric):
        return None
    try:
        return solve(method)
    except NoDirectionError:
        return None


def _suits(dataset: Dataset, metric: Metric) -> bool:
    if metric is Metric.HAMMING:
        # Measurements are hardly ever exactly equal, so every row would tie.
        numbers = [one for one in dataset.features if isinstance(one, NumberColumn)]
        return all(
            one.most_places == 0 and one.range[1] - one.range[0] <= WIDEST_CODES for one in numbers
        )
    return metric is not Metric.COSINE or has_directions(dataset)
