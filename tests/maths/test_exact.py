from fractions import Fraction

import pytest

from knn_cli.maths.exact import Approximation, power, square_root

ROOT = square_root(Fraction(2))


@pytest.mark.parametrize(
    "number",
    [
        ROOT**2,
        +ROOT,
        -ROOT,
        1 / ROOT,
        1 - ROOT,
        ROOT % 1,
        Fraction(1) + ROOT,
        power(ROOT, Fraction(3)),
    ],
)
def test_whatever_comes_from_an_approximation_is_one(number):
    assert isinstance(number, Approximation)


def test_a_root_is_exact_when_it_can_be():
    roots = square_root(Fraction(9, 4)), power(Fraction(216), Fraction(1, 3))
    assert [(type(root), root) for root in roots] == [(Fraction, 1.5), (Fraction, 6)]
