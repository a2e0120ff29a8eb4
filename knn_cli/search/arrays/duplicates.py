"""Equal rows and equal queries are measured once. A survey can be almost all repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import target_of
from knn_cli.core.method import Ties
from knn_cli.search.arrays.columns import (
    Array,
    cells,
    fingerprints,
    places_in_runs,
    run_starts,
    whole,
)
from knn_cli.search.job import Job

NO_ENTRY = -1


class Entries(NamedTuple):
    """Each entry is one of `rows` that stands for `counts` equal rows, with their joint ballot."""

    rows: Array
    counts: Array
    boxes: Array
    amounts: Array


class Queries(NamedTuple):
    """The different queries, and which of them each query of the job is the `same_as`.

    A held-out row has to take its `own_amounts` back out of its `own_entries`.
    """

    distinct: Array
    same_as: Array
    own_entries: Array
    own_amounts: Array


def collapse(job: Job) -> tuple[Entries, Queries]:
    target = target_of(job.dataset)
    if isinstance(target, NumberColumn):
        boxes, amounts = np.zeros(len(target), int), whole(target.steps, room=len(target))
    else:
        boxes, amounts = cells(target), np.ones(len(target), int)
    features = [cells(feature) for feature in job.dataset.features]
    if job.method.ties is Ties.FIRST:
        # One more than k shows that there is a tie, and another may be held out.
        rows, entry_of = _earliest(features, job.k + 2)
    else:
        rows, entry_of = distinct([*features, boxes])
    kept = entry_of != NO_ENTRY
    joint = np.zeros(len(rows), amounts.dtype)
    np.add.at(joint, entry_of[kept], amounts[kept])
    entries = Entries(rows, np.bincount(entry_of[kept]), boxes[rows], joint)

    if not job.leave_one_out:
        entry_of, amounts = np.full(len(job), NO_ENTRY), np.zeros(len(job), int)
    asked, same_as = distinct([*map(cells, job.queries), entry_of, amounts])
    return entries, Queries(asked, same_as, entry_of[asked], amounts[asked])


def distinct(columns: Sequence[Array]) -> tuple[Array, Array]:
    """The first row of each kind, in file order, and the kind of every row."""
    prints = fingerprints(columns)
    rows = np.arange(len(prints))
    if run_starts(np.sort(prints)).all():
        return rows, rows
    order = np.argsort(prints)
    # The cells have the last word, so rows that only share a fingerprint stay apart.
    starts = np.logical_or.reduce([run_starts(column[order]) for column in columns])
    first_of = np.empty_like(rows)
    first_of[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[starts.cumsum() - 1]
    is_first = first_of == rows
    return rows[is_first], (is_first.cumsum() - 1)[first_of]


def _earliest(columns: Sequence[Array], most: int) -> tuple[Array, Array]:
    """The first `most` rows at each point, and every row's place among those."""
    _, points = distinct(columns)
    order = np.argsort(points, kind="stable")
    kept = np.zeros(len(order), bool)
    kept[order] = places_in_runs(run_starts(points[order])) < most
    return np.flatnonzero(kept), np.where(kept, kept.cumsum() - 1, NO_ENTRY)
