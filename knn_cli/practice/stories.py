"""Everyday stories for exercises. Their words and invented figures are in stories.toml."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Quantity(NamedTuple):
    """The query lies near `usual`, and rows within `reach` of it. `trend` pulls on the target."""

    name: str
    usual: int = 0
    reach: int = 0
    trend: int = 1
    counted: bool = False


class Story(NamedTuple):
    """High scores on the features make the second class, and a larger `amount`.

    With `values`, every cell is one of those, and the features' own figures go unused.
    """

    thing: str
    opening: str
    features: tuple[Quantity, ...]
    target: str
    classes: tuple[str, str]
    amount: Quantity | None = None
    values: range | None = None


@cache
def stories_of(group: str) -> list[Story]:
    groups = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))
    return [*map(_story, groups[group])]


def _story(entry: dict[str, Any]) -> Story:
    amount, ends = entry.get("amount"), entry.get("values")
    return Story(
        entry["thing"],
        entry["opening"],
        tuple(Quantity(**feature) for feature in entry["features"]),
        entry["target"],
        tuple(entry["classes"]),
        Quantity(**amount) if amount else None,
        range(ends[0], ends[1] + 1) if ends else None,
    )
