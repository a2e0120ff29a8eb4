"""Tiles turned into candidates. A crowd of equally distant rows is counted, and never listed.

Listing a row costs a hundred times as much as measuring it roughly, and under Hamming or Jaccard
distance most of a table can be equally far from a query.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from knn_cli.search.arrays.duplicates import Entries
from knn_cli.search.arrays.epsilon import LARGEST_EXACT
from knn_cli.search.arrays.integers import Array
from knn_cli.search.arrays.leaves import product
from knn_cli.search.arrays.space import FloatSpace
from knn_cli.search.arrays.tree import Sighting

# A crowd is worth counting if it may be this many rows of a leaf, for each query and each box.
CROWD = 16


class Candidates(NamedTuple):
    """Each is for one query. It is as far as its entry, and puts its rows' amount into a box."""

    queries: Array
    entries: Array
    boxes: Array
    counts: Array
    amounts: Array


class Gatherer:
    """Query i of the space is the job's `asked[i]`."""

    def __init__(self, space: FloatSpace, entries: Entries, asked: Array) -> None:
        self.space, self.entries, self.asked, self.job = space, entries, asked, space.job
        self.boxes = max(len(self.job.dataset.classes), 1)
        largest = max(np.abs(entries.amounts).sum(), len(self.job.dataset))
        self.adds_exactly = largest < LARGEST_EXACT
        self.precision = np.float32 if largest < 2**24 else np.float64

    def gather(self, sightings: Iterable[Sighting], room: float) -> Candidates | None:
        """None if there would be more candidates than there is room for."""
        listed, crowds = [], []
        for sighting in sightings:
            rows, queries, tile, limits, _ = sighting
            is_near = tile <= limits[:, None]
            if self.adds_exactly and np.count_nonzero(is_near) > CROWD * self.boxes * len(queries):
                crowd = self.crowd(sighting, is_near)
                if self.job.heeds_order:
                    # Only the first k can vote, and one more shows that there is a tie.
                    crowd &= crowd.cumsum(axis=1, dtype=np.int32) > self.job.k + 1
                elif crowd.any():
                    crowds.append(self.counted(sighting, crowd))
                    room -= len(crowds[-1].queries)
                is_near ^= crowd
            near = np.flatnonzero(is_near)
            lines = near // len(rows)
            listed.append((queries[lines], rows[near - lines * len(rows)]))
            if (room := room - len(near)) < 0:
                return None
        queries, rows = map(np.concatenate, zip(*listed, strict=True))
        ballots = self.entries.ballots(self.asked[queries], rows)
        found = Candidates(queries, rows, self.entries.boxes[rows], *ballots)
        return (
            Candidates(*map(np.concatenate, zip(found, *crowds, strict=True))) if crowds else found
        )

    def crowd(self, sighting: Sighting, is_near: Array) -> Array:
        """The rows at each query's limit, in a band too narrow to hold two different distances.

        An entry that the query's pile has a part in is left to be listed or, if it has all of
        it, taken out of `is_near`.
        """
        grain = self.space.grain[sighting.queries]
        inner = np.where(grain > 8 * sighting.errors, sighting.limits - grain / 2, np.inf)
        crowd = is_near & (sighting.tile > inner.astype(sighting.tile.dtype)[:, None])
        if self.entries.pile_of is not None:
            own = self.entries.pile_of[self.asked[sighting.queries]]
            is_near &= self.entries.only_pile[sighting.rows] != own[:, None]
            crowd &= ~self.entries.in_piles(own, sighting.rows)
        return crowd

    def counted(self, sighting: Sighting, crowd: Array) -> Candidates:
        entries, rows = self.entries, sighting.rows
        in_box = entries.boxes[rows, None] == np.arange(self.boxes)
        ballots = [
            in_box * part[rows, None].astype(self.precision)
            for part in (entries.counts, entries.amounts)
        ]
        counts, amounts = np.hsplit(
            product(crowd.astype(self.precision), np.hstack(ballots)).astype(int), 2
        )
        lines, boxes = np.nonzero(counts)
        queries, leaders = sighting.queries[lines], rows[crowd.argmax(axis=1)[lines]]
        return Candidates(queries, leaders, boxes, counts[lines, boxes], amounts[lines, boxes])
