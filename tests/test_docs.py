"""The manual's commands run, its output is real, and its reference is complete."""

import os
import re
from pathlib import Path

import pytest

from knn_cli.cli.app import COMMANDS
from knn_cli.practice.attempt import Convention
from knn_cli.practice.slips import SlipKind

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHOWN = re.compile(r"```console\n\$ knn (.*)\n(?s:.*?)```")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_shown_output_is_what_the_command_prints(knn, page):
    fresh = SHOWN.sub(
        lambda shown: f"```console\n$ knn {shown[1]}\n{knn(shown[1]).out}```", text_of(page)
    )
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(fresh, encoding="utf-8")
    assert text_of(page) == fresh


@pytest.mark.parametrize("page", ["README.md", "docs/teaching.md", "docs/exercises.md"])
def test_the_commands_to_try_work(knn, page):
    lines = re.findall(r"`knn ([^`]+)`", text_of(page))
    needs_more = re.compile(r"DATA|\.csv|explain - |^present \w+( --browser)?$")
    runnable = [line for line in lines if not needs_more.search(line)]
    statuses = {line: knn(line).status for line in runnable}
    assert statuses == {line: int(line.startswith("check")) for line in runnable}
    assert len(runnable) > 5


def test_the_reference_has_every_command_and_option_and_no_others(knn):
    reference = "".join(text_of(page) for page in PAGES if page.stem not in ("speed", "formats"))
    assert sorted(re.findall(r"^## `knn (\w+)", reference, re.MULTILINE)) == sorted(COMMANDS)
    helps = "".join(knn(f"{command} -h").out for command in ["", *COMMANDS])
    assert set(OPTION.findall(reference)) == set(OPTION.findall(helps))


def test_every_slip_and_convention_is_documented():
    assert [
        name for name in [*SlipKind, *Convention] if f"`{name}`" not in text_of("docs/homework.md")
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []
