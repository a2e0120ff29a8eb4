"""Reading what a student writes: distances, neighbours and the answer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import ZERO, square_root
from knn_cli.practice.attempt import Attempt, Prediction, Written
from knn_cli.practice.sentences import AS_TYPED, DOUBT, THEREFORE, read_class
from knn_cli.reading.cells.labels import is_gap, label_key
from knn_cli.reading.cells.numbers import read_number
from knn_cli.words import counted, listed

DIGITS = r"[\d.,]*\d\.?(?:e[-+]?\d+)?"
ARITHMETIC = "hundred|thousand|lakh|.illion|square|cubed|root|point |plus|minus|times|half"
UNIT = rf" ?(?:[ckm]?m|k?g|[hs%€]|°[cf]?|…)|(?: (?!{ARITHMETIC})[a-z/]{{3,}})+"
ITS_PLACES = r",? \(?(?:to )?\d ?(?:d\.?p|s\.?f|decimal places?)\.?\)?"
PLAIN = re.compile(rf"[$£€¥₹]? ?(?P<number>[-+]?{DIGITS})(?:{UNIT})?")
ROOT = re.compile(rf"(?:(?P<times>{DIGITS}) ?\*? ?)?(?:√|sqrt) ?\(?(?P<number>{DIGITS})\)?")
# Arithmetic, after at most one name for its result.
WORKING = re.compile(
    r"^(?:(?:[a-z ]*(?:\([^()]*\) ?)?[=≈:])|is )?(?:(?:sqrt|max|e[-+]|[\W\d²³x])*[=≈])?"
)
LAST_ROOT = re.compile(r"(?:√|sqrt) ?\(?(\d+(?:\.\d+)?(?: ?\+ ?\d+(?:\.\d+)?)*)\)? ?[=≈][^=≈]*$")
FRACTION = re.compile(rf"(?P<number>-?{DIGITS}) ?/ ?(?P<divisor>{DIGITS})")
LONGEST_NUMBER, LONGEST_ANSWER = 100, 1000


def read_written(text: str) -> Written:
    """`9.43`, `9,43`, `≈ 9.43 cm`, or left exact as `√89`, `2√2` or `42.6/3`.

    Of a whole line of working, the result counts.
    """
    line = re.sub(ITS_PLACES, "", text.casefold().translate(AS_TYPED))
    tidy = _unwrapped(WORKING.sub("", line).lstrip("~ ").rstrip(".! "))
    if len(tidy) > LONGEST_NUMBER:
        raise _not_a_number(text)
    if found := PLAIN.fullmatch(tidy):
        digits, value = _number(found["number"], text)
        root = LAST_ROOT.search(line[-LONGEST_NUMBER:])
        total = sum(map(Fraction, root[1].split("+")), ZERO) if root else None
        return Written(digits, value, max(-int(Decimal(digits).as_tuple().exponent), 0), total)
    if found := ROOT.fullmatch(tidy):
        times, number = (_number(part or "1", text)[1] for part in found.group("times", "number"))
        return Written(tidy, square_root(times**2 * number), None)
    if (found := FRACTION.fullmatch(tidy)) and (divisor := _number(found["divisor"], text)[1]):
        return Written(tidy, _number(found["number"], text)[1] / divisor, None)
    raise _not_a_number(text)


def _number(digits: str, text: str) -> tuple[str, Fraction]:
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):
        raise InputError(f"The comma in {quote(text)} is unclear. Leave it out, or use a point.")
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
    text = text.strip().removesuffix(".")
    is_wrapped = text[:1] + text[-1:] in ("()", "[]", "{}") and not re.match(r"\([^(]*\).", text)
    return text[1:-1] if is_wrapped else text


def _parts_between(text: str, separator: str) -> list[str]:
    return [part.strip() for part in re.split(separator, text) if part.strip()]


def _key(text: str) -> str:
    return text.translate(AS_TYPED).casefold().strip()


SPACED_NAME = r"\b([^\W\d_]+)[ _-]?0*(\d+)\b"


class _RowNames:
    """The rows that a reply mentions. A row goes by its name, its number or both: `Ann #3`."""

    def __init__(self, dataset: Dataset, reply: str) -> None:
        self.dataset, self.named = dataset, dict[str, list[int]]()
        reply = reply.translate(AS_TYPED)
        mentions = _key(reply + "\n" + re.sub(SPACED_NAME, r"\1\2", reply))
        for index in range(len(dataset)):
            if (name := _key(dataset.name(index))) in mentions:
                self.named.setdefault(name, []).append(index)
                self.named[f"{name} #{dataset.numbers[index]}"] = [index]

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.named

    def find(self, name: str) -> int:
        dataset, name = self.dataset, name.strip()
        found = self.named.get(_key(name), [])
        if len(found) != 1 and (number := name.lstrip("#")).isdecimal():
            found = [at for at in range(len(dataset)) if str(dataset.numbers[at]) == number]
        if len(found) > 1:
            numbers = listed([f"#{dataset.numbers[index]}" for index in found], "or")
            raise InputError(f"Several rows are called {quote(name)}. Write {numbers}.")
        if not found:
            raise self.unknown(name)
        return found[0]

    def unknown(self, name: str) -> InputError:
        names = listed([self.dataset.name(index) for index in range(min(len(self.dataset), 8))])
        return InputError(f"No row is called {quote(name)}. Rows have names like {names}.")


# `1)`, `1.`, `(a)` or `1st` before an entry, or a dash that starts its line.
MARKER = r"(?mi)(?<![^\s,;])\(?(\d+|[a-z])(?:\)|\.(?!\d)|st|nd|rd|th) *(?=[\w√])|^[-*] "


def _tidied(text: str, rows: _RowNames) -> str:
    """`1) P 4 2) P_1` becomes `P4; P1`."""
    text = text.translate(AS_TYPED).strip()
    for name in [*re.finditer(SPACED_NAME, text)][::-1]:
        if name[0] not in rows and name[1] + name[2] in rows:
            text = text[: name.start()] + name[1] + name[2] + text[name.end() :]
    start, *parts = re.split(MARKER, text)
    markers, entries = parts[::2], [entry.strip(",; \n") for entry in parts[1::2]]
    in_turn = (mark in (None, str(at + 1), chr(ord("a") + at)) for at, mark in enumerate(markers))
    is_list = len(entries) > 1 and all(entries) and all(in_turn) and not start
    return "; ".join(entries) if is_list else text


# A sheet has Q as its table's last row, so some fill in its distance too.
OWN_DISTANCE = r"(?i)(?<=[\d)])[,;\s]+(q\s*[=:]?\s*)?0(\.0*)?$"
COMMA = r",(?![^()]{0,200}\))"  # One that is not inside brackets.
# Semicolons come first, because they leave commas free to be decimal commas.
BETWEEN_NUMBERS = (r"[;\n]", rf",?\s+and\s+|{COMMA}\s+", rf"{COMMA}|\sand\s", r"\s", r"[,;/|\s]")
IF_NOTHING_ELSE = (r"(?<=[a-z]) (?=\d)", r"(?<=\d) ?- ?")  # `5 cm 10 cm`, or `5 - 10`
FROM_QUERY = r"(?:distance )?(?:from )?(?:q )?to |q ?-? ?"
# A number names a row only at the start of an entry, and never inside a sum: `2 = 10`, `d2 = 10`.
ROW_NUMBER = r"#\d+|(?:^|(?<=[,;\n])|(?<=[\d,;] ))d?\d+(?= ?[=:≈])"


def read_distances(text: str, dataset: Dataset) -> Attempt:
    """One for each row, in row order, or any of them by name: `P1=5,P3=13`."""
    # Printed working runs on over several lines.
    text = re.sub(r"\n *(?=[=≈])", " ", _unwrapped(text))
    text = re.sub(r"(?i)^distances?( are|:) ?", "", text)
    if re.fullmatch(r"(?:\(?\d+\) *[\d.,]+[;\s]*)+", text) and text.count(")") < len(dataset):
        text = re.sub(r"\(?(\d+)\)", r"#\1=", text)  # Only some rows: `1) 5 3) 13`.
    rows = _RowNames(dataset, text)
    text = _tidied(text, rows)
    try:
        return _named_distances(text, rows) or _listed_distances(text, rows)
    except InputError:
        with suppress(InputError):
            text = re.sub(OWN_DISTANCE, "", text)
            return _named_distances(text, rows) or _listed_distances(text, rows)
        raise


def _named_distances(text: str, rows: _RowNames) -> Attempt | None:
    """As working is laid out: `P1=5`, `P1 - 5`, `5 (P1)` or `d(P1, Q) = √25 = 5`."""
    classes, lowered = {*map(_key, rows.dataset.classes)}, text.casefold()

    def its_row(call: re.Match[str]) -> str:
        """The query may go by any letter, so the row is whichever of the two the table has."""
        ends = _parts_between(call[1], ",")
        known = [end for end in ends if end in rows] or [*filter(str.isdecimal, ends)]
        return f"; {known[0]}" if len(known) == 1 else call[0]

    worded = [name for name in rows.named if name in lowered and re.search(r"[^\d.]", name)]
    # Where semicolons part the entries, the 5 of `√6,5 = 2,55` is no row.
    number = rf"(?<!\d,)(?:{ROW_NUMBER})" if ";" in text else ROW_NUMBER
    names = "|".join([*map(re.escape, sorted(worded, key=len, reverse=True)), number])
    text = re.sub(r"\b(?:d|dist|distance) ?\(([^()]*)\)", its_row, lowered)
    text = re.sub(rf"(?<![\w.])([\d.]+) ?\(({names})\)", r"\2=\1", text)
    text = re.sub(rf"(?<=\d) ?{BRACKETS}", lambda note: note[0] * (note[1] not in classes), text)
    label = rf"(?<![\w.])(?:{FROM_QUERY})??({names})(?: ?(?:->|→)|[-:=≈]| +- |\s)"
    start, *parts = re.split(label, text)
    if not parts:
        return None
    values = [part.strip().removesuffix(" and").strip(":,; \n") for part in parts[1::2]]
    # A separator inside a value comes before a name that no row has.
    strays = [stray for value in values for stray in re.split(rf"[;\n]|{COMMA}(?!\d)", value)[1:]]
    if stray := next(filter(None, [start.strip("; "), *strays]), None):
        raise rows.unknown(re.split("[=:]", stray)[0].strip())
    chosen = [rows.find(name if name in rows else name.lstrip("d")) for name in parts[::2]]
    if len(set(chosen)) < len(chosen):
        raise InputError("A row is given two distances. Give each row one.")
    return Attempt(dict(zip(chosen, map(read_written, values), strict=True)))


def _listed_distances(text: str, rows: _RowNames) -> Attempt:
    dataset = rows.dataset
    splits = [_parts_between(text, separator) for separator in BETWEEN_NUMBERS + IF_NOTHING_ELSE]
    refusal = None
    for parts in splits:
        if len(parts) == len(dataset):
            try:
                # A dash or a ? passes over a row.
                given = {
                    at: read_written(part) for at, part in enumerate(parts) if not is_gap(part)
                }
                return Attempt(given, is_unnamed=True)
            except InputError as error:
                refusal = refusal or error
    if not refusal and (name := re.match(r"([^\W\d][\w #]*?) ?=", text)):
        raise rows.unknown(name[1])
    count = next((len(parts) for parts in splits if len(parts) > 1), len(splits[0]))
    raise refusal or InputError(
        f"You gave {counted(count, 'distance')} for {counted(len(dataset), 'row')}. "
        f"Give one for every row, in order, or say which is which, as in {dataset.name(0)}=5."
    )


BRACKETS = r"\(([^()]*)\)"
ITS_DISTANCE = r"(?<=\w) ?(?:\([\d.]+\)|[=:] ?[\d.]+)"
# A leave-one-out sheet prints its rows as `(f) P6`.
ITS_LETTER = r"\([a-z]\) "
# What people write around the rows that they name: `The 3 nearest are 1. P4, 2. P1 (k = 3)`.
ASIDES = (
    r"^(?:the |my )?(?:\d+ |three )?(?:(?:nearest|closest|neighbou?rs?|rows?|they|are|is)\b ?)+:?"
    r"|\b(?:(?:are|is) (?:the )?(?:\d+ |three )?(?:nearest|closest)[a-z ]*|then)\b|[!<]|\.$"
    r"|\(?\bk ?= ?\d+\)?|(?<!\S)\d+[.):](?= ?[^\W\d])"
)
# P1P2P3, or P1-P2-P3. But P1-P3 may be two rows or three.
RUN_ON = r"(?<=\d)(?=[A-Za-z]\d)|(?<=\d)-(?=[A-Za-z]\d+-)|(?<=-[A-Za-z]\d)-"
AND = r"(?i)(?:^|\s)and\s|[&+/→]|(?<=\d)(?:\.| -) (?=[a-z])"
# From the surest to the least sure, since a name may hold an "and" or a space.
BETWEEN_ROWS = (r"[;\n]", ",", AND, ITS_LETTER, ITS_DISTANCE, r"\s", RUN_ON)


def read_rows(text: str, dataset: Dataset) -> frozenset[int]:
    """`P1,P2,P3`, `p1 p2 and p3`, `P1 (5, Fit)`, or by their values: `(163, 64), (154, 52)`."""
    rows = _RowNames(dataset, text)
    text = _tidied(text, rows)
    by_values = _rows_with_values(text, rows)
    try:
        by_name = _rows_among_remarks(text, rows)
    except InputError:
        if by_values:
            return by_values
        raise
    if by_values and by_values != by_name:
        raise InputError(f"Is {quote(text)} values or row numbers? Use names: {dataset.name(0)}.")
    return by_name


def _rows_with_values(text: str, rows: _RowNames) -> frozenset[int]:
    """Empty unless each point is a row's. A point may end with its class."""
    dataset = rows.dataset
    points, rest = re.findall(BRACKETS, text), re.sub(BRACKETS, " ", text)
    if len(dataset.features) == 1 and not points:
        points, rest = _parts_between(_unwrapped(text), r"[,;\s]|\band\b|\b[xX] ?="), ""
        if rows.named.keys() >= {*map(str.casefold, points)}:
            return frozenset()
    if not points or re.search(r"\w", _without_asides(rest, rows).replace("and", "")):
        return frozenset()
    typed = (_parts_between(point, "[,;]") for point in points)
    wanted, chosen = {tuple(map(label_key, cells)) for cells in typed}, []
    for row in map(dataset.row, range(len(dataset))):
        cells = (*row.point, row.target)
        keys = tuple(label_key(cell) if isinstance(cell, str) else cell for cell in cells)
        if keys in wanted or keys[:-1] in wanted:
            chosen.append(row.index)
    return frozenset(chosen if len(chosen) == len(points) else ())


def _rows_among_remarks(text: str, rows: _RowNames) -> frozenset[int]:
    try:
        return _rows_named(text, rows)
    except InputError:
        bare = _without_asides(text, rows)
        # Among remarks, a bare number may be a rank, a count or a class.
        numbers = re.findall(r"(?<![\w#.(])\d+(?![\w.])", re.sub(ITS_DISTANCE, "", bare))
        if all(number in rows for number in numbers):
            with suppress(InputError):
                return _rows_named(bare, rows)
        raise


def _without_asides(text: str, rows: _RowNames) -> str:
    header, classes = re.escape(rows.dataset.name_header.rstrip(".")), rows.dataset.classes
    text = re.sub(rf"(?i)(?<!\w){header}\.? (?=(\d)?)", lambda found: "#" if found[1] else "", text)
    text = re.sub(ASIDES, " ", text, flags=re.IGNORECASE)

    def unless_about_rows(remark: re.Match[str]) -> str:
        words = re.findall(r"[^\W\d]\w*", remark[1])
        return remark[0] if any(word in rows or DOUBT.match(word) for word in words) else " "

    text = re.sub(rf"(?<=\w) ?{BRACKETS}", unless_about_rows, text)
    if not classes or any(label in rows or label[0].isdigit() for label in classes):
        return text
    any_class = "|".join(map(re.escape, sorted(classes, key=len, reverse=True)))
    return re.sub(rf"(?i)([-:] ?|\()?(?<!\w)({any_class})(?!\w)\)?", " ", text)


def _rows_named(text: str, rows: _RowNames) -> frozenset[int]:
    def names(text: str, separators: Sequence[str]) -> Iterator[str]:
        if text in rows or not separators:
            yield text
        else:
            for part in _parts_between(text, separators[0]):
                yield from names(part, separators[1:])

    # Where semicolons part the entries, the 5 of `P1 = 2,5` is no row.
    bare = re.sub(r"([=:] ?\d+),(?=\d)", r"\1.", text) if ";" in text else text
    chosen = [*names(text if text in rows else _unwrapped(bare), BETWEEN_ROWS)]
    if not chosen:
        raise InputError(f"Name the rows, as in {rows.dataset.name(0)}.")
    # In `P1 5, P2 6` and `1 P4, 2 P1`, the numbers are distances or ranks.
    kinds = "".join("P" if name in rows else "5" if name[0].isdigit() else "?" for name in chosen)
    if re.fullmatch("(P5){2,}|(5P){2,}", kinds):
        chosen = [name for name in chosen if name in rows]
    return frozenset(map(rows.find, chosen))


def read_score(text: str, dataset: Dataset) -> int:
    """How many rows were right: `4`, `4 of 6`, `4/6`, `67%` or `0.67`."""
    text, rows = text.strip(), len(dataset)
    if count := re.fullmatch(rf"(\d{{1,3}})(?: *(?:/|(?:out )?of) *{rows})?", text.casefold()):
        return int(count[1])
    share, whole = read_written(text.removesuffix("%")), 100 if text.endswith("%") else 1
    for right in range(rows + 1):
        if share.matches(Fraction(right * whole, rows)):
            return right
    raise InputError(f"{quote(text)} is not a score out of {rows}. Write it like 3 of {rows}.")


# What may follow a mean.
ITS_REASON = r" \(.*\)$|,? (?:because|since|which)\b.*|(?<=\d),? (?:as|from|the)\b.*"


def read_answer(text: str, dataset: Dataset) -> Prediction:
    if dataset.target is None:
        raise InputError(f"This table has no target to predict. Give {setting('neighbours')}.")
    if len(text) > LONGEST_ANSWER:
        raise InputError(f"{quote(text)} is too long. Give just the answer.")
    return read_class(text, dataset.classes) if dataset.classes else _read_mean(text)


def _read_mean(text: str) -> Written:
    """`The mean is 64.33`, `64.33 (193 / 3)`, or `They add up to 193, so 64.33`."""
    # Any word can pass for a unit, so `64.33 unlikely` is caught first.
    if DOUBT.search(re.split(r"\d", text)[-1]):
        raise _not_a_number(text)
    with suppress(InputError):
        return read_written(text)
    said = re.split(THEREFORE, text.casefold())[-1].strip(" .!")
    said = re.split(r"\b(?:is|be|gives)\b|[=≈:]", re.sub(ITS_REASON, "", said))[-1]
    said = re.sub(r"\b(?:minus|negative) ", "-", said)
    is_another_number = re.search(rf"\b(?:over|under|above|below|{ARITHMETIC})\b", said)
    if not (is_another_number or DOUBT.search(text)):
        with suppress(InputError):
            return read_written(re.sub(r"^(?:[ ,]|i |[a-z']{2,} )*", "", said))
    raise _not_a_number(text)
