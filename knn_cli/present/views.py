"""The picture at each stage of the lesson, for a table that has no plane to draw."""

from collections.abc import Sequence

from knn_cli.core.ranking import Ranked
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Role, Window
from knn_cli.lesson.pictures.plane import Plane
from knn_cli.lesson.sheet import class_span
from knn_cli.present.what_if import WhatIf


class Views:
    """No pictures at all. With a `plane`, a spot in the picture is a place for the query."""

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
        return None

    def measured(self, rows: Sequence[Ranked], current: Ranked | None = None) -> Figure | None:
        """With a line to each of these rows. The line to the `current` one stands out."""
        return None

    def ranked(self) -> Figure | None:
        return self.measured(self.sheet.nearest)

    def ringed(self) -> Figure | None:
        return None

    def live(self, *, regions: bool) -> Figure | None:
        return self.ringed()


class DistanceViews(Views):
    """Text and given distances have no place on a plane, so each row gets a line of its length."""

    def data(self) -> Figure | None:
        return self.measured(self.sheet.nearest) if self.sheet.distances_are_given else None

    def measured(self, rows: Sequence[Ranked], current: Ranked | None = None) -> Figure:
        return self._lines(self.sheet.in_file_order, rows, current)

    def ranked(self) -> Figure:
        return self._lines(self.sheet.nearest, self.sheet.nearest)

    def ringed(self) -> Figure:
        return self._lines(self.sheet.nearest, self.sheet.nearest, voters=self.sheet.neighbours)

    def _lines(
        self,
        order: Sequence[Ranked],
        known: Sequence[Ranked],
        current: Ranked | None = None,
        voters: Sequence[Ranked] = (),
    ) -> Figure:
        sheet, dataset = self.sheet, self.sheet.dataset
        ringed, marks, links = {one.row.index for one in voters}, [], []
        for place, one in enumerate(order):
            if one in known:
                end = float(one.measurement.distance), -place
                look = class_span(dataset, one.row.target).class_index if dataset.classes else None
                marks.append(
                    Mark(end, "", look, Role.RINGED if one.row.index in ringed else Role.ROW)
                )
                links.append(Link((0, -place), end, dashed=current not in (None, one)))
        farthest = float(sheet.nearest[-1].measurement.distance) or 1
        panel = Panel(
            f"Distance from {sheet.query_name}",
            dataset.name_header,
            Window(-0.04 * farthest, 1.1 * farthest, 0.5 - len(order), 0.5),
            marks,
            links,
            equal=False,
            whole_x=all(one.measurement.distance % 1 == 0 for one in order),
            y_words=sorted((-place, one.row.name) for place, one in enumerate(order)),
        )
        return Figure([panel], dataset.classes, ["Neighbours are ringed."] if voters else [])
