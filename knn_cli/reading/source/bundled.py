"""The tables that come with knn."""

from pathlib import Path
from typing import NamedTuple


class Bundled(NamedTuple):
    name: str
    description: str
    credit: str
    query: str
    k: int
    path: Path


def bundled_tables() -> dict[str, Bundled]:
    import tomllib  # Most runs read a file, and never come here.

    package = Path(__file__).parents[2]
    # A wheel holds the tables inside the package; a checkout has them beside it.
    folder = (
        package / "datasets" if (package / "datasets").is_dir() else package.parent / "datasets"
    )
    index = tomllib.loads((folder / "index.toml").read_text(encoding="utf-8"))
    return {name: Bundled(name, path=folder / f"{name}.csv", **index[name]) for name in index}
