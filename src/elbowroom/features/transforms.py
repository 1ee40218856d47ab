"""The arithmetic of shaping, with the same last bit on every CPU."""

import numpy as np

from elbowroom.arrays import Array

LN2 = 0.6931471805599453
ROOT_HALF = 0.7071067811865476
CACHED = 2**14  # values whose many passes stay in the cache
LAST_TERM = 21  # of the series for atanh: the next is below the last bit


def log1p(x: Array) -> Array:
    """ln(1 + x) from + − × ÷ alone: NumPy's own differs between CPUs in the last bit."""
    return np.concatenate([_log1p(piece) for piece in np.array_split(x, 1 + len(x) // CACHED)])


def _log1p(x: Array) -> Array:
    u = 1.0 + x
    mantissa, exponent = np.frexp(u)
    low = mantissa < ROOT_HALF
    mantissa, exponent = (
        np.where(low, 2 * mantissa, mantissa),
        np.where(low, exponent - 1, exponent),
    )
    s = (mantissa - 1.0) / (mantissa + 1.0)
    square, series = s * s, np.full_like(s, 2 / LAST_TERM)
    for odd in range(LAST_TERM - 2, 0, -2):
        series *= square
        series += 2 / odd
    # The last term restores what rounding 1 + x lost.
    result: Array = exponent * LN2 + (s * series + (x - (u - 1.0)) / u)
    return result


def row_sums(values: Array) -> Array:
    """Added column by column, in an order that no CPU changes."""
    return sum(values.T, np.zeros(len(values)))
