"""How many customers the evidence rests on, and which."""

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset

EXACT = 10_000  # customers up to which all of them are used
SAMPLE = 5000


def sample_size(dataset: Dataset) -> int:
    return EXACT if dataset.rows <= EXACT else SAMPLE


def favour_small(sizes: Array) -> Array:
    """For each segment: half of a sample is shared equally among them."""
    favour: Array = 0.5 + 0.5 * sizes.sum() / (len(sizes) * np.maximum(sizes, 1))
    return favour
