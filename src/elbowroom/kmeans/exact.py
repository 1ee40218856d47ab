"""Sums without rounding, so that neither row order nor partition has a say in them."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from elbowroom.arrays import Array


def rounder(bound: float) -> float:
    """The m for which `(x + m) - m` rounds x to a grid on which sums up to `bound` are exact."""
    return math.ldexp(1.5, math.frexp(bound)[1] + 1)


def _limbs(values: Array) -> Iterator[Array]:
    """Split values into arrays that add up to them, each on a grid of its own."""
    rest = np.array(values, dtype=float)
    while largest := max(rest.max(initial=0), -rest.min(initial=0)):
        if not math.isfinite(largest):
            raise OverflowError("cannot add up values that are not finite")
        magic = rounder(largest * len(rest))
        limb = rest + magic
        limb -= magic
        rest -= limb
        yield limb


def total(values: Array) -> Fraction:
    return sum((Fraction(limb.sum()) for limb in _limbs(values)), Fraction())


def totals(values: Array, groups: Array, count: int) -> Array:
    """The total of each of `count` groups, as an array of fractions."""
    result = np.full(count, Fraction())
    for limb in _limbs(values):
        result += [Fraction(part) for part in np.bincount(groups, limb, count).tolist()]
    return result
