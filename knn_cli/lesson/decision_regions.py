"""The decision regions: what KNN would answer everywhere, for one k or for several."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle, pairwise

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.frozen import frozen
from knn_cli.lesson import neighbourhood
from knn_cli.lesson.explain.question import in_words
from knn_cli.lesson.figure import Curve, Figure, Panel, Regions, Shading
from knn_cli.lesson.plane import MOST_LABELLED, Plane
from knn_cli.lesson.sheet import Sheet, neighbours_named
from knn_cli.metrics.diet import Diet
from knn_cli.metrics.terms import TermMetric
from knn_cli.weightings import UNIFORM
from knn_cli.words import listed, mention

MARGIN = 0.1
MOST_CELLS = 30
CURVE_SPOTS = 600
# This many neighbours can be named in the picture, however close together they are.
FEW_NAMES = 3
ROWS_DIFFER = "The rows have other values there, so a row may not match the shading around it."


@frozen
class Plot:
    """There is a sheet for each method, or none if there is no query.

    `regions_of` predicts at spots of the plane. Any other feature is held at the query's value,
    so that the query always lies in the region of its own answer.
    """

    plane: Plane
    methods: Sequence[Method]
    sheets: Sequence[Sheet]
    regions_of: Callable[[Dataset, Method], Regions]

    @property
    def title(self) -> str:
        target = self.plane.dataset.target
        title = f"Predicting {mention(target.name)}" if target else "The nearest rows"
        return f"{title} for {self.sheets[0].asked}" if self.sheets else title

    def bare(self) -> Figure:
        """Nothing that gives an answer away."""
        panel = self._points()
        notes = [*self.plane.remarks(panel), *self._features_used()]
        return Figure([panel], self.plane.dataset.classes, notes)

    def figure(self) -> Figure:
        plane = self.plane
        panels = [self._answered(sheet) for sheet in self.sheets] or [
            replace(self._points(), title=f"k = {method.k:,}") for method in self.methods
        ]
        widest = max(panels, key=lambda panel: panel.window.width)
        if self.sheets and len(panels) > 1:
            panels = list(map(self._uncluttered, panels, self.sheets))
        query = self.sheets[0].working.query if self.sheets else None
        notes = [*self._notes(), *plane.remarks(widest, query)]
        if self.sheets:
            notes += neighbourhood.key_to(self.sheets[0], plane, panels[0])
        panels = [replace(panel, window=widest.window, equal=widest.equal) for panel in panels]
        if len(self.sheets) == 1:
            panels = neighbourhood.with_close_up(plane, panels[0])
        return self.shaded(Figure(panels, plane.dataset.classes, notes))

    def shaded(self, figure: Figure) -> Figure:
        """With whatever regions, cells or curve there are, for each panel's method."""
        panels = list(map(self._filled, figure.panels, cycle(self.methods)))
        target, shading = self.plane.dataset.target, None
        if isinstance(target, NumberColumn):
            shading = Shading(target.name, *map(float, target.range))
        return replace(figure, panels=panels, shading=shading)

    def _points(self) -> Panel:
        if self.sheets:
            return neighbourhood.with_query(self.plane, self.plane.rows(), self.sheets[0], MARGIN)
        return self.plane.panel(self.plane.rows(), MARGIN)

    def _answered(self, sheet: Sheet) -> Panel:
        panel = neighbourhood.overview(sheet, self.plane, answered=True)
        answer = "" if sheet.working.decision.prediction is None else f": {sheet.prediction.text}"
        footnote = _neighbours_note(sheet) if len(sheet.working.neighbours) > MOST_LABELLED else ""
        return replace(panel, title=f"k = {sheet.method.k:,}{answer}", footnote=footnote)

    def _uncluttered(self, panel: Panel, sheet: Sheet) -> Panel:
        """A panel that stands among others has no room for distances or a close-up.

        If its neighbours are close together, their names go underneath.
        """
        is_few = len(sheet.working.neighbours) <= FEW_NAMES
        if is_few or not neighbourhood.close_up(self.plane, panel):
            return neighbourhood.without_distances(panel)
        panel = neighbourhood.without_distances(panel, named=False)
        return replace(panel, footnote=_neighbours_note(sheet))

    @property
    def _has_regions(self) -> bool:
        """Whether a spot between the table's values has a distance that means anything."""
        metric = self.methods[0].metric
        only_compares = isinstance(metric, TermMetric) and metric.only_compares
        return metric.diet is not Diet.YES_OR_NO and not only_compares

    @property
    def is_filled(self) -> bool:
        """Whether there is shading, or a curve."""
        return self._has_regions and self.plane.dataset.target is not None

    @property
    def held_fixed(self) -> str:
        """What makes the picture a slice, if it is one."""
        sheet, names = self.sheets[0], [*map(mention, self.plane.dataset.feature_names)]
        hidden = self.plane.hidden(sheet.working.query)
        held = listed([f"{names[at]} = {sheet.query_cells[at].text}" for at in hidden], most=4)
        return f"A slice through {sheet.query_name}, with {held} held fixed." if held else ""

    def _has_cells(self, method: Method) -> bool:
        """A row lies in its own cell only if we can see all that is measured."""
        plane = self.plane
        is_whole = not (self.sheets and plane.hidden(self.sheets[0].working.query))
        is_small = len(plane.dataset) <= MOST_CELLS and all(map(plane.can_draw, plane.sample))
        return method.k == 1 and is_small and is_whole and len(plane.axes) == 2

    def _filled(self, panel: Panel, method: Method) -> Panel:
        dataset = self.plane.dataset
        if not self._has_regions:
            return panel
        if self._has_cells(method):
            panel = replace(panel, voronoi=self.regions_of(_each_row_a_class(dataset), method))
        if dataset.target is None:
            return panel
        regions = self.regions_of(dataset, method)
        if self.plane.shows_target:
            return replace(panel, curves=[_fitted_curve(panel, regions, method)])
        # With a large k each spot is slow to predict, but the borders are smooth.
        return replace(panel, regions=regions, coarseness=min(max(method.k / 200, 1) ** 0.5, 4))

    def _notes(self) -> list[str]:
        plane, method = self.plane, self.methods[0]
        notes, is_filled = [f"Method: {in_words(method)}."], self.is_filled
        if not self._has_regions:
            notes.append("This metric only asks which values match, so it has no regions to shade.")
        elif is_filled and not plane.shows_target:
            notes.append("The shading is the prediction at each spot.")
        if self._has_regions and any(map(self._has_cells, self.methods)):
            notes.append("At k = 1 each row has a Voronoi cell: the spots that are nearest to it.")
        if is_filled and self.sheets and self.held_fixed:
            notes += [self.held_fixed, ROWS_DIFFER]
        elif used := self._features_used():
            notes += [*used, "The predictions ignore the others."] if is_filled else used
        if is_filled and len(self.methods) > 1:
            notes.append(
                "A small k follows the noise (overfitting). A large k smooths the "
                f"{'curve' if plane.shows_target else 'boundary'} until the pattern is lost "
                "(underfitting)."
            )
        if self.sheets and (truth := self.sheets[0].truth) is not None:
            name, told = self.sheets[0].query_name, self.sheets[0].outcome(truth).text
            notes.append(f"{name} is left out of the training set. It is actually {told}.")
        return notes

    def _features_used(self) -> list[str]:
        plane, total = self.plane, len(self.plane.dataset.features)
        used = f"The picture uses {listed(plane.features)}, of {total:,} features."
        return [] if plane.has_every_feature else [used]


def _neighbours_note(sheet: Sheet) -> str:
    return f"Neighbours, nearest first: {neighbours_named(sheet.working, MOST_LABELLED)}."


def _each_row_a_class(dataset: Dataset) -> Dataset:
    """A table whose decision regions at k = 1 are the Voronoi cells.

    The rows are numbered in the order of their classes, so a tie on a border goes the same way.
    """
    target, rows = dataset.target, range(len(dataset))
    order = sorted(rows, key=lambda at: target.codes[at] if isinstance(target, TextColumn) else 0)
    return replace(dataset, target=TextColumn("", [*map(order.index, rows)], (*map(str, rows),)))


def _fitted_curve(panel: Panel, regions: Regions, method: Method) -> Curve:
    window = panel.window
    xs = [window.left + window.width * step / CURVE_SPOTS for step in range(CURVE_SPOTS + 1)]
    if method.weights != UNIFORM:
        # A weighted curve may come to a sharp point at each row.
        xs = sorted({*xs, *(mark.spot[0] for mark in panel.marks if window.holds(mark.spot))})
    spots = list(zip(xs, regions([(x, 0) for x in xs]), strict=True))
    if method.weights != UNIFORM:
        return Curve("prediction", spots)
    # A plain mean changes only when the neighbours do, so the curve is level between its steps.
    corners = spots[:1]
    for (before, height), (after, next_height) in pairwise(spots):
        if height != next_height:
            corners += [((before + after) / 2, height), ((before + after) / 2, next_height)]
    return Curve("prediction", [*corners, spots[-1]])
