"""The jobs that are timed. `workloads.py NAME FOLDER` writes the tables of one of them."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    """`rival` is scikit-learn's faster algorithm for the job, or None to time knn alone."""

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
TUNE = Workload("tune", 20_000, 8, k=25)
WORKLOADS = {
    "classroom": Workload("explain", 6, 2, rival="brute"),
    "million": Workload("explain", 1_000_000, 8, rival="brute"),
    "predict": replace(PREDICT, rival="kd_tree"),
    "wide": Workload("predict", 20_000, 64, 2_000, rival="brute"),
    "ties": replace(PREDICT, features=6, cells="ratings of 1 to 5", rival="kd_tree"),
    "outlier": replace(PREDICT, cells="one outlier", rival="kd_tree"),
    "manhattan": replace(PREDICT, metric="manhattan", rival="kd_tree"),
    "tune-small": replace(TUNE, rows=150, features=4, rival="brute"),
    "tune": replace(TUNE, rival="brute"),
    "scaled": replace(PREDICT, options="--scale zscore"),
    "weighted": replace(PREDICT, options="--weights distance"),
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
}


def lines_of(workload):
    """Three overlapping clouds of points, one for each class: each row's features and target."""
    import numpy as np

    random, width, cells = np.random.default_rng(0), workload.features, workload.cells
    classes = random.permutation(np.arange(workload.rows + workload.queries) % 3)
    centres = random.normal(size=(3, width)) * 1.5 / width**0.5
    scores = centres[classes] + random.normal(size=(len(classes), width))
    values, pattern = {
        "ratings of 1 to 5": (np.rint(3 + 1.2 * scores).clip(1, 5), "%d"),
        "0 or 1": (scores > 0, "%d"),
        "17 digits": (scores, "%r"),
    }.get(cells, (50 + 10 * scores, "%.2f"))
    rows = [[pattern % value for value in row] for row in values.tolist()]
    rows[0][0] = {"one outlier": "99999", "one missing cell": ""}.get(cells, rows[0][0])
    if cells == "one text feature":
        rows = [[random.choice(["north", "south", "east", "west"]), *row[1:]] for row in rows]
    if cells == "number target":
        return rows, [f"{total:.2f}" for total in values.sum(axis=1)]
    return rows, [("alpha", "beta", "gamma")[code] for code in classes]


def write_tables(workload, folder):
    rows, targets = lines_of(workload)
    header = [f"x{place + 1}" for place in range(workload.features)]
    known = [[*row, target] for row, target in zip(rows[: workload.rows], targets, strict=False)]
    tables = {"train": [[*header, "target"], *known], "queries": [header, *rows[workload.rows :]]}
    for name, lines in tables.items():
        text = "".join(",".join(line) + "\n" for line in lines)
        if workload.cells.startswith("semicolons"):
            text = text.replace(",", ";").replace(".", ",")
        (folder / f"{name}.csv").write_text(text)


if __name__ == "__main__":
    write_tables(WORKLOADS[sys.argv[1]], Path(sys.argv[2]))
