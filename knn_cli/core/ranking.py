"""Step 3, sort: the rows, nearest first."""

from collections.abc import Iterable
from itertools import groupby, takewhile

from knn_cli.core.dataset import Row
from knn_cli.frozen import frozen
from knn_cli.metrics.metric import Measurement


@frozen
class Ranked:
    rank: int
    row: Row
    measurement: Measurement


Ranking = tuple[Ranked, ...]


def rank(measured: Iterable[tuple[Row, Measurement]]) -> Ranking:
    """Equally distant rows share a rank (1, 2, 2, 4) and stay in file order."""
    ranking: list[Ranked] = []
    for row, measurement in sorted(measured, key=lambda pair: pair[1].key):
        tied = bool(ranking) and ranking[-1].measurement.key == measurement.key
        ranking.append(Ranked(ranking[-1].rank if tied else len(ranking) + 1, row, measurement))
    return tuple(ranking)


def nearest_groups(ranking: Ranking, k: int) -> list[Ranking]:
    """The groups of equally distant rows that reach into the first k places."""
    near = takewhile(lambda ranked: ranked.rank <= k, ranking)
    return [tuple(group) for _, group in groupby(near, key=lambda ranked: ranked.rank)]
