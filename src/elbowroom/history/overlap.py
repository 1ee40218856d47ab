"""Overlap between two groupings of the same customers."""

import numpy as np

from elbowroom.arrays import Array

SAME_SEGMENT = 0.5  # the least Jaccard overlap of a match


def jaccard(shared: Array) -> Array:
    """From a table of counts, each row's overlap with each column."""
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    overlap: Array = np.divide(shared, either, out=np.zeros(shared.shape), where=either > 0)
    return overlap


def cross(
    rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None
) -> Array:
    cells = rows.astype(np.intp) * shape[1] + columns
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def match(shared: Array) -> dict[int, int]:
    """For today's segments (columns) that have one, the baseline's (rows): Hungarian method."""
    from scipy.optimize import linear_sum_assignment

    overlap = jaccard(shared)
    overlap[overlap < SAME_SEGMENT] = 0
    pairs = zip(*linear_sum_assignment(overlap, maximize=True), strict=True)
    return {int(now): int(before) for before, now in pairs if overlap[before, now]}
