"""The step that votes, or averages, and the answer that follows from it."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import mul, truediv

from knn_cli.core.dataset import NumberColumn
from knn_cli.core.method import Weights
from knn_cli.core.working import Neighbour, Working
from knn_cli.lesson.blocks import (
    Answer,
    Bar,
    Block,
    Cell,
    Formula,
    Number,
    Paragraph,
    Span,
    Spoiler,
    Step,
    Table,
    Text,
    notice,
    quiet,
    strong,
)
from knn_cli.lesson.method import WEIGHT_FORMULAS
from knn_cli.lesson.neighbours import more_neighbours, shown_neighbours
from knn_cli.lesson.numerals import (
    Numeral,
    as_share,
    in_column,
    sign_of,
    write_apart,
    write_finely,
    write_operands,
)
from knn_cli.lesson.sheet import Sheet, class_span, outcome
from knn_cli.words import counted, listed

MOST_CLASSES_LISTED = 30
MOST_VOTERS_NAMED = 8


def deciding_step(sheet: Sheet) -> Step:
    target = sheet.dataset.target
    if isinstance(target, NumberColumn):
        return _mean_step(sheet, target)
    return Step("vote", "Vote", [*_weights(sheet), *_tally(sheet), *_tied_vote(sheet)])


def _mean_step(sheet: Sheet, target: NumberColumn) -> Step:
    working = sheet.working
    weighted = working.method.weights is not Weights.UNIFORM
    intro = f"{target.name} is a number, so the neighbours don't vote: we take their mean."
    blocks = [Paragraph(intro), *_weights(sheet), Spoiler([_mean(sheet, target)])]
    return Step("vote", "Weighted average" if weighted else "Average", blocks)


def answer_step(sheet: Sheet) -> Step:
    return Step("answer", "", [_answer(sheet)])


def totals_of(working: Working, digits: int) -> dict[str, Numeral]:
    """Each class's votes as they are written. Totals that differ never look equal."""
    votes = working.decision.votes or {}
    if working.method.weights is Weights.UNIFORM:
        return {label: Numeral(as_share(total)) for label, total in votes.items()}
    finest = write_finely(max(votes.values()), digits)
    numerals = write_apart(votes.values(), digits if finest.exact else finest.places)
    return {label: numerals[total] for label, total in votes.items()}


def _write_vote(sheet: Sheet, vote: Fraction) -> Numeral:
    if sheet.working.method.weights is Weights.UNIFORM:
        return Numeral(as_share(vote))
    return write_finely(vote, sheet.detail.digits)


def _weights(sheet: Sheet) -> list[Block]:
    weights = sheet.working.method.weights
    if weights is Weights.UNIFORM or not sheet.working.ranking[0].measurement.distance:
        return []
    shared = any(neighbour.share != 1 for neighbour in sheet.working.neighbours)

    def cells(one: Neighbour) -> list[Cell]:
        (distance,) = write_operands(
            [one.measurement.distance], lambda d: 1 / d**weights.exponent, sheet.detail.digits
        )
        weight = _write_vote(sheet, one.weight)
        division = WEIGHT_FORMULAS[weights].replace("d", distance.text)
        return [
            one.row.name,
            *sheet.target_cell(one.row),
            Number(weight.text, f"{division} {sign_of([distance, weight])}"),
            *[_write_vote(sheet, one.vote).cell(f"× {one.share}")] * shared,
        ]

    headers = ["Neighbour", *sheet.target_header, "Weight", *["Times its share"] * shared]
    return [
        Paragraph(f"Nearer rows count for more: each has a weight of {WEIGHT_FORMULAS[weights]}."),
        Table(headers, [*map(cells, shown_neighbours(sheet))]),
        *more_neighbours(sheet),
    ]


def _tally(sheet: Sheet) -> list[Block]:
    working = sheet.working
    votes = working.decision.votes or {}
    totals, cast = totals_of(working, sheet.detail.digits), working.votes_cast
    labels = [label for label in votes if votes[label] or len(votes) <= MOST_CLASSES_LISTED]

    def cells(label: str) -> list[Cell]:
        voters = [one for one in working.neighbours if one.row.target == label]
        span = class_span(sheet.dataset, label)
        bar = Bar(float(votes[label] / cast), span.class_index)
        return [span, _voters(sheet, voters), bar, totals[label].cell()]

    blocks: list[Block] = [
        Table([*sheet.target_header, "Who voted", "", "Votes"], [*map(cells, labels)])
    ]
    if silent := len(votes) - len(labels):
        blocks.append(
            Paragraph(quiet(f"No votes for {counted(silent, 'other class', 'other classes')}."))
        )
    return blocks


def _voters(sheet: Sheet, voters: Sequence[Neighbour]) -> Text:
    def named(one: Neighbour) -> str:
        return (
            one.row.name
            if one.vote == 1
            else f"{one.row.name} ({_write_vote(sheet, one.vote).text})"
        )

    if len(voters) > MOST_VOTERS_NAMED:
        first = ", ".join(map(named, voters[:3]))
        return f"{first} and {len(voters) - 3:,} more"
    return ", ".join(map(named, voters)) or quiet("nobody")


def _tied_vote(sheet: Sheet) -> list[Block]:
    working, decision = sheet.working, sheet.working.decision
    if not decision.vote_tie:
        return []
    span = partial(class_span, sheet.dataset)
    members = working.nearest_leaders
    total = totals_of(working, sheet.detail.digits)[decision.leaders[0]].marked
    tie = (
        notice("Tied vote: "),
        f"{listed(decision.leaders)} have {total} each. "
        "A tie goes to the class with the nearest member.",
    )
    distance = sheet.distance(members[0]).marked
    settled: list[str | Span]
    if len({member.row.target for member in members}) == 1:
        settled = [
            f"The nearest is {members[0].row.name}, at {distance}, so the tied vote goes to ",
            span(decision.prediction),
            ".",
        ]
    else:
        settled = [
            f"{listed([member.row.name for member in members])} are equally near ({distance}), "
            "so the data can't decide the tied vote. We take the first class by name: ",
            span(decision.prediction),
            ".",
        ]
    return [Paragraph(tie), Spoiler([Paragraph((*settled, *_odd_k_advice(working)))])]


def _odd_k_advice(working: Working) -> list[str]:
    """Only where it would help: with three classes, or with rows tied, an odd k can tie too."""
    k = working.method.k
    if k % 2 or working.revote(replace(working.method, k=k - 1)).decision.vote_tie:
        return []
    return [f" An odd k, such as {k - 1}, would avoid this tie."]


def _mean(sheet: Sheet, target: NumberColumn) -> Formula:
    working, shown, digits = sheet.working, shown_neighbours(sheet), sheet.detail.digits
    targets = [target[neighbour.row.index] for neighbour in shown]
    votes = [neighbour.vote for neighbour in shown]
    total, cast = write_operands([working.weighted_sum, working.votes_cast], truediv, digits)
    more = ["..."] * (len(shown) < len(working.neighbours))
    if working.method.weights is Weights.UNIFORM:
        weights, divisor = [Numeral(as_share(vote)) for vote in votes], cast.text
    else:
        weights = write_operands(
            votes, lambda *ws: Fraction(sum(map(mul, ws, targets)), sum(ws)), digits
        )
        divisor = f"({' + '.join([weight.text for weight in weights] + more)})"
    values = (in_column(target, neighbour.row.index).bracketed for neighbour in shown)
    terms = [
        f"{w.text} × " * (w.text != "1") + value for w, value in zip(weights, values, strict=True)
    ]
    result = write_finely(working.weighted_sum / working.votes_cast, digits)
    return Formula(
        "mean",
        [
            f"{sign_of(weights)} ({' + '.join(terms + more)}) / {divisor}",
            f"{sign_of([total, cast])} {total.text} / {cast.text}",
            f"{result.sign} {result.text}",
        ],
    )


def _answer(sheet: Sheet) -> Answer:
    working, prediction = sheet.working, sheet.working.decision.prediction
    if prediction is None:
        names = listed([neighbour.row.name for neighbour in working.neighbours])
        return Answer("Nearest", strong(names))
    value = outcome(sheet.dataset, prediction, sheet.detail.digits)
    uniform = working.method.weights is Weights.UNIFORM
    if isinstance(prediction, Fraction):
        mean = "mean" if uniform else "weighted mean"
        of = counted(len(working.neighbours), "neighbour")
        return Answer("Prediction", value, f", the {mean} {sheet.target_header[0]} of {of}")
    won = totals_of(working, sheet.detail.digits)[prediction].marked
    cast = _write_vote(sheet, working.votes_cast).marked
    votes = (
        f"{won} of {cast} vote{'s' * (cast != '1')}"
        if uniform
        else f"a weight of {won} out of {cast}"
    )
    return Answer(
        "Prediction", value, f", with {votes}{', after a tie' * working.decision.vote_tie}"
    )
