"""The step that decides: the tally, and what settles a tied vote."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from knn_cli.columns import NumberColumn
from knn_cli.core.choosing import Neighbour
from knn_cli.core.working import Working
from knn_cli.lesson.blocks import (
    Bar,
    Block,
    Cell,
    Paragraph,
    Span,
    Spoiler,
    Step,
    Table,
    Text,
    notice,
    quiet,
)
from knn_cli.lesson.choices import TIED_VOTE_RULE
from knn_cli.lesson.explain.averaging import mean_step
from knn_cli.lesson.explain.weighing import FINEST_SHARE, NEXT_TO_NOTHING, weights_table, write_vote
from knn_cli.lesson.pictures.class_looks import class_name
from knn_cli.lesson.sheet import Sheet, class_span
from knn_cli.maths.exact import settle
from knn_cli.maths.expression import Numeral
from knn_cli.maths.numerals import as_share, write_apart, write_finely
from knn_cli.weightings import UNIFORM, VANISHED
from knn_cli.words import counted, listed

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
