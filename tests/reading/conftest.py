import io
import sys

import pytest

from knn_cli.errors import InputError
from knn_cli.reading.cells import table
from knn_cli.reading.large import array_cells as arrays
from knn_cli.reading.large import scanning
from knn_cli.reading.problem import read_problem
from knn_cli.reading.settings import ReadingOptions


class Reader:
    """Pipes text or bytes to the reader, as a small table or through the large-table code."""

    def __init__(self, large=False):
        self.large = large

    def patched(self, patch, content):
        data = content.encode() if isinstance(content, str) else content
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        if self.large:
            patch.setattr(table, "LARGE_BYTES", 0)
            patch.setattr(scanning, "STRETCH_BYTES", 30)
            patch.setattr(arrays, "BLOCK_ROWS", 16)

    def table(self, content, **options):
        with pytest.MonkeyPatch.context() as patch:
            self.patched(patch, content)
            return table.read_table("-", ReadingOptions(**options))

    def __call__(self, content, query=None, **options):
        with pytest.MonkeyPatch.context() as patch:
            self.patched(patch, content)
            read = table.read_table("-", ReadingOptions(**options))
            return read_problem(read, query, needs_query=False)

    def refusal(self, content, query=None, **options):
        with pytest.raises(InputError) as caught:
            self(content, query, **options)
        return caught.value

    @staticmethod
    def rows(problem):
        """Each row as (feature, ..., target)."""
        rows = map(problem.dataset.row, range(len(problem.dataset)))
        return [(*row.point, row.target) for row in rows]


@pytest.fixture(scope="session", params=["small", "large"])
def read(request):
    return Reader(large=request.param == "large")


@pytest.fixture(scope="session")
def small():
    return Reader()


@pytest.fixture(scope="session")
def large():
    return Reader(large=True)
