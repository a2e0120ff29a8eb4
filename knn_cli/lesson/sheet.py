"""A working as it goes onto paper: which rows are shown, and how their numbers are written."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from knn_cli.columns import TextColumn, Value
from knn_cli.core.dataset import Dataset, Point, Row
from knn_cli.core.method import Metric, Scale
from knn_cli.core.ranking import Ranked, Ranking
from knn_cli.core.scaling import scaled
from knn_cli.core.working import Neighbour, Working
from knn_cli.lesson.blocks import Cell, Number, Span, Tone
from knn_cli.maths.numerals import (
    Numeral,
    in_column,
    like_column,
    typed,
    write,
    write_apart,
    write_finely,
)

SMALL_TABLE = 20
NEXT_FEW = 4


@dataclass(frozen=True)
class Detail:
    """How much to show. With `rows` left as None, it depends on the table and on k."""

    digits: int = 3
    rows: int | None = None
    axes: tuple[int, ...] = ()
    plot: bool = True

    def rows_wanted(self, rows: int) -> int:
        """How far the ranking must reach, besides the neighbours."""
        return min(self.rows or SMALL_TABLE, rows)

    def rows_shown(self, rows: int, k: int) -> int:
        if self.rows is not None:
            return min(self.rows, rows)
        return rows if rows <= SMALL_TABLE else min(k + NEXT_FEW, SMALL_TABLE)


def class_span(dataset: Dataset, label: Value | None) -> Span:
    return Span(str(label), class_index=dataset.classes.index(str(label)))


def outcome(dataset: Dataset, prediction: Value, digits: int) -> Span:
    """A predicted class in its colour, or a predicted number."""
    if isinstance(prediction, str):
        return class_span(dataset, prediction)
    return Span(write_finely(prediction, digits).marked, Tone.STRONG)


@dataclass(frozen=True)
class Sheet:
    working: Working
    detail: Detail = Detail()
    query_name: str = "Q"

    @property
    def dataset(self) -> Dataset:
        return self.working.dataset

    @property
    def is_scaled(self) -> bool:
        return self.working.method.scale_in_use is not Scale.NONE

    @cached_property
    def nearest(self) -> Ranking:
        """The rows that are shown, nearest first."""
        working = self.working
        places = max(working.method.k, len(working.neighbours))
        return working.ranking[: self.detail.rows_shown(len(self.dataset), places)]

    @property
    def neighbours(self) -> tuple[Neighbour, ...]:
        """The neighbours that are shown."""
        return self.working.neighbours[: max(len(self.nearest), SMALL_TABLE)]

    @cached_property
    def in_file_order(self) -> list[Ranked]:
        return sorted(self.nearest, key=lambda ranked: ranked.row.index)

    def write(self, number: Fraction) -> Numeral:
        return write(number, self.detail.digits)

    @cached_property
    def _distances(self) -> dict[Fraction, Numeral]:
        distances = [one.measurement.distance for one in (*self.nearest, *self.neighbours)]
        digits = self.detail.digits
        if self.working.method.metric is Metric.COSINE:
            # These are often all tiny, so every one gets the places that the smallest needs.
            smallest = write(min(filter(None, distances), default=Fraction(0)), digits)
            digits = digits if smallest.exact else smallest.places
        return write_apart(distances, digits)

    def distance(self, ranked: Ranked) -> Numeral:
        distance = ranked.measurement.distance
        return self._distances.get(distance) or self.write(distance)

    def cells(self, row: Row) -> list[Numeral]:
        return [in_column(feature, row.index) for feature in self.dataset.features]

    @cached_property
    def query_cells(self) -> list[Numeral]:
        return list(map(like_column, self.dataset.features, self.working.query))

    def values(self, row: Row) -> list[Numeral]:
        """The values that are measured: the row's cells, scaled if scaling is on."""
        return self._scaled(row.point) if self.is_scaled else self.cells(row)

    @cached_property
    def query_values(self) -> list[Numeral]:
        return self._scaled(self.working.query) if self.is_scaled else self.query_cells

    def _scaled(self, point: Point) -> list[Numeral]:
        values = scaled(point, self.working.scaling)
        return [typed(value) if isinstance(value, str) else self.write(value) for value in values]

    def value_cells(self, values: list[Numeral]) -> list[Cell]:
        return [
            value.text if isinstance(feature, TextColumn) else value.cell()
            for feature, value in zip(self.dataset.features, values, strict=True)
        ]

    @property
    def target_header(self) -> list[str]:
        return [] if self.dataset.target is None else [self.dataset.target.name]

    def target_cell(self, row: Row) -> list[Cell]:
        """One cell, or none when the table has no target."""
        target = self.dataset.target
        if isinstance(target, TextColumn):
            return [Span(str(row.target), class_index=int(target.codes[row.index]))]
        return [] if target is None else [Number(in_column(target, row.index).text)]


def point_text(values: list[Numeral]) -> str:
    text = ", ".join(value.text for value in values)
    return f"({text})" if len(values) > 1 else text
