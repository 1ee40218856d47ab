"""Setting a run beside the baseline."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.data.dataset import Dataset
from elbowroom.history.baseline import Baseline
from elbowroom.history.comparison import Comparison
from elbowroom.job.score import read_like
from elbowroom.parallel.workspace import Workspace


def compare(
    baseline: Baseline, dataset: Dataset, data: Data, k: int, labels: Path, work: Workspace
) -> Comparison:
    old = replace(baseline.model, id=data.id, missing="drop")
    if old.lines and data.lines:
        old = replace(old, lines=replace(old.lines, until=data.lines.until, days=data.lines.days))
    reread = partial(read_like, old, data, work)
    return Comparison(baseline, dataset, data, labels.absolute(), k, reread, work)
