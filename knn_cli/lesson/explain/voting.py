"""The step that decides: the weights, the vote or the mean, and the prediction."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import mul, truediv

from knn_cli.columns import NumberColumn
from knn_cli.core.choosing import Neighbour
from knn_cli.core.dataset import target_of
from knn_cli.core.working import Working
from knn_cli.lesson.blocks import (
    Answer,
    Bar,
    Block,
    Cell,
    Formula,
    Paragraph,
    Span,
    Spoiler,
    Step,
    Table,
    Text,
    Tone,
    notice,
    quiet,
    strong,
)
from knn_cli.lesson.explain.neighbours import more_neighbours
from knn_cli.lesson.explain.question import TIED_VOTE_RULE
from knn_cli.lesson.pictures.plane import class_name
from knn_cli.lesson.sheet import Sheet, class_span, names_of, outcome, who_shares
from knn_cli.maths.exact import settle
from knn_cli.maths.expression import (
    DISTANCE,
    DOTS,
    UNITY,
    Expression,
    Numeral,
    Over,
    Word,
    plus,
    times,
)
from knn_cli.maths.numerals import as_share, in_column, write_apart, write_finely, write_operands
from knn_cli.metrics.metric import Measurement
from knn_cli.weightings import UNIFORM, VANISHED
from knn_cli.words import counted, listed

# Beyond this, a shared vote is easier to read as a decimal than as a fraction.
FINEST_SHARE = 100
NEXT_TO_NOTHING = Numeral("0", exact=False)


def write_vote(sheet: Sheet, vote: Fraction) -> Numeral:
    if sheet.working.method.weights == UNIFORM and vote.denominator <= FINEST_SHARE:
        return Numeral(as_share(vote))
    return NEXT_TO_NOTHING if 0 < vote < VANISHED else write_finely(vote, sheet.detail.digits)


def weights_table(sheet: Sheet) -> list[Block]:
    weighting, shared = sheet.working.weighting, sheet.working.has_shared_places
    if weighting.written(DISTANCE) is None:
        return []

    def cells(one: Neighbour) -> list[Cell]:
        weight = write_vote(sheet, one.weight)
        (distance,) = write_operands(
            [one.measurement.distance_to_the(weighting.power)],
            lambda rounded: weighting.weight(Measurement(rounded, (), Fraction(weighting.power))),
            sheet.detail.digits,
        )
        row = [one.row.name, *sheet.target_cell(one.row), weight.cell(weighting.written(distance))]
        if shared:
            row.append(write_vote(sheet, one.vote).cell(times(weight, Numeral(str(one.share)))))
        return row

    headers = ["Neighbour", *sheet.target_header, "Weight"]
    if shared:
        headers.append("Times its share")
    table = Table(headers, [*map(cells, sheet.neighbours)])
    return [Paragraph(weighting.recipe), table, *more_neighbours(sheet)]


def mean_step(sheet: Sheet, target: NumberColumn) -> Step:
    intro = f"{target.name} is a number, so the neighbours don't vote: we take their mean."
    if sheet.working.has_shared_places:
        intro += " A row that shares a place counts only by its share."
    blocks = [Paragraph(intro), *weights_table(sheet), Spoiler([mean_formula(sheet)])]
    title = "Average" if sheet.working.method.weights == UNIFORM else "Weighted average"
    return Step("vote", title, blocks)


def mean_formula(sheet: Sheet) -> Formula:
    target = target_of(sheet.dataset)
    working, shown, digits = sheet.working, sheet.neighbours, sheet.detail.digits
    targets = [Fraction(target[neighbour.row.index]) for neighbour in shown]
    votes = [neighbour.vote for neighbour in shown]
    total, divided_by = write_operands([working.weighted_sum, working.votes_cast], truediv, digits)
    more = [DOTS] if len(shown) < len(working.neighbours) else []
    divisor: Expression = divided_by
    if working.method.weights == UNIFORM:
        weights = [Numeral(as_share(vote)) for vote in votes]
    else:
        weights = write_operands(
            votes, lambda *ws: Fraction(sum(map(mul, ws, targets)), sum(ws)), digits
        )
        weights = [
            NEXT_TO_NOTHING if vote < VANISHED else weight
            for vote, weight in zip(votes, weights, strict=True)
        ]
        divisor = plus([*weights, *more])
    values = (in_column(target, neighbour.row.index) for neighbour in shown)
    terms = [
        value if weight == UNITY else times(weight, value)
        for weight, value in zip(weights, values, strict=True)
    ]
    result = write_finely(working.weighted_sum / working.votes_cast, digits)
    summed = Over(plus([*terms, *more]), divisor)
    steps: list[Expression] = [summed, Over(total, divided_by), result]
    return Formula(Word("mean"), list(dict.fromkeys(steps)))


MOST_CLASSES_LISTED = 30
MOST_VOTERS_NAMED = 8


def deciding_step(sheet: Sheet) -> Step:
    target = sheet.dataset.target
    if isinstance(target, NumberColumn):
        return mean_step(sheet, target)
    return Step("vote", "Vote", [*weights_table(sheet), *tally_table(sheet), *_tied_vote(sheet)])


def totals_of(working: Working, digits: int) -> dict[str, Numeral]:
    """Each class's votes as they are written. Totals that differ never look equal."""
    votes = working.decision.votes or {}
    finest_share = max(total.denominator for total in votes.values())
    if working.method.weights == UNIFORM and finest_share <= FINEST_SHARE:
        return {label: Numeral(as_share(total)) for label, total in votes.items()}
    finest = write_finely(max(votes.values()), digits)
    digits = digits if finest.exact else finest.places
    # A lead that comes from vanishing weights alone is beyond any number of digits.
    readable = {label: settle(total) for label, total in votes.items() if not 0 < total < VANISHED}
    numerals = write_apart(readable.values(), digits)
    return {
        label: numerals[readable[label]] if label in readable else NEXT_TO_NOTHING
        for label in votes
    }


def tally_table(sheet: Sheet, *, naming_voters: bool = True) -> list[Block]:
    working = sheet.working
    votes = working.decision.votes or {}
    totals, cast = totals_of(working, sheet.detail.digits), working.votes_cast
    labels = [label for label in votes if votes[label] or len(votes) <= MOST_CLASSES_LISTED]

    def cells(label: str) -> list[Cell]:
        voters = [one for one in working.neighbours if one.row.target == label]
        span = class_span(sheet.dataset, label)
        bar = Bar(float(votes[label] / cast), span.class_index)
        who = [_voters(sheet, voters)] if naming_voters else []
        return [span, *who, bar, totals[label].cell()]

    headers = ["Who voted", "", "Votes"] if naming_voters else ["", "Votes"]
    blocks: list[Block] = [Table([*sheet.target_header, *headers], [*map(cells, labels)])]
    if silent := len(votes) - len(labels):
        blocks.append(
            Paragraph(quiet(f"No votes for {counted(silent, 'other class', 'other classes')}."))
        )
    return blocks


def _voters(sheet: Sheet, voters: Sequence[Neighbour]) -> Text:
    def named(one: Neighbour) -> str:
        vote = write_vote(sheet, one.vote)
        amount = vote.marked if vote == NEXT_TO_NOTHING else vote.text
        return one.row.name if one.vote == 1 else f"{one.row.name} ({amount})"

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
        notice("Vote tie: "),
        f"{listed([*map(class_name, decision.leaders)])} have {total} each. {TIED_VOTE_RULE}",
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


def answer_step(sheet: Sheet) -> Step:
    return Step("answer", "", [answer_line(sheet), *against_truth(sheet)])


def answer_line(sheet: Sheet) -> Answer:
    working, prediction = sheet.working, sheet.working.decision.prediction
    if prediction is None:
        return Answer("Nearest", strong(names_of(working.neighbours)), who_shares(working))
    value = outcome(sheet.dataset, prediction, sheet.detail.digits)
    if isinstance(prediction, Fraction):
        mean = "mean" if working.method.weights == UNIFORM else "weighted mean"
        of = _averaged_rows(working)
        return Answer("Prediction", value, f", the {mean} {sheet.target_header[0]} of {of}")
    tie = ", after a tie" if working.decision.vote_tie else ""
    votes = _votes_won(sheet, prediction)
    return Answer("Prediction", value, f", with {votes}{tie}{who_shares(working)}")


def _averaged_rows(working: Working) -> str:
    rows = len(working.neighbours)
    if not working.has_shared_places:
        return counted(rows, "neighbour")
    if rows == len(working.tied_for_last_place):
        return f"{rows:,} equally near rows"
    return f"the {working.method.k:,} nearest{who_shares(working)}"


def _votes_won(sheet: Sheet, label: str) -> str:
    """`2 of 3 votes`, but `3 1/3 votes out of 5`, since `1/3 of 5` would read as a product."""
    working = sheet.working
    votes = (working.decision.votes or {})[label]
    won = totals_of(working, sheet.detail.digits)[label].marked
    cast = write_vote(sheet, working.votes_cast).marked
    if working.method.weights != UNIFORM:
        return f"a weight of {won} out of {cast}"
    if votes.denominator == 1:
        return f"{won} of {cast} {'vote' if cast == '1' else 'votes'}"
    return f"{won} {'votes' if votes > 1 else 'of a vote'} out of {cast}"


def against_truth(sheet: Sheet) -> list[Block]:
    if sheet.truth is None:
        return []
    truth = outcome(sheet.dataset, sheet.truth, sheet.detail.digits)
    told = (f"The table says that {sheet.query_name} is ", truth, ", so the prediction is ")
    return [Spoiler([Paragraph((*told, verdict_on(sheet), "."))])]


def verdict_on(sheet: Sheet) -> Span:
    """`right`, `wrong`, or for a number `0.4 too high`."""
    prediction, truth = sheet.working.decision.prediction, sheet.truth
    if prediction == truth:
        return Span("right", Tone.RIGHT)
    if isinstance(prediction, Fraction) and isinstance(truth, Fraction):
        way = "high" if prediction > truth else "low"
        return strong(f"{sheet.write(abs(prediction - truth)).marked} too {way}")
    return Span("wrong", Tone.WRONG)


def tally_text(working: Working, digits: int) -> str:
    """`2 Fit, 1 Unfit`. Among three or more classes, those with no votes are left out."""
    totals = totals_of(working, digits)
    return ", ".join(
        count_of(total.marked, label)
        for label, total in totals.items()
        if len(totals) <= 2 or total.text != "0"
    )


def count_of(count: str, label: str) -> str:
    """`2 Fit`, but `2 for class 5`, where two numbers would run together."""
    return f"{count} for class {label}" if label[:1].isdigit() else f"{count} {class_name(label)}"
