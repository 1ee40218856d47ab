"""Each segment's size and means."""

from pathlib import Path

from elbowroom.data.dataset import Dataset
from elbowroom.evidence.rounding import rounded_means
from elbowroom.evidence.sums import add_up, squared_deviations
from elbowroom.parallel.workspace import Workspace
from elbowroom.records import Record

SMALLEST_IN_GIT = 5  # the means of fewer customers come too near their rows

Means = list[list[float | None]]  # a row for each of the model's centres


class Summary(Record, frozen=True):
    means: Means
    means_for_git: Means
    set_aside: int


def summarise(dataset: Dataset, labels: Path, k: int, public: bool, work: Workspace) -> Summary:
    parts = work.spread(dataset.parts)
    sums = add_up(parts, labels, k)
    exact = [sums.means(place) for place in range(k)]
    if public:
        return Summary(exact, exact, sum(sums.aside))
    rounded = rounded_means(sums, squared_deviations(parts, labels, sums))
    for place, size in enumerate(sums.sizes):
        if size < SMALLEST_IN_GIT:
            rounded[place] = [None for _ in dataset.features]
    return Summary(exact, rounded, sum(sums.aside))
