import pytest

from knn_cli.search import job
from knn_cli.search.arrays import batches, crowds, refit, scan, tree


@pytest.fixture
def each_path(monkeypatch):
    """Loop over this to send small tables through plain Python, then through a deep tree."""

    def paths():
        monkeypatch.setattr(tree, "LEAF_ROWS", 8)
        monkeypatch.setattr(scan, "SAMPLE_STEP", 2)
        monkeypatch.setattr(batches, "FEW_PILES", 3)
        monkeypatch.setattr(batches, "MOST_THREADS", 1)
        monkeypatch.setattr(refit, "FEW_VALUES", 4)
        monkeypatch.setattr(crowds, "CROWD", 0.2)
        for path, limit in ("plain Python", float("inf")), ("NumPy", 0):
            monkeypatch.setattr(job, "DIFFERENCES_PER_IMPORT", limit)
            yield path

    return paths
