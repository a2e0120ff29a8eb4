"""Finding the class that a student's sentence gives as its answer."""

import re
from collections import Counter
from collections.abc import Sequence

from knn_cli.errors import InputError, quote
from knn_cli.practice.attempt import TIE, Prediction
from knn_cli.reading.cells.labels import label_key
from knn_cli.words import listed

# Any dash, comma or digit, as an English keyboard types it.
AS_TYPED = str.maketrans(
    dict.fromkeys("‐‑‒–—―−﹣－", "-")
    | dict.fromkeys("\N{FULLWIDTH COMMA}、،", ", ")
    | {"\u2019": "'", "\xa0": " ", "\r": "", "•": "\n"}
    | {sign: str(int(sign)) for sign in map(chr, range(0x660, 0x1050)) if sign.isdecimal()}
    | {chr(ord(zero) + digit): str(digit) for zero in "₀０" for digit in range(10)}
)

# These patterns are for the shape of a text: each class in it has become ¤.
HEDGE = r"\b(?:maybe|perhaps|possibly|might|could|either|(?:un|not )sure|t know|idea|as well)\b|\?"
NEGATION = (
    r"(?:\b(?:not?|non|un|never|neither|nor|cannot|except|but|than|hardly|opposite|"
    r"(?:is|ai|do|does|did|ca|wo|[cw]ould|should)nt|unlikely|impossible|doubt(?= it| ¤)|"
    r"reject|nicht|kein|niet|pas|não|nie|tidak|bukan)|n't)\b"
)
DOUBT = re.compile(rf"(?i){HEDGE}|{NEGATION}|\bor\b")
LEAD_IN = (
    r"(?:[a-z ]+[:=])?(?:[^\w¤]|\b(?:the|my|final|answer|predict\w*|class\w*|q|it|s|i|think|is|"
    r"will|would|be|as|an?|new|one|so|majority)\b)*?"
)
THEREFORE = r"(?:\b(?:(?<!not )so|therefore|hence|thus|answer|prediction|goes to)\b|[→⇒∴]|[-=]>)"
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
# `without High` denies it, but `without scaling it is High` doesn't, so these count only beside it.
DENYING_WORD = r"\b(?:without|instead of|less|too|almost|nearly|far from|rules? out|wrong)"
DENIED_BEFORE = rf"{NEGATION}[\w '\"-]*$|(?:[≠¬]|!=|^[!~]|\bin-|{DENYING_WORD}|{OTHER_SCRIPT}) ?$"
DENIED_AFTER = (
    r" \(?(?:is ?|has )?(?:n'?t\b|wrong|incorrect|unlikely|impossible|ruled out|less likely|loses|"
    r"fewer|outvoted|(?:in )?the minority)"
    rf"| (?:is |has )?not \w|, i don'?t think\W*$|-?ish| ?{OTHER_SCRIPT}"
)


def read_class(text: str, classes: Sequence[str]) -> Prediction:
    """The class that it opens with, ends on after `so`, or alone names."""
    for same in (str, label_key):
        for label in classes:
            if same(label) == same(text.strip()):
                return label
    named, shape = _classes_in(" ".join(text.translate(AS_TYPED).split()), classes)
    is_hedged = re.search(rf"{HEDGE}|¤\W*\bor\b|\bor\b\W*(?:\w+ ){{0,2}}¤", shape)
    at = _place_of_answer(named, shape)
    if at is not None and not is_hedged:
        before, after = shape.split("¤")[at : at + 2]
        is_denied = re.search(DENIED_BEFORE, re.split(THEREFORE, before)[-1])
        if not (is_denied or re.match(DENIED_AFTER, after)):
            return named[at]
    is_tie = re.search(r"\b(?:tied?|draw)\b", shape) and len(set(named)) == len(named)
    if is_tie and not re.search(rf"{DOUBT.pattern}|\bruled out", shape):
        return TIE
    fault = "is not one clear answer" if named else "is not a class here"
    raise InputError(f"{quote(text)} {fault}. Answer {listed(classes, 'or')}.")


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
    uses = Counter(word for label in classes for word in words[label])
    for label in classes:
        # Setosa will do for Iris setosa. Spam won't for Not spam, nor Very where Good is a class.
        holds_another = (other < words[label] for other in words.values())
        if len(words[label]) > 1 and not (DOUBT.search(label) or any(holds_another)):
            spellings |= {word: label for word in words[label] if uses[word] == 1}
    longest_first = sorted(spellings, key=len, reverse=True)
    # Capitals count only where they tell two classes apart, as in the genotypes Aa and AA.
    flags = re.IGNORECASE if len({*map(str.casefold, classes)}) == len(classes) else 0
    any_class = "|".join(f"({_spelt_loosely(spelling)})" for spelling in longest_first)
    mention = re.compile(rf"(?<!\w)(?<!\d[.-])(?:{any_class})(?![\w+>]|\.\d)", flags)
    text = re.sub(NO_CLASS, " ", text)
    named = [spellings[longest_first[(hit.lastindex or 1) - 1]] for hit in mention.finditer(text)]
    return named, mention.sub("¤", text).casefold()


def _spelt_loosely(label: str) -> str:
    """`Un-fit` is Unfit. But the grade A- is not A, and `2 votes to 1` names neither 2 nor 1."""
    if label.isdecimal():
        no_count = r"(?<!/)(?<!^-)(?<!\W-)(?<!\d,)(?<!\d to )(?<!\d of )(?<!votes to )"
        return rf"{no_count}{label}(?![-/%]|,\d| {COUNTED})"
    if label[-1].isdigit() or len(label) <= 3:
        return re.escape(label) + (f"(?!-| {COUNTED})" if label.lower() in ("a", "no") else "(?!-)")
    return "[-_ ]?".join(map(re.escape, re.sub(r"(?<=\w)[-_ ](?=\w)", "", label)))
