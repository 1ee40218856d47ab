"""Fitting the effects by ridge regression, with the same bits on every CPU.

The design and the outcomes are rounded to whole numbers, whose products add up exactly in any
order. The equations are then solved without sums of more than two terms.
"""

import math

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.fields import Category, Field
from elbowroom.features.guide import Effect, between

PIECES = 8  # of a number's effect
GRID = 64  # steps from one knot to the next
OUTCOME_GRID = 2**16
# Each penalty counts like this many customers who show no effect.
LEVEL_PENALTY, SLOPE_PENALTY, HEIGHT_PENALTY = 20, 20, 1


def quantiles(values: Array, shares: Array | list[float]) -> list[float]:
    """Give values that occur, so that no interpolation rounds them."""
    return list(map(float, np.quantile(values, shares, method="inverted_cdf")))


def _flat(field: Field, values: Array) -> Effect:
    if isinstance(field, Category):
        return Effect([], [0.0] * (len(field.levels) + 1))
    # The second set gives knots to a column that is mostly one value.
    shares = np.linspace(0.01, 0.99, PIECES + 1)
    knots = {*quantiles(values, shares), *quantiles(np.unique(values), [0.1, 0.5, 0.9])}
    return Effect(sorted(knots), [0.0] * len(knots))


def _design(effect: Effect, values: Array) -> Array:
    columns, rows = np.zeros((len(values), len(effect.heights))), np.arange(len(values))
    if not effect.knots:
        columns[rows, values.astype(np.intp)] = GRID
        return columns
    below, way = between(effect.knots, values)
    steps = np.round(way * GRID)
    columns[rows, below], columns[rows, below + 1] = GRID - steps, steps
    return columns


def _penalty(effect: Effect) -> Array:
    heights = np.eye(len(effect.heights))
    if not effect.knots:
        return LEVEL_PENALTY * heights
    slopes = np.diff(heights, axis=0)
    penalty: Array = SLOPE_PENALTY * slopes.T @ slopes + HEIGHT_PENALTY * heights
    return penalty


def solve(matrix: Array, right: Array) -> Array:
    """Solve equations whose matrix is positive definite, by Gaussian elimination."""
    rows = np.column_stack([matrix, right])
    for j in range(len(rows)):
        rows[j, j:] /= rows[j, j]
        rows[j + 1 :, j:] -= rows[j + 1 :, j, None] * rows[j, j:]
    found = rows[:, -1].copy()
    for j in reversed(range(len(rows))):
        found[:j] -= rows[:j, j] * found[j]
    return found


def effects(
    fields: list[Field], values: Array, outcomes: Array, used: list[int]
) -> dict[int, Effect]:
    """Fit an effect for each of the `used` features, which must all vary."""
    flat = {j: _flat(fields[j], values[:, j]) for j in used}
    flat = {j: effect for j, effect in flat.items() if len(effect.heights) > 1}
    centred = outcomes - math.fsum(outcomes) / len(outcomes)
    if not (flat and centred.any()):
        return {}
    unit = np.abs(centred).max() / OUTCOME_GRID
    design = np.hstack([_design(effect, values[:, j]) for j, effect in flat.items()])
    matrix, start = design.T @ design / GRID**2, 0
    spans = {}
    for j, effect in flat.items():
        spans[j] = span = slice(start, start + len(effect.heights))
        matrix[span, span] += _penalty(effect)
        start = span.stop
    heights = solve(matrix, design.T @ np.round(centred / unit) / GRID) * unit
    return {j: Effect(effect.knots, heights[spans[j]].tolist()) for j, effect in flat.items()}
