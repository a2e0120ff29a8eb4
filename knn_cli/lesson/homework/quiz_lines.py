"""What a quiz says: its questions, hints and solutions, and the score."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from knn_cli.lesson.blocks import Answer, Block, Paragraph, Span, Step, Tone, quiet, strong
from knn_cli.lesson.explain.distances import worked
from knn_cli.lesson.explain.steps import excerpt
from knn_cli.lesson.homework.checked import CONVENTIONS, hint
from knn_cli.lesson.sheet import Sheet
from knn_cli.practice.marking import Marks


@dataclass(frozen=True)
class Question:
    """`step` is "distances" (to one `row`), "neighbours" or "answer"."""

    step: str
    prompt: str
    solution: Callable[[], Sequence[Block]]
    advice: str = ""
    row: int = 0


def rules(stamp: str) -> Block:
    how = "Two decimal places are enough. Enter alone shows the answer, and q stops."
    return Paragraph(quiet(f"{stamp} {how}"))


def questions(sheet: Sheet, *, with_distances: bool) -> Iterator[Question]:
    for ranked in sheet.in_file_order if with_distances else ():
        solution = partial(worked, sheet, ranked)
        yield Question(
            "distances", f"Distance to {ranked.row.name}", solution, row=ranked.row.index
        )
    k = sheet.working.method.k
    yield Question(
        "neighbours",
        "The nearest row" if k == 1 else f"The {k} nearest rows",
        partial(excerpt, sheet, "ranking"),
        f"Sort the distances, smallest first, and name the first {k}.",
    )
    yield Question(
        "answer", "Prediction", partial(excerpt, sheet, "vote", "answer"), _advice(sheet)
    )


def _advice(sheet: Sheet) -> str:
    if not sheet.dataset.classes:
        return f"Average {sheet.target_header[0]} over the neighbours only."
    if sheet.working.decision.vote_tie:
        return "The vote is tied. Which class has the nearest member?"
    return "Count only the neighbours' votes."


def praise(marks: Marks) -> Block:
    accepted = (f" {CONVENTIONS[convention]}" for convention in marks.conventions)
    return Paragraph((Span("Right.", Tone.RIGHT), *accepted))


def correction(question: Question, marks: Marks, *, has_another_try: bool) -> Block:
    slips = [*(mark.slip for mark in marks.distances), marks.answer and marks.answer.slip]
    advice = next((hint(slip) for slip in slips if slip), question.advice)
    return Paragraph((Span("Not quite.", Tone.WRONG), f" {advice} Try again." * has_another_try))


def score(tries: Sequence[int | None]) -> Step:
    """`tries` has, for each question, the try on which it was answered, or None."""
    helped = f", and {tries.count(2)} more after a hint" * (2 in tries)
    value = strong(f"{tries.count(1)} of {len(tries)}")
    return Step("score", "", [Answer("Score", value, f" right first time{helped}.")])
