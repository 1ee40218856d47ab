"""Lloyd's iteration over all rows."""

import math
from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.kmeans import kernels
from elbowroom.kmeans.block import Block
from elbowroom.kmeans.solution import Solution
from elbowroom.kmeans.table import Table


@dataclass
class _Momentum:
    """Nesterov's overshoot with restarts: on a slow slide, a third of the iterations."""

    before: Array
    streak: int = 0

    def ahead(self, centres: Array, means: Array) -> Array:
        step, self.before = means - self.before, means
        onward = math.fsum(((means - centres) * step).ravel().tolist()) > 0
        self.streak = self.streak + 1 if onward else 0
        overshot: Array = means + min(0.9, max(0, self.streak - 1) / (self.streak + 2)) * step
        return overshot


def lloyd(table: Table, start: Array, max_iter: int, hurry: bool = False) -> Solution:
    """Iterate until an update moves no centre; that last update counts as an iteration.

    `hurry` leaves the textbook's path, and ends at a fixed point of the same kind.
    """
    centres = np.array(start, dtype=float, order="C")
    momentum = _Momentum(centres)
    sums = table.blocks.total(Block.sums, table.grid, centres, True)
    iterations, converged = 0, False
    while iterations < max_iter and not converged:
        iterations += 1
        means = centres.copy()
        converged = not kernels.update(sums, table.grid, means)
        if not converged:
            centres = momentum.ahead(centres, means) if hurry else means
            sums = table.blocks.total(Block.sums, table.grid, centres, False)
    return Solution(centres, kernels.sizes_in(sums), table.sse(centres), iterations, converged)
