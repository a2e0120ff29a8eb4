"""Students' names and ids: reading a roster, and finding whose a row of answers is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from knn_cli.columns import Value
from knn_cli.errors import InputError, quote
from knn_cli.practice.exercises import Version
from knn_cli.reading.cells.labels import label_key
from knn_cli.reading.roles.names import did_you_mean
from knn_cli.words import listed

# A line's number in its file, and its cells.
FileLine = tuple[int, Sequence[str]]
# A line's number, the name on it, and its identifying cells.
Entry = tuple[int, str, Mapping[str, str]]
# The numbers of the versions that go with each name, or each id.
Index = dict[Value, set[int]]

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
MOST_STRANGERS_NAMED = 8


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
            return {at: replace(who, tag=who.identity[header]) for at, who in namesakes.items()}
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
                (line, name_in(cells, columns), {key: cell_at(cells, kept[key]) for key in kept})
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
    kept = "".join(sign if unicodedata.category(sign)[0] in "LNM" else " " for sign in name)
    return "-".join([str(number).zfill(len(str(most))), *kept.split()])


class Register:
    """Finds whose each row of answers is: by an id or an email, or else by name or version."""

    def __init__(
        self, source: str, header: Sequence[str], rows: list[FileLine], versions: Sequence[Version]
    ) -> None:
        self.source, self.strangers = source, dict[int, str]()
        self.versions: dict[int | Value, Version] = {sheet.number: sheet for sheet in versions}
        self.by_name: Index = defaultdict(set)
        self.by_words: dict[str, set[int]] = defaultdict(set)
        by_code: dict[str, Index] = defaultdict(lambda: defaultdict(set))
        for version in (version for version in versions if version.student):
            for name in (version.name, str(version.student)):
                self.by_name[name_key(name)].add(version.number)
                self.by_words[name_words(name) or name].add(version.number)
            for kind, code in codes_in(version.identity).items():
                by_code[kind][name_key(code)].add(version.number)
        self.only_version = versions[0] if len(versions) == 1 and not self.by_name else None
        self.numbers = [at for at, text in enumerate(header) if letters_of(text) == "version"][:1]

        def known(columns: Sequence[int]) -> int:
            return sum(bool(self.named(name_in(cells, columns))) for _, cells in rows)

        # A form adds a Name and an ID of its own, so take the column that the key's names are in.
        headed = name_columns(header, or_codes=bool(self.by_name))
        personal = (at for at, text in enumerate(header) if not re.search(SOMEONE_ELSE, text))
        asked = ((at,) for at in personal if "name" in header[at].casefold())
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

    def owner(
        self, line: int, cells: Sequence[str], *, has_answers: bool
    ) -> tuple[Version, str | None, tuple[str, ...]] | None:
        """The row's version, its student's name and any notes. None if it is no student's."""
        name, number = name_in(cells, self.names), name_in(cells, self.numbers)
        codes = [code for at in self.codes if (code := cell_at(cells, at))]
        numbered = self.versions.get(name_key(number.casefold().removeprefix("version")))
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
        is_blank = not (name or number or codes or has_answers)
        if is_blank or (not found and NOT_A_STUDENT.fullmatch(name)):
            return None
        fits_a_name = (words <= {*wording.split()} for wording in self.by_words)
        if is_misnamed and not is_by_email and (named or any(fits_a_name)):
            fault = f"{quote(name)} has given another student's id."
        elif self.by_name and not student and (name or (codes and not numbered)):
            hint = did_you_mean(name, [version.name for version in self.versions.values()])
            fault = f"there is no student {quote(name or ' / '.join(codes))}.{hint}"
        elif len(found) > 1:
            fault = f"{len(found)} students are called {quote(name)}. Add an id or an email."
        elif number and not numbered:
            fault = f"there is no version {quote(number)}. The last is {len(self.versions)}."
        elif student and numbered and student is not numbered:
            fault = f"{student.name} was given version {student.number}, not {numbered.number}."
        elif version := student or numbered or self.only_version:
            notes = (f"Line {line} has this student's id or email, but the name {quote(name)}.",)
            return version, version.student or name or None, notes * is_misnamed
        else:
            fault = "nothing says whose sheet this is."
        self.strangers[line] = fault
        return None

    def refuse_strangers(self, *, is_anyone_known: bool) -> None:
        """To go on would report a student as absent who had only misspelt their name."""
        if not self.strangers:
            return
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
