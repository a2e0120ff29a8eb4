"""Exercises as a student meets them: on paper, in their key, and in the quiz."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from knn_cli.core.dataset import Row, target_of
from knn_cli.core.method import Method, Ties
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Answer, Blanks, Block, Cell, Paragraph, Step, Table, aside, strong
from knn_cli.lesson.checked import CONVENTIONS, hint
from knn_cli.lesson.explain.distances import distances_step, introduction, worked
from knn_cli.lesson.explain.question import TIE_RULES, TIED_VOTE_RULE, in_words, words_as_numbers
from knn_cli.lesson.explain.scaling import scaling_step
from knn_cli.lesson.explain.voting import answer_step, deciding_step, ranking_step
from knn_cli.lesson.sheet import Detail, Sheet, outcome, who_shares
from knn_cli.practice.answer_table import headings_of
from knn_cli.practice.attempt import USUAL_PLACES, Convention, Stage
from knn_cli.practice.exercises import Exercise, Theme, Version
from knn_cli.practice.slips import Slip
from knn_cli.scales import MINMAX
from knn_cli.weightings import UNIFORM

TITLES = {
    Theme.CLASSIFY: "Classify a new row",
    Theme.K: "Changing k",
    Theme.TIE: "A tied vote",
    Theme.UNITS: "The units trap",
    Theme.REGRESSION: "Predict a number",
    Theme.LEAVE_ONE_OUT: "Leave one out",
    Theme.WEIGHTS: "Weighted votes",
    None: "Predict a new row",
}
# The quiz and `mark` hold students to these.
RULES = f"Round to two decimal places, unless an exercise asks for more. {TIED_VOTE_RULE}"

MORALS = {
    Theme.K: "The answer depends on k: one near row can be outvoted by the next ones.",
    Theme.TIE: "With two classes, an odd k can't split evenly, so it avoids this tie.",
    Theme.UNITS: "Without scaling, the feature with the biggest numbers decides the answer.",
    Theme.LEAVE_ONE_OUT: "We hide each row, or else it would be its own nearest neighbour.",
    Theme.WEIGHTS: "With weights, a few near rows can outvote a larger number of far ones.",
}
# A page has room for this many answers side by side.
WIDEST_GRID = 8


def question_steps(version: Version, label: str, detail: Detail) -> list[Step]:
    """The sheet that a student is given."""
    name = Paragraph(strong(version.name)) if version.student else Blanks(["Name"])
    steps = [Step("name", "", [name, *aside(label, RULES)])]
    for number, exercise in enumerate(version.exercises, start=1):
        content = scene(exercise, detail, _columns_to_fill(exercise, detail))
        if exercise.is_leave_one_out:
            content.append(Paragraph(task(exercise, 0)))
            content.append(Blanks([f"Score, out of {len(exercise.table)}"]))
        else:
            for part in range(len(exercise.parts)):
                content.append(Paragraph(lettered_task(exercise, part)))
                content.append(Blanks(["Neighbours", "Answer"]))
        steps.append(Step("exercise", f"Exercise {number}: {TITLES[exercise.theme]}", content))
    return steps


def _columns_to_fill(exercise: Exercise, detail: Detail) -> list[str]:
    if exercise.is_leave_one_out:
        return ["Neighbours", "Answer", "Right?"]
    sheets = sheets_of(exercise, detail)
    measured = [part for part in range(len(sheets)) if Stage.DISTANCES in exercise.stages(part)]
    columns = []
    for part in measured:
        if sheets[part].is_scaled:
            columns.append("Scaled values")
        columns.append(f"Distance ({exercise.letter(part)})" if len(measured) > 1 else "Distance")
    if len(columns) < 2 and len(exercise.table.features) <= 2:
        columns.append("Rank")
    if any(method.weights != UNIFORM for method in exercise.methods):
        columns.append("Weight")
    return columns


def worked_steps(version: Version, label: str, detail: Detail) -> list[Step]:
    """The key to one sheet, with all its working."""
    title = f"Key for {version.name}" if version.student else "Key"
    steps = [Step("key", title, aside(label))]
    for number, exercise in enumerate(version.exercises, start=1):
        content = [*_worked(exercise, detail, is_first=number == 1), *closing(exercise, detail)]
        steps.append(Step("solution", f"Key to exercise {number}", content))
    return steps


def _worked(exercise: Exercise, detail: Detail, *, is_first: bool) -> list[Block]:
    if exercise.is_leave_one_out:
        return [Paragraph(strong(task(exercise, 0))), *each_left_out(exercise, detail)]
    content: list[Block] = []
    for part, sheet in enumerate(sheets_of(exercise, detail)):
        content.append(Paragraph(strong(lettered_task(exercise, part))))
        if Stage.DISTANCES in exercise.stages(part):
            content += scaling_step(sheet).blocks if sheet.is_scaled else []
            # The recipe is told once, unless it has figures of this table's own.
            is_news = (is_first and not part) or sheet.method.metric.own_scale
            content += distances_step(sheet).blocks[0 if is_news else len(introduction(sheet)) :]
        content.append(Paragraph(f"Neighbours, nearest first: {neighbours_of(sheet)}."))
        if len(sheet.neighbours) > 1:
            content += deciding_step(sheet).blocks
        content.append(Paragraph((strong("Answer: "), sheet.prediction, ".")))
    return content


def grid_steps(versions: Sequence[Version], stamp: str, detail: Detail) -> list[Step]:
    """The answers, a line for each student, and then their working, a line for each part."""
    answers: list[dict[str, Cell]] = []
    working: list[list[Cell]] = []
    for version in versions:
        answers.append({"Sheet": version.name})
        who: Cell = strong(version.name)
        for number, exercise in enumerate(version.exercises, start=1):
            for part, sheet in enumerate(sheets_of(exercise, detail)):
                name = f"{number}{exercise.letter(part)}"
                answers[-1][name] = sheet.prediction
                distances = distances_of(sheet) if Stage.DISTANCES in exercise.stages(part) else ""
                working.append([who, name, distances, neighbours_of(sheet)])
                who = ""
            if exercise.is_leave_one_out:
                answers[-1][str(number)] = f"{exercise.score()} of {len(exercise.table)}"
    parts = [*dict.fromkeys(heading.part for heading in headings_of(*versions))]
    content: list[Block] = [*aside(stamp)]
    for start in range(0, len(parts), WIDEST_GRID):
        headers = ["Sheet", *parts[start : start + WIDEST_GRID]]
        content.append(Table(headers, [[row.get(part, "") for part in headers] for row in answers]))
    behind = Table(["Sheet", "Part", "Distances, in row order", "Neighbours"], working)
    return [Step("key", "Answers", content), Step("key", "Distances and neighbours", [behind])]


def scene(exercise: Exercise, detail: Detail, blanks: Sequence[str] = ()) -> list[Block]:
    """The story and the table, with Q as its last row."""
    table = exercise.table
    sheet = Sheet(replace(exercise.parts[0], dataset=table), detail)
    known = [*map(table.row, range(len(table)))]
    namesakes = Counter(row.name for row in known)

    def name(row: Row) -> str:
        name = row.name if namesakes[row.name] == 1 else f"{row.name} #{row.number}"
        return f"({exercise.letter(row.index)}) {name}" if exercise.is_leave_one_out else name

    rows: list[list[Cell]] = [
        [name(row), *sheet.value_cells(sheet.cells(row)), *sheet.target_cell(row)] for row in known
    ]
    story = exercise.story
    if exercise.query is not None:
        story += f" Predict {sheet.target_header[0]} for a new one, {sheet.asked}."
        if not sheet.distances_are_given:
            rows.append([strong("Q"), *sheet.value_cells(sheet.query_cells), strong("?")])
    headers = [table.name_header, *table.feature_names, *sheet.target_header, *blanks]
    rows = [[*row, *("" for _ in blanks)] for row in rows]
    return [Paragraph(story), Table(headers, rows, len(table)), *words_as_numbers(table)]


def task(exercise: Exercise, part: int) -> str:
    """All that a student needs to be told for one part. Leave-one-out has one task for all."""
    working = exercise.parts[part]
    method, choose = working.method, _choosing(working)
    if exercise.is_leave_one_out:
        hide = "Hide each row in turn, and predict it from the others"
        told = [f"{hide}: using {_measure(method)}, {choose}. How many predictions are right?"]
    elif Stage.DISTANCES not in exercise.stages(part):
        told = [f"With {'the same' if part else 'these'} distances, {choose}."]
    elif part and method.scale == MINMAX:
        scale = "Scale each feature, and Q, with (value - min) / (max - min)"
        told = [f"{scale}. Work out the distances again. Then {choose}."]
    else:
        told = [f"Work out how far each row is from Q, using {_measure(method)}. Then {choose}."]
    if method.is_scaled and method.scale_in_use.rule and exercise.measured_in(part) == part:
        told.append(method.scale_in_use.rule)
    if method.feature_weights:
        told.append("Multiply each feature's part of the sum by its weight.")
    if Stage.DISTANCES in exercise.stages(part) and sheets_of(exercise, Detail())[part].has_gaps:
        told.append(method.metric.gap_rule)
    if method.weights != UNIFORM:
        told.append(working.weighting.recipe)
    if len({member.row.target for member in working.nearest_leaders}) > 1:
        told.append("If those are equally near, take the class that comes first in the alphabet.")
    places = exercise.standard.stated_places
    if places != USUAL_PLACES and part == 0:
        told.append(f"This exercise needs {places} decimal places.")
    return " ".join(told)


def _choosing(working: Working) -> str:
    method = working.method
    target = target_of(working.dataset).name
    decide = "let them vote" if working.dataset.classes else f"take their mean {target}"
    if working.decision.distance_tie:
        rule = f"if rows are equally far away, {TIE_RULES[method.ties]}"
        return f"find the k = {method.k} nearest neighbours and {decide} ({rule})"
    if method.k == 1:
        return f"find the nearest row (k = 1) and use its {target}"
    return f"find the k = {method.k} nearest neighbours and {decide}"


def _measure(method: Method) -> str:
    """The distance and scaling in words. Weights and tie rules get sentences of their own."""
    if method.is_scaled or method.feature_weights:
        return in_words(replace(method, weights=UNIFORM, ties=Ties.SHARE))
    return method.metric.title


def sheets_of(exercise: Exercise, detail: Detail) -> list[Sheet]:
    """One for each part, showing every row and no picture."""
    detail = replace(detail, plot=False, rows=len(exercise.table))
    return [
        Sheet(working, detail, exercise.table.name(part) if exercise.is_leave_one_out else "Q")
        for part, working in enumerate(exercise.parts)
    ]


def lettered_task(exercise: Exercise, part: int) -> str:
    letter = exercise.letter(part)
    return f"({letter}) {task(exercise, part)}" if letter else task(exercise, part)


def closing(exercise: Exercise, detail: Detail) -> list[Block]:
    """The last word on an exercise in the key: the row's true target, or the point it makes."""
    if exercise.truth is not None:
        truth = outcome(exercise.table, exercise.truth, detail.digits)
        return [Paragraph(("In your table, this row really is ", truth, "."))]
    answers = [part.decision.prediction for part in exercise.parts]
    is_uneventful = len(answers) == 2 and answers[0] == answers[1]
    if exercise.theme not in MORALS or is_uneventful:
        return []
    return [Paragraph(MORALS[exercise.theme])]


def neighbours_of(sheet: Sheet) -> str:
    names = ", ".join(neighbour.row.name for neighbour in sheet.working.neighbours)
    return names + who_shares(sheet.working)


def distances_of(sheet: Sheet) -> str:
    return ", ".join(sheet.distance(ranked).text for ranked in sheet.in_file_order)


def each_left_out(exercise: Exercise, detail: Detail) -> list[Block]:
    """The solution to leave-one-out."""
    rows: list[list[Cell]] = []
    for row, sheet in enumerate(sheets_of(exercise, detail)):
        nearest = (f"{near.row.name} at {sheet.distance(near).text}" for near in sheet.neighbours)
        truth = exercise.table.row(row).target
        is_right = "yes" if truth == sheet.working.decision.prediction else "no"
        actual = sheet.outcome(truth)
        rows.append([sheet.query_name, ", ".join(nearest), sheet.prediction, actual, is_right])
    score = Answer("Score", strong(f"{exercise.score()} of {len(rows)}"), ".")
    return [Table(["Hidden", "Neighbours", "Answer", "Actual", "Right?"], rows), score]


# The quiz: its prompts, hints and solutions, and the score.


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
    return Paragraph(blocks.quiet(f"{stamp} {RULES} {keys}"))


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
    return Paragraph((blocks.right("Right."), *accepted))


def correction(prompt: Prompt, slip: Slip | None, *, has_another_try: bool) -> Block:
    advice = f" {hint(slip) if slip else prompt.advice} Try again." if has_another_try else ""
    return Paragraph((blocks.wrong("Not quite."), advice))


def score(tries: Sequence[int | None]) -> Step:
    """`tries` has, for each question, the try on which it was answered, or None."""
    helped = f", and {tries.count(2)} more after a hint" if 2 in tries else ""
    value = strong(f"{tries.count(1)} of {len(tries)}")
    return Step("score", "", [Answer("Score", value, f" right first time{helped}.")])
