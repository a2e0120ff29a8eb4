"""The units trap: one unscaled feature can drown out all the others."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import Working
from knn_cli.metrics.metric import Measurement

DOMINANT = Fraction(9, 10)


@dataclass(frozen=True)
class Shares:
    """How much of the distances each feature supplies, over `rows` measured rows."""

    of_feature: tuple[Fraction, ...]
    rows: int

    @property
    def largest(self) -> int:
        return self.of_feature.index(max(self.of_feature))


@dataclass(frozen=True)
class UnitsCheck:
    shares: Shares
    scaled: Working


def units_matter(dataset: Dataset, method: Method) -> bool:
    return len(dataset.features) > 1 and not method.is_scaled and method.metric.is_length


def dominance(dataset: Dataset, measured: Iterable[Measurement]) -> Shares | None:
    """Each feature's share, if a number feature supplies over 90% of the distances."""
    rows = [measurement.terms for measurement in measured]
    totals = [sum(column, Fraction(0)) for column in zip(*rows, strict=True)]
    if not (whole := sum(totals)):
        return None
    shares = Shares(tuple(total / whole for total in totals), len(rows))
    has_units = isinstance(dataset.features[shares.largest], NumberColumn)
    return shares if has_units and max(shares.of_feature) > DOMINANT else None
