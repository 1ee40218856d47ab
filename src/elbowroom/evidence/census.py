"""Exact figures over all customers: medians, and breakdowns by the describing columns."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.evidence.evidence import Breakdown, Medians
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


def _count(part: Part, labelled: Path, column: str) -> Counter[tuple[str, int]]:
    table = pa.table(
        {"value": part.read([column])[column], "place": labels.load(labelled, part)[0]}
    )
    counts = table.group_by(["value", "place"], use_threads=False).aggregate([([], "count_all")])
    return Counter(
        {(v or "(empty)", p): n for v, p, n in zip(*counts.to_pydict().values(), strict=True)}
    )


def breakdown(dataset: Dataset, j: int, labelled: Path, k: int, work: Workspace) -> Breakdown:
    cells, totals = work.spread(dataset.parts).total(_count, labelled, f"d{j}"), Counter[str]()
    for (value, _), count in cells.items():
        totals[value] += count
    common = sorted(totals, key=lambda value: (-totals[value], value))[:VALUES]
    values = sorted(common, key=lambda text: (not text.isdigit(), len(text) * text.isdigit(), text))
    if len(totals) > VALUES:
        values.append("(others)")
    counts = np.zeros((k, len(values)), int)
    for (value, place), count in cells.items():
        counts[place, values.index(value) if value in common else -1] += count
    return Breakdown(dataset.describe[j], values, counts.tolist())
