"""Spelling the options that a lesson mentions, in the terms of whoever asked for it."""

import warnings
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar, cast

from knn_cli.errors import Fix, Spell, as_keyword, as_keywords, settings_in, spelt
from knn_cli.lesson import blocks

T = TypeVar("T")
# A longer table holds data, and mentions no options.
MOST_ROWS = 40


class Voice(NamedTuple):
    """`again` writes how to ask the same question with some options changed.

    `remark` tells what has no place in the result itself.
    """

    spell: Spell = as_keyword
    again: Callable[[Fix], str] = as_keywords
    remark: Callable[[str], None] = warnings.warn

    def say(self, part: T) -> T:
        """A text, a block or a whole lesson, with each `setting` in it spelt.

        A Command that is made of settings stands for the same question, asked with those.
        """
        return cast(T, self._said(part))

    def _said(self, part: Any) -> Any:
        if isinstance(part, str):
            return spelt(part, self.spell) if "\ufdd0" in part else part
        if isinstance(part, blocks.Command) and (fix := settings_in(part.text)):
            return replace(part, text=self.again(fix))
        if isinstance(part, blocks.Choice):
            return replace(part, layouts=[self._later(layout) for layout in part.layouts])
        if type(part) in (list, tuple):
            return type(part)(map(self._said, part))
        if isinstance(part, blocks.Table) and len(part.rows) > MOST_ROWS:
            return part
        is_block = type(part).__module__ == blocks.__name__ and is_dataclass(part)
        if is_block:
            said = {one.name: self._said(getattr(part, one.name)) for one in fields(part)}
            return replace(part, **said)
        return part

    def _later(self, make: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: self._said(make())
