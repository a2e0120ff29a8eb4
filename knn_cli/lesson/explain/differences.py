"""The working for metrics that are built from one difference a feature: all but cosine."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from knn_cli.columns import TextColumn
from knn_cli.core.ranking import Ranked
from knn_cli.lesson.blocks import Block, Cell, Formula, Number, Paragraph, Table, quiet, strong
from knn_cli.lesson.explain.notation import DIFF_EXPLAINED, HAMMING, SUBTRACTION, notation_for
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.numerals import Numeral, sign_of

LONGEST_FORMULA = 6


class Line(NamedTuple):
    """One row's numbers, as they are printed."""

    name: str
    values: list[Numeral]
    differences: list[Numeral]
    terms: list[Numeral]
    total: Numeral
    distance: Numeral


class DifferenceWriter:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        features = sheet.dataset.features
        self.notation = notation_for(sheet.working.method, len(features))
        self.compared = [self.notation is HAMMING or isinstance(f, TextColumn) for f in features]
        self.deltas = [f"Δ{feature.name}" for feature in features]
        self.term_headers = list(map(self.notation.term, self.deltas))
        self._lines: dict[int, Line] = {}

    def line(self, ranked: Ranked) -> Line:
        if ranked.row.index not in self._lines:
            self._lines[ranked.row.index] = self._line(ranked)
        return self._lines[ranked.row.index]

    def _line(self, ranked: Ranked) -> Line:
        sheet, measurement = self.sheet, ranked.measurement
        gaps = zip(measurement.differences, sheet.working.scaling, strict=True)
        distance = sheet.distance(ranked)
        return Line(
            ranked.row.name,
            sheet.values(ranked.row),
            [sheet.write(scale.apply_to_difference(gap)) for gap, scale in gaps],
            [distance] if self.notation is SUBTRACTION else [*map(sheet.write, measurement.terms)],
            sheet.write(measurement.total) if self.notation.root else distance,
            distance,
        )

    def introduction(self) -> list[Block]:
        notation, terms = self.notation, self.term_headers
        if len(terms) > LONGEST_FORMULA:
            terms = [*terms[:2], "...", terms[-1]]
        name = f"{notation.name} distance. " if notation.name else ""
        diff = f" {DIFF_EXPLAINED}" if any(self.compared) else ""
        return [
            Paragraph(name + notation.recipe + diff),
            Formula("d", [f"= {notation.whole(terms)}"]),
        ]

    def worked(self, ranked: Ranked, *, briefly: bool = False) -> list[Block]:
        """The row's values put into the formula, and each step from there to the distance."""
        line, notation = self.line(ranked), self.notation
        subtractions = [notation.term(one) for one in self._subtractions(line)]
        differences = [notation.term(one.text) for one in line.differences]
        terms = [one.text for one in line.terms]
        stages = [
            (sign_of([*line.values, *self.sheet.query_values]), notation.whole(subtractions)),
            *[(sign_of(line.differences), notation.whole(differences))] * (not briefly),
            (sign_of(line.terms), notation.whole(terms)),
            (line.total.sign, notation.root(line.total.text) if notation.root else line.total.text),
            (line.distance.sign, line.distance.text),
        ]
        # Some metrics have fewer stages than others, and then one stage repeats the last.
        steps = {expression: f"{sign} {expression}" for sign, expression in stages}
        return [Formula(f"d({line.name}, {self.sheet.query_name})", list(steps.values()))]

    def _subtractions(self, line: Line) -> list[str]:
        pairs = zip(line.values, self.sheet.query_values, self.compared, strict=True)
        return [
            f"diff({row.text}, {query.text})" if compared else f"{row.text} - {query.bracketed}"
            for row, query, compared in pairs
        ]

    def layouts(self) -> list[Callable[[], Sequence[Block]]]:
        """Everything in one table; else the subtractions first, with less and less in a cell."""
        return [
            self._one_table,
            lambda: [self._subtraction_table(), self._terms_table()],
            lambda: [*self._arrow_table(), self._terms_table()],
        ]

    def _one_table(self) -> list[Block]:
        def term_cells(line: Line) -> list[Cell]:
            if self.notation is HAMMING:
                return [term.cell() for term in line.terms]
            pairs = zip(line.differences, line.terms, strict=True)
            return [_result(self.notation.term(gap.text), gap, term) for gap, term in pairs]

        return [
            self._table(
                [*self.sheet.dataset.feature_names, *self.term_headers, *self._ending_headers()],
                lambda line: [
                    *self.sheet.value_cells(line.values),
                    *term_cells(line),
                    *self._ending(line),
                ],
            )
        ]

    def _subtraction_table(self) -> Table:
        def cells(line: Line) -> list[Cell]:
            parts = zip(self._subtractions(line), line.values, line.differences, strict=True)
            return [_result(*part) for part in parts]

        return self._table(self.deltas, cells)

    def _arrow_table(self) -> list[Block]:
        def cells(line: Line) -> list[Cell]:
            pairs = zip(line.values, line.differences, strict=True)
            return [Number(gap.text, f"{value.text} →") for value, gap in pairs]

        table = self._table(self.sheet.dataset.feature_names, cells)
        query = [Number("0", f"{value.text} →") for value in self.sheet.query_values]
        return [
            Paragraph(quiet(f"Each value → its difference from {self.sheet.query_name}, Δ:")),
            Table(table.headers, [[strong(self.sheet.query_name), *query], *table.rows], 1),
        ]

    def _terms_table(self) -> Table:
        return self._table(
            [*self.term_headers, *self._ending_headers()],
            lambda line: [*(term.cell() for term in line.terms), *self._ending(line)],
        )

    def _ending_headers(self) -> list[str]:
        return ["Sum", "Distance"] if self.notation.root else ["Distance"]

    def _ending(self, line: Line) -> list[Number]:
        return [line.total.cell(), line.distance.cell()][-len(self._ending_headers()) :]

    def _table(self, headers: list[str], cells: Callable[[Line], list[Cell]]) -> Table:
        lines = map(self.line, self.sheet.in_file_order)
        return Table(
            [self.sheet.dataset.name_header, *headers], [[one.name, *cells(one)] for one in lines]
        )


def _result(working: str, operand: Numeral, result: Numeral) -> Number:
    return Number(result.text, f"{working} {sign_of([operand, result])}")
