"""Measuring: the formula, one row in full and then every row. Also the lesson on one distance."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from knn_cli.columns import NumberColumn, TextColumn
from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Block, Cell, Number, Paragraph, Step, Table, aside, quiet, strong
from knn_cli.lesson.explain import wide
from knn_cli.lesson.explain.question import reading
from knn_cli.lesson.figure import Figure, Link, Mark, Panel, Window
from knn_cli.lesson.neighbourhood import plane_of
from knn_cli.lesson.sheet import SMALL_TABLE, Sheet, point_text
from knn_cli.maths.expression import DISTANCE, Expression, Numeral, Run, Word, abridged, minus
from knn_cli.maths.numerals import typed
from knn_cli.metrics.manhattan import Manhattan
from knn_cli.metrics.metric import Pair, Shown, pair_up
from knn_cli.metrics.terms import TermMetric, weights_of
from knn_cli.words import counted, listed

Layout = Callable[[], Sequence[Block]]

MOST_TERMS = 100
DIFF_EXPLAINED = "diff(a, b) is 0 when the two values are the same, and 1 when they are not."
WEIGHTS_EXPLAINED = "Each feature's term is multiplied by its weight."


def distances_step(sheet: Sheet) -> Step:
    content = introduction(sheet)
    if not sheet.distances_are_given:
        content += worked(sheet, _example(sheet))
    content += _left_out(sheet) if _is_brief(sheet) else every_row(sheet)
    return Step("distances", "Distance to every row", content)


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
    metric, features = sheet.method.metric, sheet.dataset.features
    if notation := term_metric(sheet):
        told = [notation.recipe]
        if notation.only_compares or any(isinstance(feature, TextColumn) for feature in features):
            told.append(DIFF_EXPLAINED)
        if sheet.method.feature_weights:
            told.append(WEIGHTS_EXPLAINED)
        _, every = weights_of((), sheet.working.scaling)
        rule = notation.written_whole(_term_headers(sheet, notation), every, every)
        formulas = [] if sheet.is_wide else [blocks.Formula(DISTANCE, [rule])]
    else:
        told, formulas = [metric.recipe], metric.formulas(sheet.shown(sheet.nearest[0]))
    if sheet.has_gaps and not sheet.distances_are_given:
        told.append(metric.gap_rule)
    elif sheet.distances_are_given and sheet.query_name in sheet.dataset.feature_names:
        told.append(f"Read them from the column headed {sheet.query_name}.")
    ranges = _ranges_table(sheet) if metric.own_scale and not sheet.is_wide else []
    return [Paragraph(" ".join(told)), *ranges, *map(abridged, formulas)]


def _ranges_table(sheet: Sheet) -> list[Block]:
    """Each feature's range, for a metric such as Gower's that divides by it inside the sum."""
    method = sheet.method
    rows: list[list[Cell]] = []
    for feature, fit in zip(sheet.dataset.features, sheet.scaling, strict=True):
        if isinstance(feature, NumberColumn) and method.is_scaled and feature.summary.rows:
            figures = method.scale_of(feature).figures(feature.summary).values()
            *ends, _ = map(typed, map(sheet.as_known, figures))
            working = minus(ends[1], ends[0]) if ends else None
            rows.append([feature.name, typed(fit.spread).cell(working)])
    return [Table(["Feature", "Range"], rows)] if rows else []


def worked(sheet: Sheet, ranked: Ranked, *, briefly: bool = False) -> list[Block]:
    """One row's values put into the formula, and each step from there to its distance."""
    if sheet.is_wide:
        return wide.worked_down(sheet, ranked)
    metric = term_metric(sheet) or sheet.method.metric
    return [*metric.worked(sheet.shown(ranked), briefly=briefly)]


def every_row(sheet: Sheet) -> list[Block]:
    """Every row's working: across the page if it fits, and otherwise down it."""
    if sheet.distances_are_given:
        return [*_left_out(sheet), _figures_table(sheet)]
    if _is_brief(sheet):
        return [*_left_out(sheet), *wide.side_by_side(sheet)]
    metric, example = term_metric(sheet), _example(sheet)
    *across, down = _TermTables(sheet, metric).layouts() if metric else _figure_layouts(sheet)

    def stacked() -> list[Block]:
        others = (ranked for ranked in sheet.in_file_order if ranked is not example)
        return [formula for ranked in others for formula in worked(sheet, ranked, briefly=True)]

    layouts = [down] if sheet.is_wide else [*across, stacked if sheet.has_short_rows else down]
    return [*_left_out(sheet), blocks.Choice(layouts)]


def _figure_layouts(sheet: Sheet) -> list[Layout]:
    return [
        lambda: [_figures_table(sheet, with_values=True)],
        lambda: [_figures_table(sheet)],
        lambda: [_figures_table(sheet).in_parts(1)],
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
    return [Paragraph((left_out, blocks.code(setting("rows")), quiet(" shows more).")))]


def _figures_table(sheet: Sheet, *, with_values: bool = False) -> Table:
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


def _deltas(sheet: Sheet) -> list[Run]:
    return [Run((wide.DELTA, Word(name))) for name in sheet.dataset.feature_names]


def _term_headers(sheet: Sheet, metric: TermMetric) -> list[Expression]:
    are_text = (isinstance(feature, TextColumn) for feature in sheet.dataset.features)
    return [*map(metric.weighted_term, _deltas(sheet), sheet.scaling, are_text)]


class _Part(NamedTuple):
    """One feature of one row, from its value to its term."""

    pair: Pair
    value: Expression
    subtraction: Expression
    difference: Numeral
    term: Numeral


class _TermTables:
    """Every row's working, for a metric that has one term for each feature."""

    def __init__(self, sheet: Sheet, metric: TermMetric) -> None:
        self.sheet, self.metric = sheet, metric
        self.names = [ranked.row.name for ranked in sheet.in_file_order]
        shown = [*map(sheet.shown, sheet.in_file_order)]
        self.parts = [*map(self._parts, sheet.in_file_order, shown)]
        self.totals = _totals(metric, shown)

    def layouts(self) -> list[Layout]:
        """One table, a table each for the differences and the terms, or the features downwards."""
        return [self._one_table, self._with_subtractions, self._with_arrows, self._down_the_page]

    def _parts(self, ranked: Ranked, shown: Shown) -> dict[int, _Part]:
        """By the feature's place. A feature with a gap has none."""
        metric, values = self.metric, shown.row
        if self.sheet.is_wide:
            # A wide table has no list of scaled values, so its terms come from the table's own.
            cells = self.sheet.cells(ranked.row)
            values = [cells[pair.place] for pair in shown.pairs]
        stages = metric.subtractions(shown), metric.differences(shown), metric.terms(shown)
        return {part.pair.place: part for part in map(_Part, shown.pairs, values, *stages)}

    def _columns(self, cell: Callable[[_Part], Cell]) -> list[list[Cell]]:
        """For each feature, a cell for each row."""
        return [
            [cell(parts[place]) if place in parts else wide.SKIPPED for parts in self.parts]
            for place in range(len(self.sheet.dataset.features))
        ]

    def _table(self, headers: Sequence[str | Expression], *columns: Sequence[Cell]) -> Table:
        rows = zip(self.names, *columns, strict=True)
        return Table([self.sheet.dataset.name_header, *headers], [*rows])

    def _one_table(self) -> list[Block]:
        def term(part: _Part) -> Cell:
            is_text = isinstance(part.pair.row, str)
            written = self.metric.weighted_term(part.difference, part.pair.scale, is_text)
            return part.term.cell(None if isinstance(written, Numeral) else written)

        sheet, totals = self.sheet, self.totals
        rows = (sheet.value_cells(sheet.values(ranked.row)) for ranked in sheet.in_file_order)
        headers = [*sheet.dataset.feature_names, *_term_headers(sheet, self.metric), *totals]
        values = zip(*rows, strict=True)
        return [self._table(headers, *values, *self._columns(term), *totals.values())]

    def _terms_table(self) -> Table:
        headers = [*_term_headers(self.sheet, self.metric), *self.totals]
        terms = self._columns(lambda part: part.term.cell())
        return self._table(headers, *terms, *self.totals.values())

    def _with_subtractions(self) -> list[Block]:
        differences = self._columns(lambda part: part.difference.cell(part.subtraction))
        return [self._table(_deltas(self.sheet), *differences), self._terms_table()]

    def _with_arrows(self) -> list[Block]:
        sheet = self.sheet
        arrows = self._columns(lambda part: Number(part.difference.text, "→", part.value))
        table = self._table(sheet.dataset.feature_names, *arrows)
        query = [
            wide.SKIPPED if value is None else Number("0", "→", written)
            for value, written in zip(sheet.working.query, sheet.query_values, strict=True)
        ]
        table = Table(table.headers, [[strong(sheet.query_name), *query], *table.rows], 1)
        told = aside(f"After each arrow is Δ, the difference from {sheet.query_name}:")
        return [*told, table, self._terms_table()]

    def _down_the_page(self) -> list[Block]:
        sheet = self.sheet
        places, names = wide.listed_features(sheet, sheet.nearest[0]), sheet.dataset.feature_names
        query = sheet.value_cells(sheet.query_cells if sheet.is_wide else sheet.query_values)
        terms = self._columns(lambda part: Number(part.term.text, "→", part.value))
        lines = [[names[place], query[place], *terms[place]] for place in places]
        if others := wide.other_features(sheet, places):
            sums = (wide.gathered(sheet, ranked, others) for ranked in sheet.in_file_order)
            lines.append([counted(len(others), "other"), "", *sums])
        totals = [[name, "", *cells] for name, cells in self.totals.items()]
        headers = ["Feature", sheet.query_name, *self.names]
        table = Table(headers, [*lines, *totals], rule_after=len(lines), mixed_units=True)
        return [*aside("After each arrow is that value's term:"), table.in_parts(2)]


def _totals(metric: TermMetric, rows: Sequence[Shown]) -> dict[str, Sequence[Cell]]:
    """The columns from the terms to the distance. A stage that changes no number has none."""
    has_root = metric.exponent != 1
    sums, evened, distances = [], [], []
    for shown in rows:
        total = shown.write(metric.gathered(shown.measurement.terms))
        written = metric.written_evened(total, *weights_of(shown.pairs, shown.scaling))
        result = shown.write(shown.measurement.total) if has_root else shown.distance
        sums.append(total.cell())
        evened.append(result.cell(None if written == total else written))
        distances.append(shown.distance.cell())
    if not any(cell.working for cell in evened):
        return {"Sum": sums, "Distance": distances} if has_root else {"Distance": distances}
    if has_root:
        return {"Sum": sums, "Adjusted for gaps": evened, "Distance": distances}
    return {"Sum": sums, "Distance": evened}


def one_distance(sheet: Sheet) -> blocks.Lesson:
    """The sheet's one row is the second point, and its query is the first."""
    ranked = sheet.nearest[0]
    first = strong(point_text(sheet.query_name, sheet.query_cells))
    second = strong(point_text(ranked.row.name, sheet.cells(ranked.row)))
    names = sheet.dataset.feature_names
    # The features need no introducing if they are in the formula, or are only x and y.
    are_plain = term_metric(sheet) or names == feature_names(len(names))
    content: list[Block] = [
        Paragraph(("How far is it from ", first, " to ", second, "?")),
        *([] if are_plain else [reading(sheet.dataset, [])]),
        *introduction(sheet),
        *worked(sheet, ranked),
        *_triangle(sheet),
        blocks.Answer("Distance", strong(sheet.distance(ranked).marked)),
    ]
    return blocks.Lesson("The distance between two points", [Step("distance", "", content)])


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
