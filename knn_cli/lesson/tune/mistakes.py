"""The rows that the best k gets most wrong, on a table too large to work by hand."""

from knn_cli.errors import setting
from knn_cli.experiments.evaluation import Evaluation
from knn_cli.lesson.blocks import Block, Cell, Formula, Paragraph, Table, quiet
from knn_cli.lesson.sheet import Detail, outcome
from knn_cli.lesson.tune.scores import write_score
from knn_cli.maths.expression import Expression, Numeral, Over, Run, Symbol, Word, squared
from knn_cli.maths.numerals import write_float
from knn_cli.words import counted, listed

MOST_MISTAKES = 5


def mistakes_in_a_line(evaluation: Evaluation) -> list[Block]:
    names = [*map(evaluation.trial.tested.name, evaluation.mistakes(MOST_MISTAKES))]
    if more := evaluation.best.wrong - len(names):
        names.append(f"{more:,} more ({setting('rows', 'all')} shows them)")
    return [Paragraph(f"Wrong: {listed(names)}.")] if names else []


def mistakes(evaluation: Evaluation, detail: Detail) -> list[Block]:
    tested, best = evaluation.trial.tested, evaluation.best
    wrong = evaluation.mistakes(detail.rows or MOST_MISTAKES)
    if not wrong:
        return [Paragraph("None: every row is predicted exactly.")]

    def cell(value: float) -> Cell:
        if evaluation.labels:
            return outcome(evaluation.trial.known, evaluation.labels[int(value)], detail.digits)
        return write_float(value, detail.digits).cell()

    truths, guesses = evaluation.key.truths, evaluation.predictions
    rows = [[tested.name(index), cell(truths[index]), cell(guesses[index])] for index in wrong]
    blocks: list[Block] = [Table([tested.name_header, "Truth", "Prediction"], rows)]
    if not evaluation.labels:
        count, total = Numeral(str(best.rows)), write_score(best.error * best.rows, detail.digits)
        rule = Over(Run((Symbol("Σ"), squared(Word("error")))), Word("rows"))
        steps: list[Expression] = [rule, Over(total, count), write_score(best.error, detail.digits)]
        blocks.append(Formula(Word("MSE"), steps))
    elif more := best.wrong - len(wrong):
        blocks.append(Paragraph(quiet(f"... and {counted(more, 'more row')}.")))
    return blocks
