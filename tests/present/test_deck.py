import base64
import hashlib
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("homework")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
# Presses each key, and notes what is then on the screen. A number is a tap that far across.
DRIVER = """
const seen = KEYS.map((key) => {
  const event = typeof key === "number"
    ? new MouseEvent("click", {clientX: key * innerWidth, bubbles: true})
    : new KeyboardEvent("keydown", {key, bubbles: true});
  document.body.dispatchEvent(event);
  const showing = [...document.querySelectorAll("section")].filter((one) => one.offsetHeight);
  const text = showing[0].querySelector(".text");
  const words = showing[0].textContent + document.querySelector("footer").innerText;
  return {
    count: showing.length,
    words: words.replace(/\\s+/g, " "),
    pictures: showing[0].querySelectorAll("svg").length,
    spills: text.scrollHeight > text.clientHeight + 1 || text.scrollWidth > text.clientWidth + 1,
    type: parseFloat(getComputedStyle(text).fontSize) / innerWidth,
  };
});
document.title = JSON.stringify(seen);
"""


def chromium(*arguments):
    quiet = "--disable-gpu --no-first-run --disable-background-networking --disable-sync"
    flags = ["--headless", *quiet.split(), "--disable-component-update", "--user-data-dir=profile"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    done = subprocess.run(
        [CHROMIUM, *flags, *arguments], capture_output=True, timeout=90, check=True
    )
    return done.stdout.decode()


def driven(page, keys, size):
    """The page's own policy stays, so its script runs only if that allows it."""
    driver = DRIVER.replace("KEYS", json.dumps(keys))
    digest = base64.b64encode(hashlib.sha256(driver.encode()).digest()).decode()
    page = page.replace("script-src ", f"script-src 'sha256-{digest}' ")
    copy = Path("driven.html")
    copy.write_text(page.replace("</body>", f"<script>{driver}</script></body>"), encoding="utf-8")
    dom = chromium(f"--window-size={size}", "--dump-dom", copy.absolute().as_uri())
    return json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))


def slides(knn, line):
    result = knn(f"present {line} -o slides.html")
    assert result.status == 0, result.err
    return Path("slides.html").read_text(encoding="utf-8")


@needs_browser
def test_keys_and_taps_drive_the_deck_and_it_prints_a_slide_a_page(knn):
    page = slides(knn, "fitness")
    assert len(page.encode()) < 1_000_000
    walk = ["PageUp", *(" " for _ in range(12))]
    others = ["+", "+", "r", "c", "Home", 0.9, 0.9, 0.1, "-", "End"]
    seen = driven(page, walk + others, "1024,768")
    assert all(slide["count"] == 1 and slide["pictures"] and not slide["spills"] for slide in seen)
    assert min(slide["type"] for slide in seen) > 1 / 60
    words = [slide["words"] for slide in seen]
    assert "What do you think" in words[0]
    assert [at for at in range(13) if "Prediction" in words[at]] == [11, 12]
    assert "Fit, with 2 of 3 votes" in words[12]
    assert "Fit, with 3 of 5 votes" in words[14]
    assert "The shading is the prediction" in words[15]
    assert (seen[16]["pictures"], "training" in words[16]) == (2, True)
    assert "k = 5 nearest" in words[17]
    assert words[18] == words[20] != words[19]
    assert "Fit, with 3 of 4 votes" in words[22]

    chromium("--print-to-pdf=slides.pdf", Path("slides.html").absolute().as_uri())
    assert len(re.findall(rb"/Type /Page\b", Path("slides.pdf").read_bytes())) == 13


def test_the_deck_is_whole_in_itself_and_a_table_s_text_stays_text(knn):
    Path("odd.csv").write_text("Name,x,Class\n</script>,1,<b>\n<img>,2,<b>\n{k},4,&\n")
    page = slides(knn, "odd.csv --query 3 --ascii")
    assert page.isascii()
    assert "<math" in page
    assert "default-src 'none'" in page
    assert not re.search(r"\b(src|href)=|url\(|@import|<img|<b>[^rct]", page)
    assert page.count("</script>") == 1
    assert "&lt;/script&gt;" in page


def test_only_keys_that_work_are_offered(knn):
    page = slides(knn, "given.csv --metric given")
    assert set(re.findall('<button data-key="(.)"', page)) == set("←→+-t")
    assert "--ties first" in page


def test_slides_replace_neither_the_table_nor_a_file_of_another_kind(knn):
    Path("table.html").write_text("x,Class\n1,a\n2,b\n3,b\n")
    assert "is an input" in knn("present table.html --query 1 -o table.html").words
    assert ".html" in knn("present fitness -o slides.txt").err
    assert not Path("slides.txt").exists()
