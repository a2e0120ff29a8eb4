"""The table of a class's answers: one row a student, and one column for each step."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote
from knn_cli.frozen import frozen
from knn_cli.practice.attempt import Stage
from knn_cli.practice.exercises import Version
from knn_cli.practice.roster import (
    LINES_TO_HEADER,
    FileLine,
    cell_at,
    letters_of,
    name_columns,
    name_in,
    name_key,
    name_words,
)
from knn_cli.reading.roles.names import did_you_mean
from knn_cli.words import listed

# `2a answer`, or as a form may put it: `Q2 (a): Prediction?`
STEP_HEADER = re.compile(
    r"(?:q|question|ex|exercise)?[\s._]*(\d{1,3})[\W_]*([a-z](?![a-z]))?[\W_]*"
    r"(?:(?:what|which|is|are|your|the|final|nearest) )*([a-z]+)(?: to q)?\W*(\(.*\))?\W*"
)
STAGE_WORDS = {
    **dict.fromkeys(["distances", "distance"], Stage.DISTANCES),
    **dict.fromkeys(
        ["neighbours", "neighbors", "neighbour", "neighbor", "nearest"], Stage.NEIGHBOURS
    ),
    **dict.fromkeys(["answer", "prediction"], Stage.ANSWER),
    **dict.fromkeys(["score", "accuracy"], Stage.SCORE),
}
MOST_STRANGERS_NAMED = 8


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
    """What one student wrote. One who is absent has no `cells`."""

    version: Version
    student: str | None
    cells: Mapping[Heading, str]

    @property
    def name(self) -> str:
        return self.student or self.version.name

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells.values()))


class AnswerTable(NamedTuple):
    headings: list[Heading]
    hand_ins: list[HandIn]
    remarks: list[str]


def read_answers(
    source: str, lines: Sequence[FileLine], versions: Sequence[Version]
) -> AnswerTable:
    """Every student of the key is there, in the key's order, whether they answered or not."""
    steps = headings_of(*versions)
    tops = (at for at, line in enumerate(lines[:LINES_TO_HEADER]) if any(map(_heading, line[1])))
    if (top := next(tops, None)) is None:
        raise InputError(f"No column of {source} is headed like a step: {listed(steps, 'or', 4)}.")
    header, rows = lines[top][1], lines[top + 1 :]
    columns, remarks = _step_columns(source, header, steps)
    register = _Register(source, header, rows, versions)

    hand_ins: dict[tuple[int, Value], HandIn] = {}
    counted_line: dict[tuple[int, Value], int] = {}
    for line, cells in rows:
        if name_in(cells, range(len(header), len(cells))):
            raise InputError(
                f"Line {line} of {source} has more cells than the header. "
                'Put a list in quotes, as in "5,10,13", or put spaces between its values.'
            )
        written = {heading: cell_at(cells, place) for heading, place in columns.items()}
        if not (hand_in := register.hand_in(line, cells, written if any(written.values()) else {})):
            continue
        who = hand_in.version.number, name_key(hand_in.student or "")
        if hand_in.cells and who in counted_line:
            is_shorter = hand_in.filled < hand_ins[who].filled
            though = ", though it answers fewer steps" if is_shorter else ""
            remarks.append(
                f"{hand_in.name} is on lines {counted_line[who]} and {line}, "
                f"and the last counts{though}."
            )
        if hand_in.cells:
            counted_line[who], hand_ins[who] = line, hand_in
        hand_ins.setdefault(who, hand_in)
    register.refuse_strangers(is_anyone_known=bool(hand_ins))

    present = {number for number, _ in hand_ins}
    absent = (version for version in versions if version.number not in present)
    everyone = [*hand_ins.values(), *(HandIn(version, version.student, {}) for version in absent)]
    everyone.sort(key=lambda hand_in: hand_in.version.number)
    headings = [heading for heading in steps if heading in columns]
    used = {heading for hand_in in everyone for heading, text in hand_in.cells.items() if text}
    unused = [heading for heading in headings if heading not in used]
    if unused and counted_line:
        remarks.append(
            f"Nobody filled in {listed(unused)}. Delete a column to leave it out of the marks."
        )
    return AnswerTable(headings, everyone, remarks)


def _heading(header: str) -> Heading | None:
    found = STEP_HEADER.fullmatch(" ".join(header[:100].casefold().split()))
    if found and found[3] in STAGE_WORDS:
        return Heading(int(found[1]), found[2] or "", STAGE_WORDS[found[3]])
    return None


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
        raise InputError(
            f"This key has no step like {listed(unknown, 'or')}. It has {listed(steps)}."
        )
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
    """Finds which student each row of answers belongs to, by its name or its version."""

    def __init__(
        self,
        source: str,
        header: Sequence[str],
        rows: Sequence[FileLine],
        versions: Sequence[Version],
    ) -> None:
        self.source, self.strangers = source, list[str]()
        self.by_name = {
            name_key(version.student): version for version in versions if version.student
        }
        words = [(name_words(version.name), version) for version in self.by_name.values()]
        uses = Counter(key for key, _ in words)
        self.by_words = {key: version for key, version in words if key and uses[key] == 1}
        self.by_number = {name_key(str(version.number)): version for version in versions}
        self.only_version = versions[0] if len(versions) == 1 and not self.by_name else None
        self.numbers = [at for at, text in enumerate(header) if letters_of(text) == "version"][:1]

        def known(columns: Sequence[int]) -> int:
            return sum(bool(self.named(name_in(cells, columns))) for _, cells in rows)

        # A form adds a Name and an ID of its own, so take the column that the key's names are in.
        headed = name_columns(header, or_codes=bool(self.by_name))
        asked = ((at,) for at, text in enumerate(header) if "name" in text.casefold())
        self.names = max([*headed, *filter(known, asked)], key=known, default=())
        if self.by_name and self.numbers and not known(self.names):
            self.names = next(name_columns(header, or_codes=False), ())
        if not (self.numbers or self.only_version or (self.names and self.by_name)):
            wanted = "student or version" if self.by_name else "version, since the key has no names"
            raise InputError(f"Whose is each row of {source}? It needs a column headed {wanted}.")

    def named(self, name: str) -> Version | None:
        """Accents and the order of the words matter only where they tell two students apart."""
        return self.by_name.get(name_key(name)) or self.by_words.get(name_words(name))

    def hand_in(
        self, line: int, cells: Sequence[str], written: Mapping[Heading, str]
    ) -> HandIn | None:
        name, number = name_in(cells, self.names), name_in(cells, self.numbers)
        named = self.named(name)
        numbered = self.by_number.get(name_key(number.casefold().removeprefix("version")))
        if name and self.by_name and not named:
            hint = did_you_mean(name, [version.name for version in self.by_name.values()])
            fault = f"there is no student {quote(name)}.{hint}"
        elif number and not numbered:
            fault = f"there is no version {quote(number)}. The last is {len(self.by_number)}."
        elif named and numbered and named is not numbered:
            fault = f"{named.name} was given version {named.number}, not {numbered.number}."
        elif not (name or number or written):
            return None
        elif version := named or numbered or self.only_version:
            return HandIn(version, version.student or name or None, written)
        else:
            fault = "nothing says whose sheet this is."
        self.strangers.append(f"Line {line}: {fault}")
        return None

    def refuse_strangers(self, *, is_anyone_known: bool) -> None:
        """To go on would report a student as absent who had only misspelt their name."""
        if self.strangers:
            lines = self.strangers[:MOST_STRANGERS_NAMED]
            if more := len(self.strangers) - len(lines):
                lines.append(f"And {more:,} more.")
            opening = f"Some rows of {self.source} don't fit the key. Mend or delete them."
            if self.by_name and not is_anyone_known:
                opening = (
                    f"No row of {self.source} fits the key. Check that it is this class's key, "
                    "and that a column headed student or version says whose each row is."
                )
            raise InputError("\n".join([opening, *lines]))
