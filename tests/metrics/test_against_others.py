"""Each metric's distances, held to SciPy, scikit-learn or a sum written out here."""

import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial import distance as scipy
from sklearn.metrics.pairwise import nan_euclidean_distances

from knn_cli.columns import column_of
from knn_cli.core.dataset import Dataset
from knn_cli.core.method import Method
from knn_cli.core.working import work_out
from knn_cli.metrics.catalogue import METRICS
from knn_cli.scales import SCALES, OwnDivisor, OwnRange

NAMES = "abcde"
WEIGHTS = [2, 0.5, 1, 0, 3]
WEIGHED = tuple(zip(NAMES, map(Fraction, WEIGHTS), strict=True))
OTHERS = {
    "euclidean": scipy.euclidean,
    "manhattan": scipy.cityblock,
    "chebyshev": scipy.chebyshev,
    "minkowski": lambda a, b, w=None: scipy.minkowski(a, b, 3, w),
    "cosine": scipy.cosine,
    "correlation": scipy.correlation,
}


def drawn(seed, cell=lambda draw: round(draw.uniform(-9, 9), 2)):
    draw = random.Random(seed)
    *rows, query = [[cell(draw) for _ in NAMES] for _ in range(13)]
    return rows, query


def with_gaps(draw):
    return None if draw.random() < 0.2 else round(draw.uniform(-9, 9), 2)


def distances(rows, query, metric, **method):
    dataset = Dataset(tuple(map(column_of, NAMES, zip(*rows, strict=True))), None, range(len(rows)))
    point = tuple(
        one if one is None or isinstance(one, str) else Fraction(str(one)) for one in query
    )
    ranking = work_out(dataset, point, Method(1, METRICS[metric], **method)).ranking
    in_order = sorted(ranking, key=lambda ranked: ranked.row.index)
    return pytest.approx([float(ranked.measurement.distance) for ranked in in_order])


@pytest.mark.parametrize("metric", OTHERS)
@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_distances_are_scipys(metric, scale):
    rows, query = drawn(metric)
    table = np.array([*rows, query])
    if scale == "zscore":
        table = (table - np.mean(rows, axis=0)) / np.std(rows, axis=0)
    theirs = [OTHERS[metric](row, table[-1]) for row in table[:-1]]
    assert theirs == distances(rows, query, metric, scale=SCALES[scale])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "minkowski"])
def test_feature_weights_multiply_the_terms(metric):
    rows, query = drawn(metric)
    theirs = [OTHERS[metric](row, query, w=WEIGHTS) for row in rows]
    assert theirs == distances(rows, query, metric, feature_weights=WEIGHED)


@pytest.mark.parametrize("seed", range(5))
def test_jaccard_and_hamming_are_scipys(seed):
    rows, query = drawn(seed, lambda draw: int(draw.random() < 0.25))
    assert [scipy.jaccard(row, query) for row in rows] == distances(rows, query, "jaccard")
    assert [5 * scipy.hamming(row, query) for row in rows] == distances(rows, query, "hamming")


@pytest.mark.parametrize("seed", range(5))
def test_gaps_are_skipped_as_scikit_learn_skips_them(seed):
    rows, query = drawn(seed, with_gaps)
    theirs = nan_euclidean_distances(np.array(rows, float), np.array([query], float))[:, 0]
    assert list(theirs[~np.isnan(theirs)]) == distances(rows, query, "euclidean")


@pytest.mark.parametrize("seed", range(5))
def test_gower_is_the_weighted_mean_of_the_features_that_both_have(seed):
    rows, query = drawn(seed, with_gaps)
    for at, row in enumerate([*rows, query]):
        row[0] = "xyz"[at % 3]
    table = np.array([row[1:] for row in rows], float)
    parts = abs(table - np.array(query[1:], float)) / (np.nanmax(table, 0) - np.nanmin(table, 0))
    parts = np.ma.masked_invalid(np.column_stack([[row[0] != query[0] for row in rows], parts]))
    theirs = list(np.ma.average(parts, axis=1, weights=WEIGHTS))
    assert theirs == distances(rows, query, "gower", feature_weights=WEIGHED)


def test_own_scales_come_first_and_other_features_follow_the_scale():
    rows, query = drawn(0)
    own = ("a", OwnDivisor(Fraction(2))), ("b", OwnRange(Fraction(10), Fraction(60)))
    spreads = np.array([2, 50, *np.ptp(rows, axis=0)[2:]])
    theirs = [scipy.euclidean(row / spreads, query / spreads) for row in rows]
    assert theirs == distances(rows, query, "euclidean", scale=SCALES["minmax"], own_scales=own)


def test_a_correlation_of_one_is_exact_even_between_z_scores():
    dataset = Dataset((column_of("a", [1, 2, 9]), column_of("b", [5, 7, 1])), None, range(3))
    method = Method(1, METRICS["correlation"], SCALES["zscore"])
    ranking = work_out(dataset, (Fraction(0), Fraction(9)), method).ranking
    assert [(one.rank, one.measurement.distance) for one in ranking] == [(1, 0), (1, 0), (3, 2)]
