"""Which classes are taken for which, and the scores that are read from that."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction

from knn_cli.frozen import frozen

# Classes are imbalanced when the commonest has this many times the rows of the rarest.
IMBALANCE = 3


@frozen
class Confusion:
    """`counts[truth][prediction]`. A ratio is None where it would divide by zero."""

    labels: Sequence[str]
    counts: Sequence[Sequence[int]]

    @classmethod
    def of(cls, labels: Sequence[str], pairs: Iterable[tuple[float, float]]) -> "Confusion":
        """Each pair is a row's truth and its prediction, as places in `labels`."""
        found, places = Counter(pairs), range(len(labels))
        return cls(labels, [[found[truth, guess] for guess in places] for truth in places])

    @property
    def truly(self) -> list[int]:
        return [sum(line) for line in self.counts]

    @property
    def called(self) -> list[int]:
        return [sum(line) for line in zip(*self.counts, strict=True)]

    @property
    def precision(self) -> list[Fraction | None]:
        return self._right_out_of(self.called)

    @property
    def recall(self) -> list[Fraction | None]:
        return self._right_out_of(self.truly)

    @property
    def f1(self) -> list[Fraction | None]:
        """2PR / (P + R), in a form that still has a value when no row of the class is found."""
        pairs = zip(self.truly, self.called, strict=True)
        return self._right_out_of([Fraction(truly + called, 2) for truly, called in pairs])

    @property
    def balanced_accuracy(self) -> Fraction:
        recalls = [recall for recall in self.recall if recall is not None]
        return sum(recalls, Fraction(0)) / len(recalls)

    @property
    def rare_class(self) -> int | None:
        """The place of the rarest class that was tested, if the classes are imbalanced."""
        truly = self.truly
        fewest = min(filter(None, truly))
        return truly.index(fewest) if max(truly) >= IMBALANCE * fewest else None

    def _right_out_of(self, totals: Sequence[int | Fraction]) -> list[Fraction | None]:
        return [
            Fraction(self.counts[place][place]) / total if total else None
            for place, total in enumerate(totals)
        ]
