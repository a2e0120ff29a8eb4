"""The lesson as slides: the data, each step beside its picture, the answer, and the playground."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.errors import InputError
from knn_cli.experiments.splits import LeaveOneOut
from knn_cli.experiments.tuning import try_each_k
from knn_cli.experiments.units import check_units, lopsided_ranges
from knn_cli.lesson.blocks import (
    Block,
    Cell,
    Choice,
    Formula,
    Number,
    Paragraph,
    Spoiler,
    Step,
    Table,
    Text,
    joined,
    notice,
    strong,
)
from knn_cli.lesson.explain.distances import distances_step, every_row, introduction, worked
from knn_cli.lesson.explain.neighbours import chosen, neighbours_step, ranking_step, ties_among
from knn_cli.lesson.explain.question import in_words, question_step
from knn_cli.lesson.explain.scaled_values import scaling_step
from knn_cli.lesson.explain.units_check import units_step
from knn_cli.lesson.explain.voting import (
    against_truth,
    answer_line,
    answer_step,
    deciding_step,
    mean_formula,
    tally_table,
    totals_of,
    weights_table,
)
from knn_cli.lesson.figure import Figure, Mark, Role
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet, class_span, names_of
from knn_cli.lesson.tune.scores import Scoreboard
from knn_cli.maths.expression import Atom
from knn_cli.present.pages import Extra, Slide, notes_of
from knn_cli.present.views import Views, views_of
from knn_cli.present.what_if import WhatIf
from knn_cli.words import counted, listed

# The curves run to a multiple of this, so that their axes seldom change with k.
KS_CHARTED = 25
# Testing every row of a larger table would keep the class waiting.
MOST_ROWS_CHARTED = 5_000
MOST_CLASSES_OFFERED = 4
WHAT_IF = "What if?"


def outcome(sheet: Sheet) -> list[Block | Extra]:
    """The prediction, and the tally or the mean that gave it."""
    blocks: list[Block | Extra] = [answer_line(sheet), Extra(against_truth(sheet))]
    if sheet.dataset.classes:
        blocks.append(Extra(tally_table(sheet, naming_voters=False), at_least=_votes(sheet)))
    elif sheet.dataset.target is not None:
        mean = mean_formula(sheet)
        blocks.append(Extra([mean], at_least=[Formula(mean.head, mean.steps[-2:])]))
    return blocks


def playground(what_if: WhatIf, views: Views) -> Slide:
    sheet, picture = what_if.sheet, views.live(regions=what_if.regions)
    named = Paragraph(f"Neighbours: {names_of(sheet.working.neighbours)}.")
    blocks = [*outcome(sheet), Extra(_tie(sheet)), Extra(chosen(sheet), [named]), notes_of(picture)]
    chart = None
    if what_if.curves and has_curves(sheet):
        try:
            chart = _error_curves(what_if)
        except InputError as error:  # A row that can't be tested mustn't stop the other keys.
            blocks.insert(1, Paragraph((notice("No curves: "), error.message)))
    return Slide(WHAT_IF, blocks, picture, views.plane, needs_picture=True, chart=chart)


def _votes(sheet: Sheet) -> list[Block]:
    """The tally in one sentence, for when its table has no room."""
    votes = sheet.working.decision.votes or {}
    totals = totals_of(sheet.working, sheet.detail.digits)
    leaders = sorted(filter(votes.get, votes), key=lambda label: -votes[label])
    counts: list[Text] = [
        (f"{totals[label].marked} for ", class_span(sheet.dataset, label))
        for label in leaders[:MOST_CLASSES_OFFERED]
    ]
    end = ", ..." if len(counts) < len(leaders) else "."
    return [Paragraph((strong("Votes: "), *joined(counts), end))]


def _tie(sheet: Sheet) -> list[Block]:
    names = [ranked.row.name for ranked in sheet.working.tied_for_last_place]
    tie = notice("Distance tie: "), f"{listed(names, most=4)} are equally far away."
    return [Paragraph(tie)] if names else []


def has_curves(sheet: Sheet) -> bool:
    """One column of distances says nothing of how far the rows are from each other."""
    dataset = sheet.dataset
    is_one_column = sheet.distances_are_given and len(dataset.features) == 1
    has_rows_to_test = 2 < len(dataset) <= MOST_ROWS_CHARTED
    return dataset.target is not None and has_rows_to_test and not is_one_column


def _error_curves(what_if: WhatIf) -> Figure:
    """The error of each k, with the current one marked in place of the best."""
    sheet, k = what_if.sheet, what_if.method.k
    dataset = what_if.whole if sheet.dataset is what_if.first.dataset else sheet.dataset
    most = min(k + -k % KS_CHARTED, len(dataset) - 1)
    chart = _chart(dataset, replace(sheet.working.method, k=1), most, sheet.detail.digits)
    # A query may name only some of the features, and `tune` would then test more than this does.
    used = "" if sheet.distances_are_given else f", {counted(len(dataset.features), 'feature')}"
    panel = replace(chart.panels[0], x_name=f"k (tested on {len(dataset):,} rows{used})")
    # One word each keeps the legend to a line, and the axis says what they measure.
    curves = [curve._replace(name=curve.name.split()[0]) for curve in panel.curves[:2]]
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


# In a table of up to this many rows, every distance is worked out. Otherwise a few are.
ALL_WORKED, FEW_WORKED = 8, 3
MOST_COLUMNS = 4
# What the opening slide needs besides its table's rows.
OPENING_LINES = 14
PLAYGROUND = "playground"


class Storyboard:
    """`chapters` make their slides only when asked, which keeps every key quick.

    `lines` is about how many lines of text a screen holds.
    """

    def __init__(self, what_if: WhatIf, lines: int) -> None:
        self.what_if, self.lines = what_if, lines
        self.sheet, self.views = what_if.sheet, views_of(what_if)
        chapters: dict[str, Callable[[], list[Slide]]] = {"question": self._question}
        if self.sheet.is_scaled:
            chapters["scaling"] = self._scaling
        if not self.sheet.distances_are_given:
            chapters["distances"] = self._distances
        chapters |= {"ranking": self._ranking, "neighbours": self._neighbours}
        if self.sheet.dataset.target is not None:
            chapters["vote"] = self._vote
        if lopsided_ranges(self.sheet.dataset, what_if.method):
            chapters["units"] = self._units
        self.chapters = chapters | {PLAYGROUND: lambda: [playground(what_if, self.views)]}

    def _slide(self, title: str, blocks: Sequence[Block | Extra], picture: Figure | None) -> Slide:
        return Slide(title, blocks, picture, self.views.plane)

    def _question(self) -> list[Slide]:
        sheet, views = self.sheet, self.views.unscaled()
        step, picture = question_step(sheet, notes=()), views.data()
        asked, *how_read = step.blocks
        room = max(self.lines - OPENING_LINES, FEW_WORKED)
        table = _data(sheet, room, views.plane.axes if views.plane else ())
        # With nothing to remark on, this only names the features, as the table does.
        told = [Extra(how_read)] if len(how_read) == 1 else how_read
        blocks = [asked, Paragraph(_guess(sheet)), *table, notes_of(picture), *told]
        return [Slide(step.title, blocks, picture, views.plane, needs_picture=True)]

    def _scaling(self) -> list[Slide]:
        step = scaling_step(self.sheet)
        return [self._slide(step.title, step.blocks, self.views.data())]

    def _distances(self) -> list[Slide]:
        sheet, title = self.sheet, distances_step(self.sheet).title
        rows = sheet.in_file_order
        few = rows if len(sheet.dataset) <= ALL_WORKED else rows[:FEW_WORKED]
        if sheet.is_wide:  # One long sum is enough to sit through.
            few = [sheet.nearest[0]]
        how, slides = introduction(sheet), []
        for count, ranked in enumerate(few, start=1):
            rule = how if count == 1 else [block for block in how if isinstance(block, Formula)]
            so_far = _distances_so_far(sheet, few if sheet.is_wide else rows[:ALL_WORKED], count)
            picture = self.views.measured(few[:count], ranked)
            blocks = [
                *rule,
                *worked(sheet, ranked),
                notes_of(picture),
                Extra([so_far], [_on_its_side(so_far)]),
            ]
            slides.append(self._slide(title, blocks, picture))
        picture = self.views.measured(rows)
        return [*slides, self._slide(title, every_row(sheet), picture)]

    def _ranking(self) -> list[Slide]:
        step = ranking_step(self.sheet)
        return [self._slide(step.title, step.blocks, self.views.ranked())]

    def _neighbours(self) -> list[Slide]:
        step, picture = neighbours_step(self.sheet), self.views.ringed()
        slide = self._slide(step.title, [*_unspoilt(step), notes_of(picture)], picture)
        return [replace(slide, needs_picture=True)]

    def _vote(self) -> list[Slide]:
        """The count, and then the same with all that was held back."""
        step, picture = deciding_step(self.sheet), self.views.ringed()
        weights, asking = weights_table(self.sheet), notice("So what is the prediction?")
        # A table of weights names the neighbours already.
        voters = Extra([] if weights else chosen(self.sheet), gives_way=True)
        tally = tally_table(self.sheet, naming_voters=False) if self.sheet.dataset.classes else []
        recap = Extra(weights or voters.blocks, gives_way=True), Extra(tally)
        answer = [*_held_back(step.blocks), *answer_step(self.sheet).blocks]
        slides = [
            self._slide(step.title, [voters, *_unspoilt(step), Paragraph(asking)], picture),
            self._slide("The answer", [*recap, *answer], self.views.ringed(answered=True)),
        ]
        if _held_back(tie := ties_among(self.sheet)):
            slides.append(self._slide("Other ways to settle the tie", tie, slides[-1].picture))
        return slides

    def _units(self) -> list[Slide]:
        check = check_units(self.sheet.working)
        assert check
        step, scaled = units_step(self.sheet, check), replace(self.sheet, working=check.scaled)
        views = views_of(replace(self.what_if, sheet=scaled))
        blocks = [*_held_back(step.blocks), Extra(chosen(scaled))]
        picture = views.ringed(answered=True)
        once_scaled = Slide("If the features were scaled", blocks, picture, views.plane)
        return [self._slide(step.title, _unspoilt(step), self.views.ringed()), once_scaled]


def _unspoilt(step: Step) -> list[Block]:
    """Without its own figure, and without anything that gives the answer away."""
    return [block for block in step.blocks if not isinstance(block, Figure | Spoiler)]


def _held_back(blocks: Sequence[Block]) -> list[Block]:
    return [block for block in blocks if isinstance(block, Spoiler)]


def _guess(sheet: Sheet) -> Text:
    dataset, name = sheet.dataset, sheet.query_name
    if dataset.target is None:
        return notice(f"Which rows do you think are nearest to {name}?")
    if not 1 < len(dataset.classes) <= MOST_CLASSES_OFFERED:
        return notice(f"What would you predict for {name}?")
    *others, last = (class_span(dataset, label) for label in dataset.classes)
    return (notice("What do you think: "), *joined(others), " or ", last, "?")


def _data(sheet: Sheet, room: int, drawn: Sequence[int]) -> list[Block]:
    """The known rows with their labels, and under them the query with a question mark."""
    dataset, total = sheet.dataset, len(sheet.dataset)
    if sheet.distances_are_given:
        return [_distances_so_far(sheet, sheet.in_file_order, len(sheet.nearest))]
    count = min(sheet.detail.rows or (total if total <= SMALL_TABLE else room), total)
    # Spread through the table, since it may be sorted by class.
    rows = [dataset.row(turn * total // count) for turn in range(count)]

    def table(places: Sequence[int]) -> list[Block]:
        def cells(values: Sequence[Atom]) -> list[Cell]:
            every = sheet.value_cells(values)
            return [every[place] for place in places]

        names = [dataset.features[place].name for place in places]
        headers = [dataset.name_header, *names, *sheet.target_header]
        known: list[list[Cell]] = [
            [row.name, *cells(sheet.cells(row)), *sheet.target_cell(row)] for row in rows
        ]
        known += _and_so_on(count, total, len(headers))
        query = [strong(sheet.query_name), *cells(sheet.query_cells)]
        query += [notice("?") for _ in sheet.target_header]
        return [Table(headers, [*known, query], rule_after=len(known))]

    every = range(len(dataset.features))
    layouts = [lambda: table(every)]
    if len(every) > MOST_COLUMNS or (drawn and count < total):
        layouts.append(lambda: table(drawn or every[:MOST_COLUMNS]))
    return [Choice(layouts)]


def _distances_so_far(sheet: Sheet, rows: Sequence[Ranked], known: int) -> Table:
    """The first `known` of these rows have their distances, and the rest are still to come."""
    headers = [sheet.dataset.name_header, "Distance", *sheet.target_header]
    cells: list[list[Cell]] = [
        [
            ranked.row.name,
            sheet.distance(ranked).cell() if place < known else Number("?"),
            *sheet.target_cell(ranked.row),
        ]
        for place, ranked in enumerate(rows)
    ]
    return Table(headers, [*cells, *_and_so_on(len(rows), len(sheet.dataset), len(headers))])


def _on_its_side(table: Table) -> Table:
    """Just the names and the distances, in three lines."""
    names, distances, *_ = zip(table.headers, *table.rows, strict=True)
    return Table([*map(str, names)], [distances])


def _and_so_on(shown: int, total: int, columns: int) -> list[list[Cell]]:
    return [["..." for _ in range(columns)]] if shown < total else []


class Hint(NamedTuple):
    keys: str
    does: str


MOVE, CHANGE_K, THEME = Hint("←→", "move"), Hint("+-", "k"), Hint("t", "theme")
REGIONS, CURVES, RESET = Hint("r", "regions"), Hint("c", "curves"), Hint("0", "reset")


def method_line(what_if: WhatIf) -> str:
    return f"k = {what_if.method.k:,}, {in_words(what_if.method)}"


def hints(storyboard: Storyboard, chapter: str) -> list[Hint]:
    """The most useful first, since a narrow screen shows only the first few."""
    what_if, views = storyboard.what_if, storyboard.views
    settings = [
        Hint(setting[0], setting)
        for setting in ("scale", "metric", "weights")
        if what_if.others(setting)
    ]
    if not what_if.sheet.distances_are_given:
        settings.append(Hint("e", "edit Q"))
    if chapter != PLAYGROUND:
        return [MOVE, CHANGE_K, *settings, THEME]
    first = [CHANGE_K]
    if views.plane:
        first.append(Hint("drag/ijkl", "Q"))
    if views.has_regions:
        first.append(REGIONS)
    if has_curves(what_if.sheet):
        first.append(CURVES)
    return [*first, *settings, RESET, THEME, MOVE]
