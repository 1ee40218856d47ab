"""Where the segments lie on their main features, for the report's pictures.

A position is the share of the customers who have less, so that skewed amounts spread evenly.
"""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.fields import Field
from elbowroom.describe.records import TICKS, Axis, Scatter
from elbowroom.kmeans.sample import Sample
from elbowroom.model.drift import SIDES, weighted_quantiles

AXES = 4
POINTS = 400  # on the map, however many customers there are
MIDDLE_HALF = [0.25, 0.5, 0.75]
DIGITS = 3


def _axis(j: int, values: Array, weights: Array, clusters: Array, k: int, shown: Array) -> Axis:
    """Equal values share a stretch of the axis. Points fill it, and a bar takes its middle."""
    order = np.lexsort((np.random.RandomState(j).permutation(len(values)), values))
    running = weights[order].cumsum()
    positions = np.empty(len(values))
    positions[order] = ((running - weights[order] / 2) / running[-1]).round(DIGITS)
    ordered, before = values[order], np.r_[0, running] / running[-1]
    ends = [before[ordered.searchsorted(values, side)] for side in SIDES]
    middles = ((ends[0] + ends[1]) / 2).round(DIGITS)
    members = [clusters == cluster for cluster in range(k)]
    return Axis(
        feature=j,
        ticks=weighted_quantiles(values, weights, TICKS).tolist(),
        points=positions[shown].tolist(),
        middles=[
            weighted_quantiles(middles[own], weights[own], MIDDLE_HALF).tolist()
            if own.any()
            else []
            for own in members
        ],
    )


def scatter(
    sample: Sample, clusters: Array, k: int, fields: list[Field], telling: list[int]
) -> Scatter:
    """Give the most telling numbers. For lines, recency and spending come first."""
    numbers = [j for j in telling if not fields[j].has_levels]
    first = [j for name in ("recency", "monetary") for j in numbers if fields[j].name == name]
    chosen = list(dict.fromkeys([*first, *numbers]))[:AXES]
    shown = np.random.RandomState(0).permutation(len(clusters))[:POINTS]
    axes = [_axis(j, sample.rows[:, j], sample.weights, clusters, k, shown) for j in chosen]
    return Scatter(clusters[shown].tolist(), axes)
