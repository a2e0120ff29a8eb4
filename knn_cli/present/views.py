"""The picture at each stage of the lesson, on a plane where the table has one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

from knn_cli.api.common.question import plane_for
from knn_cli.columns import NumberColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.errors import InputError
from knn_cli.lesson import neighbourhood
from knn_cli.lesson.decision_regions import ROWS_DIFFER, Plot
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Regions, Role, Window
from knn_cli.lesson.neighbourhood import MOST_LINKS, key_to, overview, without_distances
from knn_cli.lesson.plane import Plane
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet
from knn_cli.maths.numerals import in_column
from knn_cli.present.what_if import WhatIf
from knn_cli.scales import UNSCALED
from knn_cli.search.regions import predict_at

Rows = Sequence[Ranked]
# Room round the rows, for their names and for moving the query.
SURROUND = 0.12
# So many of the nearest rows get a close-up, if they are crowded into a part of the picture.
CLOSE_UP_ROWS = 12

# Dragging the query redraws the same regions many times.
_predicted = lru_cache(maxsize=16)(predict_at)


def views_of(what_if: WhatIf) -> "Views":
    sheet = what_if.sheet
    if sheet.detail.plot:
        with suppress(InputError):
            plane = plane_for(sheet.dataset, what_if.query, what_if.method, sheet.detail.axes)
            return PlaneViews(what_if, plane)
    return Views(what_if)


class Views:
    """Text and given distances have no place on a plane, so each row gets a line of its length."""

    # Where there is one, a spot in the picture is a place for the query.
    plane: Plane | None = None

    def __init__(self, what_if: WhatIf) -> None:
        self.what_if, self.sheet = what_if, what_if.sheet

    @property
    def has_regions(self) -> bool:
        return False

    @property
    def holds_query(self) -> bool:
        return True

    def unscaled(self) -> "Views":
        return self

    def data(self) -> Figure | None:
        """Nothing that gives the answer away."""
        return self.measured(self.sheet.nearest) if self.sheet.distances_are_given else None

    def measured(self, rows: Rows, current: Ranked | None = None) -> Figure | None:
        """With a line to each of these rows. The line to the `current` one stands out."""
        return self._lines(self.sheet.in_file_order, rows, current)

    def ranked(self) -> Figure | None:
        return self._lines(self.sheet.nearest, self.sheet.nearest)

    def ringed(self, *, answered: bool = False) -> Figure | None:
        """Once it is `answered`, a query whose target goes up the page stands at its prediction."""
        return self._lines(self.sheet.nearest, self.sheet.nearest, rings=True)

    def live(self, *, regions: bool) -> Figure | None:
        return self.ringed()

    def _lines(
        self, order: Rows, known: Rows, current: Ranked | None = None, *, rings: bool = False
    ) -> Figure | None:
        if not self.sheet.detail.plot:
            return None
        sheet, dataset = self.sheet, self.sheet.dataset
        ringed = {ranked.row.index for ranked in sheet.neighbours if rings}
        marks, links = [], []
        for place, ranked in enumerate(order):
            if ranked in known:
                end = float(ranked.measurement.distance), -place
                colour = sheet.outcome(ranked.row.target) if dataset.classes else None
                role = Role.RINGED if ranked.row.index in ringed else Role.ROW
                marks.append(Mark(end, "", colour.class_index if colour else None, role))
                links.append(Link((0, -place), end, dashed=current not in (None, ranked)))
        farthest = float(sheet.nearest[-1].measurement.distance) or 1
        panel = Panel(
            f"Distance from {sheet.query_name}",
            dataset.name_header,
            Window(-0.04 * farthest, 1.1 * farthest, 0.5 - len(order), 0.5),
            marks,
            links,
            equal=False,
            whole_x=all(ranked.measurement.distance % 1 == 0 for ranked in order),
            y_words=sorted((-place, ranked.row.name) for place, ranked in enumerate(order)),
        )
        return Figure([panel], dataset.classes, ["Neighbours are ringed."] if rings else [])


class PlaneViews(Views):
    """The axes stay still from slide to slide, so that the eye goes to what is new."""

    plane: Plane

    def __init__(self, what_if: WhatIf, plane: Plane) -> None:
        super().__init__(what_if)
        self.plane = plane

    def unscaled(self) -> "PlaneViews":
        scaling = tuple(UNSCALED for _ in self.plane.scaling)
        return PlaneViews(self.what_if, replace(self.plane, scaling=scaling))

    @cached_property
    def _home(self) -> Panel:
        """The rows and the anchor, whose axes every slide but a close-up uses."""
        anchored = Sheet(replace(self.sheet.working, query=self.what_if.anchor))
        return neighbourhood.with_query(self.plane, self.plane.rows(), anchored, SURROUND)

    @property
    def holds_query(self) -> bool:
        (x, y), window = self.plane.spot(self.what_if.query), self._home.window
        return window.holds((x, y if len(self.plane.axes) == 2 else window.top))

    @cached_property
    def _close_up(self) -> Window | None:
        """Round more rows than are likely to vote, so that it too stays still while k changes."""
        working, whole = self.sheet.working, self._home.window
        near = (*working.ranking[:CLOSE_UP_ROWS], *self.sheet.nearest, *working.neighbours)
        marks = self.plane.marks([ranked.row.index for ranked in near], named=False)
        spots = [mark.spot for mark in marks]
        window = Window.around(neighbourhood.and_query(self._bare, spots), SURROUND)
        across = window.width / whole.width
        up = window.height / whole.height if len(self.plane.axes) == 2 else across
        is_crowded = across * up < neighbourhood.CROWDED and len(set(spots)) > 1
        # A large table's axes are fitted to a sample, which a near row may lie outside.
        return window if is_crowded or not all(map(whole.holds, spots)) else None

    @cached_property
    def _bare(self) -> Panel:
        """The rows and the query, with nothing ringed."""
        near = (ranked.row.index for ranked in self.sheet.working.ranking[:SMALL_TABLE])
        return neighbourhood.with_query(self.plane, self.plane.rows(near), self.sheet, SURROUND)

    def _framed(self, panel: Panel, *, near: bool) -> Panel:
        closer = self._close_up if near else None
        titles = ["Close-up"] if closer else []
        if not self.plane.has_every_feature:
            titles.append(f"{len(self.plane.axes)} of {len(self.sheet.dataset.features)} features")
        window = closer or self._home.window
        # With features out of sight no length on the page is true, so the rows may as well fill it.
        equal = self._home.equal and not self.plane.hidden(self.what_if.query)
        return replace(panel, window=window, equal=equal, title=", ".join(titles))

    def _figure(self, panel: Panel, notes: Sequence[str] = ()) -> Figure:
        remarks = self.plane.remarks(self._home, self.what_if.query)
        return Figure([panel], self.sheet.dataset.classes, [*notes, *remarks])

    def data(self) -> Figure:
        panel, target = self._framed(self._bare, near=False), self.sheet.dataset.target
        if isinstance(target, NumberColumn) and self.plane.is_small and not self.plane.shows_target:
            # A number has no colour or shape to guess from, so it is written beside its row.
            rows = filter(self.plane.can_draw, self.plane.sample)
            values = (in_column(target, row).text for row in rows)
            marks = [mark._replace(note=next(values, mark.note)) for mark in panel.marks]
            panel = replace(panel, marks=marks)
        return self._figure(panel)

    def measured(self, rows: Rows, current: Ranked | None = None) -> Figure:
        *marks, query = self._bare.marks
        links = [*self._bare.links]
        # Lines along one axis would lie on top of each other.
        if not self.plane.is_line:
            lined = [ranked.row.index for ranked in rows[:MOST_LINKS] if ranked != current]
            links += map(self._link_to, self.plane.marks(lined, named=False))
        notes = []
        if current and self.plane.can_draw(current.row.index):
            (mark,) = self.plane.marks([current.row.index], named=True)
            distance = self.sheet.distance(current).text
            links.append(self._link_to(mark)._replace(label=distance, dashed=False))
            twins = mark, mark._replace(label="")
            marks = [other for other in marks if other not in twins]
            marks.append(mark._replace(note=distance))
        elif current:
            notes.append(f"{current.row.name} has a gap, so it has no place in the picture.")
        panel = replace(self._bare, marks=[*marks, query], links=links)
        return Figure([self._framed(panel, near=True)], self.sheet.dataset.classes, notes)

    def ranked(self) -> Figure:
        return self.measured(self.sheet.nearest)

    def _link_to(self, row: Mark) -> Link:
        """Where the target goes up the page, height is no part of the distance."""
        x, y = self._bare.marks[-1].spot
        return Link((x, row.spot[1] if self.plane.shows_target else y), row.spot)

    def ringed(self, *, answered: bool = False) -> Figure:
        whole = overview(self.sheet, self.plane, answered=answered)
        panel = self._framed(whole if self.plane.is_small else without_distances(whole), near=True)
        if self.plane.is_line and (window := neighbourhood.close_up(self.plane, whole)):
            panel = replace(panel, window=window)  # On one line, rings soon run into each other.
        return self._figure(panel, key_to(self.sheet, self.plane, panel))

    @property
    def has_regions(self) -> bool:
        return self._plot.is_filled

    def live(self, *, regions: bool) -> Figure:
        panel = self._framed(overview(self.sheet, self.plane, answered=True), near=False)
        if not self.plane.is_small:
            panel = without_distances(panel, named=False)
        is_partly_ringed = len(self.sheet.working.neighbours) > neighbourhood.MOST_RINGS
        notes = key_to(self.sheet, self.plane, panel)[:1] if is_partly_ringed else []
        if not (regions and self.has_regions):
            return self._figure(panel, notes)
        drawn = "line" if self.plane.shows_target else "shading"
        notes.append(f"The {drawn} is the prediction if {self.sheet.query_name} were moved there.")
        if held := self._plot.held_fixed:
            # It goes in the picture itself, because a slide may have no room for notes.
            panel, notes = replace(panel, footnote=held), [*notes, ROWS_DIFFER]
        return self._plot.shaded(self._figure(panel, notes))

    @property
    def _plot(self) -> Plot:
        # Where the query lies in the picture doesn't change the regions, so it is left out.
        axes, query = self.plane.axes, self.what_if.query
        through = tuple(None if at in axes else value for at, value in enumerate(query))

        def regions_of(dataset: Dataset, method: Method) -> Regions:
            return lambda spots: _predicted(dataset, method, axes, through, tuple(spots))

        return Plot(self.plane, [self.what_if.method], [self.sheet], regions_of)
