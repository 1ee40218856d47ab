"""Opening what earlier stages wrote."""

import numpy as np

from elbowroom.project import paths
from elbowroom.data.dataset import Dataset
from elbowroom.kmeans.solution import Solution
from elbowroom.storage import read_json
from elbowroom.features.encoder import Scaling


def customers() -> Dataset:
    return Dataset.open(paths.CUSTOMERS)


def scaling() -> Scaling:
    return Scaling.of(read_json(paths.SCALING))


def solutions() -> list[Solution]:
    """The elbow's solutions for k = 1, 2 …"""
    return [
        Solution(
            np.array(stored["centres"]),
            np.array(stored["sizes"]),
            stored["sse"],
            0,
            stored["converged"],
        )
        for stored in read_json(paths.SOLUTIONS)
    ]
