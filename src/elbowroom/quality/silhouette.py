"""Silhouettes of weighted rows, added in one order: BLAS would round otherwise on each CPU."""

import numpy as np
from numba import types

from elbowroom.arrays import Array
from elbowroom.kmeans.compiler import MATRIX, VECTOR, kernel
from elbowroom.parallel import threads

CHUNK = 256


@kernel(MATRIX, VECTOR, types.int64[:, ::1], MATRIX, MATRIX, MATRIX)
def _add_distances(
    rows: Array, weights: Array, clusters: Array, others: Array, work: Array, totals: Array
) -> None:
    """Add each row's distances from `others`, a column each, to the totals of its clusters.

    Neighbouring rows of the same clusters are added up first.
    """
    squares, run = work[0], work[1]
    for i in range(len(rows)):
        for j in range(len(others)):
            for o in range(len(run)):
                squares[o] += (others[j, o] - rows[i, j]) * (others[j, o] - rows[i, j])
        for o in range(len(run)):
            run[o] += weights[i] * np.sqrt(squares[o])
            squares[o] = 0.0
        ends = i + 1 == len(rows)
        for c in range(clusters.shape[1]):
            ends = ends or clusters[i, c] != clusters[i + 1, c]
        if ends:
            for cluster in clusters[i]:
                for o in range(len(run)):
                    totals[cluster, o] += run[o]
            for o in range(len(run)):
                run[o] = 0.0


def _widths(totals: Array, labels: Array, sizes: Array) -> Array:
    own = np.arange(len(totals)), labels
    with np.errstate(divide="ignore", invalid="ignore"):
        inside = totals[own] / (sizes[labels] - 1)
        means = np.where(sizes > 0, totals / sizes, np.inf)
        means[own] = np.inf
        outside = means.min(axis=1)
        widths: Array = np.nan_to_num((outside - inside) / np.maximum(inside, outside))
    return widths


def silhouettes(rows: Array, weights: Array, labellings: list[Array]) -> list[Array]:
    """Give each row's silhouette under each labelling, which share the distances.

    As in scikit-learn, a row alone in its cluster has 0.
    """
    sizes = [np.bincount(labels, weights) for labels in labellings]
    firsts = np.cumsum([0, *map(len, sizes)])
    order = np.lexsort(labellings)
    clusters = np.array(labellings, np.int64).T + firsts[:-1]
    ordered = [np.array(each[order], order="C") for each in (rows, weights, clusters)]

    def chunk(start: int) -> Array:
        others = np.array(rows[start : start + CHUNK].T, order="C")
        work, totals = (np.zeros((count, len(others.T))) for count in (2, firsts[-1]))
        _add_distances(ordered[0], ordered[1], ordered[2], others, work, totals)
        return totals.T

    totals = np.hsplit(np.vstack(threads.each(chunk, range(0, len(rows), CHUNK))), firsts[1:-1])
    return list(map(_widths, totals, labellings, sizes))
