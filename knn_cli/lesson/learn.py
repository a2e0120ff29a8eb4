"""The terms and misconceptions of `knn learn`. Their text is in topics.toml."""

import re
import tomllib
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from knn_cli.errors import InputError, quote
from knn_cli.experiments.curse import K, NoiseEffect
from knn_cli.frozen import frozen
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Bar, Block, Cell, Command, Lesson, Paragraph, Step, Table, code
from knn_cli.lesson.sheet import Sheet
from knn_cli.maths.expression import DISTANCE, Number, Word, call
from knn_cli.maths.numerals import percent


@frozen
class Topic:
    group: str
    name: str
    title: str
    also: list[str]
    text: str
    command: str
    look: str
    myth: str = ""


@cache
def topics() -> list[Topic]:
    groups = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return [
        Topic(group, name, command=entry.pop("try"), **entry)
        for group, entries in groups.items()
        for name, entry in entries.items()
    ]


def find_topic(wanted: str) -> Topic:
    """By a whole name, else by part of one, else by a misspelling. It never picks among several."""
    main_names = {_bare(topic.name): topic for topic in topics()}
    names = {_bare(name): topic for topic in topics() for name in topic.also} | main_names
    bare = _bare(wanted)
    found = (
        [name for name in names if bare in (name, f"{name}s")]
        or [name for name in main_names if len(bare) > 2 and f" {bare}" in f" {name}"]
        or [name for name in names if len(bare) > 2 and f" {bare}" in f" {name}"]
        or get_close_matches(bare, names, n=1, cutoff=0.85)
    )
    if len({names[name].name for name in found}) == 1:
        return names[found[0]]
    near = found or get_close_matches(bare, names, cutoff=0.72)
    commands = "".join(dict.fromkeys(f"\n  knn learn {names[name].name}" for name in near))
    advice = f"Perhaps you want:{commands}" if near else '"knn learn" lists them all.'
    raise InputError(f"There is no topic called {quote(wanted)}. {advice}")


def _bare(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def contents() -> Lesson:
    groups: dict[str, list[str]] = {}
    for topic in topics():
        if not topic.myth:
            groups.setdefault(topic.group, []).append(topic.name)
    myths = [(code(topic.name), topic.myth) for topic in topics() if topic.myth]
    invitation = Paragraph("Read one, and get a command that shows it:")
    steps = [
        *(Step("terms", group, [Paragraph(", ".join(names))]) for group, names in groups.items()),
        Step("myths", "Misconceptions", [Table(["Topic", "People think"], myths)]),
        Step("next", "", [invitation, Command("knn learn overfitting")]),
    ]
    return Lesson("Learn K-nearest neighbours", steps, numbered=False)


def topic_lesson(topic: Topic, example: Sequence[Block] = ()) -> Lesson:
    myth = [Paragraph((blocks.wrong("Not so: "), f'"{topic.myth}"'))] if topic.myth else []
    invitation = Paragraph(blocks.strong("Try it:"))
    trial: list[Block] = [invitation, Command(topic.command), *blocks.aside(topic.look)]
    step = Step("topic", topic.title, [*myth, Paragraph(topic.text), *example, *trial])
    return Lesson("Learn K-nearest neighbours", [step], numbered=False)


def units_example(unscaled: Sequence[Sheet], scaled: Sequence[Sheet]) -> list[Block]:
    """The kilogram and gram rankings side by side, and then both again once they are scaled."""
    told = Paragraph("Only the unit changed, but the order flipped. Min-max scaling prevents that:")
    return [_rankings(unscaled), told, _rankings(scaled)]


def _rankings(sheets: Sequence[Sheet]) -> Table:
    headers = [f"With {sheet.dataset.feature_names[-1]}" for sheet in sheets]
    ranks = [Number(str(rank + 1)) for rank in range(len(sheets[0].nearest))]
    columns = [
        [sheet.distance(near).cell(call(DISTANCE, Word(near.row.name))) for near in sheet.nearest]
        for sheet in sheets
    ]
    return Table(["Rank", *headers], [*zip(ranks, *columns, strict=True)])


def noise_example(effects: Sequence[NoiseEffect]) -> list[Block]:
    def line(effect: NoiseEffect) -> list[Cell]:
        nearest, farthest = round(effect.nearest), round(effect.farthest)
        numbers = [Number(str(number)) for number in (effect.noise_features, nearest, farthest)]
        ratio = Number(f"{farthest / nearest:.1f}", "≈")
        return [*numbers, ratio, Number(percent(effect.accuracy)), Bar(effect.accuracy)]

    headers = ["Noise features", "Nearest", "Farthest", "Ratio", "Accuracy", ""]
    told = (
        "The table gives the mean distance from a row to its nearest and farthest rows, and the "
        f"leave-one-out accuracy at k = {K}. With enough noise, the nearest row is hardly nearer "
        "than the farthest, and KNN is little better than tossing a coin."
    )
    return [Table(headers, [*map(line, effects)]), Paragraph(told)]
