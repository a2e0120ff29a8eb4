import ast
import re
import subprocess
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from knn_cli.cli.app import COMMANDS
from knn_cli.metrics.catalogue import METRICS

PACKAGE = Path(__file__).parent.parent / "knn_cli"
LIBRARIES = {"rich", "typer", "numpy", "textual", "matplotlib", "chardet", "python_calamine"}
NEVER_IMPORTED = {"pandas", "polars", "sklearn", "scipy", "PIL", "multiprocessing"}
BASE = {"maths", "core", "metrics"}
RESULTS = BASE | {"experiments", "practice"}
MAY_IMPORT = {
    "maths": set(),
    "core": BASE,
    "metrics": BASE,
    "search": BASE | {"numpy"},
    "experiments": BASE | {"search", "numpy"},
    "reading": BASE | {"numpy", "chardet", "python_calamine"},
    "practice": BASE | {"experiments", "search", "reading"},
    "lesson": RESULTS,
    "render": BASE | {"lesson", "rich", "matplotlib", "numpy"},
    "api": RESULTS | {"search", "reading", "lesson", "render", "present", "numpy"},
    "present": RESULTS | {"api", "search", "reading", "lesson", "render", "rich", "textual"},
}


def imports_of(package):
    for path in (PACKAGE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name in (
                    [node.module] if hasattr(node, "module") else [a.name for a in node.names]
                ):
                    yield name.removeprefix("knn_cli.").partition(".")[0]


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_toward_the_core(package):
    watched = {*LIBRARIES, *NEVER_IMPORTED, *MAY_IMPORT, "cli"} - {package}
    assert set(imports_of(package)) & watched <= MAY_IMPORT[package]


def import_graph(*packages):
    """Each module of these packages, with all of ours that it imports, lazily or not."""
    graph = {}
    for path in (path for package in packages for path in (PACKAGE / package).rglob("*.py")):
        imported = graph[".".join(path.relative_to(PACKAGE).with_suffix("").parts)] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("knn_cli."):
                module = node.module.removeprefix("knn_cli.")
                imported |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return graph


def test_the_interfaces_have_no_circle_of_imports():
    graph = import_graph("api", "cli", "present")
    order = list(TopologicalSorter(graph).static_order())  # A circle raises CycleError.
    # `job` imports this one lazily.
    assert order.index("api.common.pipeline") < order.index("api.common.job")


@pytest.mark.parametrize("package", ["api/common", "present"])
def test_what_the_jobs_use_imports_no_job(package):
    imported = set().union(*import_graph(package).values())
    from_api = {name for name in imported if name.startswith("api.")}
    assert {name.split(".")[1] for name in from_api} == {"common"}


def test_the_files_of_api_are_the_commands():
    assert {path.stem for path in (PACKAGE / "api").glob("*.py")} == {"__init__", *COMMANDS}


@pytest.mark.parametrize("package", ["search", "reading", "experiments", "render", "present"])
def test_metrics_are_known_by_name_only_in_their_own_files(package):
    names = re.compile("|".join(f'"{name}"' for name in METRICS if name != "given"))
    texts = {
        path.name: path.read_text(encoding="utf-8") for path in (PACKAGE / package).rglob("*.py")
    }
    assert [name for name, text in texts.items() if names.search(text)] == []


@pytest.mark.parametrize("line", ["--help", "explain small.csv --query 1,2", "present -h"])
def test_small_jobs_load_no_heavy_library(program, line):
    Path("small.csv").write_text("x,y,label\n1,2,a\n3,4,b\n")
    python, *module = program
    done = subprocess.run(
        [python, "-X", "importtime", *module, *line.split()],
        capture_output=True,
        text=True,
        encoding="utf-8",
        check=True,
    )
    loaded = {entry.rpartition("|")[2].strip() for entry in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "textual", "matplotlib", "pydantic", "python_calamine"}
