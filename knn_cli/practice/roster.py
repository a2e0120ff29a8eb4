"""Students' names, as a register or a form has them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote
from knn_cli.reading.cells.labels import label_key
from knn_cli.words import listed

# A line's number in its file, and its cells.
FileLine = tuple[int, Sequence[str]]

# Headers, in lower case and with only their letters. In each group the surest come first.
WHOLE_NAMES = ("student", "studentname", "fullname", "pupil", "pupilname", "learner", "candidate")
FIRST_NAMES = ("firstname", "givenname", "forename", "first", "name")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
BARE_NAMES = ("name", "names", "lastfirst", "yourname", "students", "pupils")
CODES = (
    "studentid",
    "studentno",
    "studentnumber",
    "idnumber",
    "rollno",
    "username",
    "email",
    "emailaddress",
    "id",
)
# What a school's system writes among the students.
NOT_A_STUDENT = re.compile(r"points possible|student, test|(total|count)[a-z ]*:? ?\d+", re.I)
# A title or two may stand above the header.
LINES_TO_HEADER = 10
LONGEST_FILE_NAME = 40


def name_key(name: str) -> Value:
    """What spellings of one name share. A spreadsheet may keep the ' that guards it, or drop 0s."""
    key = label_key(name.lstrip("'"))
    return "".join(key.split()) if isinstance(key, str) else key


def name_words(name: str) -> str:
    """What `Müller, Zoë` and `zoe muller` share."""
    bare = re.sub("[\u0300-\u036f.'\u2019]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(sorted(re.findall(r"[^\s,-]+", bare)))


def letters_of(header: str) -> str:
    return re.sub(r"^legal|\(.*\)|[\W_]", "", header.casefold())


def name_columns(header: Sequence[str], *, or_codes: bool = True) -> Iterator[tuple[int, ...]]:
    """Each column, or pair of them, that is headed as if it named the students."""
    letters = [*map(letters_of, header)]

    def headed(words: Sequence[str]) -> list[tuple[int, ...]]:
        return [(letters.index(word),) for word in words if word in letters]

    yield from headed(WHOLE_NAMES)
    yield from (first + last for first in headed(FIRST_NAMES) for last in headed(LAST_NAMES))
    yield from headed(BARE_NAMES)
    if or_codes:
        yield from headed(CODES)


def cell_at(cells: Sequence[str], place: int) -> str:
    return cells[place].strip() if place < len(cells) else ""


def name_in(cells: Sequence[str], columns: Sequence[int]) -> str:
    return " ".join(word for place in columns for word in cell_at(cells, place).split())


def read_roster(source: str, lines: Sequence[FileLine]) -> tuple[list[str], list[str]]:
    """The students, and remarks on how they were read."""
    names, remarks = _names_by_line(source, lines)
    if others := [line for line, name in names.items() if NOT_A_STUDENT.fullmatch(name)]:
        texts = [quote(names.pop(line)) for line in others]
        remarks.append(f"No sheet is made for {listed(texts, 'or')}.")
    if nameless := [line for line, name in names.items() if not name]:
        remarks.append(
            f"{source} has no name on line {listed(nameless)}, so no sheet is made for it."
        )
    first_line: dict[Value, int] = {}
    for line, name in names.items():
        if name and first_line.setdefault(name_key(name), line) != line:
            raise InputError(
                f"{source} has {quote(name)} twice, on lines {first_line[name_key(name)]} and "
                f"{line}. Answers are found by name, so remove one, or add an initial to each."
            )
    if not first_line:
        raise InputError(f"{source} names no students. Put one name on each line.")
    return [name for name in names.values() if name], remarks


def _names_by_line(source: str, lines: Sequence[FileLine]) -> tuple[dict[int, str], list[str]]:
    for at, (_, header) in enumerate(lines[:LINES_TO_HEADER]):
        if columns := next(name_columns(header), None):
            if len(header) == 1:
                # Under a lone header, a comma is part of the name: Lee, Ann.
                return {line: _whole_line(cells) for line, cells in lines[at + 1 :]}, []
            return {line: name_in(cells, columns) for line, cells in lines[at + 1 :]}, []
    if any(name_in(cells, range(1, len(cells))) for _, cells in lines):
        raise InputError(
            f"Which column of {source} holds the names? Put the header student above it, "
            "or first name and last name above two."
        )
    names = {line: _whole_line(cells) for line, cells in lines}
    first = quote(next(iter(names.values()), ""))
    return names, [f"{source} has no header such as student, so {first} is the first student."]


def _whole_line(cells: Sequence[str]) -> str:
    return ", ".join(" ".join(cell.split()) for cell in cells if cell.strip())


def file_stem(number: int, most: int, student: str | None) -> str:
    """`007-Ann-Lee`. The number keeps files apart, and no name can make it a path or a device."""
    words = re.findall(r"\w+", (student or "")[:LONGEST_FILE_NAME])
    return "-".join([str(number).zfill(len(str(most))), *words])
