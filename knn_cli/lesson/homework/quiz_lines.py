"""What a quiz says: its prompts, hints and solutions, and the score."""

from collections.abc import Iterator, Sequence

from knn_cli.frozen import frozen
from knn_cli.lesson.blocks import Answer, Block, Paragraph, Span, Step, Tone, quiet, strong
from knn_cli.lesson.explain.distances import worked
from knn_cli.lesson.explain.neighbours import ranking_step
from knn_cli.lesson.explain.scaled_values import scaling_step
from knn_cli.lesson.explain.voting import answer_step, deciding_step
from knn_cli.lesson.homework.checked import CONVENTIONS, hint
from knn_cli.lesson.homework.worksheet import RULES, each_left_out
from knn_cli.lesson.sheet import Detail, Sheet
from knn_cli.practice.attempt import Stage
from knn_cli.practice.conventions import Convention
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.slips import Slip


@frozen
class Prompt:
    """One question. Distances are asked for one `row` at a time."""

    stage: Stage
    text: str
    solution: Sequence[Block]
    advice: str
    row: int = 0


def rules(stamp: str) -> Block:
    keys = "Type ? for a hint. Press Enter to see the answer, or type q to stop."
    return Paragraph(quiet(f"{stamp} {RULES} {keys}"))


def distances_given(sheet: Sheet) -> list[Block]:
    """For a student who has shown that they can work them out."""
    each = (f"{ranked.row.name}: {sheet.distance(ranked).text}" for ranked in sheet.in_file_order)
    scaling = scaling_step(sheet).blocks if sheet.is_scaled else []
    told = Paragraph("You have had the distances right twice, so here they are.")
    return [*scaling, told, Paragraph(strong(", ".join(each)))]


def prompts(sheet: Sheet, stages: Sequence[Stage]) -> Iterator[Prompt]:
    if Stage.DISTANCES in stages:
        for ranked in sheet.in_file_order:
            text, solution = f"Distance to {ranked.row.name}", worked(sheet, ranked)
            advice = f"{'Scale the values first. ' * sheet.is_scaled}{sheet.method.metric.recipe}"
            yield Prompt(Stage.DISTANCES, text, solution, advice, ranked.row.index)
    k = sheet.method.k
    text = "The nearest row" if k == 1 else f"The {k} nearest rows"
    advice = f"Sort the distances, smallest first, and name the first {k}."
    if len(sheet.working.neighbours) > k:
        advice = "Some rows are equally far away. Name every row that gets a vote."
    yield Prompt(Stage.NEIGHBOURS, text, ranking_step(sheet).blocks, advice)
    vote = [*deciding_step(sheet).blocks, *answer_step(sheet).blocks]
    yield Prompt(Stage.ANSWER, "Prediction", vote, _advice(sheet))


def score_prompt(exercise: Exercise, detail: Detail) -> Prompt:
    advice = "Compare each prediction with that row's own class."
    return Prompt(Stage.SCORE, "How many were right", each_left_out(exercise, detail), advice)


def _advice(sheet: Sheet) -> str:
    if sheet.working.decision.vote_tie:
        return "The vote is tied. Which of the tied classes has the nearest neighbour?"
    if sheet.is_weighted:
        return "Work out each neighbour's weight first."
    if sheet.working.has_shared_places:
        return "Some neighbours are equally far away, so each gets only part of a vote."
    if not sheet.dataset.classes:
        return f"Find the mean {sheet.target_header[0]} of the neighbours only."
    return "Count only the neighbours' votes."


def praise(conventions: Sequence[Convention]) -> Block:
    accepted = (f" {CONVENTIONS[convention]}" for convention in conventions)
    return Paragraph((Span("Right.", Tone.RIGHT), *accepted))


def correction(prompt: Prompt, slip: Slip | None, *, has_another_try: bool) -> Block:
    advice = f" {hint(slip) if slip else prompt.advice} Try again." if has_another_try else ""
    return Paragraph((Span("Not quite.", Tone.WRONG), advice))


def score(tries: Sequence[int | None]) -> Step:
    """`tries` has, for each question, the try on which it was answered, or None."""
    helped = f", and {tries.count(2)} more after a hint" if 2 in tries else ""
    value = strong(f"{tries.count(1)} of {len(tries)}")
    return Step("score", "", [Answer("Score", value, f" right first time{helped}.")])
