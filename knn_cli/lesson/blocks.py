"""What a lesson is made of. Blocks say what to show, and each format decides how."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from itertools import count

from knn_cli.frozen import frozen
from knn_cli.lesson.figure import Figure
from knn_cli.maths.expression import Expression, with_subscripts
from knn_cli.maths.expression import Formula as Formula
from knn_cli.maths.expression import Number as Number

MOST_IN_A_PART = 8


class Tone(Enum):
    PLAIN = auto()
    STRONG = auto()
    QUIET = auto()
    NOTICE = auto()
    RIGHT = auto()
    WRONG = auto()
    CODE = auto()


@frozen
class Span:
    """A piece of text. With a `class_index` it has that class's colour and shape."""

    text: str
    tone: Tone = Tone.PLAIN
    class_index: int | None = None

    def __post_init__(self) -> None:
        # A command or a class may have to be typed back, so it stays as it is.
        if self.tone is not Tone.CODE and self.class_index is None:
            vars(self)["text"] = with_subscripts(self.text)


Text = str | Span | tuple[str | Span, ...]

strong = partial(Span, tone=Tone.STRONG)
quiet = partial(Span, tone=Tone.QUIET)
notice = partial(Span, tone=Tone.NOTICE)
right = partial(Span, tone=Tone.RIGHT)
wrong = partial(Span, tone=Tone.WRONG)
code = partial(Span, tone=Tone.CODE)


def spans(text: Text) -> list[Span]:
    parts = text if isinstance(text, tuple) else (text,)
    return [Span(part) if isinstance(part, str) else part for part in parts]


def joined(texts: Iterable[Text], between: str = ", ") -> tuple[Span, ...]:
    return tuple(span for text in texts for span in (Span(between), *spans(text)))[1:]


@frozen
class Bar:
    """A cell that shows a share, from 0 to 1."""

    share: float
    class_index: int | None = None


Cell = Text | Number | Bar


@frozen
class Paragraph:
    text: Text


def aside(*sentences: str) -> list[Paragraph]:
    """A paragraph in quiet type, or no paragraph if there is nothing to say."""
    text = " ".join(filter(None, sentences))
    return [Paragraph(quiet(text))] if text else []


@frozen
class Items:
    texts: Sequence[Text]


@frozen
class Table:
    """A line is drawn under the first `rule_after` rows.

    With `mixed_units`, each row has units of its own, so its points needn't line up with the next.
    """

    headers: Sequence[str | Expression]
    rows: Sequence[Sequence[Cell]]
    rule_after: int = 0
    mixed_units: bool = False

    def only(self, columns: Sequence[int]) -> "Table":
        rows = [[row[column] for column in columns] for row in self.rows]
        return replace(self, headers=[self.headers[column] for column in columns], rows=rows)

    def in_parts(self, kept: int, fewest: int = 1) -> "Choice":
        """As few tables as fit the page. Each has the first `kept` columns, and `fewest` more."""
        others = range(kept, len(self.headers))

        def cut(most: int) -> list[Table]:
            size = math.ceil(len(others) / math.ceil(len(others) / most))
            starts = range(0, len(others), size)
            return [self.only([*range(kept), *others[at : at + size]]) for at in starts]

        return Choice([partial(cut, most) for most in range(MOST_IN_A_PART, fewest - 1, -1)])


@frozen
class Command:
    """Something to type, which must stay in one piece."""

    text: str


@frozen
class Answer:
    """`Prediction: Fit, with 2 of 3 votes` is a label, a value and the rest."""

    label: str
    value: Span
    rest: str = ""

    @property
    def text(self) -> Text:
        return strong(f"{self.label}: "), self.value, self.rest


@frozen
class Blanks:
    """A ruled space to write on after each label, side by side."""

    labels: Sequence[str]


@frozen
class Choice:
    """Ways to lay out the same thing, fullest first. A format takes the first that fits."""

    layouts: Sequence[Callable[[], Sequence["Block"]]]


@frozen
class Spoiler:
    """Blocks that give the answer away, which a projector holds back until the end."""

    blocks: Sequence["Block"]


Plain = Paragraph | Items | Formula | Table | Command | Answer | Blanks | Figure
Block = Plain | Choice | Spoiler


@frozen
class Step:
    """A `kind` stays the same when the wording changes. A step with no title has no number."""

    kind: str
    title: str
    blocks: Sequence[Block]
    new_page: bool = False


@frozen
class Lesson:
    title: str
    steps: Sequence[Step]
    numbered: bool = True

    def headed_steps(self) -> Iterator[tuple[str, Step]]:
        """Each step with its number, or with "" if it has none."""
        numbers = count(1)
        for step in self.steps:
            yield str(next(numbers)) if step.title and self.numbered else "", step
