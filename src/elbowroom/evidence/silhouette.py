"""Silhouettes of weighted rows, a few rows at a time."""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans.block import distances
from elbowroom.parallel import threads

CHUNK = 256


def silhouettes(rows: Array, weights: Array, labellings: list[Array]) -> list[Array]:
    """Each row's silhouette under each labelling, which share the distances.

    As in scikit-learn, a row alone in its cluster has 0.
    """
    members = [np.eye(labels.max() + 1)[labels] * weights[:, None] for labels in labellings]
    everyone, ends = np.hstack(members), np.cumsum([len(member.T) for member in members])

    def chunk(start: int) -> list[Array]:
        span, found = slice(start, start + CHUNK), []
        totals = np.hsplit(np.sqrt(distances(rows, rows[span])) @ everyone, ends[:-1])
        for labels, size, total in zip(labellings, sizes, totals, strict=True):
            own = np.arange(len(total)), labels[span]
            with np.errstate(divide="ignore", invalid="ignore"):
                inside = total[own] / (size[own[1]] - 1)
                means = np.where(size > 0, total / size, np.inf)
                means[own] = np.inf
                outside = means.min(axis=1)
                found.append(np.nan_to_num((outside - inside) / np.maximum(inside, outside)))
        return found

    sizes = [member.sum(axis=0) for member in members]
    chunks = threads.each(chunk, range(0, len(rows), CHUNK))
    return [np.concatenate(pieces) for pieces in zip(*chunks, strict=True)]
