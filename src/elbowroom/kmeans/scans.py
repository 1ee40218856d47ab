"""Compiled passes that describe rows: their range, and a hash of each."""

import numpy as np
from numba import types

from elbowroom.arrays import Array
from elbowroom.kmeans.compiler import MATRIX, ROWS, WEIGHTS, kernel

RUN = 64  # rows that stay in the first-level cache while their columns are read in turn


@kernel(ROWS, MATRIX)
def extent(rows: Array, out: Array) -> None:
    """Bring out[:3] to each column's least, greatest and least non-zero size; out[3] finds NaN."""
    for first in range(0, len(rows), RUN):
        for j in range(rows.shape[1]):
            low, high, least, nothing = out[0, j], out[1, j], out[2, j], out[3, j]
            for i in range(first, min(first + RUN, len(rows))):
                value = rows[np.uint64(i), j]
                size = abs(value) if value != 0 else np.inf
                low = value if value < low else low
                high = value if value > high else high
                least = size if size < least else least
                nothing += value * 0.0
            out[0, j], out[1, j], out[2, j], out[3, j] = low, high, least, nothing


@kernel(ROWS, WEIGHTS, types.uint64[::1])
def hashes(rows: Array, low: Array, out: Array) -> None:
    """Hash each row's content, measured from `low` so that a common offset has no say."""
    for i in range(len(rows)):
        state = np.uint64(0x9E3779B97F4A7C15)
        for j in range(rows.shape[1]):
            state ^= np.float64(rows[i, j] - low[j] + 0.0).view(np.uint64)
            state = (state ^ (state >> np.uint64(32))) * np.uint64(0xBF58476D1CE4E5B9)
            state ^= state >> np.uint64(29)
        state *= np.uint64(0x94D049BB133111EB)
        out[i] = state ^ (state >> np.uint64(32))
