"""The steps that sort the rows and choose the neighbours."""

from dataclasses import replace
from itertools import pairwise

from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Items,
    Number,
    Paragraph,
    Spoiler,
    Step,
    Table,
    Text,
    aside,
    code,
    notice,
    strong,
)
from knn_cli.lesson.explain.question import TIE_RULES
from knn_cli.lesson.pictures.neighbourhood import neighbourhood
from knn_cli.lesson.sheet import Sheet, names_of
from knn_cli.maths.expression import DISTANCE
from knn_cli.words import listed


def ranking_step(sheet: Sheet) -> Step:
    voters = {neighbour.row.index for neighbour in sheet.working.neighbours}
    rows: list[list[Cell]] = []
    for ranked in sheet.nearest:
        name = strong(ranked.row.name) if ranked.row.index in voters else ranked.row.name
        rows.append([Number(str(ranked.rank)), name, *_distance_and_target(sheet, ranked)])
    headers = ["Rank", sheet.dataset.name_header, "Distance", *sheet.target_header]
    blocks: list[Block] = [Table(headers, rows, rule_after=len(voters))]
    if any(near.rank == far.rank for near, far in pairwise(sheet.nearest)):
        blocks += aside("Rows at exactly the same distance share a rank.")
    return Step("ranking", "Sort, nearest first", blocks)


def _distance_and_target(sheet: Sheet, ranked: Ranked) -> list[Cell]:
    return [sheet.distance(ranked).cell(), *sheet.target_cell(ranked.row)]


def neighbours_step(sheet: Sheet) -> Step:
    k = sheet.method.k
    blocks = [*chosen(sheet), *ties_among(sheet), *neighbourhood(sheet)]
    return Step("neighbours", "The nearest row" if k == 1 else f"The {k:,} nearest", blocks)


def chosen(sheet: Sheet) -> list[Block]:
    """The table of neighbours, with each one's share if a tie divides the last places."""
    is_shared, rows = sheet.working.has_shared_places, []
    for neighbour in sheet.neighbours:
        share = [Number(str(neighbour.share))] if is_shared else []
        rows.append([neighbour.row.name, *_distance_and_target(sheet, neighbour), *share])
    headers = ["Neighbour", "Distance", *sheet.target_header, *(["Share"] if is_shared else [])]
    return [Table(headers, rows), *more_neighbours(sheet)]


def more_neighbours(sheet: Sheet) -> list[Paragraph]:
    """The note under a table of neighbours that was cut short."""
    more = len(sheet.working.neighbours) - len(sheet.neighbours)
    return aside(f"... and {more:,} more.") if more else []


def ties_among(sheet: Sheet) -> list[Block]:
    """Why the voters are not simply the first k rows, if they aren't."""
    working, k, rule = sheet.working, sheet.method.k, sheet.method.ties
    if not (tied := working.tied_for_last_place):
        return _without_a_vote(sheet)
    settled = TIE_RULES[rule]
    if rule is Ties.SHARE:
        settled += f", so each counts as {working.neighbours[-1].share}"
    told = (
        notice("Distance tie: "),
        f"{names_of(tied)} are equally far away ({sheet.distance(tied[0]).marked}), but "
        f"k = {k:,} leaves room for only {k - tied[0].rank + 1:,} of them. Here {settled}.",
    )
    others = Items([_under_rule(sheet, other) for other in Ties if other is not rule])
    return [*_without_a_vote(sheet), Paragraph(told), Spoiler([others])]


def _without_a_vote(sheet: Sheet) -> list[Block]:
    working, weighting = sheet.working, sheet.working.weighting
    if weighting.written(DISTANCE) is None:
        return [Paragraph(weighting.recipe)] if weighting.recipe else []
    last, k = working.neighbours[-1].rank, sheet.method.k
    silent = [ranked.row.name for ranked in working.ranking if last < ranked.rank <= k]
    return [Paragraph(f"A weight of 0 means no vote for {listed(silent)}.")] if silent else []


def _under_rule(sheet: Sheet, rule: Ties) -> Text:
    """What another tie rule would have answered."""
    other = sheet.working.revote(replace(sheet.method, ties=rule))
    prediction = other.decision.prediction
    result = names_of(other.neighbours) if prediction is None else sheet.outcome(prediction)
    end = " (after a tied vote)." if other.decision.vote_tie else "."
    return "With ", code(setting("ties", rule)), f", {TIE_RULES[rule]}: ", result, end
