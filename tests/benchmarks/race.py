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
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / MEGABYTE


def commands(workload, folder):
    """knn's command, then its rivals'."""
    train, queries, k = folder / "train.csv", folder / "queries.csv", str(workload.k)
    question = {
        "explain": ["--query", queries.read_text().split()[-1], "--k", k],
        "predict": [queries, "--k", k],
        "tune": ["--k-max", k],
    }[workload.command]
    knn = [Path(sys.executable).with_name("knn"), workload.command, train, *question]
    yield [*knn, "--metric", workload.metric, *workload.options.split()]
    job = [train, "tune" if workload.command == "tune" else queries, k, workload.metric]
    for tool in (workload.rival, "faiss") if workload.rival else ():
        yield [sys.executable, HERE / "peers.py", tool, *job]


def race(name, runs):
    """The cells of one line of the table. Taking turns spreads any disturbance evenly."""
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so the tables are made elsewhere.
        run([sys.executable, HERE / "workloads.py", name, folder])
        contestants = list(commands(WORKLOADS[name], Path(folder)))
        _, *rounds = [[run(command) for command in contestants] for _ in range(runs + 1)]
    ours, *rivals = zip(*rounds, strict=True)
    seconds, *others = (median(taken for taken, _ in results) for results in (ours, *rivals))
    return [
        f"`{name}`",
        describe(WORKLOADS[name]),
        f"{seconds:.2f} s",
        f"{max(memory for _, memory in ours):.0f} MB",
        *(f"{other:.2f} s ({other / seconds:.1f}×)" for other in others),
    ]


def describe(workload):
    job = {"predict": f"predict {workload.queries:,} from", "tune": "tune on"}
    details = [
        f"{job.get(workload.command, 'explain on')} {workload.rows:,} × {workload.features}",
        workload.cells != "two decimals" and workload.cells,
        workload.metric != "euclidean" and workload.metric,
        workload.k > 25 and f"k = {workload.k}",
        workload.cells != "one text feature" and workload.options and f"`{workload.options}`",
    ]
    return ", ".join(filter(None, details))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=WORKLOADS, help=", ".join(WORKLOADS))
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for rivals in ["pandas + scikit-learn", "faiss"], []:
        names = [name for name in options.names if bool(WORKLOADS[name].rival) == bool(rivals)]
        header = ["Name", "Job", "knn", "Peak memory", *rivals]
        if names:
            print("|", " | ".join(header), "|\n|---|---|" + "--:|" * (len(header) - 2))
            for name in names:
                print("|", " | ".join(race(name, options.runs)), "|", flush=True)
            print()


if __name__ == "__main__":
    main()
