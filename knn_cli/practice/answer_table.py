"""The table of a class's answers: one row a student, and one column for each step."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote
from knn_cli.frozen import frozen
from knn_cli.practice import roster
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Version
from knn_cli.practice.roster import FileLine, Register, cell_at, letters_of, name_in, name_key
from knn_cli.words import listed

# `2a answer`, or as a form may put it: `Q2 (a): Prediction?`, or Canvas's `48213: 2a answer`.
STEP_HEADER = re.compile(
    r"(?:\d+: )??(?:q|question|ex|exercise)?[\s._]*(\d{1,3})[\W_]*([a-z](?![a-z]))?[\W_]*"
    r"(?:(?:what|which|is|are|your|the|final|nearest) )*([a-z]+)(?: to q)?\W*(\(.*\))?\W*"
)
STAGE_WORDS = {
    "distance": Stage.DISTANCES,
    **dict.fromkeys(["neighbour", "neighbor", "nearest"], Stage.NEIGHBOURS),
    **dict.fromkeys(["answer", "prediction"], Stage.ANSWER),
    **dict.fromkeys(["score", "accuracy"], Stage.SCORE),
}
# Headers that say when a try was made, the surest first.
WHEN = ("attempt", "submitted", "completed", "completiontime", "timestamp", "date", "time")


class Heading(NamedTuple):
    """A step of an exercise, as its column is headed: `2a answer`."""

    number: int
    letter: str
    stage: Stage

    @property
    def part(self) -> str:
        return f"{self.number}{self.letter}"

    def __str__(self) -> str:
        return f"{self.part} {self.stage}"


@frozen
class HandIn:
    """What one student wrote. One who is absent has no `cells`. `notes` are for the teacher."""

    version: Version
    student: str | None
    cells: Mapping[Heading, str]
    notes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.version.name if self.version.student else self.student or self.version.name

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells.values()))


def read_answers(
    source: str, lines: Sequence[FileLine], versions: Sequence[Version]
) -> tuple[list[Heading], list[HandIn], list[str]]:
    """The steps that have a column, every student of the key in its order, and any remarks."""
    steps = headings_of(*versions)
    lines = _with_responses_headed(source, lines, steps)
    headed = [any(map(_heading, cells)) for _, cells in lines[: roster.LINES_TO_HEADER]]
    if not any(headed):
        raise InputError(f"No column of {source} is headed like a step: {listed(steps, 'or', 4)}.")
    (_, header), *rows = lines[headed.index(True) :]
    columns, remarks = _step_columns(source, header, steps)
    register = Register(source, header, rows, versions)

    tries: dict[tuple[int, Value], dict[int, HandIn]] = {}
    for line, cells in _oldest_first(header, rows):
        if name_in(cells, range(len(header), len(cells))):
            raise InputError(
                f"Line {line} of {source} has more cells than the header. "
                'Put a list in quotes, as in "5,10,13", or put spaces between its values.'
            )
        # Canvas puts a backslash before a comma.
        written = {step: cell_at(cells, at).replace("\\,", ",") for step, at in columns.items()}
        if owner := register.owner(line, cells, has_answers=any(written.values())):
            version, student, notes = owner
            hand_in = HandIn(version, student, written if any(written.values()) else {}, notes)
            tries.setdefault((version.number, name_key(student or "")), {})[line] = hand_in
    register.refuse_strangers(is_anyone_known=bool(tries))

    present = {number for number, _ in tries}
    absent = (version for version in versions if version.number not in present)
    everyone = [HandIn(version, version.student, {}) for version in absent]
    everyone += map(_latest, tries.values())
    everyone.sort(key=lambda hand_in: hand_in.version.number)
    headings = [heading for heading in steps if heading in columns]
    used = {heading for hand_in in everyone for heading, text in hand_in.cells.items() if text}
    unused = [heading for heading in headings if heading not in used]
    if unused and used:
        remarks.append(f"Nobody filled in {listed(unused)}. Delete a column to leave it unmarked.")
    return headings, everyone, remarks


def _with_responses_headed(
    source: str, lines: Sequence[FileLine], steps: Sequence[Heading]
) -> Sequence[FileLine]:
    """Moodle heads an answer `Response 3`, gives its text under `Question 3`, and - for a blank."""
    header = [*lines[0][1]] if lines else []
    places = [at for at, text in enumerate(header) if re.fullmatch(r"Response \d+", text)]
    if not places:
        return lines
    rows = [(line, ["" if cell == "-" else cell for cell in cells]) for line, cells in lines[1:]]
    for count, place in enumerate(places):
        if (question := header[place].replace("Response", "Question")) in header:
            texts = (name_in(row, [header.index(question)]) for _, row in rows)
            header[place] = max(texts, default="")
        elif len(places) == len(steps):
            header[place] = str(steps[count])
        else:
            raise InputError(
                f"{source} has {len(places)} responses for {len(steps)} steps, and doesn't say "
                'which is which. Download it again with "question text" ticked.'
            )
    return [(lines[0][0], header), *rows]


def _oldest_first(header: Sequence[str], rows: Sequence[FileLine]) -> Sequence[FileLine]:
    """By attempt number, or else by time, or else as they stand."""
    letters = [*map(letters_of, header)]
    for word in (word for word in WHEN if word in letters):
        cells = {line: cell_at(row, letters.index(word)) for line, row in rows}
        if word == "attempt":
            return sorted(rows, key=lambda row: cells[row[0]].zfill(9))
        # 2/9 may be in February or September. Homework comes in together, so the closer fit wins.
        if all(readings := [_times(cells, day_first=False), _times(cells, day_first=True)]):
            times = min(readings, key=lambda times: max(times.values()) - min(times.values()))
            return sorted(rows, key=lambda row: times.get(row[0], datetime.min))
    return rows


def _times(cells: Mapping[int, str], *, day_first: bool) -> dict[int, datetime]:
    from dateutil.parser import parse  # type: ignore[import-untyped, unused-ignore]

    times = {}
    for line, cell in cells.items():
        with suppress(ValueError, OverflowError):
            times[line] = parse(cell, dayfirst=day_first and not cell[:4].isdigit(), ignoretz=True)
    return times


def _latest(tries: Mapping[int, HandIn]) -> HandIn:
    """`tries` are by line, oldest first. A blank one replaces nothing."""
    lines = [line for line, hand_in in tries.items() if hand_in.cells] or [*tries][:1]
    latest = tries[lines[-1]]
    if len(lines) == 1:
        return latest
    is_shorter = latest.filled < max(hand_in.filled for hand_in in tries.values())
    note = (
        f"Answered on lines {listed(sorted(lines))}. The latest counts, which is line {lines[-1]}"
        f"{', though it answers fewer steps' if is_shorter else ''}."
    )
    return replace(latest, notes=(*latest.notes, note))


def _heading(header: str) -> Heading | None:
    found = STEP_HEADER.fullmatch(" ".join(header[:100].casefold().split()))
    stage = found and STAGE_WORDS.get(found[3].removesuffix("s"))
    return Heading(int(found[1]), found[2] or "", stage) if found and stage else None


def _step_columns(
    source: str, header: Sequence[str], steps: Sequence[Heading]
) -> tuple[dict[Heading, int], list[str]]:
    """The place of each step's column. `2 distances` will do, if only one part of 2 has any."""
    columns: dict[Heading, int] = {}
    unknown, unclear = [], []
    for place, text in enumerate(header):
        if not (heading := _heading(text)):
            if re.search(r"\d", text) and any(word in text.casefold() for word in STAGE_WORDS):
                unclear.append(quote(text))
            continue
        meant = [step for step in steps if heading in (step, step._replace(letter=""))]
        if len(meant) > 1:
            raise InputError(f"Which part is {quote(text)} for? Head it {listed(meant, 'or')}.")
        if not meant:
            unknown.append(quote(text))
        elif columns.setdefault(meant[0], place) != place:
            raise InputError(f"Two columns of {source} are for {meant[0]}. Delete one.")
    if not columns:
        raise InputError(f"The key has no step {listed(unknown, 'or')}. It has {listed(steps)}.")
    skipped = {"no sheet asks for it": unknown, f'it is not headed like "{steps[0]}"': unclear}
    remarks = [f"Not marked, as {why}: {listed(texts)}." for why, texts in skipped.items() if texts]
    return columns, remarks


def headings_of(*versions: Version) -> list[Heading]:
    headings = []
    for version in versions:
        for number, exercise in enumerate(version.exercises, start=1):
            for part in range(len(exercise.methods)):
                letter = exercise.letter(part)
                headings += [Heading(number, letter, stage) for stage in exercise.stages(part)]
            if exercise.is_leave_one_out:
                headings.append(Heading(number, "", Stage.SCORE))
    return list(dict.fromkeys(headings))
