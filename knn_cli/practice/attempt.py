"""What a student wrote down, and the standard that it is marked by."""

from collections.abc import Mapping
from dataclasses import field, replace
from enum import Enum, StrEnum
from fractions import Fraction

from knn_cli.frozen import frozen
from knn_cli.maths.exact import rounded, settle, truncated

# People and spreadsheets drop the zeros of 5.00 and 0.40, so a number may have had this many.
USUAL_PLACES = 2
# A number pasted from a program has more digits than this, and its last few are noise.
SOUND_DIGITS = 12


@frozen
class Written:
    """A number as it was written. One left exact, such as √89 or 4/3, has no `places`.

    `under_root` is the sum that it was said to be the root of: 169 in `√169 = 13`.
    """

    text: str
    value: Fraction
    places: int | None
    under_root: Fraction | None = None

    @property
    def digits(self) -> int:
        """How many are significant: 2 in 0.042, and 3 in 5.00."""
        return len(str(abs(int(self.value * 10 ** (self.places or 0)))).lstrip("0"))

    @property
    def is_coarse(self) -> bool:
        """Too short to be a rounding: it needs two digits and, below 100, a decimal place."""
        return self.places is not None and self.digits < (2 if self.places else 3)

    def is_exactly(self, true: Fraction) -> bool:
        return settle(self.value) == settle(true)

    def matches(self, true: Fraction) -> bool:
        """Right as far as it goes, whether it was rounded or cut short."""
        if self.places is None:
            return self.is_exactly(true)
        if self.places and len(self.text) > SOUND_DIGITS and self.digits > SOUND_DIGITS:
            return abs(self.value - true) <= abs(true) * Fraction(10) ** (1 - SOUND_DIGITS)
        # Most numbers are nowhere near, and this spares them the rounding.
        (top, bottom), (true_top, true_bottom) = (x.as_integer_ratio() for x in (self.value, true))
        if abs(top * true_bottom - true_top * bottom) * 10**self.places > 2 * bottom * true_bottom:
            return False
        true = settle(true)
        return self.value in (rounded(true, self.places), truncated(true, self.places))

    def is_right_for(self, true: Fraction, stated_places: int | None = None) -> bool:
        """Exact, or close in enough digits: 1.4 is right for √2, and 1 is too coarse.

        `stated_places` are what a sheet has said are enough, however few digits they leave.
        """
        if not self.matches(true):
            return False
        if not self.is_coarse or self.is_exactly(true):
            return True
        padded = replace(self, places=max(self.places or 0, stated_places or USUAL_PLACES))
        return padded.matches(true) and (stated_places is not None or not padded.is_coarse)

    def is_round_figure_for(self, true: Fraction) -> bool:
        """1200 for 1234.5, where the zeros only hold places. A whole number needs no rounding."""
        if self.places != 0 or true.denominator == 1:
            return False
        steps = (10**zeros for zeros in range(1, self.digits - 1))
        return any(self.value == rounded(true / step, 0) * step for step in steps)


class Stage(StrEnum):
    """The steps of a working that are marked. Only leave-one-out has a score."""

    DISTANCES = "distances"
    NEIGHBOURS = "neighbours"
    ANSWER = "answer"
    SCORE = "score"


class Undecided(Enum):
    TIE = "a tie"


TIE = Undecided.TIE
# A class, a number for regression, or the verdict that the vote is tied.
Prediction = str | Written | Undecided


@frozen
class Attempt:
    """Any part may be left out. Rows are given by their index in the dataset.

    With `is_unnamed`, the distances were a bare list, which is taken to be in row order.
    """

    distances: Mapping[int, Written] = field(default_factory=dict)
    neighbours: frozenset[int] | None = None
    answer: Prediction | None = None
    is_unnamed: bool = False


class Convention(StrEnum):
    """Ways to be right that differ from ours."""

    SORTED = "sorted-list"
    SQUARED = "squared-distances"
    SIMILARITY = "similarities"
    SHARES = "hamming-shares"
    ROUNDED_FIGURES = "rounded-figures"
    SHARE = "ties-share"
    FIRST = "ties-first"
    ALL = "ties-all"
    OWN_PICK = "own-pick-of-tied-rows"
    TIED_VOTE = "other-tied-class"


@frozen
class Standard:
    """What counts as right.

    `check` doesn't know the student's course, so it accepts any usual convention. A worksheet is
    stricter: it asks for the distances themselves, and states its tie rules and decimal places.
    """

    stated_places: int | None = None

    @property
    def is_stated(self) -> bool:
        return self.stated_places is not None

    @property
    def carried(self) -> tuple[int, int]:
        """The places that a careful student may have carried. `explain` prints 3.

        Fewer is rounding too early, and more would make no difference.
        """
        fewest = self.stated_places or 3
        return fewest, fewest + 1
