"""What a person might run instead of knn: peers.py TOOL TRAIN QUERIES|tune K METRIC

TOOL is faiss, or the name of a scikit-learn algorithm. Each imports only what it needs.
"""

import sys

import numpy as np


def winners(neighbours, classes):
    """From the class of each [query, rank] to the winner at each [query, k - 1]."""
    return (neighbours[:, :, None] == np.arange(classes)).cumsum(axis=1).argmax(axis=2)


def with_scikit_learn(algorithm, train, queries, k, metric):
    import pandas as pd
    from sklearn.neighbors import KNeighborsClassifier

    table = pd.read_csv(train)
    codes, labels = pd.factorize(table.pop("target"), sort=True)
    jobs = None if algorithm == "brute" else -1  # Brute force already uses every core.
    model = KNeighborsClassifier(k, algorithm=algorithm, metric=metric, n_jobs=jobs)
    model.fit(table.to_numpy(), codes)
    if queries == "tune":
        guesses = winners(codes[model.kneighbors(return_distance=False)], len(labels))
        return (guesses == codes[:, None]).mean(axis=0)
    return labels[model.predict(pd.read_csv(queries).to_numpy())]


def with_faiss(_, train, queries, k, metric):
    import faiss

    with open(train) as file:
        width = file.readline().count(",")
    table = np.loadtxt(train, [("x", "f4", width), ("y", "S8")], delimiter=",", skiprows=1)
    points = np.ascontiguousarray(table["x"])
    labels, codes = np.unique(table["y"], return_inverse=True)
    index = faiss.IndexFlat(width, faiss.METRIC_L1 if metric == "manhattan" else faiss.METRIC_L2)
    index.add(points)
    if queries == "tune":
        guesses = winners(codes[index.search(points, k + 1)[1][:, 1:]], len(labels))
        return (guesses == codes[:, None]).mean(axis=0)
    _, near = index.search(np.loadtxt(queries, "f4", delimiter=",", skiprows=1, ndmin=2), k)
    return labels.astype(str)[winners(codes[near], len(labels))[:, -1]]


if __name__ == "__main__":
    tool, train, queries, k, metric = sys.argv[1:]
    run = with_faiss if tool == "faiss" else with_scikit_learn
    print("\n".join(map(str, run(tool, train, queries, int(k), metric).tolist())))
