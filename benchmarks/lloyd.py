"""One Lloyd run from the same start, to convergence or 300 iterations."""

import statistics

import faiss
import mlpack
import numpy as np
from sklearn.cluster import KMeans
from sklearnex.cluster import KMeans as Intelex

import elbowroom
from benchmarks import data
from benchmarks.timing import heading, race, row

SHAPES = [(100_000, 6, 10), (10**6, 6, 10), (10**7, 6, 10), (200_000, 20, 10), (100_000, 50, 25)]


def case(name: str, X: np.ndarray, k: int) -> float:
    start = X[np.random.default_rng(0).choice(len(X), k, replace=False)]
    ours = elbowroom.KMeans(k, method="lloyd", init=start)
    iterations, single = ours.fit(X).n_iter_, X.astype(np.float32)
    options = {"init": start, "n_init": 1, "tol": 0}

    def with_faiss() -> np.ndarray:
        # It has no test of convergence to match, so it gets our count; its float32 copy is free.
        peer = faiss.Kmeans(
            X.shape[1],
            k,
            niter=iterations,
            max_points_per_centroid=len(X),
            min_points_per_centroid=1,
        )
        peer.train(single, init_centroids=start.astype(np.float32))
        peer.assign(single)
        return peer.centroids.astype(float)

    def with_mlpack() -> np.ndarray:
        options = {"algorithm": "hamerly", "max_iterations": 300, "labels_only": True}
        return mlpack.kmeans(k, X, initial_centroids=start.copy(), **options)["centroid"]

    times, found = race(
        1 if len(X) > 10**6 else 3,
        ours=lambda: ours.fit(X),
        lloyd=lambda: KMeans(k, **options).fit(X),
        elkan=lambda: KMeans(k, algorithm="elkan", **options).fit(X),
        intelex=lambda: Intelex(k, **options).fit(X),
        faiss=with_faiss,
        mlpack=with_mlpack,
    )
    cells = []
    for peer in "lloyd", "elkan", "intelex", "faiss", "mlpack":
        centres = getattr(found[peer], "cluster_centers_", found[peer])
        sse = elbowroom.KMeans(k, method="lloyd", init=centres, max_iter=0).fit(X).inertia_
        cells.append(f"{times[peer] / times['ours']:.1f}× ({sse / ours.inertia_:.4f})")
    equal = np.array_equal(ours.labels_, found["lloyd"].labels_)
    row(
        f"{name} {len(X):,} × {X.shape[1]}, k = {k}",
        iterations,
        times["ours"],
        f"{ours.inertia_:,.0f}",
        *cells,
        "yes" if equal else "no",
    )
    return times["lloyd"] / times["ours"]


def run() -> None:
    print("Each peer: its time over ours (its SSE over ours).")
    heading(
        "table",
        "iterations",
        "ours, s",
        "our SSE",
        "scikit-learn",
        "elkan",
        "intelex",
        "faiss",
        "mlpack",
        "equal labels",
    )
    case("Wholesale", data.scaled(data.wholesale()), 5)
    ratios = [case("baskets", data.scaled(data.baskets()), 10)]
    for make in data.spending, data.blobs:
        ratios += [case(make.__name__, data.scaled(make(n, d, k)), k) for n, d, k in SHAPES]
    print(f"\nAgainst scikit-learn from 100k rows up: {statistics.geometric_mean(ratios):.1f}×")
