"""What the report's pictures show, from the sample."""

from itertools import pairwise

import numpy as np

from elbowroom.arrays import Array
from elbowroom.evidence.evidence import Plane
from elbowroom.history.overlap import cross

POINTS = 2500
BOX = [0.05, 0.25, 0.5, 0.75, 0.95]


def plane(rows: Array, weights: Array, labels: Array, centres: Array) -> Plane:
    """Customers and centres on the first two principal components."""
    mean = np.average(rows, axis=0, weights=weights)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows.T, aweights=weights, ddof=0)))
    variances, axes = np.r_[variances[::-1], 0], np.c_[axes[:, ::-1], np.zeros(len(axes))][:, :2]
    # LAPACK may flip an axis; its first large loading settles the sign.
    axes = axes * np.sign(axes[np.abs(axes).round(6).argmax(axis=0), [0, 1]])
    # The rows are in random order, so the first of each segment are a fair share of it.
    room = min(1.0, POINTS / len(rows))
    members = [np.flatnonzero(labels == place) for place in range(len(centres))]
    shown = np.sort(
        np.concatenate([found[: max(20, round(room * len(found)))] for found in members])
    )
    return Plane(
        points=(((rows[shown] - mean) @ axes).round(3) + 0.0).tolist(),
        places=labels[shown].tolist(),
        centres=(((centres - mean) @ axes).round(3) + 0.0).tolist(),
        loadings=(axes.T.round(3) + 0.0).tolist(),
        explained=((variances[:2] / variances.sum()).round(4) + 0.0).tolist(),
    )


def boxes(values: Array, weights: Array, labels: Array, k: int) -> list[list[list[float]] | None]:
    """For each segment, five quantiles of each feature."""
    members = [labels == place for place in range(k)]
    return [
        np.quantile(
            values[member], BOX, axis=0, weights=weights[member], method="inverted_cdf"
        ).T.tolist()
        if member.any()
        else None
        for member in members
    ]


def splits(labellings: list[Array], weights: Array) -> list[list[list[float]]]:
    """The share of customers that goes from each cluster to each cluster of the next k."""
    return [
        (cross(before, after, (k, k + 1), weights) / weights.sum()).round(6).tolist()
        for k, (before, after) in enumerate(pairwise(labellings), 1)
    ]
