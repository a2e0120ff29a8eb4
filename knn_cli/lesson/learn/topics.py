"""The terms and misconceptions of `knn learn`. Their text is in topics.toml."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from knn_cli.errors import InputError, quote
from knn_cli.lesson.blocks import (
    Block,
    Command,
    Lesson,
    Number,
    Paragraph,
    Span,
    Step,
    Table,
    Tone,
    code,
    quiet,
    strong,
)
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import DISTANCE, Word, call


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    also: list[str]
    text: str
    command: str
    look: str
    myth: str = ""


def topics() -> list[Topic]:
    entries = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return [Topic(name, command=entry.pop("try"), **entry) for name, entry in entries.items()]


def find_topic(wanted: str) -> Topic:
    """By any of its names, then by the start of one or a word in one, then by a near miss."""
    names = {_bare(topic.name): topic for topic in topics()}
    names |= {
        _bare(name): topic for topic in topics() for name in topic.also if _bare(name) not in names
    }
    bare = _bare(wanted)
    found = [
        *(name for name in names if name == bare),
        *(name for name in names if name.startswith(bare) and len(bare) > 2),
        *(name for name in names if bare in name.split()),
        *get_close_matches(bare, names, n=1, cutoff=0.75),
    ]
    if not found:
        raise InputError(f'There is no topic like {quote(wanted)}. "knn learn" lists them all.')
    return names[found[0]]


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def contents() -> Lesson:
    terms = [topic.name for topic in topics() if not topic.myth]
    myths = [(code(topic.name), topic.myth) for topic in topics() if topic.myth]
    steps = [
        Step("terms", "Terms", [Paragraph(", ".join(terms))]),
        Step("myths", "Misconceptions", [Table(["Topic", "People think"], myths)]),
        Step(
            "next",
            "",
            [
                Paragraph("Read one, and get a command that shows it:"),
                Command("knn learn overfitting"),
            ],
        ),
    ]
    return Lesson("Learn K-nearest neighbours", steps, numbered=False)


def topic_lesson(topic: Topic, example: Sequence[Block] = ()) -> Lesson:
    myth: list[Block] = [Paragraph((Span("Not so: ", Tone.WRONG), f'"{topic.myth}"'))] * bool(
        topic.myth
    )
    trial: list[Block] = [
        Paragraph(strong("Try it:")),
        Command(topic.command),
        Paragraph(quiet(topic.look)),
    ]
    step = Step("topic", topic.title, [*myth, Paragraph(topic.text), *example, *trial])
    return Lesson("Learn K-nearest neighbours", [step], numbered=False)


def units_example(unscaled: Sequence[Sheet], scaled: Sequence[Sheet]) -> list[Block]:
    """The kilogram and gram rankings side by side, and then both again once they are scaled."""

    def side_by_side(sheets: Sequence[Sheet]) -> Table:
        headers = [f"With {sheet.dataset.feature_names[-1]}" for sheet in sheets]
        columns = [
            [one.distance(r).cell(call(DISTANCE, Word(r.row.name))) for r in one.nearest]
            for one in sheets
        ]
        rows = enumerate(zip(*columns, strict=True), start=1)
        return Table(["Rank", *headers], [[Number(str(rank)), *cells] for rank, cells in rows])

    return [
        side_by_side(unscaled),
        Paragraph("Only the unit changed, and the order flipped. After min-max scaling it can't:"),
        side_by_side(scaled),
    ]
