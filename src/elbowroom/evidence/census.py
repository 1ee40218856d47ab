"""Exact medians, over all customers."""

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.evidence import Typical
from elbowroom.parallel import threads
from elbowroom.parallel.workspace import Workspace

HELD_CELLS = 2**24  # that are in memory at once, unless one column has more
YEARS = 1850, 2100


def _median(values: Array) -> float:
    """Reorders the values."""
    middle = len(values) // 2
    values.partition(middle)
    return float(
        values[middle] if len(values) % 2 else (values[:middle].max() + values[middle]) / 2
    )


def are_years(values: Array) -> bool:
    return bool(YEARS[0] <= values.min() and values.max() <= YEARS[1] and not (values % 1).any())


def typical(values: Array, places: Array, k: int) -> Typical:
    """Reorders the values."""
    own = (values[places == place] for place in range(k))
    by_segment = [_median(each) if len(each) else None for each in own]
    return Typical(by_segment, _median(values), are_years(values))


def of_features(dataset: Dataset, places: Array, k: int, work: Workspace) -> list[Typical]:
    columns, found = [f"f{j}" for j in range(len(dataset.features))], []
    step = max(1, HELD_CELLS // dataset.rows)
    for start in work.progress(range(0, len(columns), step), "medians"):
        held = list(dataset.columns(columns[start : start + step]))
        found += threads.each(lambda values: typical(values, places, k), held)
    return found
