import pytest

from knn_cli.search import job
from knn_cli.search.arrays import scan, tree


@pytest.fixture
def each_path(monkeypatch):
    """Loop over this to send small tables through plain Python, then through a deep tree."""

    def paths():
        monkeypatch.setattr(tree, "BOX_ROWS", 8)
        monkeypatch.setattr(scan, "SAMPLE_STEP", 2)
        for large in False, True:
            monkeypatch.setattr(job.Job, "is_large", large)
            yield "NumPy" if large else "plain Python"

    return paths
