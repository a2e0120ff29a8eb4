"""Points in brackets, and triangles of distances with lines of every length."""

import pytest

POINTS = [(2, 10, "Red"), (2, 5, "Red"), (8, -4, "Blue")]


@pytest.mark.parametrize(
    "content",
    [
        "((2, 10), Red),\n((2, 5), Red),\n((8, -4), Blue)\n",
        "[[2, 10, 'Red'], [2, 5, 'Red'], [8, -4, 'Blue']]",
        'data = [\n    ([2, 10], "Red"),\n    ([2, 5], "Red"),\n    ([8, -4], "Blue"),\n]\n',
        "data = [((2, 10), 'Red'), ((2, 5), 'Red'),\n  ((8, -4), 'Blue')]\n",
        "A1 (2, 10) Red\nA2 (2, 5) Red\nA3 (8, -4) Blue\n",
        "A1=(2,10): Red, A2=(2,5): Red, A3=(8,-4): Blue.",
        "x1 = (2, 10), y1 = Red\nx2 = (2, 5), y2 = Red\nx3 = (8, -4), y3 = Blue\n",
        "1. (2, 10) Red\n2. (2, 5) Red\n3. (8, -4) Blue\n",
        "(2; 10) -> Red\n(2; 5) -> Red\n(8; -4) -> Blue\n",
        "- (2, 10), class Red\n- (2, 5), class Red\n- (8, -4), class Blue\n",
        "Class Red: (2, 10), (2, 5)\nClass Blue: (8, -4)\n",
        "Point\tPosition\tClass\nA\t(2, 10)\tRed\nB\t(2, 5)\tRed\nC\t(8, -4)\tBlue\n",
        "| Point | (x, y) | Class |\n|-|-|-|\n| A | (2,10) | Red |\n| B | (2,5) | Red |\n"
        "| C | (8,-4) | Blue |\n\nNow classify the new point (3, 4), using k = 3.\n",
    ],
)
def test_points_in_brackets(small, content):
    assert small.rows(small(content, "3,4")) == POINTS


def test_points_keep_their_names_and_their_header(small):
    dataset = small("A1(2, 10), A2(2, 5) and A3(8, 4)", "3,4").dataset
    assert (list(dataset.names), dataset.target) == (["A1", "A2", "A3"], None)
    assert small("A1(2, 10), A2(2, 5) and A3(8, 4)", "A2").query == (2, 5)
    problem = small("(Age, Pay) Class\n(2, 10) +\n(2, 5) -\n(3, 4) ?\n")
    assert (problem.dataset.feature_names, problem.dataset.classes) == (["Age", "Pay"], ("+", "-"))
    assert problem.query == (3, 4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("A (1, 2) u\nB (1, 2, 3) v\n", "Line 2 has a point with 3 values"),
        ("A (1, 2) u\nB (1, 2 v\nC (3, 4) v\n", "Line 2 is not a point"),
        ("X = [[1, 2], [3, 4]]\ny = [0, 1]\n", "lists its columns apart"),
        ("A (1, 2)\n(3, 4)\n", "Line 2 is not written like"),
        ("\\begin{tabular}{ccc}\n1 & 2 & u \\\\\n", "is LaTeX"),
    ],
)
def test_uneven_points_stop(small, content, words):
    assert words in str(small.refusal(content))


def test_brackets_inside_an_ordinary_table_are_text(small):
    content = 'band,x,y,Class\n"(0, 10)",1,2,a\n"(10, 20)",3,4,b\n'
    assert small.rows(small(content)) == [(1, 2, "a"), (3, 4, "b")]


@pytest.mark.parametrize(
    "content",
    [
        "   A  B  C  Class\nA  0  x\nB  3  0  x\nC  4  2  0  y\n",
        ",A,B,C,Class\nA,x\nB,3,x\nC,4,2,y\n",
        "Point A B C Class\nA     0 3 4 x\nB       0 2 x\nC         0 y\n",
        "Point,Class,A,B,C\nA,x,0\nB,x,3,0\nC,y,4,2,0\n",
    ],
)
def test_a_ragged_triangle(small, content):
    problem = small(content, "B")
    assert small.rows(problem) == [(None, 3, 4, "x"), (4, 2, None, "y")]
