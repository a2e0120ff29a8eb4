"""The working for cosine distance, which compares directions and not differences."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import cast

from knn_cli.core.metrics import Angle
from knn_cli.core.ranking import Ranked
from knn_cli.lesson.blocks import Block, Cell, Formula, Paragraph, Table
from knn_cli.lesson.explain.notation import rooted, squared
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.exact import square_root
from knn_cli.maths.numerals import Numeral, sign_of, write


class AngleWriter:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.query = sheet.query_name

    def introduction(self) -> list[Block]:
        query, angle = self.query, _angle(self.sheet.nearest[0])
        return [
            Paragraph(
                "Cosine distance compares directions and ignores size. Multiply the matching "
                "values and add them (the dot product), then divide by the two lengths. "
                "A similarity of 1 means the very same direction."
            ),
            Formula("d", ["= 1 - similarity", f"= 1 - P·{query} / (|P| × |{query}|)"]),
            self._length(query, self.sheet.query_values, angle.query_length_squared),
        ]

    def worked(self, ranked: Ranked, *, briefly: bool = False) -> list[Block]:
        sheet, angle, name = self.sheet, _angle(ranked), ranked.row.name
        values, terms = sheet.values(ranked.row), [*map(sheet.write, angle.terms)]
        pairs = zip(values, sheet.query_values, strict=True)
        products = " + ".join(f"{row.bracketed} × {query.bracketed}" for row, query in pairs)
        added = f"{sign_of(terms)} {' + '.join(term.bracketed for term in terms)}"
        dot, similarity = sheet.write(angle.total), self._similarity(ranked)
        squares = [sheet.write(angle.row_length_squared), sheet.write(angle.query_length_squared)]
        lengths = " × ".join(rooted(square.text) for square in squares)
        distance = sheet.distance(ranked)
        return [
            Formula(
                f"{name}·{self.query}",
                [
                    f"{sign_of([*values, *sheet.query_values])} {products}",
                    *[added] * (not briefly),
                    f"{dot.sign} {dot.text}",
                ],
            ),
            self._length(name, values, angle.row_length_squared),
            Formula(
                f"d({name}, {self.query})",
                [
                    f"{sign_of([dot, *squares])} 1 - {dot.bracketed} / ({lengths})",
                    f"{similarity.sign} 1 - {similarity.bracketed}",
                    f"{distance.sign} {distance.text}",
                ],
            ),
        ]

    def _length(self, name: str, values: list[Numeral], length_squared: Fraction) -> Formula:
        total, length = map(self.sheet.write, (length_squared, square_root(length_squared)))
        squares = " + ".join(squared(value.text) for value in values)
        return Formula(
            f"|{name}|",
            [
                f"{sign_of(values)} {rooted(squares)}",
                f"{total.sign} {rooted(total.text)}",
                f"{length.sign} {length.text}",
            ],
        )

    def _similarity(self, ranked: Ranked) -> Numeral:
        """To the places of the distance, so that the subtraction from 1 can be checked."""
        places = max(self.sheet.distance(ranked).places, self.sheet.detail.digits)
        return write(_angle(ranked).similarity, places)

    def layouts(self) -> list[Callable[[], Sequence[Block]]]:
        return [lambda: [self._table(with_values=True)], lambda: [self._table(with_values=False)]]

    def _table(self, *, with_values: bool) -> Table:
        sheet = self.sheet

        def cells(ranked: Ranked) -> list[Cell]:
            angle = _angle(ranked)
            return [
                ranked.row.name,
                *sheet.value_cells(sheet.values(ranked.row)) * with_values,
                sheet.write(angle.total).cell(),
                sheet.write(square_root(angle.row_length_squared)).cell(),
                self._similarity(ranked).cell(),
                sheet.distance(ranked).cell(),
            ]

        headers = [sheet.dataset.name_header, *sheet.dataset.feature_names * with_values]
        headers += [f"P·{self.query}", "|P|", "Similarity", "Distance"]
        return Table(headers, [*map(cells, sheet.in_file_order)])


def _angle(ranked: Ranked) -> Angle:
    return cast(Angle, ranked.measurement)
