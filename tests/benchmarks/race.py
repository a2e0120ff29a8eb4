"""Time knn, whole process, and print the tables of docs/speed.md. For Linux and macOS.

The rivals need `pip install pandas scikit-learn faiss-cpu`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from workloads import WORKLOADS

HERE = Path(__file__).parent
# Settings that change the timings, and that an ordinary user doesn't have.
UNUSUAL = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(UNUSUAL)}
MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def run(command):
    """The seconds and the peak megabytes that a command takes."""
    times_itself = command[1] == HERE / "in_process.py"
    start = time.perf_counter()
    output = subprocess.PIPE if times_itself else subprocess.DEVNULL
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=output, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    seconds = float(process.stdout.read()) if times_itself else time.perf_counter() - start
    return seconds, usage.ru_maxrss / MEGABYTE


def commands(name, folder):
    """knn's command, then its rivals'."""
    workload = WORKLOADS[name]
    if workload.command == "library":
        return [[sys.executable, HERE / "in_process.py", tool, name] for tool in ("knn", "rival")]
    # A child's peak memory starts from its parent's, so the tables are made elsewhere.
    folder /= f"{workload.rows} {workload.features} {workload.queries} {workload.cells}"
    if not folder.exists():
        folder.mkdir()
        run([sys.executable, HERE / "workloads.py", name, folder])
    train, queries, k = folder / "train.csv", folder / "queries.csv", str(workload.k)
    question = {
        "explain": ["--query", queries.read_text().split()[-1], "--k", k],
        "predict": [queries, "--k", k],
        "tune": ["--k-max", k],
    }[workload.command]
    knn = [Path(sys.executable).with_name("knn"), workload.command, train, *question]
    metric = "nan_euclidean" if workload.cells == "5% gaps" else workload.metric
    job = [train, "tune" if workload.command == "tune" else queries, k, metric]
    tools = [workload.rival] if workload.rival else []
    if tools and metric in ("euclidean", "manhattan"):
        tools.append("faiss")
    rivals = [[sys.executable, HERE / "peers.py", tool, *job] for tool in tools]
    return [[*knn, "--metric", workload.metric, *workload.options.split()], *rivals]


def race(name, runs, folder):
    """The cells of one line of a table. Taking turns spreads any disturbance evenly."""
    contestants = commands(name, folder)
    ours, *rivals = zip(*([*map(run, contestants)] for _ in range(runs)), strict=True)
    seconds, *others = (median(taken for taken, _ in results) for results in (ours, *rivals))
    return [
        f"`{name}`",
        describe(WORKLOADS[name]),
        f"{seconds:.2f} s",
        f"{max(memory for _, memory in ours):.0f} MB",
        *(f"{other:.2f} s ({other / seconds:.1f}×)" for other in others),
    ]


def describe(workload):
    job = {"explain": "explain on", "tune": "tune on"}.get(workload.command)
    details = [
        f"{job or f'predict {workload.queries:,} from'} {workload.rows:,} × {workload.features:,}",
        workload.cells != "two decimals" and workload.cells,
        workload.metric != "euclidean" and workload.metric,
        workload.k > 25 and f"k = {workload.k}",
        "--features" not in workload.options and workload.options and f"`{workload.options}`",
    ]
    told = ", ".join(filter(None, details))
    return told if rivals_of(workload) else told.removeprefix("predict 10,000 from 100,000 × 8, ")


def rivals_of(workload):
    """The last headers of the table that this workload is listed in."""
    if workload.command == "library":
        return ("scikit-learn",)
    return ("pandas + scikit-learn", "faiss") if workload.rival else ()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--runs", type=int, default=5)
    options, tables = parser.parse_args(), {}
    for name in options.names:
        tables.setdefault(rivals_of(WORKLOADS[name]), []).append(name)
    with tempfile.TemporaryDirectory() as folder:
        for name in "classroom", "wide":
            race(name, 1, Path(folder))  # So that every program's files are compiled and cached.
        for rivals, names in tables.items():
            header = ["Name", "Job", "knn", "Peak memory", *rivals]
            print("|", " | ".join(header), "|\n|---|---|" + "--:|" * (len(header) - 2))
            for name in names:
                cells = race(name, options.runs, Path(folder))
                print("|", " | ".join(cells + [""] * (len(header) - len(cells))), "|", flush=True)
            print()


if __name__ == "__main__":
    main()
