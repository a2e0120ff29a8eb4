"""Finding the class that a student's sentence gives as its answer.

No list could hold every way to deny a class, as `without High` and `High is ruled out` do. But few
words are used to state one. So the word on each side of the answer must be known to be harmless.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from knn_cli.core.dataset import Dataset, target_of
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
    r"(?:\b(?:not?|non|none|nobody|un|never|neither|nor|cannot|except|but|than|instead|hardly|"
    r"(?:is|ai|do|does|did|ca|wo|[cw]ould|should)nt|unlikely|impossible|doubt(?:ful)?|disagree|"
    r"wrong|opposite|los(?:t|es|er)|fewer|minority|nicht|kein|niet|pas|não|nie|tidak|bukan)|n't)\b"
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
BEFORE_A_NOUN = r"(?!(?:because|since|as|by|due|with|is|has|gets|wins|so|and|or)\b)(?=[a-z])"
NO_CLASS = (
    r"^\(?(?:\d+[a-z]?|[a-z])\) +|(?<=[i']s )a (?=[A-Z])|\b[Kk] ?= ?\d+|¤"
    rf"|(?<= )a {BEFORE_A_NOUN}"
)
COUNTED = "(?i:vote|of |out |to |near|neighb|are |tie|draw|major|clue|answer|time|guess)"

# What may touch the answer, with any of the ENDINGS. So may a number, or a word of the headers.
HARMLESS = """
    i we it its that thats they them q one two three both all most mostly more many this here
    am is are was were be been being has have had will would should must to of in into on for as
    at by with under towards up think believe reckon guess say said feel know choose chose chosen
    pick select put write wrote go went get got give gave find found make made mean conclude show
    suggest indicate imply implies recommend calculate return produce yield favour favor support fit
    match seem look appear come become became stay remain assign call rate name mark consider expect
    decide need want take use wear buy order win won winner beats lead outvotes outnumbers dominates
    vote voting majority mode modal common frequent popular dominant best bigger larger greater
    answer ans predict prediction classify classifies classified classification label labelled
    categorise categorize result outcome output conclusion decision choice opinion part class
    category group type kind level size grade species risk iris penguin flower target value knn nn
    model point row neighbour neighbor near nearer nearest close closer closest like right correct
    true what where probably prob likely definitely definately defo def certainly clearly obviously
    surely sure basically simply just actually again also still too now then final finally overall
    yes ok okay well um sir miss please pls thanks lol tbh imo es est ist é será adalah donc clase
    condition quality range exam test weather music movie shop person
"""
ENDINGS = ("", "s", "es", "d", "ed", "ing")
# These are passed over, to reach a word that says something: `High is the | minority`.
BEFORE_THE_ANSWER = r"(?:\W|\b(?:the|an?|my|la|el)\b)*$"
AFTER_THE_ANSWER = r"(?:\W|\b(?:the|an?|my|our|is|was|would|will|be|seems|looks|more|most)\b)*"
# Each is harmless, though not all of its words are: `it came out High`, but `High is out`.
HARMLESS_PHRASES = r"\b(?:com|cam|work|turn)\w* out|\bnot? doubt|\bvery likely|\bthe only|'s\b"
END_OF_CLAUSE = r"[,;:.!()\[\]=/→⇒∴>]| -+ |\b(?:and|which|so|therefore|hence|thus)\b"
# After the answer, these start its reason, in which the student may say anything.
START_OF_REASON = (
    r"(?<!is )\b(?:be?[ac]{1,2}[aou]*[sz]u?e?|b/?c|cause|c[ou][sz]|since|as|due|by|with|for|"
    r"without|from|when|if|based|using|after|before|according|given|over|(?:rather )?than|"
    r"instead|but|(?:al|even )?though|despite|so|not ¤)(?!\w)"
)
ABOUT_THE_WORKING = r"[\d¤]|\b(?:vot|near|neighb|clos|far|distan|tie|draw|win|major|most|two|three)"
DENYING_SIGN = r"(?:[≠¬✗✘❌]|!=|^[!~]|\bin-|\btoo) ?$"


def read_class(text: str, dataset: Dataset) -> Prediction:
    """The class that it opens with, ends on after `so`, or alone names."""
    classes = dataset.classes
    for same in (str, label_key):
        for label in classes:
            if same(label) == same(text.strip()):
                return label
    named, shape = _classes_in(" ".join(text.translate(AS_TYPED).split()), classes)
    headers = f"{target_of(dataset).name} {dataset.name_header}".casefold()
    harmless = {*HARMLESS.split(), *re.findall(r"[^\W_]+", headers)}
    is_hedged = re.search(rf"{HEDGE}|¤\W*\bor\b|\bor\b\W*(?:\w+ ){{0,2}}¤", shape)
    at, parts = _place_of_answer(named, shape), shape.split("¤")
    tie = re.search(r"\b(?:tied?|draw)\b", shape)
    if at is not None:
        before, after = "¤".join(parts[: at + 1]), "¤".join(parts[at + 1 :])
        if not is_hedged and _is_stated(before, after, harmless):
            return named[at]
    elif tie and len(set(named)) == len(named):
        before, after = shape[: tie.start()], shape[tie.end() :]
        if not is_hedged and _is_stated(before, after, harmless):
            return TIE
    fault = "is not one clear answer" if named else "is not a class here"
    raise InputError(f"{quote(text)} {fault}. Answer {listed(classes, 'or')}.")


def _is_stated(before: str, after: str, harmless: set[str]) -> bool:
    """Whether the text before and after an answer does no more than state it."""

    def are_harmless(words: Iterable[str]) -> bool:
        stems = ({word.removesuffix(ending) for ending in ENDINGS} for word in words)
        return all(forms & harmless for forms in stems)

    after = re.split(START_OF_REASON, after)[0]
    *earlier, start = re.split(END_OF_CLAUSE, re.sub(HARMLESS_PHRASES, " is ", before))
    end, *later = re.split(END_OF_CLAUSE, re.sub(HARMLESS_PHRASES, " is ", after))
    if re.search(DENYING_SIGN, before) or DOUBT.search(f"{start} {end}"):
        return False
    # `High, I don't think` takes the answer back. `High, I didn't round` is about something else.
    for remark in filter(DOUBT.search, earlier + later):
        rest = re.findall(r"\w+", re.sub(rf"\w*{NEGATION}", "", remark))
        if are_harmless(rest) and not re.search(ABOUT_THE_WORKING, remark):
            return False
    previous = re.findall(r"\w+", re.sub(BEFORE_THE_ANSWER, "", start))[-1:]
    following = re.findall(r"\w+", re.sub(AFTER_THE_ANSWER, "", end, count=1))[:1]
    # Any word may follow in `she will Pass easily` or `a High earner`, or in `High nets 2 votes`.
    is_described = re.search(r"\b(?:is|be|its|the|an?|will|would|should) +$", start)
    if re.match(r" (?!is |was )", end) and (is_described or re.search(ABOUT_THE_WORKING, end)):
        following = []
    return are_harmless(filter(str.isalpha, previous + following))


def _place_of_answer(named: Sequence[str], shape: str) -> int | None:
    """Which of the classes that are `named` is given as the answer."""
    last = len(named) - 1
    if len(set(named)) == 1:
        return last if re.search(THEREFORE, shape.split("¤")[last]) else 0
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
    text = re.sub(rf"(?<= )no {BEFORE_A_NOUN}", "not ", re.sub(NO_CLASS, " ", text))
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
