"""What would change the answer: a table for k, a table for the other choices, and a verdict."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from knn_cli.columns import Value
from knn_cli.core.working import Working
from knn_cli.experiments.comparison import Comparison, Variant
from knn_cli.lesson.blocks import (
    Answer,
    Cell,
    Lesson,
    Number,
    Paragraph,
    Span,
    Step,
    Table,
    Text,
    code,
    joined,
    notice,
    quiet,
    strong,
)
from knn_cli.lesson.choices import TIED_VOTE_RULE, in_words
from knn_cli.lesson.explain.asking import reading
from knn_cli.lesson.explain.voting import totals_of
from knn_cli.lesson.sheet import Sheet, outcome, point_text
from knn_cli.metrics.metric import Metric
from knn_cli.words import listed

MOST_NAMED = 6


def comparison_lesson(comparison: Comparison, sheet: Sheet, notes: Sequence[str]) -> Lesson:
    """`sheet` is for the comparison's base."""
    method, writer = comparison.base.method, _Writer(comparison, sheet)
    question = (
        "How firm is the prediction of ",
        strong(sheet.target_header[0]),
        " for ",
        strong(f"Q = {point_text(sheet.query_cells)}"),
        f"? Start from k = {method.k:,}, {in_words(method)}, and change one thing at a time.",
    )
    return Lesson(
        "What would change the answer?",
        [
            Step("question", "The question", [Paragraph(question), reading(sheet.dataset, notes)]),
            Step("by-k", "Change k", [writer.by_k(), *writer.tie_notes()]),
            Step("variants", f"Change the method, at k = {method.k:,}", [writer.variants()]),
            Step("answer", "", [writer.verdict()]),
        ],
    )


class _Writer:
    def __init__(self, comparison: Comparison, sheet: Sheet) -> None:
        self.comparison, self.sheet = comparison, sheet
        self.classifies = bool(sheet.dataset.classes)

    def by_k(self) -> Table:
        rows = [
            [Number(str(one.method.k)), _names(one), *self._result(one)]
            for one in self.comparison.by_k
        ]
        return Table(["k", "Neighbours", *["Tally"] * self.classifies, "Prediction"], rows)

    def variants(self) -> Table:
        rows = [
            [self._option(variant), *self._variant(variant)] for variant in self.comparison.variants
        ]
        return Table(["Option", "Tally" if self.classifies else "Neighbours", "Prediction"], rows)

    def _option(self, variant: Variant) -> Text:
        option = f"--{variant.setting} {variant.choice}"
        is_base = getattr(self.comparison.base.method, variant.setting) == variant.choice
        return (option, quiet(" (as above)")) if is_base else option

    def _variant(self, variant: Variant) -> list[Cell]:
        if variant.working is None:
            choice = variant.choice
            why = isinstance(choice, Metric) and choice.misfit(self.sheet.dataset)
            return [quiet(why or "not for this table"), quiet("-")]
        return [*[_names(variant.working)] * (not self.classifies), *self._result(variant.working)]

    def _result(self, working: Working) -> list[Cell]:
        decision = working.decision
        marks = ["vote tie"] * decision.vote_tie + ["distance tie"] * decision.distance_tie
        marks = ["changes"] * (self.classifies and self.comparison.changes(working)) + marks
        prediction = (self._outcome(working), *[notice(f"  {', '.join(marks)}")] * bool(marks))
        return [self._tally(working), prediction] if self.classifies else [prediction]

    def _outcome(self, working: Working) -> Span:
        prediction = cast(Value, working.decision.prediction)
        return outcome(self.sheet.dataset, prediction, self.sheet.detail.digits)

    def _tally(self, working: Working) -> Text:
        totals = totals_of(working, self.sheet.detail.digits)
        few = len(totals) <= 2
        return joined(
            f"{total.marked} {label}" for label, total in totals.items() if few or total.text != "0"
        )

    def tie_notes(self) -> list[Paragraph]:
        decisions = [working.decision for working in self.comparison.by_k]
        notes: list[str | Span] = []
        if any(decision.vote_tie for decision in decisions):
            notes += [quiet(f"{TIED_VOTE_RULE} If that ties too, the first by name wins. ")]
        if any(decision.distance_tie for decision in decisions):
            rule = code(f"--ties {self.comparison.base.method.ties}")
            notes += [quiet("Rows that tie for the last place are settled by "), rule, quiet(".")]
        return [Paragraph(tuple(notes))] if notes else []

    def verdict(self) -> Answer:
        comparison = self.comparison
        others, base = comparison.others, self._outcome(comparison.base)
        changed = [one for one in others if comparison.changes(one)]
        if comparison.base.decision.vote_tie:
            return Answer("Prediction", base, " is shaky: it only wins a tied vote.")
        if not changed:
            tied = [one for one in others if one.decision.vote_tie]
            ties = listed([self._difference(one) for one in tied], "or", 4)
            though = f", though the vote is tied with {ties}" if tied else ""
            firm = f" is firm: none of the {len(others)} changes alters it{though}."
            return Answer("Prediction", base, firm)
        if not self.classifies:
            values = [cast(Fraction, one.decision.prediction) for one in [comparison.base, *others]]
            low, high = (self.sheet.write(end(values)).marked for end in (min, max))
            return Answer(
                "Prediction",
                base,
                f", but the {len(others)} changes move it between {low} and {high}.",
            )
        how = "is fairly firm" if 4 * len(changed) <= len(others) else "is shaky"
        causes = listed([self._difference(one) for one in changed], "or", 5)
        return Answer(
            "Prediction",
            base,
            f" {how}: it survives {len(others) - len(changed)} of {len(others)} changes, "
            f"but not {causes}.",
        )

    def _difference(self, working: Working) -> str:
        method, base = working.method, self.comparison.base.method
        if method.scale != base.scale:
            return method.scale.title
        if method.metric != base.metric:
            return method.metric.title
        return method.weights.title if method.weights != base.weights else f"k = {method.k:,}"


def _names(working: Working) -> str:
    names = [neighbour.row.name for neighbour in working.neighbours]
    if len(names) <= MOST_NAMED:
        return ", ".join(names)
    return listed(names, most=3)
