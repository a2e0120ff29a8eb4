from fractions import Fraction

import pytest

from knn_cli.columns import column_of, value_at


def values(column):
    return [value_at(column, index) for index in range(len(column))]


def test_a_float_is_the_decimal_that_it_prints_as():
    expected = [150, Fraction(321, 2), None, Fraction(1, 10), Fraction(1, 10**7)]
    assert values(column_of("x", [150, 160.5, None, 0.1, 1e-7])) == expected


@pytest.mark.parametrize("cells", [[Fraction(1, 3)], [1, "one"], [float("inf")]])
def test_what_is_neither_text_nor_decimals_is_refused(cells):
    with pytest.raises(ValueError, match=r"decimal|mixes|inf"):
        column_of("x", cells)


def test_classes_are_in_the_readers_order(knn):
    labels = ["b", "10", "C", "9", "a"]
    table = "x,class\n" + "".join(f"{at},{label}\n" for at, label in enumerate(labels))
    votes = knn("explain --query 0 --target class --format json", table).json["votes"]
    assert list(votes) == list(column_of("class", labels).labels) == ["9", "10", "a", "b", "C"]
