"""Finding a column by what the user calls it, and what a header says about its column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from knn_cli.errors import InputError, quote
from knn_cli.maths.expression import with_subscripts
from knn_cli.reading.cells.numbers import is_well_known, plain_unit
from knn_cli.words import listed

_TARGET_WORDS = {
    *("class", "classes", "classification", "label", "labels", "target", "category", "species"),
    *("outcome", "diagnosis", "survived", "result", "decision", "response"),
}
# Words that leave a header about the target itself, as in `class_type` and `True label`.
_TARGET_FILLERS = {"type", "name", "variable", "value", "code", "id", "true", "actual", "y"}
_THINGS = {
    *("student", "pupil", "person", "customer", "patient", "employee", "subject", "player"),
    *("sample", "instance", "example", "point", "item", "record", "observation", "case", "day"),
    *("i", "email", "object", "product", "city", "town", "country", "sr", "sn", "n°", "lp", "序号"),
}
_NUMBERED_THINGS = (_THINGS - {"day"}) | {
    *("id", "s", "sl", "serial", "roll", "row", "reg", "registration", "admission", "enrolment"),
    *("enrollment", "candidate", "member", "account", "order", "invoice", "ticket", "phone"),
    *("mobile", "seat", "index", "ref", "reference", "samplecode", "emp", "user", "client"),
    *("passenger", "participant", "respondent", "applicant", "cust", "staff", "transaction"),
    *("movie", "book", "song", "house", "car", "loan", "store", "school", "animal", "plant"),
}
_NAME_WORDS = {"name", "names", "surname", "nickname", "firstname", "lastname", "fullname"}
_DISTANCE_WORDS = {"dist", "distance", "distances"}
_COUNTER = re.compile(
    r"(s|sr|sl|serial|roll|row|case)?(no|nr|num)|row|rownames|index|obs|unnamed0|#|"
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """`SepalLengthCm` and `sepal_length (cm)` are both sepal, length, cm."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\s_.:,/()\[\]?-]+", spaced.casefold())


class Heading:
    """What a header says about its column."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.words = words = words_of(name)
        self.last_word = words[-1] if words else ""
        # Enough for a suggestion, though not for a choice.
        self.mentions_target = self.means_target or not _TARGET_WORDS.isdisjoint(words)
        self.means_distance = words[:1] == ["d"] or not _DISTANCE_WORDS.isdisjoint(words)
        self.means_similarity = not {"sim", "similarity", "similarities"}.isdisjoint(words)
        # `Name`, `Surname` or `What is your name? (first and last)`.
        self.means_names = not _NAME_WORDS.isdisjoint(words)
        # `S.No`, `row`, `index`, or no name at all: a row's number, if the column comes first.
        self.means_counter = bool(_COUNTER.fullmatch(_squeezed(name)))
        # `Student` or `Sample`: what each row is, so that 1, 2, 3... under it only numbers them.
        thing = _squeezed(name).removesuffix("no").removesuffix("number")
        self.means_row = thing in _THINGS or self.last_word in ("name", "title")

    @property
    def means_target(self) -> bool:
        """As a whole: `Class`, `Class (0/1)` and `fruit_label` do, but `Class size` does not."""
        words = words_of(re.sub(r"(?<=.)[(\[].*", "", self.name))
        meaning = set(words) - _TARGET_FILLERS - {"="}
        return words[-1:] == ["label"] or (bool(meaning) and meaning <= _TARGET_WORDS)

    @property
    def means_remarks(self) -> bool:
        """`Notes`, or a form's `Any other comments?`."""
        words = [word.removesuffix("s") for word in self.words]
        if words[:1] == ["any"] or words[:2] == ["anything", "else"]:
            return not {"comment", "feedback", "else"}.isdisjoint(words)
        return "".join(words) in ("remark", "note", "comment", "description")

    @property
    def means_id(self) -> bool:
        """`User ID`, `PATIENTID`, `Student No.` or `What is your roll number?`, but not `LIPID`."""
        start = self.words.index("your") + 1 if "your" in self.words else 0
        numbered = re.fullmatch("(.+?)(id|no|nr|num|number|code|#)", "".join(self.words[start:]))
        is_numbered_thing = numbered is not None and numbered[1] in _NUMBERED_THINGS
        return self.last_word in ("id", "uuid") or is_numbered_thing

    @property
    def means_amount(self) -> bool:
        """`Hours`, `Age` or `Dose (mg)`: what is measured, even if it happens to count 1, 2, 3."""
        words = set(self.words) - {"day", "unit", "in"}  # Day 1 and Unit 1 may only be names.
        return any(w in ("age", "time") or (len(w) > 1 and is_well_known(w)) for w in words)

    @property
    def unit(self) -> str:
        """`kg` for `Weight (in kg)` and `weight_kg`."""
        has_unit = len(self.words) > 1 and bare_name(self.name) != "".join(self.words)
        return plain_unit(self.last_word) if has_unit and is_well_known(self.last_word) else ""


def _squeezed(name: str) -> str:
    # Markdown and TeX have $X_1$ and \(X_{1}\) for X1.
    return "".join(words_of(re.sub(r"^\$(.+)\$$", r"\1", with_subscripts(name))))


def bare_name(name: str) -> str:
    """`Height (in cm)` and `height_cm` are both `height`; `X1 = Strength` is `x1`."""
    name = unicodedata.normalize("NFKC", name)
    if shorter := re.match(r"(.+?)(=|\(.*\)$|\[.*\]$)", name):
        return _squeezed(shorter[1])
    words = words_of(name)
    return "".join(words[:-1] if len(words) > 1 and is_well_known(words[-1]) else words)


def is_unit_label(cell: str) -> bool:
    """True of what a row of units holds: `cm`, `(score)`, `in kg`."""
    return bool(re.fullmatch(r"\(.*\)|\[.*\]", cell)) or is_well_known(cell.removeprefix("in "))


def resembles(name: str, other: str) -> bool:
    """Like `Sci` and `Science`, `Wt` and `Weight`, or a slip of the keys."""
    import difflib

    short, long = sorted((bare_name(name), bare_name(other)), key=len)
    letters = iter(long)
    is_shortened = short[:1] == long[:1] and all(letter in letters for letter in short)
    is_part = len(short) > 2 and short in long
    return is_shortened or is_part or difflib.SequenceMatcher(None, short, long).ratio() > 0.85


def columns_called(names: Sequence[str], wanted: str) -> list[int]:
    """The columns with this header, by the strictest comparison that finds any."""
    if wanted in names:
        return [names.index(wanted)]
    key = _squeezed(wanted)
    for simplify in (_squeezed, bare_name):
        if key and (found := [i for i, name in enumerate(names) if simplify(name) == key]):
            return found
    return []


def find_column(names: Sequence[str], wanted: str) -> int:
    """The index of the column with this header or 1-based position."""
    wanted = wanted.strip()
    found = columns_called(names, wanted)
    if len(found) == 1:
        return found[0]
    if found:
        choices = listed([f"{names[index]} (column {index + 1})" for index in found], "or")
        raise InputError(f"{quote(wanted)} could mean {choices}. Give the full name or the number.")
    if re.fullmatch("[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    raise InputError(
        f"There is no column {quote(wanted)}.{did_you_mean(wanted, names)}\n"
        f"The columns are {listed(names, most=40)}."
    )


def find_columns(names: Sequence[str], wanted: str) -> list[int]:
    """The indexes of the columns in "A,B", in the order given."""
    parts = [wanted] if wanted in names else wanted.strip(", ").split(",")
    found = [find_column(names, part) for part in parts]
    check_once_each(names, found)
    return found


def check_once_each(names: Sequence[str], found: Sequence[int]) -> None:
    for index, count in Counter(found).items():
        if count > 1:
            raise InputError(f"{names[index]} is named twice. Name each column once.")


def did_you_mean(wanted: str, names: Sequence[str]) -> str:
    import difflib

    by_key = {key(name): name for name in names for key in (bare_name, _squeezed)}
    close = difflib.get_close_matches(_squeezed(wanted), by_key, n=1)
    return f" Did you mean {by_key[close[0]]}?" if close else ""
