"""Marking an attempt step by step, with credit for steps that follow from an earlier slip.

A vote may differ from ours and still be right: a student may settle a tie by another course's
rule, or round the weights of a mean.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from operator import mul
from typing import NamedTuple, cast

from knn_cli.core.method import Method, Ties
from knn_cli.core.ranking import Ranked, nearest_groups, rank
from knn_cli.core.vote import votes_cast, weighted_sum
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.maths.exact import rounded, truncated
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import TIE, Attempt, Convention, Prediction, Stage, Standard, Written
from knn_cli.practice.diagnosis import TELLING_DIGITS, TOO_COARSE, DistanceMark, Distances
from knn_cli.practice.exercises import Exercise
from knn_cli.practice.replies import read_answer, read_rows, read_score, read_written
from knn_cli.practice.slips import Slip, SlipKind
from knn_cli.weightings import UNIFORM, WEIGHTINGS

# Nobody adds up more weights than this by hand.
MOST_BY_HAND = 100
# Each way to pick among tied rows costs a whole vote, so a larger k tries fewer of them.
MOST_PICKED = 1000
# Rounding that moves a mean by more than this part of the targets was too early, however many
# places it kept: weights of 0.0014 and 0.0006 are both 0.001.
FAIR_DRIFT = Fraction(1, 100)
ANY_COURSE = Standard()


class Verdict(StrEnum):
    RIGHT = "right"
    FOLLOWS = "follows"
    WRONG = "wrong"


@frozen
class StepMark:
    """A step can be right without following from the student's earlier work, and the reverse."""

    is_right: bool
    follows: bool
    slip: Slip | None = None

    @property
    def verdict(self) -> Verdict:
        if self.is_right:
            return Verdict.RIGHT
        return Verdict.FOLLOWS if self.follows else Verdict.WRONG


@frozen
class Marks:
    """A step that the student left out has no mark."""

    working: Working
    attempt: Attempt
    distances: tuple[DistanceMark, ...]
    neighbours: StepMark | None
    answer: StepMark | None
    conventions: tuple[Convention, ...]

    @property
    def slips(self) -> list[DistanceMark]:
        return [mark for mark in self.distances if mark.slip]

    @property
    def first_wrong_step(self) -> Stage | None:
        later = {Stage.NEIGHBOURS: self.neighbours, Stage.ANSWER: self.answer}
        wrong = (stage for stage, mark in later.items() if mark and not mark.is_right)
        return Stage.DISTANCES if self.slips else next(wrong, None)


class Judgement(NamedTuple):
    is_right: bool
    slip: Slip | None = None
    conventions: Sequence[Convention] = ()


class Examiner:
    """Judges the replies to one exercise. It keeps the right ones, for later ones to build on."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise, self.part, self.so_far = exercise, 0, Attempt()

    def begin(self, part: int) -> None:
        is_afresh = self.exercise.measured_in(part) == part
        self.part, self.so_far = part, Attempt({} if is_afresh else self.so_far.distances)

    def judge(self, stage: Stage, row: int, reply: str) -> Judgement:
        """`row` is the one that a distance is for."""
        exercise, working = self.exercise, self.exercise.parts[self.part]
        if stage is Stage.SCORE:
            return Judgement(read_score(reply, exercise.table) == exercise.score())
        if stage is Stage.DISTANCES:
            given = {row: read_written(reply)}
            marks = mark(working, Attempt(given), exercise.standard)
            if not marks.slips:
                self.so_far = Attempt({**self.so_far.distances, **given})
            return Judgement(not marks.slips, marks.distances[0].slip, marks.conventions)
        if stage is Stage.NEIGHBOURS:
            attempt = replace(self.so_far, neighbours=read_rows(reply, working.dataset))
        else:
            attempt = replace(self.so_far, answer=read_answer(reply, working.dataset))
        marks = mark(working, attempt, exercise.standard)
        step = cast(StepMark, marks.answer or marks.neighbours)
        if is_right := step.verdict is not Verdict.WRONG:
            self.so_far = attempt
        return Judgement(is_right, step.slip)


def mark(working: Working, attempt: Attempt, standard: Standard = ANY_COURSE) -> Marks:
    """Marks each step twice: against the true working, and against the student's earlier steps.

    The working's ranking must reach past k by as many rows as the attempt has distances.
    """
    distances = Distances(working, attempt, standard)
    marks, conventions = distances.marks()
    true_working = replace(working, ranking=rank(distances.true.items()))
    own_working = distances.own_working() if marks else true_working
    truly = FairVotes(true_working, standard, takes_any_tie_rule=not standard.is_stated)
    # A sheet states a tie rule only if the true distances tie. The student's own may tie anyway.
    has_tie_rule = standard.is_stated and working.decision.distance_tie
    theirs = FairVotes(own_working, standard, takes_any_tie_rule=not has_tie_rule)
    neighbours = answer = None
    if attempt.neighbours is not None:
        way = truly.way_to_neighbours(attempt.neighbours)
        follows = theirs.way_to_neighbours(attempt.neighbours) is not None
        neighbours = StepMark(way is not None, follows)
        conventions += way or []
    if attempt.answer is not None:
        chosen = attempt.neighbours if neighbours and neighbours.is_right else None
        way = truly.way_to_answer(attempt.answer, chosen)
        own_way = theirs.way_to_answer(attempt.answer, attempt.neighbours, only_chosen=True)
        # A weighted mean from distances that were rightly rounded differs a little, and is right.
        is_sound = not any(mark.slip for mark in marks) and chosen == attempt.neighbours
        is_same_mean = is_sound and working.decision.votes is None and own_way is not None
        answer = StepMark(way is not None or is_same_mean, own_way is not None)
        if answer.verdict is Verdict.WRONG:
            own_vote = _voted_by(own_working, attempt.neighbours or frozenset()) or own_working
            answer = _wrong_answer(attempt.answer, working, own_vote, standard)
        # If the neighbours were named, their own mark has already said how a tie for them went.
        conventions += [how for how in way or [] if chosen is None or how is Convention.TIED_VOTE]
    return Marks(working, attempt, marks, neighbours, answer, tuple(dict.fromkeys(conventions)))


# How a step is right: the conventions it took, which may be none at all. None if it is wrong.
Way = list[Convention] | None


@frozen
class FairVotes:
    """The neighbours and the answers that can rightly come of one working's distances."""

    working: Working
    standard: Standard
    takes_any_tie_rule: bool

    def way_to_neighbours(self, chosen: frozenset[int]) -> Way:
        """A row whose weight is 0 has no vote, so it may be among the `chosen` or not."""
        method, ranking = self.working.method, self.working.ranking
        for weights in dict.fromkeys([method.weights, UNIFORM]):
            for vote, way in self._under_each_tie_rule(replace(method, weights=weights)):
                if chosen == {neighbour.row.index for neighbour in vote.neighbours}:
                    return way
        inside = [ranked.rank for ranked in ranking if ranked.row.index in chosen]
        outside = [ranked.rank for ranked in ranking if ranked.row.index not in chosen]
        are_k = len(chosen) == len(inside) == method.k
        is_nearest = are_k and max(inside) <= min(outside, default=max(inside))
        return [Convention.OWN_PICK] if is_nearest and self.takes_any_tie_rule else None

    def way_to_answer(
        self, answer: Prediction, chosen: frozenset[int] | None, *, only_chosen: bool = False
    ) -> Way:
        """With `only_chosen`, it has to come from the neighbours that the student named."""
        working = self.working
        votes = list(self._under_each_tie_rule(working.method))
        if chosen:
            is_right_pick = self.way_to_neighbours(chosen) is not None
            if only_chosen and not (is_right_pick and len(chosen) > working.method.k):
                votes.clear()
            # Rows that share the last place don't get a whole vote each, if the sheet says so.
            if (self.takes_any_tie_rule or not votes) and (theirs := _voted_by(working, chosen)):
                votes.insert(0, (theirs, []))
        elif self.takes_any_tie_rule and working.decision.distance_tie:
            votes += [(vote, [Convention.OWN_PICK]) for vote in _each_pick(working, answer)]
        for vote, way in votes:
            if _agrees(answer, vote, self.standard):
                return way
        for vote, way in votes:
            if answer in vote.decision.leaders and not self.standard.is_stated:
                return [*way, Convention.TIED_VOTE]
        return None

    def _under_each_tie_rule(self, method: Method) -> Iterator[tuple[Working, list[Convention]]]:
        """The rule that was asked for comes first. It needs naming only where rows really tie."""
        asked = self.working.revote(method)
        if asked.decision.distance_tie and self.takes_any_tie_rule:
            for rule in dict.fromkeys([method.ties, *Ties]):
                yield asked.revote(replace(method, ties=rule)), [Convention[rule.name]]
        else:
            yield asked, []


def _among(working: Working, voters: Sequence[Ranked]) -> Working:
    ranking = rank((voter.row, voter.measurement) for voter in voters)
    return replace(working, ranking=ranking).revote(replace(working.method, k=len(ranking)))


def _voted_by(working: Working, chosen: frozenset[int]) -> Working | None:
    """The vote of just these rows, unless none of them has a distance."""
    voters = [ranked for ranked in working.ranking if ranked.row.index in chosen]
    return _among(working, voters) if voters else None


def _each_pick(working: Working, answer: Prediction) -> Iterator[Working]:
    """Ways to fill the last places from the tied rows, starting with those that suit the answer."""
    k = working.method.k
    *nearer, last = nearest_groups(working.ranking, k)
    seated = [ranked for group in nearer for ranked in group]
    tied = sorted(last, key=lambda ranked: ranked.row.target != answer)
    for pick in islice(combinations(tied, k - len(seated)), max(MOST_PICKED // k, 1)):
        yield _among(working, [*seated, *pick])


def _agrees(answer: Prediction, working: Working, standard: Standard) -> bool:
    decision = working.decision
    if answer is TIE:
        # A sheet says how a tied vote is settled, so there it has to be.
        return decision.vote_tie and not standard.is_stated
    if not isinstance(answer, Written):
        return answer == decision.prediction
    mean = cast(Fraction, decision.prediction)
    if answer.is_right_for(mean, standard.stated_places):
        return True
    if working.method.weights == UNIFORM:
        return False
    size = max(abs(cast(Fraction, neighbour.row.target)) for neighbour in working.neighbours)
    if not standard.is_stated and abs(answer.value - mean) > size * FAIR_DRIFT:
        return False
    return (standard.is_stated or not answer.is_coarse) and any(
        answer.is_right_for(rough, standard.stated_places)
        for places in standard.carried
        for rough in _rounded_means(working, places)
    )


def _rounded_means(working: Working, places: int) -> Iterator[Fraction]:
    """The weighted mean, with any of its distances, their squares, weights and products rounded."""
    neighbours = working.neighbours
    if len(neighbours) > MOST_BY_HAND:
        return
    targets = [cast(Fraction, neighbour.row.target) for neighbour in neighbours]
    shares = [neighbour.share for neighbour in neighbours]
    for shorten in (partial(rounded, places=places), partial(truncated, places=places)):
        distances = [shorten(neighbour.measurement.distance) for neighbour in neighbours]
        squares = [Measurement(shorten(distance**2), (), Fraction(2)) for distance in distances]
        weighings = [[neighbour.weight for neighbour in neighbours]]
        for measurements in ([*map(Measurement, distances)], squares):
            if all(measurement.total for measurement in measurements):
                weighings.append(working.weighting.weigh(measurements))
        weighings += [[*map(shorten, weights)] for weights in weighings]
        for weights in weighings:
            votes = [*map(mul, weights, shares)]
            if total := sum(votes):
                products = [*map(mul, votes, targets)]
                yield sum(products) / total
                yield sum(map(shorten, products)) / total


def _wrong_answer(answer: Prediction, true: Working, own: Working, standard: Standard) -> StepMark:
    """A slip may have been made on the true neighbours, or on the student's own."""
    slip = _slip_in_answer(true, answer, standard) or _slip_in_answer(own, answer, standard)
    mean = cast(Fraction, true.decision.prediction)
    is_round_figure = isinstance(answer, Written) and not slip and answer.is_round_figure_for(mean)
    return StepMark(is_round_figure, is_round_figure, slip)


def _slip_in_answer(working: Working, answer: Prediction, standard: Standard) -> Slip | None:
    if not isinstance(answer, Written):
        plain = working.revote(replace(working.method, weights=UNIFORM)).decision
        fits_plain = plain.vote_tie if answer is TIE else answer == plain.prediction
        is_weighted = working.method.weights != UNIFORM
        return Slip(SlipKind.UNWEIGHTED) if is_weighted and fits_plain else None
    for slip, wrong in _wrong_means(working):
        if answer.is_right_for(wrong, standard.stated_places):
            return slip
    true = cast(Fraction, working.decision.prediction)
    if answer.matches(true) or (standard.is_stated and answer.is_round_figure_for(true)):
        return TOO_COARSE
    rough = (mean for places in (3, 2, 1) for mean in _rounded_means(working, places))
    is_rough = answer.digits >= TELLING_DIGITS and any(map(answer.is_right_for, rough))
    return Slip(SlipKind.EARLY_ROUNDING) if is_rough else None


def _wrong_means(working: Working) -> Iterator[tuple[Slip, Fraction]]:
    method = working.method
    yield Slip(SlipKind.NOT_DIVIDED), working.weighted_sum
    if method.weights == UNIFORM:
        return
    for weights in WEIGHTINGS.values():
        # Nobody slips into weights that need a number of their own, such as a bandwidth.
        if weights != method.weights and not (fields(weights) or weights.refusal(method.metric)):
            mean = working.revote(replace(method, weights=weights)).decision.prediction
            kind = SlipKind.UNWEIGHTED if weights == UNIFORM else SlipKind.OTHER_WEIGHTS
            yield Slip(kind, weights.title), cast(Fraction, mean)
    yield Slip(SlipKind.DIVIDED_BY_K), working.weighted_sum / method.k
    by_distance = [replace(near, weight=near.measurement.distance) for near in working.neighbours]
    if total := votes_cast(by_distance):
        slip = Slip(SlipKind.OTHER_WEIGHTS, "the distances as weights")
        yield slip, weighted_sum(by_distance) / total
