"""Reading what a student writes: distances, neighbours and the answer."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from knn_cli.core.dataset import Dataset
from knn_cli.errors import InputError, quote, setting
from knn_cli.maths.exact import square_root
from knn_cli.practice.attempt import TIE, Attempt, Prediction, Written
from knn_cli.reading.cells.labels import is_gap, label_key
from knn_cli.reading.cells.numbers import read_number
from knn_cli.words import counted, listed

# Any dash, comma or digit, as an English keyboard types it.
AS_TYPED = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹣－", "-")
    | dict.fromkeys("\N{FULLWIDTH COMMA}、،", ", ")
    | {"\u2019": "'", "\xa0": " ", "\r": "", "•": "\n"}
    | {it: str(int(it)) for it in map(chr, range(0x660, 0x1050)) if it.isdecimal()}
    | {chr(ord(zero) + digit): str(digit) for zero in "₀０" for digit in range(10)}
)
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
        total = sum(map(Fraction, root[1].split("+")), Fraction(0)) if root else None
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


class _RowNames:
    """The rows that a text mentions. A row goes by its name, its number or both: `Ann #3`."""

    def __init__(self, dataset: Dataset, text: str) -> None:
        self.dataset, self.named, text = dataset, dict[str, list[int]](), _key(text)
        for index in range(len(dataset)):
            if (name := _key(dataset.name(index))) in text:
                self.named.setdefault(name, []).append(index)
                if (in_full := f"{name} #{dataset.numbers[index]}") in text:
                    self.named[in_full] = [index]

    def __contains__(self, name: str) -> bool:
        return _key(name) in self.named

    def find(self, name: str) -> int:
        dataset, name = self.dataset, name.strip()
        found = self.named.get(_key(name), [])
        if len(found) != 1 and (number := name.lstrip("#")).isdecimal():
            found = [at for at, own in enumerate(dataset.numbers) if str(own) == number]
        if len(found) > 1:
            numbers = listed([f"#{dataset.numbers[index]}" for index in found], "or")
            raise InputError(f"Several rows are called {quote(name)}. Write {numbers}.")
        if not found:
            raise self.unknown(name)
        return found[0]

    def unknown(self, name: str) -> InputError:
        names = listed([self.dataset.name(index) for index in range(min(len(self.dataset), 8))])
        return InputError(f"No row is called {quote(name)}. Rows have names like {names}.")


SPACED_NAME = r"\b([^\W\d_]+)[ _-]?0*(\d+)\b"
# `1)`, `1.`, `(a)` or `1st` before an entry, or a dash that starts its line.
MARKER = r"(?mi)(?<![^\s,;])\(?(\d+|[a-z])(?:\)|\.(?!\d)|st|nd|rd|th) *(?=[\w√])|^[-*] "


def _tidied(text: str, dataset: Dataset) -> str:
    """`1) P 4 2) P_1` becomes `P4; P1`."""
    text = text.translate(AS_TYPED).strip()
    rows = _RowNames(dataset, text + "\n" + re.sub(SPACED_NAME, r"\1\2", text))
    for name in [*re.finditer(SPACED_NAME, text)][::-1]:
        if name[0] not in rows and name[1] + name[2] in rows:
            text = text[: name.start()] + name[1] + name[2] + text[name.end() :]
    start, *parts = re.split(MARKER, text)
    markers, entries = parts[::2], [entry.strip(",; \n") for entry in parts[1::2]]
    counts = all(it in (None, str(at + 1), chr(ord("a") + at)) for at, it in enumerate(markers))
    return "; ".join(entries) if entries[1:] and all(entries) and counts and not start else text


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
    text = _tidied(text, dataset)
    try:
        return _named_distances(text, dataset) or _listed_distances(text, dataset)
    except InputError:
        with suppress(InputError):
            text = re.sub(OWN_DISTANCE, "", text)
            return _named_distances(text, dataset) or _listed_distances(text, dataset)
        raise


def _named_distances(text: str, dataset: Dataset) -> Attempt | None:
    """As working is laid out: `P1=5`, `P1 - 5`, `5 (P1)` or `d(P1, Q) = √25 = 5`."""
    rows, classes = _RowNames(dataset, text), {*map(_key, dataset.classes)}

    def its_row(call: re.Match[str]) -> str:
        """The query may go by any letter, so the row is whichever of the two the table has."""
        ends = _parts_between(call[1], ",")
        known = [end for end in ends if end in rows] or [*filter(str.isdecimal, ends)]
        return f"; {known[0]}" if len(known) == 1 else call[0]

    worded = sorted((name for name in rows.named if re.search(r"[^\d.]", name)), key=len)
    # Where semicolons part the entries, the 5 of `√6,5 = 2,55` is no row.
    number = rf"(?<!\d,)(?:{ROW_NUMBER})" if ";" in text else ROW_NUMBER
    names = "|".join([*map(re.escape, reversed(worded)), number])
    text = re.sub(r"\b(?:d|dist|distance) ?\(([^()]*)\)", its_row, text.casefold())
    text = re.sub(rf"(?<![\w.])([\d.]+) ?\(({names})\)", r"\2=\1", text)
    text = re.sub(rf"(?<=\d) ?{BRACKETS}", lambda it: it[0] * (it[1] not in classes), text)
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


def _listed_distances(text: str, dataset: Dataset) -> Attempt:
    splits = [_parts_between(text, separator) for separator in BETWEEN_NUMBERS + IF_NOTHING_ELSE]
    refusal = None
    for parts in splits:
        if len(parts) == len(dataset):
            try:
                # A dash or a ? passes over a row.
                given = {at: read_written(it) for at, it in enumerate(parts) if not is_gap(it)}
                return Attempt(given, is_unnamed=True)
            except InputError as error:
                refusal = refusal or error
    if not refusal and (name := re.match(r"([^\W\d][\w #]*?) ?=", text)):
        raise _RowNames(dataset, text).unknown(name[1])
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
    text = _tidied(text, dataset)
    by_values = _rows_with_values(text, dataset)
    try:
        by_name = _rows_among_remarks(text, dataset)
    except InputError:
        if by_values:
            return by_values
        raise
    if by_values and by_values != by_name:
        raise InputError(f"Is {quote(text)} values or row numbers? Use names: {dataset.name(0)}.")
    return by_name


def _rows_with_values(text: str, dataset: Dataset) -> frozenset[int]:
    """Empty unless each point is a row's. A point may end with its class."""
    points, rest = re.findall(BRACKETS, text), re.sub(BRACKETS, " ", text)
    if len(dataset.features) == 1 and not points:
        points, rest = _parts_between(_unwrapped(text), r"[,;\s]|\band\b|\b[xX] ?="), ""
        if _RowNames(dataset, text).named.keys() >= {*map(str.casefold, points)}:
            return frozenset()
    if not points or re.search(r"\w", _without_asides(rest, dataset).replace("and", "")):
        return frozenset()
    typed = (_parts_between(point, "[,;]") for point in points)
    wanted, chosen = {tuple(map(label_key, cells)) for cells in typed}, []
    for row in map(dataset.row, range(len(dataset))):
        cells = [label_key(it) if isinstance(it, str) else it for it in (*row.point, row.target)]
        if tuple(cells) in wanted or tuple(cells[:-1]) in wanted:
            chosen.append(row.index)
    return frozenset(chosen if len(chosen) == len(points) else ())


def _rows_among_remarks(text: str, dataset: Dataset) -> frozenset[int]:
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

    def unless_about_rows(remark: re.Match[str]) -> str:
        words = re.findall(r"[^\W\d]\w*", remark[1])
        return remark[0] if any(word in rows or DOUBT.match(word) for word in words) else " "

    text = re.sub(rf"(?<=\w) ?{BRACKETS}", unless_about_rows, text)
    classes = "|".join(map(re.escape, sorted(dataset.classes, key=len, reverse=True)))
    if not classes or any(label in rows or label[0].isdigit() for label in dataset.classes):
        return text
    return re.sub(rf"(?i)([-:] ?|\()?(?<!\w)({classes})(?!\w)\)?", " ", text)


def _rows_named(text: str, dataset: Dataset) -> frozenset[int]:
    rows = _RowNames(dataset, text)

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
        raise InputError(f"Name the rows, as in {dataset.name(0)}.")
    # In `P1 5, P2 6` and `1 P4, 2 P1`, the numbers are distances or ranks.
    kinds = "".join("P" if name in rows else "5" if name[0].isdigit() else "?" for name in chosen)
    if re.fullmatch("(P5){2,}|(5P){2,}", kinds):
        chosen = [name for name in chosen if name in rows]
    return frozenset(map(rows.find, chosen))


def read_score(text: str, rows: int) -> int:
    """How many rows were right: `4`, `4 of 6`, `4/6`, `67%` or `0.67`."""
    text = text.strip()
    if count := re.fullmatch(rf"(\d{{1,3}})(?: *(?:/|(?:out )?of) *{rows})?", text.casefold()):
        return int(count[1])
    share, whole = read_written(text.removesuffix("%")), 100 if text.endswith("%") else 1
    for right in range(rows + 1):
        if share.matches(Fraction(right * whole, rows)):
            return right
    raise InputError(f"{quote(text)} is not a score out of {rows}. Write it like 3 of {rows}.")


# The answer. These patterns are for a text in which each class has become ¤.

HEDGE = r"\b(?:maybe|perhaps|possibly|might|could|either|(?:un|not )sure|t know|idea|as well)\b|\?"
NEGATION = (
    r"(?:\b(?:not?|non|un|never|neither|nor|cannot|isnt|except|but|than|hardly|opposite|"
    r"doubt(?= it)|nicht|kein|niet|pas|não|nie|tidak|bukan)|n't)\b"
)
DOUBT = re.compile(rf"(?i){HEDGE}|{NEGATION}|\bor\b")
LEAD_IN = (
    r"(?:[a-z ]+[:=])?(?:[^\w¤]|\b(?:the|my|final|answer|predict\w*|class\w*|q|it|s|i|think|is|"
    r"will|would|be|as|an?|new|one|so|majority)\b)*?"
)
THEREFORE = r"(?:\b(?:so|therefore|hence|thus|answer|prediction|goes to)\b|[→⇒∴]|[-=]>)"
# Without one of these, a second class is a second answer.
REASON = r"\d|\b(?:because|as|since|not|only|than|over|beats|wins|vot|near|clos|major|tie)|\(¤\W+¤"
TALLY = r"¤ ?(?:[-:=(x×]|has|gets|got)? ?(\d+(?:\.\d+)?)"
TIE_SETTLED = r"\btie\b.*\b(?:near|clos)[\w ]+ is ¤\W*$"
COUNTS = {"one": "1", "two": "2", "three": "3"}
# These are not the class A, the class No or the class 3.
NO_CLASS = (
    r"^\(?(?:\d+[a-z]?|[a-z])\) +|(?<=[i']s )a (?=[A-Z])|\b[Kk] ?= ?\d+|¤"
    r"|(?<= )(?:a|no) (?!(?:because|since|as|by|due|with|is|has|gets|wins|so|and|or)\b)(?=[a-z])"
)
COUNTED = "(?i:vote|of |out |to |near|neighb|are |tie|draw|major|clue|answer|time|guess)"
# A word in another script may be its "not".
OTHER_SCRIPT = r"[\u0370-\u0963\u0970-\u1fff\u3040-\ud7ff]"
DENIED_BEFORE = rf"{NEGATION}[\w '\"-]*$|(?:[≠¬]|!=|^[!~]|\bin-|\bless|{OTHER_SCRIPT}) ?$"
DENIED_AFTER = (
    r" (?:is ?|has )?(?:n't|not \w|wrong|loses|fewer|outvoted|(?:in )?the minority)"
    rf"| ?{OTHER_SCRIPT}"
)
# What may follow a mean.
ITS_REASON = r" \(.*\)$|,? (?:because|since|which)\b.*|(?<=\d),? (?:as|from|the)\b.*"


def read_answer(text: str, dataset: Dataset) -> Prediction:
    """The class that it opens with, ends on after `so`, or alone names."""
    if dataset.target is None:
        raise InputError(f"This table has no target to predict. Give {setting('neighbours')}.")
    if len(text) > LONGEST_ANSWER:
        raise InputError(f"{quote(text)} is too long. Give just the answer.")
    if not dataset.classes:
        return _read_mean(text)
    for same in (str, label_key):
        for label in dataset.classes:
            if same(label) == same(text.strip()):
                return label
    named, shape = _classes_in(" ".join(text.translate(AS_TYPED).split()), dataset.classes)
    is_hedged = re.search(rf"{HEDGE}|¤\W*\bor\b|\bor\b\W*(?:\w+ ){{0,2}}¤", shape)
    at = _place_of_answer(named, shape)
    if at is not None and not is_hedged:
        before, after = shape.split("¤")[at : at + 2]
        is_denied = re.search(DENIED_BEFORE, re.split(THEREFORE, before)[-1])
        if not (is_denied or re.match(DENIED_AFTER, after)):
            return named[at]
    is_tie = re.search(r"\b(?:tied?|draw)\b", shape) and len(set(named)) == len(named)
    if is_tie and not DOUBT.search(shape):
        return TIE
    fault = "is not one clear answer" if named else "is not a class here"
    raise InputError(f"{quote(text)} {fault}. Answer {listed(dataset.classes, 'or')}.")


def _place_of_answer(named: Sequence[str], shape: str) -> int | None:
    """Which of the classes that are `named` is given as the answer."""
    if len(set(named)) == 1:
        return 0
    last = len(named) - 1
    concludes = rf"{THEREFORE}(?:[^¤]* (?:is|be|as|belongs to))?{LEAD_IN}"
    ends = re.search(rf"{concludes}¤[^\w¤]*(?:\([^¤]*)?$|¤ wins\W*$", shape)
    opens = re.match(rf"{LEAD_IN}(?=¤(?! ?(?:and|vs|[,&/:]) ?¤(?!:? ?\d+\W*¤)))", shape)
    if not (opens and re.search(REASON, rest := shape[opens.end() :])):
        return last if ends or re.search(TIE_SETTLED, shape) else None
    # `Fit 1, Unfit 2` opens with a class, but only to count its votes.
    rest = re.sub(r"\b(?:one|two|three)\b", lambda word: COUNTS[word[0]], rest)
    votes = [*map(float, re.findall(TALLY, rest))]
    is_tally = re.match(TALLY, rest) and len(votes) > 1 and named[0] != named[1]
    if ends and named[last] != named[0]:
        return last if is_tally or re.match("¤ (?:has|gets|got) ", rest) else None
    return None if is_tally and not ends and votes[0] <= max(votes[1:]) else 0


def _classes_in(text: str, classes: Sequence[str]) -> tuple[list[str], str]:
    """Each class that the text names, in order, and the text with ¤ in their places."""
    words = {label: set(re.findall(r"[^\W_]+", label.casefold())) for label in classes}
    spellings = {label.translate(AS_TYPED): label for label in classes}
    uses = Counter(word for own in words.values() for word in own)
    for label, own in words.items():
        # Setosa will do for Iris setosa. Spam won't for Not spam, nor Very where Good is a class.
        if len(own) > 1 and not (DOUBT.search(label) or any(it < own for it in words.values())):
            spellings |= {word: label for word in own if uses[word] == 1}
    longest_first = sorted(spellings, key=len, reverse=True)
    # Capitals count only where they tell two classes apart, as in the genotypes Aa and AA.
    flags = re.IGNORECASE if len({*map(str.casefold, classes)}) == len(classes) else 0
    any_class = "|".join(f"({_spelt_loosely(spelling)})" for spelling in longest_first)
    mention = re.compile(rf"(?<!\w)(?<!\d[.-])(?:{any_class})(?![\w+>]|\.\d)", flags)
    text = re.sub(NO_CLASS, " ", text)
    named = [spellings[longest_first[(it.lastindex or 1) - 1]] for it in mention.finditer(text)]
    return named, mention.sub("¤", text).casefold()


def _spelt_loosely(label: str) -> str:
    """`Un-fit` is Unfit. But the grade A- is not A, and `2 votes to 1` names neither 2 nor 1."""
    if label.isdecimal():
        no_count = r"(?<!/)(?<!^-)(?<!\W-)(?<!\d,)(?<!\d to )(?<!\d of )(?<!votes to )"
        return rf"{no_count}{label}(?![-/%]|,\d| {COUNTED})"
    if label[-1].isdigit() or len(label) <= 3:
        return re.escape(label) + (f"(?!-| {COUNTED})" if label.lower() in ("a", "no") else "(?!-)")
    return "[-_ ]?".join(map(re.escape, re.sub(r"(?<=\w)[-_ ](?=\w)", "", label)))


def _read_mean(text: str) -> Written:
    """`The mean is 64.33`, `64.33 (193 / 3)`, or `They add up to 193, so 64.33`."""
    with suppress(InputError):
        return read_written(text)
    said = re.split(THEREFORE, text.casefold())[-1].strip(" .!")
    said = re.split(r"\b(?:is|be|gives)\b|[=≈:]", re.sub(ITS_REASON, "", said))[-1]
    said = re.sub(r"\b(?:minus|negative) ", "-", said)
    if not (DOUBT.search(text) or re.search(rf"\b(?:over|under|above|below|{ARITHMETIC})\b", said)):
        with suppress(InputError):
            return read_written(re.sub(r"^(?:[ ,]|i |[a-z']{2,} )*", "", said))
    raise _not_a_number(text)
