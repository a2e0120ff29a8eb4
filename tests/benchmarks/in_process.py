"""Prints the seconds that predicting from arrays takes: in_process.py knn|rival WORKLOAD

A small call comes first, as it would in a notebook, so that no import is timed.
"""

import sys
import time

from workloads import WORKLOADS, arrays_of


def with_knn(workload, rows, targets, queries):
    import knn_cli as knn

    return knn.predict((rows, targets), queries, k=workload.k).predictions


def with_scikit_learn(workload, rows, targets, queries):
    from sklearn.neighbors import KNeighborsClassifier

    model = KNeighborsClassifier(workload.k, algorithm=workload.rival, n_jobs=-1)
    return model.fit(rows, targets).predict(queries)


if __name__ == "__main__":
    predict, workload = (
        with_knn if sys.argv[1] == "knn" else with_scikit_learn,
        WORKLOADS[sys.argv[2]],
    )
    values, targets = arrays_of(workload)
    rows, queries = values[: workload.rows], values[workload.rows :]
    predict(workload, rows[:5000], targets[:5000], queries[:100])
    start = time.perf_counter()
    predict(workload, rows, targets[: workload.rows], queries)
    print(time.perf_counter() - start)
