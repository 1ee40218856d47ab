"""Where the segments lie on their main features, for the report's pictures.

A position is the share of the customers who have less, so that skewed amounts spread evenly.
"""

import math
from collections.abc import Iterator

import numpy as np

from elbowroom.arrays import Array
from elbowroom.baseline.overlap import cross
from elbowroom.data.dataset import Dataset
from elbowroom.describe.records import TICKS, Axis, Direction, Scatter
from elbowroom.features.encoder import Encoder
from elbowroom.features.transforms import row_sums
from elbowroom.kmeans.sample import Sample
from elbowroom.model.assign import BORDERLINE, Assigned
from elbowroom.model.drift import SIDES, weighted_quantiles

AXES = 4
POINTS = 400  # on the map, however many customers there are
MIDDLE_HALF = [0.25, 0.5, 0.75]
DIGITS = 3
GAPPY = 0.05  # of the customers: with more blanks, a feature's stand-ins would distort its picture
OWN_PART = 0.3  # of each customer's way from the centre, so that two segments give two directions
POWER_STEPS = 12
NAMED = 2  # features of a direction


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


def _along(rows: Array, direction: Array) -> Array:
    return row_sums(rows * direction)


def _longest(rows: Array) -> Array:
    """Find the direction in which rows spread most, by power iteration without BLAS."""
    direction: Array = rows[row_sums(np.square(rows)).argmax()]
    for _ in range(POWER_STEPS):
        direction = _along(rows.T, _along(rows, direction))
        direction /= math.hypot(*direction) or 1
    return direction


def _directions(rows: Array, centres: Array, owners: list[int]) -> Iterator[Direction]:
    """Give the two directions in which the customers' centres differ most."""
    telling = centres + OWN_PART * (rows - centres)
    telling -= row_sums(telling.T) / len(rows)
    for _ in range(2):
        direction = _longest(telling)
        telling -= np.outer(_along(telling, direction), direction)
        weights = np.bincount(owners, np.square(direction[: len(owners)])).round(DIGITS)
        sign = math.copysign(1, direction[np.abs(direction).round(DIGITS).argmax()])
        ranks = (sign * _along(rows, direction)).argsort(kind="stable").argsort()
        heaviest = np.argsort(-weights, kind="stable")[:NAMED]
        features = [j for j in heaviest.tolist() if weights[j] >= weights.max() / 2]
        yield Direction(features, ((ranks + 0.5) / len(rows)).round(DIGITS).tolist())


def _has_a_range(j: int, dataset: Dataset, sample: Sample) -> bool:
    """Say whether a feature's quartiles show anything, and are those of the file's own values."""
    field, is_filled = dataset.fields[j], dataset.filled.get(j, 0) > GAPPY * dataset.rows
    if field.has_levels or field.unit == "share" or np.isin(sample.rows[:, j], (0, 1)).all():
        return False
    return not (is_filled and dataset.learned.fills[j])  # a zero is what the cell meant


def scatter(
    sample: Sample, assigned: Assigned, encoder: Encoder, sizes: list[int], dataset: Dataset
) -> Scatter:
    """Give the most telling numbers. For lines, recency and spending come first."""
    fields, k, clusters = dataset.fields, len(sizes), assigned.labels
    telling = encoder.telling(assigned.centres.tolist(), sizes)
    numbers = [j for j in telling if _has_a_range(j, dataset, sample)]
    first = [j for name in ("recency", "monetary") for j in numbers if fields[j].name == name]
    chosen = list(dict.fromkeys([*first, *numbers]))[:AXES]
    shown = np.random.RandomState(0).permutation(len(clusters))[:POINTS]
    axes = [_axis(j, sample.rows[:, j], sample.weights, clusters, k, shown) for j in chosen]

    directions = []
    if len(first) < 2 and len(encoder.used) > 2:
        centres = assigned.centres[clusters[shown]]
        directions = list(_directions(assigned.rows[shown], centres, encoder.owners))
    is_near = assigned.closeness > BORDERLINE
    near = cross(clusters[is_near], assigned.runners_up[is_near], (k, k), sample.weights[is_near])
    borders = (near / dataset.rows).round(2 * DIGITS).tolist()
    return Scatter(clusters[shown].tolist(), axes, directions, borders)
