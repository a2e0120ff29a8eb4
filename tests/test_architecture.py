import ast
import subprocess
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "knn_cli"
LIBRARIES = {"rich", "typer", "numpy", "textual", "matplotlib", "chardet", "python_calamine", "PIL"}
BASE = {"maths", "core", "metrics"}
MAY_IMPORT = {
    "maths": {"lesson"},
    "core": BASE,
    "metrics": BASE,
    "search": BASE | {"experiments", "numpy"},
    "experiments": BASE | {"search", "numpy"},
    "reading": BASE | {"numpy", "chardet", "python_calamine"},
    "practice": BASE | {"experiments", "reading"},
    "lesson": BASE | {"experiments", "practice"},
    "render": BASE | {"experiments", "practice", "lesson", "rich", "matplotlib", "numpy"},
    "present": BASE | {"search", "reading", "lesson", "render", "api", "rich", "textual", "PIL"},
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
    watched = {*LIBRARIES, *MAY_IMPORT, "cli"} - {package}
    assert set(imports_of(package)) & watched <= MAY_IMPORT[package]


@pytest.mark.parametrize(
    "line", ["--help", "explain small.csv --query 1,2", "tune iris", "present -h"]
)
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
    loaded = {one.rpartition("|")[2].strip() for one in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "textual", "matplotlib", "pydantic", "python_calamine"}
