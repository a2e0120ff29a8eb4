"""The last line: the prediction, and what it rests on."""

from fractions import Fraction

from knn_cli.core.method import Weights
from knn_cli.lesson.blocks import (
    Answer,
    Step,
    strong,
)
from knn_cli.lesson.explain.voting import totals_of
from knn_cli.lesson.explain.weighing import write_vote
from knn_cli.lesson.sheet import Sheet, outcome
from knn_cli.words import counted, listed


def answer_step(sheet: Sheet) -> Step:
    return Step("answer", "", [_answer(sheet)])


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
    cast = write_vote(sheet, working.votes_cast).marked
    votes = (
        f"{won} of {cast} vote{'s' * (cast != '1')}"
        if uniform
        else f"a weight of {won} out of {cast}"
    )
    return Answer(
        "Prediction", value, f", with {votes}{', after a tie' * working.decision.vote_tie}"
    )
