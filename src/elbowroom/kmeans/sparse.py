"""Hartigan's method on rows that are mostly at their columns' least value, as categories are.

A row's distances come from its few other cells and the clusters' sums, so the work grows with the
number of categories, not of their levels. Only a table with such rows compiles this.
"""

import math

import numpy as np
from numba import types

from elbowroom.arrays import Array
from elbowroom.kmeans.compiler import INT, MATRIX, VECTOR, WEIGHTS, inline, kernel

INDEXES = types.uint64[::1]  # unsigned, which spares the test for counting from the end
LANES = 4  # centres that are measured at once; `sums` has a multiple of this many columns
SLACK = 1e-9  # of a row's squared length: a smaller gain may be rounding
FIGURES = 4  # of each cluster, in the rows of `clusters`:
SIZE, SQUARE, TO_MEAN, LENGTH = range(FIGURES)


@inline
def _products(
    ends: Array, i: int, columns: Array, values: Array, sums: Array, products: Array
) -> None:
    """Multiply a row's cells with each cluster's sums."""
    for lane in range(len(products) // LANES):
        at, a, b, c, d = lane * LANES, 0.0, 0.0, 0.0, 0.0
        for cell in range(ends[i], ends[i + 1]):
            j, value = columns[cell], values[cell]
            a, b = a + value * sums[j, at], b + value * sums[j, at + 1]
            c, d = c + value * sums[j, at + 2], d + value * sums[j, at + 3]
        products[at], products[at + 1], products[at + 2], products[at + 3] = a, b, c, d


@inline
def _derive(clusters: Array, c: int) -> None:
    """Work out what turns a cluster's sums into its mean, and that mean's squared length."""
    clusters[TO_MEAN, c] = 1 / clusters[SIZE, c] if clusters[SIZE, c] > 0 else 0.0
    clusters[LENGTH, c] = clusters[SQUARE, c] * clusters[TO_MEAN, c] * clusters[TO_MEAN, c]


@inline
def _measure(sums: Array, clusters: Array) -> None:
    for c in range(clusters.shape[1]):
        clusters[SQUARE, c] = 0.0
        for j in range(len(sums)):
            clusters[SQUARE, c] += sums[j, c] * sums[j, c]
        _derive(clusters, c)


@inline
def _apart(length: float, products: Array, clusters: Array, c: int) -> float:
    apart: float = length - 2 * products[c] * clusters[TO_MEAN, c] + clusters[LENGTH, c]
    return apart


@kernel(INDEXES, INDEXES, VECTOR, VECTOR, WEIGHTS, INT, MATRIX, MATRIX, VECTOR)
def descend(
    ends: Array,
    columns: Array,
    values: Array,
    lengths: Array,
    weights: Array,
    passes: int,
    sums: Array,
    clusters: Array,
    errors: Array,
) -> tuple[int, bool]:
    """Move single rows while that lowers the SSE, and return the full passes and the convergence.

    `sums` comes with a starting centre in each column, and `clusters` with a size of 1 for each.
    """
    n, k = len(weights), clusters.shape[1]
    labels, products = np.empty(n, np.int64), np.empty(sums.shape[1])
    _measure(sums, clusters)
    for i in range(n):
        _products(ends, i, columns, values, sums, products)
        least = math.inf
        for c in range(k):
            apart = _apart(lengths[i], products, clusters, c)
            if apart < least:
                least, labels[i] = apart, c
    sums[:], clusters[:] = 0.0, 0.0
    for i in range(n):
        clusters[SIZE, labels[i]] += weights[i]
        for cell in range(ends[i], ends[i + 1]):
            sums[columns[cell], labels[i]] += weights[i] * values[cell]

    # A row whose lead is larger than twice the last pass's best gain waits for the next full pass.
    leads, reach, done = np.zeros(n), math.inf, 0
    _measure(sums, clusters)
    while done < passes:
        best_gain = 0.0
        for i in range(n):
            if leads[i] > reach:
                continue
            _products(ends, i, columns, values, sums, products)
            w, old = weights[i], labels[i]
            apart = _apart(lengths[i], products, clusters, old)
            errors[i] = w * apart if apart > 0 else 0.0
            rest = clusters[SIZE, old] - w
            saved = apart * clusters[SIZE, old] / rest if rest > SLACK * w else 0.0
            cost, new = math.inf, old
            for c in range(k):
                size = clusters[SIZE, c]
                joining = _apart(lengths[i], products, clusters, c) * size / (size + w)
                if joining < cost and c != old:
                    cost, new = joining, c
            leads[i] = abs(cost - saved)
            if saved - cost > SLACK * (lengths[i] + clusters[LENGTH, old]):
                best_gain, labels[i] = leads[i] if leads[i] > best_gain else best_gain, new
                for c, change in (old, -w), (new, w):
                    clusters[SIZE, c] += change
                    clusters[SQUARE, c] += change * (2 * products[c] + change * lengths[i])
                    _derive(clusters, c)
                    for cell in range(ends[i], ends[i + 1]):
                        sums[columns[cell], c] += change * values[cell]
        if reach == math.inf:
            done += 1
            if not best_gain:
                return done, True
        reach = 2 * best_gain if best_gain else math.inf
    return passes, False
