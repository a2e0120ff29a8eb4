"""The ruler for each geometry, with the two that are too simple for files of their own."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from operator import ne

from knn_cli.columns import as_list
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import Scaling
from knn_cli.search.job import Job
from knn_cli.search.protractor import Protractor
from knn_cli.search.ruler import SPARE_BITS, CoreRuler, KeyRuler, Keys, Ruler
from knn_cli.search.term_ruler import TermRuler


class OverlapRuler(KeyRuler):
    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        one = len(self.job.dimensions) ** 2 << SPARE_BITS
        if not (asked := self.asked(query)):
            return [None] * len(rows), one
        ours = [own for _, _, own in asked]
        vectors = zip(*(dimension.of_rows(rows) for _, dimension, _ in asked), strict=True)
        filled = zip(*(dimension.filled(rows) for _, dimension, _ in asked), strict=True)
        keys: list[int | None] = []
        for theirs, has in zip(vectors, filled, strict=True):
            differing = sum(compress(map(ne, ours, theirs), has))
            either = differing + sum(map(bool, compress(theirs, ours)))
            keys.append(one * differing // max(either, 1) if any(has) else None)
        return keys, one


class ListRuler(KeyRuler):
    """The distances are in the table, so there is only the right cell to find."""

    @cached_property
    def one(self) -> int:
        return max(dimension.unit for dimension in self.job.dimensions)

    @cached_property
    def query_gaps(self) -> dict[int, int]:
        return _first_gaps([dimension.queries.filled for dimension in self.job.dimensions])

    @cached_property
    def row_gaps(self) -> dict[int, int]:
        return _first_gaps([dimension.rows.filled for dimension in self.job.dimensions])

    def keys(self, query: int, rows: Sequence[int]) -> Keys:
        dimensions = self.job.dimensions
        if query in self.query_gaps:
            dimension = dimensions[self.query_gaps[query]]
            return dimension.of_rows(rows), dimension.unit
        own = [value * (self.one // dimension.unit) for _, dimension, value in self.asked(query)]
        return [own[self.row_gaps[row]] if row in self.row_gaps else None for row in rows], self.one


def _first_gaps(columns: Sequence[Sequence[bool] | None]) -> dict[int, int]:
    """For each point that has a gap, the place of the first column that has it."""
    gaps: dict[int, int] = {}
    for place, filled in enumerate(columns):
        flags, point = [] if filled is None else as_list(filled), -1
        for _ in range(flags.count(False)):
            point = flags.index(False, point + 1)
            gaps.setdefault(point, place)
    return gaps


RULERS: dict[Geometry | None, Callable[[Job, Scaling], Ruler]] = {
    Geometry.POWERS: TermRuler,
    Geometry.MEAN: TermRuler,
    Geometry.LARGEST: TermRuler,
    Geometry.MISMATCHES: TermRuler,
    Geometry.ANGLE: Protractor,
    Geometry.CENTRED_ANGLE: Protractor,
    Geometry.OVERLAP: OverlapRuler,
    Geometry.LISTED: ListRuler,
}


def rulers_of(job: Job) -> Callable[[int], Ruler]:
    """Gives the ruler for a query. Queries that are scaled alike share one."""

    @lru_cache(maxsize=512)
    def ruler(query: int) -> Ruler:
        scaling = job.scaling_for(query)
        return (CoreRuler if job.needs_fractions(scaling) else RULERS[job.geometry])(job, scaling)

    piles = job.piles
    if piles is None or not piles.refitted:
        return lambda query: ruler(0)
    return lambda query: ruler(piles.members[piles.of_row[query]][0])
