"""Naming the slip behind a wrong number, but only where chance can't explain the match."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from fractions import Fraction
from typing import NamedTuple, cast

from knn_cli.core.dataset import Row
from knn_cli.core.vote import votes_cast, weighted_sum
from knn_cli.core.working import Working
from knn_cli.maths.exact import ZERO, power
from knn_cli.metrics.metric import Measurement
from knn_cli.practice.attempt import TIE, USUAL_PLACES, Prediction, Standard, Written
from knn_cli.practice.conventions import (
    Shortcut,
    on_rounded_values,
    rounded_distances,
    rounded_means,
)
from knn_cli.practice.slips import Mixups, Redo, Slip, SlipKind, Slips
from knn_cli.weightings import UNIFORM, WEIGHTINGS

TOO_COARSE, UNKNOWN = Slip(SlipKind.TOO_COARSE), Slip(SlipKind.UNKNOWN)
# A match in this many significant digits is no coincidence, even alone.
TELLING_DIGITS = 3
# With more separate slips than this, it is likelier that short numbers match by chance.
FEW_SLIPS = 2

# The slips that would give a wrong value, the likeliest first, and whether each gives it exactly.
Fits = dict[Slip, bool]


class WrongValue(NamedTuple):
    written: Written
    true: Fraction
    fits: Fits


def diagnose(
    wrongs: Mapping[Row, WrongValue], given: Mapping[Row, Written], mixups: Mixups
) -> dict[Row, Slip]:
    """The slip behind each wrong value, out of the `given` values of a whole attempt."""
    found: dict[Row, Slip] = {}
    left = dict(wrongs)
    throughout = _metrics_used(wrongs, given, mixups) if len(wrongs) > 1 else []
    while slip := _common_slip([wrong.fits for wrong in left.values()], throughout):
        found |= {row: slip for row, wrong in left.items() if slip in wrong.fits}
        left = {row: wrong for row, wrong in left.items() if row not in found}
    is_few = len(left) <= FEW_SLIPS
    lone = {row: _swap(row, wrongs) or _lone_slip(wrong, is_few) for row, wrong in left.items()}
    # Where much fits nothing, the student worked in some other way, and any match is chance.
    unexplained = [*lone.values()].count(UNKNOWN)
    # Numbers of one digit match so easily that two misfits are enough to show it.
    are_short = all(wrong.written.digits < 2 for wrong in wrongs.values())
    if 2 * unexplained > len(wrongs) or (are_short and unexplained >= 2):
        found = {}
    elif unexplained < 2 or 2 * unexplained < len(lone):
        found |= lone
    return {
        row: found.get(row, TOO_COARSE if TOO_COARSE in wrong.fits else UNKNOWN)
        for row, wrong in wrongs.items()
    }


def _metrics_used(
    wrongs: Mapping[Row, WrongValue], given: Mapping[Row, Written], mixups: Mixups
) -> list[Slip]:
    """Adding the differences is a slip in one row, but in most rows it is Manhattan distance."""
    right = {row: written for row, written in given.items() if row not in wrongs}
    used = []
    for metric in mixups.metrics:
        slip = Slip(SlipKind.OTHER_METRIC, metric.title)
        explained = sum(slip in wrong.fits for wrong in wrongs.values())
        if explained > 1 and 2 * (explained + mixups.fitted_by(metric, right)) > len(given):
            used.append(slip)
    return used


def _common_slip(all_fits: list[Fits], throughout: list[Slip]) -> Slip | None:
    """One slip that fits several values beats a separate story for each."""
    slips = (slip for fits in all_fits for slip in fits)
    # Nobody measures one row again and again: that is one number, written for every row.
    counts = Counter(slip for slip in slips if slip.kind is not SlipKind.OTHER_ROW)
    best = max(
        counts,
        key=lambda slip: (counts[slip], slip == TOO_COARSE, slip in throughout),
        default=None,
    )
    if best is None or counts[best] < 2:
        return None
    return best if counts[best] > 2 or 2 * counts[best] > len(all_fits) else None


def _swap(row: Row, wrongs: Mapping[Row, WrongValue]) -> Slip | None:
    """Two rows that each have the other's distance."""

    def took(taker: Row, owner: Row) -> Slip | None:
        slips = (slip for slip in wrongs[taker].fits if slip.kind is SlipKind.OTHER_ROW)
        return next((slip for slip in slips if slip.about == owner.name), None)

    if not any(slip.kind is SlipKind.OTHER_ROW for slip in wrongs[row].fits):
        return None
    return next((slip for other in wrongs if took(other, row) and (slip := took(row, other))), None)


def _lone_slip(wrong: WrongValue, is_one_of_few: bool) -> Slip:
    if TOO_COARSE in wrong.fits:
        return TOO_COARSE
    is_telling = wrong.written.digits >= TELLING_DIGITS or wrong.written.places is None
    slips = [slip for slip in wrong.fits if is_telling or (is_one_of_few and not slip.is_long_shot)]
    # Leaving out a tiny term moves only the last digit, and so does any slip in taking the root.
    miss, places = abs(wrong.written.value - wrong.true), wrong.written.places
    if places and miss < min(Fraction(5, 10**places), wrong.true / 100):
        slips = [slip for slip in slips if slip.kind is SlipKind.EARLY_ROUNDING]
    # A slip that gives the very number beats one that only rounds to it.
    return max(slips, key=lambda slip: (wrong.fits[slip], not slip.is_long_shot), default=UNKNOWN)


def fitting_slips(redo: Redo, written: Written, shortcut: Shortcut, standard: Standard) -> Fits:
    """Every slip that would turn this distance into the number that was `written`."""
    value_of, wanted = shortcut.value_of, shortcut.distance_from(written.value)
    fits: Fits = {}

    # Taking a root is slow, and the sum under it already shows that most slips are nowhere near.
    exponent, slack = redo.right.exponent, Fraction(1, 10 ** min(written.places or 0, USUAL_PLACES))
    least, most = (power(max(wanted + way * slack, ZERO), exponent) for way in (-1, 1))

    def may_fit(wrong: Measurement) -> bool:
        return exponent == 1 or wrong.exponent != exponent or least <= wrong.total <= most

    def try_each(wrongs: Slips) -> None:
        for slip, wrong in wrongs:
            if not (wrong and (shortcut.convention or may_fit(wrong))):
                continue
            if written.is_right_for(value := value_of(wrong), standard.stated_places):
                fits.setdefault(slip, written.is_exactly(value))

    try_each(redo.slips())
    if redo.working.method.is_scaled:
        # A student who slips has still rounded their scaled values, as anyone does.
        for places in {written.places or USUAL_PLACES, standard.carried_places}:
            if rough := on_rounded_values(redo, places):
                try_each(rough.in_the_sum())
    try_each(
        (Slip(SlipKind.EARLY_ROUNDING, how, is_long_shot=True), wrong)
        for places in reversed(range(min(standard.carried_places, 3)))
        for how, wrong in rounded_distances(redo, places, wanted, written)
    )
    return fits


def diagnose_answer(working: Working, answer: Prediction, standard: Standard) -> Slip | None:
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
    rough = (mean for places in (3, 2, 1) for mean in rounded_means(working, places))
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
