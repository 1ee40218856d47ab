"""`transform: auto`: the shaping that a number needs, from its values alone."""

import math

import numpy as np

from elbowroom.arrays import Array
from elbowroom.features.transforms import Numeric
from elbowroom.kmeans import exact

QUANTILES = 20_000  # that stand for a longer column
SKEWED = 0.75  # from here on a feature is measured by ratios, not differences
# The quantile of the sizes below which the logarithm turns into a straight line. Much lower, and
# the smallest values become extremes of their own.
KNEE = 0.15
TWO_SIDED = 0.1  # of the values on the rarer side of zero
TWO_SIDED_KNEE = 0.75
CAP = 2.5  # deviations from the mean, beyond which values are capped
REACH = 3.0  # and the farthest that any lies from it once scaled
ROUNDS = 3  # of capping, since extremes inflate the deviation that measures them
MOST_CAPPED = 0.05  # of the customers at either end: more are a group, not extremes


def quantiles(values: Array) -> Array:
    """Give evenly spaced values in order. Neither the rows' order nor their unit has a say."""
    ordered = np.sort(values)
    count = min(len(ordered), QUANTILES)
    spaced: Array = ordered[(2 * np.arange(count) + 1) * len(ordered) // (2 * count)]
    return spaced


def _mean(values: Array) -> float:
    return float(exact.total(values)) / len(values)


def _moments(values: Array) -> tuple[float, float, float]:
    """Give the mean, the deviation and the skewness."""
    mean, unit = _mean(values), float(values[-1] - values[0])
    if not unit:
        return mean, 0.0, 0.0
    apart = (values - mean) / unit
    deviation = math.sqrt(_mean(apart * apart))
    return (
        mean,
        deviation * unit,
        _mean(apart * apart * apart) / (deviation * deviation * deviation),
    )


def _knee(values: Array) -> float | None:
    """Find where the logarithm begins, if the values call for one."""
    above, below = np.count_nonzero(values > 0), np.count_nonzero(values < 0)
    skewness = _moments(values)[2] if above >= below else -_moments(values)[2]
    if len(np.unique(values)) <= 2 or skewness < SKEWED:
        return None
    sizes = np.sort(np.abs(values[values != 0]))
    # Across zero, an early knee would tear a gap between small gains and small losses.
    two_sided = min(above, below) > TWO_SIDED * len(values)
    return float(sizes[int((TWO_SIDED_KNEE if two_sided else KNEE) * len(sizes))])


def _caps(shaped: Array) -> tuple[float, float]:
    low, high = -math.inf, math.inf
    for _ in range(ROUNDS):
        mean, deviation, _ = _moments(shaped.clip(low, high))
        low, high = mean - CAP * deviation, mean + CAP * deviation
    few = int(MOST_CAPPED * len(shaped))
    if shaped[few] == shaped[-1 - few]:  # the few who differ at all must go on differing
        few = 0
    return min(low, float(shaped[few])), max(high, float(shaped[-1 - few]))


def shaped(name: str, values: Array, pinned: Numeric | None) -> Numeric:
    """Choose a number's transform from its quantiles.

    A baseline's choice of scale stays, while the caps follow the data.
    """
    knee = pinned.knee if pinned else _knee(values)
    number = Numeric(name, "none" if knee is None else "log", knee)
    [column] = number.columns(values, None)
    low, high = _caps(column)
    return Numeric(name, number.transform, knee, (low, high) if low < high else None)
