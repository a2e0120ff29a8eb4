"""Equal rows and equal queries are measured once. A survey can be almost all repeats."""

from functools import reduce

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import target_of
from knn_cli.metrics.geometry import Geometry
from knn_cli.search.arrays.integers import (
    Array,
    Decimals,
    cells_of,
    distinct,
    places_in_runs,
    run_starts,
    whole,
)
from knn_cli.search.job import Job

# In place of the pile of an entry whose rows are in more than one.
SEVERAL_PILES = -1


class Entries:
    """Each entry is one of `rows` that stands for `counts` equal rows, with their joint ballot.

    `queries` are the different queries, and each of the job's is the `same_as` one of those.
    """

    def __init__(self, job: Job) -> None:
        target = target_of(job.dataset)
        if isinstance(target, NumberColumn):
            steps = Decimals.of(target, None, target.most_places).exactly()
            boxes, amounts = np.zeros(len(target), int), whole(steps, room=len(target))
        else:
            boxes, amounts = whole(target.codes), np.ones(len(target), int)
        points = _points(job)
        self.pile_of = np.array(job.piles.of_row) if job.piles else None
        kept = np.arange(len(target))
        if job.heeds_order:
            self.rows = kept = self._earliest(job, distinct(points)[1])
            entry_of = np.arange(len(kept))
        else:
            self.rows, entry_of = distinct([*points, boxes])
        self.boxes = boxes[self.rows]
        self.counts, self.amounts = np.bincount(entry_of), _sums(entry_of, amounts[kept])
        if job.piles is None:
            asked = [part for one in job.dimensions for part in cells_of(one.queries)]
        else:
            self._note_piles(kept, entry_of, amounts[kept])
            # Two rows that are held out alone get one answer, if what each takes away is alike.
            taken = np.full(len(target), -1)
            taken[kept] = entry_of
            asked = [*points, *([taken, amounts] if job.piles.largest == 1 else [self.pile_of])]
        self.queries, self.same_as = distinct(asked)

    def _earliest(self, job: Job, point_of: Array) -> Array:
        """Of equal rows only the first k can vote, and one more shows that there is a tie."""
        if job.piles is None:
            return np.flatnonzero(_turns(point_of) <= job.k)
        in_pile = _turns(point_of * job.piles.count + self.pile_of)
        return np.flatnonzero((_turns(point_of) <= job.k + job.piles.largest) & (in_pile <= job.k))

    def _note_piles(self, rows: Array, entry_of: Array, amounts: Array) -> None:
        """What each pile takes away from each entry, and the pile that would take it all."""
        own = np.asarray(self.pile_of)[rows]
        self.keys, part_of = np.unique(own * len(self.rows) + entry_of, return_inverse=True)
        self.hidden_counts, self.hidden_amounts = np.bincount(part_of), _sums(part_of, amounts)
        self.only_pile = np.asarray(self.pile_of)[self.rows]
        self.only_pile[entry_of[own != self.only_pile[entry_of]]] = SEVERAL_PILES

    def ballots(self, queries: Array, entries: Array) -> tuple[Array, Array]:
        """The rows and the amount that each entry brings to each of the job's queries."""
        counts, amounts = self.counts[entries], self.amounts[entries]
        if self.pile_of is not None:
            own, theirs = self.pile_of[queries], self.only_pile[entries]
            maybe = np.flatnonzero((theirs == own) | (theirs == SEVERAL_PILES))
            keys = own[maybe] * len(self.rows) + entries[maybe]
            parts = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
            found = self.keys[parts] == keys
            counts[maybe[found]] -= self.hidden_counts[parts[found]]
            amounts[maybe[found]] -= self.hidden_amounts[parts[found]]
        return counts, amounts

    def in_piles(self, piles: Array, entries: Array) -> Array:
        """For each of these piles, whether it has a row of each entry. Entries are in order."""
        piles, line_of = np.unique(piles, return_inverse=True)
        starts, stops = (self.keys.searchsorted(one * len(self.rows)) for one in (piles, piles + 1))
        lines = np.arange(len(piles)).repeat(stops - starts)
        held = self.keys[starts[lines] + places_in_runs(run_starts(lines))] % len(self.rows)
        places = entries.searchsorted(held).clip(max=len(entries) - 1)
        found, table = entries[places] == held, np.zeros((len(piles), len(entries)), bool)
        table[lines[found], places[found]] = True
        return table[line_of]


def _points(job: Job) -> list[Array]:
    """Columns that are equal in two rows only if every query is equally far from both."""
    is_angle = job.geometry in (Geometry.ANGLE, Geometry.CENTRED_ANGLE)
    if is_angle and not job.method.is_scaled and not job.has_gaps:
        # Parallel rows have one direction, which is each of them in its lowest terms.
        decimals = max(one.decimals for one in job.dimensions)
        columns = [Decimals.of(one.rows, None, decimals) for one in job.dimensions]
        if _has_parallels(job, [column.sample(256) for column in columns]):
            return _lowest_terms(job, columns)
    return [part for one in job.dimensions for part in cells_of(one.rows)]


def _has_parallels(job: Job, sample: list[Decimals]) -> bool:
    kinds, _ = distinct(_lowest_terms(job, sample))
    return len(kinds) < len(sample[0].digits)


def _lowest_terms(job: Job, columns: list[Decimals]) -> list[Array]:
    steps = [column.exactly() for column in columns]
    if job.geometry is Geometry.CENTRED_ANGLE:
        steps = [column - steps[0] for column in steps]
    common = np.maximum(reduce(np.gcd, steps), 1)
    return [column // common for column in steps]


def _sums(groups: Array, amounts: Array) -> Array:
    sums = np.zeros(groups.max() + 1, amounts.dtype)
    np.add.at(sums, groups, amounts)
    return sums


def _turns(kinds: Array) -> Array:
    """For each row, how many of its kind come before it."""
    order, turns = np.argsort(kinds, kind="stable"), np.empty_like(kinds)
    turns[order] = places_in_runs(run_starts(kinds[order]))
    return turns
