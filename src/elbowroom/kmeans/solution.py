"""What a run ends with."""

from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array


@dataclass(frozen=True)
class Solution:
    centres: Array
    sizes: Array  # each cluster's weight
    sse: float
    iterations: int
    converged: bool


def size_ranks(sizes: Array, centres: Array) -> Array:
    """Each cluster's number, largest first. Equal sizes go by their centres."""
    return np.argsort(np.lexsort((*centres.T[::-1], -sizes)))


def by_position(centres: Array) -> Array:
    """One order for the same centres, by whatever path they were found."""
    return np.lexsort(centres.T[::-1])
