"""The last slide: picture, tally and prediction together, for the class to ask "what if?"."""

from dataclasses import replace
from functools import lru_cache

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.errors import InputError
from knn_cli.experiments.splits import LeaveOneOut
from knn_cli.experiments.tuning import try_each_k
from knn_cli.lesson.blocks import Block, Paragraph, notice
from knn_cli.lesson.explain.answer import against_truth, answer_line
from knn_cli.lesson.explain.averaging import mean_formula
from knn_cli.lesson.explain.neighbours import chosen
from knn_cli.lesson.explain.voting import tally_table
from knn_cli.lesson.figure import Figure, Mark, Role
from knn_cli.lesson.sheet import Sheet
from knn_cli.lesson.tune.scores import Scoreboard
from knn_cli.present.slide import Extra, Slide, notes_of
from knn_cli.present.views import Views
from knn_cli.present.what_if import WhatIf
from knn_cli.words import listed

# The curves run to a multiple of this, so that their axes seldom change with k.
KS_CHARTED = 25
# Testing every row of a larger table would keep the class waiting.
MOST_ROWS_CHARTED = 5_000


def playground(what_if: WhatIf, views: Views) -> Slide:
    sheet, picture = what_if.sheet, views.live(regions=what_if.regions)
    blocks: list[Block | Extra] = [answer_line(sheet), Extra(against_truth(sheet))]
    if sheet.dataset.classes:
        blocks.append(Extra(tally_table(sheet, naming_voters=False)))
    elif sheet.dataset.target is not None:
        blocks.append(Extra([mean_formula(sheet)]))
    blocks += [Extra(_tie(sheet)), Extra(chosen(sheet)), notes_of(picture)]
    chart = None
    if what_if.curves and has_curves(sheet):
        try:
            chart = _error_curves(sheet)
        except InputError as error:  # A row that can't be tested mustn't stop the other keys.
            blocks.insert(1, Paragraph((notice("No curves: "), error.message)))
    return Slide("What if?", blocks, picture, views.plane, needs_picture=True, chart=chart)


def _tie(sheet: Sheet) -> list[Block]:
    names = [ranked.row.name for ranked in sheet.working.tied_for_last_place]
    return [Paragraph((notice("Distance tie: "), f"{listed(names, most=4)}."))] if names else []


def has_curves(sheet: Sheet) -> bool:
    """One column of distances says nothing of how far the rows are from each other."""
    dataset = sheet.dataset
    is_one_column = sheet.distances_are_given and len(dataset.features) == 1
    return (
        dataset.target is not None and not is_one_column and 2 < len(dataset) <= MOST_ROWS_CHARTED
    )


def _error_curves(sheet: Sheet) -> Figure:
    """The error of each k, with the current one marked in place of the best."""
    dataset, k = sheet.dataset, sheet.working.method.k
    most = min(k + -k % KS_CHARTED, len(dataset) - 1)
    chart = _chart(dataset, replace(sheet.working.method, k=1), most, sheet.detail.digits)
    panel = chart.panels[0]
    # One word each keeps the legend to a line, and the axis says what they measure.
    curves = [one._replace(name=one.name.split()[0]) for one in panel.curves[:2]]
    marks = [Mark(spot, f"k = {k:,}", role=Role.RINGED) for spot in curves[0].spots if spot[0] == k]
    # The largest k can't be tested, since a row must be hidden, but it needs its place on the axis.
    right = max(panel.window.right, len(dataset) + 0.2 if most == len(dataset) - 1 else 0)
    window = panel.window._replace(right=right)
    return Figure([replace(panel, marks=marks, curves=curves, walls=[k], window=window)])


@lru_cache(maxsize=8)
def _chart(dataset: Dataset, method: Method, most: int, digits: int) -> Figure:
    split = LeaveOneOut()
    tuning = try_each_k(split, split.of(dataset), method, range(1, most + 1))
    return Scoreboard(tuning, digits).chart()
