"""Reading what a student writes: distances, neighbours and the answer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import square_root
from knn_cli.practice.attempt import TIE, Attempt, Prediction, Written
from knn_cli.reading.cells.labels import is_gap, label_key, with_hyphens
from knn_cli.reading.cells.numbers import read_number
from knn_cli.words import counted, listed

DIGITS = r"[\d.,]*\d\.?(?:e[-+]?\d+)?"
UNIT = r" ?(?:cm|mm|m|kg|g|s|€|units?|\.\.\.|…)| (?!hundred|thousand|lakh|.illion|square)[a-z]{3,}"
PLAIN = re.compile(rf"[$£€¥₹]? ?(?P<number>[-+]?{DIGITS})(?:{UNIT})?")
ROOT = re.compile(rf"(?:(?P<times>{DIGITS}) ?\*? ?)?(?:√|sqrt) ?\(?(?P<number>{DIGITS})\)?")
# Arithmetic, after at most one name for its result.
WORKING = re.compile(r"^(?:[a-z ]*[=≈])?(?:(?:sqrt|[\W\d²x])*[=≈])?")
FRACTION = re.compile(rf"(?P<number>-?{DIGITS}) ?/ ?(?P<divisor>{DIGITS})")
LONGEST_NUMBER = 100


def read_written(text: str) -> Written:
    """`9.43`, `9,43`, `≈ 9.43 cm`, or left exact as `√89`, `2√2` or `42.6/3`.

    Of a whole line of working, the result counts.
    """
    tidy = WORKING.sub("", text.casefold()).replace("−", "-").lstrip("~ ").strip()
    if len(tidy) > LONGEST_NUMBER:
        raise _not_a_number(text)
    if found := PLAIN.fullmatch(tidy):
        digits, value = _number(found["number"], text)
        return Written(digits, value, max(-int(Decimal(digits).as_tuple().exponent), 0))
    if found := ROOT.fullmatch(tidy):
        times, number = (_number(part or "1", text)[1] for part in found.group("times", "number"))
        return Written(tidy, square_root(times**2 * number), None)
    if (found := FRACTION.fullmatch(tidy)) and (divisor := _number(found["divisor"], text)[1]):
        return Written(tidy, _number(found["number"], text)[1] / divisor, None)
    raise _not_a_number(text)


def _number(digits: str, text: str) -> tuple[str, Fraction]:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(
            f"The comma in {quote(text)} can be read two ways. Leave it out, or use a point."
        )
    if digits.count(",") == 1 and "." not in digits:
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"[-+]?\d{1,3}(,\d{2,3})*,\d{3}(\.\d*)?", digits):
        digits = digits.replace(",", "")
    if "," in digits or digits.count(".") > 1 or (value := read_number(digits)) is None:
        raise _not_a_number(text)
    return digits, value


def _not_a_number(text: str) -> InputError:
    return InputError(f"{quote(text)} is not a number. Write it like 5, 9.43 or sqrt(89).")


def _unwrapped(text: str) -> str:
    """A list without the brackets around it, or the full stop after it."""
    text = text.strip().removesuffix(".").replace("\N{FULLWIDTH COMMA}", ", ")
    return text[1:-1] if text[:1] + text[-1:] in ("()", "[]", "{}") else text


def _parts_between(text: str, separator: str) -> list[str]:
    return [part.strip() for part in re.split(separator, text) if part.strip()]


class _RowNames:
    """The rows that a text mentions. A row goes by its name, its number or both: `Ann #3`."""

    def __init__(self, dataset: Dataset, text: str) -> None:
        self.dataset = dataset
        self.named: dict[str, list[int]] = {}
        text = text.casefold()
        for index in range(len(dataset)):
            if (name := dataset.name(index).casefold()) in text:
                self.named.setdefault(name, []).append(index)
                if (in_full := f"{name} #{dataset.numbers[index]}") in text:
                    self.named[in_full] = [index]

    def __contains__(self, name: str) -> bool:
        return name.strip().casefold() in self.named

    def find(self, name: str) -> int:
        dataset, name = self.dataset, name.strip()
        found = self.named.get(name.casefold(), [])
        if len(found) != 1 and (number := name.lstrip("#")).isdecimal():
            found = [at for at, own in enumerate(dataset.numbers) if str(own) == number]
        if len(found) > 1:
            numbers = listed([f"#{dataset.numbers[index]}" for index in found], "or")
            raise InputError(
                f"Several rows are called {quote(name)}. Use the row's number: {numbers}."
            )
        if not found:
            names = listed([dataset.name(index) for index in range(min(len(dataset), 8))])
            raise InputError(f"No row is called {quote(name)}. Rows have names like {names}.")
        return found[0]


# A sheet has Q as its table's last row, so some fill in its distance too.
OWN_DISTANCE = r"(?i)(?<=[\d)])[,;\s]+(q\s*[=:]?\s*)?0(\.0*)?$"
# Semicolons come first, because they leave commas free to be decimal commas.
BETWEEN_NUMBERS = (r"[;\n]", r",?\s+and\s+|,\s+", r",|\sand\s", r"\s")


def read_distances(text: str, dataset: Dataset) -> Attempt:
    """One for each row, in row order, or any of them by name: `P1=5,P3=13`."""
    text = _unwrapped(text)
    try:
        return _distances_in(text, dataset)
    except InputError:
        with suppress(InputError):
            return _distances_in(re.sub(OWN_DISTANCE, "", text), dataset)
        raise


def _distances_in(text: str, dataset: Dataset) -> Attempt:
    try:
        if "=" in text or ":" in text:
            named = text if "=" in text else text.replace(":", "=")
            return Attempt(_named_distances(named, dataset))
        return _listed_distances(text, dataset)
    except InputError:
        if distances := _distances_after_names(text, dataset):
            return Attempt(distances)
        raise


def _distances_after_names(text: str, dataset: Dataset) -> dict[int, Written]:
    """As working is laid out: `P1 5`, `P1 - 5` or `d(P1, Q) = √25 = 5`. Empty if it isn't."""
    rows = _RowNames(dataset, text)
    names = "|".join(map(re.escape, sorted(rows.named, key=len, reverse=True)))
    label = rf"(?<![\w.])(?:d\((?:q, ?)?)?({names})(?:(?:, ?q)?\))?(?:[-:=]|\s+-\s|\s)"
    if not re.search(r"[^\W\d]", names):
        # A name that is a number can be told from the distances only inside d( ).
        label = rf"d\((?:q, ?)?({names})(?:, ?q)?\) ?[:=]"
    start, *parts = re.split(label, text.casefold())
    values = [part.strip().removesuffix(" and").strip(":,; ") for part in parts[1::2]]
    # A separator inside a value comes before a name that no row has.
    if start or re.search(r"[;\n]|,(?!\d)", " ".join(values)):
        return {}
    distances = dict(zip(map(rows.find, parts[::2]), map(read_written, values), strict=True))
    return distances if len(distances) == len(values) else {}


def _listed_distances(text: str, dataset: Dataset) -> Attempt:
    splits = [_parts_between(text, separator) for separator in BETWEEN_NUMBERS]
    refusal = None
    for parts in splits:
        if len(parts) == len(dataset):
            try:
                return Attempt(_in_row_order(parts), is_unnamed=True)
            except InputError as error:
                refusal = refusal or error
    given = next((len(parts) for parts in splits if len(parts) > 1), len(splits[0]))
    raise refusal or InputError(
        f"You gave {counted(given, 'distance')} for {counted(len(dataset), 'known row')}. "
        f"Give one for each in order, or name each one, as in {dataset.name(0)}=5."
    )


def _in_row_order(parts: Sequence[str]) -> dict[int, Written]:
    """A dash or a ? passes over a row."""
    return {at: read_written(part) for at, part in enumerate(parts) if not is_gap(part)}


def _named_distances(text: str, dataset: Dataset) -> dict[int, Written]:
    text = re.sub(r"\s*=\s*", "=", text.strip(",; ")).replace("\n", ";")
    if text.count("=") == 1:
        parts = [text]
    elif re.search(r"[,;](?!\d+\s)[^,;=]*=", text):
        # Only a comma that comes before a name ends a value, so a decimal comma stays in it.
        parts = re.split(r"[,;]+(?=[^,;=]*=)", text)
    else:
        parts = re.split(r"\s+(?=\S+=)", text)
    rows = _RowNames(dataset, text)
    distances = {
        rows.find(name): read_written(value)
        for name, _, value in (part.rpartition("=") for part in parts)
    }
    if len(distances) < len(parts):
        raise InputError("A row is given two distances. Give each row one.")
    return distances


ITS_DISTANCE = r"(?<=\w) ?(?:\([\d.]+\)|[=:] ?[\d.]+)"
# A leave-one-out sheet prints its rows as `(f) P6`.
ITS_LETTER = r"\([a-z]\) "
# What people write around the rows that they name: `The 3 nearest are 1. P4, 2. P1 (k = 3)`.
ASIDES = (
    r"^(?:the )?(?:\d+ )?(?:(?:nearest|neighbou?rs?|rows?|are|is)\b ?)+"
    r"|\(?\bk ?= ?\d+\)?|(?<!\S)\d+[.):](?= ?[^\W\d])"
)
# From the surest to the least sure, since a name may hold an "and" or a space.
BETWEEN_ROWS = (r"[;\n]", ",", r"(?i)(?:^|\s)and\s|[&+/]", ITS_LETTER, ITS_DISTANCE, r"\s")


def read_rows(text: str, dataset: Dataset) -> frozenset[int]:
    """`P1,P2,P3`, `p1 p2 p3` or `P1, P2 and P3`. Each may have its class: `P1 (Fit)`."""
    try:
        return _rows_named(text, dataset)
    except InputError:
        bare = _without_asides(text, dataset)
        # Among remarks, a bare number may be a rank, a count or a class.
        numbers = re.findall(r"(?<![\w#.(])\d+(?![\w.])", re.sub(ITS_DISTANCE, "", bare))
        if all(number in _RowNames(dataset, number) for number in numbers):
            with suppress(InputError):
                return _rows_named(bare, dataset)
        raise


def _without_asides(text: str, dataset: Dataset) -> str:
    header, rows = re.escape(dataset.name_header.rstrip(".")), _RowNames(dataset, text)
    text = re.sub(rf"(?i)(?<!\w){header}\.? (?=(\d)?)", lambda found: "#" if found[1] else "", text)
    text = re.sub(ASIDES, " ", text, flags=re.IGNORECASE)
    classes = sorted(dataset.classes, key=len, reverse=True)
    if not classes or any(label in rows or label[0].isdigit() for label in classes):
        return text
    return re.sub(
        rf"(?i)([-–:] ?|\()?(?<!\w)({'|'.join(map(re.escape, classes))})(?!\w)\)?", " ", text
    )


def _rows_named(text: str, dataset: Dataset) -> frozenset[int]:
    rows = _RowNames(dataset, text)

    def names(text: str, separators: Sequence[str]) -> Iterator[str]:
        if text in rows or not separators:
            yield text
        else:
            for part in _parts_between(text, separators[0]):
                yield from names(part, separators[1:])

    bare = text if text in rows else _unwrapped(text)
    chosen = frozenset(map(rows.find, names(bare, BETWEEN_ROWS)))
    if not chosen:
        raise InputError(f"Name the rows, as in {dataset.name(0)}.")
    return chosen


NEGATIONS = {"not", "no", "non", "isn't"}


def read_score(text: str, rows: int) -> int:
    """How many rows were right: `4`, `4 of 6`, `4/6`, `67%` or `0.67`."""
    text = text.strip()
    if count := re.fullmatch(rf"(\d{{1,3}})(?: *(?:/|(?:out )?of) *{rows})?", text.casefold()):
        return int(count[1])
    share, whole = read_written(text.removesuffix("%")), 100 if text.endswith("%") else 1
    for right in range(rows + 1):
        if share.matches(Fraction(right * whole, rows)):
            return right
    raise InputError(f"{quote(text)} is no share of {rows} rows. Write it like 3 of {rows}.")


def read_answer(text: str, dataset: Dataset) -> Prediction:
    """A class may have more words or fewer than in the table: `Iris Setosa` is `Setosa`."""
    if dataset.target is None:
        raise InputError(
            f"This table has no target, so there is no answer to mark. Use {setting('neighbours')}."
        )
    if not dataset.classes:
        return read_written(text)
    for same in (str, label_key):
        for label in dataset.classes:
            if same(label) == same(text.strip()):
                return label
    words = _words(text)
    if words & {"tie", "tied", "draw"} and not words & NEGATIONS:
        return TIE
    close = [label for label in dataset.classes if _one_within_other(words, _words(label))]
    if len(close) == 1 and not (words ^ _words(close[0])) & NEGATIONS:
        return close[0]
    raise InputError(f"{quote(text)} is not a class here. Answer {listed(dataset.classes, 'or')}.")


def _one_within_other(first: set[str], second: set[str]) -> bool:
    return bool(first and second) and (first <= second or second <= first)


def _words(text: str) -> set[str]:
    """A hyphen parts two words, but is kept at either end of one: the grade A- is not A."""
    spaced = re.sub(r"(?<=\w)-(?=\w)", " ", with_hyphens(text.casefold()))
    return set(re.findall(r'[^\s_"“”]+', spaced))
