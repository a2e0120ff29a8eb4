"""The library against scikit-learn's fit and predict, in one process and on every core.

Run it with `python tests/benchmarks/in_process.py`. The data is invented.
"""

import time

import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

import knn_cli as knn

QUERIES, FEATURES, K, RUNS = 10_000, 8, 5, 3
JOBS = {
    "100,000 rows, arrays, two decimals": (100_000, 2, np.asarray),
    "100,000 rows, arrays, full precision": (100_000, None, np.asarray),
    "1,000,000 rows, frame, two decimals": (1_000_000, 2, pd.DataFrame),
}


def best_of(work):
    """The least time on the clock, the least on the processors, and the answers."""
    times = []
    for _ in range(RUNS):
        clock, processors = time.perf_counter(), time.process_time()
        answers = work()
        times.append((time.perf_counter() - clock, time.process_time() - processors))
    return *map(min, zip(*times, strict=True)), np.asarray(answers)


def race(rows, places, kind):
    random = np.random.default_rng(0)
    classes = random.integers(0, 3, rows + QUERIES)
    points = random.normal(size=(rows + QUERIES, FEATURES)) + 0.7 * classes[:, None]
    points = points if places is None else points.round(places)
    known, labels, new = kind(points[:rows]), classes[:rows], kind(points[rows:])
    ours = best_of(lambda: knn.predict((known, labels), new, k=K).predictions)
    theirs = best_of(lambda: KNeighborsClassifier(K, n_jobs=-1).fit(known, labels).predict(new))
    return (
        f"knn {ours[0]:.2f} s ({ours[1]:.2f} s of CPU), "
        f"scikit-learn {theirs[0]:.2f} s ({theirs[1]:.2f} s of CPU), "
        f"{np.mean(ours[2] == theirs[2]):.1%} the same (a tied vote may differ)"
    )


if __name__ == "__main__":
    for name, job in JOBS.items():
        print(f"{name}: {race(*job)}", flush=True)
