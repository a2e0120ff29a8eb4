"""What a student wrote down."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction

from knn_cli.maths.exact import rounded, settle, truncated


@dataclass(frozen=True)
class Written:
    """A number as it was written. One left exact, such as √89 or 4/3, has no `places`."""

    text: str
    value: Fraction
    places: int | None

    def matches(self, true: Fraction) -> bool:
        """Right as far as it goes, whether it was rounded or cut short."""
        true = settle(true)
        if self.places is None:
            return settle(self.value) == true
        return self.value in (rounded(true, self.places), truncated(true, self.places))

    def points_to(self, candidate: Fraction) -> bool:
        """Matches in enough digits to be no coincidence. A bare 7 matches far too much."""
        digits = len(str(abs(int(self.value * 10 ** (self.places or 0)))))
        telling = digits >= (2 if self.places else 3) or (self.places or 0) >= 2
        return self.matches(candidate) if telling else settle(self.value) == settle(candidate)


class Undecided(Enum):
    TIE = "a tie"


TIE = Undecided.TIE
# A class, a number for regression, or the verdict that the vote is tied.
Answer = str | Written | Undecided


@dataclass(frozen=True)
class Attempt:
    """Any part may be left out. Rows are given by their index in the dataset.

    With `is_unnamed`, the distances were a bare list, which is taken to be in row order.
    """

    distances: Mapping[int, Written] = field(default_factory=dict)
    neighbours: frozenset[int] | None = None
    answer: Answer | None = None
    is_unnamed: bool = False
