"""The question on the screen, which the class can change one thing at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from knn_cli.core.dataset import Dataset, Point
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.experiments.comparison import CHOICES
from knn_cli.experiments.units import check_units
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.explain.steps import explain
from knn_cli.lesson.figure import Spot
from knn_cli.lesson.pictures.neighbourhood import plane_of
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.metrics.refusals import check_method
from knn_cli.reading.query.typed_values import query_notes
from knn_cli.search.single import answer


@frozen
class WhatIf:
    """Each change gives a new WhatIf, or raises InputError and leaves this one as it was."""

    sheet: Sheet
    lesson: Lesson
    notes: Sequence[str]

    @classmethod
    def of(
        cls, dataset: Dataset, query: Point, method: Method, detail: Detail, notes: Sequence[str]
    ) -> "WhatIf":
        check_method(dataset, method)
        sheet = Sheet(answer(dataset, query, method, detail.rows_wanted(len(dataset))), detail)
        return cls(sheet, explain(sheet, notes, check_units(sheet.working)), notes)

    @property
    def method(self) -> Method:
        return self.sheet.working.method

    def with_query(self, query: Point) -> "WhatIf":
        features = self.sheet.dataset.features
        outdated = query_notes(features, self.sheet.working.query)
        notes = [note for note in self.notes if note not in outdated] + query_notes(features, query)
        return self.of(self.sheet.dataset, query, self.method, self.sheet.detail, notes)

    def with_method(self, **changes: Any) -> "WhatIf":
        sheet, method = self.sheet, replace(self.method, **changes)
        return self.of(sheet.dataset, sheet.working.query, method, sheet.detail, self.notes)

    def with_k(self, change: int) -> "WhatIf":
        k, rows = self.method.k + change, len(self.sheet.dataset)
        if not 1 <= k <= rows:
            raise InputError(f"k can run from 1 to {rows:,}, the number of rows.")
        return self.with_method(k=k)

    def with_next(self, setting: str) -> "WhatIf":
        """The next scaling, metric or weighting that this table and query allow."""
        current = getattr(self.method, setting)
        choices = CHOICES[setting]
        start = [one.name for one in choices].index(current.name) + 1
        for choice in [*choices[start:], *choices[: start - 1]]:
            if choice.name in ("given", "gower"):
                continue
            try:
                return self.with_method(**{setting: choice})
            except InputError as error:
                refusal = error
        raise refusal

    def with_query_at(self, spot: Spot, cell: Spot) -> "WhatIf":
        """Rounded to about one `cell` of the diagram, so that the arithmetic stays simple."""
        query, plane = list(self.sheet.working.query), plane_of(self.sheet)
        for axis, place, size in zip(plane.axes if plane else (), spot, cell, strict=False):
            scale = self.sheet.working.scaling[axis]
            step = Fraction(10) ** round(math.log10(size * float(scale.spread) or 1) - 0.2)
            query[axis] = round(Fraction(scale.undo(place)) / step) * step
        return self.with_query(tuple(query))
