"""A job as arrays: its rows and queries, the scaling of each fold, and which rows are repeats."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from knn_cli.columns import Column, NumberColumn, TextColumn
from knn_cli.core.dataset import target_of
from knn_cli.core.method import Ties
from knn_cli.frozen import frozen_by_identity
from knn_cli.metrics.geometry import Geometry
from knn_cli.scales import FeatureScale, MinMax, SampleZScore, ZScore
from knn_cli.search.job import Folds, Job

# A NumPy array. Its own type hints give up on most arithmetic, so they would only add noise.
Array: TypeAlias = Any
# Whole numbers below these can be subtracted exactly, in float64 and in float32.
LARGEST_EXACT, LARGEST_CODE = 2.0**52, 2**23
# So few different folds are all fitted by the core, which shows when two features scale alike.
FEW_FITS = 12
# Floats would lose digits in adding up a larger fold.
LARGEST_FLOAT_FOLD = 100


@frozen_by_identity
class Points:
    """Every array has a line for each feature that has any weight, with the `numbers` first.

    `rows` and `queries` are counted in whole steps, so that subtracting is exact: 5.1 is 51 steps,
    and the `unit` is 10. The other features hold codes, which are only compared. A gap is NaN.

    `stretch`, `centre` and `groups` have a column for each different scaling. A value is scaled to
    (steps - centre) × stretch, and features are in one group only if they are scaled just alike.
    """

    places: list[int]
    numbers: int
    units: list[int]
    weights: list[Fraction]
    rows: Array
    queries: Array
    has_gaps: bool
    # The size of each feature's largest value.
    reach: Array
    stretch: Array
    centre: Array
    groups: Array
    scaling_of: Array

    def own(self, by_scaling: Array, queries: Array) -> Array:
        """Each query's column, or the one column that serves them all."""
        if by_scaling.shape[1] == 1:
            return by_scaling
        return by_scaling.take(self.scaling_of[queries], axis=1)

    def cells(self, table: Array, columns: Sequence[Column], chosen: Array) -> list[Array]:
        """Arrays that are all equal for two of the chosen rows or queries only if those are."""
        rounded = np.flatnonzero(self.reach >= LARGEST_EXACT)
        digits = [whole(_digits(columns[self.places[line]]))[chosen] for line in rounded]
        return [*table[:, chosen], *digits]


def points_of(job: Job) -> Points:
    features, only_compares = (
        job.dataset.features,
        job.method.metric.geometry is Geometry.MISMATCHES,
    )
    is_coded = [only_compares or isinstance(feature, TextColumn) for feature in features]
    places = [place for place, scale in enumerate(job.scaling) if scale.weight]
    places.sort(key=is_coded.__getitem__)
    rows, queries = np.empty((len(places), len(job.dataset))), np.empty((len(places), len(job)))
    units, has_gaps = [], False
    for line, place in enumerate(places):
        pair = features[place], job.queries[place]
        decimals = max(getattr(column, "most_places", 0) for column in pair)
        if is_coded[place]:
            rows[line], queries[line] = _codes(*pair, decimals)
        for table, column in zip((rows, queries), pair, strict=True):
            if not is_coded[place]:
                np.multiply(_digits(column), _tens(column, decimals), table[line], casting="unsafe")
            if column.filled is not None:
                table[line, ~np.asarray(column.filled, bool)] = np.nan
                has_gaps = True
        units.append(1 if is_coded[place] else 10**decimals)
    ends = [
        end.reduce(table, 1, initial=0) for end in (np.fmin, np.fmax) for table in (rows, queries)
    ]
    return Points(
        places,
        sum(not is_coded[place] for place in places),
        units,
        [job.scaling[place].weight for place in places],
        rows,
        queries,
        has_gaps,
        np.abs(ends).max(axis=0),
        *_scalings(job, places, units),
    )


def _digits(column: Column) -> Array:
    digits = column.codes if isinstance(column, TextColumn) else column.digits
    return digits if isinstance(digits, np.ndarray) else whole(digits)


def _tens(column: Column, decimals: int, kind: type = float) -> Array:
    """What turns each row's digits into steps. One number may serve them all."""
    places = np.asarray(column.places if isinstance(column, NumberColumn) else [0])
    if places.min() == places.max():
        places = places[:1]
    return np.array([10**zeros for zeros in range(decimals, -1, -1)], kind)[places]


def exact_steps(column: Column, decimals: int, room: int = 1) -> Array:
    digits = whole(_digits(column), room * 10**decimals)
    return digits * _tens(column, decimals, digits.dtype)


def _codes(rows: Column, queries: Column, decimals: int) -> Sequence[Array]:
    """Small numbers that are equal just when the values are."""
    if isinstance(rows, TextColumn):
        if not isinstance(queries, TextColumn):
            # A column of nothing but gaps doesn't know what kind it is.
            return rows.codes, -1
        code_of = {label: code for code, label in enumerate(rows.labels)}
        recoded = np.array([*(code_of.get(label, -1) for label in queries.labels), -1])
        return rows.codes, recoded[_digits(queries)]
    steps = np.concatenate([exact_steps(rows, decimals), exact_steps(queries, decimals)])
    if np.abs(steps).max() >= LARGEST_CODE:
        _, steps = np.unique(steps, return_inverse=True)
    return np.split(steps, [len(rows)])


def _scalings(job: Job, places: list[int], units: list[int]) -> tuple[Array, Array, Array, Array]:
    """The last four fields of `Points`."""
    folds = job.folds if job.folds and job.folds.refitted else None
    fold_of = np.array(folds.of_row) if folds else np.zeros(len(job), int)
    numbers: dict[Hashable, int] = {}

    def figures(scale: FeatureScale, unit: int) -> tuple[float, float, int]:
        """The stretch, the centre, and a number that only the same scale has."""
        number = numbers.setdefault((scale, unit), len(numbers))
        return float(scale.stretch / unit), float(scale.centre * unit), number

    fits: Array = np.empty((3, len(places), folds.count if folds else 1))
    for line, (place, unit) in enumerate(zip(places, units, strict=True)):
        fits[:, line].T[:] = figures(job.scaling[place], unit)
        if not folds or place not in folds.refitted or not folds.refitted[place].summary.rows:
            continue
        feature = folds.refitted[place]
        steps = exact_steps(feature, feature.most_places)
        filled = np.ones(len(steps), bool) if feature.filled is None else np.asarray(feature.filled)
        # Folds that hide the same value need only one fit between them.
        kinds = distinct([steps, filled])[1] if folds.leaves_one_out else np.arange(folds.count)
        left, scale = np.arange(folds.count), type(job.method.scale_of(feature))
        if scale is MinMax:
            ends = feature.summary.lowest[0], feature.summary.highest[0]
            holders = [fold_of[(steps == end) & filled] for end in ends]
            left = np.array([own[0] for own in holders if own.min() == own.max()], int)
        elif scale in (ZScore, SampleZScore) and kinds.max() >= FEW_FITS:
            left = _refit_z_scores(folds, place, steps, filled, fold_of, unit, fits[:, line])
            fits[2, line] = -1 - (kinds * len(places) + line)
        _, firsts, kind_of = np.unique(kinds[left], return_index=True, return_inverse=True)
        exact = [figures(folds.fit(place, fold), unit) for fold in left[firsts].tolist()]
        fits[:, line, left] = np.reshape(exact, (-1, 3))[kind_of].T
    different, scaling_of = distinct(fits[2])
    stretch, centre, scales = fits.take(different, axis=2)
    # Within each scaling, the groups are numbered from 0.
    order, groups = scales.argsort(axis=0), np.empty(scales.shape, int)
    starts = run_starts(np.take_along_axis(scales, order, axis=0))
    np.put_along_axis(groups, order, starts.cumsum(axis=0) - 1, axis=0)
    return stretch, centre, groups, scaling_of[fold_of]


def _refit_z_scores(
    folds: Folds, place: int, steps: Array, filled: Array, fold_of: Array, unit: int, fits: Array
) -> Array:
    """Takes each fold out of the mean and the variance. Returns those that floats can't do."""
    feature, (stretch, centre, _) = folds.refitted[place], fits
    summary, spared = feature.summary, getattr(folds.method.scale_of(feature), "spared", 0)
    mean, finer = summary.mean * summary.unit, unit / summary.unit
    deviations = (steps - round(mean)).astype(float) - float(mean - round(mean))
    scores = deviations * (stretch[0] * finer) * filled
    hidden, total, squares = (np.bincount(fold_of, part) for part in (filled, scores, scores**2))
    rows = summary.rows - hidden
    scatter = summary.rows - spared - squares - total**2 / rows
    centre -= total / rows / stretch
    stretch *= np.sqrt((rows - spared) / scatter)
    is_sure = (scatter > summary.rows / 2) & (hidden <= LARGEST_FLOAT_FOLD) & (stretch > 0)
    return np.flatnonzero(~is_sure)


class Known:
    """The rows that are searched. Each of `rows` stands for `counts` equal rows of its class.

    The other arrays have a place for every row of the table. Rows with one number in `points` are
    equally far from any query. For regression, `sums` add up the merged targets, in steps.
    """

    def __init__(self, job: Job, points: Array) -> None:
        self.points, target, every = points, target_of(job.dataset), np.arange(len(points))
        self.classes = self.targets = np.zeros(len(points), int)
        if isinstance(target, TextColumn):
            self.classes = whole(target.codes)
        else:
            self.targets = exact_steps(target, target.most_places, room=len(target))
        # Leaving one out is a subtraction, so only larger folds keep their rows apart.
        self.leaves_one_out = bool(job.folds and job.folds.leaves_one_out)
        self.folds = np.array(job.folds.of_row) if job.folds and not self.leaves_one_out else None
        apart = [points] if self.folds is None else [points, self.folds]
        if job.method.ties is Ties.FIRST:
            # Of equal rows only the first k can vote. One more shows a tie, and one may be hidden.
            _, kinds = distinct(apart)
            order = kinds.argsort(kind="stable")
            turns = every - at_run_start(every, run_starts(kinds[order]))
            self.rows = kept = np.sort(order[turns < job.k + 2])
            self.merged_into = np.full(len(points), -1)
            self.merged_into[kept] = kept
        else:
            self.rows, kinds = distinct([*apart, self.classes])
            self.merged_into, kept = self.rows[kinds], every
        self.counts = np.bincount(self.merged_into[kept], minlength=len(points))
        self.sums = np.zeros_like(self.targets)
        np.add.at(self.sums, self.merged_into[kept], self.targets[kept])
        self.adds_exactly = np.abs(self.targets).sum() < LARGEST_EXACT

    def seen_by(self, queries: Array, rows: Array) -> tuple[Array, Array]:
        """For each pair, the count and the sum that are left once the query's fold is hidden."""
        counts, sums = self.counts[rows], self.sums[rows]
        if self.leaves_one_out:
            own = np.flatnonzero(self.merged_into[queries] == rows)
            counts[own] -= 1
            sums[own] -= self.targets[queries[own]]
        elif self.folds is not None:
            counts[self.folds[queries] == self.folds[rows]] = 0
        return counts, sums


def whole(values: Sequence[int] | Array, room: int = 1) -> Array:
    """The values as an array, of Python's integers if `room` times them would overflow."""
    try:
        array = values if isinstance(values, np.ndarray) else np.array(values, np.int64)
    except OverflowError:
        array = np.array(values, object)
    if array.dtype == object:
        return array
    largest = max(-int(array.min(initial=0)), int(array.max(initial=1)))
    return array.astype(np.int64 if largest * room < 2**62 else object, copy=False)


def distinct(columns: Sequence[Array] | Array) -> tuple[Array, Array]:
    """The first row of each kind, in file order, and the kind of every row."""
    # Floats are compared by their bits, so that one gap equals another.
    columns = [part.view(np.int64) if part.dtype == float else part for part in columns]
    prints = _fingerprints(columns)
    rows = np.arange(len(prints))
    if run_starts(np.sort(prints)).all():
        return rows, rows
    order = np.argsort(prints)
    # The cells have the last word, so rows that only share a fingerprint stay apart.
    starts = np.logical_or.reduce([run_starts(column[order]) for column in columns])
    first_of = np.empty_like(rows)
    first_of[order] = over_run(np.minimum, order, starts)
    is_first = first_of == rows
    return rows[is_first], (is_first.cumsum() - 1)[first_of]


def _fingerprints(columns: Sequence[Array]) -> Array:
    """A number for each row. Equal rows get the same one, and others almost never do."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        if column.dtype == object:
            column = np.fromiter(map(hash, column), np.int64, len(column))
        mixed += column.astype(np.int64, copy=False).view(np.uint64)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed


def run_starts(values: Array) -> Array:
    """True wherever a run of equal values begins."""
    starts = np.ones(values.shape, bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def at_run_start(values: Array, starts: Array) -> Array:
    """For each place, the value where its run begins."""
    firsts = np.flatnonzero(starts)
    return values[firsts].repeat(np.diff(firsts, append=len(values)))


def over_run(gather: np.ufunc, values: Array, starts: Array) -> Array:
    """For each place, the values of its whole run gathered into one, as by `np.maximum`."""
    firsts = np.flatnonzero(starts)
    return gather.reduceat(values, firsts).repeat(np.diff(firsts, append=len(values)))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
