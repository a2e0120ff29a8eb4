import pytest

from knn_cli.search import boxes, distance, job, neighbours, points, vote


@pytest.fixture
def each_path(monkeypatch):
    """Loop over this to send small tables through the core alone, then through tiny boxes."""

    def paths():
        monkeypatch.setattr(boxes, "SMALLEST_BOX", 8)
        monkeypatch.setattr(boxes, "BOX_SIZE", 0)
        monkeypatch.setattr(neighbours, "LARGE_TIE", 0.2)
        monkeypatch.setattr(distance, "SLICE_ROWS", 30)
        monkeypatch.setattr(points, "FEW_FITS", 4)
        monkeypatch.setattr(vote, "MOST_THREADS", 1)
        for path, limit in ("plain Python", float("inf")), ("NumPy", 0):
            monkeypatch.setattr(job, "DIFFERENCES_PER_IMPORT", limit)
            yield path

    return paths
