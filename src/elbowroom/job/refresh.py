"""Comparing a new fit with the baseline."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data.dataset import Dataset
from elbowroom.history.baseline import Baseline
from elbowroom.history.changes import Changes
from elbowroom.history.comparison import Comparison
from elbowroom.history.matching import renumber
from elbowroom.job.score import read_like
from elbowroom.parallel.workspace import Workspace


def compare(
    baseline: Baseline, dataset: Dataset, data: Data, ranks: Array, labels: Path, work: Workspace
) -> tuple[list[int], Changes]:
    """Each centre's lasting number, and what changed."""
    reread = partial(read_like, replace(baseline.model, id=data.id, missing="drop"), data, work)
    comparison = Comparison(baseline, dataset, data, labels.absolute(), len(ranks), reread, work)
    return renumber(comparison, ranks)
