from fractions import Fraction

import pytest

from knn_cli.maths.exact import square_root
from knn_cli.maths.numerals import as_share, percent, typed, write, write_apart


@pytest.mark.parametrize(
    ("number", "digits", "written"),
    [
        (Fraction(5), 3, "5"),
        (Fraction("0.18"), 3, "0.18"),
        (Fraction("0.015625"), 3, "0.015625"),
        (Fraction(1200), 3, "1200"),
        (Fraction(-2, 3), 3, "≈ -0.667"),
        (square_root(Fraction("16.65")), 3, "≈ 4.080"),
        (square_root(Fraction(89)), 0, "≈ 9"),
        (Fraction(1, 30000), 3, "≈ 0.000033"),
        (Fraction(3, 10**90), 3, "3e-90"),
        (Fraction(15 * 10**99), 3, "1.5e100"),
    ],
)
def test_exact_numbers_print_exactly_and_others_are_marked(number, digits, written):
    assert write(number, digits).marked == written


def test_different_distances_never_look_equal():
    roots = [square_root(Fraction(n)) for n in (225000000, 225000001, 225000004, 2)]
    written = write_apart(roots, 3)
    assert [written[root].text for root in roots] == [
        "15000",
        "15000.00003",
        "15000.00013",
        "1.414",
    ]


def test_a_cell_keeps_the_places_it_was_typed_with():
    assert [typed(Fraction(5), 1).text, typed(Fraction("5.25"), 1).text] == ["5.0", "5.25"]


def test_shares_and_percentages_are_not_rounded_to_something_else():
    assert [as_share(Fraction(4, 3)), as_share(Fraction(3, 2))] == ["1 1/3", "1.5"]
    assert [percent(Fraction(1, 16)), percent(0.99999), percent(1)] == ["6.3%", ">99.9%", "100.0%"]
