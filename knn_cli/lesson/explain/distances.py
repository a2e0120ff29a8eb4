"""Measuring: the formula, one row in full and then every row. Also the lesson on one distance."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from knn_cli.columns import TextColumn
from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson.blocks import (
    Answer,
    Block,
    Cell,
    Choice,
    Formula,
    Lesson,
    Number,
    Paragraph,
    Step,
    Table,
    code,
    quiet,
    strong,
)
from knn_cli.lesson.explain.question import reading
from knn_cli.lesson.explain.scaled_values import ranges_table
from knn_cli.lesson.explain.wide import (
    SKIPPED,
    gathered,
    in_parts,
    listed_features,
    other_features,
    side_by_side,
    worked_down,
)
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Window
from knn_cli.lesson.pictures.neighbourhood import plane_of
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet, point_text
from knn_cli.maths.expression import DISTANCE, Expression, Numeral, Run, Symbol, Word, abridged
from knn_cli.metrics.manhattan import Manhattan
from knn_cli.metrics.metric import Pair, Shown, pair_up
from knn_cli.metrics.terms import TermMetric, weights_of
from knn_cli.words import counted, listed

Layout = Callable[[], Sequence[Block]]

MOST_TERMS = 100
DIFF_EXPLAINED = "diff(a, b) is 0 when the two values are the same, and 1 when they are not."
WEIGHTS_EXPLAINED = "Each feature's term is multiplied by its weight."


def distances_step(sheet: Sheet) -> Step:
    blocks = introduction(sheet)
    if not sheet.distances_are_given:
        blocks += worked(sheet, _example(sheet))
    blocks += _left_out(sheet) if _is_brief(sheet) else every_row(sheet)
    return Step("distances", "Distance to every row", blocks)


def _is_brief(sheet: Sheet) -> bool:
    """Whether there are too many terms to show them all unasked."""
    terms = len(sheet.dataset) * len(sheet.dataset.features)
    return sheet.is_wide and terms > MOST_TERMS and sheet.detail.rows is None


def _example(sheet: Sheet) -> Ranked:
    """The first row, unless another can show what a gap does. Of a wide table, the nearest."""
    if sheet.is_wide:
        return sheet.nearest[0]
    rows = sheet.in_file_order
    return next((ranked for ranked in rows if None in ranked.row.point), rows[0])


def introduction(sheet: Sheet) -> list[Block]:
    """How the distance is worked out, in words and as a formula."""
    metric = sheet.method.metric
    if notation := term_metric(sheet):
        tables = _TermTables(sheet, notation)
        told, formulas = tables.recipe(), [] if sheet.is_wide else [tables.formula()]
    else:
        told, formulas = [metric.recipe], metric.formulas(sheet.shown(sheet.nearest[0]))
    if sheet.has_gaps and not sheet.distances_are_given:
        told.append(metric.gap_rule)
    elif sheet.distances_are_given and sheet.query_name in sheet.dataset.feature_names:
        told.append(f"Read them from the column headed {sheet.query_name}.")
    ranges = ranges_table(sheet) if metric.own_scale and not sheet.is_wide else []
    return [Paragraph(" ".join(told)), *ranges, *map(abridged, formulas)]


def worked(sheet: Sheet, ranked: Ranked) -> list[Block]:
    """One row's values put into the formula, and each step from there to its distance."""
    if sheet.is_wide:
        return worked_down(sheet, ranked)
    metric = term_metric(sheet) or sheet.method.metric
    return [*metric.worked(sheet.shown(ranked))]


def every_row(sheet: Sheet) -> list[Block]:
    """Every row's working: across the page if it fits, and otherwise down it."""
    if sheet.distances_are_given:
        return [*_left_out(sheet), _table(sheet, with_values=False)]
    if _is_brief(sheet):
        return [*_left_out(sheet), *side_by_side(sheet)]
    metric = term_metric(sheet)
    *across, down = _TermTables(sheet, metric).layouts() if metric else _figure_layouts(sheet)

    def stacked() -> list[Block]:
        example, notation = _example(sheet), metric or sheet.method.metric
        others = (sheet.shown(ranked) for ranked in sheet.in_file_order if ranked is not example)
        return [formula for shown in others for formula in notation.worked(shown, briefly=True)]

    layouts = [down] if sheet.is_wide else [*across, stacked if sheet.has_short_rows else down]
    return [*_left_out(sheet), Choice(layouts)]


def _figure_layouts(sheet: Sheet) -> list[Layout]:
    return [
        lambda: [_table(sheet, with_values=True)],
        lambda: [_table(sheet, with_values=False)],
        lambda: [in_parts(_table(sheet, with_values=False), 1)],
    ]


def _left_out(sheet: Sheet) -> list[Block]:
    dataset, ranking = sheet.dataset, sheet.working.ranking
    total, shown = len(dataset), len(sheet.nearest)
    if shown == total:
        return []
    if shown == len(ranking) < sheet.detail.rows_wanted(total) and total - shown <= SMALL_TABLE:
        measured = {ranked.row.index for ranked in ranking}
        names = listed([dataset.name(index) for index in range(total) if index not in measured])
        why = f"Too many values are missing to compare with {sheet.query_name}"
        return [Paragraph(f"{why}, so there is no distance for {names}.")]
    done = "are in the table" if sheet.distances_are_given else "were computed"
    counts = f"All {total:,} distances {done}. Here are the nearest {shown:,}; "
    left_out = quiet(f"{counts}{total - shown:,} are left out (")
    return [Paragraph((left_out, code(setting("rows")), quiet(" shows more).")))]


def _table(sheet: Sheet, *, with_values: bool) -> Table:
    rows: list[list[Cell]] = []
    for ranked in sheet.in_file_order:
        figures = sheet.method.metric.figures(sheet.shown(ranked))
        values = sheet.value_cells(sheet.values(ranked.row)) if with_values else []
        results = (figure.cell() for figure in (*figures.values(), sheet.distance(ranked)))
        rows.append([ranked.row.name, *values, *results])
    features = sheet.dataset.feature_names if with_values else []
    last = f"Distance to {sheet.query_name}" if sheet.distances_are_given else "Distance"
    return Table([sheet.dataset.name_header, *features, *figures, last], rows)


def term_metric(sheet: Sheet) -> TermMetric | None:
    """The metric, if it has one term for each feature, so that a table can show the terms.

    With one feature, every length is a plain subtraction, and is written as that.
    """
    method = sheet.method
    if not isinstance(method.metric, TermMetric):
        return None
    is_plain = method.metric.is_length and not method.feature_weights
    return _Subtraction() if is_plain and len(sheet.dataset.features) == 1 else method.metric


class _Subtraction(Manhattan):
    recipe = "With one feature, subtract and drop any minus sign."

    def terms(self, shown: Shown) -> list[Numeral]:
        return [shown.distance]


class _Part(NamedTuple):
    """One feature of one row, from its value to its term."""

    pair: Pair
    subtraction: Expression
    difference: Numeral
    term: Numeral


class _TermTables:
    """The working of a metric that has one term for each feature, as a formula and as tables."""

    def __init__(self, sheet: Sheet, metric: TermMetric) -> None:
        self.sheet, self.metric = sheet, metric
        features, scaling = sheet.dataset.features, sheet.scaling
        self.is_text = [isinstance(feature, TextColumn) for feature in features]
        self.deltas = [Run((Symbol("Δ"), Word(feature.name))) for feature in features]
        self.term_headers = list(map(metric.weighted_term, self.deltas, scaling, self.is_text))

    def recipe(self) -> list[str]:
        told = [self.metric.recipe]
        if self.metric.only_compares or any(self.is_text):
            told.append(DIFF_EXPLAINED)
        if self.sheet.method.feature_weights:
            told.append(WEIGHTS_EXPLAINED)
        return told

    def formula(self) -> Formula:
        _, every = weights_of((), self.sheet.working.scaling)
        return Formula(DISTANCE, [self.metric.written_whole(self.term_headers, every, every)])

    def layouts(self) -> list[Layout]:
        """One table, a table each for the differences and the terms, or the features downwards."""
        return [
            lambda: [self._one_table()],
            lambda: [self._subtraction_table(), self._terms_table()],
            lambda: [*self._arrow_table(), self._terms_table()],
            self._down_the_page,
        ]

    @cached_property
    def _rows(self) -> list[tuple[Ranked, Shown, dict[int, _Part]]]:
        rows, metric = [], self.metric
        for ranked in self.sheet.in_file_order:
            shown = self.sheet.shown(ranked)
            stages = metric.subtractions(shown), metric.differences(shown), metric.terms(shown)
            parts = map(_Part, shown.pairs, *stages)
            rows.append((ranked, shown, {part.pair.place: part for part in parts}))
        return rows

    def _each(self, cell: Callable[[_Part], Cell]) -> list[list[Cell]]:
        """For each row, a cell for each feature."""
        places = range(len(self.deltas))
        return [
            [cell(parts[place]) if place in parts else SKIPPED for place in places]
            for *_, parts in self._rows
        ]

    def _table(self, headers: Sequence[str | Expression], *sides: list[list[Cell]]) -> Table:
        names = [[ranked.row.name] for ranked, *_ in self._rows]
        rows = [[cell for side in row for cell in side] for row in zip(names, *sides, strict=True)]
        return Table([self.sheet.dataset.name_header, *headers], rows)

    def _one_table(self) -> Table:
        def term(part: _Part) -> Cell:
            is_text = self.is_text[part.pair.place]
            written = self.metric.weighted_term(part.difference, part.pair.scale, is_text)
            return part.term.cell(None if isinstance(written, Numeral) else written)

        sheet = self.sheet
        values = [sheet.value_cells(sheet.values(ranked.row)) for ranked, *_ in self._rows]
        last_headers, endings = self._endings
        headers = [*sheet.dataset.feature_names, *self.term_headers, *last_headers]
        return self._table(headers, values, self._each(term), endings)

    def _subtraction_table(self) -> Table:
        differences = self._each(lambda part: part.difference.cell(part.subtraction))
        return self._table(self.deltas, differences)

    def _arrow_table(self) -> list[Block]:
        sheet = self.sheet
        arrows: list[list[Cell]] = [
            [
                Number(parts[place].difference.text, "→", value) if place in parts else SKIPPED
                for place, value in enumerate(sheet.values(ranked.row))
            ]
            for ranked, _, parts in self._rows
        ]
        table = self._table(sheet.dataset.feature_names, arrows)
        query = [
            SKIPPED if value is None else Number("0", "→", written)
            for value, written in zip(sheet.working.query, sheet.query_values, strict=True)
        ]
        return [
            Paragraph(quiet(f"After each arrow is Δ, the difference from {sheet.query_name}:")),
            Table(table.headers, [[strong(sheet.query_name), *query], *table.rows], 1),
        ]

    def _down_the_page(self) -> list[Block]:
        sheet = self.sheet
        places, names = listed_features(sheet, sheet.nearest[0]), sheet.dataset.feature_names
        # A wide table has no list of scaled values, so its terms come from the table's own.
        query = sheet.value_cells(sheet.query_cells if sheet.is_wide else sheet.query_values)
        others = other_features(sheet, places)
        rest = [counted(len(others), "other")] if others else []
        last_headers, endings = self._endings
        columns: list[list[Cell]] = [
            [*(names[place] for place in places), *rest, *last_headers],
            [*(query[place] for place in places), *[""] * len(rest + last_headers)],
        ]
        for (ranked, _, parts), ending in zip(self._rows, endings, strict=True):
            values = sheet.cells(ranked.row) if sheet.is_wide else sheet.values(ranked.row)
            terms = [
                Number(parts[place].term.text, "→", values[place]) if place in parts else SKIPPED
                for place in places
            ]
            lump = [gathered(sheet, ranked, others)] if others else []
            columns.append([*terms, *lump, *ending])
        headers = ["Feature", sheet.query_name, *(ranked.row.name for ranked, *_ in self._rows)]
        table = Table(
            headers, [*zip(*columns, strict=True)], len(places) + len(rest), mixed_units=True
        )
        return [Paragraph(quiet("After each arrow is that value's term:")), in_parts(table, 2)]

    def _terms_table(self) -> Table:
        headers, endings = self._endings
        terms = self._each(lambda part: part.term.cell())
        return self._table([*self.term_headers, *headers], terms, endings)

    @cached_property
    def _endings(self) -> tuple[list[str], list[list[Cell]]]:
        """From the terms to the distance. A stage that changes no row's number has no column."""
        metric, has_root = self.metric, self.metric.exponent != 1
        sums, evened, distances = [], [], []
        for _, shown, _ in self._rows:
            total = shown.write(metric.gathered(shown.measurement.terms))
            written = metric.written_evened(total, *weights_of(shown.pairs, shown.scaling))
            result = shown.write(shown.measurement.total) if has_root else shown.distance
            sums.append(total.cell())
            evened.append(result.cell(None if written == total else written))
            distances.append(shown.distance.cell())
        if not any(cell.working for cell in evened):
            columns = {"Sum": sums, "Distance": distances} if has_root else {"Distance": distances}
        elif has_root:
            columns = {"Sum": sums, "Adjusted for gaps": evened, "Distance": distances}
        else:
            columns = {"Sum": sums, "Distance": evened}
        return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def one_distance(sheet: Sheet) -> Lesson:
    """The sheet's one row is the second point, and its query is the first."""
    ranked = sheet.nearest[0]
    first = strong(point_text(sheet.query_name, sheet.query_cells))
    second = strong(point_text(ranked.row.name, sheet.cells(ranked.row)))
    names = sheet.dataset.feature_names
    # The features need no introducing if they are in the formula, or are only x and y.
    are_plain = term_metric(sheet) or names == feature_names(len(names))
    blocks: list[Block] = [
        Paragraph(("How far is it from ", first, " to ", second, "?")),
        *([] if are_plain else [reading(sheet.dataset, [])]),
        *introduction(sheet),
        *worked(sheet, ranked),
        *_triangle(sheet),
        Answer("Distance", strong(sheet.distance(ranked).marked)),
    ]
    return Lesson("The distance between two points", [Step("distance", "", blocks)])


def _triangle(sheet: Sheet) -> list[Figure]:
    plane, ranked, metric = plane_of(sheet), sheet.nearest[0], sheet.method.metric
    if not (plane and plane.has_every_feature and sheet.detail.plot and metric.triangle):
        return []
    start, end = plane.spot(sheet.working.query), plane.spot(ranked.row.point)
    if start == end:
        return []
    corner = end[0], start[1]
    links = [Link(start, end, sheet.distance(ranked).text, dashed=False)]
    notes = []
    if corner not in (start, end):
        pairs = pair_up(ranked.row.point, sheet.working.query, sheet.working.scaling)
        across, up = (sheet.write(abs(pair.difference)).text for pair in pairs)
        sides = [Link(start, corner, across), Link(corner, end, up)]
        # Only a sum of squares is the length of the straight line.
        links = [*links, *sides] if metric.exponent == 2 else sides
        notes = [metric.triangle]
    window = Window.around([start, end], margin=0.12)
    marks = [Mark(start, sheet.query_name), Mark(end, ranked.row.name)]
    equal = plane.is_fair(window) or not notes
    panel = Panel(*plane.names, window, marks, links, equal=equal, small=True)
    return [Figure([panel], notes=notes + plane.remarks(panel))]


def feature_names(count: int) -> list[str]:
    return list("xyz"[:count]) if count <= 3 else [f"x{number + 1}" for number in range(count)]
