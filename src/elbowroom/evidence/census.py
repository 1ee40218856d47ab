"""Exact figures over all customers: medians, and breakdowns by the describing columns."""

from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.evidence import Medians
from elbowroom.model import labels
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace

VALUES = 8  # of a describing column that get their own share
HELD_CELLS = 2**24  # that are in memory at once, unless one column has more


def _median(values: Array) -> float | None:
    """Reorders the values."""
    return float(np.median(values, overwrite_input=True)) if len(values) else None


def medians(dataset: Dataset, labelled: Path, k: int, work: Workspace) -> list[Medians]:
    """For each feature."""
    places = np.concatenate([labels.load(labelled, part)[0] for part in dataset.parts])
    columns, found = [f"f{j}" for j in range(len(dataset.features))], []

    def of(values: Array) -> Medians:
        return Medians([_median(values[places == place]) for place in range(k)], _median(values))

    step = max(1, HELD_CELLS // dataset.rows)
    for start in work.progress(range(0, len(columns), step), "medians"):
        found += threads.each(of, list(dataset.columns(columns[start : start + step])))
    return found
