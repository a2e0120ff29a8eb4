"""The decision regions: what KNN would answer everywhere, for one k or for several."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from knn_cli.columns import NumberColumn
from knn_cli.core.method import Method
from knn_cli.lesson.choices import in_words
from knn_cli.lesson.figure import Figure, Panel, Regions, Shading, Window
from knn_cli.lesson.pictures.neighbourhood import key_to, overview, uncluttered, with_close_up
from knn_cli.lesson.pictures.plane import Plane
from knn_cli.lesson.sheet import Sheet, outcome, point_text
from knn_cli.words import listed


def plot(
    plane: Plane,
    methods: Sequence[Method],
    sheets: Sequence[Sheet],
    regions: Callable[[Method], Regions],
) -> tuple[str, Figure]:
    """The title and the figure. There is a sheet for each method, or none with no query."""
    dataset, target = plane.dataset, plane.dataset.target
    panels = [overview(sheet, plane) for sheet in sheets] or [_rows_alone(plane)] * len(methods)
    if len(panels) > 1:
        panels = [uncluttered(panel) for panel in panels]
    widest = max(panels, key=lambda panel: panel.window.width)
    panels = [
        replace(
            panel,
            window=widest.window,
            equal=widest.equal,
            regions=regions(method) if target else None,
        )
        for panel, method in zip(panels, methods, strict=True)
    ]
    notes = [f"Method: {in_words(methods[0])}."]
    notes += _notes(plane, len(methods), bool(sheets)) + plane.remarks(widest)
    if sheets:
        notes += key_to(sheets[0], plane, panels[0])
    titles = [f"k = {method.k:,}" for method in methods]
    for position, sheet in enumerate(sheets):
        if (prediction := sheet.working.decision.prediction) is not None:
            titles[position] += f": {outcome(dataset, prediction, sheet.detail.digits).text}"
    if len(sheets) == 1:
        panels = with_close_up(plane, panels[0])
    panels[: len(titles)] = [replace(p, title=t) for p, t in zip(panels, titles, strict=False)]
    shading = (
        Shading(target.name, *map(float, target.range))
        if isinstance(target, NumberColumn)
        else None
    )
    title = f"Predicting {target.name}" if target else "The nearest rows"
    if sheets:
        title += f" for Q = {point_text(sheets[0].query_cells)}"
    return title, Figure(panels, dataset.classes, notes, shading)


def _rows_alone(plane: Plane) -> Panel:
    marks = plane.marks(plane.drawn)
    window = Window.around([mark.spot for mark in marks], margin=0.1)
    return Panel(*plane.names, window, marks, equal=plane.is_fair(window))


def _notes(plane: Plane, ks: int, has_query: bool) -> list[str]:
    notes = ["The shading is the prediction at each spot."] if plane.dataset.target else []
    if not plane.has_every_feature:
        total = len(plane.dataset.features)
        notes.append(f"The picture uses {listed(plane.features)}, of {total} features.")
        notes += ["The regions are for these alone."] * bool(plane.dataset.target)
        notes += [f"Q's neighbours and answer come from all {total}."] * has_query
    if ks > 1 and plane.dataset.target:
        notes.append(
            "A smaller k bends around single rows (overfitting); "
            "a larger one smooths the borders, until real detail is lost (underfitting)."
        )
    return notes
