"""What would change the answer: a table for k, a table for the other choices, and a verdict."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from knn_cli.core.working import Working
from knn_cli.errors import setting
from knn_cli.experiments.comparison import Comparison, Variant
from knn_cli.lesson.blocks import (
    Answer,
    Block,
    Cell,
    Lesson,
    Number,
    Paragraph,
    Step,
    Table,
    aside,
    code,
    notice,
    strong,
)
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE, in_words, reading
from knn_cli.lesson.explain.voting import against_truth, tally_text
from knn_cli.lesson.sheet import Sheet, names_of
from knn_cli.words import counted, listed, mention

MOST_NAMED = 6
# Surviving fewer changes than this says little.
FEWEST_FOR_FIRM = 3


def comparison_lesson(comparison: Comparison, sheet: Sheet, notes: Sequence[str]) -> Lesson:
    """`sheet` holds the working that each variant changes in one way."""
    method, report = comparison.base.method, _Report(comparison, sheet)
    question = (
        "How firm is the prediction of ",
        strong(mention(sheet.target_header[0])),
        " for ",
        strong(sheet.asked),
        f"? Start from k = {method.k:,}, {in_words(method)}, and change one thing at a time.",
    )
    steps = [
        Step("question", "The question", [Paragraph(question), reading(sheet.dataset, notes)]),
        Step("by-k", "Change k", [report.by_k(), *report.tie_notes()]),
        Step("variants", f"Change the method, at k = {method.k:,}", report.by_method()),
        Step("answer", "", [report.verdict(), *against_truth(sheet)]),
    ]
    return Lesson("What would change the answer?", steps)


class _Report:
    def __init__(self, comparison: Comparison, sheet: Sheet) -> None:
        self.comparison, self.sheet = comparison, sheet
        self.classifies = bool(sheet.dataset.classes)
        self.counted = [variant for variant in comparison.variants if variant.counts]

    def by_k(self) -> Table:
        rows = [
            [Number(str(variant.choice)), _names(variant.working), *self._result(variant)]
            for variant in self.comparison.of("k")
        ]
        results = ["Votes", "Prediction"] if self.classifies else ["Prediction"]
        return Table(["k", "Neighbours", *results], rows)

    def by_method(self) -> list[Block]:
        blocks: list[Block] = []
        if rows := [self._line(variant) for variant in self.counted if variant.setting != "k"]:
            evidence = "Votes" if self.classifies else "Neighbours"
            blocks.append(Table(["Option", evidence, "Prediction"], rows))
        variants, is_base = self.comparison.variants, self.comparison.is_base
        if idle := [variant for variant in variants if not variant.counts and not is_base(variant)]:
            told = "Some changes can't give a new answer here, so we don't count them"
            blocks += aside(f"{told}: {_changes(idle, 'and', 20)}.")
        return blocks or [Paragraph("No other method suits this table.")]

    def _line(self, variant: Variant) -> list[Cell]:
        names = [] if self.classifies else [_names(variant.working)]
        return [code(setting(variant.setting, variant.choice)), *names, *self._result(variant)]

    def _result(self, variant: Variant) -> list[Cell]:
        working = variant.working
        marks = {
            "changes": self.classifies and self.comparison.changes(variant),
            "vote tie": working.decision.vote_tie,
            "distance tie": working.decision.distance_tie,
        }
        outcome = self.sheet.outcome(working.decision.prediction)
        said = ", ".join(mark for mark, holds in marks.items() if holds)
        tally = [tally_text(working, self.sheet.detail.digits)] if self.classifies else []
        return [*tally, (outcome, notice(f"  {said}")) if said else outcome]

    def tie_notes(self) -> list[Paragraph]:
        decisions = [variant.working.decision for variant in self.comparison.of("k")]
        notes = []
        if any(decision.vote_tie for decision in decisions):
            notes.append(f"{TIED_VOTE_RULE} If that ties too, alphabetical order decides.")
        if any(decision.distance_tie for decision in decisions):
            notes.append(f"In a distance tie, {TIE_RULES[self.comparison.base.method.ties]}.")
        return aside(*notes)

    def verdict(self) -> Answer:
        return Answer("Prediction", self.sheet.prediction, self._firmness())

    def _firmness(self) -> str:
        base, tried = self.comparison.base, self.counted
        changed = [variant for variant in tried if self.comparison.changes(variant)]
        changes = counted(len(tried), "change")
        if base.decision.vote_tie:
            return " is shaky: it only wins a tied vote."
        if not tried:
            return ". None of these changes could alter it, so we can't tell how firm it is."
        if changed and not self.classifies:
            workings = [base, *(variant.working for variant in tried)]
            values = [cast(Fraction, working.decision.prediction) for working in workings]
            low, high = (self.sheet.write(end(values)).marked for end in (min, max))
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


def _names(working: Working) -> str:
    if len(working.neighbours) > MOST_NAMED:
        return names_of(working.neighbours, most=3)
    return ", ".join(neighbour.row.name for neighbour in working.neighbours)
