"""Formulas as small trees. Each format has its own short writer for them.

Brackets that every format needs are part of the tree. Those that only a line of text needs, around
the parts of a fraction or under a root, are added by `maths.text`.
"""

from collections.abc import Iterable, Sequence

from knn_cli.frozen import frozen


@frozen
class Numeral:
    """A number as it is printed. One that was rounded is not `exact`."""

    text: str
    exact: bool = True

    @property
    def marked(self) -> str:
        """`5`, or `≈ 0.424`."""
        return self.text if self.exact else f"≈ {self.text}"

    @property
    def places(self) -> int:
        return len(self.text.partition(".")[2])

    def cell(self, working: "Expression | None" = None) -> "Number":
        if working is None:
            return Number(self.text, "" if self.exact else "≈")
        return Number(self.text, sign_of(self, working), working)


@frozen
class Word:
    """Upright text, which may be the user's own: a feature, a row's name, `max`."""

    text: str


@frozen
class Symbol:
    """One of our own letters or signs: `d`, `Δ`, `Σ`, `...`."""

    text: str


@frozen
class Run:
    """Parts that stand side by side: `ΔHeight`, `d(P1, Q)`."""

    parts: tuple["Expression", ...]


@frozen
class Chain:
    """Parts with an operator between them: one of `+ - × · ,`."""

    operator: str
    parts: tuple["Expression", ...]


@frozen
class Over:
    """A fraction. A `small` one keeps its slash in every format: `1/d`."""

    top: "Expression"
    bottom: "Expression"
    small: bool = False


@frozen
class Power:
    base: "Expression"
    exponent: "Expression"


@frozen
class Root:
    inner: "Expression"


@frozen
class Fenced:
    """In brackets, or between the bars of an absolute value."""

    inner: "Expression"
    fences: str = "()"


Atom = Numeral | Word
Expression = Numeral | Word | Symbol | Run | Chain | Over | Power | Root | Fenced


@frozen
class Formula:
    """A `head` and the steps that it equals: d = √25 = 5. `sign_of` a step gives its = or ≈."""

    head: Expression
    steps: Sequence[Expression]


@frozen
class Number:
    """A table's cell that aligns on its decimal point, perhaps after some working: (-6)² = 36."""

    text: str
    sign: str = ""
    working: Expression | None = None


UNITY, TWO, DOTS, DISTANCE = Numeral("1"), Numeral("2"), Symbol("..."), Symbol("d")


def parts_of(expression: Expression) -> Sequence[Expression]:
    match expression:
        case Run(parts) | Chain(_, parts):
            return parts
        case Over(first, second) | Power(first, second):
            return first, second
        case Root(inner) | Fenced(inner):
            return (inner,)
    return ()


def sign_of(*expressions: Expression) -> str:
    """≈ if any number in them was rounded, and otherwise =."""
    return "≈" if any(map(_is_rounded, expressions)) else "="


def _is_rounded(expression: Expression) -> bool:
    if isinstance(expression, Numeral):
        return not expression.exact
    return any(map(_is_rounded, parts_of(expression)))


def is_sum(expression: Expression) -> bool:
    return isinstance(expression, Chain) and expression.operator in "+-"


def is_negative(expression: Expression) -> bool:
    return isinstance(expression, Numeral) and expression.text.startswith("-")


def bracketed(expression: Expression) -> Expression:
    """Safe to subtract or multiply by: `3`, `(-6)` or `(1 + 2)`."""
    return Fenced(expression) if is_negative(expression) or is_sum(expression) else expression


def _chain(operator: str, parts: Iterable[Expression]) -> Expression:
    first, *others = parts
    return Chain(operator, (first, *others)) if others else first


def plus(terms: Iterable[Expression]) -> Expression:
    return _chain("+", (Fenced(term) if is_negative(term) else term for term in terms))


def minus(first: Expression, second: Expression) -> Expression:
    return Chain("-", (first, bracketed(second)))


def times(*factors: Expression) -> Expression:
    return _chain("×", map(bracketed, factors))


def raised(base: Expression, exponent: Expression) -> Expression:
    return Power(Fenced(base) if isinstance(base, Chain | Over) else bracketed(base), exponent)


def squared(base: Expression) -> Expression:
    return raised(base, TWO)


def unsigned(inner: Expression) -> Expression:
    return Fenced(inner, "||")


def in_brackets(values: Iterable[Expression]) -> Expression:
    """`(160, 60)`."""
    return Fenced(_chain(",", values))


def call(function: Expression, *arguments: Expression) -> Expression:
    return Run((function, in_brackets(arguments)))
