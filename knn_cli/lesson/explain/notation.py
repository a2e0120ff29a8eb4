"""How each metric is written down, from its formula to one row's working."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from knn_cli.core.method import Method, Metric
from knn_cli.maths.numerals import typed

DIFF_EXPLAINED = "diff(a, b) is 0 when the two values are the same, and 1 when they are not."


@dataclass(frozen=True)
class Notation:
    """A metric that makes one term of each feature's difference, and combines the terms.

    `term` wraps a difference, `combine` gathers the terms, and `root` finishes off their total.
    """

    name: str
    recipe: str
    term: Callable[[str], str]
    combine: Callable[[Sequence[str]], str] = " + ".join
    root: Callable[[str], str] | None = None

    def whole(self, terms: Sequence[str]) -> str:
        total = self.combine(terms)
        return self.root(total) if self.root else total


def _grouped(expression: str) -> str:
    """In brackets, unless it is one positive number, one name, or already in brackets."""
    alone = " " not in expression and not expression.startswith("-")
    return expression if alone or expression.startswith(("Δ", "diff(")) else f"({expression})"


def squared(expression: str) -> str:
    return f"{_grouped(expression)}²"


def rooted(expression: str) -> str:
    return f"√{expression}" if expression.replace(".", "").isdigit() else f"√({expression})"


def unsigned(expression: str) -> str:
    return f"|{expression}|"


EUCLIDEAN = Notation(
    "Euclidean",
    "Subtract, square each difference, add the squares, and take the square root.",
    squared,
    root=rooted,
)
MANHATTAN = Notation("Manhattan", "Subtract, drop any minus signs, and add.", unsigned)
CHEBYSHEV = Notation(
    "Chebyshev",
    "Subtract, drop any minus signs, and keep only the largest difference.",
    unsigned,
    combine=lambda terms: f"max({', '.join(terms)})",
)
HAMMING = Notation("Hamming", "Count the features that differ, by however much.", str)
SUBTRACTION = Notation("", "With one feature, subtract and drop any minus sign.", unsigned)


def minkowski(p: str) -> Notation:
    return Notation(
        "Minkowski",
        f"Subtract, drop any minus signs, raise each difference to the power p = {p}, add, "
        f"and undo the power with 1/{p}.",
        lambda difference: f"{unsigned(difference)}^{p}",
        root=lambda total: f"{_grouped(total)}^(1/{p})",
    )


def notation_for(method: Method, features: int) -> Notation:
    if features == 1 and method.metric.is_length:
        return SUBTRACTION
    return {
        Metric.EUCLIDEAN: EUCLIDEAN,
        Metric.MANHATTAN: MANHATTAN,
        Metric.CHEBYSHEV: CHEBYSHEV,
        Metric.MINKOWSKI: minkowski(typed(method.p).text),
        Metric.HAMMING: HAMMING,
    }[method.metric]
