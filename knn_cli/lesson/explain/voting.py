"""The last steps: sort the rows, choose the neighbours, and take their vote or their mean."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from operator import mul, truediv

from knn_cli.columns import NumberColumn
from knn_cli.core.choosing import Neighbour
from knn_cli.core.method import Ties
from knn_cli.core.ranking import Ranked
from knn_cli.core.working import Working
from knn_cli.errors import setting
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Block, Cell, Paragraph, Span, Spoiler, Step, Table, aside
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE
from knn_cli.lesson.figure import class_name
from knn_cli.lesson.neighbourhood import neighbourhood
from knn_cli.lesson.sheet import Sheet, like_target, names_of, who_shares
from knn_cli.maths.exact import settle
from knn_cli.maths.expression import DISTANCE, DOTS, UNITY, Number, Numeral, Over, Word, plus, times
from knn_cli.maths.numerals import as_share, write_apart, write_finely, write_operands
from knn_cli.metrics.metric import Measurement
from knn_cli.weightings import UNIFORM, VANISHED
from knn_cli.words import counted, listed, mention

# Beyond this, a shared vote is easier to read as a decimal than as a fraction.
FINEST_SHARE = 100

NEXT_TO_NOTHING = Numeral("0", exact=False)
MOST_CLASSES_LISTED = 30
MOST_VOTERS_NAMED = 8


def ranking_step(sheet: Sheet) -> Step:
    voters = {neighbour.row.index for neighbour in sheet.working.neighbours}
    rows: list[list[Cell]] = []
    for ranked in sheet.nearest:
        name = blocks.strong(ranked.row.name) if ranked.row.index in voters else ranked.row.name
        rows.append([Number(str(ranked.rank)), name, *_distance_and_target(sheet, ranked)])
    headers = ["Rank", sheet.dataset.name_header, "Distance", *sheet.target_header]
    content: list[Block] = [Table(headers, rows, rule_after=len(voters))]
    if any(near.rank == far.rank for near, far in pairwise(sheet.nearest)):
        content += aside("Rows at exactly the same distance share a rank.")
    return Step("ranking", "Sort, nearest first", content)


def _distance_and_target(sheet: Sheet, ranked: Ranked) -> list[Cell]:
    return [sheet.distance(ranked).cell(), *sheet.target_cell(ranked.row)]


def neighbours_step(sheet: Sheet) -> Step:
    k = sheet.method.k
    content = [*chosen(sheet), *ties_among(sheet), *neighbourhood(sheet)]
    return Step("neighbours", "The nearest row" if k == 1 else f"The {k:,} nearest", content)


def chosen(sheet: Sheet) -> list[Block]:
    """The table of neighbours, with each one's share if a tie divides the last places."""
    is_shared, rows = sheet.working.has_shared_places, []
    for neighbour in sheet.neighbours:
        share = [Number(str(neighbour.share))] if is_shared else []
        rows.append([neighbour.row.name, *_distance_and_target(sheet, neighbour), *share])
    headers = ["Neighbour", "Distance", *sheet.target_header, *(["Share"] if is_shared else [])]
    return [Table(headers, rows), *more_neighbours(sheet)]


def more_neighbours(sheet: Sheet) -> list[Paragraph]:
    """The note under a table of neighbours that was cut short."""
    more = len(sheet.working.neighbours) - len(sheet.neighbours)
    return aside(f"... and {more:,} more.") if more else []


def ties_among(sheet: Sheet) -> list[Block]:
    """Why the voters are not simply the first k rows, if they aren't."""
    working, k, rule = sheet.working, sheet.method.k, sheet.method.ties
    if not (tied := working.tied_for_last_place):
        return _without_a_vote(sheet)
    settled = TIE_RULES[rule]
    if rule is Ties.SHARE:
        settled += f", so each counts as {working.neighbours[-1].share}"
    told = (
        blocks.notice("Distance tie: "),
        f"{names_of(tied)} are equally far away ({sheet.distance(tied[0]).marked}), but "
        f"k = {k:,} leaves room for only {k - tied[0].rank + 1:,} of them. Here {settled}.",
    )
    others = blocks.Items([_under_rule(sheet, other) for other in Ties if other is not rule])
    return [*_without_a_vote(sheet), Paragraph(told), Spoiler([others])]


def _without_a_vote(sheet: Sheet) -> list[Block]:
    working, weighting = sheet.working, sheet.working.weighting
    if weighting.written(DISTANCE) is None:
        return [Paragraph(weighting.recipe)] if weighting.recipe else []
    last, k = working.neighbours[-1].rank, sheet.method.k
    silent = [ranked.row.name for ranked in working.ranking if last < ranked.rank <= k]
    return [Paragraph(f"A weight of 0 means no vote for {listed(silent)}.")] if silent else []


def _under_rule(sheet: Sheet, rule: Ties) -> blocks.Text:
    """What another tie rule would have answered."""
    other = sheet.working.revote(replace(sheet.method, ties=rule))
    prediction = other.decision.prediction
    result = names_of(other.neighbours) if prediction is None else sheet.outcome(prediction)
    end = " (after a tied vote)." if other.decision.vote_tie else "."
    return "With ", blocks.code(setting("ties", rule)), f", {TIE_RULES[rule]}: ", result, end


def deciding_step(sheet: Sheet) -> Step:
    target, weights = sheet.dataset.target, weights_table(sheet)
    if not isinstance(target, NumberColumn):
        return Step("vote", "Vote", [*weights, *tally_table(sheet), *_tied_vote(sheet)])
    intro = f"{mention(target.name)} is a number, so we take the neighbours' mean, not a vote."
    if sheet.working.has_shared_places:
        intro += " Each tied row's value is multiplied by its share."
    title = "Weighted average" if sheet.is_weighted else "Average"
    return Step("vote", title, [Paragraph(intro), *weights, Spoiler([mean_formula(sheet)])])


def _tied_vote(sheet: Sheet) -> list[Block]:
    working, decision, k = sheet.working, sheet.working.decision, sheet.method.k
    if not decision.vote_tie:
        return []
    total = totals_of(working, sheet.detail.digits)[decision.leaders[0]].marked
    tie = f"{listed([*map(class_name, decision.leaders)])} have {total} each. {TIED_VOTE_RULE}"
    members = working.nearest_leaders
    distance = sheet.distance(members[0]).marked
    if len({member.row.target for member in members}) == 1:
        why = f"The nearest is {members[0].row.name}, at {distance}, so the tied vote goes to "
    else:
        why = (
            f"{names_of(members)} are equally near ({distance}), "
            "so the data can't decide the tied vote. We take the first in alphabetical order: "
        )
    settled: list[str | Span] = [why, sheet.prediction, "."]
    # Said only if it is true here: with three classes, or tied rows, an odd k can tie too.
    if k % 2 == 0 and not working.revote(replace(working.method, k=k - 1)).decision.vote_tie:
        settled.append(f" An odd k, such as {k - 1}, would avoid this tie.")
    return [Paragraph((blocks.notice("Vote tie: "), tie)), Spoiler([Paragraph(tuple(settled))])]


def weights_table(sheet: Sheet) -> list[Block]:
    """Each neighbour's weight, worked out from its distance. Equal votes need no table."""
    weighting, shared = sheet.working.weighting, sheet.working.has_shared_places
    if weighting.written(DISTANCE) is None:
        return []

    def cells(neighbour: Neighbour) -> list[Cell]:
        weight = _write_vote(sheet, neighbour.weight)
        (distance,) = write_operands(
            [neighbour.measurement.distance_to_the(weighting.power)],
            lambda rounded: weighting.weight(Measurement(rounded, (), Fraction(weighting.power))),
            sheet.detail.digits,
        )
        working = weight.cell(weighting.written(distance))
        row = [neighbour.row.name, *sheet.target_cell(neighbour.row), working]
        if shared:
            product = times(weight, Numeral(str(neighbour.share)))
            row.append(_write_vote(sheet, neighbour.vote).cell(product))
        return row

    weights = ["Weight", "Times its share"] if shared else ["Weight"]
    table = Table(["Neighbour", *sheet.target_header, *weights], [*map(cells, sheet.neighbours)])
    return [Paragraph(weighting.recipe), table, *more_neighbours(sheet)]


def _write_vote(sheet: Sheet, vote: Fraction) -> Numeral:
    if not sheet.is_weighted and vote.denominator <= FINEST_SHARE:
        return Numeral(as_share(vote))
    return NEXT_TO_NOTHING if 0 < vote < VANISHED else write_finely(vote, sheet.detail.digits)


def tally_table(sheet: Sheet, *, naming_voters: bool = True) -> list[Block]:
    working = sheet.working
    votes = working.decision.votes or {}
    totals, cast = totals_of(working, sheet.detail.digits), working.votes_cast
    labels = [label for label in votes if votes[label] or len(votes) <= MOST_CLASSES_LISTED]

    def cells(label: str) -> list[Cell]:
        voters = [neighbour for neighbour in working.neighbours if neighbour.row.target == label]
        span = sheet.outcome(label)
        bar = blocks.Bar(float(votes[label] / cast), span.class_index)
        who = [_voters(sheet, voters)] if naming_voters else []
        return [span, *who, bar, totals[label].cell()]

    headers = ["Who voted", "", "Votes"] if naming_voters else ["", "Votes"]
    content: list[Block] = [Table([*sheet.target_header, *headers], [*map(cells, labels)])]
    if silent := len(votes) - len(labels):
        content += aside(f"No votes for {counted(silent, 'other class', 'other classes')}.")
    return content


def _voters(sheet: Sheet, voters: Sequence[Neighbour]) -> blocks.Text:
    def named(voter: Neighbour) -> str:
        vote = _write_vote(sheet, voter.vote)
        amount = vote.marked if vote == NEXT_TO_NOTHING else vote.text
        return voter.row.name if voter.vote == 1 else f"{voter.row.name} ({amount})"

    if len(voters) > MOST_VOTERS_NAMED:
        first = ", ".join(map(named, voters[:3]))
        return f"{first} and {len(voters) - 3:,} more"
    return ", ".join(map(named, voters)) or blocks.quiet("nobody")


def mean_formula(sheet: Sheet) -> blocks.Formula:
    working, shown, digits = sheet.working, sheet.neighbours, sheet.detail.digits
    weighted_sum = like_target(sheet.dataset, working.weighted_sum)
    total, votes_cast = write_operands([weighted_sum, working.votes_cast], truediv, digits)
    weights = _weights_in_mean(sheet)
    values = (sheet.target_value(neighbour.row) for neighbour in shown)
    terms = [
        value if weight == UNITY else times(weight, value)
        for weight, value in zip(weights, values, strict=True)
    ]
    more = [DOTS] if len(shown) < len(working.neighbours) else []
    divisor = plus([*weights, *more]) if sheet.is_weighted else votes_cast
    result = write_finely(like_target(sheet.dataset, weighted_sum / working.votes_cast), digits)
    steps = Over(plus([*terms, *more]), divisor), Over(total, votes_cast), result
    return blocks.Formula(Word("mean"), list(dict.fromkeys(steps)))


def _weights_in_mean(sheet: Sheet) -> list[Numeral]:
    """With the digits that it takes to work out the mean by hand."""
    votes = [neighbour.vote for neighbour in sheet.neighbours]
    if not sheet.is_weighted:
        return [Numeral(as_share(vote)) for vote in votes]
    targets = [Fraction(neighbour.row.target or 0) for neighbour in sheet.neighbours]

    def mean(*weights: Fraction) -> Fraction:
        return Fraction(sum(map(mul, weights, targets)), sum(weights))

    written = zip(votes, write_operands(votes, mean, sheet.detail.digits), strict=True)
    return [NEXT_TO_NOTHING if vote < VANISHED else weight for vote, weight in written]


def answer_step(sheet: Sheet) -> Step:
    return Step("answer", "", [answer_line(sheet), *against_truth(sheet)])


def answer_line(sheet: Sheet) -> Answer:
    working, prediction = sheet.working, sheet.working.decision.prediction
    if prediction is None:
        return Answer("Nearest", blocks.strong(names_of(working.neighbours)), who_shares(working))
    if isinstance(prediction, Fraction):
        mean = "weighted mean" if sheet.is_weighted else "mean"
        rows = working.method.k if working.has_shared_places else len(working.neighbours)
        how = f"the {mean} {mention(sheet.target_header[0])} of {counted(rows, 'neighbour')}"
    else:
        tie = ", after a tie" if working.decision.vote_tie else ""
        how = f"with {_votes_won(sheet, prediction)}{tie}"
    return Answer("Prediction", sheet.prediction, f", {how}{who_shares(working)}")


def _votes_won(sheet: Sheet, label: str) -> str:
    """`2 of 3 votes`, but `3 1/3 votes out of 5`, since `1/3 of 5` would read as a product."""
    working = sheet.working
    votes = (working.decision.votes or {})[label]
    won = totals_of(working, sheet.detail.digits)[label].marked
    cast = _write_vote(sheet, working.votes_cast).marked
    if sheet.is_weighted:
        return f"a weight of {won} out of {cast}"
    if votes.denominator == 1:
        return f"{won} of {cast} {'vote' if cast == '1' else 'votes'}"
    return f"{won} {'votes' if votes > 1 else 'of a vote'} out of {cast}"


def against_truth(sheet: Sheet) -> list[Block]:
    """For a hidden row of the table: what it really is, and whether the prediction was right."""
    if sheet.truth is None:
        return []
    truth = sheet.outcome(sheet.truth)
    told = (f"{sheet.query_name} is actually ", truth, ", so the prediction is ")
    return [Spoiler([Paragraph((*told, verdict_on(sheet), "."))])]


def verdict_on(sheet: Sheet) -> Span:
    """`right`, `wrong`, or for a number `0.4 too high`."""
    prediction, truth = sheet.working.decision.prediction, sheet.truth
    if prediction == truth:
        return blocks.right("right")
    if isinstance(prediction, Fraction) and isinstance(truth, Fraction):
        way = "high" if prediction > truth else "low"
        error = like_target(sheet.dataset, abs(prediction - truth))
        return blocks.strong(f"{sheet.write(error).marked} too {way}")
    return blocks.wrong("wrong")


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
    written = {label: numerals[total] for label, total in readable.items()}
    return dict.fromkeys(votes, NEXT_TO_NOTHING) | written


def tally_text(working: Working, digits: int) -> str:
    """`2 Fit, 1 Unfit`. Among three or more classes, those with no votes are left out."""
    totals = totals_of(working, digits)
    shown = [label for label, total in totals.items() if len(totals) <= 2 or total.text != "0"]
    return ", ".join(count_of(totals[label].marked, label) for label in shown)


def count_of(count: str, label: str) -> str:
    """`2 Fit`, but `2 for class 5`, where two numbers would run together."""
    return f"{count} for class {label}" if label[:1].isdigit() else f"{count} {class_name(label)}"
