"""The one or two features that a picture shows, and where each row falls on them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.core.dataset import Dataset, Point
from knn_cli.lesson.figure import Mark, Panel, Role, Spot, Window
from knn_cli.lesson.pictures.class_looks import class_indexes
from knn_cli.scales import Scaling

MOST_DRAWN = 2000
MOST_LABELLED = 20
# On one scale, a picture that is this many times wider than high (or the reverse) is a sliver.
FLATTEST = 4.0


@dataclass(frozen=True)
class Plane:
    dataset: Dataset
    axes: tuple[int, ...]
    scaling: Scaling

    @property
    def is_line(self) -> bool:
        return len(self.axes) == 1

    @property
    def has_every_feature(self) -> bool:
        return len(self.axes) == len(self.dataset.features)

    @property
    def features(self) -> list[str]:
        return [self.dataset.features[axis].name for axis in self.axes]

    @property
    def names(self) -> tuple[str, str | None]:
        scaled = " (scaled)" * (self.scaling[self.axes[0]].is_scaled)
        x, *y = (name + scaled for name in self.features)
        return x, y[0] if y else None

    def spot(self, point: Point) -> Spot:
        x, *y = (float(self.scaling[axis].apply(Fraction(point[axis] or 0))) for axis in self.axes)
        return x, y[0] if y else 0.0

    def marks(self, indexes: Sequence[int], role: Role = Role.ROW) -> list[Mark]:
        """Rows are named while they are few enough for names to help."""
        dataset, target = self.dataset, self.dataset.target
        xs, *ys = (self._along(axis, indexes) for axis in self.axes)
        spots = zip(xs, ys[0] if ys else [0.0] * len(xs), strict=True)
        return [
            Mark(
                spot,
                dataset.name(index) if len(indexes) <= MOST_LABELLED else "",
                class_indexes(target.labels)[target.codes[index]]
                if isinstance(target, TextColumn)
                else None,
                role,
            )
            for index, spot in zip(indexes, spots, strict=True)
        ]

    def _along(self, axis: int, indexes: Iterable[int]) -> list[float]:
        column, scale = cast(NumberColumn, self.dataset.features[axis]), self.scaling[axis]
        centre, stretch = float(scale.centre), float(scale.stretch)
        values = (int(column.digits[i]) / 10 ** int(column.places[i]) for i in indexes)
        return [(value - centre) * stretch for value in values]

    @property
    def drawn(self) -> range:
        """Every row, or an even sample of a table that would paint the picture solid."""
        rows = len(self.dataset)
        return range(0, rows, math.ceil(rows / MOST_DRAWN))

    def is_fair(self, window: Window) -> bool:
        """Whether both axes can have one scale without flattening the picture."""
        return self.is_line or 1 / FLATTEST <= window.width / window.height <= FLATTEST

    def remarks(self, panel: Panel) -> list[str]:
        remarks = []
        if not panel.equal:
            narrow = self.features[panel.window.height < panel.window.width]
            remarks.append(f"{narrow} is stretched to be seen, so near may not look near.")
        if len(self.drawn) < len(self.dataset):
            remarks.append(
                f"About {len(self.drawn):,} of the {len(self.dataset):,} rows are drawn."
            )
        return remarks


def number_features(dataset: Dataset) -> tuple[int, ...]:
    return tuple(at for at, one in enumerate(dataset.features) if isinstance(one, NumberColumn))
