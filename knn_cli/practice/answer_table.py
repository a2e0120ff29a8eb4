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
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Version
from knn_cli.practice.roster import (
    LINES_TO_HEADER,
    NOT_A_STUDENT,
    SOMEONE_ELSE,
    FileLine,
    cell_at,
    codes_in,
    is_code,
    letters_of,
    name_columns,
    name_in,
    name_key,
    name_words,
)
from knn_cli.reading.roles.names import did_you_mean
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
MOST_STRANGERS_NAMED = 8
# Headers that say when a try was made, the surest first.
WHEN = ("attempt", "submitted", "completed", "completiontime", "timestamp", "date", "time")


# The numbers of the versions that go with each name, or each id.
Index = dict[Value, set[int]]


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
    tops = (at for at, line in enumerate(lines[:LINES_TO_HEADER]) if any(map(_heading, line[1])))
    if (top := next(tops, None)) is None:
        raise InputError(f"No column of {source} is headed like a step: {listed(steps, 'or', 4)}.")
    header, rows = lines[top][1], lines[top + 1 :]
    columns, remarks = _step_columns(source, header, steps)
    register = _Register(source, header, rows, versions)

    tries: dict[tuple[int, Value], dict[int, HandIn]] = {}
    for line, cells in _oldest_first(header, rows):
        if name_in(cells, range(len(header), len(cells))):
            raise InputError(
                f"Line {line} of {source} has more cells than the header. "
                'Put a list in quotes, as in "5,10,13", or put spaces between its values.'
            )
        # Canvas puts a backslash before a comma.
        written = {step: cell_at(cells, at).replace("\\,", ",") for step, at in columns.items()}
        if hand_in := register.hand_in(line, cells, written if any(written.values()) else {}):
            who = hand_in.version.number, name_key(hand_in.student or "")
            tries.setdefault(who, {})[line] = hand_in
    register.refuse_strangers(is_anyone_known=bool(tries))
    hand_ins = {who: _latest(own) for who, own in tries.items()}

    present = {number for number, _ in hand_ins}
    absent = (version for version in versions if version.number not in present)
    everyone = [*hand_ins.values(), *(HandIn(version, version.student, {}) for version in absent)]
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
    left_out = {"no sheet asks for it": unknown, f'it is not headed like "{steps[0]}"': unclear}
    return columns, [f"Not marked, as {why}: {listed(it)}." for why, it in left_out.items() if it]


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


class _Register:
    """Finds whose each row of answers is: by an id or an email, or else by name or version."""

    def __init__(
        self,
        source: str,
        header: Sequence[str],
        rows: Sequence[FileLine],
        versions: Sequence[Version],
    ) -> None:
        self.source, self.strangers = source, dict[int, str]()
        self.versions = {version.number: version for version in versions}
        self.by_name: Index = {}
        self.by_words: Index = {}
        self.wordings = [name_words(version.name) for version in versions]
        by_code: dict[str, Index] = {}
        for version in (version for version in versions if version.student):
            for name in (version.name, str(version.student)):
                self.by_name.setdefault(name_key(name), set()).add(version.number)
                self.by_words.setdefault(name_words(name) or name, set()).add(version.number)
            for kind, code in codes_in(version.identity).items():
                by_code.setdefault(kind, {}).setdefault(name_key(code), set()).add(version.number)
        self.by_number = {name_key(str(version.number)): version for version in versions}
        self.only_version = versions[0] if len(versions) == 1 and not self.by_name else None
        self.numbers = [at for at, text in enumerate(header) if letters_of(text) == "version"][:1]

        def known(columns: Sequence[int]) -> int:
            return sum(bool(self.named(name_in(cells, columns))) for _, cells in rows)

        # A form adds a Name and an ID of its own, so take the column that the key's names are in.
        headed = name_columns(header, or_codes=bool(self.by_name))
        own = (at for at, text in enumerate(header) if not re.search(SOMEONE_ELSE, text))
        asked = ((at,) for at in own if "name" in header[at].casefold())
        self.names = max([*headed, *filter(known, asked)], key=known, default=())
        if self.by_name and (self.numbers or by_code) and not known(self.names):
            self.names = next(name_columns(header, or_codes=False), ())
        self.codes: dict[int, Index] = {}
        for place in sorted(range(len(header)), key=lambda at: letters_of(header[at]) == "id"):
            if by_code and (is_code(header[place]) or (place,) == self.names):
                self._take_codes(place, rows, [*by_code.values()])
        if not (self.numbers or self.only_version or self.codes or (self.names and self.by_name)):
            wanted = "student or version" if self.by_name else "version, since the key has no names"
            raise InputError(f"Whose is each row of {source}? It needs a column headed {wanted}.")

    def _take_codes(self, place: int, rows: Sequence[FileLine], kinds: Sequence[Index]) -> None:
        """A form heads its count of replies ID, so small numbers must agree with the rest."""
        codes = [name_key(cell_at(cells, place)) for _, cells in rows]
        index = max(kinds, key=lambda index: sum(code in index for code in codes))
        pairs = zip(codes, rows, strict=True)
        agree = [bool(index[code] & self.whose(row[1])) for code, row in pairs if code in index]
        may_be_a_count = all(re.fullmatch(r"[1-9]\d{0,2}", cell_at(row, place)) for _, row in rows)
        if not (may_be_a_count and (self.codes or self.names)) or 2 * sum(agree) > len(agree):
            self.codes[place] = index

    def named(self, name: str) -> set[int]:
        """Accents and the order of the words matter only where they tell two students apart."""
        return self.by_name.get(name_key(name)) or self.by_words.get(name_words(name), set())

    def whose(self, cells: Sequence[str]) -> set[int]:
        """The versions that a row's ids allow, and of those, any that its name allows too."""
        named = self.named(name_in(cells, self.names))
        found = (index.get(name_key(cell_at(cells, at))) for at, index in self.codes.items())
        coded = set.intersection(*([*filter(None, found)] or [named]))
        return coded & named or coded

    def hand_in(
        self, line: int, cells: Sequence[str], written: Mapping[Heading, str]
    ) -> HandIn | None:
        name, number = name_in(cells, self.names), name_in(cells, self.numbers)
        codes = [code for at in self.codes if (code := cell_at(cells, at))]
        numbered = self.by_number.get(name_key(number.casefold().removeprefix("version")))
        found, named = self.whose(cells), self.named(name)
        if numbered and numbered.number in found:
            found = {numbered.number}
        student = self.versions[min(found)] if found else None
        words = {*name_words(name).split()}
        is_unlike = student and words and words.isdisjoint(name_words(student.name).split())
        is_misnamed = bool(not named & found if named else is_unlike)
        is_misnamed &= not any(name_key(name) in index for index in self.codes.values())
        # A mistyped id may well be a classmate's, but a mistyped address is nobody's.
        is_by_email = bool(found) and "@" in "".join(codes)
        is_blank = not (name or number or codes or written)
        if is_blank or (not found and NOT_A_STUDENT.fullmatch(name)):
            return None
        is_anothers = named or (is_misnamed and any(words <= {*it.split()} for it in self.wordings))
        if is_misnamed and is_anothers and not is_by_email:
            fault = f"{quote(name)} has given another student's id."
        elif self.by_name and not student and (name or (codes and not numbered)):
            hint = did_you_mean(name, [version.name for version in self.versions.values()])
            fault = f"there is no student {quote(name or ' / '.join(codes))}.{hint}"
        elif len(found) > 1:
            fault = f"{len(found)} students are called {quote(name)}. Add an id or an email."
        elif number and not numbered:
            fault = f"there is no version {quote(number)}. The last is {len(self.by_number)}."
        elif student and numbered and student is not numbered:
            fault = f"{student.name} was given version {student.number}, not {numbered.number}."
        elif version := student or numbered or self.only_version:
            notes = (f"Line {line} has this student's id or email, but the name {quote(name)}.",)
            return HandIn(version, version.student or name or None, written, notes * is_misnamed)
        else:
            fault = "nothing says whose sheet this is."
        self.strangers[line] = fault
        return None

    def refuse_strangers(self, *, is_anyone_known: bool) -> None:
        """To go on would report a student as absent who had only misspelt their name."""
        if self.strangers:
            faults = sorted(self.strangers.items())[:MOST_STRANGERS_NAMED]
            lines = [f"Line {line}: {fault}" for line, fault in faults]
            if more := len(self.strangers) - len(lines):
                lines.append(f"And {more:,} more.")
            opening = f"Some rows of {self.source} don't fit the key. Correct or delete them."
            if self.by_name and not is_anyone_known:
                opening = (
                    f"No row of {self.source} fits the key. Check that it is this class's key, "
                    "and that a column headed student or version says whose each row is."
                )
                if not any(codes_in(version.identity) for version in self.versions.values()):
                    opening += " The key has no ids or emails."
            raise InputError("\n".join([opening, *lines]))
