"""A formula's tree as MathML Core, which browsers draw with no script or download."""

from html import escape

from knn_cli.maths.expression import (
    Expression,
    Fenced,
    Numeral,
    Over,
    Power,
    Root,
    Run,
    Symbol,
    Word,
)
from knn_cli.maths.text import pieces
from knn_cli.render.breaking import is_tall
from knn_cli.render.characters import visible

UPRIGHT = '<mi mathvariant="normal">{}</mi>'
TIGHT = '<mo lspace="0" rspace="0" stretchy="false">{}</mo>'
SIGNS = {
    " ": "",
    "...": "<mi>…</mi>",
    ",": "<mo>,</mo>",
    **{sign: UPRIGHT.format(sign) for sign in "ΔΣ"},
    **{sign: TIGHT.format(sign) for sign in "()[]|√/"},
    # A line may start with one of these, and it still has something on its left.
    **{sign: f'<mo form="infix">{sign.replace("-", "−")}</mo>' for sign in "+-×·=≈→"},
}


def mathml(expression: Expression) -> str:
    start = '<math displaystyle="true">' if is_tall(expression) else "<math>"
    return f"{start}{_element(expression)}</math>"


def with_minus(numeral: str) -> str:
    return numeral.replace("-", "−")


def _element(expression: Expression) -> str:
    match expression:
        case Numeral(text):
            return f"<mn>{escape(with_minus(text))}</mn>"
        case Word(text):
            # An <mtext> counts as a space, and takes the room from around a sign beside it.
            return UPRIGHT.format(escape(visible(text), quote=False))
        case Symbol(text):
            return SIGNS.get(text, f"<mi>{escape(text)}</mi>")
        case Run((Symbol("-"), negated)):
            return f"<mrow>{TIGHT.format('−')}{_element(negated)}</mrow>"
        case Over(top, bottom, False):
            return f"<mfrac>{_element(top)}{_element(bottom)}</mfrac>"
        case Power(base, exponent):
            return f"<msup>{_element(base)}{_element(exponent)}</msup>"
        case Root(inner):
            return f"<msqrt>{_element(inner)}</msqrt>"
        case Fenced(inner, fences) if is_tall(inner):
            return f"<mrow><mo>{fences[0]}</mo>{_element(inner)}<mo>{fences[1]}</mo></mrow>"
    return f"<mrow>{''.join(map(_element, pieces(expression)))}</mrow>"
