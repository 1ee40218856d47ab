"""Overlap between two groupings of the same customers."""

import numpy as np

from elbowroom.arrays import Array

SAME_SEGMENT = 0.5  # the least Jaccard overlap of a match


def jaccard(shared: Array) -> Array:
    """Give each row's overlap with each column of a table of counts."""
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    overlap: Array = np.divide(shared, either, out=np.zeros(shared.shape), where=either > 0)
    return overlap


def cross(
    rows: Array, columns: Array, shape: tuple[int, int], weights: Array | None = None
) -> Array:
    cells = rows.astype(np.intp) * shape[1] + columns
    return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape)


def match(views: list[Array], least: float = SAME_SEGMENT) -> dict[int, int]:
    """Match today's segments (columns) to the earlier ones (rows).

    The clearest overlaps in any view go first, and of equal ones that of the first view.
    """
    overlaps = np.array([jaccard(view) for view in views])
    matched: dict[int, int] = {}
    pairs = np.argwhere(overlaps >= least).tolist()
    for _, before, now in sorted(pairs, key=lambda pair: -overlaps[tuple(pair)]):
        if now not in matched and before not in matched.values():
            matched[now] = before
    return matched
