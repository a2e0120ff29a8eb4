"""Makes the README's pictures afresh. Run it with the project's Python, from any folder.

The worksheet needs pdflatex and pdftoppm, and the live playground needs Chromium.
"""

import asyncio
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from threading import Thread

from playwright.sync_api import sync_playwright

from knn_cli.api.present import present
from knn_cli.cli.app import run
from knn_cli.present.app import Projector
from knn_cli.present.live import Live, Server

DOCS = Path(__file__).parent


async def screenshot():
    _, what_if = present("fitness")
    app = Projector(what_if)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("end", "r")
        svg = app.export_screenshot(title="knn present fitness")
    # The picture should need no network, so it does without the web font.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    return svg.replace("Fira Code", "DejaVu Sans Mono, Menlo, Consolas")


def photograph_playground():
    """With the regions shaded, and the pointer on P3."""
    live = Live(present("fitness").what_if)
    with Server(live) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic", "--disable-sync"]
        )
        page = browser.new_page(viewport={"width": 1440, "height": 810})
        page.goto(server.address)
        page.keyboard.press("End")
        page.keyboard.press("r")
        page.wait_for_selector("[data-key=r][aria-pressed=true]")
        page.evaluate("(position) => send('point', position)", live.canvas.position((165, 72)))
        page.wait_for_selector(".formula")
        page.screenshot(path=DOCS / "live.png")
        server.shutdown()


photograph_playground()
(DOCS / "present.svg").write_text(asyncio.run(screenshot()), encoding="utf-8")
axes = "bill_length_mm,bill_depth_mm"
run(["plot", "penguins", "--k", "1,5,75", "--axes", axes, "-o", str(DOCS / "regions.png")])

with tempfile.TemporaryDirectory() as folder:
    run(["practice", "--seed", "7", "-o", f"{folder}/sheet.tex"])
    subprocess.run(["pdflatex", "-interaction=batchmode", "sheet.tex"], cwd=folder, check=True)
    top = ["-singlefile", "-r", "100", "-x", "40", "-y", "50", "-W", "750", "-H", "708"]
    subprocess.run(
        ["pdftoppm", "-png", *top, f"{folder}/sheet.pdf", DOCS / "worksheet"], check=True
    )
