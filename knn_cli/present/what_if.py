"""The question on the screen, which the class can change one thing at a time."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, cast

from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Point
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.frozen import frozen
from knn_cli.lesson.figure import Spot
from knn_cli.lesson.pictures.plane import Plane
from knn_cli.lesson.sheet import Sheet
from knn_cli.metrics.catalogue import METRICS
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.fit import query_notes
from knn_cli.scales import SCALES
from knn_cli.search.single import answer
from knn_cli.weightings import WEIGHTINGS

CATALOGUES: dict[str, Mapping[str, Any]] = {
    "scale": SCALES,
    "metric": METRICS,
    "weights": WEIGHTINGS,
}
NOUNS = {"scale": "scaling", "metric": "metric", "weights": "weighting"}


@frozen
class WhatIf:
    """Each change gives a new WhatIf, or raises InputError and leaves this one as it was.

    `first` is the question as it was asked. The axes make room for the rows and the `anchor`,
    not for the query itself, so they stay still while it moves.
    """

    sheet: Sheet
    notes: Sequence[str]
    first: Sheet
    anchor: Point
    regions: bool = False
    curves: bool = False

    @classmethod
    def about(cls, sheet: Sheet, notes: Sequence[str]) -> "WhatIf":
        return cls(sheet, notes, sheet, sheet.working.query)

    @property
    def method(self) -> Method:
        return self.sheet.working.method

    @property
    def query(self) -> Point:
        return self.sheet.working.query

    def _asking(self, query: Point, method: Method) -> "WhatIf":
        dataset, detail = self.sheet.dataset, self.sheet.detail
        working = answer(dataset, query, method, detail.rows_wanted(len(dataset)))
        # A row of the table has its name and its true answer only while it stays where it was.
        is_first = query == self.first.working.query
        sheet = replace(self.first, working=working) if is_first else Sheet(working, detail)
        return replace(self, sheet=sheet)

    def with_k(self, k: int) -> "WhatIf":
        rows = len(self.sheet.dataset)
        if not 1 <= k <= rows:
            raise InputError(f"k can run from 1 to {rows:,}, the number of rows.")
        return self._asking(self.query, replace(self.method, k=k))

    def others(self, setting: str) -> list[Method]:
        """The method with each other scaling, metric or weighting that suits the table, in turn."""
        if not self._can_change(setting):
            return []
        dataset, own = self.sheet.dataset, getattr(self.first.working.method, setting)
        # The first question's choice keeps its own figures, such as a power or a bandwidth.
        choices = {**CATALOGUES[setting], own.name: own}
        at, listed = [*choices].index(getattr(self.method, setting).name), [*choices.values()]
        methods = []
        for choice in listed[at + 1 :] + listed[:at]:
            if setting != "metric" or choice is own or not choice.misfit(dataset):
                with suppress(InputError):
                    check_method(dataset, method := replace(self.method, **{setting: choice}))
                    methods.append(method)
        return methods

    def _can_change(self, setting: str) -> bool:
        dataset = self.sheet.dataset
        if setting == "scale":
            has_numbers = any(isinstance(feature, NumberColumn) for feature in dataset.features)
            return has_numbers and not self.method.metric.own_scale
        if setting == "metric":
            return not self.sheet.distances_are_given
        return dataset.target is not None

    def with_next(self, setting: str) -> "WhatIf":
        for method in self.others(setting):
            with suppress(InputError):  # This query may be one that the method can't measure.
                return self._asking(self.query, method)
        why = self.method.metric.why_own_scale if setting == "scale" else ""
        raise InputError(why or f"No other {NOUNS[setting]} suits this table.")

    def with_query(self, query: Point) -> "WhatIf":
        features = self.sheet.dataset.features
        outdated = query_notes(features, self.query)
        notes = [note for note in self.notes if note not in outdated] + query_notes(features, query)
        moved = replace(self._asking(query, self.method), notes=notes)
        # With its gaps elsewhere, a query may be drawn on other axes.
        same_gaps = [value is None for value in query] == [value is None for value in self.anchor]
        return moved if same_gaps else replace(moved, anchor=query)

    def with_query_at(self, plane: Plane, spot: Spot, cell: Spot) -> "WhatIf":
        """Rounded to about one `cell` of the picture, so that the arithmetic stays simple."""
        query = list(self.query)
        for axis, place, size in zip(plane.axes, spot, cell, strict=False):
            query[axis] = self._snapped(plane, axis, plane.scaling[axis].undo(place), size)
        return self.with_query(tuple(query))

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
        return Fraction(10) ** round(
            math.log10(size * float(plane.scaling[axis].spread) or 1) - 0.2
        )

    def afresh(self) -> "WhatIf":
        """The first question again."""
        notes = self.with_query(self.first.working.query).notes
        return replace(self, sheet=self.first, notes=notes, anchor=self.first.working.query)
