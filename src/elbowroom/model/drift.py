"""Whether new customers still look like the training data.

Each feature, and the distance to the centres, is turned into ranks among the training values.
A change is reported only if it is both large and beyond chance.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Category, Field, Number
from elbowroom.display import number, percent
from elbowroom.errors import quoted
from elbowroom.kmeans.sample import Sample
from elbowroom.model.model import TrainingProfile

SAMPLE = 10_000
STEPS = 64  # quantiles kept for each feature
LARGE = 1.2  # ratio of medians
OTHER_UNIT = 8  # ratio of medians that no business reaches between two runs, but cents do
FEWEST_BUYERS = 10
LARGE_SHARE = 0.15  # of the customers, or of the ranks
FALSE_ALARMS = 0.007
RESHAPED_ALARMS = 0.001
MIDDLES = (np.arange(STEPS) + 0.5) / STEPS
SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
FAR = 0.99  # the quantile of the distances beyond which a customer is far
MOST_PAIRED = 50  # features up to which each is also judged given the others


@dataclass(frozen=True)
class Finding:
    text: str
    is_other_unit: bool = False


def weighted_quantiles(values: Array, weights: Array, shares: Any) -> Array:
    order = np.lexsort((weights, values))
    running = weights[order].cumsum()
    found: Array = values[order][running[:-1].searchsorted(np.multiply(shares, running[-1]))]
    return found


def _median(values: Array, weights: Array) -> float:
    """Give the median of the values that are not 0, as many customers buy nothing in a category."""
    bought = values != 0
    return float(weighted_quantiles(values[bought], weights[bought], 0.5)) if bought.any() else 0.0


def _ranks(columns: Array, steps: Any) -> Array:
    """Rank the values from 0 to 2 × STEPS, with ties in the middle."""
    pairs = zip(steps, columns, strict=True)
    return np.array(
        [np.searchsorted(s, c) + np.searchsorted(s, c, "right") for s, c in pairs], float
    )


def profile(sample: Sample, distance: Array, rows: int) -> TrainingProfile:
    columns, weights = np.vstack([sample.rows.T, distance]), sample.weights
    steps = [weighted_quantiles(column, weights, MIDDLES) for column in columns]
    # Whole numbers, so that the products are exact under any BLAS.
    ranks, counts = _ranks(columns, steps), np.round(weights)
    total = counts.sum()
    mean = ranks @ counts / total
    covariance = (ranks * counts) @ ranks.T / total - np.outer(mean, mean)
    far = float(weighted_quantiles(distance, weights, FAR))
    if len(columns) > MOST_PAIRED:
        covariance = covariance.diagonal()
    return TrainingProfile(
        rows=rows,
        sampled=0 if sample.whole else len(weights),
        medians=[_median(column, weights) for column in columns],
        steps=[step.tolist() for step in steps],
        mean_ranks=mean.tolist(),
        covariance=covariance.round(6).tolist(),
        far=far,
        far_share=float(counts[distance > far].sum() / total),
    )


def _beyond_chance(trained: TrainingProfile, shift: Array, n: float) -> Array:
    """Say for each column whether its mean rank moved, by itself or given the other features."""
    covariance = np.array(trained.covariance)
    z = NormalDist().inv_cdf(1 - FALSE_ALARMS / (4 * len(shift)))

    def unlikely(moved: Array, variance: Array) -> Array:
        # The last term covers what a few odd customers do to a small file.
        return np.abs(moved) > z * np.sqrt(np.maximum(variance, 0) / n) + 2 * STEPS / n

    found = unlikely(shift, covariance if covariance.ndim == 1 else covariance.diagonal())
    if covariance.ndim == 2:
        inverse = np.linalg.inv(covariance[:-1, :-1] + 10 * np.eye(len(shift) - 1))
        found[:-1] |= unlikely(inverse @ shift[:-1] / inverse.diagonal(), 1 / inverse.diagonal())
    return found


def _too_many_far(expected: float, share: float, n: float) -> bool:
    """Say whether too many are far from every centre. Chernoff's bound holds for any size."""
    expected, share = max(expected, 1 - FAR), min(share, 1 - 1e-9)
    if share < 5 * expected:
        return False
    surprise = share * math.log(share / expected) + (1 - share) * math.log(
        (1 - share) / (1 - expected)
    )
    return n * surprise > math.log(1000)


def _shares_moved(
    steps: list[float], values: Array, weights: Array, levels: bool
) -> tuple[float, float]:
    """Give the largest change in the share up to some value, or at one level; and where."""
    marks = np.unique(np.r_[steps, weighted_quantiles(values, weights, MIDDLES)])
    order = values.argsort()
    running = np.r_[0, weights[order].cumsum()] / weights.sum()
    under, up_to = (
        running[values[order].searchsorted(marks, side)]
        - np.searchsorted(steps, marks, side) / STEPS
        for side in SIDES
    )
    moved = np.abs(up_to - under) if levels else np.maximum(np.abs(under), np.abs(up_to))
    return float(moved.max()), float(marks[moved.argmax()])


def _reshaped(
    field: Field, steps: list[float], values: Array, weights: Array, bar: float
) -> str | None:
    """Describe a change that leaves the median where it was, such as many more zeros or a cap."""
    moved, where = _shares_moved(steps, values, weights, field.has_levels)
    if moved <= bar:
        return None
    if isinstance(field, Category):
        which = quoted(field.level(int(where)))
    else:
        which = f"values up to {number(where)}"
    return f"the share of {which} has changed by {100 * moved:.0f} points"


def recent_unit(dataset: Dataset) -> list[str]:
    """Say if the newest lines are in another unit, which few customers' totals may show yet."""
    if not dataset.recent_days:
        return []
    before, after = (own[own > 0] for own in dataset.columns(["spent_before", "spent_after"]))
    if min(len(before), len(after)) < FEWEST_BUYERS:
        return []
    ratio = float(np.median(after) / np.median(before))
    if 1 / OTHER_UNIT < ratio < OTHER_UNIT:
        return []
    when = f"In the last {dataset.recent_days} days"
    return [f"{when} a typical buyer spent {ratio:.3g} times as much as before."]


def findings(
    trained: TrainingProfile, fields: list[Field], sample: Sample, distance: Array, rows: int
) -> list[Finding]:
    """Give a sentence for each way in which the new customers differ."""
    columns, weights = np.vstack([sample.rows.T, distance]), sample.weights
    shift = np.average(_ranks(columns, trained.steps), 1, weights) - trained.mean_ranks
    sampled = [size for size in (trained.sampled, 0 if sample.whole else len(weights)) if size]
    n = 1 / (1 / min(rows, trained.rows) + sum(1 / size for size in sampled))
    # By the inequality of Dvoretzky, Kiefer and Wolfowitz, plus what the quantiles leave open.
    chance = math.sqrt(math.log(2 * len(fields) / RESHAPED_ALARMS) / (2 * n)) + 1 / STEPS
    shifted, found = _beyond_chance(trained, shift, n), []
    for j, field in enumerate([*fields, Number("")]):
        before, now, said = trained.medians[j], _median(columns[j], weights), None
        is_other_unit = False
        if shifted[j] and not field.has_levels:
            if before and not 1 / LARGE < now / before < LARGE:
                median = "the median" if columns[j].all() else "without zeros, the median"
                said = f"{median} is {now / before:.3g} times the training data's"
                is_amount = field.name and field.adds_up and field.unit in (None, "money")
                is_other_unit = bool(is_amount) and not 1 / OTHER_UNIT < now / before < OTHER_UNIT
            elif abs(shift[j]) > LARGE_SHARE * 2 * STEPS:
                said = f"values are mostly {'higher' if shift[j] > 0 else 'lower'} than in training"
        if field.name and not said:
            said = _reshaped(field, trained.steps[j], columns[j], weights, max(chance, LARGE_SHARE))
        if said:
            name = quoted(field.name) if field.name else "the distance to the nearest centre"
            found.append(Finding(f"{name}: {said}.", is_other_unit))
    far = float(np.average(distance > trained.far, weights=weights))
    if _too_many_far(trained.far_share, far, n):
        text = f"{percent(far)} of customers are far from every centre, against {percent(1 - FAR)}"
        found.append(Finding(f"{text} in training."))
    return found
