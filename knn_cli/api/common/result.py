"""What every job gives: a lesson and a JSON record, each made only if it is wanted."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, cast

from knn_cli import errors
from knn_cli.api.common import DIGITS, MOST_DIGITS, Whole
from knn_cli.api.common.files import can_have_side_files, check_destination, format_for, write_file
from knn_cli.api.common.options import options_of, whole
from knn_cli.core.method import Method
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import Working
from knn_cli.errors import Fix, InputError, Remark, Spell, as_flag, spelt
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Lesson
from knn_cli.lesson.sheet import Detail
from knn_cli.reading.cells.table import InputTable
from knn_cli.reading.problem import Problem
from knn_cli.render.formats import WRITTEN_FORMATS, as_json, written

LESSON_FORMATS = (*WRITTEN_FORMATS, "json")
PICTURE_FORMATS = ("png", "svg", "pdf")
# The jobs whose results are written in other formats than a lesson's. The first is the default.
FORMATS_OF = {
    "plot": (*WRITTEN_FORMATS, *PICTURE_FORMATS),
    "tune": (*LESSON_FORMATS, *PICTURE_FORMATS),
    "predict": ("csv", "json"),
    "mark": (*LESSON_FORMATS, "csv"),
    "present": ("text", "html"),
    "learn": WRITTEN_FORMATS,
    "datasets": ("text",),
}

Record = dict[str, Any]
# A longer table holds data, and mentions no options.
MOST_ROWS = 40
# The keys of the JSON that hold classes, and those that hold a number for each class.
CLASSES = ("prediction", "scaled_prediction", "truth", "labels")
BY_CLASS = ("votes", "counts", "probabilities")


class Interface(NamedTuple):
    """Whoever asked for a result: Python, unless the command line says otherwise.

    `spell` writes an option. `rerun` writes how to ask the same question with some options
    changed. `remark` tells the user something that has no place in the result.
    """

    spell: Spell = errors.as_keyword
    rerun: Callable[[Fix], str] = errors.as_keywords
    remark: Callable[[str], None] = warnings.warn

    def worded(self, part: Any) -> Any:
        """A text, a block or a lesson, with every option that it mentions spelt in this way.

        A Command that holds only options becomes the user's own command, with those added.
        """
        if isinstance(part, str):
            return spelt(part, self.spell) if "\ufdd0" in part else part
        if isinstance(part, blocks.Command) and (fix := errors.settings_in(part.text)):
            return replace(part, text=self.rerun(fix))
        if isinstance(part, blocks.Choice):
            return replace(part, layouts=[self._later(layout) for layout in part.layouts])
        if type(part) in (list, tuple):
            return type(part)(map(self.worded, part))
        if isinstance(part, blocks.Table) and len(part.rows) > MOST_ROWS:
            return part
        if type(part).__module__ == blocks.__name__ and is_dataclass(type(part)):
            names = (field.name for field in fields(part))
            return replace(part, **{name: self.worded(getattr(part, name)) for name in names})
        return part

    def tell(self, remarks: Iterable[str]) -> None:
        for remark in remarks:
            self.remark(self.worded(remark))

    def _later(self, make: Callable[[], Any]) -> Callable[[], Any]:
        return lambda: self.worded(make())


class Frame(NamedTuple):
    """What `to_frame` makes. Its index is these `rows` of a `table`, or else the first column.

    The column that `targets` names gets the type that the caller's own target has.
    """

    columns: Any
    table: InputTable | None = None
    rows: Sequence[int] = ()
    targets: str | None = None


class Result:
    """A lesson to print, show or save. Each key of its JSON is an attribute."""

    def __init__(
        self,
        lesson: Callable[[], Lesson],
        record: Callable[[], object] = dict,
        problem: Problem | None = None,
        *,
        formats: Sequence[str] = LESSON_FORMATS,
        own: Mapping[str, Callable[[], str | bytes]] | None = None,
        remarks: Sequence[str] = (),
        frame: Callable[[], Frame] | None = None,
    ) -> None:
        """`own` makes the formats that are not the lesson, such as a picture alone or a CSV.

        Those have no place to say how the table was read, so `remarks` do.
        """
        self._lesson, self._record, self._own = lesson, record, own or {}
        self.formats, self._frame = formats, frame
        self.remarks: Sequence[str] = [*map(Remark, remarks)]
        self.inputs: Sequence[str] = ()
        self.interface = Interface()
        # JSON has a class as text, and the attributes give it back as the caller's table has it.
        self.labels = labels_of(problem) if problem else {}
        self._problem = problem

    @cached_property
    def lesson(self) -> Lesson:
        return cast(Lesson, self.interface.worded(self._lesson()))

    def to_dict(self) -> Any:
        """What `--format json` gives: a dict, or a list of them for several queries."""
        import json

        return json.loads(as_json(self._record()))

    def to_frame(self) -> Any:
        """A pandas frame: the ranking of `explain`, the answers of `predict`, the scores of `tune`.

        Rows keep the index that they came with, and targets keep their type.
        """
        if self._frame is None:
            raise InputError("Only explain, predict and tune give a frame. Try to_dict().")
        try:
            pandas = import_module("pandas")
        except ImportError:
            raise InputError("to_frame needs pandas. Install it, or use to_dict().") from None
        columns, table, rows, targets = self._frame()
        frame = pandas.DataFrame(columns)
        if targets and self._problem and hasattr(dtype := _target_type(self._problem), "kind"):
            # Where a query has no answer, whole numbers need pandas' type that can have a gap.
            has_gap = None in columns[targets] and dtype.kind in ("b", "i", "u")
            frame[targets] = pandas.array(columns[targets], None if has_gap else dtype)
        if table is None:
            return frame.set_index(frame.columns[0])
        index = table.row_index
        return frame.set_axis(list(rows) if index is None else index.take(rows))

    def save(
        self, path: str | os.PathLike[str], format: str | None = None, *, ascii: bool = False
    ) -> None:
        """Writes a file, in the format of its ending unless `format` names another."""
        path = Path(path)
        format = format_for(path, format, self.formats)
        check_destination(path, self.inputs)
        stem = path.stem if can_have_side_files(path) else None
        write_file(path, *self._made(format, ascii, stem))

    def content(self, format: str, *, ascii: bool = False) -> str | bytes:
        """What a file in that format would hold, if it had to stand alone."""
        return self._made(format_for(None, format, ["text", *self.formats]), ascii, None)[0]

    def as_page(self, format: str, remarks: list[str], *, ascii: bool = False) -> str | bytes:
        """The content of one file among many. Its writer's remarks join `remarks`, once each."""
        said: list[str] = []
        self.interface = Interface(as_flag, remark=said.append)
        content = self.content(format, ascii=ascii)
        remarks += [remark for remark in said if remark not in remarks]
        return content

    def _made(
        self, format: str, ascii: bool, stem: str | None
    ) -> tuple[str | bytes, Mapping[str, bytes]]:
        if format in self._own:
            return self._own[format](), {}
        if format == "json":
            return as_json(self._record(), ascii=ascii), {}
        document = written(self.lesson, format, ascii=ascii, stem=stem)
        self.interface.tell(document.remarks)
        return document.text, document.side_files

    def is_lesson(self, format: str) -> bool:
        return format != "json" and format not in self._own

    @cached_property
    def _keys(self) -> dict[str, Any]:
        """A list of records gives a list for each key."""
        record = self._labelled(self.to_dict())
        if isinstance(record, dict):
            return record
        return {key: [entry.get(key) for entry in record] for key in (record[0] if record else ())}

    def _labelled(self, part: Any, key: str = "", within: str = "") -> Any:
        """A part of the JSON, found under `key`, with each class as the caller's own value."""
        if isinstance(part, list) and self.labels:
            return [self._labelled(entry, key) for entry in part]
        if isinstance(part, dict) and key in BY_CLASS:
            return {self.labels.get(label, label): value for label, value in part.items()}
        if isinstance(part, dict):
            return {name: self._labelled(value, name, key) for name, value in part.items()}
        # In the ranking, `target` is a row's class. Elsewhere it is the column's name.
        is_class = key in CLASSES or (within, key) == ("ranking", "target")
        return self.labels.get(part, part) if is_class and isinstance(part, str) else part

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


def detail_of(digits: Whole = DIGITS, rows: Whole | None = None, no_plot: bool = False) -> Detail:
    places = whole("digits", digits, 0, MOST_DIGITS)
    if rows is not None:
        is_all = str(rows).casefold() == "all"
        rows = sys.maxsize if is_all else whole("rows", rows, 1, why=", or all")
    return Detail(places, rows, plot=not no_plot)


def labels_of(problem: Problem) -> Mapping[str, object]:
    """The classes as the caller's own values, where the table came from Python."""
    target = problem.roles.target
    return getattr(target.cells, "value_of_text", {}) if target and problem.dataset.classes else {}


def _target_type(problem: Problem) -> Any:
    """As the caller's own array or series has it, if there is one."""
    frame, target = problem.table.frame, problem.roles.target
    if frame is None or target is None or target in problem.table.order:
        return None
    return getattr(frame.series[target.index].values, "dtype", None)


# The parts that the jobs' records share. Numbers are in full, however many are shown.


def reading_record(problem: Problem, more_notes: Sequence[str] = ()) -> Record:
    dataset, options = problem.dataset, problem.table.options
    less_common = {
        "order": dict(options.order),
        "missing": options.keep_gaps and "skip",
        "transpose": options.transpose,
    }
    return {
        "task": dataset.task,
        "target": dataset.target and dataset.target.name,
        "features": dataset.feature_names,
        "rows_used": len(dataset),
        "rows_skipped": problem.rows_skipped,
        "notes": [spelt(note, as_flag) for note in (*problem.notes, *more_notes)],
        **{name: value for name, value in less_common.items() if value},
        **({} if problem.truth is None else {"truth": problem.truth}),
    }


def method_record(method: Method) -> Record:
    return {"k": method.k, **options_of(method)}


def ranked_record(ranked: Ranked) -> Record:
    return {
        "rank": ranked.rank,
        "row": ranked.row.number,
        "name": ranked.row.name,
        "terms": ranked.measurement.terms,
        "distance": ranked.measurement.distance,
        "target": ranked.row.target,
    }


def decision_record(working: Working) -> Record:
    decision = working.decision
    return {
        "neighbours": [neighbour.row.number for neighbour in working.neighbours],
        "votes": decision.votes,
        "distance_tie": decision.distance_tie,
        "vote_tie": decision.vote_tie,
        "prediction": decision.prediction,
    }
