import pytest

from knn_cli.lesson.blocks import Blanks, Lesson, Step
from knn_cli.maths.expression import (
    Formula,
    Numeral,
    Over,
    Root,
    Run,
    Symbol,
    Word,
    as_text,
    minus,
    plus,
    raised,
    squared,
    times,
    unsigned,
)
from knn_cli.render.formats import written
from knn_cli.render.html import mathml
from knn_cli.render.latex import as_tex
from knn_cli.render.terminal.pen import Pen, plain

ONE, TWO, THREE, LESS_SIX = map(Numeral, ["1", "2", "3", "-6"])
SQUARES = Root(plus(squared(minus(Numeral(str(n)), TWO)) for n in range(101, 107)))


def lines(formula, width, pen=None):
    return [plain(line) for line in (pen or Pen()).formula(formula, width)]


@pytest.mark.parametrize(
    ("tree", "text", "ascii", "tex"),
    [
        (Root(THREE), "√3", "sqrt(3)", r"\sqrt{3}"),
        (squared(LESS_SIX), "(-6)²", "(-6)^2", "(-6)^{2}"),
        (
            Over(plus([ONE, TWO]), times(TWO, THREE)),
            "(1 + 2) / (2 × 3)",
            "(1 + 2) / (2 * 3)",
            r"\dfrac{1 + 2}{2 \times 3}",
        ),
        (
            raised(plus([ONE, TWO]), Over(ONE, THREE, small=True)),
            "(1 + 2)^(1/3)",
            "(1 + 2)^(1/3)",
            "(1 + 2)^{1/3}",
        ),
        (unsigned(LESS_SIX), "|-6|", "|-6|", r"\left\vert -6\right\vert"),
        (Run(tuple(map(Symbol, "Σpq"))), "Σpq", "sum(pq)", r"\Sigma pq"),
    ],
)
def test_each_notation_has_the_brackets_it_needs(tree, text, ascii, tex):
    assert (as_text(tree), as_text(tree, ascii=True), as_tex(tree, str)) == (text, ascii, tex)


def test_a_square_in_mathml_covers_its_brackets():
    base = mathml(squared(LESS_SIX)).partition("<msup>")[2].partition("</mrow>")[0]
    assert base.index("(") < base.index("−6") < base.index(")")


def test_a_long_sum_breaks_between_its_terms():
    assert lines(Formula(Symbol("d"), [SQUARES, Root(Numeral("61831"))]), 42) == [
        "d = √((101 - 2)² + (102 - 2)² + (103 - 2)²",
        "    + (104 - 2)² + (105 - 2)²",
        "    + (106 - 2)²)",
        "  = √61831",
    ]


def test_a_name_that_looks_like_a_sum_is_not_broken_as_one():
    total = plus([Word("height"), Word("food + drink"), Word("rent")])
    assert lines(Formula(Symbol("d"), [total]), 20) == [
        "d = height",
        "    + food + drink",
        "    + rent",
    ]


@pytest.mark.parametrize("ascii", [False, True])
@pytest.mark.parametrize("width", range(20, 90, 7))
def test_breaking_loses_nothing_and_fits(width, ascii):
    steps = [Over(SQUARES, plus([Word("a name that is longer than a line"), SQUARES])), THREE]
    broken = lines(Formula(Word("mean of it all"), steps), width, Pen(ascii))
    whole = f"mean of it all = {as_text(steps[0], ascii=ascii)} = 3"
    assert "".join(broken).replace(" ", "") == whole.replace(" ", "")
    assert max(map(len, broken)) <= width


def test_blanks_that_do_not_fit_abreast_take_more_lines():
    labels = ["Distances", "Neighbours", "Votes", "Answer", "Reason"]
    text = written(Lesson("", [Step("any", "", [Blanks(labels)])]), "text").text
    assert [word for word in text.split() if "_" not in word] == labels
    assert text.count(" __________") == len(labels)
    assert max(map(len, text.splitlines())) <= 80
