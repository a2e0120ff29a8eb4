"""The words round a slide: the method in force, and the keys that do something here."""

from typing import NamedTuple

from knn_cli.lesson.explain.question import in_words
from knn_cli.present.storyboard import PLAYGROUND, Storyboard, has_curves
from knn_cli.present.what_if import WhatIf


class Hint(NamedTuple):
    """A key that `recalculates` needs the program, so a deck doesn't have it."""

    keys: str
    does: str
    recalculates: bool = False


MOVE, CHANGE_K, THEME = Hint("←→", "move"), Hint("+-", "k"), Hint("t", "theme")
REGIONS, CURVES = Hint("r", "regions"), Hint("c", "curves")


def method_line(what_if: WhatIf) -> str:
    return f"k = {what_if.method.k:,}, {in_words(what_if.method)}"


def hints(storyboard: Storyboard, chapter: str) -> list[Hint]:
    """The most useful first, since a narrow screen shows only the first few."""
    what_if, views = storyboard.what_if, storyboard.views
    settings = [
        Hint(setting[0], setting, recalculates=True)
        for setting in ("scale", "metric", "weights")
        if what_if.others(setting)
    ]
    if not what_if.sheet.distances_are_given:
        settings.append(Hint("e", "edit Q", recalculates=True))
    if chapter != PLAYGROUND:
        return [MOVE, CHANGE_K, *settings, THEME]
    first = [CHANGE_K]
    if views.plane:
        first.append(Hint("drag/ijkl", "Q", recalculates=True))
    if views.has_regions:
        first.append(REGIONS)
    if has_curves(what_if.sheet):
        first.append(CURVES)
    return [*first, *settings, Hint("0", "reset", recalculates=True), THEME, MOVE]
