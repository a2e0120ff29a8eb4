"""What every job gives: a lesson and a record, each made only if it is wanted."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from knn_cli.api.files import (
    can_have_side_files,
    format_for,
    refuse_to_replace,
    write_file,
    write_side_files,
)
from knn_cli.api.voice import Voice
from knn_cli.lesson.blocks import Lesson
from knn_cli.render.formats import WRITTEN_FORMATS, written

LESSON_FORMATS = (*WRITTEN_FORMATS, "json")
PICTURE_FORMATS = ("png", "svg", "pdf")


class Result:
    """A lesson to print, show or save. Each key of its JSON is an attribute."""

    def __init__(
        self,
        lesson: Callable[[], Lesson],
        record: Callable[[], object] = dict,
        *,
        formats: Sequence[str] = LESSON_FORMATS,
        own: Mapping[str, Callable[[], str | bytes]] | None = None,
        remarks: Sequence[str] = (),
        labels: Mapping[str, object] | None = None,
    ) -> None:
        """`own` makes the formats that are not the lesson, such as a picture alone or a CSV.

        Those have no place to say how the table was read, so `remarks` do.
        """
        self._lesson, self._record, self._own = lesson, record, own or {}
        self.formats, self.remarks = formats, remarks
        self.inputs: Sequence[str] = ()
        self.voice = Voice()
        # JSON has a class as text, and `prediction` gives it back as the caller's table has it.
        self.labels = labels or {}

    @cached_property
    def lesson(self) -> Lesson:
        return self.voice.say(self._lesson())

    def to_dict(self) -> Any:
        """What `--format json` gives: a dict, or a list of them for several queries."""
        import json

        return json.loads(self._json(ascii=False))

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, ascii: bool = False
    ) -> None:
        """Writes a file, in the format of its ending unless `format` names another."""
        path = Path(path)
        format = format_for(path, format, self.formats)
        refuse_to_replace(path, self.inputs)
        stem = path.stem if can_have_side_files(path) else None
        content, side_files = self._made(format, ascii, stem)
        write_side_files(path.parent, side_files)
        write_file(path, content)

    def content(self, format: str, *, ascii: bool = False) -> str | bytes:
        """What a file in that format would hold, if it had to stand alone."""
        return self._made(format_for(None, format, ["text", *self.formats]), ascii, None)[0]

    def _made(
        self, format: str, ascii: bool, stem: str | None
    ) -> tuple[str | bytes, Mapping[str, bytes]]:
        if not self.is_lesson(format):
            return self._own[format]() if format in self._own else self._json(ascii=ascii), {}
        document = written(self.lesson, format, ascii=ascii, stem=stem)
        for remark in document.remarks:
            self.voice.remark(self.voice.say(remark))
        return document.text, document.side_files

    def is_lesson(self, format: str) -> bool:
        return format != "json" and format not in self._own

    def _json(self, *, ascii: bool) -> str:
        from knn_cli.render.formats import as_json

        return as_json(self._record(), ascii=ascii)

    @cached_property
    def _keys(self) -> dict[str, Any]:
        """A list of records gives a list for each key."""
        record = self.to_dict()
        for one in record if isinstance(record, list) else [record]:
            for key in one.keys() & {"prediction", "truth"}:
                one[key] = self.labels.get(one[key], one[key])
        if isinstance(record, dict):
            return record
        return {key: [one.get(key) for one in record] for key in (record[0] if record else ())}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name):
            return object.__getattribute__(self, name)
        if name not in self._keys:
            raise AttributeError(f"This result has no {name}. It has {', '.join(self._keys)}.")
        return self._keys[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._keys]

    def __repr__(self) -> str:
        return str(self.content("text")).removesuffix("\n")

    def _repr_html_(self) -> str:
        from knn_cli.render.html import fragment

        return fragment(self.lesson)
