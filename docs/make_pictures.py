"""Makes the README's pictures afresh. Run it with the project's Python, from any folder."""

import asyncio
import re
from pathlib import Path

from knn_cli.cli.app import run
from knn_cli.core.method import Method
from knn_cli.lesson.sheet import Detail
from knn_cli.present.app import Projector
from knn_cli.present.what_if import WhatIf
from knn_cli.reading.cells.table import read_table
from knn_cli.reading.instructions import ReadingOptions
from knn_cli.reading.problem import read_problem
from knn_cli.render.terminal.pen import Pen

DOCS = Path(__file__).parent


async def screenshot():
    problem = read_problem(read_table("fitness", ReadingOptions()), "170,74")
    app = Projector(WhatIf.of(problem.dataset, problem.query, Method(), Detail(), ()), None, Pen())
    async with app.run_test(size=(80, 24)) as pilot:
        while not any(line.drawing for line in app.show.page):
            await pilot.press("right")
        svg = app.export_screenshot(title="knn present fitness --query 170,74")
    # The picture should need no network, so it does without the web font.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")


(DOCS / "present.svg").write_text(asyncio.run(screenshot()), encoding="utf-8")
axes = "bill_length_mm,bill_depth_mm"
run(["plot", "penguins", "--k", "1,5,75", "--axes", axes, "-o", str(DOCS / "regions.png")])
