"""The limits of floats, and quick powers of them."""

import numpy as np

from knn_cli.search.arrays.integers import Array

EPSILON = 2.0**-52
LARGEST_EXACT = 2.0**52
TINY = 1e-300


def norms(gaps: Array, exponent: float = 2) -> Array:
    """For each line: raise to the power, add up, and take the root."""
    if exponent == 2:
        totals: Array = np.einsum("ij,ij->i", gaps, gaps)
    else:
        totals = np.einsum("ij->i", raised(np.abs(gaps), exponent))
    return totals ** (1 / exponent)


def raised(gaps: Array, exponent: float) -> Array:
    """A whole power is several times faster by multiplying."""
    if exponent % 1:
        return gaps**exponent
    if exponent == 1:
        return gaps
    powers = raised(gaps, exponent // 2) ** 2
    if exponent % 2:
        powers *= gaps
    return powers
