"""The jobs that are timed. `workloads.py NAME FOLDER` writes the tables of one of them."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    """`rival` is scikit-learn's faster algorithm for the job, or None to time knn alone.

    The "library" command is `predict` called on arrays, and timed inside its process.
    """

    command: str
    rows: int
    features: int
    queries: int = 1
    cells: str = "two decimals"
    k: int = 5
    metric: str = "euclidean"
    options: str = ""
    rival: str | None = None


PREDICT = Workload("predict", 100_000, 8, 10_000)
BATCH = Workload("predict", 20_000, 16, 2_000, rival="brute")
LIBRARY = replace(PREDICT, command="library", rival="kd_tree")
MILLION = Workload("explain", 1_000_000, 8)
TUNE = Workload("tune", 20_000, 8, k=25)
WORKLOADS = {
    "classroom": Workload("explain", 6, 2, rival="brute"),
    "million": replace(MILLION, rival="brute"),
    "predict": replace(PREDICT, rival="kd_tree"),
    "wide": Workload("predict", 20_000, 64, 2_000, rival="brute"),
    "ties": replace(PREDICT, features=6, cells="ratings of 1 to 5", rival="kd_tree"),
    "outlier": replace(PREDICT, cells="one outlier", rival="kd_tree"),
    "manhattan": replace(PREDICT, metric="manhattan", rival="kd_tree"),
    "tune-small": replace(TUNE, rows=150, features=4, rival="brute"),
    "tune": replace(TUNE, rival="brute"),
    "correlation": replace(BATCH, metric="correlation"),
    "jaccard": replace(BATCH, features=32, cells="0 or 1", metric="jaccard"),
    "gaps": replace(BATCH, cells="5% gaps", options="--missing skip"),
    "arrays": LIBRARY,
    "arrays-floats": replace(LIBRARY, cells="17 digits"),
    "scaled": replace(PREDICT, options="--scale zscore"),
    "weighted": replace(PREDICT, options="--weights distance"),
    "gaussian": replace(PREDICT, options="--weights gaussian --bandwidth 5"),
    "similarity": replace(PREDICT, metric="cosine", options="--weights similarity"),
    "probabilities": replace(PREDICT, options="--probabilities"),
    "divisors": replace(PREDICT, options="--scale-by x1=2,x2=0..100"),
    "feature-weights": replace(PREDICT, options="--feature-weights x1=2,x2=0"),
    "ordered": replace(PREDICT, cells="one text feature", options="--order x1=XS,S,M,L"),
    "gower": replace(PREDICT, cells="one text feature", metric="gower"),
    "many-gaps": replace(PREDICT, cells="5% gaps", options="--missing skip"),
    "cosine-gaps": replace(
        BATCH, cells="5% gaps", metric="cosine", options="--missing skip", rival=None
    ),
    "regression": replace(PREDICT, cells="number target"),
    "text": replace(
        PREDICT, cells="one text feature", options="--features x1,x2,x3,x4,x5,x6,x7,x8"
    ),
    "cosine": replace(PREDICT, metric="cosine"),
    "chebyshev": replace(PREDICT, metric="chebyshev"),
    "minkowski": replace(PREDICT, metric="minkowski"),
    "hamming": replace(PREDICT, cells="ratings of 1 to 5", metric="hamming"),
    "large-k": replace(PREDICT, k=200),
    "binary": replace(PREDICT, features=3, cells="0 or 1"),
    "floats": replace(PREDICT, cells="17 digits"),
    "semicolons": replace(PREDICT, cells="semicolons, decimal commas"),
    "missing": replace(PREDICT, cells="one missing cell"),
    "ten-times": replace(PREDICT, rows=1_000_000),
    "tune-scaled": replace(TUNE, options="--scale zscore"),
    "tune-weighted": replace(TUNE, options="--weights distance"),
    "tune-regression": replace(TUNE, cells="number target"),
    "tune-folds": replace(TUNE, options="--folds 10"),
    "tune-300-folds": replace(TUNE, options="--folds 300 --scale zscore"),
    "tune-ties": replace(TUNE, cells="ratings of 1 to 5", options="--weights distance"),
    "tune-one-hot": replace(TUNE, rows=2_000, features=100, cells="two one-hot groups"),
    "tune-one-hot-scaled": replace(
        TUNE, rows=2_000, features=100, cells="two one-hot groups", options="--scale zscore"
    ),
    "tune-parallel": replace(TUNE, cells="parallel rows", metric="cosine"),
    "tune-equally-far": replace(TUNE, rows=10_000, metric="hamming"),
    "tune-matrix": replace(TUNE, rows=1_000, features=1_000, cells="distances", metric="given"),
    "million-gaps": replace(MILLION, cells="5% gaps", options="--missing skip"),
    "million-correlation": replace(MILLION, metric="correlation"),
    "huge-tie": replace(MILLION, rows=100_000, features=2, cells="0 or 1"),
}


def arrays_of(workload):
    """Three overlapping clouds of points, one for each class: each row's features and target."""
    import numpy as np

    random, width, cells = np.random.default_rng(0), workload.features, workload.cells
    classes = random.permutation(np.arange(workload.rows + workload.queries) % 3)
    centres = random.normal(size=(3, width)) * 1.5 / width**0.5
    scores = centres[classes] + random.normal(size=(len(classes), width))
    values = (50 + 10 * scores).round(2)
    if cells == "ratings of 1 to 5":
        values = np.rint(3 + 1.2 * scores).clip(1, 5)
    elif cells == "0 or 1":
        values = (scores > 0.5) * 1.0
    elif cells == "17 digits":
        values = scores
    elif cells == "two one-hot groups":
        values = (
            np.hstack([half == half.max(1, keepdims=True) for half in np.hsplit(scores, 2)]) * 1.0
        )
    elif cells == "parallel rows":
        values = random.integers(1, 10**6, (len(classes), 1)) * np.arange(1.0, width + 1)
    elif cells == "distances":
        values = np.abs(values[:, None, :3] - values[:width, :3]).sum(axis=2).round(2)
    elif cells == "5% gaps":
        values[random.random(values.shape) < 0.05] = np.nan
    values[0, 0] = {"one outlier": 99999, "one missing cell": np.nan}.get(cells, values[0, 0])
    if cells == "number target":
        return values, values.sum(axis=1).round(2)
    return values, np.array(["alpha", "beta", "gamma"])[classes]


def write_tables(workload, folder):
    values, targets = arrays_of(workload)
    cell = "%r" if workload.cells == "17 digits" else "%.2f" if (values % 1 > 0).any() else "%.0f"
    pattern = ",".join([cell] * workload.features)
    lines = [(pattern % tuple(row)).replace("nan", "NA") for row in values.tolist()]
    if workload.cells == "one text feature":
        sizes = (values[:, 0] * 100).astype(int) % 4
        lines = [
            f"{('XS', 'S', 'M', 'L')[size]},{line.partition(',')[2]}"
            for size, line in zip(sizes, lines, strict=True)
        ]
    names = [f"x{place + 1}" for place in range(workload.features)]
    header = ",".join(names)
    known = [f"{header},target", *map("{},{}".format, lines[: workload.rows], targets.tolist())]
    if workload.cells == "distances":
        known = [*map("{},{}".format, ["name", *names], known)]
    for name, table in ("train", known), ("queries", [header, *lines[workload.rows :]]):
        text = "\n".join([*table, ""])
        if workload.cells.startswith("semicolons"):
            text = text.replace(",", ";").replace(".", ",")
        (folder / f"{name}.csv").write_text(text)


if __name__ == "__main__":
    write_tables(WORKLOADS[sys.argv[1]], Path(sys.argv[2]))
