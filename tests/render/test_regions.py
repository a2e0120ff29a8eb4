from fractions import Fraction

import pytest

from knn_cli.core.method import Method
from knn_cli.core.scaling import fit_scaling
from knn_cli.core.working import work_out
from knn_cli.lesson.figure import Window
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem
from knn_cli.render.labels import Box, Space
from knn_cli.scales import NO_SCALING, SCALES
from knn_cli.search.regions import regions


@pytest.mark.parametrize(
    ("scale", "window"), [(NO_SCALING, (147, 176, 49, 80)), (SCALES["zscore"], (-2, 2, -2, 2))]
)
def test_regions_are_what_explain_would_answer(scale, window):
    dataset = read_problem(read_table("fitness", ReadingOptions()), None).dataset
    method, (xs, ys) = Method(scale=scale), Window(*window).grid(7, 7)
    across, up = fit_scaling(dataset, scale)

    def explained(x, y):
        query = Fraction(across.undo(x)), Fraction(up.undo(y))
        return dataset.classes.index(work_out(dataset, query, method).decision.prediction)

    assert regions(dataset, (0, 1), method, xs, ys) == [[explained(x, y) for x in xs] for y in ys]


def test_labels_never_overlap_each_other_or_their_mark():
    mark = Box(10, 5, 1, 1)
    space = Space(Box(0, 0, 21, 11), [mark], cost=lambda box: 0)
    placed = [box for _ in range(9) if (box := space.claim(mark.around(4, 1, gap=1), margin=1))]
    assert 4 <= len(placed) < 9
    assert not any(a.overlaps(b) for a in placed for b in [mark, *placed] if a is not b)
