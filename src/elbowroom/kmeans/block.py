"""A run of rows, with what it remembers from one iteration to the next."""

import math
import threading
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans import exact, kernels

MOST_ROWS = 2**17
MOST_CELLS = 2**21


class Memory(NamedTuple):
    """Bounds that let an iteration skip rows. Losing them costs time and changes no result."""

    seen: Array  # the centres at the last iteration
    travel: Array  # how far each centre has travelled; last, the sum of each iteration's farthest
    pairs: Array  # each row's nearest centre and runner-up
    gaps: Array  # its lead over the runner-up and over all others, plus the travel at that time
    watch: Array  # the only rows that can come into doubt soon; last, their number
    sums: Array  # each cluster's sums in limbs; last, its weight


class Block:
    """Each method's result depends on its arguments alone, so a block can be rebuilt anywhere."""

    def __init__(self, rows: Array, weights: Array | None = None) -> None:
        self.rows = rows
        self.weights = np.broadcast_to(1.0, len(rows)) if weights is None else weights
        self.weighted = weights is not None
        self._memory: Memory | None = None
        self._lock = threading.Lock()  # Dask may run a retried task beside the first

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.rows, self.weights if self.weighted else None)

    def __sizeof__(self) -> int:
        return self.rows.nbytes

    def _assign(self, grid: Array, centres: Array, fresh: bool = False) -> Memory:
        if fresh or self._memory is None or self._memory.seen.shape != centres.shape:
            self._memory = None  # freed first, so that two never stand side by side
            self._memory = Memory(*kernels.blank(len(self.rows), grid, centres))
        # A copy, because Dask hands over read-only arrays.
        kernels.iterate(self.rows, self.weights, grid.copy(), centres.copy(), 0, *self._memory)
        return self._memory

    def sums(self, grid: Array, centres: Array, fresh: bool) -> Array:
        with self._lock:
            return self._assign(grid, centres, fresh).sums.copy()

    def labels(self, grid: Array, centres: Array) -> Array:
        with self._lock:
            labels: Array = self._assign(grid, centres).pairs[0].copy()
        return labels

    def errors(self, grid: Array, centres: Array) -> Array:
        """Each row's weighted squared distance from its nearest centre."""
        out = np.empty(len(self.rows))
        with self._lock:
            pairs = self._assign(grid, centres).pairs
            kernels.errors(self.rows, self.weights, centres.copy(), pairs, out)
        return out

    def sse(self, grid: Array, centres: Array) -> Fraction:
        return exact.total(self.errors(grid, centres))


def cut(rows: Array, weights: Array | None = None, workers: int = 1) -> list[Block]:
    """Views of the rows, in blocks of equal size that the workers can share evenly."""
    n, d = rows.shape
    count = math.ceil(max(n / MOST_ROWS, n * d / MOST_CELLS))
    if n * d > 2**17:
        count = min(n, workers * math.ceil(count / workers))
    spans = [slice(i * n // count, (i + 1) * n // count) for i in range(count)]
    return [Block(rows[span], None if weights is None else weights[span]) for span in spans]


def distances(rows: Array, centres: Array) -> Array:
    """Squared distances, with a row for each centre."""
    out = np.empty((len(centres), len(rows)))
    kernels.distances(rows, np.array(centres, order="C"), out)
    return out


def nearest(rows: Array, centres: Array) -> Array:
    """Each row's nearest centre, and below it the runner-up. A tie goes to the earlier centre."""
    # No centre is updated here, so the sums need no limbs.
    grid = np.zeros((1, rows.shape[1] + 1))
    return Block(rows)._assign(grid, centres).pairs


def errors(rows: Array, centres: Array, labels: Array) -> Array:
    """Each row's squared distance from the centre that `labels` names."""
    out = np.empty(len(rows))
    pairs = np.array(labels, np.uint16, ndmin=2)
    kernels.errors(rows, np.broadcast_to(1.0, len(rows)), np.array(centres, order="C"), pairs, out)
    return out
