"""A job's rows and queries as arrays, and the few tools for arrays that the whole search uses."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from knn_cli.columns import Column, NumberColumn, TextColumn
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
EVERY = slice(None)


class Points:
    """Every array has a line for each feature that has any weight, with the `numbers` first.

    `rows` and `queries` are counted in whole steps, so that subtracting is exact: 5.1 is 51 steps,
    and the unit is 10. The other features hold codes, which are only compared. A gap is NaN.

    `stretch`, `centre` and `groups` have a column for each different scaling. A value is scaled to
    (steps - centre) × stretch, and features are in one group only if they are scaled just alike.
    """

    def __init__(self, job: Job, part: slice = EVERY) -> None:
        features = job.dataset.features
        only_compares = job.method.metric.geometry is Geometry.MISMATCHES
        is_coded = [only_compares or isinstance(feature, TextColumn) for feature in features]
        places = [place for place, scale in enumerate(job.scaling) if scale.weight]
        self.places = sorted(places, key=is_coded.__getitem__)
        self.numbers = sum(not is_coded[place] for place in places)
        self.rows = np.empty((len(places), len(range(len(job.dataset))[part])))
        self.queries = np.empty((len(places), len(job)))
        self.units, self.has_gaps = [1] * len(places), False
        for line, place in enumerate(self.places):
            self._fill(line, features[place], job.queries[place], part)
        tables = self.rows, self.queries
        ends = [end.reduce(table, 1, initial=0) for end in (np.fmin, np.fmax) for table in tables]
        self.largest = np.abs(ends).max(axis=0)
        self._fit_scalings(job)

    def for_queries(self, by_scaling: Array, queries: Array) -> Array:
        """The column for each query's scaling, or the one column that serves them all."""
        if by_scaling.shape[1] == 1:
            return by_scaling
        return by_scaling.take(self.scaling_of[queries], axis=1)

    def pairs(self, queries: Array, rows: Array | slice) -> tuple[Array, Array]:
        """The steps of these queries, and of these rows."""
        x = self.rows[:, rows] if isinstance(rows, slice) else self.rows.take(rows, axis=1)
        return self.queries.take(queries, axis=1), x

    def cells(self, table: Array, columns: Sequence[Column]) -> list[Array]:
        """The rows or the queries, with the digits of any feature that floats have rounded."""
        rounded = np.flatnonzero(self.largest >= LARGEST_EXACT)
        return [*table, *(whole(_digits(columns[self.places[line]])) for line in rounded)]

    def _fill(self, line: int, feature: Column, asked: Column, part: slice) -> None:
        decimals = max(getattr(column, "most_places", 0) for column in (feature, asked))
        if line >= self.numbers:
            self.rows[line], self.queries[line] = _codes(feature, asked, decimals, part)
        for table, column, wanted in (self.rows, feature, part), (self.queries, asked, EVERY):
            if line < self.numbers:
                self.units[line] = 10**decimals
                tens = _tens(column, decimals, wanted, float)
                np.multiply(_digits(column, wanted), tens, table[line], casting="unsafe")
            if column.filled is not None:
                table[line, ~np.asarray(column.filled[wanted], bool)] = np.nan
                self.has_gaps = True

    def _fit_scalings(self, job: Job) -> None:
        folds = job.folds if job.folds and job.folds.refitted else None
        fold_of = np.array(folds.of_row) if folds else np.zeros(len(job), int)
        labels: dict[tuple[FeatureScale, int], int] = {}

        def figures(scale: FeatureScale, unit: int) -> tuple[float, float, int]:
            """The stretch, the centre, and a label that only the same scale has."""
            label = labels.setdefault((scale, unit), len(labels))
            return float(scale.stretch / unit), float(scale.centre * unit), label

        fits: Array = np.empty((3, len(self.places), folds.count if folds else 1))
        for line, (place, unit) in enumerate(zip(self.places, self.units, strict=True)):
            fits[:, line].T[:] = figures(job.scaling[place], unit)
            if folds and place in folds.refitted and folds.refitted[place].summary.rows:
                left, kinds = _refit_in_floats(folds, place, fold_of, unit, fits[:, line])
                firsts, kind_of = distinct([kinds[left]])
                exact = [figures(folds.fit(place, fold), unit) for fold in left[firsts].tolist()]
                fits[:, line, left] = np.reshape(exact, (-1, 3))[kind_of].T
        different, scaling_of = distinct(fits[2])
        self.scaling_of = scaling_of[fold_of]
        self.stretch, self.centre, scales = fits.take(different, axis=2)
        # Within each scaling, the groups are numbered from 0.
        order, self.groups = scales.argsort(axis=0), np.empty(scales.shape, int)
        starts = run_starts(np.take_along_axis(scales, order, axis=0))
        np.put_along_axis(self.groups, order, starts.cumsum(axis=0) - 1, axis=0)


def _refit_in_floats(
    folds: Folds, place: int, fold_of: Array, unit: int, fits: Array
) -> tuple[Array, Array]:
    """Changes one feature's `fits` from the whole table's to each fold's, where that is easy.

    Returns the folds that are left for the core, and the kind of each fold: those that hide the
    same value need only one fit between them.
    """
    feature = folds.refitted[place]
    summary, scale = feature.summary, folds.method.scale_of(feature)
    steps = exact_steps(feature, feature.most_places)
    filled = np.ones(len(steps), bool) if feature.filled is None else np.asarray(feature.filled)
    every = np.arange(folds.count)
    kinds = distinct([steps, filled])[1] if folds.leaves_one_out else every
    if type(scale) is MinMax:
        # Only a fold that holds the min or the max can change them.
        ends = summary.lowest[0], summary.highest[0]
        return fold_of[[((steps == end) & filled).argmax() for end in ends]], kinds
    if type(scale) not in (ZScore, SampleZScore) or kinds.max() < FEW_FITS:
        return every, kinds
    # Each fold's z-scores are taken out of the mean, which was 0, and the variance, which was 1.
    stretch, centre, labels = fits
    mean, spared = summary.mean * summary.unit, getattr(scale, "spared", 0)
    deviations = (steps - round(mean)).astype(float) - float(mean - round(mean))
    scores = deviations * (stretch[0] * (unit / summary.unit)) * filled
    hidden, total, squares = (np.bincount(fold_of, part) for part in (filled, scores, scores**2))
    rows = summary.rows - hidden
    scatter = summary.rows - spared - squares - total**2 / rows
    centre -= total / rows / stretch
    stretch *= np.sqrt((rows - spared) / scatter)
    labels[:] = -1 - (place * folds.count + kinds)
    is_sure = (scatter > summary.rows / 2) & (hidden <= LARGEST_FLOAT_FOLD) & (stretch > 0)
    return every[~is_sure], kinds


def _digits(column: Column, part: slice = EVERY) -> Array:
    digits = (column.codes if isinstance(column, TextColumn) else column.digits)[part]
    return digits if isinstance(digits, np.ndarray) else whole(digits)


def _tens(column: Column, decimals: int, part: slice, kind: type) -> Array:
    """What turns each row's digits into steps. One number may serve them all."""
    places = np.asarray(column.places[part] if isinstance(column, NumberColumn) else [0])
    if places.min() == places.max():
        places = places[:1]
    return np.array([10**zeros for zeros in range(decimals, -1, -1)], kind)[places]


def exact_steps(column: Column, decimals: int, part: slice = EVERY, room: int = 1) -> Array:
    digits = whole(_digits(column, part), room * 10**decimals)
    return digits * _tens(column, decimals, part, digits.dtype)


def _codes(feature: Column, asked: Column, decimals: int, part: slice) -> Sequence[Array]:
    """Small numbers for the rows and for the queries, which are equal just when the values are."""
    if isinstance(feature, TextColumn):
        code_of = {label: code for code, label in enumerate(feature.labels)}
        # A column of nothing but gaps has no labels, and its digits are 0.
        recoded = [code_of.get(label, -1) for label in getattr(asked, "labels", ())]
        return feature.codes[part], np.array([*recoded, -1])[_digits(asked)]
    steps = np.concatenate([exact_steps(feature, decimals, part), exact_steps(asked, decimals)])
    if np.abs(steps).max() >= LARGEST_CODE:
        _, steps = np.unique(steps, return_inverse=True)
    return np.split(steps, [-len(asked)])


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
