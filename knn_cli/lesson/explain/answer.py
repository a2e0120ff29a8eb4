"""The last line: the prediction, and what it rests on."""

from fractions import Fraction

from knn_cli.lesson.blocks import Answer, Block, Paragraph, Span, Spoiler, Step, Tone, strong
from knn_cli.lesson.explain.voting import totals_of
from knn_cli.lesson.explain.weighing import write_vote
from knn_cli.lesson.sheet import Sheet, names_of, outcome
from knn_cli.weightings import UNIFORM
from knn_cli.words import counted


def answer_step(sheet: Sheet) -> Step:
    return Step("answer", "", [answer_line(sheet), *against_truth(sheet)])


def answer_line(sheet: Sheet) -> Answer:
    working, prediction = sheet.working, sheet.working.decision.prediction
    if prediction is None:
        names = names_of(working.neighbours)
        return Answer("Nearest", strong(names))
    value = outcome(sheet.dataset, prediction, sheet.detail.digits)
    uniform = working.method.weights == UNIFORM
    if isinstance(prediction, Fraction):
        mean = "mean" if uniform else "weighted mean"
        of = counted(len(working.neighbours), "neighbour")
        return Answer("Prediction", value, f", the {mean} {sheet.target_header[0]} of {of}")
    won = totals_of(working, sheet.detail.digits)[prediction].marked
    cast = write_vote(sheet, working.votes_cast).marked
    noun = "vote" if cast == "1" else "votes"
    votes = f"{won} of {cast} {noun}" if uniform else f"a weight of {won} out of {cast}"
    tie = ", after a tie" if working.decision.vote_tie else ""
    return Answer("Prediction", value, f", with {votes}{tie}")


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
