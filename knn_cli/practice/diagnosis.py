"""Which distances are wrong, and the slip behind each, where chance can't explain the match."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import mul, sub
from typing import NamedTuple

from knn_cli.core.dataset import Row
from knn_cli.core.measuring import measure_rows
from knn_cli.core.ranking import rank
from knn_cli.core.working import Working
from knn_cli.frozen import frozen
from knn_cli.maths.exact import ONE, power
from knn_cli.metrics.metric import Measurement, Metric
from knn_cli.metrics.terms import TermMetric
from knn_cli.practice.attempt import USUAL_PLACES, Attempt, Convention, Standard, Written
from knn_cli.practice.slips import Redo, Roundings, Slip, SlipKind, other_metrics

TOO_COARSE, UNKNOWN = Slip(SlipKind.TOO_COARSE), Slip(SlipKind.UNKNOWN)
# A match in this many significant digits is no coincidence, even alone.
TELLING_DIGITS = 3
# With more separate slips than this, it is likelier that short numbers match by chance.
FEW_SLIPS = 2
# Rounding that moves a distance by more than this part of it is nothing a person would have done.
WORST_ROUNDING = Fraction(1, 4)

# The slips that would give a wrong value, the likeliest first, and whether each gives it exactly.
Fits = dict[Slip, bool]


@frozen
class DistanceMark:
    """`expected` is the distance, or what stands for it under the student's shortcut."""

    row: Row
    measurement: Measurement
    written: Written
    expected: Fraction
    slip: Slip | None


class Shortcut(NamedTuple):
    """Something that ranks the rows just as the distance does, and the way back from it."""

    convention: Convention | None
    value_of: Callable[[Measurement], Fraction]
    distance_from: Callable[[Fraction], Fraction]


NO_SHORTCUT = Shortcut(None, lambda true: true.distance, lambda value: value)


def _shortcut_for(working: Working) -> Shortcut:
    metric, exponent = working.method.metric, working.ranking[0].measurement.exponent
    if metric.similarity:
        return Shortcut(Convention.SIMILARITY, lambda true: 1 - true.distance, partial(sub, ONE))
    if isinstance(metric, TermMetric) and metric.only_compares:
        every = sum(scale.weight for scale in working.scaling)
        return Shortcut(Convention.SHARES, lambda true: true.distance / every, partial(mul, every))
    if exponent == 1:
        return NO_SHORTCUT
    return Shortcut(
        Convention.SQUARED,
        lambda true: true.total if true.exponent == exponent else true.distance,
        lambda total: power(abs(total), 1 / exponent),
    )


class Distances:
    """The values that a student has `given`, beside the `true` distances.

    What is `expected` of them is the distance, or what stands for it under their `shortcut`.
    """

    def __init__(self, working: Working, attempt: Attempt, standard: Standard) -> None:
        self.working, self.standard = working, standard
        # A large table's ranking may stop short of a row that the student named.
        true = {ranked.row: ranked.measurement for ranked in working.ranking}
        beyond = {*attempt.distances, *(attempt.neighbours or ())} - {row.index for row in true}
        rows = map(working.dataset.row, beyond)
        true.update(measure_rows(rows, working.query, working.scaling, working.method))
        self.true = {row: true[row] for row in sorted(true, key=lambda row: row.index)}
        written, self.is_sorted = attempt.distances, _is_sorted_list(working, attempt)
        if self.is_sorted:
            in_order = (ranked.row.index for ranked in working.ranking)
            written = dict(zip(in_order, written.values(), strict=True))
        self.given = {row: written[row.index] for row in self.true if row.index in written}
        self.shortcut = NO_SHORTCUT if standard.is_stated else self._shortcut_used()
        self.expected = {row: self.shortcut.value_of(true[row]) for row in self.given}

    def marks(self) -> tuple[tuple[DistanceMark, ...], list[Convention]]:
        """One for each value, and the conventions that the values follow."""
        slips = self._slips()
        marks = tuple(
            DistanceMark(row, self.true[row], written, self.expected[row], slips.get(row))
            for row, written in self.given.items()
        )
        conventions = [Convention.SORTED] if self.is_sorted else []
        if self.shortcut.convention:
            conventions.append(self.shortcut.convention)
        is_rounded = any(not (mark.slip or mark.written.matches(mark.expected)) for mark in marks)
        if is_rounded and all(slip.kind is not SlipKind.EARLY_ROUNDING for slip in slips.values()):
            conventions.append(Convention.ROUNDED_FIGURES)
        return marks, conventions

    def own_working(self) -> Working:
        """By the student's own distances, and by the true ones where they gave none."""
        measured = {row: Measurement(true.distance) for row, true in self.true.items()}
        for row, written in self.given.items():
            measured[row] = Measurement(abs(self.shortcut.distance_from(written.value)))
        return replace(self.working, ranking=rank(measured.items())).revote(self.working.method)

    def _shortcut_used(self) -> Shortcut:
        """The metric's shortcut, if it was used throughout and no other metric fits better."""
        given, shortcut = self.given, _shortcut_for(self.working)
        full, short = (
            {row for row in given if given[row].matches(way.value_of(self.true[row]))}
            for way in (NO_SHORTCUT, shortcut)
        )
        # Some values, such as 0 and 1, fit both ways. None may fit only the full distance.
        if not (full < short and 2 * len(short) > len(given)):
            return NO_SHORTCUT
        others = other_metrics(self.working.dataset, self.working.method.metric)
        fit_better = (self._fitted_by(metric, given) > len(short) for metric in others)
        return NO_SHORTCUT if any(fit_better) else shortcut

    def _fitted_by(self, metric: Metric, rows: Iterable[Row]) -> int:
        """For how many of these rows the student's value is the distance by another metric."""
        query, scaling = self.working.query, self.working.scaling
        measured = ((row, metric.measure(row.point, query, scaling)) for row in rows)
        return sum(self.given[row].matches(other.distance) for row, other in measured if other)

    def _slips(self) -> dict[Row, Slip]:
        """One for each value that is wrong."""
        doubted = [row for row in self.given if not self._is_right(row)]
        wrongs: dict[Row, Fits] = {}
        bad_roots, unexplained = {}, 0
        for row in doubted:
            written, true, expected = self.given[row], self.true[row], self.expected[row]
            is_round_figure = written.is_round_figure_for(expected)
            is_coarse = written.matches(expected) or (is_round_figure and self.standard.is_stated)
            is_root = true.exponent == 2 and written.under_root == true.total
            if is_root and not (is_coarse or written.value == written.under_root):
                # The working shows the right sum, so any other way to this number is chance.
                bad_roots[row] = Slip(SlipKind.WRONG_ROOT)
                continue
            fits = {TOO_COARSE: True} if is_coarse else {}
            # Once most values fit nothing, any match would be put down to chance.
            if is_round_figure or 2 * unexplained <= len(doubted):
                fits |= self._fitting_slips(row)
            if fits or not is_round_figure:
                wrongs[row] = fits
                unexplained += not fits
        return self._likeliest_slips(wrongs) | bad_roots

    def _is_right(self, row: Row) -> bool:
        """As it is, or after carrying as many places as the standard says are enough."""
        written, standard = self.given[row], self.standard
        if written.is_right_for(self.expected[row], standard.stated_places):
            return True
        redo = Redo(self.working, row, self.true[row])
        return (standard.is_stated or not written.is_coarse) and any(
            written.is_right_for(self.shortcut.value_of(rough), standard.stated_places)
            for places in standard.carried
            for _, rough in self._roundings(redo, places)
        )

    def _roundings(self, redo: Redo, places: int) -> Roundings:
        """There are none if the student's distance is too far off for rounding to explain."""
        written, true, step = self.given[redo.row], redo.right.distance, Fraction(1, 10**places)
        if redo.metric.is_length and redo.scaling == redo.unscaled and true >= 1:
            # Each feature can move it by a step or two. So can the student's own last digit.
            steps = 2 * sum(max(scale.weight, ONE) for scale in redo.scaling)
            last_digit = Fraction(1, 10 ** (written.places or 1))
            reach = min(steps * step + last_digit, true * WORST_ROUNDING)
        else:
            # Rounding the squares of a small distance moves it by much more than it moves them.
            reach = max(true * WORST_ROUNDING, min(20 * step, Fraction(1, 5)))
        if abs(self.shortcut.distance_from(written.value) - true) <= reach:
            yield from redo.roundings(places)

    def _fitting_slips(self, row: Row) -> Fits:
        """Every slip that would turn this row's distance into the number that was written."""
        written, shortcut, standard = self.given[row], self.shortcut, self.standard
        redo, carried = Redo(self.working, row, self.true[row]), standard.carried[0]
        wrongs = [*redo.slips()]
        if self.working.method.is_scaled:
            for places in {written.places or USUAL_PLACES, carried}:
                wrongs += redo.slips_after_rounding(places)
        for places in reversed(range(min(carried, 3))):
            for how, rough in self._roundings(redo, places):
                wrongs.append((Slip(SlipKind.EARLY_ROUNDING, how, is_long_shot=True), rough))
        fits: Fits = {}
        for slip, wrong in wrongs:
            if wrong:
                value = shortcut.value_of(wrong)
                if written.is_right_for(value, standard.stated_places):
                    fits.setdefault(slip, written.is_exactly(value))
        return fits

    def _likeliest_slips(self, wrongs: Mapping[Row, Fits]) -> dict[Row, Slip]:
        found: dict[Row, Slip] = {}
        left = dict(wrongs)
        throughout = [*self._metrics_used(wrongs)] if len(wrongs) > 1 else []
        while slip := _common_slip([*left.values()], throughout):
            found |= {row: slip for row, fits in left.items() if slip in fits}
            left = {row: fits for row, fits in left.items() if row not in found}
        is_few = len(left) <= FEW_SLIPS
        lone = {row: _swap(row, wrongs) or self._lone_slip(row, left[row], is_few) for row in left}
        # Where much fits nothing, the student worked in some other way, and any match is chance.
        unexplained = [*lone.values()].count(UNKNOWN)
        # Numbers of one digit match so easily that two misfits are enough to show it.
        are_short = all(self.given[row].digits < 2 for row in wrongs)
        if 2 * unexplained > len(wrongs) or (are_short and unexplained >= 2):
            found = {}
        elif unexplained < 2 or 2 * unexplained < len(lone):
            found |= lone
        return {row: TOO_COARSE if TOO_COARSE in wrongs[row] else UNKNOWN for row in wrongs} | found

    def _metrics_used(self, wrongs: Mapping[Row, Fits]) -> Iterator[Slip]:
        """Adding the differences is a slip in one row, but in most rows it is another metric."""
        right = self.given.keys() - wrongs.keys()
        for metric in other_metrics(self.working.dataset, self.working.method.metric):
            slip = Slip(SlipKind.OTHER_METRIC, metric.title)
            explained = sum(slip in fits for fits in wrongs.values())
            if explained > 1 and 2 * (explained + self._fitted_by(metric, right)) > len(self.given):
                yield slip

    def _lone_slip(self, row: Row, fits: Fits, is_one_of_few: bool) -> Slip:
        if TOO_COARSE in fits:
            return TOO_COARSE
        written, true = self.given[row], self.expected[row]
        is_telling = written.digits >= TELLING_DIGITS or written.places is None
        slips = [slip for slip in fits if is_telling or (is_one_of_few and not slip.is_long_shot)]
        # Leaving out a tiny term moves only the last digit, and so does any slip in the root.
        miss = abs(written.value - true)
        if written.places and miss < min(Fraction(5, 10**written.places), true / 100):
            slips = [slip for slip in slips if slip.kind is SlipKind.EARLY_ROUNDING]
        # A slip that gives the very number beats one that only rounds to it.
        return max(slips, key=lambda slip: (fits[slip], not slip.is_long_shot), default=UNKNOWN)


def _is_sorted_list(working: Working, attempt: Attempt) -> bool:
    """Whether the student copied out their ranking. Two rows swapped is more likely a slip."""
    written = attempt.distances
    true = {ranked.row.index: ranked.measurement.distance for ranked in working.ranking}
    if not attempt.is_unnamed or written.keys() != true.keys():
        return False
    moved = sum(place != row for place, row in zip(written, true, strict=True))
    in_place = all(written[row].matches(true[row]) for row in true)
    in_order = all(map(Written.matches, written.values(), true.values()))
    return moved > 2 and in_order and not in_place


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


def _swap(row: Row, wrongs: Mapping[Row, Fits]) -> Slip | None:
    """Two rows that each have the other's distance."""

    def taken_by(taker: Row) -> dict[str, Slip]:
        slips = reversed(wrongs[taker])
        return {slip.about: slip for slip in slips if slip.kind is SlipKind.OTHER_ROW}

    taken = taken_by(row)
    owners = (other for other in wrongs if other.name in taken and row.name in taken_by(other))
    return next((taken[owner.name] for owner in owners), None)
