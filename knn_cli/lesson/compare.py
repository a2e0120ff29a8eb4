"""What would change the answer: a table for k, a table for the other choices, and a verdict."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from knn_cli.errors import setting
from knn_cli.experiments.comparison import Comparison, Variant
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Block, Cell, Lesson, Paragraph, Step, Table, aside, code, strong
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE, in_words, reading
from knn_cli.lesson.explain.voting import against_truth, tally_text
from knn_cli.lesson.sheet import Sheet, names_of
from knn_cli.words import counted, listed, mention

MOST_NAMED = 6
# Surviving fewer changes than this says little.
FEWEST_FOR_FIRM = 3


def comparison_lesson(comparison: Comparison, sheet: Sheet, notes: Sequence[str]) -> Lesson:
    """`sheet` holds the working that each variant changes in one way."""
    method = sheet.method
    question = (
        "How firm is the prediction of ",
        strong(mention(sheet.target_header[0])),
        " for ",
        strong(sheet.asked),
        f"? Start from k = {method.k:,}, {in_words(method)}, and change one thing at a time.",
    )
    verdict = blocks.Answer("Prediction", sheet.prediction, _firmness(comparison, sheet))
    steps = [
        Step("question", "The question", [Paragraph(question), reading(sheet.dataset, notes)]),
        Step("by-k", "Change k", _by_k(comparison, sheet)),
        Step("variants", f"Change the method, at k = {method.k:,}", _by_method(comparison, sheet)),
        Step("answer", "", [verdict, *against_truth(sheet)]),
    ]
    return Lesson("What would change the answer?", steps)


def _by_k(comparison: Comparison, sheet: Sheet) -> list[Block]:
    variants, notes = comparison.of("k"), []
    rows: list[list[Cell]] = [
        [blocks.Number(str(variant.choice)), _names(variant), *_result(comparison, sheet, variant)]
        for variant in variants
    ]
    results = ["Votes", "Prediction"] if sheet.dataset.classes else ["Prediction"]
    if any(variant.working.decision.vote_tie for variant in variants):
        notes.append(f"{TIED_VOTE_RULE} If that ties too, alphabetical order decides.")
    if any(variant.working.decision.distance_tie for variant in variants):
        notes.append(f"In a distance tie, {TIE_RULES[sheet.method.ties]}.")
    return [Table(["k", "Neighbours", *results], rows), *aside(*notes)]


def _by_method(comparison: Comparison, sheet: Sheet) -> list[Block]:
    classifies, rows, idle = bool(sheet.dataset.classes), [], []
    for variant in comparison.variants:
        if variant.counts and variant.setting != "k":
            option = code(setting(variant.setting, variant.choice))
            names = [] if classifies else [_names(variant)]
            rows.append([option, *names, *_result(comparison, sheet, variant)])
        elif not variant.counts and not comparison.is_base(variant):
            idle.append(variant)
    headers = ["Option", "Votes" if classifies else "Neighbours", "Prediction"]
    content: list[Block] = [Table(headers, rows)] if rows else []
    if idle:
        told = "Some changes can't give a new answer here, so we don't count them"
        content += aside(f"{told}: {_changes(idle, 'and', 20)}.")
    return content or [Paragraph("No other method suits this table.")]


def _result(comparison: Comparison, sheet: Sheet, variant: Variant) -> list[Cell]:
    decision, classifies = variant.working.decision, bool(sheet.dataset.classes)
    marks = {
        "changes": classifies and comparison.changes(variant),
        "vote tie": decision.vote_tie,
        "distance tie": decision.distance_tie,
    }
    outcome = sheet.outcome(decision.prediction)
    said = ", ".join(mark for mark, holds in marks.items() if holds)
    tally = [tally_text(variant.working, sheet.detail.digits)] if classifies else []
    return [*tally, (outcome, blocks.notice(f"  {said}")) if said else outcome]


def _firmness(comparison: Comparison, sheet: Sheet) -> str:
    base, tried = comparison.base, [variant for variant in comparison.variants if variant.counts]
    changed, changes = [*filter(comparison.changes, tried)], counted(len(tried), "change")
    if base.decision.vote_tie:
        return " is shaky: it only wins a tied vote."
    if not tried:
        return ". None of these changes could alter it, so we can't tell how firm it is."
    if changed and not sheet.dataset.classes:
        workings = [base, *(variant.working for variant in tried)]
        values = [cast(Fraction, working.decision.prediction) for working in workings]
        low, high = (sheet.write(end(values)).marked for end in (min, max))
        return f". With the {changes} above, it ranges from {low} to {high}."
    if changed:
        how = "fairly firm" if 4 * len(changed) <= len(tried) else "shaky"
        survived = f"it survives {len(tried) - len(changed)} of {changes}"
        return f" is {how}: {survived}, but not {_changes(changed, 'or', 5)}."
    tied = [variant for variant in tried if variant.working.decision.vote_tie]
    though = f", though the vote is tied with {_changes(tied, 'or', 4)}" if tied else ""
    if len(tried) < FEWEST_FOR_FIRM:
        return f" stays{though}. But only {changes} could alter it, so that proves little."
    return f" is firm: it survives all {changes} that could alter it{though}."


def _changes(variants: Sequence[Variant], last: str, most: int) -> str:
    def named(variant: Variant) -> str:
        method = variant.working.method
        return {
            "k": f"k = {method.k:,}",
            "scale": method.scale.title,
            "metric": method.metric.title,
            "weights": method.weights.title,
        }[variant.setting]

    return listed([*map(named, variants)], last, most)


def _names(variant: Variant) -> str:
    if len(neighbours := variant.working.neighbours) > MOST_NAMED:
        return names_of(neighbours, most=3)
    return ", ".join(neighbour.row.name for neighbour in neighbours)
