"""With too many features to fit across the page, they run down it, a line for each."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from knn_cli.columns import NumberColumn
from knn_cli.core.ranking import Ranked
from knn_cli.errors import setting
from knn_cli.lesson.blocks import Block, Cell, Formula, Paragraph, Step, Table, aside, strong
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.exact import ZERO, square_root
from knn_cli.maths.expression import Expression, Number, Over, Symbol, Word, abridged, minus
from knn_cli.maths.numerals import percent, typed, write_operands
from knn_cli.metrics.directions import Angle
from knn_cli.metrics.geometry import Geometry
from knn_cli.metrics.metric import Pair, Shown, pair_up
from knn_cli.metrics.terms import TermMetric
from knn_cli.scales import NO_SCALING, UNSCALED
from knn_cli.words import counted, listed

# A row's working lists every feature up to the first number, and beyond it the second number.
ALL_LISTED, FEW_LISTED = 40, 20
FEWEST_COMPARED, MOST_COMPARED = 5, 10
MOST_SIDE_BY_SIDE = 5
DELTA, SKIPPED = Symbol("Δ"), Number("?")

# For metrics that aren't a sum of one term for each difference: the header of what they do add up,
# and how their distance is shared out among the features.
PRODUCTS: dict[Geometry | None, str] = {
    Geometry.ANGLE: "Product",
    Geometry.CENTRED_ANGLE: "p × q",
    Geometry.OVERLAP: "Both",
}
ANGLES = (
    "To find a feature's term, divide the row's value by the row's length, and do the same for "
    "{query}. Subtract, square and halve. These terms add up to the distance. "
)
SHARES_EXPLAINED: dict[Geometry | None, str] = {
    Geometry.LARGEST: "Only each row's largest term counts here. ",
    Geometry.OVERLAP: "A feature's term is 1 if only one of the two has it. ",
    Geometry.ANGLE: ANGLES,
    Geometry.CENTRED_ANGLE: f"First subtract each row's mean from its values. {ANGLES}",
}


def parts_of_distance(sheet: Sheet, ranked: Ranked) -> Sequence[Fraction]:
    """How much of this row's distance comes from each feature. All 0 if the metric doesn't say."""
    measurement, metric = ranked.measurement, sheet.method.metric
    if metric.geometry is Geometry.LARGEST:
        return [term if term == measurement.total else ZERO for term in measurement.terms]
    if isinstance(metric, TermMetric):
        return measurement.terms
    pairs = pair_up(ranked.row.point, sheet.working.query, sheet.working.scaling)
    parts = [ZERO] * len(sheet.dataset.features)
    if isinstance(measurement, Angle) and measurement.distance:
        # Between two vectors of length 1, 1 - cos is half the squared straight-line distance.
        sides = zip(*(pair.scaled for pair in pairs), strict=True)
        row, query = (_unit_vector(side, metric.geometry) for side in sides)
        for pair, ours, theirs in zip(pairs, row, query, strict=True):
            parts[pair.place] = (ours - theirs) ** 2 / 2
    elif metric.geometry is Geometry.OVERLAP:
        for pair in pairs:
            parts[pair.place] = abs(pair.difference)
    return parts


def _unit_vector(values: Sequence[Fraction], geometry: Geometry | None) -> list[Fraction]:
    mean = sum(values, ZERO) / len(values) if geometry is Geometry.CENTRED_ANGLE else ZERO
    length = square_root(sum(((value - mean) ** 2 for value in values), ZERO))
    return [(value - mean) / length for value in values]


def _largest_first(parts: Sequence[Fraction]) -> list[int]:
    return sorted(range(len(parts)), key=parts.__getitem__, reverse=True)


def _compared(sheet: Sheet) -> tuple[Sequence[Ranked], list[Fraction], list[int]]:
    """The neighbours to show, each feature's part in their distances, and the features to show."""
    asked_for = sheet.detail.rows or 0
    rows = sheet.neighbours[: max(asked_for, MOST_SIDE_BY_SIDE)]
    each_row = (parts_of_distance(sheet, ranked) for ranked in rows)
    parts = [sum(feature, ZERO) for feature in zip(*each_row, strict=True)]
    places, half = _largest_first(parts), sum(parts, ZERO) / 2
    enough = 1 + sum(so_far <= half for so_far in accumulate(parts[place] for place in places))
    count = max(min(enough, MOST_COMPARED), FEWEST_COMPARED, asked_for)
    return rows, parts, [place for place in places if parts[place] or not half][:count]


def listed_features(sheet: Sheet, ranked: Ranked) -> list[int]:
    """Every feature in order or, of very many, those that matter most to this row."""
    count, asked_for = len(sheet.dataset.features), sheet.detail.rows or 0
    if count <= max(asked_for, ALL_LISTED):
        return list(range(count))
    has_terms = isinstance(sheet.method.metric, TermMetric)
    parts = ranked.measurement.terms if has_terms else parts_of_distance(sheet, ranked)
    # The features of the comparison are among them, so that its shares can be checked.
    places, (*_, compared) = _largest_first(parts), _compared(sheet)
    chosen = {*places[: max(asked_for, FEW_LISTED)], *compared}
    return [place for place in places if place in chosen]


def other_features(sheet: Sheet, places: Sequence[int]) -> list[int]:
    return sorted({*range(len(sheet.dataset.features))} - {*places})


def gathered(sheet: Sheet, ranked: Ranked, places: Iterable[int]) -> Number:
    """These features' terms, as one number."""
    metric, every = sheet.method.metric, _terms(sheet, ranked)
    terms = [every.get(place, ZERO) for place in places]
    whole = metric.gathered(terms) if isinstance(metric, TermMetric) else sum(terms, ZERO)
    return sheet.write_term(whole).cell()


def worked_down(sheet: Sheet, ranked: Ranked) -> list[Block]:
    """One row against the query: a line for each feature, and then the sum of those lines."""
    metric, places, row = sheet.method.metric, listed_features(sheet, ranked), ranked.row
    shown = _starting_with(sheet.shown(ranked), places)
    formulas = metric.worked(shown, briefly=True)
    if isinstance(metric, TermMetric):
        query, values = sheet.value_cells(sheet.query_cells), sheet.value_cells(sheet.cells(row))
        # The table does the subtractions, which are the first step.
        formulas = [replace(formula, steps=formula.steps[1:]) for formula in formulas]
    else:
        # A difference can be scaled afterwards, but a product needs scaled values.
        query = sheet.scaled_cells(sheet.query_cells, sheet.query_values)
        values = sheet.scaled_cells(sheet.cells(row), sheet.values(row))
    names, columns = sheet.dataset.feature_names, _columns(sheet, ranked, shown, places)
    lines = [
        [names[at], query[at], values[at], *(column.get(at, "") for column in columns.values())]
        for at in places
    ]
    told = f"Compare {_called(row.name)} with {_called(sheet.query_name)}, a feature at a time."
    totals: dict[str, Sequence[int]] = {}
    if others := other_features(sheet, places):
        show_all = setting("rows", "all")
        told += f" These {len(places):,} matter most ({show_all} shows all {len(names):,})."
        totals[counted(len(others), "other")] = others
    totals["Largest" if metric.geometry is Geometry.LARGEST else "Sum"] = range(len(names))
    for label, among in totals.items() if columns else ():
        lines.append([label, *[""] * (len(columns) + 1), gathered(sheet, ranked, among)])
    headers = ["Feature", sheet.query_name, row.name, *columns]
    table = Table(headers, lines, rule_after=len(places) + bool(others), mixed_units=True)
    return [Paragraph(told), *_difference_rule(sheet, shown), table, *map(abridged, formulas)]


def _called(name: str) -> str:
    """In a sentence, a name such as 170 would pass for a value."""
    return f"row {name}" if name.isdigit() else name


def _starting_with(shown: Shown, places: Sequence[int]) -> Shown:
    """So that a sum which is cut short starts as the table does."""
    turns = {place: turn for turn, place in enumerate(places)}
    each = zip(shown.pairs, shown.row, shown.query, strict=True)
    in_turn = sorted(each, key=lambda three: turns.get(three[0].place, len(turns)))
    pairs, row, query = zip(*in_turn, strict=True)
    return replace(shown, pairs=pairs, row=row, query=query)


def _terms(sheet: Sheet, ranked: Ranked) -> dict[int, Fraction]:
    """By place. Only a metric made of differences keeps a term for a feature that it skips."""
    terms = ranked.measurement.terms
    if isinstance(sheet.method.metric, TermMetric):
        return dict(enumerate(terms))
    pairs = pair_up(ranked.row.point, sheet.working.query, sheet.working.scaling)
    return dict(zip((pair.place for pair in pairs), terms, strict=False))


def _columns(
    sheet: Sheet, ranked: Ranked, shown: Shown, places: Sequence[int]
) -> dict[str | Expression, dict[int, Cell]]:
    """The stages from two values to their term: by header, and then by the feature's place."""
    metric, terms = sheet.method.metric, _terms(sheet, ranked)
    pairs = {pair.place: pair for pair in shown.pairs}
    columns: dict[str | Expression, dict[int, Cell]] = {}
    term: str | Expression = PRODUCTS.get(metric.geometry, "Term")
    if isinstance(metric, TermMetric):
        if name := _spread_name(sheet):
            columns[name] = {place: _spread(sheet, place, pairs.get(place)) for place in places}
        if not metric.only_compares:
            differences = (difference.cell() for difference in metric.differences(shown))
            columns[DELTA] = dict(zip(pairs, differences, strict=True))
        if sheet.method.feature_weights:
            columns["Weight"] = {at: typed(shown.scaling[at].weight).cell() for at in places}
        elif not metric.own_scale:
            term = metric.written_term(DELTA, UNSCALED, False)
    if terms:
        columns[term] = {at: shown.write(terms[at]).cell() for at in places if at in pairs}
    return columns


def _spread_name(sheet: Sheet) -> str:
    """What the differences are divided by, if anything: `SD`."""
    method = sheet.method
    numbers = (column for column in sheet.dataset.features if isinstance(column, NumberColumn))
    scales = {method.scale_of(column): column for column in numbers if column.summary.rows}
    scales.pop(NO_SCALING, None)
    names = {[*scale.figures(column.summary)][-1] for scale, column in scales.items()}
    if not (names and method.is_scaled):
        return ""
    return "Divisor" if len(names) > 1 else names.pop().replace("Max - min", "Range")


def _spread(sheet: Sheet, place: int, pair: Pair | None) -> Cell:
    """With the digits that it takes to do this line's division by hand."""
    if not isinstance(sheet.dataset.features[place], NumberColumn):
        return ""
    spread = sheet.as_known(sheet.working.scaling[place].spread)
    difference = pair.difference if pair else ZERO
    [written] = write_operands([spread], lambda by: difference / (by or 1), sheet.detail.digits)
    return written.cell()


def _difference_rule(sheet: Sheet, shown: Shown) -> list[Block]:
    metric = sheet.method.metric
    if not isinstance(metric, TermMetric) or metric.only_compares:
        return []
    names = shown.row_name.text, shown.query_name.text
    rule = minus(*(Word(f"{_called(name)}'s value") for name in names))
    if sheet.is_scaled and (name := _spread_name(sheet)):
        rule = Over(rule, Word(name))
    return [Formula(DELTA, [rule])]


def comparison_step(sheet: Sheet) -> Step:
    """The query beside its neighbours, where they differ most."""
    title = f"{sheet.query_name} beside its {'neighbours' if sheet.neighbours[1:] else 'neighbour'}"
    return Step("features", title, side_by_side(sheet))


def side_by_side(sheet: Sheet) -> list[Block]:
    rows, parts, places = _compared(sheet)
    names, whole = sheet.dataset.feature_names, sum(parts, ZERO)
    points = [sheet.query_cells, *(sheet.cells(ranked.row) for ranked in rows)]
    values = [sheet.value_cells(point) for point in points]

    def share(part: Fraction) -> Cell:
        return Number(percent(part / whole)) if whole else ""

    lines = [[names[at], share(parts[at]), *(point[at] for point in values)] for at in places]
    others = other_features(sheet, places)
    rest = sum((parts[place] for place in others), ZERO)
    if others:
        lines.append([counted(len(others), "other"), share(rest), *[""] * len(values)])
    headers = ["Feature", "Share", sheet.query_name, *(ranked.row.name for ranked in rows)]
    targets = [cell for ranked in rows for cell in sheet.target_cell(ranked.row)]
    foot: list[list[Cell]] = [[name, "", SKIPPED, *targets] for name in sheet.target_header]
    table = Table(headers, [*lines, *foot], rule_after=len(lines), mixed_units=True)
    if not whole:
        table = table.only([0, *range(2, len(headers))])
        return [Paragraph("No feature stands out. Here are the first few."), table.in_parts(2)]
    told = (
        "The biggest shares of the distance come from ",
        strong(listed([names[place] for place in places[:3]])),
        ". But most of it is spread thinly over many features."
        if 2 * rest > whole
        else f". Where the share is small, the values are close to {_called(sheet.query_name)}'s.",
    )
    how = SHARES_EXPLAINED.get(sheet.method.metric.geometry, "").format(query=sheet.query_name)
    total = sheet.write_term(whole).marked
    how += f"For a share, add the feature's terms in these rows, and divide by the total, {total}."
    if len(rows) < (neighbours := len(sheet.working.neighbours)):
        how = f"These are the nearest {len(rows):,} of the {neighbours:,} neighbours. {how}"
    return [Paragraph(told), table.in_parts(3, fewest=3), *aside(how)]
