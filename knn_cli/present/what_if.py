"""The question on the screen, which the class can change one thing at a time."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, cast

from knn_cli.columns import Column, NumberColumn, TextColumn, Value, as_list, column_of, name_order
from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.frozen import frozen
from knn_cli.lesson.figure import Spot
from knn_cli.lesson.plane import Plane
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.refusals import check_method
from knn_cli.scales import SCALES
from knn_cli.search.single import answer
from knn_cli.weightings import WEIGHTINGS

CATALOGUES: dict[str, dict[str, Any]] = {"scale": SCALES, "metric": METRICS, "weights": WEIGHTINGS}
# Each is changed by the key of its first letter.
SETTINGS = {setting[0]: setting for setting in CATALOGUES}
NOUNS = {"scale": "scaling", "metric": "metric", "weights": "weighting"}


@frozen
class WhatIf:
    """Each change gives a new WhatIf, or raises InputError and leaves this one as it was.

    `first` is the question as it was asked. The axes make room for the rows and the `anchor`,
    not for the query itself, so they stay still while it moves. `whole` is the table that
    `tune` would test, which also has the query if that is one of its rows. `read_query`
    reads values that are typed.
    """

    sheet: Sheet
    first: Sheet
    anchor: Point
    whole: Dataset
    read_query: Callable[[str], Point]
    regions: bool = False
    curves: bool = False

    @classmethod
    def about(cls, sheet: Sheet, whole: Dataset, read_query: Callable[[str], Point]) -> "WhatIf":
        return cls(sheet, sheet, sheet.working.query, whole, read_query)

    @property
    def method(self) -> Method:
        return self.sheet.working.method

    @property
    def query(self) -> Point:
        return self.sheet.working.query

    def _asking(self, query: Point, method: Method, dataset: Dataset | None = None) -> "WhatIf":
        dataset, detail = dataset or self.sheet.dataset, self.sheet.detail
        working = answer(dataset, query, method, detail.rows_wanted(len(dataset)))
        # A row of the table has its name and its true answer only while it stays where it was.
        sheet = self.first if query == self.first.working.query else Sheet(working)
        return replace(self, sheet=replace(sheet, working=working, detail=detail))

    def with_k(self, k: int) -> "WhatIf":
        rows = len(self.sheet.dataset)
        if not 1 <= k <= rows:
            raise InputError(f"k must be from 1 to {rows:,}, which is the number of rows.")
        return self._asking(self.query, replace(self.method, k=k))

    def others(self, setting: str) -> list[Method]:
        """The method with each other scaling, metric or weighting that suits the table, in turn."""
        dataset, first = self.sheet.dataset, getattr(self.first.working.method, setting)
        has_numbers = any(isinstance(feature, NumberColumn) for feature in dataset.features)
        can_change = {
            "scale": has_numbers and not self.method.metric.own_scale,
            "metric": not self.sheet.distances_are_given,
            "weights": dataset.target is not None,
        }
        # The first question's choice keeps its own figures, such as a power or a bandwidth.
        choices = {**CATALOGUES[setting], first.name: first}
        at, listed = [*choices].index(getattr(self.method, setting).name), [*choices.values()]
        methods = []
        for choice in listed[at + 1 :] + listed[:at] if can_change[setting] else ():
            if setting != "metric" or choice is first or not choice.misfit(dataset):
                with suppress(InputError):
                    check_method(dataset, method := replace(self.method, **{setting: choice}))
                    methods.append(method)
        return methods

    def with_choice(self, setting: str, name: str) -> "WhatIf":
        for method in self.method, *self.others(setting):
            if getattr(method, setting).name == name:
                return self._asking(self.query, method)
        raise InputError(f"That {NOUNS[setting]} doesn't suit this table.")

    def with_axes(self, axes: tuple[int, ...]) -> "WhatIf":
        detail = replace(self.sheet.detail, axes=axes)
        return replace(self, sheet=replace(self.sheet, detail=detail))

    def with_next(self, setting: str) -> "WhatIf":
        for method in self.others(setting):
            with suppress(InputError):  # This query may be one that the method can't measure.
                return self._asking(self.query, method)
        why = self.method.metric.why_own_scale if setting == "scale" else ""
        raise InputError(why or f"No other {NOUNS[setting]} suits this table.")

    def with_query(self, query: Point) -> "WhatIf":
        moved = self._asking(query, self.method)
        # With its gaps elsewhere, a query may be drawn on other axes.
        same_gaps = [value is None for value in query] == [value is None for value in self.anchor]
        return moved if same_gaps else replace(moved, anchor=query)

    def placed(self, point: Point, plane: Plane, spot: Spot, cell: Spot) -> Point:
        """Moved to a spot, and rounded to about one `cell`, so that the arithmetic stays simple."""
        values = list(point)
        for axis, place, size in zip(plane.axes, spot, cell, strict=False):
            values[axis] = self._snapped(plane, axis, plane.scaling[axis].undo(place), size)
        return tuple(values)

    def with_query_moved(self, plane: Plane, way: tuple[int, int], cell: Spot) -> "WhatIf":
        """By about one `cell`, right or up for 1 and left or down for -1."""
        query = list(self.query)
        for axis, sign, size in zip(plane.axes, way, cell, strict=False):
            if sign:
                step = self._step(plane, axis, size)
                stride = max(round(size * float(plane.scaling[axis].spread) / step), 1) * step
                moved = cast(Fraction, query[axis]) + sign * stride
                query[axis] = self._snapped(plane, axis, moved, size)
        return self.with_query(tuple(query))

    def _snapped(self, plane: Plane, axis: int, value: float | Fraction, size: float) -> Fraction:
        """A feature of ordered words, or of yes and no, has nothing between its values."""
        if words := cast(NumberColumn, self.sheet.dataset.features[axis]).words:
            return Fraction(min(words.values(), key=lambda number: abs(number - value)))
        step = self._step(plane, axis, size)
        return round(Fraction(value) / step) * step

    def _step(self, plane: Plane, axis: int, size: float) -> Fraction:
        has_words = cast(NumberColumn, self.sheet.dataset.features[axis]).words
        if has_words or self.method.metric.diet is Diet.YES_OR_NO:
            return Fraction(1)
        return round_step(size * float(plane.scaling[axis].spread))

    def with_row(self, index: int, point: Point, target: Value | None) -> "WhatIf":
        """In place of the row at `index`, or as a new one if that is just past the end."""
        old = self.sheet.dataset
        features = (_with_cell(*pair, index) for pair in zip(old.features, point, strict=True))
        new = replace(old, features=tuple(features))
        if old.target is not None:
            new = replace(new, target=_with_cell(old.target, target, index))
        if index == len(old):
            # No row of the file has had this number, so no two rows get the same name.
            number = int(max(old.numbers[-1], self.whole.numbers[-1])) + 1
            names = None if old.names is None else [*old.names, ""]
            new = replace(new, numbers=[*as_list(old.numbers), number], names=names)
        check_method(new, self.method)
        return self._asking(self.query, self.method, new)

    def without_row(self, index: int) -> "WhatIf":
        rows = len(self.sheet.dataset) - 1
        if not rows:
            raise InputError("The last row must stay, or there is nothing to predict from.")
        left = self.sheet.dataset.take([*range(index), *range(index + 1, rows + 1)])
        return self._asking(self.query, replace(self.method, k=min(self.method.k, rows)), left)


def round_step(size: float) -> Fraction:
    """A power of ten that is near this size."""
    return Fraction(10) ** round(math.log10(size or 1) - 0.2)


def _with_cell(column: Column, value: Value | None, index: int) -> Column:
    def put(cells: Sequence[Any], cell: object) -> list[Any]:
        return [*as_list(cells[:index]), cell, *as_list(cells[index + 1 :])]

    filled = [True] * len(column) if column.filled is None else column.filled
    filled = put(filled, value is not None)
    gaps = None if all(filled) else filled
    if isinstance(column, TextColumn):
        # A class keeps its place, and so its colour, even if no row has it any more.
        texts = put([column.labels[code] for code in column.codes], value or column.labels[0])
        labels = tuple(sorted({*column.labels, *texts}, key=name_order))
        return TextColumn(column.name, [*map(labels.index, texts)], labels, gaps)
    places = max(cast(NumberColumn, column_of("", [value])).most_places, min(column.places[:20]))
    digits = put(column.digits, int(Fraction(value or 0) * 10 ** int(places)))
    return NumberColumn(column.name, digits, put(column.places, int(places)), gaps, column.words)
