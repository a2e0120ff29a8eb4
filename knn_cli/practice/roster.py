"""Students' names and ids, as a register or a form has them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote
from knn_cli.practice.exercises import Version
from knn_cli.reading.cells.labels import label_key
from knn_cli.words import listed

# A line's number in its file, and its cells.
FileLine = tuple[int, Sequence[str]]
# A line's number, the name on it, and its identifying cells.
Entry = tuple[int, str, Mapping[str, str]]

# Headers, in lower case and with only their letters. In each group the surest come first.
WHOLE_NAMES = ("student", "studentname", "fullname", "pupil", "pupilname", "learner", "candidate")
FIRST_NAMES = ("firstname", "givenname", "forename", "first", "name")
LAST_NAMES = ("lastname", "surname", "familyname", "last")
BARE_NAMES = ("name", "names", "lastfirst", "yourname", "students", "pupils")
NUMBERS = ("studentid", "studentno", "studentnumber", "idnumber", "rollno")
CODES = (*NUMBERS, "username", "email", "emailaddress", "id")
# A form may ask about other people too: `Partner's name`.
SOMEONE_ELSE = (
    r"(?i)parent|guardian|teacher|tutor|partner|friend|mate|work.* with|section|group|course"
)
# Other headers of a student's own id or address: `SIS User ID`, `What is your email?`
OWN_CODE = re.compile(
    r"(?!.*(?:\d|class))(?:.*[\W_])?"
    r"(?:(?:user|login)?id|identifier|e-?mail(?: address)?|(?:candidate|roll|student) number)\W*",
    re.IGNORECASE,
)
# Canvas imports no file without these.
ALSO_KEPT = ("section", "root account")
# What a school's system writes among the students.
NOT_A_STUDENT = re.compile(
    r"points possible|student, test|test student|(overall|group|class) average"
    r"|(total|count)[a-z ]*:? ?\d+|(date|total|teacher|class|signed) ?:.*",
    re.IGNORECASE,
)
# One of these could be somebody's name, and is if it comes with an id.
SUMMARIES = ("date", "duedate", "points", "maxpoints", "total", "totals", "grandtotal", "average")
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


def is_code(header: str) -> bool:
    """Canvas ends an assignment's header with its number, whatever the assignment is called."""
    is_usual = letters_of(header) in CODES and not re.search(r"\d", header)
    is_own = OWN_CODE.fullmatch(header.strip()) and not re.search(SOMEONE_ELSE, header)
    return is_usual or bool(is_own)


def codes_in(identity: Mapping[str, str]) -> dict[str, str]:
    return {header: cell for header, cell in identity.items() if cell and is_code(header)}


def read_roster(source: str, lines: Sequence[FileLine]) -> tuple[list[Version], list[str]]:
    """A version for each student, with no exercises yet, and remarks on how they were read."""
    entries, remarks = _entries(source, lines)
    by_name: dict[Value, dict[int, Version]] = {}
    others, nameless, students = [], [], dict[int, Version]()
    for line, name, identity in entries:
        # The number beside a total is how many students stand above it.
        cells = {name, *codes_in(identity).values()} - {str(len(students))}
        is_summary = name and cells and all(letters_of(cell) in SUMMARIES for cell in cells)
        if is_summary or NOT_A_STUDENT.fullmatch(name):
            others.append(quote(name))
        elif name:
            students[line] = Version(len(students) + 1, (), name, identity)
            by_name.setdefault(name_key(name), {})[line] = students[line]
        elif codes_in(identity) or not any(map(is_code, identity)):
            nameless.append(line)
    if others:
        remarks.append(f"No sheet is made for {listed(others, 'or')}.")
    if nameless:
        remarks.append(f"No sheet is made for line {listed(nameless)} of {source}: it has no name.")
    if not students:
        raise InputError(f"{source} names no students. Put one name on each line.")
    for namesakes in by_name.values():
        if len(namesakes) > 1:
            students |= _told_apart(source, namesakes)
    return [*students.values()], remarks


def _told_apart(source: str, namesakes: Mapping[int, Version]) -> dict[int, Version]:
    """Each is tagged with their own id, so that the teacher knows whose sheet is whose."""
    first = next(iter(namesakes.values()))
    for header in codes_in(first.identity):
        codes = {name_key(student.identity[header]) for student in namesakes.values()}
        if len(codes - {""}) == len(namesakes):
            return {line: replace(it, tag=it.identity[header]) for line, it in namesakes.items()}
    raise InputError(
        f"{source} has {quote(first.name)} on lines {listed([*namesakes])}. If they are different "
        "students, give each their own id or email, or add an initial. If not, remove one."
    )


def _entries(source: str, lines: Sequence[FileLine]) -> tuple[list[Entry], list[str]]:
    for at, (_, header) in enumerate(lines[:LINES_TO_HEADER]):
        if columns := next(name_columns(header), None):
            if len(header) == 1:
                # Under a lone header, a comma is part of the name: Lee, Ann.
                lines = [(line, [_whole_line(cells)]) for line, cells in lines]
            kept = {
                text.strip(): place
                for place, text in enumerate(header)
                if place in columns or is_code(text) or text.strip().casefold() in ALSO_KEPT
            }
            return [
                (line, name_in(cells, columns), {it: cell_at(cells, kept[it]) for it in kept})
                for line, cells in lines[at + 1 :]
            ], []
    if any(name_in(cells, range(1, len(cells))) for _, cells in lines):
        raise InputError(
            f"Which column of {source} holds the names? Put the header student above it, "
            "or first name and last name above two."
        )
    entries: list[Entry] = [(line, _whole_line(cells), {}) for line, cells in lines]
    first = quote(entries[0][1] if entries else "")
    return entries, [f"{source} has no header such as student, so {first} is the first student."]


def _whole_line(cells: Sequence[str]) -> str:
    return ", ".join(" ".join(cell.split()) for cell in cells if cell.strip())


def file_stem(number: int, most: int, student: str | None) -> str:
    """`007-Ann-Lee`. The number keeps files apart, and no name can make it a path or a device."""
    # Letters, numbers and marks: in Devanagari, the marks are the vowels.
    name = (student or "")[:LONGEST_FILE_NAME]
    words = "".join(it if unicodedata.category(it)[0] in "LNM" else " " for it in name).split()
    return "-".join([str(number).zfill(len(str(most))), *words])
