"""A working as it goes onto paper: which rows are shown, and how their numbers are written."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import cast

from knn_cli.columns import Column, NumberColumn, Value
from knn_cli.core.choosing import Neighbour
from knn_cli.core.dataset import Dataset, Point, Row, target_of
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked, Ranking
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Cell, Number, Span, strong
from knn_cli.lesson.figure import class_indexes, class_name
from knn_cli.maths import numerals
from knn_cli.maths.exact import ZERO, Approximation
from knn_cli.maths.expression import Atom, Numeral, Word, sign_of
from knn_cli.maths.numerals import in_column, is_long, leading_zeros, like_column, typed
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.metric import Shown, pair_up
from knn_cli.scales import NO_SCALING, Scaling
from knn_cli.weightings import UNIFORM
from knn_cli.words import listed

SMALL_TABLE = 20
NEXT_FEW = 4
MOST_IN_A_LINE, MOST_ACROSS = 4, 6
MOST_SHARERS_NAMED = 3


@frozen
class Detail:
    """How much to show. With `rows` left as None, it depends on the table and on k."""

    digits: int = 3
    rows: int | None = None
    axes: tuple[int, ...] = ()
    plot: bool = True

    def rows_wanted(self, rows: int) -> int:
        """How far the ranking must reach, besides the neighbours."""
        return min(self.rows or SMALL_TABLE, rows)


@frozen
class Sheet:
    """One query's working, ready to be written out.

    If the query is a hidden row of the table, `truth` is that row's own target.
    """

    working: Working
    detail: Detail = Detail()
    query_name: str = "Q"
    truth: Value | None = None

    @property
    def dataset(self) -> Dataset:
        return self.working.dataset

    @property
    def method(self) -> Method:
        return self.working.method

    @property
    def is_weighted(self) -> bool:
        return self.method.weights != UNIFORM

    @property
    def is_scaled(self) -> bool:
        """Whether scaling is a step of its own, and not a part of the metric's sum."""
        return self.method.is_scaled and not self.method.metric.own_scale

    @property
    def distances_are_given(self) -> bool:
        return self.method.metric.diet is Diet.DISTANCES

    @property
    def is_wide(self) -> bool:
        """Whether the features run down the page, and not across it."""
        return len(self.dataset.features) > MOST_ACROSS and not self.distances_are_given

    @property
    def has_short_rows(self) -> bool:
        """Whether a row's numbers can be followed without their features' names."""
        return len(self.dataset.features) <= MOST_IN_A_LINE

    @property
    def asked(self) -> str:
        """`Q = (160, 60)`, or only `Q` if a list of bare numbers would say nothing."""
        if self.distances_are_given or self.is_wide:
            return self.query_name
        return point_text(self.query_name, self.query_cells)

    @cached_property
    def nearest(self) -> Ranking:
        """The rows that are shown, nearest first."""
        rows, places = len(self.dataset), max(self.method.k, len(self.working.neighbours))
        usual = rows if rows <= SMALL_TABLE else min(places + NEXT_FEW, SMALL_TABLE)
        return self.working.ranking[: self.detail.rows or usual]

    @property
    def neighbours(self) -> tuple[Neighbour, ...]:
        """The neighbours that are shown."""
        return self.working.neighbours[: max(len(self.nearest), SMALL_TABLE)]

    @cached_property
    def in_file_order(self) -> list[Ranked]:
        return sorted(self.nearest, key=lambda ranked: ranked.row.index)

    @cached_property
    def has_gaps(self) -> bool:
        points = (self.working.query, *(ranked.row.point for ranked in self.nearest))
        return any(value is None for point in points for value in point)

    def write(self, number: Fraction) -> Numeral:
        return numerals.write(self.as_known(number), self.detail.digits)

    def write_term(self, number: Fraction) -> Numeral:
        return numerals.write(self.as_known(number), self._term_places)

    @cached_property
    def _term_places(self) -> int:
        """Many small terms, each rounded to 0.001, wouldn't add up to their small total."""
        if not (self.is_wide or self._has_rounded_cells):
            return self.detail.digits
        total = next(filter(None, (ranked.measurement.total for ranked in self.nearest)), ZERO)
        return self.detail.digits + leading_zeros(total)

    @cached_property
    def _has_rounded_cells(self) -> bool:
        return sign_of(*self.query_cells, *self.cells(self.nearest[0].row)) == "≈"

    def as_known(self, number: Fraction) -> Fraction:
        """If the cells are shown rounded, a long number worked out from them is rounded too."""
        is_rough = self._has_rounded_cells and is_long(numerals.write(number, self.detail.digits))
        return Approximation(number) if is_rough else number

    @cached_property
    def scaling(self) -> Scaling:
        """As it is shown, for a metric that writes each feature's range into its sum."""
        if not (self.method.metric.own_scale and self._has_rounded_cells):
            return self.working.scaling
        return tuple(
            replace(scale, spread_squared=self.as_known(scale.spread) ** 2)
            for scale in self.working.scaling
        )

    def shortened(self, place: int, value: Atom) -> Atom:
        """A long value of this feature is rounded, but never so far as to hide a difference."""
        if not is_long(value):
            return value
        number, query = Fraction(value.text), self.working.query[place]
        lowest, highest = cast(NumberColumn, self.dataset.features[place]).range
        places = self.detail.digits + 2 + leading_zeros(highest - lowest or number)
        # The query needs the places of the value nearest to it.
        others = [ranked.row.point[place] for ranked in self.nearest[:SMALL_TABLE]]
        for other in others if number == query else [query]:
            if isinstance(other, Fraction) and other != number:
                places = max(places, leading_zeros(other - number) + 2)
        rounded = numerals.write(Approximation(number), places)
        return rounded if len(rounded.text) < len(value.text) else value

    def outcome(self, value: Value | None) -> Span:
        return outcome(self.dataset, cast(Value, value), self.detail.digits)

    @property
    def prediction(self) -> Span:
        return self.outcome(self.working.decision.prediction)

    @cached_property
    def _distances(self) -> dict[Fraction, Numeral]:
        distances = [ranked.measurement.distance for ranked in (*self.nearest, *self.neighbours)]
        digits = self.detail.digits
        if self.method.metric.similarity:
            # These are often all tiny, so every one gets the places that the smallest needs.
            smallest = numerals.write(min(filter(None, distances), default=ZERO), digits)
            digits = digits if smallest.exact else smallest.places
        return numerals.write_apart(map(self.as_known, distances), digits)

    def distance(self, ranked: Ranked) -> Numeral:
        distance = ranked.measurement.distance
        return self._distances.get(distance) or self.write(distance)

    def cells(self, row: Row) -> list[Atom]:
        """A row's features as the table has them."""
        cells = (in_column(feature, row.index) for feature in self.dataset.features)
        return [self.shortened(place, cell) for place, cell in enumerate(cells)]

    @cached_property
    def query_cells(self) -> list[Atom]:
        cells = map(like_column, self.dataset.features, self.working.query)
        return [self.shortened(place, cell) for place, cell in enumerate(cells)]

    def values(self, row: Row) -> list[Atom]:
        """A row's features as they are measured: words as numbers, and scaled if need be."""
        return self._measured(row.point, self.cells(row))

    @cached_property
    def query_values(self) -> list[Atom]:
        return self._measured(self.working.query, self.query_cells)

    def _measured(self, point: Point, cells: Sequence[Atom]) -> list[Atom]:
        values = list(cells)
        for place, (value, scale) in enumerate(zip(point, self.working.scaling, strict=True)):
            if isinstance(value, Fraction) and self.is_scaled and scale.is_scaled:
                values[place] = self.write(scale.apply(value))
            elif isinstance(value, Fraction) and isinstance(cells[place], Word):
                values[place] = typed(value)
        return values

    def shown(self, ranked: Ranked) -> Shown:
        """All that a metric needs to write out this row's working."""
        working, distance, values = self.working, self.distance(ranked), self.values(ranked.row)
        pairs = pair_up(ranked.row.point, working.query, self.scaling)
        places = max(distance.places, self.detail.digits)
        return Shown(
            row_name=Word(ranked.row.name),
            query_name=Word(self.query_name),
            row=[values[pair.place] for pair in pairs],
            query=[self.query_values[pair.place] for pair in pairs],
            pairs=pairs,
            scaling=working.scaling,
            table_has_gaps=self.has_gaps,
            measurement=ranked.measurement,
            distance=distance,
            write=self.write_term,
            write_like_distance=partial(numerals.write, digits=places),
        )

    def value_cells(self, values: Sequence[Atom]) -> list[Cell]:
        return list(map(_cell, self.dataset.features, values))

    def scaled_cells(self, before: Sequence[Atom], after: Sequence[Atom]) -> list[Cell]:
        """`160 → 0.429` for each feature that is scaled."""
        cells = self.value_cells(after)
        for place, feature in enumerate(self.dataset.features if self.is_scaled else ()):
            if isinstance(after[place], Numeral) and self.method.scale_of(feature) != NO_SCALING:
                cells[place] = Number(after[place].text, "→", before[place])
        return cells

    @property
    def target_header(self) -> list[str]:
        return [] if self.dataset.target is None else [self.dataset.target.name]

    def target_cell(self, row: Row) -> list[Cell]:
        """One cell, or none when the table has no target."""
        if self.dataset.target is None:
            return []
        if self.dataset.classes:
            return [self.outcome(row.target)]
        value = self.target_value(row)
        return [value.cell() if isinstance(value, Numeral) else Number(value.text)]

    def target_value(self, row: Row) -> Atom:
        value = in_column(target_of(self.dataset), row.index)
        if not is_long(value):
            return value
        return numerals.write_finely(Approximation(value.text), self.detail.digits)


def like_target(dataset: Dataset, number: Fraction) -> Fraction:
    """If the targets are shown rounded, a long number worked out from them is rounded too."""
    first = (in_column(target_of(dataset), row) for row in range(min(len(dataset), SMALL_TABLE)))
    is_rough = is_long(numerals.write(number, 0)) and any(map(is_long, first))
    return Approximation(number) if is_rough else number


def outcome(dataset: Dataset, prediction: Value, digits: int) -> Span:
    """A predicted class in its colour, or a predicted number."""
    if not isinstance(prediction, str):
        return strong(numerals.write_finely(like_target(dataset, prediction), digits).marked)
    # A hidden row may have been the only one of its class.
    if prediction not in dataset.classes:
        return strong(class_name(prediction))
    look = class_indexes(dataset.classes)[dataset.classes.index(prediction)]
    return Span(class_name(prediction), class_index=look)


def names_of(rows: Sequence[Ranked], most: int = 8) -> str:
    """`P1, P2 and 40 more`. Only the names that are shown are looked up."""
    names = [ranked.row.name for ranked in rows[:most]]
    return listed(names + [""] * (len(rows) - most), most=most)


def who_shares(working: Working) -> str:
    """` (P6 and P10 are tied, so each counts as 1/2)`, to explain why there are more than k."""
    if not working.has_shared_places:
        return ""
    tied = working.tied_for_last_place
    who = names_of(tied) if len(tied) <= MOST_SHARERS_NAMED else f"{len(tied):,} rows"
    return f" ({who} are tied, so each counts as {working.neighbours[-1].share})"


def neighbours_named(working: Working, most: int = 8) -> str:
    return names_of(working.neighbours, most) + who_shares(working)


def point_text(name: str, values: Sequence[Atom]) -> str:
    text = ", ".join(value.text for value in values)
    return f"{name} {sign_of(*values)} " + (f"({text})" if len(values) > 1 else text)


def _cell(feature: Column, value: Atom) -> Cell:
    if isinstance(value, Numeral):
        return value.cell()
    is_among_numbers = isinstance(feature, NumberColumn) and not feature.words
    return Number(value.text) if is_among_numbers else value.text
