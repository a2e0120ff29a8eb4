import pytest

import knn_cli
from knn_cli.lesson.figure import Figure


@pytest.fixture
def figure_of(usual_environment, tmp_path):
    """The figure that a job draws. A table with line breaks in it is saved as a file first."""

    def figure(table, *arguments, job="plot", **options):
        if "\n" in table:
            (tmp_path / "table.csv").write_text(table, encoding="utf-8")
            table = "table.csv"
        lesson = getattr(knn_cli, job)(table, *arguments, **options).lesson
        figures = [
            block for step in lesson.steps for block in step.blocks if isinstance(block, Figure)
        ]
        return figures[0] if figures else None

    return figure
