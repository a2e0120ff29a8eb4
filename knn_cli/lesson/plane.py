"""The one or two features that a picture shows, and where each row falls on them."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.core.dataset import Dataset, Point
from knn_cli.experiments.best_pair import best_first
from knn_cli.frozen import frozen
from knn_cli.lesson.figure import FLATTEST, Mark, Panel, Role, Spot, Window, Words, class_indexes
from knn_cli.scales import UNSCALED, FeatureScale, Scaling
from knn_cli.words import counted, listed, mention

MOST_DRAWN = 2000
MOST_LABELLED = 20


@frozen
class Plane:
    dataset: Dataset
    axes: tuple[int, ...]
    scaling: Scaling

    @property
    def shows_target(self) -> bool:
        """Regression on one feature has an axis to spare, so the target goes up it."""
        return len(self.axes) == 1 and isinstance(self.dataset.target, NumberColumn)

    @property
    def is_line(self) -> bool:
        return len(self.axes) == 1 and not self.shows_target

    @property
    def has_every_feature(self) -> bool:
        return len(self.axes) == len(self.dataset.features)

    def hidden(self, query: Point) -> list[int]:
        """The features that count in this query's distances, but can't be seen."""
        return [at for at, value in enumerate(query) if value is not None and at not in self.axes]

    @property
    def features(self) -> list[str]:
        return [self.dataset.features[axis].name for axis in self.axes]

    @cached_property
    def _columns(self) -> list[tuple[NumberColumn, FeatureScale]]:
        """What goes across, and then what goes up."""
        columns = [(self.dataset.features[axis], self.scaling[axis]) for axis in self.axes]
        if self.shows_target:
            columns.append((cast(NumberColumn, self.dataset.target), UNSCALED))
        return cast(list[tuple[NumberColumn, FeatureScale]], columns)

    @property
    def names(self) -> tuple[str, str | None]:
        x, *y = (
            f"{column.name} (scaled)" if scale.is_scaled else column.name
            for column, scale in self._columns
        )
        return x, y[0] if y else None

    def spot(self, point: Point) -> Spot:
        x, *y = (float(self.scaling[at].apply(cast(Fraction, point[at]))) for at in self.axes)
        return x, y[0] if y else 0.0

    def can_draw(self, index: int) -> bool:
        """A row with a gap on an axis has no place in the picture."""
        return all(column.filled is None or column.filled[index] for column, _ in self._columns)

    def marks(self, indexes: Iterable[int], role: Role = Role.ROW, *, named: bool) -> list[Mark]:
        dataset, target = self.dataset, self.dataset.target
        drawn = [*filter(self.can_draw, indexes)]
        xs, *ys = (_along(*column, drawn) for column in self._columns)
        spots = zip(xs, ys[0] if ys else [0.0] * len(xs), strict=True)
        looks = class_indexes(dataset.classes)
        return [
            Mark(
                spot,
                dataset.name(index) if named else "",
                looks[target.codes[index]] if isinstance(target, TextColumn) else None,
                role,
            )
            for index, spot in zip(drawn, spots, strict=True)
        ]

    @property
    def sample(self) -> range:
        """Every row, or an even sample of a table that would paint the picture solid."""
        rows = len(self.dataset)
        return range(0, rows, math.ceil(rows / MOST_DRAWN))

    def rows(self, also: Iterable[int] = (), but: Iterable[int] = ()) -> list[Mark]:
        """The marks of the sample, named if they are few."""
        return self.marks(sorted({*self.sample, *also} - {*but}), named=self.is_small)

    @property
    def is_small(self) -> bool:
        """Whether the rows are few enough for all their names to help."""
        return len(self.dataset) <= MOST_LABELLED

    def is_fair(self, window: Window) -> bool:
        """Whether both axes can have one scale without flattening the picture."""
        return self.is_line or 1 / FLATTEST <= window.width / window.height <= FLATTEST

    def panel(self, marks: Sequence[Mark], margin: float) -> Panel:
        """These marks on their axes."""
        window = Window.around([mark.spot for mark in marks], margin)
        # Marks that lie in one row or column have nothing that stretching could show.
        is_level = any(len({mark.spot[axis] for mark in marks}) == 1 for axis in (0, 1))
        equal = (is_level or self.is_fair(window)) and not self.shows_target
        across, up = [*(_words(*column) for column in self._columns), ()][:2]
        return Panel(*self.names, window, marks, equal=equal, x_words=across, y_words=up)

    def remarks(self, panel: Panel, query: Point | None = None) -> list[str]:
        """What the picture leaves out or bends. With a `query`, distances are being shown."""
        remarks, rows = [], len(self.dataset)
        if query and (hidden := self.hidden(query)):
            every = "both" if (count := len(hidden) + len(self.axes)) == 2 else f"all {count:,}"
            seen = listed([*map(mention, self.features)])
            remarks.append(
                f"Only {seen} can be seen here, but the distances use {every} "
                "features, so a row that looks near may not be."
            )
        elif not (panel.equal or self.shows_target):
            narrow = self.features[panel.window.height < panel.window.width]
            remarks.append(f"The {narrow} axis is stretched, so distances can look wrong.")
        drawn = sum(map(self.can_draw, self.sample))
        if len(self.sample) < rows:
            remarks.append(f"About {drawn:,} of the {rows:,} rows are drawn.")
        elif drawn < rows:
            remarks.append(f"{counted(rows - drawn, 'row')} with a gap can't be drawn.")
        return remarks


def drawable(
    dataset: Dataset, query: Point | None, chosen: Sequence[int] = (), *, ranked: bool = True
) -> tuple[int, ...]:
    """The `chosen` features, or else all that hold numbers, less any where the query has a gap."""
    numbers = [at for at, column in enumerate(dataset.features) if isinstance(column, NumberColumn)]
    if ranked and len(numbers) > 2 and dataset.target is not None and not chosen:
        numbers = best_first(dataset, tuple(numbers))
    return tuple(at for at in chosen or numbers if query is None or query[at] is not None)


def _along(column: NumberColumn, scale: FeatureScale, indexes: Iterable[int]) -> list[float]:
    centre, stretch = float(scale.centre), float(scale.stretch)
    values = (int(column.digits[i]) / 10 ** int(column.places[i]) for i in indexes)
    return [(value - centre) * stretch for value in values]


def _words(column: NumberColumn, scale: FeatureScale) -> Words:
    """Where a number has several spellings, the first is used."""
    words = {number: word for word, number in reversed([*column.words.items()])}
    return sorted((float(scale.apply(Fraction(number))), word) for number, word in words.items())
