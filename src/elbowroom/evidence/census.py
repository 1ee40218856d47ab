"""Exact medians, over all customers."""

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.evidence import Typical
from elbowroom.parallel import threads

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


def of_features(dataset: Dataset, places: Array, k: int) -> list[Typical]:
    found = []
    for held in dataset.feature_groups(list(range(len(dataset.features)))):
        found += threads.each(lambda values: typical(values, places, k), list(held))
    return found
