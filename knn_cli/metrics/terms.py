"""Metrics that make one term of each feature's difference, and then gather the terms."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import ClassVar

from knn_cli.maths.exact import ZERO, power
from knn_cli.maths.expression import (
    Expression,
    Formula,
    Numeral,
    Over,
    Word,
    call,
    minus,
    plus,
    times,
    unsigned,
)
from knn_cli.maths.numerals import typed
from knn_cli.metrics.metric import Measurement, Metric, Pair, Shown
from knn_cli.scales import FeatureScale, Scaling


class TermMetric(Metric):
    """Unless a metric says otherwise: Σ|Δ|^p, with p its `exponent`, and then the p-th root."""

    is_length: ClassVar[bool] = True
    # Whether numbers too are only compared, as text is, and not subtracted.
    only_compares: ClassVar[bool] = False
    gap_rule: ClassVar[str] = (
        "If a value is missing, skip that feature and scale the sum up to make up for it. "
        "With 2 features used out of 3, for example, multiply by 3/2."
    )

    def between(self, pairs: Sequence[Pair], scaling: Scaling) -> Measurement | None:
        """A feature that is skipped has a term of 0."""
        terms = [ZERO] * len(scaling)
        for pair in pairs:
            term = self.term(self.difference(pair), pair.scale)
            # Nothing times an irrational number is still exactly nothing, and can tie exactly.
            if term and pair.scale.weight:
                terms[pair.place] = pair.scale.weight * term
        return self.from_terms(terms, pairs, scaling)

    def from_terms(
        self, terms: Sequence[Fraction], pairs: Sequence[Pair], scaling: Scaling
    ) -> Measurement | None:
        used, every = weights_of(pairs, scaling)
        if not used:
            return None
        total = self.evened(self.gathered(terms), used, every)
        return Measurement(total, tuple(terms), self.exponent)

    def difference(self, pair: Pair) -> Fraction:
        return Fraction(pair.row != pair.query) if self.only_compares else pair.difference

    def term(self, difference: Fraction, scale: FeatureScale) -> Fraction:
        """|Δ|^p, once scaled. Even powers go through the variance to stay exact."""
        if not scale.is_scaled:
            return power(abs(difference), self.exponent)
        if self.exponent % 2 == 0:
            return power(difference * difference * scale.stretch_squared, self.exponent / 2)
        return power(abs(difference) * scale.stretch, self.exponent)

    def gathered(self, terms: Iterable[Fraction]) -> Fraction:
        return sum(terms, ZERO)

    def evened(self, total: Fraction, used: Fraction, every: Fraction) -> Fraction:
        """So that a row doesn't seem nearer just because it has gaps."""
        return total if used == every else total * every / used

    # The same steps again, as they are written.

    def written_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        return unsigned(difference)

    def written_gathered(self, terms: Sequence[Expression]) -> Expression:
        return plus(terms)

    def written_evened(self, total: Expression, used: Fraction, every: Fraction) -> Expression:
        if used == every:
            return total
        return times(Over(typed(every), typed(used), small=True), total)

    def written_root(self, total: Expression) -> Expression:
        return total

    def weighted_term(
        self, difference: Expression, scale: FeatureScale, is_text: bool
    ) -> Expression:
        term = self.written_term(difference, scale, is_text)
        return term if scale.weight == 1 else times(typed(scale.weight), term)

    def written_whole(
        self, terms: Sequence[Expression], used: Fraction, every: Fraction
    ) -> Expression:
        return self.written_root(self.written_evened(self.written_gathered(terms), used, every))

    def subtractions(self, shown: Shown) -> list[Expression]:
        return [
            call(Word("diff"), row, query)
            if self.only_compares or isinstance(pair.row, str)
            else minus(row, query)
            for pair, row, query in zip(shown.pairs, shown.row, shown.query, strict=True)
        ]

    def differences(self, shown: Shown) -> list[Numeral]:
        """Of the values as they are shown, which are scaled unless the term does that."""
        return [
            shown.write(self.difference(pair) * (1 if self.own_scale else pair.scale.stretch))
            for pair in shown.pairs
        ]

    def terms(self, shown: Shown) -> list[Numeral]:
        return [shown.write(shown.measurement.terms[pair.place]) for pair in shown.pairs]

    def worked(self, shown: Shown, *, briefly: bool = False) -> list[Formula]:
        used, every = weights_of(shown.pairs, shown.scaling)

        def from_differences(differences: Sequence[Expression]) -> Expression:
            terms = [
                self.weighted_term(difference, pair.scale, isinstance(pair.row, str))
                for difference, pair in zip(differences, shown.pairs, strict=True)
            ]
            return self.written_whole(terms, used, every)

        steps = [from_differences(self.subtractions(shown))]
        if not briefly:
            steps.append(from_differences(self.differences(shown)))
        steps.append(self.written_whole(self.terms(shown), used, every))
        if self.exponent != 1:
            steps.append(self.written_root(shown.write(shown.measurement.total)))
        # Some metrics have fewer stages than others, and then one stage repeats the last.
        return [Formula(shown.head, list(dict.fromkeys([*steps, shown.distance])))]


def weights_of(pairs: Sequence[Pair], scaling: Scaling) -> tuple[Fraction, Fraction]:
    """How many features were used, and how many there are, each counted by its weight."""
    every = sum((scale.weight for scale in scaling), ZERO)
    if len(pairs) == len(scaling):
        return every, every
    return sum((pair.scale.weight for pair in pairs), ZERO), every
