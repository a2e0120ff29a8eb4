"""The lesson as slides: the data, each step beside its picture, the answer, and the playground.

A `Storyboard` makes the slides for one question, and a `Show` keeps the class's place among them.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import work_out
from knn_cli.errors import InputError
from knn_cli.experiments.splits import LeaveOneOut
from knn_cli.experiments.tuning import try_each_k
from knn_cli.experiments.units import check_units, lopsided_ranges
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Block, Cell, Formula, Paragraph, Table, joined, notice, strong
from knn_cli.lesson.explain import distances, voting
from knn_cli.lesson.explain.question import in_words, question_step
from knn_cli.lesson.explain.scaling import scaling_step, units_step
from knn_cli.lesson.figure import Figure, Mark, Role
from knn_cli.lesson.scores import Scoreboard
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet, names_of, point_text
from knn_cli.maths.expression import abridged
from knn_cli.present.pages import Extra, Page, Pager, Slide, notes_of
from knn_cli.present.views import views_of
from knn_cli.present.what_if import SETTINGS, WhatIf
from knn_cli.words import counted, listed

# The curves run to a multiple of this, so that their axes seldom change with k.
KS_CHARTED = 25
# Testing every row of a larger table would keep the class waiting.
MOST_ROWS_CHARTED = 5_000
MOST_CLASSES_OFFERED = 4
# In a table of up to this many rows, every distance is worked out. Otherwise a few are.
ALL_WORKED, FEW_WORKED = 8, 3
MOST_COLUMNS = 4
# When a row is pointed at, a longer sum than this is shown without its middle steps.
MOST_TERMS = 4
# What the opening slide needs besides its table's rows.
OPENING_LINES = 14
PLAYGROUND = "What if?"


class Hint(NamedTuple):
    keys: str
    does: str


MOVE, CHANGE_K, THEME = Hint("←→", "move"), Hint("+-", "k"), Hint("t", "theme")
DRAG, EDIT = Hint("drag/ijkl", "Q"), Hint("e", "edit Q")
REGIONS, CURVES, RESET = Hint("r", "regions"), Hint("c", "curves"), Hint("0", "reset")


class Storyboard:
    """`chapters` make their slides only when asked, which keeps every key quick.

    `lines` is about how many lines of text a screen holds.
    """

    def __init__(self, what_if: WhatIf, lines: int) -> None:
        self.what_if, self.lines = what_if, lines
        self.sheet, self.views = what_if.sheet, views_of(what_if)
        self.method = f"k = {what_if.method.k:,}, {in_words(what_if.method)}"
        self.chapters: dict[str, Callable[[], list[Slide]]] = {"question": self._question}
        if self.sheet.is_scaled:
            self.chapters["scaling"] = self._scaling
        if not self.sheet.distances_are_given:
            self.chapters["distances"] = self._distances
        self.chapters |= {"ranking": self._ranking, "neighbours": self._neighbours}
        if self.sheet.dataset.target is not None:
            self.chapters["vote"] = self._vote
        if lopsided_ranges(self.sheet.dataset, what_if.method):
            self.chapters["units"] = self._units
        self.chapters[PLAYGROUND] = lambda: [self.playground(what_if.regions, what_if.curves)]

    @property
    def has_curves(self) -> bool:
        """One column of distances says nothing of how far the rows are from each other."""
        dataset = self.sheet.dataset
        is_one_column = self.sheet.distances_are_given and len(dataset.features) == 1
        has_rows_to_test = 2 < len(dataset) <= MOST_ROWS_CHARTED
        return dataset.target is not None and has_rows_to_test and not is_one_column

    def hints(self, chapter: str) -> list[Hint]:
        """The most useful first, since a narrow screen shows only the first few."""
        settings = [Hint(key, name) for key, name in SETTINGS.items() if self.what_if.others(name)]
        if not self.sheet.distances_are_given:
            settings.append(EDIT)
        if chapter != PLAYGROUND:
            return [MOVE, CHANGE_K, *settings, THEME]
        works = {DRAG: self.views.plane, REGIONS: self.views.has_regions, CURVES: self.has_curves}
        return [CHANGE_K, *(hint for hint in works if works[hint]), *settings, RESET, THEME, MOVE]

    def _slide(self, title: str, parts: Sequence[Block | Extra], picture: Figure | None) -> Slide:
        return Slide(title, parts, picture, self.views.plane)

    def _question(self) -> list[Slide]:
        sheet, views = self.sheet, self.views.unscaled()
        step, picture = question_step(sheet, notes=()), views.data()
        asked, *how_read = step.blocks
        room = max(self.lines - OPENING_LINES, FEW_WORKED)
        table = _data(sheet, room, views.plane.axes if views.plane else ())
        # With nothing to remark on, this only names the features, as the table does.
        told = [Extra(how_read)] if len(how_read) == 1 else how_read
        parts = [asked, Paragraph(_guess(sheet)), table, notes_of(picture), *told]
        return [Slide(step.title, parts, picture, views.plane, needs_picture=True)]

    def _scaling(self) -> list[Slide]:
        step = scaling_step(self.sheet)
        return [self._slide(step.title, step.blocks, self.views.data())]

    def _distances(self) -> list[Slide]:
        sheet, title = self.sheet, distances.distances_step(self.sheet).title
        rows = sheet.in_file_order
        few = rows if len(sheet.dataset) <= ALL_WORKED else rows[:FEW_WORKED]
        if sheet.is_wide:  # One long sum is enough to sit through.
            few = [sheet.nearest[0]]
        how, slides = distances.introduction(sheet), []
        for count, ranked in enumerate(few, start=1):
            rule = how if count == 1 else [block for block in how if isinstance(block, Formula)]
            so_far = _distances_so_far(sheet, few if sheet.is_wide else rows[:ALL_WORKED], count)
            picture = self.views.measured(few[:count], ranked)
            extras = notes_of(picture), Extra([so_far], [_on_its_side(so_far)])
            worked = distances.worked(sheet, ranked)
            slides.append(self._slide(title, [*rule, *worked, *extras], picture))
        return [*slides, self._slide(title, distances.every_row(sheet), self.views.measured(rows))]

    def _ranking(self) -> list[Slide]:
        step = voting.ranking_step(self.sheet)
        return [self._slide(step.title, step.blocks, self.views.ranked())]

    def _neighbours(self) -> list[Slide]:
        step, picture = voting.neighbours_step(self.sheet), self.views.ringed()
        parts = [*_unspoilt(step.blocks), notes_of(picture)]
        return [Slide(step.title, parts, picture, self.views.plane, needs_picture=True)]

    def _vote(self) -> list[Slide]:
        """The count, and then the same with all that was held back."""
        sheet, picture = self.sheet, self.views.ringed()
        step, weights = voting.deciding_step(sheet), voting.weights_table(sheet)
        # A table of weights names the neighbours already.
        voters = Extra([] if weights else voting.chosen(sheet), gives_way=True)
        count = [voters, *_unspoilt(step.blocks), Paragraph(notice("So what is the prediction?"))]
        tally = voting.tally_table(sheet, naming_voters=False) if sheet.dataset.classes else []
        recap = Extra(weights or voters.blocks, gives_way=True), Extra(tally)
        answer = [*recap, *_held_back(step.blocks), *voting.answer_step(sheet).blocks]
        slides = [self._slide("The answer", answer, self.views.ringed(answered=True))]
        if _held_back(tie := voting.ties_among(sheet)):
            slides.append(self._slide("Other ways to settle the tie", tie, slides[0].picture))
        return [self._slide(step.title, count, picture), *slides]

    def _units(self) -> list[Slide]:
        check = check_units(self.sheet.working)
        assert check
        step, scaled = units_step(self.sheet, check), replace(self.sheet, working=check.scaled)
        views = views_of(replace(self.what_if, sheet=scaled))
        parts = [*_held_back(step.blocks), Extra(voting.chosen(scaled))]
        return [
            self._slide(step.title, _unspoilt(step.blocks), self.views.ringed()),
            Slide("If the features were scaled", parts, views.ringed(answered=True), views.plane),
        ]

    def playground(self, regions: bool, curves: bool) -> Slide:
        sheet, picture, chart = self.sheet, self.views.live(regions=regions), None
        parts = _outcome(sheet)
        if names := [ranked.row.name for ranked in sheet.working.tied_for_last_place]:
            tie = notice("Distance tie: "), f"{listed(names, most=4)} are equally far away."
            parts.append(Extra([Paragraph(tie)]))
        named = Paragraph(f"Neighbours: {names_of(sheet.working.neighbours)}.")
        parts += [Extra(voting.chosen(sheet), [named]), notes_of(picture)]
        if curves and self.has_curves:
            try:
                chart = _error_curves(self.what_if)
            except InputError as error:  # A row that can't be tested mustn't stop the other keys.
                parts.insert(1, Paragraph((notice("No curves: "), error.message)))
        return Slide(PLAYGROUND, parts, picture, self.views.plane, needs_picture=True, chart=chart)


def _unspoilt(parts: Sequence[Block]) -> list[Block]:
    """Without their own figure, and without anything that gives the answer away."""
    return [block for block in parts if not isinstance(block, Figure | blocks.Spoiler)]


def _held_back(parts: Sequence[Block]) -> list[Block]:
    return [block for block in parts if isinstance(block, blocks.Spoiler)]


def _guess(sheet: Sheet) -> blocks.Text:
    dataset, name = sheet.dataset, sheet.query_name
    if dataset.target is None:
        return notice(f"Which rows do you think are nearest to {name}?")
    if not 1 < len(dataset.classes) <= MOST_CLASSES_OFFERED:
        return notice(f"What would you predict for {name}?")
    *others, last = (sheet.outcome(label) for label in dataset.classes)
    return (notice("What do you think: "), *joined(others), " or ", last, "?")


def _data(sheet: Sheet, room: int, drawn: Sequence[int]) -> Block:
    """The known rows with their labels, and under them the query with a question mark."""
    dataset, total = sheet.dataset, len(sheet.dataset)
    if sheet.distances_are_given:
        return _distances_so_far(sheet, sheet.in_file_order, len(sheet.nearest))
    count = min(sheet.detail.rows or (total if total <= SMALL_TABLE else room), total)
    # Spread through the table, since it may be sorted by class.
    rows = [dataset.row(turn * total // count) for turn in range(count)]
    headers = [dataset.name_header, *dataset.feature_names, *sheet.target_header]
    known: list[list[Cell]] = [
        [row.name, *sheet.value_cells(sheet.cells(row)), *sheet.target_cell(row)] for row in rows
    ]
    known += _and_so_on(count, total, len(headers))
    query = [strong(sheet.query_name), *sheet.value_cells(sheet.query_cells)]
    query += [notice("?") for _ in sheet.target_header]
    whole, features = Table(headers, [*known, query], len(known)), len(dataset.features)
    layouts = [lambda: [whole]]
    if features > MOST_COLUMNS or (drawn and count < total):
        kept = [0, *(1 + place for place in drawn or range(MOST_COLUMNS))]
        layouts.append(lambda: [whole.only([*kept, *range(1 + features, len(headers))])])
    return blocks.Choice(layouts)


def _distances_so_far(sheet: Sheet, rows: Sequence[Ranked], known: int) -> Table:
    """The first `known` of these rows have their distances, and the rest are still to come."""
    headers = [sheet.dataset.name_header, "Distance", *sheet.target_header]
    cells: list[list[Cell]] = []
    for place, ranked in enumerate(rows):
        distance = sheet.distance(ranked).cell() if place < known else blocks.Number("?")
        cells.append([ranked.row.name, distance, *sheet.target_cell(ranked.row)])
    return Table(headers, [*cells, *_and_so_on(len(rows), len(sheet.dataset), len(headers))])


def _on_its_side(table: Table) -> Table:
    """Just the names and the distances, in three lines."""
    names, lengths, *_ = zip(table.headers, *table.rows, strict=True)
    return Table([*map(str, names)], [lengths])


def _and_so_on(shown: int, total: int, columns: int) -> list[list[Cell]]:
    return [["..." for _ in range(columns)]] if shown < total else []


def pointed_at(sheet: Sheet, index: int) -> list[Block | Extra]:
    """The playground's text, with this row's working in place of whatever follows the tally."""
    # The ranking of a large table stops short, so the row is measured by itself.
    method = replace(sheet.working.method, k=1)
    ranked = work_out(sheet.dataset, sheet.working.query, method, [index]).ranking[0]
    row, metric = ranked.row, distances.term_metric(sheet) or sheet.method.metric
    name = strong(point_text(row.name, sheet.cells(row)) if sheet.has_short_rows else row.name)
    heading = Paragraph(name)
    for target in sheet.target_header:
        between = ": " if sheet.dataset.classes else f", {target}: "
        heading = Paragraph((name, between, sheet.outcome(row.target)))
    formulas = metric.worked(sheet.shown(ranked), briefly=len(row.point) > MOST_TERMS)
    return [*_outcome(sheet), heading, *map(abridged, formulas)]


def _outcome(sheet: Sheet) -> list[Block | Extra]:
    """The prediction, and the tally or the mean that gave it."""
    parts: list[Block | Extra] = [voting.answer_line(sheet), Extra(voting.against_truth(sheet))]
    if sheet.dataset.classes:
        parts.append(Extra(voting.tally_table(sheet, naming_voters=False), at_least=_votes(sheet)))
    elif sheet.dataset.target is not None:
        mean = voting.mean_formula(sheet)
        parts.append(Extra([mean], at_least=[Formula(mean.head, mean.steps[-2:])]))
    return parts


def _votes(sheet: Sheet) -> list[Block]:
    """The tally in one sentence, for when its table has no room."""
    votes = sheet.working.decision.votes or {}
    totals = voting.totals_of(sheet.working, sheet.detail.digits)
    leaders = sorted(filter(votes.get, votes), key=lambda label: -votes[label])
    shown = leaders[:MOST_CLASSES_OFFERED]
    counts = [(f"{totals[name].marked} for ", sheet.outcome(name)) for name in shown]
    end = ", ..." if len(counts) < len(leaders) else "."
    return [Paragraph((strong("Votes: "), *joined(counts), end))]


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


class Show:
    """Which chapter is showing, which of its slides, and which page. No other slide is laid out."""

    def __init__(self, what_if: WhatIf, pager: Pager) -> None:
        self._open(what_if, pager)
        self._go_to(0)

    def _open(self, what_if: WhatIf, pager: Pager) -> None:
        self.what_if, self.pager = what_if, pager
        self.storyboard = Storyboard(what_if, pager.height)
        self.chapters = [*self.storyboard.chapters]

    @property
    def page(self) -> Page:
        return self.pages[self.page_index]

    @property
    def position(self) -> str:
        places = [
            ("Step", self.chapter_index, len(self.chapters)),
            ("slide", self.slide_index, len(self.slides)),
            ("page", self.page_index, len(self.pages)),
        ]
        return ", ".join(f"{name} {at + 1}/{count}" for name, at, count in places if count > 1)

    def _go_to(self, chapter: int, slide: int = 0, page: int = 0) -> None:
        """-1 is the last of each."""
        self.chapter_index, self.chapter = chapter % len(self.chapters), self.chapters[chapter]
        self.slides = self.storyboard.chapters[self.chapter]()
        self._turn_to(slide, page)

    def _turn_to(self, slide: int, page: int) -> None:
        self.slide_index = min(slide, len(self.slides) - 1) % len(self.slides)
        self.pages = self.pager.pages(self.slides[self.slide_index])
        self.page_index = min(page, len(self.pages) - 1) % len(self.pages)

    def press(self, key: str) -> bool:
        """Acts on a key that the terminal and the browser share, and says whether it is one."""
        what_if = self.what_if
        match key:
            case "→" | "←":
                self._turn(1 if key == "→" else -1)
            case "home" | "end":
                self._go_to(0 if key == "home" else -1)
            case "+" | "-":
                self.ask(what_if.with_k(what_if.method.k + (1 if key == "+" else -1)))
            case "r" if not self.storyboard.views.has_regions:
                raise InputError("This picture has no regions to shade.")
            case "c" if not self.storyboard.has_curves:
                raise InputError(
                    "The error curves need a column to predict, and the distances between all the "
                    f"rows of a table that has 3 to {MOST_ROWS_CHARTED:,} of them."
                )
            case "r" | "c" if self.chapter != PLAYGROUND:
                layer = "regions" if key == "r" else "curves"
                raise InputError(f"The {layer} are on the last screen. Press End to go there.")
            case "r":
                self.change(replace(what_if, regions=not what_if.regions))
            case "c":
                self.change(replace(what_if, curves=not what_if.curves))
            case "0":
                self.ask(WhatIf.about(what_if.first, what_if.whole, what_if.read_query))
            case _ if key in SETTINGS:
                self.ask(what_if.with_next(SETTINGS[key]))
            case _:
                return False
        return True

    def _turn(self, way: int) -> None:
        """One page on for 1, or one back for -1."""
        nearest = 0 if way > 0 else -1
        if 0 <= self.page_index + way < len(self.pages):
            self.page_index += way
        elif 0 <= self.slide_index + way < len(self.slides):
            self._turn_to(self.slide_index + way, nearest)
        elif 0 <= self.chapter_index + way < len(self.chapters):
            self._go_to(self.chapter_index + way, nearest, nearest)

    def change(self, what_if: WhatIf | None = None, pager: Pager | None = None) -> None:
        """Another question or another window size, without losing the place."""
        earlier = self.chapters[: self.chapter_index]
        self._open(what_if or self.what_if, pager or self.pager)
        if self.chapter in self.chapters:
            self._go_to(self.chapters.index(self.chapter), self.slide_index, self.page_index)
        else:
            # A chapter that is gone gives way to the one before it, which spoils nothing.
            self._go_to(max(at for at, name in enumerate(self.chapters) if name in earlier), -1)

    def ask(self, what_if: WhatIf, *, is_dragging: bool = False) -> None:
        """Changes the question. The axes grow if Q has left them, but never under the pointer."""
        if not (is_dragging or views_of(what_if).holds_query):
            what_if = replace(what_if, anchor=what_if.query)
        self.change(what_if)
